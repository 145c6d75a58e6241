package vector

import (
	"math"

	"github.com/clrepl/clrepl/kernels/lir"
)

// Rounder is so large that adding it rounds an F64 below SmallInteger to a whole number, which its low bits then hold.
const Rounder, SmallInteger = 0x1.8p52, 0x1p51

// To converts between floats, between integers whose value fits both types, and between a float and an I64 or a word.
// A float becomes an integer as in ir.Truncate.
func (x Value) To(t Type) Value {
	switch {
	case x.typ == t:
		return x
	case x.typ.IsFloat() == t.IsFloat() && x.typ != Word:
		return x.resize(t)
	case !t.IsFloat() && x.typ == Word:
		return x.As(t)
	case !t.IsFloat():
		return x.truncate()
	case x.lanes == 1:
		return x.AsWord().convert(t)
	case t == F64:
		// Each half becomes a float as the low bits of a large one, and only their sum is rounded.
		high := x.Shr(32).Xor(x.Const(0).As(F64).Const(0x1p84 + 0x1p63).Bits()).As(F64).Plus(-(0x1p84 + 0x1p63 + 0x1p52))
		return high.Add(x.And(x.Pattern(math.MaxUint32)).As(F64).Or(high.Const(0x1p52)))
	}
	return x.SmallToFloat().To(F32).Except(x.IsSmall().Not(), func() Value { return x.byLane(t) })
}

// IsSmall is whether an I64 lies from -SmallInteger up to SmallInteger.
func (x Value) IsSmall() Value { return x.Plus(SmallInteger).Shr(52).Is(0) }

// SmallToFloat and SmallToInteger convert between I64 and a whole F64, which must be small.
func (x Value) SmallToFloat() Value {
	return x.As(I64).Add(x.Pattern(math.Float64bits(Rounder))).As(F64).Plus(-Rounder)
}

func (x Value) SmallToInteger() Value { return x.Plus(Rounder).Bits().Sub(x.Const(Rounder).Bits()) }

func (x Value) convert(t Type) Value {
	return each(lir.Instr{Op: lir.Convert, Type: t, From: x.typ}, x)
}

func (x Value) byLane(t Type) Value {
	lanes := x.Each()
	for i, lane := range lanes {
		lanes[i] = lane.To(t)
	}
	return Concat(lanes...)
}

func (x Value) truncate() Value {
	if x.lanes > 1 {
		x = x.To(F64)
		return x.Round(lir.TowardZero).SmallToInteger().Except(x.Abs().Below(SmallInteger).Not(), func() Value { return x.byLane(I64) })
	}
	b := x.b
	return x.convert(Word).Except(x.Abs().Below(0x1p63).Not(), func() Value {
		return x.IsNaN().Select(b.Word(0), x.Below(0).Select(b.Pattern(Word, 1<<63), b.Pattern(Word, math.MaxInt64)))
	})
}

// resize converts as many lanes at a time as fit a register in both types.
func (x Value) resize(t Type) Value {
	if x.typ == t {
		return x
	}
	if (x.typ == I8 && t == I64) || (x.typ == I64 && t == I8) {
		return x.resize(I32).resize(t)
	}
	pieces := x.Pieces(min(x.b.Lanes(x.typ), x.b.Lanes(t)))
	for i, piece := range pieces {
		pieces[i] = piece.convert(t)
	}
	return Concat(pieces...)
}
