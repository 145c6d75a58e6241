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

func (e *Numbers) integer(r nest.Reg) *number {
	return &number{value: e.Convert(r, ir.F64), whole: func() (nest.Reg, bool) { return r, false }, native: true}
}

// numberOf gives an element of any type as a number.
func (e *Numbers) numberOf(r nest.Reg) *number {
	switch t := e.Type(r); {
	case t == ir.I64:
		return e.integer(e.exact(r))
	case t == ir.Bool:
		return &number{value: r, whole: func() (nest.Reg, bool) { return e.Convert(r, ir.I64), false }, native: true}
	case t.IsComplex():
		return &number{value: e.Convert(r, ir.C128)}
	}
	x, constant := e.Constant(r)
	switch c := real(x.Value(e.Type(r))); {
	case constant && isWhole(c):
		return e.integer(e.Convert(r, ir.I64))
	case constant && e.maps && math.Abs(c) > largestWhole && math.Abs(c) < 0x1p63: // for arithmetic with an i64
		return &number{value: r, whole: func() (nest.Reg, bool) { return e.exact(e.Convert(r, ir.I64)), false }}
	}
	return &number{value: e.Convert(r, ir.F64)}
}

func isWhole(x float64) bool {
	return x == math.Trunc(x) && math.Abs(x) <= largestWhole && (x != 0 || !math.Signbit(x))
}

// exact guards that an integer is one that a number holds.
func (e *Numbers) exact(r nest.Reg) nest.Reg {
	holds := e.Bool(true)
	switch lo, hi := e.Bounds(r); {
	case lo < -largestWhole:
		holds = e.Below(e.Op(ops.Add, r, e.Int(largestWhole)), e.Int(2*largestWhole))
	case hi > largestWhole:
		holds = e.Op(ops.LessEqual, r, e.Int(largestWhole))
	}
	e.onFailure("%s is too large for an index, or for exact arithmetic on plain numbers", r)
	e.guard(holds)
	e.Assume(r, -largestWhole, largestWhole)
	return r
}

// givenNumber speculates that an input that is whole now will be so at the next entry, and of about the same size and sign.
func (e *Numbers) givenNumber(r nest.Reg, x value.Value) *number {
	if x.Kind != value.NumberKind || !isWhole(x.Re) {
		return e.numberOf(r)
	}
	return &number{value: r, native: true, whole: func() (nest.Reg, bool) {
		integer, least, most := e.Convert(r, ir.I64), 0.0, float64(1<<30)
		if math.Abs(x.Re) > most {
			most = largestWhole
		}
		if x.Re < 0 {
			least = -most
		}
		sameSign := e.Op(ops.Equal, e.Op(ops.Copysign, e.Real(1), r), e.Real(math.Copysign(1, x.Re)))
		if x.Re < 0 {
			sameSign = e.Op(ops.And, sameSign, e.Op(ops.NotEqual, r, e.Real(0)))
		}
		e.Require(e.Op(ops.And, sameSign, e.Op(ops.And, e.Op(ops.Equal, e.Convert(integer, ir.F64), r), e.Op(ops.LessEqual, e.Op(ops.Abs, r), e.Real(most)))), 0)
		e.Promise(integer, least, most)
		return integer, false
	}}
}

// numberIn gives the number that was read from a variable.
func (vs *variables) numberIn(v *variable, r nest.Reg) *number {
	switch {
	case vs.Type(r) == ir.I64 && v.negative:
		vs.Assume(r, -largestWhole, largestWhole)
	case vs.Type(r) == ir.I64:
		vs.Assume(r, 0, largestWhole)
	case vs.Type(r) == ir.F64 && !v.fraction:
		return &number{value: r, whole: func() (nest.Reg, bool) {
			vs.known.learn(&v.indexes)
			integer := vs.Convert(r, ir.I64)
			vs.Assume(integer, 0, largestWhole) // as the next pass will find, unless it learns better
			return integer, false
		}}
	}
	return vs.numbers.numberOf(r)
}

