package lu

import (
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// panelRows are eliminated with plain loops, before a product updates the rest.
	panelRows = 16
	// leastProduct multiply-adds repay calling the engine.
	leastProduct = 1500
)

// front is a dense square matrix, in row-major order. Its first rows and columns are fully summed, so that they may give pivots.
type front[T Element] struct {
	Means
	rows, columns  []int32
	values         []T
	summed, pivots int
	err            error
}

func (f *front[T]) row(i int) []T { return f.values[i*len(f.rows):][:len(f.rows)] }

// factor takes as many pivots as pass the threshold, and leaves the Schur complement in the rest.
func (f *front[T]) factor(threshold float64) error {
	f.pivots = 0
	// A row that failed may pass once others have been eliminated.
	for before := none; before < f.pivots && f.pivots < f.summed; {
		before = f.pivots
		for untried := f.summed; f.pivots < untried && f.err == nil; {
			first, end := f.pivots, min(f.pivots+panelRows, untried)
			f.factorPanel(end, threshold)
			f.eliminate(end, f.summed, first, f.pivots, len(f.rows))
			for failed := end - 1; failed >= f.pivots; failed-- {
				untried--
				f.swapRows(failed, untried)
			}
		}
	}
	// The border's rows wait until now, so that most of their work is one deep product.
	for first := 0; first < f.pivots; first += panelRows {
		f.eliminate(f.summed, len(f.rows), first, min(first+panelRows, f.pivots), f.pivots)
	}
	f.subtractProduct(f.summed, len(f.rows), 0, f.pivots, f.pivots, len(f.rows))
	return f.err
}

// factorPanel takes pivots in the rows up to end, and leaves those that fail after them.
func (f *front[T]) factorPanel(end int, threshold float64) {
	for untried := end; f.pivots < untried; {
		k := f.pivots
		column := f.choosePivot(k, threshold)
		if column == none {
			untried--
			f.swapRows(k, untried)
			continue
		}
		f.swapColumns(k, column)
		pivotRow := f.row(k)[k:]
		for i := k + 1; i < end; i++ {
			if row := f.row(i)[k:]; row[0] != 0 {
				row[0] /= pivotRow[0]
				subtractMultiple(row[1:], row[0], pivotRow[1:])
			}
		}
		f.pivots++
	}
}

func (f *front[T]) choosePivot(k int, threshold float64) (column int) {
	row, most := f.row(k), 0.0
	for j := k; j < f.summed; j++ {
		if size := magnitude(row[j]); size > most {
			column, most = j, size
		}
	}
	if most == 0 || most < threshold*largest(row[f.summed:]) {
		return none
	}
	return column
}

func (f *front[T]) swapRows(i, k int) {
	f.rows[i], f.rows[k] = f.rows[k], f.rows[i]
	one, other := f.row(i), f.row(k)
	for j := range one {
		one[j], other[j] = other[j], one[j]
	}
}

func (f *front[T]) swapColumns(j, k int) {
	f.columns[j], f.columns[k] = f.columns[k], f.columns[j]
	for i := 0; j != k && i < len(f.rows); i++ {
		row := f.row(i)
		row[j], row[k] = row[k], row[j]
	}
}

// eliminate applies the pivots from first up to last to the rows from top up to bottom, in the columns up to right.
func (f *front[T]) eliminate(top, bottom, first, last, right int) {
	for i := top; i < bottom; i++ {
		row := f.row(i)[:last]
		for k := first; k < last; k++ {
			if row[k] != 0 {
				pivotRow := f.row(k)[:last]
				row[k] /= pivotRow[k]
				subtractMultiple(row[k+1:], row[k], pivotRow[k+1:])
			}
		}
	}
	f.subtractProduct(top, bottom, first, last, last, right)
}

// subtractProduct takes from a block the product of its rows' multipliers for some pivots with those pivots' rows.
func (f *front[T]) subtractProduct(top, bottom, first, last, left, right int) {
	if (bottom-top)*(last-first)*(right-left) < leastProduct {
		for i := top; i < bottom; i++ {
			row := f.row(i)
			for k := first; k < last; k++ {
				subtractMultiple(row[left:right], row[k], f.row(k)[left:right])
			}
		}
		return
	}
	size := int64(len(f.rows))
	whole := ir.DenseMatrices(&ir.Buffer{Host: ir.Bytes(f.values)}, typeOf[T](), 1, size, size)
	block := func(top, bottom, left, right int) ir.Matrices {
		return whole.Block(int64(top), int64(bottom), int64(left), int64(right))
	}
	if f.err == nil {
		f.err = f.Engine.Multiply(f.Workspace, ir.MatrixProduct{
			Dst: block(top, bottom, left, right), Left: block(top, bottom, first, last), Right: block(first, last, left, right), Run: int64(last - first), Subtracts: true,
		})
	}
}
