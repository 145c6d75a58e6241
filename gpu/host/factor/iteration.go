package factor

import "math"

// This file is the QR iteration with implicit shifts, on a real matrix that is symmetric and tridiagonal, or upper bidiagonal.
// Its elements are at most about 1. It only notes its rotations, which are applied to the vectors many at a time.

const (
	// roundoff is that of the iteration, which is in double precision for every type.
	roundoff = 0x1p-53
	// An element beside the diagonal must be small beside its neighbours, which keeps the digits of small values where it can.
	// After patientSweeps for one value, it need only be small beside the largest.
	usualSweeps, patientSweeps = 3, 10
	// mostSweeps for one value are far more than any matrix is known to need, and only ensure an end.
	mostSweeps = 300
	// rotationsAtOnce on one side stay in the second-level cache, and take far longer to apply than to hand to the cores.
	rotationsAtOnce = 4096
)

// sweep rotates each row from low on with the next, up to the pair that ends at high.
type sweep struct{ low, high int }

// rotations are some sweeps, with a cosine and a sine for each pair of rows, on the left side and on the right.
type rotations struct {
	sweeps []sweep
	turns  [2][]float64
}

type iteration struct {
	diagonal, beside []float64
	bidiagonal       bool
	tolerance        float64
	last             int // the values after it are found
	sweeps           int // since one was
	noted            [2]rotations
	order            []int
}

// advance notes the next rotations, which are none once the diagonal has all the values.
func (it *iteration) advance(r *rotations) {
	r.sweeps, r.turns[0], r.turns[1] = r.sweeps[:0], r.turns[0][:0], r.turns[1][:0]
	for it.last > 0 && len(r.turns[0]) < 2*rotationsAtOnce {
		low := it.blockStart()
		if low == it.last || it.sweeps == mostSweeps {
			it.last, it.sweeps = it.last-1, 0
			continue
		}
		it.sweeps++
		r.sweeps = append(r.sweeps, sweep{low, it.last})
		d, e := it.diagonal[low:it.last+1], it.beside[low:it.last]
		if it.bidiagonal {
			r.sweepBidiagonal(d, e)
		} else {
			r.sweepTridiagonal(d, e)
		}
	}
}

// blockStart finds the first row of the block that ends at the last, and has nothing negligible beside its diagonal.
func (it *iteration) blockStart() int {
	// Between equal values, a few units of rounding do not move the shift, and so never get smaller. The tolerance grows to meet them.
	floor, tolerance := roundoff*roundoff, it.tolerance*float64(max(it.sweeps-usualSweeps, 1))
	if it.sweeps >= patientSweeps {
		floor = it.tolerance
	}
	for i := it.last; i > 0; i-- {
		if !(math.Abs(it.beside[i-1]) > tolerance*(math.Abs(it.diagonal[i-1])+math.Abs(it.diagonal[i]))+floor) {
			it.beside[i-1] = 0
			return i
		}
	}
	return 0
}

// rotation takes (x, y) to (length, 0). It leaves a pair whose squares would lose digits to underflow, which is far below rounding.
func rotation(x, y float64) (cosine, sine, length float64) {
	square := x*x + y*y
	if square < 0x1p-900 {
		return 1, 0, x
	}
	length = math.Sqrt(square)
	return x / length, y / length, length
}

// sweepTridiagonal has Wilkinson's shift: the eigenvalue of the last two rows that is nearer to the last element.
func (r *rotations) sweepTridiagonal(d, e []float64) {
	n, turns := len(e), r.turns[0]
	half, square := (d[n-1]-d[n])/2, e[n-1]*e[n-1]
	x, bulge := d[0]-d[n]+square/(half+math.Copysign(math.Sqrt(half*half+square), half)), e[0]
	for i := range e {
		c, s, length := rotation(x, bulge)
		if i > 0 {
			e[i-1] = length
		}
		t := s*(d[i+1]-d[i]) + 2*c*e[i]
		d[i], d[i+1], x = d[i]+s*t, d[i+1]-s*t, c*t-e[i]
		if i+1 < n {
			bulge, e[i+1] = s*e[i+1], c*e[i+1]
		}
		turns = append(turns, c, s)
	}
	e[n-1], r.turns[0] = x, turns
}

// sweepBidiagonal is Golub and Kahan's. Its shift is the smaller singular value of the last two rows.
func (r *rotations) sweepBidiagonal(d, e []float64) {
	if clearsDiagonal(d, e) {
		r.sweepUnshifted(d, e)
		return
	}
	n, left, right := len(e), r.turns[0], r.turns[1]
	sum, difference, square := d[n-1]+d[n], d[n-1]-d[n], e[n-1]*e[n-1]
	shift := 2 * math.Abs(d[n-1]*d[n]) / (math.Sqrt(sum*sum+square) + math.Sqrt(difference*difference+square))
	x, bulge := (d[0]-shift)*(d[0]+shift)/d[0], e[0]
	for i := range e {
		c, s, length := rotation(x, bulge)
		if i > 0 {
			e[i-1] = length
		}
		right = append(right, c, s)
		above, below := c*e[i]-s*d[i], c*d[i+1]
		c, s, d[i] = rotation(c*d[i]+s*e[i], s*d[i+1])
		left = append(left, c, s)
		x, d[i+1] = c*above+s*below, c*below-s*above
		if i+1 < n {
			bulge, e[i+1] = s*e[i+1], c*e[i+1]
		}
	}
	e[n-1], r.turns = x, [2][]float64{left, right}
}

// clearsDiagonal zeroes what is below rounding there, since a shift would not get past it, and reports whether anything is.
func clearsDiagonal(d, e []float64) (cleared bool) {
	largest := math.Abs(d[len(e)])
	for i, x := range e {
		if size := math.Abs(x) + math.Abs(d[i]); size > largest {
			largest = size
		}
	}
	for i, x := range d {
		if math.Abs(x) <= roundoff*largest {
			d[i], cleared = 0, true
		}
	}
	return cleared
}

// sweepUnshifted is Demmel and Kahan's. It takes a zero on the diagonal to the end, and parts it from the rest.
func (r *rotations) sweepUnshifted(d, e []float64) {
	n, rightCosine, cosine, sine := len(e), 1.0, 1.0, 0.0
	for i := range e {
		c, s, length := rotation(d[i]*rightCosine, e[i])
		if i > 0 {
			e[i-1] = sine * length
		}
		cosine, sine, d[i] = rotation(cosine*length, d[i+1]*s)
		r.turns[0], r.turns[1], rightCosine = append(r.turns[0], cosine, sine), append(r.turns[1], c, s), c
	}
	d[n], e[n-1] = d[n]*rightCosine*cosine, d[n]*rightCosine*sine
}
