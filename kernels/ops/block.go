package ops

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/maths"
)

// These adapt Go functions to Blocks: slicesN those on whole slices, eachN those on one element.

func slices1[R, T ir.Element](f func(dst []R, x []T)) Block {
	return func(dst, x, _, _ []byte) { f(ir.Elements[R](dst), ir.Elements[T](x)) }
}

func slices2[R, T ir.Element](f func(dst []R, x, y []T)) Block {
	return func(dst, x, y, _ []byte) { f(ir.Elements[R](dst), ir.Elements[T](x), ir.Elements[T](y)) }
}

func slices3[X, T ir.Element](f func(dst []T, x []X, y, z []T)) Block {
	return func(dst, x, y, z []byte) {
		f(ir.Elements[T](dst), ir.Elements[X](x), ir.Elements[T](y), ir.Elements[T](z))
	}
}

// each1 and each2 compute in type W, which is T or its double-precision kind.

func each1[T, W maths.Float](f func(W) W) Block {
	return func(dst, x, _, _ []byte) {
		results, xs := ir.Elements[T](dst), ir.Elements[T](x)
		for i := range results {
			results[i] = T(f(W(xs[i])))
		}
	}
}

func each2[T, W maths.Float](f func(x, y W) W) Block {
	return func(dst, x, y, _ []byte) {
		results, xs, ys := ir.Elements[T](dst), ir.Elements[T](x), ir.Elements[T](y)
		for i := range results {
			results[i] = T(f(W(xs[i]), W(ys[i])))
		}
	}
}

func eachComplex1[T complex64 | complex128](f func(complex128) complex128) Block {
	return func(dst, x, _, _ []byte) {
		results, xs := ir.Elements[T](dst), ir.Elements[T](x)
		for i := range results {
			results[i] = T(f(complex128(xs[i])))
		}
	}
}

func eachComplex2[T complex64 | complex128](f func(x, y complex128) complex128) Block {
	return func(dst, x, y, _ []byte) {
		results, xs, ys := ir.Elements[T](dst), ir.Elements[T](x), ir.Elements[T](y)
		for i := range results {
			results[i] = T(f(complex128(xs[i]), complex128(ys[i])))
		}
	}
}

func eachMeasure[R maths.Float, T complex64 | complex128](f func(complex128) float64) Block {
	return func(dst, x, _, _ []byte) {
		results, xs := ir.Elements[R](dst), ir.Elements[T](x)
		for i := range results {
			results[i] = R(f(complex128(xs[i])))
		}
	}
}

func copyBlock(dst, x, _, _ []byte) { copy(dst, x) }

func zeroBlock(dst, _, _, _ []byte) { clear(dst) }

// swapped exchanges the operands of a form's Blocks.
func swapped(f form) form {
	swap := func(block Block) Block {
		return func(dst, x, y, _ []byte) { block(dst, y, x, nil) }
	}
	f.single, f.double = swap(f.single), swap(f.double)
	return f
}

// The constructors of forms take the OpenCL C first, then the Go.

// exact1 and exact2 are forms on bools or integers.

func exact1[R, T ir.Element](cl string, f func(dst []R, x []T)) form {
	return form{cl: cl, double: slices1(f)}
}

func exact2[R, T ir.Element](cl string, f func(dst []R, x, y []T)) form {
	return form{cl: cl, double: slices2(f)}
}

// loop1, loop2 and loop3 have a Go loop for each precision. It sees a complex slice as interleaved parts.

func loop1[R, S ir.Element](cl string, single func([]R, []float32), double func([]S, []float64)) form {
	return form{cl: cl, single: slices1(single), double: slices1(double)}
}

func loop2[R, S ir.Element](cl string, single func(dst []R, x, y []float32), double func(dst []S, x, y []float64)) form {
	return form{cl: cl, single: slices2(single), double: slices2(double)}
}

func loop3(cl string, single func(dst, x, y, z []float32), double func(dst, x, y, z []float64)) form {
	return form{cl: cl, single: slices3(single), double: slices3(double)}
}

// real1 and real2 have one Go function on float64, whose result is rounded for f32.

func real1(cl string, f func(float64) float64) form {
	return form{cl: cl, single: each1[float32](f), double: each1[float64](f)}
}

func real2(cl string, f func(x, y float64) float64) form {
	return form{cl: cl, single: each2[float32](f), double: each2[float64](f)}
}

// measure, complex1 and complex2 likewise have one on complex128. The last two are lanewise.

func complex1(cl string, f func(complex128) complex128) form {
	return form{cl: cl, lanewise: true, single: eachComplex1[complex64](f), double: eachComplex1[complex128](f)}
}

func complex2(cl string, f func(x, y complex128) complex128) form {
	return form{cl: cl, lanewise: true, single: eachComplex2[complex64](f), double: eachComplex2[complex128](f)}
}

func measure(cl string, f func(complex128) float64) form {
	return form{cl: cl, single: eachMeasure[float32, complex64](f), double: eachMeasure[float64, complex128](f)}
}

func lanewise(f form) form {
	f.lanewise = true
	return f
}

func unchanged() form { return form{cl: "x", single: copyBlock, double: copyBlock} }

// second is the form that gives its second operand.
func second() form { return swapped(form{cl: "y", single: copyBlock, double: copyBlock}) }

// zero is the form that gives 0 or false whatever the operand.
func zero(cl string) form { return form{cl: cl, single: zeroBlock, double: zeroBlock} }
