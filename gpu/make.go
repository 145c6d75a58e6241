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
	for i := 0; i < len(arrays); {
		count := adjacent(len(arrays)-i, func(k int) *graph.Array { return arrays[i+k] })
		rows := result.Layout().Sliced([]graph.Range{{Start: i, Count: count, Step: 1, Drop: count == 1}})
		a := arrays[i]
		if count > 1 {
			a = viewFrom(a, rows.Shape)
		}
		a, err = d.AsArray(graph.Of(a), result.Type())
		if err != nil {
			return nil, err
		}
		if err := d.Fill(result, rows, a); err != nil {
			return nil, err
		}
		i += count
	}
	return result, nil
}
