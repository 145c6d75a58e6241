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
func Pad(a *Array, widths [][2]int, mode string, fill Number) (*Array, error) {
	if !slices.Contains([]string{"constant", "edge", "wrap", "reflect", "symmetric"}, mode) {
		return nil, fmt.Errorf(`mode must be "constant", "edge", "wrap", "reflect" or "symmetric", not %q`, mode)
	}
	if len(widths) != a.Rank() {
		return nil, fmt.Errorf("found %d pairs of widths for shape %s", len(widths), a.shape())
	}
	sizes := a.Shape()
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
	d, t := a.device(), typeHolding(a, fill)
	if s.Size() == 0 {
		return d.empty(t, s)
	}
	c, checkpoint := builder{dev: d}, d.checkpoint()
	border := Of(d.constant(t, s, ir.NewScalar(t, fill.Value)))
	if mode != "constant" {
		t, border = a.Type(), c.extended(a, s, widths, mode)
	}
	return c.keepOnly(checkpoint, c.framed(c.array(Of(a), t), border, widths)).Array, c.err
}

// extended is the whole padded array, pending, with each element read from where the mode says.
func (c *builder) extended(a *Array, s graph.Shape, widths [][2]int, mode string) Value {
	positions, strides := Real(0), graph.DenseLayout(a.shape()).Strides
	for axis, n := range a.dims() {
		i := c.op(ops.Sub, Of(axisIndices(c.dev, s, axis)), Real(float64(widths[axis][0])))
		switch mode {
		case "edge":
			i = c.op(ops.Clamp, i, Real(0), integer(n-1))
		case "wrap":
			i = c.op(ops.Mod, i, integer(n))
		case "reflect":
			i = c.op(ops.Mod, i, integer(max(2*n-2, 1)))
			i = c.op(ops.Minimum, i, c.op(ops.Sub, integer(2*n-2), i))
		default:
			i = c.op(ops.Mod, i, integer(2*n))
			i = c.op(ops.Minimum, i, c.op(ops.Sub, integer(2*n-1), i))
		}
		positions = c.op(ops.AddProduct, positions, i, integer(strides[axis]))
	}
	return c.gather(Of(a), positions)
}

// framed stores the inside in the middle of an array like border, and computes of that only the edges.
func (c *builder) framed(inside, border Value, widths [][2]int) Value {
	return c.step(func() (*Array, error) {
		d := c.dev
		result, err := d.empty(inside.Array.Type(), border.Array.shape())
		if err != nil {
			return nil, err
		}
		var box []graph.Range
		for axis, width := range widths {
			n := inside.Array.Dim(axis)
			for _, side := range []graph.Range{{Count: width[0], Step: 1}, {Start: width[0] + n, Count: width[1], Step: 1}} {
				cut := func(l graph.Layout) graph.Layout { return l.Sliced(append(box, side)) }
				if err := d.fill(result, cut(result.layout()), d.remap(border.Array, cut)); err != nil {
					return nil, err
				}
			}
			box = append(box, graph.Range{Start: width[0], Count: n, Step: 1})
		}
		return result, d.fill(result, result.layout().Sliced(box), inside.Array)
	})
}
