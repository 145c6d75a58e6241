package value

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

// PutOff makes a real number that work gives from an array, if it is ever asked for. The gradient of sum(f(x)) does not ask.
func PutOff(source *graph.Array, work func() Value) Value {
	return (&deferred{form: putOffNumber, sources: []*graph.Array{source.Device().Hold(source)}, work: work}).value()
}

// IsDeferredNumber reports whether a deferred value stands for a number, and not for an array.
func (x Value) IsDeferredNumber() bool {
	return x.Kind == DeferredKind && x.deferred().form <= putOffNumber
}

// applyToPutOff puts off the arithmetic that usually follows a sum too. It reports false for anything else.
func applyToPutOff(dev *graph.Device, at fault.Site, op *ops.Op, operands []Value) (result Value, done bool) {
	if !slices.ContainsFunc(operands, func(x Value) bool { return x.isPending(putOffNumber) }) ||
		!slices.Contains([]ops.Code{ops.Add, ops.Sub, ops.Mul, ops.Div, ops.Neg}, op.Code()) {
		return result, false
	}
	d := &deferred{form: putOffNumber, steps: 1, work: func() Value { return Apply(dev, at, op, settled(operands)...) }}
	for _, x := range operands {
		switch {
		case x.IsDeferredNumber() && x.deferred().known == nil:
			d.sources, d.steps = append(d.sources, x.deferred().sources...), d.steps+x.deferred().steps
		case x.Kind != NumberKind && !x.IsDeferredNumber():
			return result, false
		}
	}
	return d.value(), d.steps <= mostDeferredSteps
}