func (vs *variables) storeNumber(v *variable, x *number, set func(variable, x nest.Reg)) *slot {
	t := vs.Type(x.value)
	if x.typed {
		s := vs.slotFor(v, slotKind{typ: t, typed: true})
		set(s.value, x.value)
		return s
	}
	if t == ir.F64 && (x.whole == nil || (vs.conservative() && vs.cursor.statement.Kind != lang.For)) {
		vs.known.learn(&v.fraction)
	}
	s := vs.slotFor(v, slotKind{typ: t})
	if vs.Type(s.value) != ir.I64 {
		set(s.value, x.value)
	} else if !v.fraction {
		integer, signedZero := x.whole()
		if signedZero {
			positive := vs.Op(ops.Greater, vs.Op(ops.Copysign, vs.Real(1), x.value), vs.Real(0))
			vs.guard(vs.Op(ops.Or, vs.Op(ops.NotEqual, integer, vs.Int(0)), positive))
		}
		if lo, _ := vs.Bounds(integer); lo < 0 {
			vs.known.learn(&v.negative)
		}
		set(s.value, integer)
	}
	return s
}

// wholeNumber gives an index or a size.
func (e *Numbers) wholeNumber(x operand) nest.Reg {
	e.refuseUnless(x.number != nil && e.Type(x.number.value) != ir.Bool && !e.Type(x.number.value).IsComplex())
	if x.number.typed && x.number.native {
		return e.exact(x.number.value)
	}
	return e.asInteger(x.number)
}

// asInteger guards that a real number is whole.
func (e *Numbers) asInteger(x *number) nest.Reg {
	if x.whole != nil && (!e.conservative() || e.Type(x.value) <= ir.I64) {
		integer, _ := x.whole()
		return integer
	}
	e.refuseUnless(!e.Type(x.value).IsComplex())
	integer := e.Convert(x.value, ir.I64)
	e.onFailure("a whole number is needed here, not %s", x.value)
	e.guard(e.Op(ops.Equal, e.Convert(integer, e.Type(x.value)), x.value))
	return e.exact(integer)
}

// as gives a number in the type that an operation works in.
func (e *Numbers) as(x *number, t ir.Type) nest.Reg {
	if t == ir.I64 {
		return e.asInteger(x)
	}
	return e.Convert(x.value, t)
}

// onNumbers applies a row without a formula.
func (e *Numbers) onNumbers(op *ops.Op, args []*number) *number {
	if anyTyped(args) {
		return e.onElements(op, args)
	}
	kinds, native, whole := make([]ops.Operand, len(args)), true, true
	for i, x := range args {
		kinds[i] = ops.Operand{Type: e.Type(x.value), Number: true, Whole: true}
		native, whole = native && x.native, whole && x.whole != nil
	}
	t, err := op.Resolve(kinds, ir.F64)
	e.refuseUnless(err == nil)
	code := op.Code()
	switch last := args[len(args)-1]; {
	case op.TakesIntegers() && t == ir.I64:
		return e.onIntegers(op, args)
	case t != ir.F64:
	case code == ops.Pow && last.value == e.Real(2):
		return e.onNumbers(e.row(ops.Mul), []*number{args[0], args[0]})
	case code == ops.Mod && (native || !e.isPowerOfTwo(last)) && whole && !e.conservative():
		return e.onIntegers(op, args)
	case native && op.Operator && !e.conservative():
		t = ir.I64
	}
	values := make([]nest.Reg, len(args))
	for i, x := range args {
		values[i] = e.as(x, op.OperandType(i, t))
	}
	if code == ops.Mod && t == ir.F64 {
		return e.withWholeForm(e.modulo(args[0], args[1]), code, args, whole, false)
	}
	result := e.numberOf(e.Apply(op, values...))
	if t != ir.F64 || result.whole != nil {
		return result
	}
	return e.withWholeForm(result.value, code, args, whole, native)
}

func (e *Builder) row(code ops.Code) *ops.Op { return e.graph.Table().Row(code) }

// withWholeForm gives a number the integer form of its operation, if it has one.
func (e *Numbers) withWholeForm(r nest.Reg, code ops.Code, args []*number, whole, native bool) *number {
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
			integer, signedZero = e.wholeForm(r, code, args)
			guarded = e.Here()
		}
		return integer, signedZero
	}}
}

func (e *Numbers) wholeForm(r nest.Reg, code ops.Code, args []*number) (integer nest.Reg, signedZero bool) {
	integers, product, negative := make([]nest.Reg, len(args)), 1.0, false
	for i, x := range args {
		var signed bool
		integers[i], signed = x.whole()
		lo, hi := e.Bounds(integers[i])
		product, negative, signedZero = product*max(-lo, hi), negative || lo < 0, signedZero || signed
	}
	switch {
	case code == ops.Mul && product > 0x1p62:
		e.guard(e.Op(ops.LessEqual, e.Op(ops.Abs, r), e.Real(largestWhole)))
	case code == ops.Mod:
		e.guard(e.Op(ops.NotEqual, integers[1], e.Int(0)))
	}
	integer = e.Op(code, integers...)
	if code == ops.Mul && !negative {
		e.Assume(integer, 0, math.Inf(1))
	}
	lo, hi := e.Bounds(e.exact(integer))
	return integer, lo <= 0 && hi >= 0 && (signedZero || code == ops.Neg || (code == ops.Mul && negative))
}

