package fourier

import (
	"math"
	"math/bits"
)

// unitRoot is exp(-2i*pi * steps / period). Whole quarter turns are exact, and leave a small angle.
func unitRoot(steps, period int) complex128 {
	quarters := (8*steps + period) / (2 * period)
	sin, cos := math.Sincos(float64(4*steps-quarters*period) / float64(period) * (math.Pi / 2))
	return [...]complex128{complex(cos, -sin), complex(-sin, -cos), complex(-cos, sin), complex(sin, cos)}[quarters%4]
}

// unitRootLessOne keeps the digits that a root near 1 loses.
func unitRootLessOne(steps, period int) complex128 {
	sin, cos := math.Sincos(math.Pi * (float64(steps) / float64(period)))
	return complex(-2*sin*sin, -2*sin*cos)
}

// unitRoots gives both for one period, to rounding, from short tables.
type unitRoots struct {
	fineBits                           int
	coarse, coarseLessOne, fineLessOne []complex128
}

func newUnitRoots(period int) *unitRoots {
	// With so many coarse roots the fine ones are too near 1 for their rounding to show.
	const leastCoarse = 256
	r := &unitRoots{fineBits: min(bits.Len(uint(period))/2, bits.Len(uint(period-1)/leastCoarse))}
	for steps := 0; steps < period; steps += 1 << r.fineBits {
		r.coarse, r.coarseLessOne = append(r.coarse, unitRoot(steps, period)), append(r.coarseLessOne, unitRootLessOne(steps, period))
	}
	for steps := range 1 << r.fineBits {
		r.fineLessOne = append(r.fineLessOne, unitRootLessOne(steps, period))
	}
	return r
}

func (r *unitRoots) bytes() int { return complexBytes * (2*len(r.coarse) + len(r.fineLessOne)) }

func (r *unitRoots) at(steps int) complex128 {
	w := r.coarse[steps>>(r.fineBits&63)]
	return w + w*r.fineLessOne[steps&(len(r.fineLessOne)-1)]
}

func (r *unitRoots) lessOne(steps int) complex128 {
	i := steps >> (r.fineBits & 63)
	return r.coarseLessOne[i] + r.coarse[i]*r.fineLessOne[steps&(len(r.fineLessOne)-1)]
}
