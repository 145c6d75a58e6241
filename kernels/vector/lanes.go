package vector

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
)

// This file moves lanes about.

func (x Value) withParts(lanes int, parts ...lir.Reg) Value {
	result := x.b.newValue(x.typ, lanes)
	result.isMask = x.isMask
	copy(result.parts, parts)
	return result
}

func (x Value) onParts(op lir.Op, lanes int, parts ...lir.Reg) lir.Reg {
	in := lir.Instr{Op: op, Type: x.typ, Lanes: uint16(lanes)}
	copy(in.Args[:], parts)
	return x.b.pure(in)
}

// Halves gives the first half of the lanes, and the second.
func (x Value) Halves() (low, high Value) {
	half := x.Lanes() / 2
	if n := len(x.parts) / 2; n > 0 {
		return x.withParts(half, x.parts[:n]...), x.withParts(half, x.parts[n:]...)
	}
	return x.withParts(half, x.parts[0]), x.withParts(half, x.onParts(lir.Upper, half, x.parts[0]))
}

// Pieces cuts a value into those of so many lanes.
func (x Value) Pieces(lanes int) []Value {
	if x.Lanes() <= lanes {
		return []Value{x}
	}
	low, high := x.Halves()
	return append(low.Pieces(lanes), high.Pieces(lanes)...)
}

// Concat joins a power of two of values that are alike.
func Concat(pieces ...Value) Value {
	if len(pieces) == 1 {
		return pieces[0]
	}
	low, high := alike(Concat(pieces[:len(pieces)/2]...), Concat(pieces[len(pieces)/2:]...))
	if low.typ == Word {
		low, high = low.As(I64), high.As(I64)
	}
	if lanes := 2 * low.Lanes(); lanes <= low.b.Lanes(low.typ) {
		return low.withParts(lanes, low.onParts(lir.Join, lanes, low.parts[0], high.parts[0]))
	}
	return low.withParts(2*low.Lanes(), slices.Concat(low.parts, high.parts)...)
}

// Reduce combines each lane of the first half with that of the second, and so on until one is left.
func (x Value) Reduce(combine func(x, y Value) Value) Value {
	for x.lanes > 1 {
		x = combine(x.Halves())
	}
	return x.AsWord()
}

// Reversed takes lanes of 4 or 8 bytes that fill at least the smallest register.
func (x Value) Reversed() Value {
	result := x.unary(lir.Reverse, x.typ)
	slices.Reverse(result.parts)
	return result
}

// acrossBlocks applies Deal or Riffle, which a register of one block does not need.
func (x Value) acrossBlocks(op lir.Op, lanes int, r lir.Reg) lir.Reg {
	if lanes*x.typ.Size() <= lir.LeastVector {
		return r
	}
	return x.onParts(op, lanes, r)
}

// Unzip gives the even lanes and the odd ones, which have 4 or 8 bytes.
func (x Value) Unzip() (even, odd Value) {
	half, block := x.Lanes()/2, lir.LeastVector/x.typ.Size()
	parts, lanes := x.parts, x.partLanes()
	if len(parts) == 1 && half >= block {
		low, high := x.Halves()
		parts, lanes = []lir.Reg{low.parts[0], high.parts[0]}, half
	} else if len(parts) == 1 {
		parts, lanes = []lir.Reg{parts[0], parts[0]}, block
	}
	even, odd = x.withParts(half), x.withParts(half)
	for i := range even.parts {
		even.parts[i] = x.acrossBlocks(lir.Deal, lanes, x.onParts(lir.Even, lanes, parts[2*i], parts[2*i+1]))
		odd.parts[i] = x.acrossBlocks(lir.Deal, lanes, x.onParts(lir.Odd, lanes, parts[2*i], parts[2*i+1]))
	}
	return even, odd
}

// Zip undoes Unzip. It gives the first half of the lanes and the second, unless both fit in the smallest register.
func Zip(even, odd Value) []Value {
	even, odd = alike(even, odd)
	lanes, block := even.partLanes(), lir.LeastVector/even.typ.Size()
	if lanes < block {
		return []Value{even.withParts(2*lanes, even.onParts(lir.ZipLow, block, even.parts[0], odd.parts[0]))}
	}
	var parts []lir.Reg
	for i := range even.parts {
		x, y := even.acrossBlocks(lir.Riffle, lanes, even.parts[i]), even.acrossBlocks(lir.Riffle, lanes, odd.parts[i])
		parts = append(parts, even.onParts(lir.ZipLow, lanes, x, y), even.onParts(lir.ZipHigh, lanes, x, y))
	}
	return []Value{even.withParts(even.Lanes(), parts[:len(even.parts)]...), even.withParts(even.Lanes(), parts[len(even.parts):]...)}
}

// Transpose exchanges the lanes with the values, of which there are as many. They fill at least the smallest register.
func Transpose(rows []Value) []Value {
	for n := 1; n < len(rows); n *= 2 {
		var next []Value
		for i := range len(rows) / 2 {
			next = append(next, Zip(rows[i], rows[i+len(rows)/2])...)
		}
		rows = next
	}
	return rows
}

// Each gives the lanes one by one, an I64 as a word. They pass through memory.
func (x Value) Each() []Value {
	// most is the bytes of the widest value.
	const most = 2048
	b, lanes, t := x.b, make([]Value, x.Lanes()), x.typ
	if x.lanes == 1 {
		return []Value{x.AsWord()}
	}
	if b.scratch == 0 {
		b.scratch = b.reserve(most)
	}
	at := Address{b: b, offset: b.scratch}
	at.Store(x)
	if t == I64 {
		t = Word
	}
	for i := range lanes {
		lanes[i] = at.Plus(i*t.Size()).Load(t, 1)
	}
	return lanes
}

// InGo has Go compute on the lanes of F64 values, which it finds one value after another and overwrites. It is slow.
func InGo(work func(lanes []float64), values ...Value) []Value {
	b, lanes := values[0].b, 1
	for _, x := range values {
		lanes = max(lanes, x.Lanes())
	}
	size := lanes * F64.Size()
	at, results := Address{b: b, offset: b.reserve(size * len(values))}, make([]Value, len(values))
	for i, x := range values {
		at.Plus(i * size).Store(x.Splat(lanes))
	}
	start, end := at.offset, at.offset+size*len(values)
	b.yield(lir.Request{Work: func(frame []byte) { work(ir.Elements[float64](frame[start:end])) }})
	for i := range results {
		results[i] = at.Plus(i*size).Load(F64, lanes)
	}
	return results
}
