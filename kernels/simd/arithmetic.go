package simd

import "math"

// Add stores x + y.
func Add[T Float](dst, x, y []T) { addLoop(pairwise(dst, x, y, addF32, addF64)) }

func addLoop[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

// Sub stores x - y.
func Sub[T Float](dst, x, y []T) { subLoop(pairwise(dst, x, y, subF32, subF64)) }

func subLoop[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

// Mul stores x * y.
func Mul[T Float](dst, x, y []T) { mulLoop(pairwise(dst, x, y, mulF32, mulF64)) }

func mulLoop[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// Div stores x / y.
func Div[T Float](dst, x, y []T) { divLoop(pairwise(dst, x, y, divF32, divF64)) }

func divLoop[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

// Minimum stores the lesser of x and y. It passes NaN on, and puts -0 below +0.
func Minimum[T Float](dst, x, y []T) { minimumLoop(pairwise(dst, x, y, minimumF32, minimumF64)) }

func minimumLoop[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = min(x[i], y[i])
	}
}

// Maximum stores the greater of x and y. It passes NaN on, and puts +0 above -0.
func Maximum[T Float](dst, x, y []T) { maximumLoop(pairwise(dst, x, y, maximumF32, maximumF64)) }

func maximumLoop[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = max(x[i], y[i])
	}
}

// Neg stores -x.
func Neg[T Float](dst, x []T) { negLoop(unary(dst, x, negF32, negF64)) }

func negLoop[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = -x[i]
	}
}

// Abs stores the magnitude of x.
func Abs[T Float](dst, x []T) { absLoop(unary(dst, x, absF32, absF64)) }

func absLoop[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Abs(float64(x[i])))
	}
}

// Sqrt stores the correctly rounded square root of x.
func Sqrt[T Float](dst, x []T) { sqrtLoop(unary(dst, x, sqrtF32, sqrtF64)) }

func sqrtLoop[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Sqrt(float64(x[i])))
	}
}

// Floor rounds x down.
func Floor[T Float](dst, x []T) { floorLoop(unary(dst, x, floorF32, floorF64)) }

func floorLoop[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Floor(float64(x[i])))
	}
}

// Ceil rounds x up.
func Ceil[T Float](dst, x []T) { ceilLoop(unary(dst, x, ceilF32, ceilF64)) }

func ceilLoop[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Ceil(float64(x[i])))
	}
}

// Trunc rounds x toward zero.
func Trunc[T Float](dst, x []T) { truncLoop(unary(dst, x, truncF32, truncF64)) }

func truncLoop[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Trunc(float64(x[i])))
	}
}

// Round rounds x to the nearest whole number, and halves to the even one.
func Round[T Float](dst, x []T) { roundLoop(unary(dst, x, roundF32, roundF64)) }

func roundLoop[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.RoundToEven(float64(x[i])))
	}
}

// FMA stores x*y + z, rounded once.
func FMA[T Float](dst, x, y, z []T) {
	x, y, z = x[:len(dst)], y[:len(dst)], z[:len(dst)]
	switch {
	case !hasVectors():
		fmaLoop(dst, x, y, z)
	case isSingle[T]():
		fmaF32(as[float32](dst), as[float32](x), as[float32](y), as[float32](z))
	default:
		fmaF64(as[float64](dst), as[float64](x), as[float64](y), as[float64](z))
	}
}

func fmaLoop[T Float](dst, x, y, z []T) {
	for i := range dst {
		if isSingle[T]() {
			dst[i] = T(sumToOdd(float64(x[i])*float64(y[i]), float64(z[i])))
		} else {
			dst[i] = T(math.FMA(float64(x[i]), float64(y[i]), float64(z[i])))
		}
	}
}

// sumToOdd is a + b, with the last bit set if any were lost. Narrowing that gives the correctly
// rounded sum, where narrowing the nearest float64 could meet a false tie.
func sumToOdd(a, b float64) float64 {
	sum := a + b
	fromB := sum - a
	lost := (a - (sum - fromB)) + (b - fromB)
	if lost == 0 || math.IsNaN(lost) {
		return sum
	}
	bits := math.Float64bits(sum)
	if (lost < 0) != (sum < 0) {
		bits--
	}
	return math.Float64frombits(bits | 1)
}
