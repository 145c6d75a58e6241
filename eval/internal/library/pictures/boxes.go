package pictures

import (
	"fmt"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
)

// mostBoxes are already thinner than a line. Beyond mostOutliers, those that lie on one another are drawn once.
const mostBoxes, mostOutliers = 1000, 2000

// sample is a vector that gets a box, or one for each group.
type sample struct {
	name   string
	values *graph.Array
}

// readSamples takes vectors, a list of them, and the columns of matrices and tables. by= may name a column of a table.
func (s *sketch) readSamples() (samples []sample, by value.Value) {
	given, by := s.Rest, s.Arg("by")
	if len(given) == 1 && given[0].Kind == value.ListKind && !given[0].IsText() {
		given = given[0].List().Items(s.At.Site)
	}
	key := by
	for _, x := range given {
		if x.Kind != value.TableKind {
			if a := s.drawable("each sample", x); a.Rank() > 2 || (a.Rank() == 2 && a.Dim(1) > mostBoxes) {
				s.Fail("a sample is a vector, or a column of a matrix that has at most %d, not %s", mostBoxes, x.Describe())
			}
			for _, column := range s.columnsOf(x.Array()) {
				samples = append(samples, sample{values: column})
			}
			continue
		}
		if key.Kind == value.StringKind {
			by = x.Table().Column(s.At.Site, key.Text())
		}
		for i, column := range x.Table().Values {
			name := x.Table().Names[i]
			if column.Kind == value.ArrayKind && column.Array().Rank() == 1 && (key.Kind != value.StringKind || name != key.Text()) {
				samples = append(samples, sample{name, s.drawable(name, column)})
			}
		}
	}
	if len(samples) == 0 || len(samples) > mostBoxes {
		s.Fail("give 1 to %d vectors of numbers, not %d", mostBoxes, len(samples))
	}
	return samples, by
}

// nameSamples takes labels=, or else the names of the columns, or else counts from 0.
func (s *sketch) nameSamples(samples []sample) {
	var labels []string
	if s.Has("labels") {
		labels = s.labels(len(samples))
	}
	for i := range samples {
		if labels != nil {
			samples[i].name = labels[i]
		} else if samples[i].name == "" && (len(samples) > 1 || !s.Has("by")) {
			samples[i].name = fmt.Sprint(i)
		}
	}
}

// boxes gives each sample a place on the axis; or with by= each group, and then the samples have colours and a legend.
func (s *sketch) boxes() func() {
	samples, by := s.readSamples()
	s.nameSamples(samples)
	s.Want("whiskers", "0 or more times the height of the box; inf reaches all the data", s.Real("whiskers") >= 0)
	s.Flag("outliers")
	along, looks := s.standOnAxis(), s.looks(len(samples))
	if s.Has("by") {
		return s.groupedBoxes(samples, by, looks)
	}
	return func() {
		for i, each := range samples {
			series := s.boxSeries(each.values, value.None(), []float64{s.placeOf(along, each.name)})
			series.Look = looks[i]
			if i == 0 || s.Has("color") {
				s.Series = append(s.Series, series)
				continue
			}
			last := &s.Series[len(s.Series)-1]
			last.X, last.Y, last.Boxes = append(last.X, series.X...), append(last.Y, series.Y...), append(last.Boxes, series.Boxes...)
		}
	}
}

func (s *sketch) groupedBoxes(samples []sample, by value.Value, looks []plot.Look) func() {
	s.Want("by", "a vector or a list of strings, or the name of a table's column", by.IsText() || (by.Kind == value.ArrayKind && s.drawable("by", by).Rank() == 1))
	count, _ := by.Length()
	for _, each := range samples {
		if each.values.Size() != count {
			s.Fail("a sample has length %d and by has length %d; they must be equal", each.values.Size(), count)
		}
	}
	if len(samples) > mostSeries {
		s.Fail("%d samples in each group are more than the limit of %d", len(samples), mostSeries)
	}
	return func() {
		places, groups := s.groups(by)
		for i, each := range samples {
			series := s.boxSeries(each.values, groups, places)
			series.Label, series.Look = each.name, looks[i]
			s.Series = append(s.Series, series)
		}
	}
}

// groups gives the place of each group on the axis, and the group of each element. Numbers become names, in ascending order.
func (s *sketch) groups(by value.Value) (places []float64, groups value.Value) {
	keys := by
	if by.IsText() {
		keys = value.OfArray(s.coordinates(s.barAxis, by))
	}
	found := s.Builtin("unique", []string{"return_inverse"}, keys, value.Bool(true)).Tuple()
	if count := found[0].Array().Size(); count > mostBoxes {
		s.Fail("by has %d different values, and the limit is %d boxes", count, mostBoxes)
	}
	if by.IsText() || s.barAxis.Dates {
		return s.fetch(found[0].Array()), found[1]
	}
	names := s.names("by", found[0])
	if len(slices.Compact(slices.Clone(names))) < len(names) { // groups of one name would share a place
		names = s.Builtin("_spelled", nil, found[0]).List().Strings(s.At.Site)
	}
	for _, name := range names {
		places = append(places, s.placeOf(s.barAxis, name))
	}
	return places, found[1]
}

// boxSeries leaves the sums to the device, and reads back five numbers for each box, and its outliers.
func (s *sketch) boxSeries(values *graph.Array, groups value.Value, places []float64) plot.Series {
	series := plot.Series{Style: plot.Boxes, Turned: s.barAxis == &s.Y, X: places, Boxes: make([]plot.Box, len(places))}
	if values.Size() == 0 {
		series.Y = slices.Repeat([]float64{math.NaN()}, len(places))
		return series
	}
	defer s.Ctx.Device.ReleaseSince(s.Ctx.Device.Checkpoint())
	_, across := s.axesOfBars()
	s.noteUnloggable(across, values)
	var parts [][]float64
	for _, part := range s.Builtin("_box_statistics", nil, value.OfArray(values), groups, s.Arg("whiskers"), builtin.Number(mostOutliers)).Tuple() {
		parts = append(parts, s.fetch(part.Array()))
	}
	low, lower, middle, upper, high, outliers, owners := parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]
	series.Y = middle
	for i := range series.Boxes {
		series.Boxes[i] = plot.Box{Low: low[i], Lower: lower[i], Upper: upper[i], High: high[i]}
	}
	for i := 0; i < len(outliers) && s.Flag("outliers"); i++ {
		owner := &series.Boxes[int(owners[i])]
		owner.Outliers = append(owner.Outliers, outliers[i])
	}
	return series
}
