package pictures

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
)

// placement is where the rows and columns of a matrix lie.
type placement struct {
	x, y     plot.Interval
	placed   bool    // see plot.Image
	reversed [2]bool // the rows or the columns run against their axis
}

func atIndices(m *graph.Array, fromBelow bool) placement {
	indices := func(axis int) plot.Interval { return plot.Interval{Lo: -0.5, Hi: float64(max(m.Dim(axis), 1)) - 0.5} }
	return placement{x: indices(1), y: indices(0), placed: fromBelow}
}

// readPlacement reads extent=[left, right, bottom, top], the outer edges, and origin=, which says at which of them row 0 lies.
func (s *sketch) readPlacement(m *graph.Array) placement {
	fromBelow := s.OneOf("origin", "upper", "lower") == "lower"
	if !s.Has("extent") {
		return atIndices(m, fromBelow)
	}
	const wanted = "[left, right, bottom, top], with a finite width and height"
	e := reals(s.Call, "extent", wanted, 4)
	area := math.Abs((e[1] - e[0]) * (e[3] - e[2]))
	s.Want("extent", wanted, area > 0 && area < math.Inf(1))
	between := func(a, b float64) plot.Interval { return plot.Interval{Lo: min(a, b), Hi: max(a, b)} }
	return placement{between(e[0], e[1]), between(e[2], e[3]), true, [2]bool{fromBelow == (e[2] > e[3]), e[0] > e[1]}}
}

// ascending turns a matrix so that both its axes run the way that those of the picture do.
func (s *sketch) ascending(m *graph.Array, p placement) *graph.Array {
	for axis, reversed := range p.reversed {
		if reversed && m.Size() > 0 {
			m = s.Must(gpu.Reverse(m, axis))
		}
	}
	return m
}

func (s *sketch) image() func() {
	m := s.drawable("m", s.Arg("m"))
	s.Want("m", "a matrix, or rows by columns by 3 or 4 for colours", m.Rank() == 2 || (m.Rank() == 3 && (m.Dim(2) == 3 || m.Dim(2) == 4)))
	if s.hasImage {
		s.Fail("one image would hide the other; panels(a, b) puts them side by side")
	}
	s.hasImage = true
	refuseLog := func() {
		if s.X.Log || s.Y.Log {
			s.Fail("the axes count columns and rows, so they cannot be logarithmic; image(log10(m)) shades by the logarithm")
		}
	}
	refuseLog()
	where, scaleOf := s.readPlacement(m), s.scale(s.labels(1)[0])
	look := s.looks(1)[0]
	return func() {
		refuseLog() // which a later layer may have asked for
		s.X.Whole, s.Y.Whole = !s.Has("extent"), !s.Has("extent")
		s.Image = &plot.Image{Grid: plot.Grid{X: where.x, Y: where.y}, Placed: where.placed, Transparency: look.Transparency}
		if m.Rank() == 3 {
			s.Image.Values = s.channelRange(m)
		} else {
			s.Image.Scale = scaleOf(s.finiteExtent(m))
		}
		if m.Size() == 0 || s.Image.Values.Empty() {
			s.Image.Values = plot.NoInterval()
			return
		}
		shown := s.cropped(s.cropped(s.ascending(m, where), 0, &s.Image.Y, s.Y), 1, &s.Image.X, s.X)
		if m.Rank() == 2 {
			s.Image.Cells = s.shrunk(shown)
		} else {
			s.addChannels(shown)
		}
	}
}

// channelRange takes colours to go up to 1, or else to 255 or 65535.
func (s *sketch) channelRange(m *graph.Array) plot.Interval {
	const overshoot = 2 // a filtered picture may pass 1 a little
	switch greatest := s.finiteExtent(m).Hi; {
	case greatest > 255*overshoot:
		return plot.Interval{Hi: 65535}
	case greatest > overshoot:
		return plot.Interval{Hi: 255}
	}
	return plot.Interval{Hi: 1}
}

// addChannels shows white where the picture is transparent.
func (s *sketch) addChannels(m *graph.Array) {
	channels := make([][]float64, m.Dim(2))
	for i := range channels {
		channels[i] = s.shrunk(s.Must(m.Slice(append(builtin.WholeAxes(m, 2), graph.Range{Start: i, Count: 1, Step: 1, Drop: true})...)))
	}
	for _, opacities := range channels[3:] {
		for _, levels := range channels[:3] {
			for i, opacity := range opacities {
				levels[i] = 1 - opacity*(1-levels[i])
			}
		}
	}
	s.Image.Cells, s.Image.Green, s.Image.Blue = channels[0], channels[1], channels[2]
}

// cropped drops what lies beyond the limits of an axis, so that the rest keeps its detail. It narrows the interval to match.
func (s *sketch) cropped(m *graph.Array, axis int, covers *plot.Interval, limits plot.Axis) *graph.Array {
	seen, count := covers.Overlap(limits.Window()), float64(m.Dim(axis))
	if seen.Empty() || seen == *covers {
		return m
	}
	first := min(math.Floor(covers.Fraction(seen.Lo)*count), count-1)
	end := max(min(math.Ceil(covers.Fraction(seen.Hi)*count), count), first+1)
	cell := 2 * covers.HalfWidth() / count
	*covers = plot.Interval{Lo: covers.Lo + first*cell, Hi: covers.Lo + end*cell}
	return s.Part(m, axis, int(first), int(end-first)).Array()
}

// shrunk gives the levels of the means of blocks of a matrix, and sets the size of the image.
func (s *sketch) shrunk(m *graph.Array) []float64 {
	m = s.meansOfRows(m, s.detail.Image.Rows, func(part *graph.Array) value.Value { return s.levels(part, s.Image.Values.Spread()) })
	if m.Dim(1) > s.detail.Image.Columns {
		m = s.meansOfRows(s.Must(m.Permute(1, 0)), s.detail.Image.Columns, value.OfArray)
		m = s.Must(m.Permute(1, 0))
	}
	s.Image.Rows, s.Image.Columns = m.Dim(0), m.Dim(1)
	return s.fetch(m)
}

// meansOfRows averages levels(m) over runs of rows, NaN aside, so that no more than most are left.
// It slices before it calls levels, because slicing their result would store it.
func (s *sketch) meansOfRows(m *graph.Array, most int, levels func(*graph.Array) value.Value) *graph.Array {
	rows := m.Dim(0)
	if rows <= most {
		return levels(m).Array()
	}
	means := func(start, runs, length int) graph.Value {
		part := s.Must(s.Must(m.Slice(spanOf(start, runs*length))).Reshape(runs, length, m.Dim(1)))
		return s.Builtin("mean", []string{"axis", "skipnan"}, levels(part), builtin.Number(1), value.Bool(true)).Operand()
	}
	length := (rows + most - 1) / most
	parts := []graph.Value{means(0, rows/length, length)}
	if rest := rows % length; rest > 0 {
		parts = append(parts, means(rows-rest, 1, rest))
	}
	return s.Must(gpu.Concat(s.Ctx.Device, parts, 0))
}
