package lower

import (
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// largestWhole bounds the numbers that are kept as integers. A float holds the sum of two exactly.
const largestWhole = 1 << 52

// number is a bool, an F64 or a C128. An F64 that is whole may have a second form as an I64, for indices and bits.
// That is computed only when it is asked for, since it needs guards.
type number struct {
	value nest.Reg
	// whole is nil unless the number is known to be whole. It also says whether a 0 may stand for -0.
	whole func() (integer nest.Reg, signedZero bool)
	// native is set if the integer costs no conversion.
	native bool
	// typed is set for an element under map, whose value may be of any type; see typed.go.
	typed bool
}

func (l *lowerer) integer(r nest.Reg) *number {
	return &number{value: l.Convert(r, ir.F64), whole: func() (nest.Reg, bool) { return r, false }, native: true}
}

// numberOf gives an element of any type as a number.
func (l *lowerer) numberOf(r nest.Reg) *number {
	switch t := l.Type(r); {
	case t == ir.I64:
		return l.integer(l.exact(r))
	case t == ir.Bool:
		return &number{value: r, whole: func() (nest.Reg, bool) { return l.Convert(r, ir.I64), false }, native: true}
	case t.IsComplex():
		return &number{value: l.Convert(r, ir.C128)}
	}
	x, constant := l.Constant(r)
	switch c := real(x.Value(l.Type(r))); {
	case constant && isWhole(c):
		return l.integer(l.Convert(r, ir.I64))
	case constant && l.loop.Maps && math.Abs(c) > largestWhole && math.Abs(c) < 0x1p63: // for arithmetic with an i64
		return &number{value: r, whole: func() (nest.Reg, bool) { return l.exact(l.Convert(r, ir.I64)), false }}
	}
	return &number{value: l.Convert(r, ir.F64)}
}

func isWhole(x float64) bool {
	return x == math.Trunc(x) && math.Abs(x) <= largestWhole && (x != 0 || !math.Signbit(x))
}

// exact guards that an integer is one that a number holds.
func (l *lowerer) exact(r nest.Reg) nest.Reg {
	holds := l.Bool(true)
	switch lo, hi := l.Bounds(r); {
	case lo < -largestWhole:
		holds = l.Below(l.Op(ops.Add, r, l.Int(largestWhole)), l.Int(2*largestWhole))
	case hi > largestWhole:
		holds = l.Op(ops.LessEqual, r, l.Int(largestWhole))
	}
	l.onFailure("%s is too large for an index, or for exact arithmetic on plain numbers", r)
	l.guard(holds)
	l.Assume(r, -largestWhole, largestWhole)
	return r
}

// givenNumber speculates that an input that is whole now will be so at the next entry, and of about the same size and sign.
func (l *lowerer) givenNumber(r nest.Reg, x value.Value) *number {
	if x.Kind != value.NumberKind || !isWhole(x.Re) {
		return l.numberOf(r)
	}
	return &number{value: r, native: true, whole: func() (nest.Reg, bool) {
		integer, least, most := l.Convert(r, ir.I64), 0.0, float64(1<<30)
		if math.Abs(x.Re) > most {
			most = largestWhole
		}
		if x.Re < 0 {
			least = -most
		}
		sameSign := l.Op(ops.Equal, l.Op(ops.Copysign, l.Real(1), r), l.Real(math.Copysign(1, x.Re)))
		if x.Re < 0 {
			sameSign = l.Op(ops.And, sameSign, l.Op(ops.NotEqual, r, l.Real(0)))
		}
		l.Require(l.Op(ops.And, sameSign, l.Op(ops.And, l.Op(ops.Equal, l.Convert(integer, ir.F64), r), l.Op(ops.LessEqual, l.Op(ops.Abs, r), l.Real(most)))), 0)
		l.Promise(integer, least, most)
		return integer, false
	}}
}

// numberIn gives the number that was read from a variable.
func (l *lowerer) numberIn(v *variable, r nest.Reg) *number {
	switch {
	case l.Type(r) == ir.I64 && v.negative:
		l.Assume(r, -largestWhole, largestWhole)
	case l.Type(r) == ir.I64:
		l.Assume(r, 0, largestWhole)
	case l.Type(r) == ir.F64 && !v.fraction:
		return &number{value: r, whole: func() (nest.Reg, bool) {
			l.learn(&v.indexes)
			integer := l.Convert(r, ir.I64)
			l.Assume(integer, 0, largestWhole) // as the next pass will find, unless it learns better
			return integer, false
		}}
	}
	return l.numberOf(r)
}

func (l *lowerer) storeNumber(v *variable, x *number, set func(variable, x nest.Reg)) *slot {
	t := l.Type(x.value)
	if x.typed {
		s := l.slotFor(v, slotKind{typ: t, typed: true})
		set(s.value, x.value)
		return s
	}
	if t == ir.F64 && (x.whole == nil || (l.conservative() && l.site.statement.Kind != lang.For)) {
		l.learn(&v.fraction)
	}
	s := l.slotFor(v, slotKind{typ: t})
	if l.Type(s.value) != ir.I64 {
		set(s.value, x.value)
	} else if !v.fraction {
		integer, signedZero := x.whole()
		if signedZero {
			positive := l.Op(ops.Greater, l.Op(ops.Copysign, l.Real(1), x.value), l.Real(0))
			l.guard(l.Op(ops.Or, l.Op(ops.NotEqual, integer, l.Int(0)), positive))
		}
		if lo, _ := l.Bounds(integer); lo < 0 {
			l.learn(&v.negative)
		}
		set(s.value, integer)
	}
	return s
}

// wholeNumber gives an index or a size.
func (l *lowerer) wholeNumber(x operand) nest.Reg {
	l.refuseUnless(x.number != nil && l.Type(x.number.value) != ir.Bool && !l.Type(x.number.value).IsComplex())
	if x.number.typed && x.number.native {
		return l.exact(x.number.value)
	}
	return l.asInteger(x.number)
}

// asInteger guards that a real number is whole.
func (l *lowerer) asInteger(x *number) nest.Reg {
	if x.whole != nil && (!l.conservative() || l.Type(x.value) <= ir.I64) {
		integer, _ := x.whole()
		return integer
	}
	l.refuseUnless(!l.Type(x.value).IsComplex())
	integer := l.Convert(x.value, ir.I64)
	l.onFailure("a whole number is needed here, not %s", x.value)
	l.guard(l.Op(ops.Equal, l.Convert(integer, l.Type(x.value)), x.value))
	return l.exact(integer)
}

// as gives a number in the type that an operation works in.
func (l *lowerer) as(x *number, t ir.Type) nest.Reg {
	if t == ir.I64 {
		return l.asInteger(x)
	}
	return l.Convert(x.value, t)
}

// onNumbers applies a row without a formula.
func (l *lowerer) onNumbers(op *ops.Op, args []*number) *number {
	if anyTyped(args) {
		return l.onElements(op, args)
	}
	kinds, native, whole := make([]ops.Operand, len(args)), true, true
	for i, x := range args {
		kinds[i] = ops.Operand{Type: l.Type(x.value), Number: true, Whole: true}
		native, whole = native && x.native, whole && x.whole != nil
	}
	t, err := op.Resolve(kinds, ir.F64)
	l.refuseUnless(err == nil)
	code := op.Code()
	switch last := args[len(args)-1]; {
	case op.TakesIntegers() && t == ir.I64:
		return l.onIntegers(op, args)
	case t != ir.F64:
	case code == ops.Pow && last.value == l.Real(2):
		return l.onNumbers(l.row(ops.Mul), []*number{args[0], args[0]})
	case code == ops.Mod && (native || !l.isPowerOfTwo(last)) && whole && !l.conservative():
		return l.onIntegers(op, args)
	case native && op.Operator && !l.conservative():
		t = ir.I64
	}
	values := make([]nest.Reg, len(args))
	for i, x := range args {
		values[i] = l.as(x, op.OperandType(i, t))
	}
	if code == ops.Mod && t == ir.F64 {
		return l.withWholeForm(l.modulo(args[0], args[1]), code, args, whole, false)
	}
	result := l.numberOf(l.Apply(op, values...))
	if t != ir.F64 || result.whole != nil {
		return result
	}
	return l.withWholeForm(result.value, code, args, whole, native)
}

func (l *lowerer) row(code ops.Code) *ops.Op { return l.Graph().Table().Row(code) }

// withWholeForm gives a number the integer form of its operation, if it has one.
func (l *lowerer) withWholeForm(r nest.Reg, code ops.Code, args []*number, whole, native bool) *number {
	switch code {
	case ops.Add, ops.Sub, ops.Mul, ops.Neg, ops.Abs, ops.Minimum, ops.Maximum, ops.Mod:
	default:
		whole = false
	}
	if !whole {
		return &number{value: r}
	}
	var integer nest.Reg
	var signedZero bool
	var guarded nest.Place
	return &number{value: r, native: native, whole: func() (nest.Reg, bool) {
		if !guarded.Open() {
			integer, signedZero = l.wholeForm(r, code, args)
			guarded = l.Here()
		}
		return integer, signedZero
	}}
}

func (l *lowerer) wholeForm(r nest.Reg, code ops.Code, args []*number) (integer nest.Reg, signedZero bool) {
	integers, product, negative := make([]nest.Reg, len(args)), 1.0, false
	for i, x := range args {
		var signed bool
		integers[i], signed = x.whole()
		lo, hi := l.Bounds(integers[i])
		product, negative, signedZero = product*max(-lo, hi), negative || lo < 0, signedZero || signed
	}
	switch {
	case code == ops.Mul && product > 0x1p62:
		l.guard(l.Op(ops.LessEqual, l.Op(ops.Abs, r), l.Real(largestWhole)))
	case code == ops.Mod:
		l.guard(l.Op(ops.NotEqual, integers[1], l.Int(0)))
	}
	integer = l.Op(code, integers...)
	if code == ops.Mul && !negative {
		l.Assume(integer, 0, math.Inf(1))
	}
	lo, hi := l.Bounds(l.exact(integer))
	return integer, lo <= 0 && hi >= 0 && (signedZero || code == ops.Neg || (code == ops.Mul && negative))
}

func (l *lowerer) isPowerOfTwo(x *number) bool {
	constant, is := l.Constant(x.value)
	fraction, exponent := math.Frexp(real(constant.Value(ir.F64)))
	return is && fraction == 0.5 && exponent > 0
}

// modulo is % of numbers that may not be whole. The general routine is slow, and they mostly are.
func (l *lowerer) modulo(x, y *number) nest.Reg {
	a, b := l.Convert(x.value, ir.F64), l.Convert(y.value, ir.F64)
	if l.isPowerOfTwo(y) && !l.conservative() {
		// The quotient of a negative number too small to have one would round to 0.
		quotient := l.Op(ops.Floor, l.Op(ops.Mul, a, l.Op(ops.Recip, b)))
		rest := l.Op(ops.Sub, a, l.Op(ops.Mul, quotient, b))
		return l.Op(ops.Where, l.Op(ops.Less, rest, l.Real(0)), l.Op(ops.Add, rest, b), rest)
	}
	i, j, result := l.Convert(a, ir.I64), l.Convert(b, ir.I64), l.Variable(ir.F64, "")
	fits := func(integer, x nest.Reg) nest.Reg {
		return l.Op(ops.And, l.Op(ops.Equal, l.Convert(integer, ir.F64), x), l.Op(ops.Less, x, l.Real(0x1p63)))
	}
	l.Set(result, a)
	l.If(l.Op(ops.And, l.Op(ops.And, fits(i, a), fits(j, b)), l.Op(ops.Greater, b, l.Real(0))),
		func() { l.Set(result, l.Convert(l.Op(ops.Mod, l.pinned(i), j), ir.F64)) },
		func() { l.Set(result, l.Op(ops.Mod, l.pinned(a), b)) })
	return l.Get(result)
}

// pinned copies a value, so that what is computed from it stays in the block under way.
func (l *lowerer) pinned(r nest.Reg) nest.Reg {
	v := l.Variable(l.Type(r), "")
	l.Set(v, r)
	return l.Get(v)
}

// onIntegers deoptimises wherever the interpreter has an error, or a result that is too large.
func (l *lowerer) onIntegers(op *ops.Op, args []*number) *number {
	integers := make([]nest.Reg, len(args))
	for i, x := range args {
		integers[i] = l.asInteger(x)
	}
	x, y := integers[0], integers[len(args)-1]
	l.guardDomain(op, y)
	lo, _ := l.Bounds(x)
	switch op.Code() {
	case ops.ShiftLeft:
		scaled := l.Op(ops.Mul, l.Convert(x, ir.F64), l.Convert(l.Op(ops.ShiftLeft, l.Int(1), y), ir.F64))
		l.guard(l.Op(ops.And, l.Op(ops.Less, y, l.Int(63)), l.Op(ops.LessEqual, l.Op(ops.Abs, scaled), l.Real(largestWhole))))
		if lo >= 0 {
			l.Assume(l.Apply(op, x, y), 0, largestWhole)
		}
	case ops.IntPower:
		l.guard(l.Op(ops.LessEqual, l.Op(ops.Abs, l.Op(ops.Pow, l.Convert(x, ir.F64), l.Convert(y, ir.F64))), l.Real(largestWhole)))
	}
	if divisor, constant := l.Constant(y); constant && bits.OnesCount64(divisor[0]) == 1 && int64(divisor[0]) > 0 {
		switch op.Code() {
		case ops.Mod:
			return l.numberOf(l.Op(ops.BitAnd, x, l.Int(int64(divisor[0])-1)))
		case ops.FloorDiv:
			return l.numberOf(l.Op(ops.ShiftRight, x, l.Int(int64(bits.TrailingZeros64(divisor[0])))))
		}
	}
	return l.numberOf(l.Apply(op, integers...))
}
