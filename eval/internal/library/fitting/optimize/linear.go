package optimize

import (
	"cmp"
	"math"
	"slices"
)

// Linear is a least-squares problem near one point. With J = QR and the residuals r, a step s leaves the sum of squares
// |Rs - Qᵀr|² plus a constant.
type Linear struct {
	Columns [][]float64 // of R
	Target  []float64   // Qᵀr
	Epsilon float64     // the rounding unit of J
	// Poll is called between short pieces of work. Like the other callbacks, it ends a search by a panic.
	Poll func()

	whole *decomposition // of all the columns at length 1, if that is known already
}

// FromNormalEquations factors JᵀJ, given row by row, and Jᵀr. They are quick to add up, but their condition is the square
// of J's. So it reports false unless a third of the digits would be left.
func FromNormalEquations(gram, moments []float64, epsilon float64, poll func()) (l Linear, ok bool) {
	n := len(moments)
	l = Linear{Target: make([]float64, n), Epsilon: epsilon, Poll: poll}
	l.Columns, ok = cholesky(gram, n, poll)
	if !ok {
		return l, false
	}
	for j, column := range l.Columns {
		l.Target[j] = (moments[j] - dot(column[:j], l.Target)) / column[j]
	}
	whole := l.normalized(upTo(n))
	l.whole = &whole
	return l, slices.Min(whole.values) > math.Cbrt(epsilon)*4
}

// cholesky gives the columns of the triangle R for which RᵀR is the matrix, or false if that is not positive definite.
func cholesky(matrix []float64, n int, poll func()) (columns [][]float64, ok bool) {
	for j := range n {
		poll()
		column := make([]float64, n)
		for i := range j {
			column[i] = (matrix[j*n+i] - dot(columns[i][:i], column)) / columns[i][i]
		}
		pivot := matrix[j*n+j] - dot(column[:j], column)
		if !(pivot > 0) {
			return nil, false
		}
		column[j] = math.Sqrt(pivot)
		columns = append(columns, column)
	}
	return columns, true
}

func upTo(n int) []int {
	all := make([]int, n)
	for j := range all {
		all[j] = j
	}
	return all
}

// dot goes by the length of x. The conversion keeps Go from fusing on some processors and not on others.
func dot(x, y []float64) (sum float64) {
	for i := range x {
		sum += float64(x[i] * y[i])
	}
	return sum
}

func length(x []float64) (total float64) {
	for _, each := range x {
		total = math.Hypot(total, each)
	}
	return total
}

func (l Linear) lengths() []float64 {
	lengths := make([]float64, len(l.Columns))
	for j, column := range l.Columns {
		lengths[j] = length(column)
	}
	return lengths
}

// gain is by how much a step should lower the sum of squares.
func (l Linear) gain(step []float64) (gain float64) {
	for i, target := range l.Target {
		var change float64
		for j, column := range l.Columns {
			change += float64(column[i] * step[j])
		}
		gain += float64(change * (2*target - change))
	}
	return gain
}

// decomposition is the singular value decomposition of some columns of R, each divided by a weight.
type decomposition struct {
	Linear
	chosen     []int
	weights    []float64   // of those
	values     []float64   // in no order
	directions [][]float64 // the right singular vectors
	targets    []float64   // Qᵀr along each left one
}

// normalized decomposes some columns, each brought to length 1.
func (l Linear) normalized(chosen []int) decomposition {
	if l.whole == nil || len(chosen) < len(l.Columns) {
		return l.decompose(chosen, l.lengths())
	}
	d := *l.whole
	d.Linear = l
	return d
}

