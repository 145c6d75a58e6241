package host

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/simd"
)

const (
	// convolvedProducts is a task's work, a millisecond or less.
	convolvedProducts = 1 << 18
	// convolvedTogether results fill the widest vector loop.
	convolvedTogether = 64
)

// Convolve implements ir.Linear.
func (e *Engine) Convolve(w ir.Workspace, t ir.Type, dst, signal, filter *ir.Buffer, c ir.Convolution) error {
	var run func(first, count int64)
	switch t {
	case ir.I64:
		run = convolver(dst, signal, filter, c, realSum[int64], nil)
	case ir.F32:
		run = convolver(dst, signal, filter, c, realSum[float32], simd.ConvolveLeading[float32])
	case ir.F64:
		run = convolver(dst, signal, filter, c, realSum[float64], simd.ConvolveLeading[float64])
	case ir.C64:
		run = convolver(dst, signal, filter, c, complexSum[complex64], nil)
	default:
		run = convolver(dst, signal, filter, c, complexSum[complex128], nil)
	}
	each := ir.CeilDiv(convolvedProducts, c.Taps*convolvedTogether) * convolvedTogether
	return e.parallel(ir.CeilDiv(c.Count, each), w.Stop(), func(_ int, task int64) {
		run(task*each, min(each, c.Count-task*each))
	})
}

// convolver gives a function that makes a range of the results, with the vector routine if there is one.
func convolver[T ir.Element](dst, signal, filter *ir.Buffer, c ir.Convolution,
	sum func(x, taps []T) T, leading func(dst, x, taps []T) int) func(first, count int64) {
	results, x, taps := ir.Elements[T](dst.Host), ir.Elements[T](signal.Host), ir.Elements[T](filter.Host)[:c.Taps]
	return func(first, count int64) {
		for i, end := first, first+count; i < end; {
			position := c.First + i
			// So many results from here on use every tap.
			if inside := min(end-i, c.Length-position); leading != nil && position >= c.Taps-1 && inside >= convolvedTogether {
				if done := leading(results[i:][:inside], x[position-c.Taps+1:], taps); done > 0 {
					i += int64(done)
					continue
				}
			}
			low, high := max(position-c.Length+1, 0), min(c.Taps, position+1)
			results[i] = sum(x[position-high+1:position-low+1], taps[low:high])
			i++
		}
	}
}

// realSum and complexSum give one result: the products of the taps with as many elements, taken backwards.

func realSum[T simd.Number](x, taps []T) (sum T) {
	for j, weight := range taps {
		sum += T(weight * x[len(x)-1-j]) //nolint:unconvert // stops Go from fusing
	}
	return sum
}

func complexSum[T complex64 | complex128](x, taps []T) (sum T) {
	for j, weight := range taps {
		sum += T(maths.Times(complex128(weight), complex128(x[len(x)-1-j])))
	}
	return sum
}
