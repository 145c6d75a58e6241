package vector

import (
	"math"

	"github.com/clrepl/clrepl/kernels/lir"
)

// AsMask takes a word that is 0 or 1, or lanes that are 0 or -1.
func (x Value) AsMask() Value {
	x.isMask = true
	return x
}

// commonMask is the type in which two masks are combined: that of the one with more lanes, or else the smaller.
func commonMask(x, y Value) Type {
	if x.lanes < y.lanes {
		return y.typ
	} else if x.lanes > y.lanes {
		return x.typ
	}
	return min(x.typ, y.typ)
}

// maskAs holds a mask in another integer type.
func (x Value) maskAs(t Type) Value {
	switch {
	case x.typ == t:
	case t == Word:
		x = x.unary(lir.ToWord, Word)
		x = x.And(x.Const(1))
	case x.typ == Word:
		x = x.As(Word).Neg().As(t)
	case x.lanes == 1 && t < x.typ:
		x.typ = t
	default:
		x = x.resize(t)
	}
	return x.AsMask()
}

// Count is 1 where a mask is set, and 0 elsewhere.
func (x Value) Count(t Type) Value {
	if x.lanes == 1 && !t.IsFloat() {
		return x.maskAs(Word).As(t)
	}
	return x.Keep(x.b.Number(t, 1))
}

// Keep gives y where a mask is set, and zeros elsewhere.
func (x Value) Keep(y Value) Value {
	if y.isMask {
		return x.And(y)
	}
	if y.typ == Word && x.lanes == 1 {
		return x.Select(y, y.Const(0))
	}
	y = y.Splat(x.Lanes())
	return x.maskAs(y.typ.Integer()).As(y.typ).And(y)
}

func (x Value) logical(op lir.Op, y Value) Value {
	if x.isMask {
		for _, pair := range [2][2]Value{{x, y}, {y, x}} {
			if bits, is := pair[0].Known(); is && (bits != 0) == (op == lir.And) {
				return pair[1]
			} else if is {
				return pair[0]
			}
		}
	}
	return x.binary(op, y)
}

// Not turns a mask over, or every bit of an integer.
func (x Value) Not() Value {
	if !x.isMask {
		return x.Xor(x.Pattern(math.MaxUint64))
	}
	result := x.b.newValue(x.typ, x.Lanes()).AsMask()
	for i, part := range x.parts {
		in := *x.b.definition(part)
		if in.Op != lir.Compare || in.Type != x.typ || int(in.Lanes) != x.partLanes() {
			return x.Xor(x.b.Bool(true).maskAs(x.typ))
		}
		in.Cond ^= 1
		result.parts[i] = x.b.pure(in)
	}
	return result
}

func (x Value) compare(c lir.Cond, y Value) Value {
	x, y = alike(x, y)
	return each(lir.Instr{Op: lir.Compare, Cond: c, Type: x.typ.Integer(), From: x.typ}, x, y).AsMask()
}

// Equal and the other comparisons give masks. Only NotEqual holds for a NaN.
func (x Value) Equal(y Value) Value { return x.compare(lir.Equal, y) }

func (x Value) NotEqual(y Value) Value { return x.compare(lir.NotEqual, y) }

func (x Value) Less(y Value) Value { return x.compare(lir.Less, y) }

func (x Value) LessEqual(y Value) Value { return x.compare(lir.LessEqual, y) }

// Is, Below, Above, AtMost and AtLeast compare with a constant.
func (x Value) Is(y float64) Value { return x.Equal(x.Const(y)) }

func (x Value) Below(y float64) Value { return x.Less(x.Const(y)) }

func (x Value) AtMost(y float64) Value { return x.LessEqual(x.Const(y)) }

func (x Value) Above(y float64) Value {
	if !x.typ.IsFloat() { // a constant fits in an instruction only as the second operand
		return x.AtMost(y).Not()
	}
	return x.Const(y).Less(x)
}

func (x Value) AtLeast(y float64) Value {
	if !x.typ.IsFloat() {
		return x.Below(y).Not()
	}
	return x.Const(y).LessEqual(x)
}

// Within is whether an integer is from 0 up to an end that is not negative.
func (x Value) Within(end Value) Value {
	if x.typ == Word && end.typ == Word {
		return x.compare(lir.Below, end)
	}
	return x.Less(end).AndNot(x.Below(0))
}

func (x Value) IsNaN() Value { return x.NotEqual(x) }

func (x Value) IsInf() Value { return x.Abs().Is(math.Inf(1)) }

func (x Value) IsFinite() Value { return x.Abs().Below(math.Inf(1)) }

// HasSignBit is whether a float is negative, or -0.
func (x Value) HasSignBit() Value { return x.Bits().Below(0) }

// Select gives y where a mask is set, and z elsewhere.
func (x Value) Select(y, z Value) Value {
	if bits, is := x.Known(); is && bits != 0 {
		return y
	} else if is {
		return z
	}
	y, z = alike(y, z)
	y, z = y.Splat(x.Lanes()), z.Splat(x.Lanes())
	t := y.typ.Integer()
	result := each(lir.Instr{Op: lir.Select, Cond: lir.IsSet, Type: y.typ, From: t}, x.maskAs(t).Splat(y.Lanes()), Value{}, y, z)
	result.isMask = y.isMask
	return result
}

// anyPart is one register in which some lane is set if one of the mask's is.
func (x Value) anyPart() Value {
	for len(x.parts) > 1 {
		low, high := x.Halves()
		x = low.Or(high)
	}
	return x
}
