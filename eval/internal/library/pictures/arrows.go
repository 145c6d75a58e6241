package pictures

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/plot"
)

// mostArrows along a side of a matrix can still be told apart in a file.
const mostArrows = 40

func (s *sketch) arrows() func() {
	if s.Has("u") != s.Has("v") {
		s.Fail("write quiver(u, v) or quiver(x, y, u, v)")
	}
	if s.Has("scale") {
		s.Want("scale", "above 0; with 1, the arrows have their true length", s.Real("scale") > 0 && !math.IsInf(s.Real("scale"), 0))
	}
	u, v := "u", "v"
	if !s.Has("u") {
		u, v = "x", "y"
	}
	sample := s.readField(u, v)
	label, look := s.labels(1)[0], s.looks(1)[0]
	scaleOf := s.scale(label)
	return func() {
		across, up := sample(s.Arg(u)), sample(s.Arg(v))
		series := plot.Series{Style: plot.Arrows, Label: label, Look: look, X: across.X, Y: across.Y}
		scale := naturalScale(across, up)
		if s.Has("scale") {
			scale = s.Real("scale")
		}
		for i := range series.X {
			series.ToX, series.ToY = append(series.ToX, series.X[i]+across.Heights[i]/scale), append(series.ToY, series.Y[i]+up.Heights[i]/scale)
		}
		if s.isShaded() {
			shades := scaleOf(s.finiteExtent(s.Array("color")))
			series.Scale, series.Label = &shades, ""
			series.Levels = sample(s.levels(s.Array("color"), shades.Values.Spread())).Heights
		}
		s.Series = append(s.Series, series)
	}
}

// readField gives the function that samples a component at the places of the arrows: a mesh for matrices, and else one row.
func (s *sketch) readField(u, v string) func(value.Value) plot.Surface {
	names := []string{u, v}
	if s.isShaded() {
		names = append(names, "color")
	}
	if x := s.Arg(u); x.Kind == value.ArrayKind && x.Array().Rank() > 1 {
		m := s.Want(u, "a vector or a matrix", x.Array().Rank() == 2).Array()
		for _, name := range names {
			if !slices.Equal(s.drawable(name, s.Arg(name)).Sizes(), m.Sizes()) {
				s.Fail("the components and colours of the arrows must have one shape, not %s and %s", x.Describe(), s.Arg(name).Describe())
			}
		}
		sample := s.readMesh(m, atIndices(m, true), s.Has("u"), s.arrowIndices)
		return func(x value.Value) plot.Surface { return sample(x.Array()) }
	}
	for _, name := range names {
		s.Numeric(name)
	}
	count := s.fewGuides(append(names, "x", "y")...)
	return func(x value.Value) plot.Surface {
		row := plot.Surface{Size: plot.Size{Columns: count, Rows: 1}, X: counting(count), Y: make([]float64, count), Heights: s.fetch(s.onAxis(nil, x, count))}
		if s.Has("u") {
			row.X, row.Y = s.fetch(s.onAxis(&s.X, s.Arg("x"), count)), s.fetch(s.onAxis(&s.Y, s.Arg("y"), count))
		}
		return row
	}
}

// arrowIndices takes equal steps, so that the arrows that are left stand evenly.
func (s *sketch) arrowIndices(n int) (indices []int64) {
	most := min(mostArrows, max(s.detail.Image.Rows, 2))
	step := (n + most - 1) / most
	for i := (n - 1) % step / 2; i < n; i += step {
		indices = append(indices, int64(i))
	}
	return indices
}

// naturalScale makes the longest arrow reach the next. Arrows from one point keep their true length.
func naturalScale(across, up plot.Surface) float64 {
	width, height := 2*max(plot.Covering(across.X).HalfWidth(), 0), 2*max(plot.Covering(across.Y).HalfWidth(), 0)
	columns, rows := float64(across.Columns-1), float64(across.Rows-1)
	if across.Rows == 1 && width > 0 && height > 0 { // they are scattered
		columns, rows = math.Sqrt(float64(across.Columns)), math.Sqrt(float64(across.Columns))
	} else if across.Rows == 1 {
		rows = columns
	}
	stepX, stepY := width/max(columns, 1), height/max(rows, 1)
	longest := 0.0
	for i, u := range across.Heights {
		if length := math.Hypot(u/cmp.Or(stepX, stepY), up.Heights[i]/cmp.Or(stepY, stepX)); length < math.Inf(1) {
			longest = max(longest, length)
		}
	}
	return cmp.Or(longest, 1)
}
