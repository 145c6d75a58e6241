package optimize

import (
	"cmp"
	"math"
	"slices"
)

// Curvature is what a Hessian says about the steps to take.
type Curvature struct {
	// Inverse is that of the Hessian, row by row, with enough added to its diagonal to make it positive definite.
	Inverse []float64
	// Flattest is the move, about as long as the probes, along which the function curves up least, or down most.
	Flattest []float64
}

// FromProbes takes the changes of the gradient as each parameter in turn moves by its probe. The probes should raise the
// function by about the same, rise, as that brings parameters of any size to one scale. It reports false if that overflows.
func FromProbes(probes []float64, changes [][]float64, rise, epsilon float64, poll func()) (c Curvature, ok bool) {
	n := len(probes)
	hessian := make([]float64, n*n)
	var largest float64
	for i := range n {
		for j := range n {
			hessian[i*n+j] = (probes[i]*changes[j][i] + probes[j]*changes[i][j]) / 2 / rise
			largest = max(largest, math.Abs(hessian[i*n+j]))
		}
	}
	var columns [][]float64
	for shift := math.Pow(epsilon, 0.75) * cmp.Or(largest, 1); !ok; shift *= 8 {
		if !(shift < math.Inf(1)) {
			return c, false
		}
		for j := range n {
			hessian[j*n+j] += shift
		}
		columns, ok = cholesky(hessian, n, poll)
	}
	rows := inverseOf(columns, poll)
	c.Flattest = dominantVector(rows)
	for i, row := range rows {
		c.Flattest[i] *= probes[i]
		for j, x := range row {
			c.Inverse = append(c.Inverse, probes[i]/rise*probes[j]*x)
		}
	}
	return c, true
}

// inverseOf gives the inverse of RᵀR, from the columns of R.
func inverseOf(columns [][]float64, poll func()) [][]float64 {
	n := len(columns)
	rows := make([][]float64, n)
	for j := range rows {
		poll()
		x := make([]float64, n)
		x[j] = 1
		for i := j; i < n; i++ {
			x[i] = (x[i] - dot(columns[i][j:i], x[j:])) / columns[i][i]
		}
		for i, column := range slices.Backward(columns) {
			x[i] /= column[i]
			for k, above := range column[:i] {
				x[k] -= float64(above * x[i])
			}
		}
		rows[j] = x
	}
	return rows
}

// dominantVector is the power method. It starts from the longest row, which has a good share of the answer.
func dominantVector(rows [][]float64) []float64 {
	const steps = 50
	v := slices.MaxFunc(rows, func(a, b []float64) int { return cmp.Compare(dot(a, a), dot(b, b)) })
	for range steps {
		next := make([]float64, len(v))
		for i, row := range rows {
			next[i] = dot(row, v)
		}
		size := length(next)
		for i := range next {
			next[i] /= size
		}
		v = next
	}
	return v
}
