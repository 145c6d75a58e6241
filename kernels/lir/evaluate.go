package lir

import (
	"math"
	"math/bits"
)

// Ones is a lane with every bit set.
func (t Type) Ones() uint64 { return math.MaxUint64 >> (64 - 8*t.Size()) }

// Float reads a lane of a float type.
func (t Type) Float(lane uint64) float64 {
	if t == F32 {
		return float64(math.Float32frombits(uint32(lane)))
	}
	return math.Float64frombits(lane)
}

// Lane rounds a number to the type.
func (t Type) Lane(x float64) uint64 {
	switch t {
	case F32:
		return uint64(math.Float32bits(float32(x)))
	case F64:
		return math.Float64bits(x)
	}
	return uint64(int64(x)) & t.Ones()
}

func (t Type) signed(lane uint64) int64 {
	spare := 64 - 8*t.Size()
	return int64(lane) << spare >> spare
}

// Holds compares one lane.
func (in *Instr) Holds(x, y uint64) bool {
	t := in.From
	var less, equal bool
	switch {
	case in.Cond == IsSet:
		return x != 0
	case in.Cond >= Below:
		return (x < y) == (in.Cond == Below)
	case t.IsFloat():
		less, equal = t.Float(x) < t.Float(y), t.Float(x) == t.Float(y)
	default:
		less, equal = t.signed(x) < t.signed(y), x == y
	}
	return [...]bool{equal, less, less || equal}[in.Cond/2] == (in.Cond%2 == 0)
}

// Evaluate gives one lane of an instruction up to ToWord. A lane is its bits, with zeros above them.
func (in *Instr) Evaluate(x, y, z, w uint64) uint64 {
	t := in.Type
	switch {
	case in.Op == Compare && !in.Holds(x, y):
		return 0
	case in.Op == Compare && t == Word:
		return 1
	case in.Op == Compare:
		return t.Ones()
	case in.Op == Select && in.Holds(x, y):
		return z
	case in.Op == Select:
		return w
	case in.Op == Convert && in.From.IsFloat():
		return t.Lane(in.From.Float(x))
	case in.Op == Convert && t == F32:
		return uint64(math.Float32bits(float32(int64(x))))
	case in.Op == Convert && t == F64:
		return math.Float64bits(float64(int64(x)))
	case in.Op == Convert:
		return uint64(in.From.signed(x)) & t.Ones()
	case t.IsFloat() && in.Op >= Add && in.Op <= Round:
		return t.Lane(in.onFloats(t.Float(x), t.Float(y), t.Float(z)))
	}
	return in.onBits(x, y) & t.Ones()
}

// onFloats also serves F32, since rounding twice harms no operation but the fused ones.
func (in *Instr) onFloats(x, y, z float64) float64 {
	switch in.Op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Sqrt:
		return math.Sqrt(x)
	case MulSub:
		return in.Type.mulAdd(-x, y, z)
	case MulAdd:
		return in.Type.mulAdd(x, y, z)
	case Min, Minimum:
		return min(x, y)
	case Max, Maximum:
		return max(x, y)
	}
	return [...]func(float64) float64{math.RoundToEven, math.Floor, math.Ceil, math.Trunc}[in.Imm](x)
}

func (t Type) mulAdd(x, y, z float64) float64 {
	if t == F32 {
		return float64(MulAdd32(float32(x), float32(y), float32(z)))
	}
	return math.FMA(x, y, z)
}

// MulAdd32 is x*y + z, rounded once. The product is exact in float64. An inexact sum is given an odd last bit there,
// so that it cannot look like a tie to the second rounding.
func MulAdd32(x, y, z float32) float32 {
	product, addend := float64(x)*float64(y), float64(z)
	sum := product + addend
	fromAddend := sum - product
	lost, pattern := (product-(sum-fromAddend))+(addend-fromAddend), math.Float64bits(sum)
	if pattern&1 == 0 && math.Abs(lost) > 0 {
		pattern++
		if (lost < 0) != (sum < 0) {
			pattern -= 2
		}
	}
	return float32(math.Float64frombits(pattern))
}

func (in *Instr) onBits(x, y uint64) uint64 {
	switch in.Op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return uint64(int64(x) / int64(y))
	case MulHigh:
		high, _ := bits.Mul64(x, y)
		return high - uint64(int64(x)>>63)&y - uint64(int64(y)>>63)&x
	case Mul32:
		return uint64(uint32(x)) * uint64(uint32(y))
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case AndNot:
		return x &^ y
	case Shl:
		return x << y
	case Shr:
		return x >> y
	case Sar:
		return uint64(int64(x) >> y)
	}
	return x
}

// Source says which of so many pieces goes to a place, in an instruction from Even to Reverse. Those of Args[1] follow those of Args[0].
func (op Op) Source(place, pieces int) int {
	switch op {
	case Even, Odd:
		return 2*place + int(op-Even)
	case ZipLow, ZipHigh:
		return place/2 + place%2*pieces + int(op-ZipLow)*pieces/2
	case Deal:
		return 2*place%pieces + 2*place/pieces
	case Riffle:
		return place/2 + place%2*pieces/2
	}
	return pieces - 1 - place
}
