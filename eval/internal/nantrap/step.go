package nantrap

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file finds the elements at which an operation has made a NaN.

// Kind says how an operation's result depends on its operands.
type Kind uint8

// The kinds. Those after Whole are elementwise.
const (
	Whole       Kind = iota // any element of the result may depend on any operand
	Elementwise             // the operands broadcast to the result
	Choice                  // where
	Test                    // isnan or isfinite, which tell a where what to throw away
)

// KindOf is for a row of the operation table.
func KindOf(op *ops.Op) Kind {
	switch op.Code() {
	case ops.Where:
		return Choice
	case ops.IsNaN, ops.IsFinite:
		return Test
	}
	return Elementwise
}

// Step is an operation that has just run.
type Step struct {
	At       fault.Site
	Name     string // of a function, or an operator's symbol
	Kind     Kind
	Operands []value.Value
	Keywords []string // that name the last operands
	Result   value.Value

	// Cotangents are set if the step is the derivative of that operation, which multiplies them to give the Result.
	Cotangents []value.Value
	// Unshown are values that it has read besides, which would mean nothing in an error.
	Unshown []value.Value
}

// masks computes with bools and arrays of bools.
type masks struct {
	dev *graph.Device
	at  fault.Site
}

func (m masks) apply(code ops.Code, operands ...value.Value) value.Value {
	return value.Apply(m.dev, m.at, m.dev.Table().Row(code), operands...)
}

func (m masks) without(x, y value.Value) value.Value { return m.apply(ops.And, x, m.apply(ops.Not, y)) }

func (m masks) anywhere(mask value.Value) bool {
	return !value.Everywhere(m.at, m.apply(ops.Not, mask))
}

func canBeNaN(x value.Value) bool { return x.IsNumeric() && value.TypeOf(x) > ir.I64 }

// isBounded reports whether the formula of an array shows it to be finite, which spares a pass.
func isBounded(a *graph.Array) bool {
	bounds := a.Interval()
	return a.Type().IsFloat() && bounds.Least > math.Inf(-1) && bounds.Most < math.Inf(1)
}

// hasNaN looks inside lists and tables too.
func (m masks) hasNaN(x value.Value) bool {
	x = x.Primal().Settled()
	switch {
	case x.Kind == value.NumberKind:
		return math.IsNaN(x.Re)
	case !canBeNaN(x):
		return slices.ContainsFunc(x.Parts(), m.hasNaN)
	case m.dev.Rehearses() || m.dev.Surveying() != nil: // the code is only being explained
		return false
	case x.Kind == value.ArrayKind && isBounded(x.Array()):
		return false
	case x.Kind == value.ArrayKind && m.dev.Fits(x.Array()): // or each later check would compute it again
		m.at.Check(m.dev.Compute(x.Array()))
	}
	defer m.dev.ReleaseSince(m.dev.Checkpoint())
	return m.anywhere(m.apply(ops.IsNaN, x))
}

// made gives the elements of the result that the step has made NaN. That is a plain true if the result is not a number or an array.
func (m masks) made(s Step) (mask value.Value, found bool) {
	if !m.hasNaN(s.Result) {
		return mask, false
	}
	result, inputs := s.Result.Primal().Settled(), slices.Concat(s.Operands, s.Cotangents, s.Unshown)
	mask = value.Bool(true)
	if result.IsNumeric() {
		mask = m.apply(ops.IsNaN, result)
	}
	if s.Kind == Whole {
		return mask, !slices.ContainsFunc(inputs, m.hasNaN)
	}
	for _, x := range inputs {
		if plain := x.Primal().Settled(); canBeNaN(plain) {
			mask = m.without(mask, m.apply(ops.IsNaN, plain))
		}
	}
	return mask, m.anywhere(mask)
}
