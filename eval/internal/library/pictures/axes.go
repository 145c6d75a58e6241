package pictures

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/formats/calendar"
	"github.com/clrepl/clrepl/internal/plot"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file reads what lies on an axis: numbers, dates or names.

// mostNames is more than an axis can label, and mostTicks more than it can show.
const mostNames, mostTicks = 10_000, 1000

// limits takes two numbers or two dates.
func (s *sketch) limits(name string, log bool) *[2]float64 {
	var ends []float64
	if s.IsText(name) && s.Arg(name).List().Len() == 2 {
		days, faults := calendar.Parse(s.Strings(name), "")
		s.Check(errors.Join(faults...))
		ends = days
	} else {
		ends = reals(s.Call, name, "[start, end], with nan for an end that is left to the data", 2)
	}
	if ends[0] == ends[1] {
		s.Fail("%s must have two different ends, and both are %g", name, ends[0])
	} else if log && (ends[0] <= 0 || ends[1] <= 0) {
		s.Fail("%s must be above 0 on a log axis", name)
	}
	return (*[2]float64)(ends)
}

// readTicks reads xticks= and xticklabels=, or those of another axis. Labels alone are those of 0, 1, 2, ...
func (s *sketch) readTicks(name string, axis *plot.Axis) {
	ticks, labels := name+"ticks", name+"ticklabels"
	if s.Has(ticks) {
		x := s.Arg(ticks)
		count, _ := x.Length()
		isVector := x.Kind == value.ArrayKind && x.Array().Rank() == 1 && !x.Array().Type().IsComplex()
		s.Want(ticks, fmt.Sprintf("a vector of up to %d numbers, dates or names; [] for none", mostTicks), (isVector || s.IsText(ticks)) && count <= mostTicks)
		axis.Ticks, axis.TickLabels = make([]float64, count), nil
		delete(s.tickTexts, axis)
		if isVector {
			copy(axis.Ticks, s.fetch(x.Array()))
		} else if count > 0 {
			s.placeLater(ticks, axis)
		}
	}
	if !s.given(labels) {
		return
	}
	if count, isSequence := s.Arg(labels).Length(); isSequence && count == 0 && s.Arg(labels).Kind != value.StringKind {
		axis.TickLabels = []string{}
		return
	}
	axis.TickLabels = s.names(labels, s.Arg(labels))
	s.Want(labels, fmt.Sprintf("up to %d labels", mostTicks), len(axis.TickLabels) <= mostTicks)
	if !s.Has(ticks) && len(axis.Ticks) != len(axis.TickLabels) {
		axis.Ticks = counting(len(axis.TickLabels))
		delete(s.tickTexts, axis)
	}
	if len(axis.TickLabels) != len(axis.Ticks) {
		s.Fail("%s has %s for %s", labels, fault.Plural(len(axis.TickLabels), "label"), fault.Plural(len(axis.Ticks), "tick"))
	}
}

func counting(count int) []float64 {
	numbers := make([]float64, count)
	for i := range numbers {
		numbers[i] = float64(i)
	}
	return numbers
}

// names gives a list of strings as it is, and the numbers of a vector as print shows them.
func (s *sketch) names(name string, x value.Value) (names []string) {
	if x.IsText() {
		return x.List().Strings(s.At.Site)
	}
	if x.Kind != value.ArrayKind || x.Array().Rank() != 1 || x.Array().Size() > mostNames {
		s.Fail("%s must be up to %d strings or numbers, not %s", name, mostNames, x.Describe())
	}
	for item := range value.Items(s.At.Site, x) {
		names = append(names, s.Builtin("str", nil, item).Text())
	}
	return names
}

func (s *sketch) placeLater(name string, axis *plot.Axis) {
	if s.tickTexts == nil {
		s.tickTexts = map[*plot.Axis]func(){}
	}
	s.tickTexts[axis] = func() {
		for i, text := range s.Strings(name) {
			place, known := s.places[axis][text]
			if !known && axis.Names != nil {
				s.Fail("%s has %.40q, which is not a name on the axis", name, text)
			}
			axis.Ticks[i] = float64(place)
		}
		if axis.Names != nil {
			return
		}
		days, faults := calendar.Parse(s.Strings(name), "")
		if err := cmp.Or(faults...); err != nil {
			s.Fail("%s are places, and %slabels their text: %w", name, name[:len(name)-1], err)
		}
		axis.Ticks, axis.Dates = days, true
	}
}

// placeTicks follows the layers.
func (d *drawing) placeTicks() {
	for _, axis := range []*plot.Axis{&d.X, &d.Y} {
		if place, waits := d.tickTexts[axis]; waits {
			place()
		}
	}
}

// asDates gives nil for words that are names. It is an error if they are dates whose day and month could change places.
func (s *sketch) asDates(words []string, amongDates bool) []float64 {
	days, faults := calendar.Parse(words, "")
	isNoDate := func(fault error) bool { return fault != nil && !errors.As(fault, new(calendar.OrderError)) }
	if slices.ContainsFunc(faults, isNoDate) {
		return nil
	}
	if doubt := cmp.Or(faults...); doubt != nil {
		s.Fail("%w to dates(...), and draw its result with xdates=true or ydates=true", doubt)
	}
	if !amongDates && slices.ContainsFunc(words, func(word string) bool { return word != "" && len(word) < len("1/1/2000") }) {
		return nil // a year or a month alone is a name
	}
	return days
}

// placeOf gives that of a name on an axis, where the names stand in the order in which they first come.
func (s *sketch) placeOf(axis *plot.Axis, name string) float64 {
	if s.places == nil {
		s.places = map[*plot.Axis]map[string]int{&s.X: {}, &s.Y: {}}
	}
	if axis.Dates {
		s.Fail("%.40q is not a date, and the axis has dates", name)
	}
	if _, known := s.places[axis][name]; !known {
		s.places[axis][name], axis.Names = len(axis.Names), append(axis.Names, name)
	}
	return float64(s.places[axis][name])
}

// coordinates turns text into dates, or into places on an axis in the order in which it first comes.
func (s *sketch) coordinates(axis *plot.Axis, x value.Value) *graph.Array {
	if x.Kind == value.StringKind {
		x = value.Encode(s.Ctx.Device, s.At.Site, []string{x.Text()}).List()
	}
	coded, isText := value.AsCoded(s.Ctx.Device, s.At.Site, x)
	if !isText {
		return s.AsArray(x)
	}
	if coded.Codes.Size() == 0 {
		return coded.Codes
	}
	coded = coded.Used(s.Ctx.Device, s.At.Site)
	if axis.Dates || (axis.Names == nil && (axis != s.barAxis || s.hasCurves)) {
		if days := s.asDates(coded.Words, axis.Dates); days != nil {
			axis.Dates = true
			return coded.Look(s.Ctx.Device, s.At.Site, s.Precise(days).Array())
		}
	}
	if len(axis.Names)+len(coded.Words) > mostNames {
		s.Fail("%d different strings are too many for an axis; number(...) or dates(...) reads text", len(coded.Words))
	}
	firsts, order := s.Numbers(s.Result(gpu.Extreme(s.Counting(coded.Codes.Size()), ops.Minimum, gpu.Reduction{By: coded.Codes}))), make([]int, len(coded.Words))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(firsts[i], firsts[j]) })
	places := make([]float64, len(order))
	for _, i := range order {
		places[i] = s.placeOf(axis, coded.Words[i])
	}
	return coded.Look(s.Ctx.Device, s.At.Site, s.Precise(places).Array())
}
