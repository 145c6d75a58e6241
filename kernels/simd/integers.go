package simd

// AddInts stores x + y.
func AddInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	done := 0
	if hasVectors() {
		done = addInts(dst, x, y)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = x[i] + y[i]
	}
}

// SubInts stores x - y.
func SubInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	done := 0
	if hasVectors() {
		done = subInts(dst, x, y)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = x[i] - y[i]
	}
}

// MinInts stores the lesser of x and y.
func MinInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	done := 0
	if hasVectors() {
		done = minInts(dst, x, y)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = min(x[i], y[i])
	}
}

// MaxInts stores the greater of x and y.
func MaxInts(dst, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	done := 0
	if hasVectors() {
		done = maxInts(dst, x, y)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = max(x[i], y[i])
	}
}

// LessInts stores x < y.
func LessInts(dst []uint8, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	done := 0
	if hasVectors() {
		done = lessInts(dst, x, y)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = bit(x[i] < y[i])
	}
}

// LessEqualInts stores x <= y.
func LessEqualInts(dst []uint8, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	done := 0
	if hasVectors() {
		done = lessEqualInts(dst, x, y)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = bit(x[i] <= y[i])
	}
}

// EqualInts stores x == y.
func EqualInts(dst []uint8, x, y []int64) {
	x, y = x[:len(dst)], y[:len(dst)]
	done := 0
	if hasVectors() {
		done = equalInts(dst, x, y)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = bit(x[i] == y[i])
	}
}
