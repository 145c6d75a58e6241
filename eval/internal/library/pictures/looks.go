package pictures

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/plot"
)

// This file reads how a layer's series look.

// widest bounds lines and markers, in points.
const widest = 50

// labels gives one for each series. Several series without labels get numbers.
func (s *sketch) labels(count int) []string {
	var labels []string
	switch given := s.Arg("labels"); given.Kind {
	case value.StringKind:
		labels = []string{given.Text()}
	case value.ListKind:
		labels = s.Strings("labels")
	default:
		s.Want("labels", `a list of strings, such as ["a", "b"]`, !s.Has("labels"))
		labels = make([]string, count)
		for i := 0; i < count && count > 1; i++ {
			labels[i] = fmt.Sprint("y", i+1)
		}
	}
	if len(labels) != count {
		s.Fail("found %s for %d series", fault.Plural(len(labels), "label"), count)
	}
	return labels
}

// looks reads color=, dash=, marker=, width= and alpha=, each of which is one for all series or one for each.
func (s *sketch) looks(count int) []plot.Look {
	looks := make([]plot.Look, count)
	if s.given("color") && !s.isShaded() && !s.coloursEachBar(count) {
		for i, colour := range each(s, "color", count, plot.ParseColour) {
			looks[i].Colour = colour
		}
	}
	for i, dashes := range each(s, "dash", count, plot.ParseDashes) {
		looks[i].Dashes = dashes
	}
	for i, marker := range each(s, "marker", count, plot.ParseMarker) {
		looks[i].Marker = marker
	}
	for i, alpha := range s.eachNumber("alpha", count, "from 0 to 1", func(x float64) bool { return x >= 0 && x <= 1 }) {
		looks[i].Transparency = 1 - alpha
	}
	isSize, size := func(x float64) bool { return x > 0 && x <= widest }, fmt.Sprint("above 0 and at most ", widest)
	if s.Signature.Name != "bar" { // whose width is in units of x
		for i, width := range s.eachNumber("width", count, size, isSize) {
			looks[i].Width = width
		}
	}
	if !s.sizesEachDot(count) {
		for i, each := range s.eachNumber("marker_size", count, size, isSize) {
			looks[i].Size = each
		}
	}
	for i := range looks {
		looks[i].Hollow = s.given("hollow") && s.Flag("hollow")
		if s.Signature.Name == "scatter" {
			looks[i].Size = cmp.Or(looks[i].Size, looks[i].Width)
		}
	}
	return looks
}

// each reads one string for all series, or one for each. It gives nil if there is none.
func each[T color.NRGBA | []float64 | plot.Marker](s *sketch, name string, count int, parse func(string) (T, error)) (parsed []T) {
	if !s.given(name) {
		return nil
	}
	given := s.StringOrStrings(name)
	s.wantOneOrEach(name, len(given), count)
	for i := range count {
		item, err := parse(given[i%len(given)])
		s.Check(err)
		parsed = append(parsed, item)
	}
	return parsed
}

func (s *sketch) eachNumber(name string, count int, wanted string, accepts func(float64) bool) []float64 {
	if !s.given(name) {
		return nil
	}
	x := s.Arg(name)
	s.Want(name, "a number "+wanted, x.IsNumeric() && !value.TypeOf(x).IsComplex())
	if x.IsScalar() {
		return slices.Repeat([]float64{s.Want(name, wanted, accepts(x.Re)).Re}, count)
	}
	s.wantOneOrEach(name, x.Array().Size(), count)
	numbers := s.fetch(x.Array())
	s.Want(name, wanted, !slices.ContainsFunc(numbers, func(x float64) bool { return !accepts(x) }))
	return slices.Repeat(numbers, count)[:count]
}

func (s *sketch) wantOneOrEach(name string, given, count int) {
	if given != 1 && given != count {
		s.Fail("%s has %d items, and there are %d series", name, given, count)
	}
}

// isShaded reports whether color= is a value for each point.
func (s *sketch) isShaded() bool {
	return (s.Signature.Name == "scatter" || s.Signature.Name == "quiver") && s.Arg("color").Kind == value.ArrayKind
}

// coloursEachBar reports whether color= is a list for the bars of one series.
func (s *sketch) coloursEachBar(count int) bool {
	return s.Signature.Name == "bar" && count == 1 && s.IsText("color") && s.Arg("color").List().Len() > 1
}

// sizesEachDot reports whether marker_size= is a vector for the points of one series.
func (s *sketch) sizesEachDot(count int) bool {
	return s.Signature.Name == "scatter" && count == 1 && s.Arg("marker_size").Kind == value.ArrayKind
}

// scale reads cmap= and clim=. The function that it gives fills in an end that clim leaves open.
func (s *sketch) scale(label string) func(data plot.Interval) plot.Scale {
	scale, ends := plot.Scale{Label: label}, []float64{math.NaN(), math.NaN()}
	if s.Has("cmap") {
		var err error
		scale.Map, err = plot.ParseColourMap(s.Text("cmap"))
		s.Check(err)
	}
	if s.Has("clim") {
		ends = reals(s.Call, "clim", "[least, greatest]", 2)
		s.Want("clim", "[least, greatest], in that order", !(ends[0] >= ends[1]))
	}
	return func(data plot.Interval) plot.Scale {
		if math.Abs(ends[0]) < math.Inf(1) {
			data = plot.Interval{Lo: ends[0], Hi: max(data.Hi, ends[0])}
		}
		if math.Abs(ends[1]) < math.Inf(1) {
			data = plot.Interval{Lo: min(data.Lo, ends[1]), Hi: ends[1]}
		}
		scale.Values = data
		return scale
	}
}
