package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
	"github.com/clrepl/clrepl/internal/plot"
)

// mostPoints are read back and drawn one by one. More are reduced on the device first.
const mostPoints = 20_000

func (s *sketch) must(a *gpu.Array, err error) *gpu.Array {
	s.check(err)
	return a
}

func spanOf(start, count int) gpu.Range { return gpu.Range{Start: start, Count: count, Step: 1} }

// fetch reads back a slice of an array, or with no ranges all of it.
func (s *sketch) fetch(a *gpu.Array, ranges ...gpu.Range) []float64 {
	data, err := a.Peek(ranges...)
	s.check(err)
	t := a.Type()
	values := make([]float64, len(data)/t.Size())
	for i := range values {
		element := value.ElementAt(data, t, i)
		values[i] = real(element.Value(t))
	}
	return values
}

func (s *sketch) converted(x value.Value, t ir.Type) value.Value {
	return s.result(s.ctx.Device.Convert(x.Operand(), t))
}

// widened gives the elements in the device's widest float.
func (s *sketch) widened(a *gpu.Array) value.Value {
	if s.ctx.Device.Info().Doubles {
		return s.converted(value.OfArray(a), ir.F64)
	}
	return s.converted(value.OfArray(a), ir.F32)
}

// floats is widened, except that floats stay as they are.
func (s *sketch) floats(a *gpu.Array) value.Value {
	if a.Type().IsFloat() {
		return value.OfArray(a)
	}
	return s.widened(a)
}

// scaled is where the elements lie along an axis. It is not finite where they have no place.
func (s *sketch) scaled(a *gpu.Array, log bool) value.Value {
	if log {
		return s.apply(ops.Log10, s.widened(a))
	}
	return s.widened(a)
}

// extremes gives the least and greatest of x where shown is true. Where it never is, they are
// infinity and its negative.
func (s *sketch) extremes(x, shown value.Value, axis int) (least, greatest value.Value) {
	over := gpu.Reduction{Axis: axis}
	least = s.result(s.apply(ops.Where, shown, x, value.Number(math.Inf(1))).Array().Min(over))
	greatest = s.result(s.apply(ops.Where, shown, x, value.Number(math.Inf(-1))).Array().Max(over))
	return least, greatest
}

func (s *sketch) extent(x, shown value.Value) plot.Interval {
	if x.Array().Size() == 0 {
		return plot.NoInterval()
	}
	least, greatest := s.extremes(x, shown, gpu.AllAxes)
	return plot.Interval{Lo: least.Re, Hi: greatest.Re}
}

// fraction is Interval.Fraction on the device.
func (s *sketch) fraction(x value.Value, of plot.Interval) value.Value {
	return s.apply(ops.Normalize, s.apply(ops.Mul, x, value.Number(0.5)), value.Number(of.Lo/2), value.Number(of.HalfWidth()))
}

// cloud gives a few points as they are, and many as the count in each cell of a grid.
func (s *sketch) cloud(x, y *gpu.Array) plot.Series {
	if y.Size() <= mostPoints {
		return plot.Series{Style: plot.Dots, X: s.fetch(x), Y: s.fetch(y)}
	}
	across, up := s.scaled(x, s.LogX), s.scaled(y, s.LogY)
	shown := s.apply(ops.And, s.apply(ops.IsFinite, across), s.apply(ops.IsFinite, up))
	grid := plot.Grid{X: s.extent(across, shown), Y: s.extent(up, shown)}
	if grid.X.Empty() {
		return plot.Series{Style: plot.Dots}
	}
	var column, row value.Value
	column, grid.Columns = s.cells(across, grid.X, s.detail.Density.Columns)
	row, grid.Rows = s.cells(up, grid.Y, s.detail.Density.Rows)
	cell := s.apply(ops.Where, shown, s.apply(ops.AddScaled, column, row, value.Number(float64(grid.Columns))), value.Number(-1))
	counts := s.must(s.converted(cell, ir.I64).Array().CountBins(grid.Columns * grid.Rows))
	grid.Cells = s.fetch(s.converted(value.OfArray(counts), ir.F32).Array()) // exact enough for a shade
	return plot.Series{Style: plot.Density, Counts: grid}
}

