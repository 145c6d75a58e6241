package vector

import (
	"math"

	"github.com/clrepl/clrepl/kernels/lir"
)

// Type is that of a Word, or of lanes.
type Type = lir.Type

// The types, as in package lir.
const (
	Word = lir.Word
	I8   = lir.I8
	I32  = lir.I32
	I64  = lir.I64
	F32  = lir.F32
	F64  = lir.F64
)

// Value is a word, or lanes in as many registers as they need. An operand with one lane stands for all lanes of the
// other operands, and a word for an I64. A mask is the result of a comparison, whatever the type that holds it.
type Value struct {
	b      *Builder
	parts  []lir.Reg
	lanes  int32
	typ    Type
	isMask bool
}

// Builder is the one that made the value, or nil for the zero Value.
func (x Value) Builder() *Builder { return x.b }

// Type is that of the lanes.
func (x Value) Type() Type { return x.typ }

// Lanes counts them.
func (x Value) Lanes() int { return int(x.lanes) }

// partLanes is how many each register has.
func (x Value) partLanes() int { return int(x.lanes) / len(x.parts) }

// newValue leaves its registers to the caller.
func (b *Builder) newValue(t Type, lanes int) Value {
	count := max(lanes/b.Lanes(t), 1)
	if len(b.spare) < count {
		b.spare = make([]lir.Reg, 128+count)
	}
	x := Value{b: b, parts: b.spare[:count:count], lanes: int32(lanes), typ: t}
	b.spare = b.spare[count:]
	return x
}

// repeated has one register for all its parts.
func (b *Builder) repeated(t Type, lanes int, r lir.Reg) Value {
	x := b.newValue(t, lanes)
	for i := range x.parts {
		x.parts[i] = r
	}
	return x
}

// Pattern is a constant with one lane, given by its bits.
func (b *Builder) Pattern(t Type, bits uint64) Value { return b.repeated(t, 1, b.lane(t, 1, bits)) }

// Number is a constant with one lane.
func (b *Builder) Number(t Type, x float64) Value { return b.Pattern(t, t.Lane(x)) }

// Word is a constant.
func (b *Builder) Word(x int) Value { return b.Pattern(Word, uint64(x)) }

// Bool is a constant mask.
func (b *Builder) Bool(x bool) Value {
	if x {
		return b.Word(1).AsMask()
	}
	return b.Word(0).AsMask()
}

// Ramp is the I64 lanes 0, 1, 2 and so on.
func (b *Builder) Ramp(lanes int) Value {
	x := b.repeated(I64, lanes, b.constant(lir.Ramp, I64, lanes, 0))
	for i := 1; i < len(x.parts); i++ {
		x.parts[i] = b.repeated(I64, x.partLanes(), x.parts[0]).Plus(float64(i * x.partLanes())).parts[0]
	}
	return x
}

// Argument is the word of the frame with that number, or the one lane at its start.
func (b *Builder) Argument(t Type, word int) Value {
	return b.repeated(t, 1, b.inFrame(lir.Argument, t, word))
}

func (b *Builder) inFrame(role lir.Role, t Type, word int) lir.Reg {
	return b.register(lir.Register{Role: role, IsWord: t == Word, Bytes: int16(t.Size()), Home: int32(8 * word)}, b.root())
}

// Pattern and Const give constants of the same type as x.

func (x Value) Pattern(bits uint64) Value {
	return x.b.repeated(x.typ, x.Lanes(), x.b.lane(x.typ, x.Lanes(), bits))
}

func (x Value) Const(number float64) Value { return x.Pattern(x.typ.Lane(number)) }

// Known gives the bits of a lane, if x is a constant.
func (x Value) Known() (bits uint64, is bool) {
	for _, part := range x.parts[1:] {
		if part != x.parts[0] {
			return 0, false
		}
	}
	bits, is = x.b.known(x.parts[0])
	return bits & x.typ.Ones(), is
}

