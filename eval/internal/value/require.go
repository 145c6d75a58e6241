package value

import (
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file checks the values of arrays. A check is a pass of its own, made at once, so that the error has its line
// and comes before anything is written.

// Everywhere reports whether a bool, or every element of an array of them, is true.
func Everywhere(at fault.Site, ok Value) bool {
	if ok.Kind != ArrayKind {
		return ok.Re != 0
	}
	if ok.Array().Size() == 0 {
		return true
	}
	least, err := gpu.Extreme(ok.Array(), ops.Minimum, gpu.Reduction{Axis: graph.AllAxes})
	at.Check(err)
	return least.Value != 0
}

// Offender gives, as text, the first of the real values x for which ok, which has their shape, is false.
func Offender(at fault.Site, x, ok Value) (text string, found bool) {
	if Everywhere(at, ok) {
		return "", false
	}
	if x.Kind == ArrayKind {
		return ExactElement(at, x.Array(), FirstFalse(at, ok.Array())), true
	}
	return Printer{At: at, Digits: ExactDigits}.Show(x), true
}

// FirstFalse gives the row-major number of that element of a mask.
func FirstFalse(at fault.Site, mask *graph.Array) int {
	flat, err := mask.Reshape(mask.Size())
	at.Check(err)
	first, err := gpu.ExtremeIndex(flat, ops.Minimum, gpu.Reduction{Axis: graph.AllAxes})
	at.Check(err)
	return int(real(first.Value))
}

// ExactElement shows the element that has a row-major number.
func ExactElement(at fault.Site, a *graph.Array, number int) string {
	flat, err := a.Reshape(a.Size())
	at.Check(err)
	element, err := flat.Slice(graph.Range{Start: number, Count: 1, Step: 1})
	at.Check(err)
	return strings.Trim(Printer{At: at, Digits: ExactDigits}.Show(OfArray(element)), "[]")
}

// needsPass reports whether only the values of an array can show that they lie in an interval that is safe.
func needsPass(at fault.Site, a *graph.Array, safe func(graph.Interval) bool) bool {
	if a.Device().Rehearses() || safe(a.Interval()) {
		return false
	}
	at.Check(a.Device().StoreIfCostly(a))
	return true
}

// CheckFitsI64 refuses real values of which one is NaN, or has a whole part that is no i64.
func CheckFitsI64(dev *graph.Device, at fault.Site, x Value) {
	const limit = 0x1p63
	defer dev.ReleaseSince(dev.Checkpoint())
	if !TypeOf(x).IsFloat() || (x.Kind == ArrayKind && !needsPass(at, x.Array(), func(i graph.Interval) bool { return i.Least >= -limit && i.Most < limit })) {
		return
	}
	apply := func(code ops.Code, x, y Value) Value { return Apply(dev, at, dev.Table().Row(code), x, y) }
	if text, found := Offender(at, x, apply(ops.And, apply(ops.GreaterEqual, x, Number(-limit)), apply(ops.Less, x, Number(limit)))); found {
		at.Fail("%s does not fit in i64", text)
	}
}

// checkIntegerDomain refuses a divisor of 0, or a negative count or power, where the operation works in i64.
func checkIntegerDomain(dev *graph.Device, at fault.Site, op *ops.Op, x, y Value) {
	comparison := op.IntegerDomain()
	safe := func(i graph.Interval) bool {
		if comparison == ops.NotEqual {
			return i.Least > 0 || i.Most < 0
		}
		return i.Least >= 0
	}
	if y.Kind != ArrayKind && safe(graph.Interval{Least: y.Re, Most: y.Re}) {
		return
	}
	t, err := op.Resolve([]ops.Operand{x.Operand().Operand(), y.Operand().Operand()}, ir.F64)
	if err != nil || t != ir.I64 || (y.Kind == ArrayKind && !needsPass(at, y.Array(), safe)) {
		return
	}
	defer dev.ReleaseSince(dev.Checkpoint())
	switch text, found := Offender(at, y, Apply(dev, at, dev.Table().Row(comparison), y, Number(0))); {
	case !found:
	case comparison == ops.NotEqual:
		at.Fail("%s", op.OutsideDomain())
	default:
		at.Fail("%s, found %s", op.OutsideDomain(), text)
	}
}
