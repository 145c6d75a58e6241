package simd

import "unsafe"

// Butterflies does one level of an FFT by decimation in frequency, in place, on each of width columns.
// A column has 2, 3, 4, 5 or 7 elements, gap apart. Each result but the first is multiplied by its
// turn, so there is one turn fewer. The rounding depends on the processor and on the column.
func Butterflies(x []complex128, width, gap int, turns []complex128) {
	size := len(turns) + 1
	x = x[:(size-1)*gap+width]
	roots, done := oddRoots(size), 0
	if hasVectors() {
		done = vectorButterflies(size, parts(x[:width]), parts(turns), parts(roots[:]), 2*gap) / 2
	}
	for i := done; i < width; i++ {
		switch size {
		case 2:
			x[i], x[i+gap] = x[i]+x[i+gap], (x[i]-x[i+gap])*turns[0]
		case 4:
			butterflyOfFour(x[i:], gap, turns)
		default:
			oddButterfly(x[i:], gap, turns, &roots)
		}
	}
}

// vectorButterflies has no table of functions, as a call through one would move the roots to the heap.
func vectorButterflies(size int, row, turns, roots []float64, gap int) int {
	switch size {
	case 2:
		return butterflies2(row, turns, roots, gap)
	case 3:
		return butterflies3(row, turns, roots, gap)
	case 4:
		return butterflies4(row, turns, roots, gap)
	case 5:
		return butterflies5(row, turns, roots, gap)
	}
	return butterflies7(row, turns, roots, gap)
}

// oddRoots is exp(2i*pi * k / size) for k from 1 to size/2, correctly rounded.
func oddRoots(size int) (roots [3]complex128) {
	switch size {
	case 3:
		return [3]complex128{-0.5 + 0.86602540378443864676i}
	case 5:
		return [3]complex128{0.30901699437494742410 + 0.95105651629515357212i, -0.80901699437494742410 + 0.58778525229247312917i}
	case 7:
		return [3]complex128{
			0.62348980185873353053 + 0.78183148246802980871i, -0.22252093395631440429 + 0.97492791218182360702i,
			-0.90096886790241912624 + 0.43388373911755812048i,
		}
	}
	return roots
}

func quarterTurned(z complex128) complex128 { return complex(imag(z), -real(z)) }

func butterflyOfFour(x []complex128, gap int, turns []complex128) {
	a, b, c, d := x[0], x[gap], x[2*gap], x[3*gap]
	evenSum, oddSum, evenDifference, oddDifference := a+c, b+d, a-c, quarterTurned(b-d)
	x[0], x[2*gap] = evenSum+oddSum, (evenSum-oddSum)*turns[1]
	x[gap], x[3*gap] = (evenDifference+oddDifference)*turns[0], (evenDifference-oddDifference)*turns[2]
}

// oddButterfly pairs each element with its mirror image: their sum meets only cosines, and their
// difference only sines.
func oddButterfly(x []complex128, gap int, turns []complex128, roots *[3]complex128) {
	var sums, differences [3]complex128
	size, first := len(turns)+1, x[0]
	for j := range size / 2 {
		a, b := x[(j+1)*gap], x[(size-1-j)*gap]
		sums[j], differences[j] = a+b, quarterTurned(a-b)
		x[0] += sums[j]
	}
	for k := 1; k <= size/2; k++ {
		even, odd, steps := first, complex128(0), 0
		for j := range size / 2 {
			steps += k
			if steps >= size {
				steps -= size
			}
			root := roots[min(steps, size-steps)-1]
			cos, sin := real(root), imag(root)
			if steps > size/2 {
				sin = -sin
			}
			even += complex(cos*real(sums[j]), cos*imag(sums[j]))
			odd += complex(sin*real(differences[j]), sin*imag(differences[j]))
		}
		x[k*gap], x[(size-k)*gap] = (even+odd)*turns[k-1], (even-odd)*turns[size-k-1]
	}
}

func parts(z []complex128) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(z))), 2*len(z))
}
