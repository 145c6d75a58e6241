package gpu

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Pad adds so many elements before and after each axis. The modes are NumPy's: "constant" adds the fill, "edge"
// repeats the outermost element, "wrap" goes on from the other end, and "reflect" and "symmetric" mirror the
// array, without and with the outermost element.
func Pad(a *graph.Array, widths [][2]int, mode string, fill graph.Number) (*graph.Array, error) {
	if !slices.Contains([]string{"constant", "edge", "wrap", "reflect", "symmetric"}, mode) {
		return nil, fmt.Errorf(`mode must be "constant", "edge", "wrap", "reflect" or "symmetric", not %q`, mode)
	}
	if len(widths) != a.Rank() {
		return nil, fmt.Errorf("found %d pairs of widths for shape %s", len(widths), a.Shape())
	}
	sizes := a.Sizes()
	for axis, width := range widths {
		switch {
		case min(width[0], width[1]) < 0:
			return nil, fmt.Errorf("a width cannot be negative, found %d", min(width[0], width[1]))
		case sizes[axis] == 0 && width != [2]int{} && mode != "constant":
			return nil, fmt.Errorf("axis %d is empty, so mode %q has nothing to repeat", axis, mode)
		}
		sizes[axis] += width[0] + width[1]
	}
	s, err := graph.NewShape(sizes)
	if err != nil {
		return nil, err
	}
	d, t := a.Device(), typeHolding(a, fill)
	if s.Size() == 0 {
		return d.Empty(t, s)
	}
	c, checkpoint := Builder{Dev: d}, d.Checkpoint()
	border := graph.Of(d.Constant(t, s, ir.NewScalar(t, fill.Value)))
	if mode != "constant" {
		t, border = a.Type(), c.extended(a, s, widths, mode)
	}
	return c.KeepOnly(checkpoint, c.framed(c.Array(graph.Of(a), t), border, widths)).Array, c.Err
}

// extended is the whole padded array, pending, with each element read from where the mode says.
func (c *Builder) extended(a *graph.Array, s graph.Shape, widths [][2]int, mode string) graph.Value {
	positions, strides := graph.Real(0), graph.DenseLayout(a.Shape()).Strides
	for axis, n := range a.Dims() {
		i := c.Op(ops.Sub, graph.Of(AxisIndices(c.Dev, s, axis)), graph.Real(float64(widths[axis][0])))
		switch mode {
		case "edge":
			i = c.Op(ops.Clamp, i, graph.Real(0), Integer(n-1))
		case "wrap":
			i = c.Op(ops.Mod, i, Integer(n))
		case "reflect":
			i = c.Op(ops.Mod, i, Integer(max(2*n-2, 1)))
			i = c.Op(ops.Minimum, i, c.Op(ops.Sub, Integer(2*n-2), i))
		default:
			i = c.Op(ops.Mod, i, Integer(2*n))
			i = c.Op(ops.Minimum, i, c.Op(ops.Sub, Integer(2*n-1), i))
		}
		positions = c.Op(ops.AddProduct, positions, i, Integer(strides[axis]))
	}
	return c.Gather(graph.Of(a), positions)
}

// framed stores the inside in the middle of an array like border, and computes of that only the edges.
func (c *Builder) framed(inside, border graph.Value, widths [][2]int) graph.Value {
	return c.Step(func() (*graph.Array, error) {
		d := c.Dev
		result, err := d.Empty(inside.Array.Type(), border.Array.Shape())
		if err != nil {
			return nil, err
		}
		var box []graph.Range
		for axis, width := range widths {
			n := inside.Array.Dim(axis)
			for _, side := range []graph.Range{{Count: width[0], Step: 1}, {Start: width[0] + n, Count: width[1], Step: 1}} {
				cut := func(l graph.Layout) graph.Layout { return l.Sliced(append(box, side)) }
				if err := d.Fill(result, cut(*result.Layout()), d.Remap(border.Array, cut)); err != nil {
					return nil, err
				}
			}
			box = append(box, graph.Range{Start: width[0], Count: n, Step: 1})
		}
		return result, d.Fill(result, result.Layout().Sliced(box), inside.Array)
	})
}
