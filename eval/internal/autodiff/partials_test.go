package autodiff

import (
	"math"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Operations on numbers need no engine, so the compiled derivatives can be compared with central differences.
func TestEveryRowsDerivativesCompileAndMatchDifferences(t *testing.T) {
	// No operation has a kink or a jump at these points, and each is defined at one of them at least.
	points := [][]float64{{0.3, 0.8, 1.9}, {1.7, 0.6, 0.4}, {-0.4, 1.3, -2.2}}
	const step, tolerance = 1e-6, 1e-6
	engine := NewTextEngine()
	tracer := New(&builtin.Context{Device: engine.Device}, nil)
	for _, row := range engine.Device.Table().Ops() {
		op := engine.Device.Table().Op(row.Name)
		if op.Derivatives() == "" || op.ResultType(ir.F64).IsComplex() {
			continue
		}
		t.Run(op.Name, func(t *testing.T) {
			if got := len(tracer.Partials().Of(op, false)); got != len(op.Params) {
				t.Fatalf("%d derivatives for %d operands", got, len(op.Params))
			}
			for operand, name := range op.Params {
				compared := 0
				for _, point := range points {
					at := func(shift float64) float64 {
						return tracer.Apply(fault.Site{}, op, operandsAt(op, point, operand, shift)...).Re
					}
					want := (at(step) - at(-step)) / (2 * step)
					if math.IsNaN(want) {
						continue
					}
					compared++
					if got := derivativeOf(&tracer, op, operandsAt(op, point, operand, 0), operand); !(math.Abs(got-want) <= tolerance*max(math.Abs(want), 1)) {
						t.Errorf("by %s at %v: got %g, want %g", name, point[:len(op.Params)], got, want)
					}
				}
				if compared == 0 {
					t.Errorf("by %s: no point is in the domain", name)
				}
			}
		})
	}
}

// operandsAt gives the operands at a point, with one of them shifted.
func operandsAt(op *ops.Op, point []float64, operand int, shift float64) (operands []value.Value) {
	point = slices.Clone(point[:len(op.Params)])
	point[operand] += shift
	for _, x := range point {
		operands = append(operands, value.Number(x))
	}
	if op.Code() == ops.Where {
		operands[0] = value.Bool(point[0] > 0)
	}
	return operands
}

// derivativeOf records one operation, and runs the backward pass.
func derivativeOf(t *Tracer, op *ops.Op, operands []value.Value, operand int) float64 {
	tp := &tape{}
	var result value.Value
	t.recording(tp, func() {
		operands[operand] = tp.record(fault.Site{}, operands[operand], nil)
		result = t.Apply(fault.Site{}, op, operands...)
	})
	return t.backward(fault.Site{}, tp, 1, []seed{{result, cotangent{value: number(1)}}}, true)[0].Re
}
