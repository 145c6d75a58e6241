package pictures

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// mostPoints are read back and drawn one by one. More are reduced on the device first.
const mostPoints = 20_000

func spanOf(start, count int) graph.Range { return graph.Range{Start: start, Count: count, Step: 1} }

// fetch reads back a slice of an array, or with no ranges all of it.
func (s *sketch) fetch(a *graph.Array, ranges ...graph.Range) []float64 {
	data, err := a.Peek(ranges...)
	s.Check(err)
	t := a.Type()
	values := make([]float64, len(data)/t.Size())
	for i := range values {
		element := value.ElementAt(data, t, i)
		values[i] = real(element.Value(t))
	}
	return values
}

// widened gives the elements in the device's widest float.
func (s *sketch) widened(a *graph.Array) value.Value {
	return s.Convert(value.OfArray(a), s.WidestFloat())
}

// floats is widened, except that floats stay as they are.
func (s *sketch) floats(a *graph.Array) value.Value {
	if a.Type().IsFloat() {
		return value.OfArray(a)
	}
	return s.widened(a)
}

// scaled is where the elements lie along an axis. It is not finite where they have no place.
func (s *sketch) scaled(a *graph.Array, log bool) value.Value {
	if log {
		return s.Apply(ops.Log10, s.widened(a))
	}
	return s.widened(a)
}

// extremes gives the least and greatest of x where shown is true. Where it never is, they are
// infinity and its negative.
func (s *sketch) extremes(x, shown value.Value, axis int) (least, greatest value.Value) {
	over := gpu.Reduction{Axis: axis}
	least = s.Result(gpu.Extreme(s.Apply(ops.Where, shown, x, value.Number(math.Inf(1))).Array(), ops.Minimum, over))
	greatest = s.Result(gpu.Extreme(s.Apply(ops.Where, shown, x, value.Number(math.Inf(-1))).Array(), ops.Maximum, over))
	return least, greatest
}

func (s *sketch) extent(x, shown value.Value) plot.Interval {
	if x.Array().Size() == 0 {
		return plot.NoInterval()
	}
	least, greatest := s.extremes(x, shown, graph.AllAxes)
	return plot.Interval{Lo: least.Re, Hi: greatest.Re}
}

// fraction is Interval.Fraction on the device.
func (s *sketch) fraction(x value.Value, of plot.Interval) value.Value {
	return s.Apply(ops.Normalize, s.Apply(ops.Mul, x, value.Number(0.5)), value.Number(of.Lo/2), value.Number(of.HalfWidth()))
}

// finiteExtent covers the elements that are finite.
func (s *sketch) finiteExtent(a *graph.Array) plot.Interval {
	x := s.floats(a)
	return s.extent(x, s.Apply(ops.IsFinite, x))
}

// levels is where the elements lie in an interval, as f32, and NaN for those that are not finite.
func (s *sketch) levels(a *graph.Array, of plot.Interval) value.Value {
	x := s.widened(a)
	return s.Apply(ops.Where, s.Apply(ops.IsFinite, x), s.Convert(s.fraction(x, of), ir.F32), value.Number(math.NaN()))
}

// within is true where a scaled element is finite, and inside the limits of its axis.
func (s *sketch) within(x value.Value, axis plot.Axis) value.Value {
	window := axis.Window()
	if axis.Limits != nil {
		x = s.Apply(ops.Where, s.Apply(ops.Equal, x, s.Apply(ops.Clamp, x, value.Number(window.Lo), value.Number(window.Hi))), x, value.Number(math.NaN()))
	}
	return s.Apply(ops.IsFinite, x)
}

// cloud gives a few points as they are, and many as the count in each cell of a grid. If they have values, it
// gives their levels in an interval, and for a cell the mean of those.
func (s *sketch) cloud(x, y, values *graph.Array, of plot.Interval) plot.Series {
	if y.Size() <= mostPoints {
		series := plot.Series{Style: plot.Dots, X: s.fetch(x), Y: s.fetch(y)}
		if values != nil {
			series.Levels = s.fetch(s.levels(values, of).Array())
		}
		return series
	}
	across, up := s.scaled(x, s.X.Log), s.scaled(y, s.Y.Log)
	shown := s.Apply(ops.And, s.within(across, s.X), s.within(up, s.Y))
	if values != nil {
		shown = s.Apply(ops.And, shown, s.Apply(ops.IsFinite, s.floats(values)))
	}
	grid := plot.Grid{X: s.extent(across, shown), Y: s.extent(up, shown)}
	if grid.X.Empty() {
		return plot.Series{Style: plot.Dots}
	}
	var column, row value.Value
	column, grid.Columns = s.cells(across, grid.X, s.detail.Density.Columns)
	row, grid.Rows = s.cells(up, grid.Y, s.detail.Density.Rows)
	cell := s.Apply(ops.Where, shown, s.Apply(ops.AddScaled, column, row, value.Number(float64(grid.Columns))), value.Number(-1))
	numbers := s.Convert(cell, ir.I64).Array()
	cells := s.Convert(s.ArrayResult(gpu.CountBins(numbers, grid.Columns*grid.Rows)), ir.F32) // exact enough for a shade
	if values != nil {
		levels := s.Apply(ops.Where, shown, s.levels(values, of), builtin.Number(0))
		cells = s.Apply(ops.Div, s.ArrayResult(gpu.SumBins(numbers, grid.Columns*grid.Rows, levels.Array())), cells)
	}
	grid.Cells = s.fetch(cells.Array())
	return plot.Series{Style: plot.Density, Counts: grid}
}

// cells numbers the equal parts of an interval in which the elements lie. One number is one part.
func (s *sketch) cells(x value.Value, of plot.Interval, parts int) (cell value.Value, count int) {
	if of.HalfWidth() == 0 {
		return s.Apply(ops.Mul, x, value.Number(0)), 1
	}
	cell = s.Apply(ops.Floor, s.Apply(ops.Mul, s.fraction(x, of), value.Number(float64(parts))))
	return s.Apply(ops.Clamp, cell, value.Number(0), value.Number(float64(parts-1))), parts
}

// binned counts as histogram does; on a log axis, in bins of equal ratio.
func (s *sketch) binned(a *graph.Array, bins int) plot.Grid {
	x := s.floats(a)
	if s.X.Log {
		x = s.scaled(a, true)
	}
	limits := s.extent(x, s.Apply(ops.IsFinite, x))
	if limits.Empty() {
		return plot.Grid{}
	}
	var origin float64
	if !s.X.Log {
		origin = s.Builtin("_bin_origin", nil, value.OfArray(a), value.Number(limits.Lo), value.Number(limits.Hi)).Re
		if origin != 0 {
			x = s.floats(s.Apply(ops.Sub, value.OfArray(a), value.Number(origin)).Array())
			limits = s.extent(x, s.Apply(ops.IsFinite, x))
		}
	}
	if limits.Lo == limits.Hi {
		limits, x = plot.Interval{Lo: limits.Lo - 0.5, Hi: limits.Hi + 0.5}, s.widened(x.Array())
	}
	limits = limits.Spread()
	edges := s.Builtin("_bin_edges", nil, x, builtin.Number(bins), value.Number(limits.Lo), value.Number(limits.Hi))
	counts := s.Must(gpu.Histogram(x.Array(), edges.Array()))
	return plot.Grid{Columns: bins, Rows: 1, X: plot.Interval{Lo: origin + limits.Lo, Hi: origin + limits.Hi}.Spread(), Cells: s.fetch(counts)}
}
