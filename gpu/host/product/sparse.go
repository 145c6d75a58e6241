package product

import (
	"sort"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// sparseTask entries and rows take some tens of microseconds.
	sparseTask = 1 << 15
	// A product with a transpose is cut into up to mostScatters parts with results of their own, if each has so many terms for an element.
	mostScatters, termsPerElement = 8, 4
)

type summable interface {
	int64 | float32 | float64 | complex64 | complex128
}

// MultiplySparse gives the job for a sparse matrix times a dense one.
func (r *Routines) MultiplySparse(p ir.SparseProduct) Job {
	tasks, do := sparseTasks(&p, false)
	return Job{Tasks: tasks, routines: r, do: func(_ core, task int64) { do(p.Dst.Host, task) }}
}

// ScatterSparse is the same for the transpose of the sparse matrix. Each task leaves a result of its own, after that of the task before.
func (r *Routines) ScatterSparse(p ir.SparseProduct) Job {
	parts, bytes := ScatterParts(p), p.Columns*p.Width*int64(p.Type.Size())
	tasks, do := sparseTasks(&p, true)
	return Job{Tasks: parts, routines: r, do: func(c core, part int64) {
		dst := p.Dst.Host[part*bytes:][:bytes]
		clear(dst)
		for task := part * tasks / parts; task < (part+1)*tasks/parts && !ir.Stopped(c.stop); task++ {
			do(dst, task)
		}
	}}
}

// ScatterParts counts those results.
func ScatterParts(p ir.SparseProduct) int64 {
	return max(min(p.Entries/(termsPerElement*p.Columns), p.Entries/(2*sparseTask), mostScatters), 1)
}

// sparseTasks cuts the rows into runs of about equal work.
func sparseTasks(p *ir.SparseProduct, scatters bool) (tasks int64, do func(dst []byte, task int64)) {
	rows := [...]func(p *ir.SparseProduct, dst []byte, top, bottom int64, scatters bool){
		ir.I64: sparseRows[int64], ir.F32: sparseRows[float32], ir.F64: sparseRows[float64], ir.C64: sparseRows[complex64], ir.C128: sparseRows[complex128],
	}[p.Type]
	starts, each := ir.Elements[int64](p.Starts.Host), max(sparseTask/p.Width, 1)
	firstRow := func(task int64) int64 {
		return int64(sort.Search(int(p.Rows), func(row int) bool { return starts[row]+int64(row) >= task*each }))
	}
	return ir.CeilDiv(p.Entries+p.Rows, each), func(dst []byte, task int64) { rows(p, dst, firstRow(task), firstRow(task+1), scatters) }
}

func sparseRows[T summable](p *ir.SparseProduct, result []byte, top, bottom int64, scatters bool) {
	starts, indices := ir.Elements[int64](p.Starts.Host)[top:bottom+1], ir.Elements[int64](p.Indices.Host)
	values, x, dst := ir.Elements[T](p.Values.Host), ir.Elements[T](p.Right.Host), ir.Elements[T](result)
	switch {
	case p.Width == 1 && scatters:
		scatterRows(dst, starts, indices, values, x[top:bottom])
	case p.Width == 1:
		gatherRows(dst[top:bottom], starts, indices, values, x)
	default:
		line := func(matrix []T, i int64) []T { return matrix[i*p.Width:][:p.Width] }
		for row := top; row < bottom; row++ {
			if !scatters {
				clear(line(dst, row))
			}
			for k := starts[row-top]; k < starts[row-top+1]; k++ {
				if scatters {
					addMultiple(line(dst, indices[k]), values[k], line(x, row))
				} else {
					addMultiple(line(dst, row), values[k], line(x, indices[k]))
				}
			}
		}
	}
}

func gatherRows[T summable](dst []T, starts, indices []int64, values, x []T) {
	k := starts[0]
	for row, end := range starts[1:] {
		var sum T
		for ; k < end; k++ {
			sum += values[k] * x[indices[k]]
		}
		dst[row] = sum
	}
}

func scatterRows[T summable](dst []T, starts, indices []int64, values, x []T) {
	k := starts[0]
	for row, end := range starts[1:] {
		for factor := x[row]; k < end; k++ {
			dst[indices[k]] += values[k] * factor
		}
	}
}

func addMultiple[T summable](dst []T, factor T, x []T) {
	for i := range dst[:len(x)] {
		dst[i] += factor * x[i]
	}
}
