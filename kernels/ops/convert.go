package ops

import "github.com/clrepl/clrepl/kernels/ir"

// Convert gives a number in another type. Complex goes only to complex and bool.
func Convert(from, to ir.Type, x ir.Scalar) ir.Scalar {
	switch {
	case from == to:
		return x
	case from == ir.I64 && to.Real() == ir.F32: // through a float64 it would be rounded twice
		return ir.NewScalar(to, complex(float64(float32(int64(x[0]))), 0))
	}
	return ir.NewScalar(to, x.Value(from))
}

// ConvertAll is Convert for elements in memory. It fills dst. The types that files are mostly read into have loops of their own.
func ConvertAll(from, to ir.Type, dst, src []byte) {
	switch {
	case from.IsComplex() || !to.IsFloat():
		convertEach(from, to, dst, src)
	case to == ir.F32:
		toFloats(from, ir.Elements[float32](dst), src)
	default:
		toFloats(from, ir.Elements[float64](dst), src)
	}
}

func toFloats[T float32 | float64](from ir.Type, dst []T, src []byte) {
	switch from {
	case ir.Bool:
		cast(dst, src)
	case ir.I64:
		cast(dst, ir.Elements[int64](src))
	case ir.F32:
		cast(dst, ir.Elements[float32](src))
	default:
		cast(dst, ir.Elements[float64](src))
	}
}

func cast[To float32 | float64, From uint8 | int64 | float32 | float64](dst []To, src []From) {
	for i := range dst {
		dst[i] = To(src[i])
	}
}

func convertEach(from, to ir.Type, dst, src []byte) {
	for i := range len(dst) / to.Size() {
		var x ir.Scalar
		copy(x.Bytes(from), src[i*from.Size():])
		x = Convert(from, to, x)
		copy(dst[i*to.Size():], x.Bytes(to))
	}
}