// cells numbers the equal parts of an interval in which the elements lie. One number is one part.
func (s *sketch) cells(x value.Value, of plot.Interval, parts int) (cell value.Value, count int) {
	if of.HalfWidth() == 0 {
		return s.apply(ops.Mul, x, value.Number(0)), 1
	}
	cell = s.apply(ops.Floor, s.apply(ops.Mul, s.fraction(x, of), value.Number(float64(parts))))
	return s.apply(ops.Clamp, cell, value.Number(0), value.Number(float64(parts-1))), parts
}

// binned counts as histogram does; on a log axis, in bins of equal ratio.
func (s *sketch) binned(a *gpu.Array, bins int) plot.Grid {
	x := s.floats(a)
	if s.LogX {
		x = s.scaled(a, true)
	}
	limits := s.extent(x, s.apply(ops.IsFinite, x))
	if limits.Empty() {
		return plot.Grid{}
	}
	var origin float64
	if !s.LogX {
		if a, origin = s.rebased(a, limits.Lo, limits.Hi); origin != 0 {
			x = s.floats(a)
			limits = s.extent(x, s.apply(ops.IsFinite, x))
		}
	}
	if limits.Lo == limits.Hi {
		limits, x = plot.Interval{Lo: limits.Lo - 0.5, Hi: limits.Hi + 0.5}, s.widened(x.Array())
	}
	limits = limits.Spread()
	counts := s.must(x.Array().Histogram(bins, limits.Lo, limits.Hi))
	return plot.Grid{Columns: bins, Rows: 1, X: plot.Interval{Lo: origin + limits.Lo, Hi: origin + limits.Hi}.Spread(), Cells: s.fetch(counts)}
}

// shrunk gives the means of blocks of a matrix, as fractions of the range of its finite elements.
func (s *sketch) shrunk(m *gpu.Array) *plot.Image {
	indices := func(axis int) plot.Interval { return plot.Interval{Lo: -0.5, Hi: float64(max(m.Dim(axis), 1)) - 0.5} }
	image := &plot.Image{Grid: plot.Grid{X: indices(1), Y: indices(0)}}
	x := s.floats(m)
	if image.Values = s.extent(x, s.apply(ops.IsFinite, x)); image.Values.Empty() {
		return image
	}
	levels := func(part *gpu.Array) value.Value {
		x := s.widened(part)
		level := s.converted(s.fraction(x, image.Values.Spread()), ir.F32)
		return s.apply(ops.Where, s.apply(ops.IsFinite, x), level, value.Number(math.NaN()))
	}
	m = s.meansOfRows(m, s.detail.Image.Rows, levels)
	if m.Dim(1) > s.detail.Image.Columns {
		m = s.meansOfRows(s.must(m.Permute(1, 0)), s.detail.Image.Columns, value.OfArray)
		m = s.must(m.Permute(1, 0))
	}
	image.Rows, image.Columns, image.Cells = m.Dim(0), m.Dim(1), s.fetch(m)
	return image
}

// meansOfRows averages levels(m) over runs of rows, NaN aside, so that no more than most are left.
// It slices before it calls levels, because slicing their result would store it.
func (s *sketch) meansOfRows(m *gpu.Array, most int, levels func(*gpu.Array) value.Value) *gpu.Array {
	rows := m.Dim(0)
	if rows <= most {
		return levels(m).Array()
	}
	means := func(start, runs, length int) gpu.Value {
		part := s.must(s.must(m.Slice(spanOf(start, runs*length))).Reshape(runs, length, m.Dim(1)))
		return s.result(levels(part).Array().Mean(gpu.Reduction{Axis: 1, SkipNaN: true})).Operand()
	}
	length := (rows + most - 1) / most
	parts := []gpu.Value{means(0, rows/length, length)}
	if rest := rows % length; rest > 0 {
		parts = append(parts, means(rows-rest, 1, rest))
	}
	return s.must(s.ctx.Device.Concat(parts, 0))
}
