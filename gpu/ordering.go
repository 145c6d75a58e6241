package gpu

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func checkOrdered(t ir.Type) error {
	if t.IsComplex() {
		return fmt.Errorf("complex values (%s) have no order; use abs(z) or real(z)", t)
	}
	return nil
}

// Sort orders the elements along an axis. NaN comes last, and equal elements, such as -0 and +0, keep their order.
func Sort(a *graph.Array, axis int) (*graph.Array, error) { return sortAlong(a, axis, ir.Sort{}) }

// Argsort gives, as I64, the position along the axis from which Sort takes each element.
func Argsort(a *graph.Array, axis int) (*graph.Array, error) {
	return sortAlong(a, axis, ir.Sort{Positions: true})
}

// CombinerOf is the engines' name for Add, Mul, Minimum or Maximum.
func CombinerOf(code ops.Code) ir.Combiner {
	return [...]ir.Combiner{ir.Adding, ir.Multiplying, ir.Least, ir.Greatest}[slices.Index([]ops.Code{ops.Add, ops.Mul, ops.Minimum, ops.Maximum}, code)]
}

// Scan gives the running results along an axis. Bools give I64. From a NaN on, the least and the greatest are NaN.
func Scan(a *graph.Array, axis int, combiner ir.Combiner) (*graph.Array, error) {
	if err := checkOrdered(a.Type()); err != nil && (combiner == ir.Least || combiner == ir.Greatest) {
		return nil, err
	}
	d := a.Device()
	checkpoint := d.Checkpoint()
	src, err := d.Recast(a, max(a.Type(), ir.I64), a.Shape())
	if err != nil || a.Shape().Size() == 0 {
		return src, err
	}
	src, err = d.Dense(src)
	if err != nil {
		return nil, err
	}
	result := src // a copy made here is free to overwrite
	if src == a {
		result, err = d.Empty(src.Type(), src.Shape())
		if err != nil {
			return nil, err
		}
	}
	err = d.RunAlgorithm(func(w ir.Workspace) error {
		return d.Engine().Scan(w, ir.Scan{
			Dst: result.Buffer(), Src: src.Buffer(), Type: src.Type(), Combiner: combiner,
			Outer: ir.Product(a.Dims()[:axis]), Length: a.Dims()[axis], Inner: ir.Product(a.Dims()[axis+1 : a.Rank()]),
		})
	})
	return d.ReleaseExcept(checkpoint, result), err
}

// sortAlong swaps the axis with the last, sorts rows, and swaps back, unless the engine can sort the columns.
func sortAlong(a *graph.Array, axis int, job ir.Sort) (*graph.Array, error) {
	if a.Type().IsComplex() {
		return nil, fmt.Errorf("complex values (%s) have no order; use z[argsort(abs(z))] or z[argsort(real(z))]", a.Type())
	}
	d, last := a.Device(), a.Rank()-1
	if axis == last {
		return sortLines(d, a, axis, job)
	}
	columns := job
	columns.Type, columns.Length, columns.Inner = a.Type(), a.Dims()[axis], ir.Product(a.Dims()[axis+1:])
	if engine, has := d.RealEngine().(ir.AxisOrdering); has && engine.SortsColumns(columns) {
		return sortLines(d, a, axis, columns)
	}
	checkpoint := d.Checkpoint()
	var err error
	axes := graph.Axes(a.Rank())
	axes[axis], axes[last] = last, axis
	if axis == last-1 {
		a, err = SwapLastAxes(d, a)
	} else {
		a, err = a.Permute(axes...)
	}
	if err != nil {
		return nil, err
	}
	a, err = sortLines(d, a, last, job)
	if err != nil {
		return nil, err
	}
	a, err = a.Permute(axes...)
	if err != nil {
		return nil, err
	}
	return d.ReleaseExcept(checkpoint, a), nil
}

// sortLines takes the last axis, or else a job with its Inner.
func sortLines(d *graph.Device, a *graph.Array, axis int, job ir.Sort) (*graph.Array, error) {
	checkpoint, t := d.Checkpoint(), a.Type()
	if job.Positions {
		t = ir.I64
	}
	src, err := d.Dense(a)
	if err != nil {
		return nil, err
	}
	result, err := d.Empty(t, a.Shape())
	if err != nil || a.Shape().Size() == 0 {
		return result, err
	}
	length := a.Dims()[axis]
	err = d.RunAlgorithm(func(w ir.Workspace) error {
		job.Dst, job.Src, job.Type, job.Rows, job.Length = result.Buffer(), src.Buffer(), a.Type(), a.Shape().Size()/length, length
		return d.Engine().Sort(w, job)
	})
	return d.ReleaseExcept(checkpoint, result), err
}
