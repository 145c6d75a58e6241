package maths

// Integer arithmetic wraps.

// MulInts stores x * y.
func MulInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// RemInts stores the remainder with the sign of x, and 0 where y is 0.
func RemInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = remInt(x[i], y[i])
	}
}

// ModInts stores the remainder with the sign of y, and 0 where y is 0.
func ModInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = modInt(x[i], y[i])
	}
}

// NegInts stores -x.
func NegInts(dst, x []int64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = -x[i]
	}
}

// AbsInts stores the magnitude of x.
func AbsInts(dst, x []int64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = max(x[i], -x[i])
	}
}

// NotEqualInts stores x != y.
func NotEqualInts(dst []uint8, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = bit(x[i] != y[i])
	}
}

func remInt(x, y int64) int64 {
	if y == 0 {
		return 0
	}
	return x % y
}

func modInt(x, y int64) int64 {
	r := remInt(x, y)
	if r != 0 && r^y < 0 {
		return r + y
	}
	return r
}

// FloorDivInts stores x / y rounded down, and 0 where y is 0.
func FloorDivInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = floorDiv(x[i], y[i])
	}
}

func floorDiv(x, y int64) int64 {
	if y == 0 {
		return 0
	}
	q := x / y
	if r := x - q*y; r != 0 && r^y < 0 {
		q--
	}
	return q
}

// PowerInts stores x to the power y, which is read as unsigned.
func PowerInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = powerInt(x[i], uint64(y[i]))
	}
}

func powerInt(x int64, y uint64) int64 {
	result := int64(1)
	for ; y != 0; y, x = y>>1, x*x {
		if y&1 != 0 {
			result *= x
		}
	}
	return result
}
