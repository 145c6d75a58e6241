package simd

import "github.com/clrepl/clrepl/kernels/ir"

// Run is evenly spaced elements in memory.
type Run struct {
	Memory     []byte
	At, Stride int64
}

// Moving elements depends only on their size, so one Go type stands for each size.

// CopyStrided copies n elements of so many bytes.
func CopyStrided(bytes, n int, dst, src Run) {
	switch size := int64(bytes); {
	case dst.Stride == 1 && src.Stride == 1:
		copy(dst.Memory[dst.At*size:][:int64(n)*size], src.Memory[src.At*size:])
	case dst.Stride == 1 && src.Stride == 0 && n > 16:
		Fill(dst.Memory[dst.At*size:][:int64(n)*size], src.Memory[src.At*size:][:size])
	case size == 1:
		copyEach[uint8](n, dst, src)
	case size == 4:
		copyEach[float32](n, dst, src)
	case size == 8:
		copyEach[int64](n, dst, src)
	default:
		copyEach[complex128](n, dst, src)
	}
}

func copyEach[T ir.Element](n int, dst, src Run) {
	to, from := ir.Elements[T](dst.Memory), ir.Elements[T](src.Memory)
	if dst.Stride == 1 { // the usual case, with fewer checks of bounds
		at, step := src.At, src.Stride
		for to = to[dst.At:][:n]; len(to) >= 4; to, at = to[4:], at+4*step {
			to[0], to[1], to[2], to[3] = from[at], from[at+step], from[at+2*step], from[at+3*step]
		}
		for i := range to {
			to[i] = from[at+int64(i)*step]
		}
		return
	}
	for i := range int64(n) {
		to[dst.At+i*dst.Stride] = from[src.At+i*src.Stride]
	}
}

// Gather reads a table at base plus each position.
func Gather(bytes int, dst, table []byte, base int64, positions []int64) {
	switch bytes {
	case 1:
		gatherEach[uint8](dst, table, base, positions)
	case 4:
		gatherEach[float32](dst, table, base, positions)
	case 8:
		gatherEach[int64](dst, table, base, positions)
	default:
		gatherEach[complex128](dst, table, base, positions)
	}
}

func gatherEach[T ir.Element](dst, table []byte, base int64, positions []int64) {
	to, from := ir.Elements[T](dst)[:len(positions)], ir.Elements[T](table)
	for ; len(positions) >= 4 && len(to) >= 4; to, positions = to[4:], positions[4:] {
		to[0], to[1], to[2], to[3] = from[base+positions[0]], from[base+positions[1]], from[base+positions[2]], from[base+positions[3]]
	}
	for i, at := range positions {
		to[i] = from[base+at]
	}
}

// Scatter writes at base plus each position, and skips the positions below least.
func Scatter(bytes int, target, values []byte, base int64, positions []int64, least int64) {
	switch bytes {
	case 1:
		scatterEach[uint8](target, values, base, positions, least)
	case 4:
		scatterEach[float32](target, values, base, positions, least)
	case 8:
		scatterEach[int64](target, values, base, positions, least)
	default:
		scatterEach[complex128](target, values, base, positions, least)
	}
}

func scatterEach[T ir.Element](target, values []byte, base int64, positions []int64, least int64) {
	to, from := ir.Elements[T](target), ir.Elements[T](values)
	for i, at := range positions {
		if at >= least {
			to[base+at] = from[i]
		}
	}
}

// Fill repeats an element.
func Fill(dst, element []byte) {
	var pattern [16]byte
	if hasVectors() && len(dst) >= 8*len(pattern) {
		for at := copy(pattern[:], element); at < len(pattern); at *= 2 {
			copy(pattern[at:], pattern[:at])
		}
		copy(dst[fill(dst, &pattern):], dst)
		return
	}
	for done := copy(dst, element); done < len(dst); {
		done += copy(dst[done:], dst[:done])
	}
}
