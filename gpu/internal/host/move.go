package host

import "github.com/clrepl/clrepl/internal/ir"

// run is evenly spaced elements in memory.
type run struct {
	memory     []byte
	at, stride int64
}

// Moving elements depends only on their size, so one Go type stands for each size.

func copyStrided(t ir.Type, n int, dst, src run) {
	switch size := int64(t.Size()); {
	case dst.stride == 1 && src.stride == 1:
		copy(dst.memory[dst.at*size:][:int64(n)*size], src.memory[src.at*size:])
	case dst.stride == 1 && src.stride == 0 && n > 16:
		fill(dst.memory[dst.at*size:][:int64(n)*size], src.memory[src.at*size:][:size])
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

func copyEach[T ir.Element](n int, dst, src run) {
	to, from := ir.Elements[T](dst.memory), ir.Elements[T](src.memory)
	for i := range int64(n) {
		to[dst.at+i*dst.stride] = from[src.at+i*src.stride]
	}
}

func gather(t ir.Type, dst, table []byte, base int64, positions []int64) {
	switch t.Size() {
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
	to, from := ir.Elements[T](dst), ir.Elements[T](table)
	for i, at := range positions {
		to[i] = from[base+at]
	}
}

// scatter skips the positions below least.
func scatter(t ir.Type, target, values []byte, base int64, positions []int64, least int64) {
	switch t.Size() {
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
