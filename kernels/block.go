package kernels

import "github.com/clrepl/clrepl/internal/ir"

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

func each2[R, T ir.Element](f func(x, y T) R) Block {
	return slices2(func(dst []R, x, y []T) {
		for i := range dst {
			dst[i] = f(x[i], y[i])
		}
	})
}
