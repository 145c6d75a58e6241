package pictures

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
)

// mostBins is already several to each pixel.
const mostBins = 10_000

// axesOfBars gives the axis of a layer's x and that of its y, which horizontal=true exchanges.
func (s *sketch) axesOfBars() (along, across *plot.Axis) {
	if s.given("horizontal") && s.Flag("horizontal") {
		return &s.Y, &s.X
	}
	return &s.X, &s.Y
}

// standOnAxis makes sure that all the bars and boxes of a figure stand on one.
func (s *sketch) standOnAxis() *plot.Axis {
	along, _ := s.axesOfBars()
	if s.barAxis != nil && s.barAxis != along {
		s.Fail("give horizontal=true to all the layers of bars and boxes, or to none")
	}
	s.barAxis = along
	return along
}

// columns leaves it to the figure to put bars side by side, as those of other layers count too.
func (s *sketch) columns() func() {
	a, isStacked, isTurned := s.readSeries(), s.Flag("stacked"), s.standOnAxis() == &s.Y
	if a.points > mostBins {
		s.Fail("%d bars are more than the limit of %d; hist counts values, and plot draws many", a.points, mostBins)
	}
	breadth := 0.0
	if s.Has("width") {
		breadth = s.Want("width", "above 0, in units of x", s.Real("width") > 0 && !math.IsInf(s.Real("width"), 0)).Re
	}
	var colours []color.NRGBA
	if s.coloursEachBar(a.count) {
		s.Want("color", fmt.Sprintf("one colour, or one for each of the %d bars", a.points), s.Arg("color").List().Len() == a.points)
		colours = each(s, "color", a.points, plot.ParseColour)
	}
	above, below := make([]float64, a.points), make([]float64, a.points)
	return s.addSeries(a, func(x, y *graph.Array, i int) plot.Series {
		series := plot.Series{Style: plot.Columns, X: s.fetch(cmp.Or(x, s.Counting(a.points))), Y: s.fetch(y)}
		series.Breadth, series.Turned, series.Colours = breadth, isTurned, colours
		if places := slices.Compact(slices.Sorted(slices.Values(series.X))); len(places) < len(series.X) && i == 0 {
			s.note("x repeats, so some bars hide others; sum(y, by=x) or mean(y, by=x) gives one for each")
		}
		if isStacked {
			series.Stacked = i > 0
			stack(&series, above, below)
		}
		return series
	})
}

// stack puts each bar on the end of those before it that have its sign, and moves that end.
func stack(series *plot.Series, above, below []float64) {
	series.Bases = make([]float64, len(series.Y))
	for i, height := range series.Y {
		end := &above[i]
		if height < 0 {
			end = &below[i]
		}
		if !math.IsNaN(height) && !math.IsInf(height, 0) {
			series.Bases[i], series.Y[i] = *end, *end+height
			*end += height
		}
	}
}

func (s *sketch) bars() func() {
	x, bins, isDensity := s.drawable("x", s.Arg("x")), s.Whole("bins"), s.Flag("density")
	s.Want("bins", fmt.Sprint("from 1 to ", mostBins), 1 <= bins && bins <= mostBins)
	label, look := s.labels(1)[0], s.looks(1)[0]
	return func() {
		s.noteUnloggable(&s.X, x)
		counts := s.binned(x, bins)
		if isDensity {
			counts.Normalize(s.X.Log)
		}
		s.Series = append(s.Series, plot.Series{Label: label, Style: plot.Bars, Counts: counts, Look: look})
	}
}