// As gives the same bits in another type of lanes with the same size.
func (x Value) As(t Type) Value {
	if x.typ == Word && t != Word {
		x = x.unary(lir.FromWord, I64)
	}
	x.typ, x.isMask = t, false
	return x
}

// Bits gives a float's as an integer.
func (x Value) Bits() Value { return x.As(x.typ.Integer()) }

// AsWord moves an I64 with one lane to a general register. It leaves any other value as it is.
func (x Value) AsWord() Value {
	if x.typ != I64 || x.lanes > 1 || x.isMask {
		return x
	}
	return x.unary(lir.ToWord, Word)
}

// Splat gives so many lanes, if x has one.
func (x Value) Splat(lanes int) Value {
	if x.Lanes() >= lanes {
		return x
	}
	if x.typ == Word && x.isMask {
		x = x.maskAs(I64)
	} else if x.typ == Word {
		x = x.As(I64)
	}
	wide := x.b.repeated(x.typ, lanes, x.b.pure(lir.Instr{Op: lir.Splat, Type: x.typ, Lanes: uint16(x.b.Lanes(x.typ)), Args: [4]lir.Reg{x.parts[0]}}))
	wide.isMask = x.isMask
	return wide
}

// each applies an instruction to the parts of operands that are all laid out as its result is.
func each(in lir.Instr, args ...Value) Value {
	b := args[0].b
	result := b.newValue(in.Type, args[0].Lanes())
	in.Lanes = uint16(result.partLanes())
	for part := range result.parts {
		for i, arg := range args {
			if arg.b != nil {
				in.Args[i] = arg.parts[part]
			}
		}
		result.parts[part] = b.pure(in)
	}
	return result
}

func (x Value) unary(op lir.Op, t Type) Value { return each(lir.Instr{Op: op, Type: t}, x) }

// alike gives two operands the same lanes and type.
func alike(x, y Value) (Value, Value) {
	if x.typ != y.typ {
		if x.isMask {
			t := commonMask(x, y)
			x, y = x.maskAs(t), y.maskAs(t)
		} else if x.typ == Word {
			x = x.As(I64)
		} else if y.typ == Word {
			y = y.As(I64)
		}
	}
	if x.typ != y.typ {
		panic("the operands have different types")
	}
	return x.Splat(y.Lanes()), y.Splat(x.Lanes())
}

func (x Value) binary(op lir.Op, y Value) Value {
	x, y = alike(x, y)
	result := each(lir.Instr{Op: op, Type: x.typ}, x, y)
	result.isMask = x.isMask && y.isMask
	return result
}

// Add and the other operations are those of package lir, unless they say more.
func (x Value) Add(y Value) Value { return x.binary(lir.Add, y) }

func (x Value) Sub(y Value) Value { return x.binary(lir.Sub, y) }

func (x Value) Div(y Value) Value { return x.binary(lir.Div, y) }

// Mul also takes I64.
func (x Value) Mul(y Value) Value {
	if x.typ.IsFloat() || (x.typ == Word && y.typ == Word) {
		return x.binary(lir.Mul, y)
	}
	return x.Mul32(y).Add(x.Shr(32).Mul32(y).Add(x.Mul32(y.Shr(32))).Shl(32))
}

// Mul32 also takes words.
func (x Value) Mul32(y Value) Value {
	if x.typ == Word && y.typ == Word {
		return x.And(x.Pattern(math.MaxUint32)).Mul(y.And(x.Pattern(math.MaxUint32)))
	}
	return x.binary(lir.Mul32, y)
}

func (x Value) MulHigh(y Value) Value { return x.binary(lir.MulHigh, y) }

// Plus and Times take a constant.
func (x Value) Plus(y float64) Value { return x.Add(x.Const(y)) }

func (x Value) Times(y float64) Value { return x.Mul(x.Const(y)) }

// From is y - x, and Into y / x.
func (x Value) From(y float64) Value { return x.Const(y).Sub(x) }

func (x Value) Into(y float64) Value { return x.Const(y).Div(x) }

