package ir

import "slices"

// MaxRadix is the largest factor of an FFT's length that one pass through memory deals with.
const MaxRadix = 256

// factorize divides n by each of the divisors in turn, as often as it goes.
func factorize(n int64, divisors ...int64) (factors []int64, rest int64) {
	for _, divisor := range divisors {
		for ; n%divisor == 0; n /= divisor {
			factors = append(factors, divisor)
		}
	}
	return factors, n
}

// Smooth reports whether a positive length has no prime factor above 7.
func Smooth(length int64) bool {
	_, rest := factorize(length, 2, 3, 5, 7)
	return rest == 1
}

// Transform asks for the FFT of each row of [Batch][Length], where the length is Smooth and at least 2. No part of a result is -0.
type Transform struct {
	Dst, Src      *Buffer
	Type          Type // complex
	Batch, Length int64
	Inverse       bool // it divides by the length
	Real          bool // Src has only the real parts; not with Inverse
	// Half goes with Real. A row of Dst then has only the results from 0 to Length/2, and those that are their own mirror images are real.
	Half bool
	// Inner is 1, unless the engine is an AxisTransformer.
	Inner int64
}

// AxisTransformer is an engine whose FFT does more. It works along the middle axis of [Batch][Length][Inner], and takes
// Inverse with Real and Half: Src then has the half, and Dst gets only real parts.
type AxisTransformer interface {
	// Transforms reports whether it takes a length, as it does all that are Smooth.
	Transforms(length int64) bool
}

// FFTPass is one pass of Stockham's algorithm. It joins transforms of length Done, Radix at a time.
// A column is the elements that are joined. Element r of a line's column c is read from c + r*Length/Radix, turned
// by r*(c mod Done) steps of Done*Radix to the circle, and written to c/Done*Done*Radix + c mod Done + r*Done.
type FFTPass struct {
	Dst, Src            *Buffer
	Length, Done, Radix int64
	Real, Half          bool // as in Transform, for the first pass and for the last
}

// Levels are the sizes of the butterflies that transform a column. A 2 comes last, if at all.
func (p FFTPass) Levels() []int64 {
	levels, _ := factorize(p.Radix, 4, 3, 5, 7, 2)
	return levels
}

// Passes plans the transform for a device.
func (t Transform) Passes(w Workspace) ([]FFTPass, error) {
	radices := fftRadices(t.Length)
	last := len(radices) - 1
	// The passes before the last take turns with two buffers, of which Dst is one if it is large enough.
	between, bytes := [2]*Buffer{t.Dst}, t.Batch*t.Length*int64(t.Type.Size())
	var err error
	if last >= 1 {
		between[1], err = w.Scratch(bytes)
	}
	if last >= 2 && t.Half && err == nil {
		between[0], err = w.Scratch(bytes)
	}
	if err != nil {
		return nil, err
	}
	passes, src, done := make([]FFTPass, len(radices)), t.Src, int64(1)
	for i, radix := range radices {
		passes[i] = FFTPass{Dst: between[(last-i)%2], Src: src, Length: t.Length, Done: done, Radix: radix}
		src, done = passes[i].Dst, done*radix
	}
	passes[0].Real, passes[last].Half, passes[last].Dst = t.Real, t.Half, t.Dst
	return passes, nil
}

// fftRadices splits a length into few radices. Of a power of two only the first, which turns nothing,
// is below MaxRadix. Other lengths get radices of about one size, so that all passes move long runs.
func fftRadices(length int64) []int64 {
	if length&(length-1) == 0 {
		radices, _ := factorize(length, MaxRadix, 128, 64, 32, 16, 8, 4, 2)
		slices.Reverse(radices)
		return radices
	}
	primes, _ := factorize(length, 7, 5, 3, 2)
	for count := 1; ; count++ {
		radices := slices.Repeat([]int64{1}, count)
		for _, prime := range primes {
			radices[slices.Index(radices, slices.Min(radices))] *= prime
		}
		if slices.Max(radices) <= MaxRadix {
			return radices
		}
	}
}
