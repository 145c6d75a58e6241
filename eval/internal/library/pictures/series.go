package pictures

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
)

// mostSeries is more than a legend can tell apart. Beyond it a matrix is probably on its side.
const mostSeries = 32

// seriesArguments is (y) or (x, y1, y2, ...), where a matrix is one y for each column, and a vector may be text.
type seriesArguments struct {
	x             value.Value // undefined in the first form
	ys            []value.Value
	points, count int
	labels        []string
	looks         []plot.Look
}

func (s *sketch) readSeries() (a seriesArguments) {
	a.ys = s.Rest
	if len(a.ys) == 0 {
		a.ys = []value.Value{s.Arg("x")}
	} else {
		a.x = s.Arg("x")
		if !a.x.IsText() && s.drawable("x", a.x).Rank() != 1 {
			s.Fail("x must be a vector, not %s", a.x.Describe())
		}
	}
	for _, y := range a.ys {
		switch {
		case y.Kind == value.StringKind:
			s.Fail(`y must be an array, not %s; a style is given by name, as in color="red", dash="dashed"`, y.Describe())
		case y.IsText() || s.drawable("y", y).Rank() == 1:
			a.count++
		case y.Array().Rank() > 2:
			s.Fail("y must be a vector or a matrix, not %s", y.Describe())
		case y.Array().Dim(1) > mostSeries:
			s.Fail("each column is a series, and %d are more than %d; try transpose(m) or image(m)", y.Array().Dim(1), mostSeries)
		default:
			a.count += y.Array().Dim(1)
		}
		a.points, _ = y.Length()
		if length, given := a.x.Length(); given && length != a.points {
			s.Fail("x has length %d and y has length %d; they must be equal%s", length, a.points, s.pairsHint())
		}
	}
	if a.count > mostSeries {
		s.Fail("%d series are more than the limit of %d", a.count, mostSeries)
	}
	a.looks = s.looks(a.count)
	if s.Signature.Name == "bar" && a.count == 1 && a.points > 1 && len(s.Rest) == 0 && s.IsText("labels") && s.Arg("labels").List().Len() == a.points {
		a.x, a.labels = s.Arg("labels"), []string{""} // they name the bars
	} else {
		a.labels = s.labels(a.count)
	}
	return a
}

// pairsHint is for MATLAB's plot(x1, y1, x2, y2).
func (s *sketch) pairsHint() string {
	if len(s.Rest) < 3 || len(s.Rest)%2 == 0 {
		return ""
	}
	return fmt.Sprintf(". Every argument after the first is a y; for another x, write %[1]s(x1, y1) + %[1]s(x2, y2)", s.Signature.Name)
}

// errorBars reads a number, one for each point, or two rows of them: below and above. It gives nil if there are none.
func (s *sketch) errorBars(name string, a seriesArguments) func() [][2]float64 {
	if !s.given(name) {
		return func() [][2]float64 { return nil }
	}
	x := s.Arg(name)
	sizes := builtin.SizesOf(x)
	s.Want(name, fmt.Sprintf("a number, %[1]d of them, or 2 rows of %[1]d for below and above", a.points),
		x.IsNumeric() && !value.TypeOf(x).IsComplex() && (sizes == nil || slices.Equal(sizes, []int{a.points}) || slices.Equal(sizes, []int{2, a.points})))
	if a.points > mostPoints {
		s.Fail("%d error bars could not be told apart; the limit is %d", a.points, mostPoints)
	}
	return func() [][2]float64 {
		reaches, bars := s.fetch(s.Broadcast(s.AsArray(x), 2, a.points)), make([][2]float64, a.points)
		for i := range bars {
			bars[i] = [2]float64{reaches[i], reaches[a.points+i]}
			if min(bars[i][0], bars[i][1]) < 0 {
				s.Fail("%s is a distance from the point, and cannot be negative", name)
			}
		}
		return bars
	}
}