func (x Value) Sqrt() Value { return x.unary(lir.Sqrt, x.typ) }

func (x Value) Round(how lir.Rounding) Value {
	return each(lir.Instr{Op: lir.Round, Type: x.typ, Imm: int64(how)}, x)
}

func (x Value) ternary(in lir.Instr, y, z Value) Value {
	lanes := max(x.Lanes(), y.Lanes(), z.Lanes())
	in.Type = x.typ
	return each(in, x.Splat(lanes), y.Splat(lanes), z.Splat(lanes))
}

// FMA is x*y + z, and FMS z - x*y, rounded once.
func (x Value) FMA(y, z Value) Value { return x.ternary(lir.Instr{Op: lir.MulAdd}, y, z) }

func (x Value) FMS(y, z Value) Value { return x.ternary(lir.Instr{Op: lir.MulSub}, y, z) }

// AddProduct is x + y*z, and SubProduct x - y*z, rounded as suits the target. The first also takes integers.
func (x Value) AddProduct(y, z Value) Value {
	if !x.typ.IsFloat() {
		return x.Add(y.Mul(z))
	}
	return y.ternary(lir.Instr{Op: lir.MulAdd, Loose: true}, z, x)
}

func (x Value) SubProduct(y, z Value) Value {
	return y.ternary(lir.Instr{Op: lir.MulSub, Loose: true}, z, x)
}

// Min and Max give either operand if y is NaN, or if both are zeros.
func (x Value) Min(y Value) Value {
	if !x.typ.IsFloat() {
		return x.Less(y).Select(x, y)
	}
	return y.binary(lir.Min, x)
}

func (x Value) Max(y Value) Value {
	if !x.typ.IsFloat() {
		return x.Less(y).Select(y, x)
	}
	return y.binary(lir.Max, x)
}

// Minimum and Maximum pass on any NaN, and put -0 below 0.
func (x Value) Minimum(y Value) Value { return x.binary(lir.Minimum, y) }

func (x Value) Maximum(y Value) Value { return x.binary(lir.Maximum, y) }

// And, Or, Xor and AndNot also take masks.
func (x Value) And(y Value) Value { return x.logical(lir.And, y) }

func (x Value) Or(y Value) Value { return x.logical(lir.Or, y) }

func (x Value) Xor(y Value) Value { return x.binary(lir.Xor, y) }

func (x Value) AndNot(y Value) Value { return x.binary(lir.AndNot, y) }

// Shl and Shr take a constant count.
func (x Value) Shl(count int) Value { return x.ShlBy(x.Const(float64(count))) }

func (x Value) Shr(count int) Value { return x.ShrBy(x.Const(float64(count))) }

func (x Value) ShlBy(count Value) Value { return x.binary(lir.Shl, count) }

func (x Value) ShrBy(count Value) Value { return x.binary(lir.Shr, count) }

// SarBy also takes I64.
func (x Value) SarBy(count Value) Value {
	if x.typ == Word && count.typ == Word {
		return x.binary(lir.Sar, count)
	}
	sign := count.Pattern(1 << 63).ShrBy(count)
	return x.ShrBy(count).Xor(sign).Sub(sign)
}

func (x Value) signBit() Value { return x.Const(math.Copysign(0, -1)) }

// Sign is a zero with the sign of x.
func (x Value) Sign() Value { return x.And(x.signBit()) }

func (x Value) Neg() Value {
	if !x.typ.IsFloat() {
		return x.From(0)
	}
	return x.Xor(x.signBit())
}

func (x Value) Abs() Value {
	if !x.typ.IsFloat() {
		return x.Max(x.Neg())
	}
	return x.And(x.Pattern(x.typ.Ones() >> 1))
}

// Copysign is the magnitude of x with the sign of y.
func (x Value) Copysign(y Value) Value { return x.Abs().Or(y.Sign()) }

// TimesSignOf negates x where y has its sign bit set.
func (x Value) TimesSignOf(y Value) Value { return x.Xor(y.Sign()) }
