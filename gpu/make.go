package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Full repeats a number.
func Full(d *graph.Device, t ir.Type, sizes []int, n graph.Number) (*graph.Array, error) {
	s, err := d.CheckNew(t, sizes)
	if err != nil {
		return nil, err
	}
	if _, err := d.Convert(graph.Value{Number: n}, t); err != nil {
		return nil, err
	}
	return d.Constant(t, s, ir.NewScalar(t, n.Value)), nil
}

// Ramp has start + i*step as element i.
func Ramp(d *graph.Device, t ir.Type, count int, start, step float64) (*graph.Array, error) {
	s, err := d.CheckNew(t, []int{count})
	if err != nil {
		return nil, err
	}
	if t == ir.I64 && (start != math.Trunc(start) || step != math.Trunc(step)) {
		return nil, fmt.Errorf("an i64 range needs a whole start and step, found %v and %v", start, step)
	}
	c := Builder{Dev: d}
	v := graph.Of(d.Indices(s))
	if start != 0 || step != 1 {
		v = c.Op(ops.Add, c.Op(ops.Mul, c.Convert(v, max(t.Real(), ir.I64)), graph.Real(step)), graph.Real(start))
	}
	return c.Convert(v, t).Array, c.Err
}

// Linspace has count evenly spaced elements, and hits both ends exactly. Between an infinite end and the
// other, every element is infinite; between -inf and inf it is NaN.
func Linspace(d *graph.Device, t ir.Type, count int, first, last float64) (*graph.Array, error) {
	work := t.Real()
	if !work.IsFloat() {
		work = d.DefaultFloat()
	}
	c := Builder{Dev: d}
	if t == ir.I64 {
		c.Convert(graph.Real(first), t)
		c.Convert(graph.Real(last), t)
	}
	rounded := func(x float64) float64 { return real(ir.NewScalar(work, complex(x, 0)).Value(work)) }
	gaps := float64(max(count-1, 1))
	start, step, scale := first, (last-first)/gaps, 1.0
	switch {
	case math.IsInf(rounded(first), 0) || math.IsInf(rounded(last), 0):
		start, step = rounded(first)+rounded(last), 0
	case math.IsInf(rounded(last-first), 0): // at half the size nothing overflows
		start, step, scale = first/2, (last/2-first/2)/gaps, 2
	}
	ramp := c.Step(func() (*graph.Array, error) { return Ramp(d, work, count, start, step) })
	if c.Err != nil {
		return nil, c.Err
	}
	index := graph.Of(d.Indices(ramp.Array.Shape()))
	if start != first || scale != 1 || math.IsNaN(step) {
		ramp = c.Op(ops.Where, c.Op(ops.Equal, index, graph.Real(0)), graph.Real(first), c.Op(ops.Mul, ramp, graph.Real(scale)))
	}
	return c.Convert(c.Op(ops.Where, c.Op(ops.Equal, index, graph.Real(gaps)), graph.Real(last), ramp), t).Array, c.Err
}

// Stack joins arrays of one shape along a new first axis.
func Stack(d *graph.Device, arrays []*graph.Array) (*graph.Array, error) {
	operands := make([]ops.Operand, len(arrays))
	for i, a := range arrays {
		if a.Shape() != arrays[0].Shape() {
			return nil, fmt.Errorf("cannot stack shapes %s and %s", arrays[0].Shape(), a.Shape())
		}
		operands[i] = graph.Of(a).Operand()
	}
	s, err := graph.NewShape(append([]int{len(arrays)}, arrays[0].Sizes()...))
	if err != nil {
		return nil, err
	}
	result, err := d.Empty(ops.Join(operands, d.DefaultFloat()), s)
	if err != nil {
		return nil, err
	}
	for i, a := range arrays {
		a, err = d.AsArray(graph.Of(a), result.Type())
		if err != nil {
			return nil, err
		}
		row := result.Layout().Sliced([]graph.Range{{Start: i, Count: 1, Drop: true}})
		if err := d.Fill(result, row, a); err != nil {
			return nil, err
		}
	}
	return result, nil
}
