package emit

import (
	"math"
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// LargestWhole bounds the numbers that are kept as integers. A float holds the sum of two exactly.
const LargestWhole = 1 << 52

// Number is a bool, an F64 or a C128. An F64 that is whole may have a second form as an I64, for indices and bits.
// That is computed only when it is asked for, since it needs guards.
type Number struct {
	Value nest.Reg
	// Whole is nil unless the number is known to be whole. It also says whether a 0 may stand for -0.
	Whole func() (integer nest.Reg, signedZero bool)
	// Native is set if the integer costs no conversion.
	Native bool
	// isInteger is set if the integer came first, so that it needs no guard.
	isInteger bool
	// isIntegral is set if it has no fraction, though it may be too large for an integer, or not finite.
	isIntegral bool
	// Typed is set for an element under map, whose value may be of any type; see typed.go.
	Typed bool
}

// Numbers lowers arithmetic on single numbers.
type Numbers struct{ *Builder }

// NewNumbers writes with a builder.
func NewNumbers(b *Builder) *Numbers { return &Numbers{b} }

// Integer gives an I64 as a number. The caller must know that a float holds it exactly.
func (e *Numbers) Integer(r nest.Reg) *Number {
	return &Number{Value: e.Convert(r, ir.F64), Whole: func() (nest.Reg, bool) { return r, false }, Native: true, isInteger: true}
}

// NumberOf gives an element of any type as a number.
func (e *Numbers) NumberOf(r nest.Reg) *Number {
	switch t := e.Type(r); {
	case t == ir.I64:
		return e.Integer(e.exact(r))
	case t == ir.Bool:
		return &Number{Value: r, Whole: func() (nest.Reg, bool) { return e.Convert(r, ir.I64), false }, Native: true}
	case t.IsComplex():
		return &Number{Value: e.Convert(r, ir.C128)}
	}
	x, constant := e.Constant(r)
	switch c := real(x.Value(e.Type(r))); {
	case constant && IsWhole(c):
		return e.Integer(e.Convert(r, ir.I64))
	case constant && e.Maps && math.Abs(c) > LargestWhole && math.Abs(c) < 0x1p63: // for arithmetic with an i64
		return &Number{Value: r, Whole: func() (nest.Reg, bool) { return e.exact(e.Convert(r, ir.I64)), false }}
	}
	return &Number{Value: e.Convert(r, ir.F64)}
}

// IsWhole reports whether a number can be kept as an integer, which -0 cannot.
func IsWhole(x float64) bool {
	return x == math.Trunc(x) && math.Abs(x) <= LargestWhole && (x != 0 || !math.Signbit(x))
}

// exact guards that an integer is one that a number holds.
func (e *Numbers) exact(r nest.Reg) nest.Reg {
	holds := e.Bool(true)
	switch lo, hi := e.Bounds(r); {
	case e.TrustsIndices:
	case lo < -LargestWhole:
		holds = e.Below(e.Op(ops.Add, r, e.Int(LargestWhole)), e.Int(2*LargestWhole))
	case hi > LargestWhole:
		holds = e.Op(ops.LessEqual, r, e.Int(LargestWhole))
	}
	e.OnFailure("%s is too large for an index, or for exact arithmetic on plain numbers", r)
	e.Guard(holds)
	e.Assume(r, -LargestWhole, LargestWhole)
	return r
}

// GivenNumber speculates that an input that is whole now will be so at the next entry, and of about the same size and sign.
func (e *Numbers) GivenNumber(r nest.Reg, x value.Value) *Number {
	if x.Kind != value.NumberKind || !IsWhole(x.Re) {
		return e.NumberOf(r)
	}
	return &Number{Value: r, Native: true, Whole: func() (nest.Reg, bool) {
		integer, least, most := e.Convert(r, ir.I64), 0.0, float64(1<<30)
		if math.Abs(x.Re) > most {
			most = LargestWhole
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

// WholeNumber gives an index or a size.
func (e *Numbers) WholeNumber(x Operand) nest.Reg {
	e.RefuseUnless(x.Number != nil && e.Type(x.Number.Value) != ir.Bool && !e.Type(x.Number.Value).IsComplex())
	if x.Number.Typed && x.Number.Native {
		return e.exact(x.Number.Value)
	}
	return e.AsInteger(x.Number)
}

// AsInteger guards that a real number is whole.
func (e *Numbers) AsInteger(x *Number) nest.Reg {
	if x.Whole != nil && (x.isInteger || !e.Conservative() || e.Type(x.Value) <= ir.I64) {
		integer, _ := x.Whole()
		return integer
	}
	e.RefuseUnless(!e.Type(x.Value).IsComplex())
	integer := e.Convert(x.Value, ir.I64)
	e.OnFailure("a whole number is needed here, not %s", x.Value)
	e.Guard(e.Op(ops.Equal, e.Convert(integer, e.Type(x.Value)), x.Value))
	return e.exact(integer)
}

// As gives a number in the type that an operation works in.
func (e *Numbers) As(x *Number, t ir.Type) nest.Reg {
	if t == ir.I64 {
		e.HasNoDerivative(x.Value, "a value that is being differentiated goes only into an array of floats")
		return e.AsInteger(x)
	}
	return e.Convert(x.Value, t)
}

// Detached gives a number with no derivative.
func (e *Numbers) Detached(x *Number) *Number {
	if !e.IsDifferentiated {
		return x
	}
	same := *x
	same.Value = e.Detach(x.Value)
	return &same
}

// onNumbers applies a row without a formula.
func (e *Numbers) onNumbers(op *ops.Op, args []*Number) *Number {
	result := *e.applied(op, args)
	switch op.Code() {
	case ops.Round, ops.Floor, ops.Ceil, ops.Trunc:
		result.isIntegral = true
	case ops.Add, ops.Sub, ops.Mul, ops.Neg, ops.Abs, ops.Minimum, ops.Maximum, ops.Mod:
		result.isIntegral = !slices.ContainsFunc(args, func(x *Number) bool { return x.Whole == nil && !x.isIntegral })
	}
	return &result
}

func (e *Numbers) applied(op *ops.Op, args []*Number) *Number {
	if anyTyped(args) {
		return e.onElements(op, args)
	}
	if result := e.folded(op, args); result != nil {
		return result
	}
	kinds, native, whole := make([]ops.Operand, len(args)), true, true
	for i, x := range args {
		kinds[i] = ops.Operand{Type: e.Type(x.Value), Number: true, Whole: true}
		native, whole = native && x.Native, whole && x.Whole != nil
	}
	t, err := op.Resolve(kinds, ir.F64)
	e.RefuseUnless(err == nil)
	code := op.Code()
	switch last := args[len(args)-1]; {
	case op.TakesIntegers() && t == ir.I64:
		return e.onIntegers(op, args)
	case t != ir.F64:
	case code == ops.Pow && last.Value == e.Real(2):
		return e.onNumbers(e.Row(ops.Mul), []*Number{args[0], args[0]})
	case code == ops.Mod && (native || !e.isPowerOfTwo(last)) && whole && !e.Conservative():
		return e.onIntegers(op, args)
	case native && op.Operator && !e.Conservative():
		t = ir.I64
	}
	values := make([]nest.Reg, len(args))
	for i, x := range args {
		values[i] = e.As(x, op.OperandType(i, t))
	}
	if code == ops.Mod && t == ir.F64 {
		return e.withWholeForm(e.modulo(args[0], args[1]), code, args, whole, false)
	}
	result := e.NumberOf(e.Apply(op, values...))
	if t != ir.F64 || result.Whole != nil {
		return result
	}
	return e.withWholeForm(result.Value, code, args, whole, native)
}

// folded works out an operation on constants as the interpreter would. It gives nil for any other, or if that might fail.
func (e *Numbers) folded(op *ops.Op, args []*Number) *Number {
	if op.TakesIntegers() {
		return nil
	}
	var room [3]graph.Value
	for i, x := range args {
		constant, is := e.Constant(x.Value)
		if !is {
			return nil
		}
		room[i].Number = graph.Number{Type: e.Type(x.Value), Value: constant.Value(e.Type(x.Value))}
	}
	result, err := e.Device.Apply(op, room[:len(args)]...)
	if err != nil {
		return nil
	}
	return e.Literal(value.FromDevice(result)).Number
}

// withWholeForm gives a number the integer form of its operation, if it has one.
func (e *Numbers) withWholeForm(r nest.Reg, code ops.Code, args []*Number, whole, native bool) *Number {
	switch code {
	case ops.Add, ops.Sub, ops.Mul, ops.Neg, ops.Abs, ops.Minimum, ops.Maximum, ops.Mod:
	default:
		whole = false
	}
	if !whole {
		return &Number{Value: r}
	}
	var integer nest.Reg
	var signedZero bool
	var guarded nest.Place
	return &Number{Value: r, Native: native, Whole: func() (nest.Reg, bool) {
		if !guarded.Open() {
			integer, signedZero = e.wholeForm(r, code, args)
			guarded = e.Here()
		}
		return integer, signedZero
	}}
}

func (e *Numbers) wholeForm(r nest.Reg, code ops.Code, args []*Number) (integer nest.Reg, signedZero bool) {
	integers, product, negative := make([]nest.Reg, len(args)), 1.0, false
	for i, x := range args {
		var signed bool
		integers[i], signed = x.Whole()
		lo, hi := e.Bounds(integers[i])
		product, negative, signedZero = product*max(-lo, hi), negative || lo < 0, signedZero || signed
	}
	switch {
	case e.TrustsIndices:
	case code == ops.Mul && product > 0x1p62:
		e.Guard(e.Op(ops.LessEqual, e.Op(ops.Abs, r), e.Real(LargestWhole)))
	case code == ops.Mod:
		e.Guard(e.Op(ops.NotEqual, integers[1], e.Int(0)))
	}
	integer = e.Op(code, integers...)
	if code == ops.Mul && !negative {
		e.Assume(integer, 0, math.Inf(1))
	}
	lo, hi := e.Bounds(e.exact(integer))
	return integer, lo <= 0 && hi >= 0 && (signedZero || code == ops.Neg || (code == ops.Mul && negative))
}

func (e *Numbers) isPowerOfTwo(x *Number) bool {
	constant, is := e.Constant(x.Value)
	fraction, exponent := math.Frexp(real(constant.Value(ir.F64)))
	return is && fraction == 0.5 && exponent > 0
}

// modulo is % of numbers that may not be whole. The general routine is slow, and they mostly are.
func (e *Numbers) modulo(x, y *Number) nest.Reg {
	a, b := e.Convert(x.Value, ir.F64), e.Convert(y.Value, ir.F64)
	if e.isPowerOfTwo(y) && !e.Conservative() {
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
		func() { e.Set(result, e.Convert(e.Op(ops.Mod, e.Pinned(i), j), ir.F64)) },
		func() { e.Set(result, e.Op(ops.Mod, e.Pinned(a), b)) })
	if !e.IsDifferentiated {
		return e.Get(result)
	}
	rest := e.Get(result)
	return e.Graft(rest, e.Op(ops.Sub, a, e.Op(ops.Mul, e.Op(ops.Round, e.Op(ops.Div, e.Op(ops.Sub, a, rest), b)), b)))
}

// onIntegers deoptimises wherever the interpreter has an error, or a result that is too large.
func (e *Numbers) onIntegers(op *ops.Op, args []*Number) *Number {
	integers := make([]nest.Reg, len(args))
	for i, x := range args {
		integers[i] = e.AsInteger(x)
	}
	x, y := integers[0], integers[len(args)-1]
	e.guardDomain(op, y)
	lo, _ := e.Bounds(x)
	switch op.Code() {
	case ops.ShiftLeft:
		scaled := e.Op(ops.Mul, e.Convert(x, ir.F64), e.Convert(e.Op(ops.ShiftLeft, e.Int(1), y), ir.F64))
		e.Guard(e.Op(ops.And, e.Op(ops.Less, y, e.Int(63)), e.Op(ops.LessEqual, e.Op(ops.Abs, scaled), e.Real(LargestWhole))))
		if lo >= 0 {
			e.Assume(e.Apply(op, x, y), 0, LargestWhole)
		}
	case ops.IntPower:
		e.Guard(e.Op(ops.LessEqual, e.Op(ops.Abs, e.Op(ops.Pow, e.Convert(x, ir.F64), e.Convert(y, ir.F64))), e.Real(LargestWhole)))
	}
	if divisor, constant := e.Constant(y); constant && bits.OnesCount64(divisor[0]) == 1 && int64(divisor[0]) > 0 {
		switch op.Code() {
		case ops.Mod:
			return e.NumberOf(e.Op(ops.BitAnd, x, e.Int(int64(divisor[0])-1)))
		case ops.FloorDiv:
			return e.NumberOf(e.Op(ops.ShiftRight, x, e.Int(int64(bits.TrailingZeros64(divisor[0])))))
		}
	}
	return e.NumberOf(e.Apply(op, integers...))
}
