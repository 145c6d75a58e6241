package simd

// The routines in this file see complex values as their alternating parts.

// MulPairs stores x * y. It rounds each product, as a device does.
func MulPairs[T Float](dst, x, y []T) {
	dst, x, y = pairwise(dst, x, y, mulPairsF32, mulPairsF64)
	for i := 1; i < len(dst); i += 2 {
		a, b, c, d := x[i-1], x[i], y[i-1], y[i]
		dst[i-1], dst[i] = T(a*c)-T(b*d), T(a*d)+T(b*c) //nolint:unconvert // stops Go from fusing
	}
}

// TimesI stores x turned by a quarter.
func TimesI[T Float](dst, x []T) {
	dst, x = unary(dst, x, timesIF32, timesIF64)
	for i := 1; i < len(dst); i += 2 {
		dst[i-1], dst[i] = -x[i], x[i-1]
	}
}

// AddScaledPairs adds x times a complex number to dst. Its rounding depends on the processor.
func AddScaledPairs[T Float](dst, x []T, re, im T) {
	x = x[:len(dst)]
	switch {
	case !hasVectors():
		for i := 1; i < len(dst); i += 2 {
			dst[i-1], dst[i] = dst[i-1]+re*x[i-1]-im*x[i], dst[i]+re*x[i]+im*x[i-1]
		}
	case isSingle[T]():
		addScaledPairsF32(as[float32](dst), as[float32](x), float32(re), float32(im))
	default:
		addScaledPairsF64(as[float64](dst), as[float64](x), float64(re), float64(im))
	}
}

// RealParts stores the real parts of x.
func RealParts[T Float](dst, x []T) { storeParts(dst, x, 0) }

// ImagParts stores the imaginary parts of x.
func ImagParts[T Float](dst, x []T) { storeParts(dst, x, 1) }

func storeParts[T Float](dst, x []T, part int) {
	done := 0
	x = x[:2*len(dst)]
	switch {
	case !hasVectors():
	case isSingle[T]() && part == 0:
		done = realPartsF32(as[float32](dst), as[float32](x))
	case isSingle[T]():
		done = imagPartsF32(as[float32](dst), as[float32](x))
	case part == 0:
		done = realPartsF64(as[float64](dst), as[float64](x))
	default:
		done = imagPartsF64(as[float64](dst), as[float64](x))
	}
	for i := done; i < len(dst); i++ {
		dst[i] = x[2*i+part]
	}
}