// decompose rotates pairs of columns until all are orthogonal (Jacobi), which finds even tiny singular values accurately.
func (l Linear) decompose(chosen []int, weights []float64) decomposition {
	d := decomposition{Linear: l, chosen: chosen}
	columns := make([][]float64, len(chosen))
	for k, j := range chosen {
		l.Poll()
		d.weights, d.directions = append(d.weights, cmp.Or(weights[j], 1)), append(d.directions, make([]float64, len(chosen)))
		d.directions[k][k] = 1
		for _, x := range l.Columns[j] {
			columns[k] = append(columns[k], x/d.weights[k])
		}
	}
	const mostSweeps = 60
	squares := make([]float64, len(columns))
	for sweep, turned := 0, true; turned && sweep < mostSweeps; sweep++ {
		turned = false
		for i, x := range columns {
			l.Poll()
			squares[i] = dot(x, x)
			for j, y := range columns[:i] {
				xx, yy, xy := squares[i], squares[j], dot(x, y)
				if !(math.Abs(xy) > 0x1p-50*math.Sqrt(xx)*math.Sqrt(yy)) {
					continue
				}
				cotangent := (yy - xx) / (2 * xy)
				tangent := math.Copysign(1, cotangent) / (math.Abs(cotangent) + math.Hypot(1, cotangent))
				squares[i], squares[j] = rotate(x, y, tangent)
				rotate(d.directions[i], d.directions[j], tangent)
				turned = true
			}
		}
	}
	for _, column := range columns {
		size := length(column)
		d.values, d.targets = append(d.values, size), append(d.targets, dot(column, l.Target)/cmp.Or(size, 1))
	}
	return d
}

// rotate also gives the new squared lengths.
func rotate(x, y []float64, tangent float64) (xx, yy float64) {
	cosine := 1 / math.Hypot(1, tangent)
	for i := range x {
		a, b := cosine*(x[i]-float64(tangent*y[i])), cosine*(y[i]+float64(tangent*x[i]))
		x[i], y[i], xx, yy = a, b, xx+float64(a*a), yy+float64(b*b)
	}
	return xx, yy
}

// isNull reports whether a singular value of columns of length 1 is only rounding.
func (d decomposition) isNull(k int) bool { return d.values[k] <= 32*d.Epsilon }

// step goes so far along each direction, in the units of the parameters.
func (d decomposition) step(along []float64) []float64 {
	step := make([]float64, len(d.Columns))
	for k, direction := range d.directions {
		for i, j := range d.chosen {
			step[j] += direction[i] * along[k] / d.weights[i]
		}
	}
	return step
}

// newton gives the Gauss-Newton step and its gain. The weights must be the columns' lengths.
func (d decomposition) newton() (step []float64, gain float64) {
	along := make([]float64, len(d.values))
	for k, target := range d.targets {
		if !d.isNull(k) {
			along[k], gain = target/d.values[k], gain+float64(target*target)
		}
	}
	return d.step(along), gain
}

// within gives the best step that is no longer than about the radius, and its length. It bisects for the damping.
func (d decomposition) within(radius float64) (step []float64, size float64) {
	along := make([]float64, len(d.values))
	damped := func(damping float64) float64 {
		for k, s := range d.values {
			if s > 0 {
				along[k] = d.targets[k] / (s + damping/s)
			}
		}
		return length(along)
	}
	size = damped(0)
	for low, high := -1074.0, 1023.0; !(size <= radius) || (low > -1074 || high < 1023) && size < 0.95*radius; {
		middle := (low + high) / 2
		size = damped(math.Exp2(middle))
		if high-low < 1e-3 {
			break
		} else if size <= radius {
			high = middle
		} else {
			low = middle
		}
	}
	return d.step(along), size
}

// covariance is for weights that are the columns' lengths. Parameters that were not chosen have zeros.
func (d decomposition) covariance() (matrix []float64, undetermined []int) {
	n := len(d.Columns)
	matrix = make([]float64, n*n)
	for a, i := range d.chosen {
		d.Poll()
		for k, direction := range d.directions {
			if d.isNull(k) {
				if math.Abs(direction[a]) > math.Sqrt(d.Epsilon) && !slices.Contains(undetermined, i) {
					undetermined = append(undetermined, i)
				}
				continue
			}
			for b, j := range d.chosen {
				matrix[i*n+j] += float64((direction[a] / d.values[k] / d.weights[a]) * (direction[b] / d.values[k] / d.weights[b]))
			}
		}
	}
	for _, i := range undetermined {
		for j := range n {
			matrix[i*n+j], matrix[j*n+i] = math.NaN(), math.NaN()
		}
	}
	for _, i := range undetermined {
		matrix[i*n+i] = math.Inf(1)
	}
	return matrix, undetermined
}
