// Package primitive is the few operations on arrays that are written in Go, and of which package std composes the rest.
// Each has four parts, side by side:
//
//   - the shape rule checks a call, and gives a plan with the type and the shape of the result;
//   - the array form carries out the plan on the device's lazy arrays;
//   - the loop form writes the same work into a compiled loop;
//   - the derivative adds the call's pullbacks to a tape.
//
// The package also has the queries by which std reads its arguments, which need only an array form and a loop form.
package primitive

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Spec is what a shape rule says of the result, or of the first of several.
type Spec struct {
	Type  ir.Type
	Shape graph.Shape // of rank 0 for a number
	// IsOpen is set if the sizes depend on the values, so that only the rank holds.
	IsOpen bool
}

func (s Spec) spec() Spec { return s }

func (s Spec) sizes() (sizes []int) {
	for _, size := range s.Shape.Dims[:s.Shape.Rank] {
		sizes = append(sizes, int(size))
	}
	return sizes
}

func specOf(a *graph.Array) Spec { return Spec{Type: a.Type(), Shape: a.Shape()} }

// plan is a Spec, with whatever else the shape rule has read that the array form needs.
type plan interface{ spec() Spec }

// forms are the parts of a primitive. If the derivative is missing, the field after it says why.
type forms[P plan] struct {
	shape        func(*builtin.Call) P
	array        func(*builtin.Call, P) value.Value
	loop         intrinsic.Lowering
	derivative   autodiff.Rule
	noDerivative string
}

// givesIntegers is a reason that several primitives share.
const givesIntegers = "its result is integers, which do not change when its arguments change a little"

// Definition is a built-in with all its forms.
type Definition struct {
	builtin.Builtin
	Shape        func(*builtin.Call) Spec // nil for a query
	Loop         intrinsic.Lowering
	Derivative   autodiff.Rule
	NoDerivative string
}

func define[P plan](row builtin.Builtin, f forms[P]) Definition {
	row.Run = func(c *builtin.Call) value.Value { return f.array(c, f.shape(c)) }
	row.IsFlat = row.IsFlat || f.noDerivative == givesIntegers
	shape := func(c *builtin.Call) Spec { return f.shape(c).spec() }
	return Definition{row, shape, f.loop, f.derivative, f.noDerivative}
}

// query defines a built-in that computes no array. It has no derivative, unless it passes traced values on.
func query(row builtin.Builtin, run func(*builtin.Call) value.Value, loop intrinsic.Lowering) Definition {
	row.Run, row.IsFlat = run, !row.TakesTraced
	return Definition{Builtin: row, Loop: loop}
}

// Definitions lists them all. The tracer is only used when they run.
func Definitions(tracer *autodiff.Tracer) []Definition {
	return slices.Concat(
		conversions(), reductions(), covers(), generators(), inspections(), views(), joins(), gathers(), scans(), sorts(), searches(),
		signals(), products(), factorisations(), sparseQueries(), checks(), smallFormQueries(), derivativeControls(tracer),
	)
}

// Table has the forms of the definitions as the three stages want them. A row's number is its index in the other two.
type Table struct {
	Rows      []builtin.Builtin
	Lowerings []intrinsic.Lowering
	Rules     []autodiff.Rule
}

// NewTable numbers the definitions from 1.
func NewTable(tracer *autodiff.Tracer) Table {
	all := Definitions(tracer)
	t := Table{make([]builtin.Builtin, len(all)), make([]intrinsic.Lowering, len(all)+1), make([]autodiff.Rule, len(all)+1)}
	for i := range all {
		t.Rows[i], t.Lowerings[i+1], t.Rules[i+1] = all[i].Builtin, all[i].Loop, all[i].Derivative
		t.Rows[i].Primitive = i + 1
	}
	return t
}

// linePlan is for a primitive that works along one axis.
type linePlan struct {
	Spec
	x    *graph.Array
	axis int
}

// alongLines is the shape rule of one whose result is like its argument x.
func alongLines(c *builtin.Call) linePlan {
	x := c.Array("x")
	return linePlan{specOf(x), x, c.LineAxis(x)}
}

func newShape(c *builtin.Call, sizes []int) graph.Shape {
	s, err := graph.NewShape(sizes)
	c.Check(err)
	return s
}

// sameElements is the derivative of a primitive that keeps the elements of x in their order.
func sameElements(c *autodiff.Call) { c.DifferentiateAs(c.Traced("x")) }

func ofArray(a *emit.Array) emit.Operand { return emit.Operand{Array: a} }
