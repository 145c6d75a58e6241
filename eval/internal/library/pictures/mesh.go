package pictures

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
	"github.com/clrepl/clrepl/kernels/ir"
)

// This file has the layers that sample a matrix at the points of a mesh.

// So many points along a side give contours that look smooth, and a surface whose file is small.
const mostContourPoints, mostReliefPoints = 300, 64

// readHeights takes (m) or (x, y, m).
func (s *sketch) readHeights(most int) (m *graph.Array, mesh func() plot.Surface) {
	name := "x"
	if s.Has("y") || s.Has("m") {
		name = "m"
		if !s.Has("y") || !s.Has("m") || s.Has("extent") {
			s.Fail("write %[1]s(m), %[1]s(m, extent=...) or %[1]s(x, y, m)", s.Signature.Name)
		}
	}
	m = s.drawable("m", s.Arg(name))
	if m.Rank() != 2 {
		s.Fail("m must be a matrix, not %s", s.Arg(name).Describe())
	}
	where := s.readPlacement(m)
	sample := s.readMesh(m, where, s.Has("m"), func(n int) []int64 { return spreadOver(n, most) })
	return m, func() plot.Surface { return sample(s.ascending(m, where)) }
}

// spreadOver gives at most so many of n indices, with the first and the last.
func spreadOver(n, most int) []int64 {
	indices := make([]int64, min(n, most))
	for i := range indices {
		indices[i] = int64(i * (n - 1) / max(len(indices)-1, 1))
	}
	return indices
}

func (s *sketch) relief() func() {
	m, mesh := s.readHeights(mostReliefPoints)
	relief := &plot.Relief{Elevation: between(s.Call, "elevation", 0, 90), Azimuth: between(s.Call, "azimuth", -360, 360)}
	relief.Z.Label, relief.Z.Grid, relief.Transparency = optionalText(s.Call, "zlabel"), s.X.Grid, s.looks(1)[0].Transparency
	if s.Has("zlim") {
		relief.Z.Limits = s.limits("zlim", false)
	}
	s.Want("zticks", "a vector of numbers", !s.IsText("zticks"))
	s.readTicks("z", &relief.Z)
	scaleOf := s.scale(s.labels(1)[0])
	return func() {
		relief.Surface, relief.Scale = mesh(), scaleOf(s.finiteExtent(m))
		if min(relief.Rows, relief.Columns) < 2 { // it has no facet
			relief.Values = plot.NoInterval()
		}
		s.Relief = relief
	}
}

func (s *sketch) contours() func() {
	const mostLevels = 200
	m, mesh := s.readHeights(mostContourPoints)
	label, look := s.labels(1)[0], s.looks(1)[0]
	scaleOf, levels := s.scale(label), s.Numeric("levels")
	count := max(ir.Product(builtin.SizesOf(levels)), int(levels.Re))
	s.Want("levels", fmt.Sprintf("a count or a vector of real heights, from 1 to %d", mostLevels), !value.TypeOf(levels).IsComplex() && count <= mostLevels && (!levels.IsScalar() || levels.Re >= 1))
	return func() {
		data := s.finiteExtent(m)
		heights := plot.RoundLevels(data, count)
		if !levels.IsScalar() {
			heights, data = s.Numbers(levels), s.finiteExtent(levels.Array())
		}
		surface := mesh()
		series := surface.Contours(heights, scaleOf(data))
		series.Look = look
		if s.hasImage && !s.Has("cmap") && look.Colour.A == 0 { // the image has these very colours
			series.Colour = color.NRGBA{R: 255, G: 255, B: 255, A: 255}
		}
		if series.Colour.A != 0 || len(heights) < 2 {
			series.Scale, series.Levels, series.Label = nil, nil, label
		}
		s.Series = append(s.Series, series)
	}
}

// readMesh gives the function that samples a matrix like m at some of its indices, with the coordinates of those elements.
func (s *sketch) readMesh(m *graph.Array, where placement, hasCoordinates bool, pick func(n int) []int64) func(*graph.Array) plot.Surface {
	for axis, name := range []string{"y", "x"} {
		if hasCoordinates {
			sizes := s.drawable(name, s.Arg(name)).Sizes()
			s.Want(name, fmt.Sprintf("a vector of %d, or a matrix of %d by %d", m.Dim(axis), m.Dim(0), m.Dim(1)), slices.Equal(sizes, m.Sizes()) || slices.Equal(sizes, m.Sizes()[axis:axis+1]))
		}
	}
	return func(heights *graph.Array) plot.Surface {
		if m.Size() == 0 {
			return plot.Surface{}
		}
		var picks [2]value.Value
		var coordinates [2]*graph.Array
		for axis, covers := range []plot.Interval{where.y, where.x} {
			n := m.Dim(axis)
			picks[axis] = s.AlongAxis(value.Upload(s.Ctx.Device, s.At.Site, pick(n)).Array(), axis, 2)
			cell := 2 * covers.HalfWidth() / float64(n)
			if hasCoordinates {
				coordinates[axis] = s.Array("yx"[axis : axis+1])
			} else {
				coordinates[axis] = s.Must(gpu.Ramp(s.Ctx.Device, s.WidestFloat(), n, covers.Lo+cell/2, cell))
			}
		}
		size := plot.Size{Rows: picks[0].Array().Size(), Columns: picks[1].Array().Size()}
		sample := func(a *graph.Array, axis int) []float64 {
			subscripts := picks[:]
			if a.Rank() == 1 {
				subscripts = picks[axis : axis+1]
			}
			return s.fetch(s.Broadcast(value.IndexArray(s.At.Site, a, subscripts).Array(), size.Rows, size.Columns))
		}
		return plot.Surface{Size: size, Y: sample(coordinates[0], 0), X: sample(coordinates[1], 1), Heights: sample(heights, 0)}
	}
}