// addSeries gives the function that reduces each y. In the first form its x is nil.
func (s *sketch) addSeries(a seriesArguments, reduce func(x, y *graph.Array, i int) plot.Series) func() {
	xErrors, yErrors := s.errorBars("xerr", a), s.errorBars("yerr", a)
	along, across := s.axesOfBars()
	if along == &s.Y {
		xErrors, yErrors = yErrors, xErrors
	}
	return func() {
		var x *graph.Array
		var ys []*graph.Array
		if a.x.Kind != value.UndefinedKind {
			x = s.coordinates(along, a.x)
		}
		for _, given := range a.ys {
			y := s.coordinates(across, given)
			ys = append(ys, s.columnsOf(y)...)
		}
		if along.Log && x == nil {
			s.note("x counts from 0, so the log axis leaves out the first point")
		} else {
			s.noteUnloggable(along, x)
		}
		s.noteUnloggable(across, ys...)
		for i, y := range ys {
			checkpoint := s.Ctx.Device.Checkpoint()
			series := reduce(x, y, i)
			series.Label, series.Look, series.XErrors, series.YErrors = a.labels[i], a.looks[i], xErrors(), yErrors()
			s.Series = append(s.Series, series)
			s.Ctx.Device.ReleaseSince(checkpoint)
		}
	}
}

// columnsOf gives a vector alone.
func (s *sketch) columnsOf(a *graph.Array) (columns []*graph.Array) {
	if a.Rank() == 1 {
		return []*graph.Array{a}
	}
	for column := range a.Dim(1) {
		columns = append(columns, s.Must(a.Slice(spanOf(0, a.Dim(0)), graph.Range{Start: column, Count: 1, Step: 1, Drop: true})))
	}
	return columns
}

func (s *sketch) lines() func() {
	s.hasCurves = true
	return s.addSeries(s.readSeries(), func(x, y *graph.Array, _ int) plot.Series { return s.line(x, y) })
}

func (s *sketch) dots() func() {
	if len(s.Rest) == 0 {
		s.Fail("give both coordinates, as in scatter(x, y)")
	}
	a := s.readSeries()
	s.hasCurves = true
	sizes := s.dotSizes(a)
	if !s.isShaded() {
		if s.IsText("color") && s.Arg("color").List().Len() == a.points && a.points > a.count {
			s.Fail("color takes a number for each point; for a column of text, overlay a scatter of each kind")
		}
		return s.addSeries(a, func(x, y *graph.Array, _ int) plot.Series {
			series := s.cloud(x, y, nil, plot.Interval{})
			series.Sizes = sizes()
			return series
		})
	}
	values := s.drawable("color", s.Arg("color"))
	s.Want("color", fmt.Sprintf("a colour's name, or a value for each of the %d points of one series", a.points), a.count == 1 && values.Rank() == 1 && values.Size() == a.points)
	scaleOf := s.scale(a.labels[0])
	a.labels[0] = "" // it names the colour bar
	return s.addSeries(a, func(x, y *graph.Array, _ int) plot.Series {
		scale := scaleOf(s.finiteExtent(values))
		series := s.cloud(x, y, values, scale.Values.Spread())
		series.Scale, series.Sizes = &scale, sizes()
		return series
	})
}

// dotSizes reads marker_size=, if it has one for each point.
func (s *sketch) dotSizes(a seriesArguments) func() []float64 {
	if !s.sizesEachDot(a.count) {
		return func() []float64 { return nil }
	}
	given := s.drawable("marker_size", s.Arg("marker_size"))
	s.Want("marker_size", fmt.Sprintf("a number, or one for each point, of at most %d", mostPoints), given.Size() == a.points && a.points <= mostPoints)
	return func() []float64 {
		sizes := s.fetch(given)
		if i := slices.IndexFunc(sizes, func(x float64) bool { return x < 0 || x > widest }); i >= 0 {
			s.Fail("marker_size is a diameter from 0 to %d points, not %g", widest, sizes[i])
		}
		return sizes
	}
}
