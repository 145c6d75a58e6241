package lu

import (
	"math"
	"slices"
)

const (
	// weakDiagonal is the fraction of the least other entry of its row below which a diagonal entry says nothing of the row's scale.
	weakDiagonal = 0.01
	// mostSweeps is enough for any exponent, since a sweep halves what is left of it.
	mostSweeps = 12
)

// equilibrate scales the rows and the columns in place, by powers of two, until the largest entry of each is near 1
// (Ruiz, A scaling algorithm to equilibrate both rows and columns norms in matrices, 2001). It gives the factors.
func (m *Matrix[T]) equilibrate() (ofRows, ofColumns []float64) {
	n := m.order()
	ofRows = m.diagonalScales()
	ofColumns = slices.Clone(ofRows)
	inRow, inColumn := make([]float64, n), make([]float64, n)
	for range mostSweeps {
		clear(inRow)
		clear(inColumn)
		for i := range n {
			columns, values := m.row(i)
			for k, j := range columns {
				size := magnitude(values[k]) * ofRows[i] * ofColumns[j]
				inRow[i], inColumn[j] = max(inRow[i], size), max(inColumn[j], size)
			}
		}
		rowsChanged, columnsChanged := rescale(ofRows, inRow), rescale(ofColumns, inColumn)
		if !rowsChanged && !columnsChanged {
			break
		}
	}
	for i := range n {
		columns, values := m.row(i)
		for k, j := range columns {
			values[k] = values[k] * fromReal[T](ofRows[i]) * fromReal[T](ofColumns[j])
		}
	}
	return ofRows, ofColumns
}

// diagonalScales makes the diagonal about 1, and fits the rows without one to the others. From any other start, a block
// in small units would stay small beside its constraints, and none of it would be accepted as a pivot.
func (m *Matrix[T]) diagonalScales() []float64 {
	strong := make([]float64, m.order())
	for i := range m.order() {
		columns, values := m.row(i)
		diagonal, least := magnitude(m.at(i, i)), math.Inf(1)
		for k, j := range columns {
			if j != i && values[k] != 0 {
				least = min(least, magnitude(values[k]))
			}
		}
		if diagonal > 0 && (diagonal >= weakDiagonal*least || math.IsInf(least, 1)) {
			strong[i] = inverseRoot(diagonal)
		}
	}
	scales := slices.Clone(strong)
	for i := range m.order() {
		if strong[i] == 0 {
			columns, values := m.row(i)
			most := 0.0
			for k, j := range columns {
				most = max(most, magnitude(values[k])*strong[j])
			}
			scales[i] = inverseRoot(most) * inverseRoot(most)
		}
	}
	return scales
}

func rescale(factors, largest []float64) (changed bool) {
	for i, size := range largest {
		step := inverseRoot(size)
		factors[i] *= step
		changed = changed || step != 1
	}
	return changed
}

// inverseRoot is a power of two near 1 / sqrt(size), and 1 for a size of 0.
func inverseRoot(size float64) float64 {
	_, exponent := math.Frexp(size)
	return math.Ldexp(1, -exponent/2)
}
