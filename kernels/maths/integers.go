package maths

import (
	"math/bits"

	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// The functions in this file take words or I64. Their arithmetic wraps, and a divisor of 0 gives 0.

// FloorDiv is x / y rounded down.
func FloorDiv(x, y Value) Value { return divide(x, y, lir.Down)[0] }

// ModInts is the remainder with the sign of y, and RemInts that with the sign of x.
func ModInts(x, y Value) Value { return divide(x, y, lir.Down)[1] }

func RemInts(x, y Value) Value { return divide(x, y, lir.TowardZero)[1] }

// divide gives the quotient and the remainder. No vector instruction divides integers, but F64 does so exactly for small ones.
func divide(x, y Value, how lir.Rounding) []Value {
	lanes := max(x.Lanes(), y.Lanes())
	if divisor, known := y.Known(); known && int64(divisor) > 0 && (lanes == 1 || divisor&(divisor-1) == 0) {
		return divideByConstant(x, divisor, how)
	}
	if lanes == 1 {
		return divideWords(x.AsWord(), y.AsWord(), how)
	}
	dividend, divisor := x.SmallToFloat(), y.SmallToFloat()
	quotient := dividend.Div(divisor).Round(how)
	usual := []Value{quotient.SmallToInteger(), quotient.FMS(divisor, dividend).SmallToInteger()}
	return vector.Patch(usual, x.IsSmall().Not().Or(y.IsSmall().Not().Or(y.Is(0))), true, func() []Value {
		quotients, remainders := x.Splat(lanes).Each(), y.Splat(lanes).Each()
		for i := range lanes {
			both := divideWords(quotients[i], remainders[i], how)
			quotients[i], remainders[i] = both[0], both[1]
		}
		return []Value{vector.Concat(quotients...), vector.Concat(remainders...)}
	})
}

// divideWords keeps 0 and -1 away from the instruction, which may trap.
func divideWords(x, y Value, how lir.Rounding) []Value {
	special := y.Plus(1).Within(y.Const(2))
	divisor := special.Select(y.Const(1), y)
	quotient := x.Div(divisor)
	remainder := x.Sub(quotient.Mul(divisor))
	quotient = special.Select(x.Mul(y), quotient)
	if how == lir.TowardZero {
		return []Value{quotient, remainder}
	}
	// A remainder whose sign is not the divisor's means that the quotient was rounded up.
	back := remainder.Is(0).Select(remainder, remainder.Xor(y).SarBy(y.Const(63)))
	return []Value{quotient.Add(back), remainder.Add(back.And(y))}
}

// divideByConstant multiplies by the inverse, as Granlund and Montgomery (1994) do.
func divideByConstant(x Value, divisor uint64, how lir.Rounding) []Value {
	y, log := x.Pattern(divisor), bits.Len64(divisor-1)
	quotient, remainder := x.SarBy(x.Const(float64(log))), x.And(y.Plus(-1))
	if divisor&(divisor-1) != 0 {
		inverse, _ := bits.Div64(1<<(log-1), 0, divisor)
		sign := x.SarBy(x.Const(63))
		size := x.Xor(sign)
		quotient = size.MulHigh(x.Pattern(inverse + 1)).Add(size).Shr(log - 1).Xor(sign)
		remainder = x.Sub(quotient.Mul(y))
	}
	if how == lir.Down {
		return []Value{quotient, remainder}
	}
	up := x.Below(0).And(remainder.Above(0))
	return []Value{quotient.Add(up.Keep(x.Const(1))), remainder.Sub(up.Keep(y))}
}

// IntPower is x to the power y, which is read as unsigned.
func IntPower(x, y Value) Value {
	b := x.Builder()
	power, base, left := b.Var(x.Const(1).Splat(y.Lanes())), b.Var(x), b.Var(y)
	b.While(func() Value { return left.Get().Is(0).Not() }, func() {
		power.Set(left.Get().And(y.Const(1)).Is(0).Select(power.Get(), power.Get().Mul(base.Get())))
		base.Set(base.Get().Mul(base.Get()))
		left.Set(left.Get().Shr(1))
	})
	return power.Get()
}

// ShiftLeft treats a count outside 0 to 63 as one that moves every bit out, and so does ShiftRight, which shifts the sign in.
func ShiftLeft(x, count Value) Value {
	return count.Within(count.Const(64)).Keep(x.ShlBy(count.And(count.Const(63))))
}

func ShiftRight(x, count Value) Value {
	return x.SarBy(count.Within(count.Const(64)).Select(count, count.Const(63)))
}
