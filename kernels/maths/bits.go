package maths

// AndInts stores x & y.
func AndInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] & y[i]
	}
}

// OrInts stores x | y.
func OrInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] | y[i]
	}
}

// Xor stores x ^ y.
func Xor[T uint8 | int64](dst, x, y []T) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] ^ y[i]
	}
}

// NotInts stores x with every bit turned over.
func NotInts(dst, x []int64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = ^x[i]
	}
}

// ShiftLeftInts stores x << y. A count outside 0 to 63 shifts every bit out.
func ShiftLeftInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] << uint64(y[i])
	}
}

// ShiftRightInts stores x >> y, with the sign shifted in. A count outside 0 to 63 leaves only the sign.
func ShiftRightInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] >> uint64(y[i])
	}
}
