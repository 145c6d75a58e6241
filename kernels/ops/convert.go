package ops

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/simd"
)

// Converter gives the Block that converts between two types. Complex goes only to complex and bool.
func Converter(from, to ir.Type) Block {
	if from == to {
		return func(dst, x, _, _ []byte) { copy(dst, x) }
	}
	switch [2]ir.Type{from, to} {
	case [2]ir.Type{ir.Bool, ir.I64}:
		return slices1(simd.FromBools[int64])
	case [2]ir.Type{ir.Bool, ir.F32}:
		return slices1(simd.FromBools[float32])
	case [2]ir.Type{ir.Bool, ir.F64}:
		return slices1(simd.FromBools[float64])
	case [2]ir.Type{ir.I64, ir.F32}:
		return slices1(simd.FromInts[float32])
	case [2]ir.Type{ir.I64, ir.F64}:
		return slices1(simd.FromInts[float64])
	case [2]ir.Type{ir.F32, ir.F64}, [2]ir.Type{ir.C64, ir.C128}:
		return slices1(simd.Widen)
	case [2]ir.Type{ir.F64, ir.F32}, [2]ir.Type{ir.C128, ir.C64}:
		return slices1(simd.Narrow)
	}
	switch from {
	case ir.Bool:
		return fromReal[uint8](to)
	case ir.I64:
		return fromReal[int64](to)
	case ir.F32:
		return fromReal[float32](to)
	case ir.F64:
		return fromReal[float64](to)
	case ir.C64:
		return slices1(toBools[complex64])
	}
	return slices1(toBools[complex128])
}

func fromReal[T uint8 | int64 | float32 | float64](to ir.Type) Block {
	switch to {
	case ir.Bool:
		return slices1(toBools[T])
	case ir.I64:
		return slices1(func(dst []int64, x []T) {
			for i := range dst {
				dst[i] = ir.Truncate(float64(x[i]))
			}
		})
	case ir.C64:
		return slices1(func(dst []complex64, x []T) {
			for i := range dst {
				dst[i] = complex(float32(x[i]), 0)
			}
		})
	}
	return slices1(func(dst []complex128, x []T) {
		for i := range dst {
			dst[i] = complex(float64(x[i]), 0)
		}
	})
}

func toBools[T ir.Element](dst []uint8, x []T) {
	for i := range dst {
		dst[i] = 0
		if x[i] != 0 {
			dst[i] = 1
		}
	}
}
