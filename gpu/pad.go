package gpu

import "github.com/clrepl/clrepl/gpu/graph"

// Pad gives an array of shape s, with the inside in a box and the border everywhere else. The border is a number, or an
// array of shape s, of which only what lies outside the box is computed. The result has the type of the inside.
func Pad(inside *graph.Array, s graph.Shape, box []graph.Range, border graph.Value) (*graph.Array, error) {
	d := inside.Device()
	checkpoint := d.Checkpoint()
	result, err := d.Empty(inside.Type(), s)
	if err != nil || s.Size() == 0 {
		return result, err
	}
	c := Builder{Dev: d}
	border = c.Broadcast(c.Array(border, inside.Type()), s)
	fill := func(ranges []graph.Range) {
		cut := func(l graph.Layout) graph.Layout { return l.Sliced(ranges) }
		if place := cut(*result.Layout()); c.Err == nil && place.Size() > 0 {
			c.Err = d.Fill(result, place, d.Remap(border.Array, cut))
		}
	}
	for axis, r := range box {
		sides := [2]graph.Range{{Count: r.Start, Step: 1}, {Start: r.Start + r.Count, Count: int(s.Dims[axis]) - r.Start - r.Count, Step: 1}}
		if r.Step > 1 { // one pass over it all costs less than one for each gap
			sides = [2]graph.Range{{Count: int(s.Dims[axis]), Step: 1}}
		}
		for _, side := range sides {
			if side.Count > 0 {
				fill(append(box[:axis:axis], side))
			}
		}
	}
	if c.Err == nil {
		c.Err = d.Fill(result, result.Layout().Sliced(box), inside)
	}
	return d.ReleaseExcept(checkpoint, result), c.Err
}