func (e *Numbers) isPowerOfTwo(x *number) bool {
	constant, is := e.Constant(x.value)
	fraction, exponent := math.Frexp(real(constant.Value(ir.F64)))
	return is && fraction == 0.5 && exponent > 0
}

// modulo is % of numbers that may not be whole. The general routine is slow, and they mostly are.
func (e *Numbers) modulo(x, y *number) nest.Reg {
	a, b := e.Convert(x.value, ir.F64), e.Convert(y.value, ir.F64)
	if e.isPowerOfTwo(y) && !e.conservative() {
		// The quotient of a negative number too small to have one would round to 0.
		quotient := e.Op(ops.Floor, e.Op(ops.Mul, a, e.Op(ops.Recip, b)))
		rest := e.Op(ops.Sub, a, e.Op(ops.Mul, quotient, b))
		return e.Op(ops.Where, e.Op(ops.Less, rest, e.Real(0)), e.Op(ops.Add, rest, b), rest)
	}
	i, j, result := e.Convert(a, ir.I64), e.Convert(b, ir.I64), e.Variable(ir.F64, "")
	fits := func(integer, x nest.Reg) nest.Reg {
		return e.Op(ops.And, e.Op(ops.Equal, e.Convert(integer, ir.F64), x), e.Op(ops.Less, x, e.Real(0x1p63)))
	}
	e.Set(result, a)
	e.If(e.Op(ops.And, e.Op(ops.And, fits(i, a), fits(j, b)), e.Op(ops.Greater, b, e.Real(0))),
		func() { e.Set(result, e.Convert(e.Op(ops.Mod, e.pinned(i), j), ir.F64)) },
		func() { e.Set(result, e.Op(ops.Mod, e.pinned(a), b)) })
	return e.Get(result)
}

// pinned copies a value, so that what is computed from it stays in the block under way.
func (e *Builder) pinned(r nest.Reg) nest.Reg {
	v := e.Variable(e.Type(r), "")
	e.Set(v, r)
	return e.Get(v)
}

// onIntegers deoptimises wherever the interpreter has an error, or a result that is too large.
func (e *Numbers) onIntegers(op *ops.Op, args []*number) *number {
	integers := make([]nest.Reg, len(args))
	for i, x := range args {
		integers[i] = e.asInteger(x)
	}
	x, y := integers[0], integers[len(args)-1]
	e.guardDomain(op, y)
	lo, _ := e.Bounds(x)
	switch op.Code() {
	case ops.ShiftLeft:
		scaled := e.Op(ops.Mul, e.Convert(x, ir.F64), e.Convert(e.Op(ops.ShiftLeft, e.Int(1), y), ir.F64))
		e.guard(e.Op(ops.And, e.Op(ops.Less, y, e.Int(63)), e.Op(ops.LessEqual, e.Op(ops.Abs, scaled), e.Real(largestWhole))))
		if lo >= 0 {
			e.Assume(e.Apply(op, x, y), 0, largestWhole)
		}
	case ops.IntPower:
		e.guard(e.Op(ops.LessEqual, e.Op(ops.Abs, e.Op(ops.Pow, e.Convert(x, ir.F64), e.Convert(y, ir.F64))), e.Real(largestWhole)))
	}
	if divisor, constant := e.Constant(y); constant && bits.OnesCount64(divisor[0]) == 1 && int64(divisor[0]) > 0 {
		switch op.Code() {
		case ops.Mod:
			return e.numberOf(e.Op(ops.BitAnd, x, e.Int(int64(divisor[0])-1)))
		case ops.FloorDiv:
			return e.numberOf(e.Op(ops.ShiftRight, x, e.Int(int64(bits.TrailingZeros64(divisor[0])))))
		}
	}
	return e.numberOf(e.Apply(op, integers...))
}

// Numbers lowers arithmetic on single numbers.
type Numbers struct{ *Builder }

// newNumbers writes with a builder.
func newNumbers(b *Builder) *Numbers { return &Numbers{b} }
