package vector

import "github.com/clrepl/clrepl/kernels/lir"

// This file moves lanes of 4 or 8 bytes within blocks of 16 bytes, which costs less than moving them across a register.

func (x Value) inBlocks(op lir.Op, y Value) Value {
	result, lanes := x.withParts(x.Lanes()), max(x.partLanes(), lir.LeastVector/x.typ.Size())
	for i := range result.parts {
		result.parts[i] = x.onParts(op, lanes, x.parts[i], y.parts[i])
	}
	return result
}

// OnPairs takes the lanes as complex numbers that lie as they do in memory, and applies a function to each.
func (x Value) OnPairs(f func(Element) Element) Value {
	y := f(Element{x.inBlocks(lir.Even, x), x.inBlocks(lir.Odd, x)})
	return y.Re.inBlocks(lir.ZipLow, y.Im)
}

// TransposeBlocks is Transpose within each block. It takes as many values as a block has lanes.
func TransposeBlocks(rows []Value) []Value {
	for n := 1; n < len(rows); n *= 2 {
		var next []Value
		for i, x := range rows[:len(rows)/2] {
			y := rows[i+len(rows)/2]
			next = append(next, x.inBlocks(lir.ZipLow, y), x.inBlocks(lir.ZipHigh, y))
		}
		rows = next
	}
	return rows
}
