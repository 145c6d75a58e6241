package pictures

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/formats/calendar"
	"github.com/clrepl/clrepl/internal/plot"
	"github.com/clrepl/clrepl/kernels/ops"
)

// drawing is a figure in the making, for a target that can show only so much detail.
type drawing struct {
	plot.Figure
	detail        plot.Resolution
	width, height float64 // that a layer has asked for
	hasImage      bool
	places        map[*plot.Axis]map[string]int // of the names on each axis
}

// sketch is one layer of a drawing. The methods that are built-ins check their arguments, and give a function that adds the data.
type sketch struct {
	*builtin.Call
	*drawing
}

// mostNames is more than an axis can label.
const mostNames = 10_000

// readOptions lets a later layer override an earlier one.
func (s *sketch) readOptions() {
	s.Title = cmp.Or(optionalText(s.Call, "title"), s.Title)
	for i, axis := range []*plot.Axis{&s.X, &s.Y} {
		name := "xy"[i : i+1]
		axis.Label, axis.Log = cmp.Or(optionalText(s.Call, name+"label"), axis.Label), s.Flag("log"+name) || axis.Log
		axis.Dates = s.Flag(name+"dates") || axis.Dates
		if s.Has(name + "lim") {
			axis.Limits = s.limits(name+"lim", axis.Log)
		}
	}
	switch x := s.Arg("aspect"); {
	case x.Kind == value.StringKind && s.OneOf("aspect", "equal", "auto") == "auto":
		s.Aspect = plot.Stretched
	case x.Kind == value.StringKind:
		s.Aspect = 1
	case s.Has("aspect"):
		s.Aspect = s.Want("aspect", `"equal", "auto" or a number above 0`, x.Kind == value.NumberKind && x.Re > 0 && !math.IsInf(x.Re, 0)).Re
	}
	if s.Has("size") {
		s.width, s.height = pageSize(s.Call)
	}
}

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

func (s *sketch) note(format string, args ...any) {
	s.Ctx.Note(s.Signature.Name + ": " + fmt.Sprintf(format, args...))
}

// drawable accepts an array of real values.
func (s *sketch) drawable(name string, x value.Value) *graph.Array {
	switch {
	case x.Kind == value.TableKind:
		s.Fail("%s must be an array, not a table; choose a column, as in t.name or t[0]", name)
	case x.Kind != value.ArrayKind:
		s.Fail("%s must be an array, not %s", name, x.Describe())
	case x.Array().Type().IsComplex():
		s.Fail("%s is complex (%s); draw abs(z), real(z) or imag(z)", name, x.Array().Type())
	}
	return x.Array()
}

// coordinates turns text into dates, or into places on an axis in the order in which it first comes.
func (s *sketch) coordinates(axis *plot.Axis, x value.Value, mayBeDates bool) *graph.Array {
	coded, isText := value.AsCoded(s.Ctx.Device, s.At.Site, x)
	if !isText {
		return x.Array()
	}
	if coded.Codes.Size() == 0 {
		return coded.Codes
	}
	coded = coded.Used(s.Ctx.Device, s.At.Site)
	// A year or a month alone is a name.
	isShort := func(word string) bool { return word != "" && len(word) < len("1/1/2000") }
	if days, faults := calendar.Parse(coded.Words, ""); mayBeDates && errors.Join(faults...) == nil && !slices.ContainsFunc(coded.Words, isShort) {
		axis.Dates = true
		return coded.Look(s.Ctx.Device, s.At.Site, s.Precise(days).Array())
	}
	if len(axis.Names)+len(coded.Words) > mostNames {
		s.Fail("%d different strings are too many for an axis; number(...) or dates(...) reads text", len(coded.Words))
	}
	if s.places == nil {
		s.places = map[*plot.Axis]map[string]int{&s.X: {}, &s.Y: {}}
	}
	firsts, order := s.Numbers(s.Result(gpu.Extreme(s.Counting(coded.Codes.Size()), ops.Minimum, gpu.Reduction{By: coded.Codes}))), make([]int, len(coded.Words))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(firsts[i], firsts[j]) })
	places := make([]float64, len(order))
	for _, i := range order {
		if _, known := s.places[axis][coded.Words[i]]; !known {
			s.places[axis][coded.Words[i]], axis.Names = len(axis.Names), append(axis.Names, coded.Words[i])
		}
		places[i] = float64(s.places[axis][coded.Words[i]])
	}
	return coded.Look(s.Ctx.Device, s.At.Site, s.Precise(places).Array())
}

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

// looks reads color=, dash= and width=, each of which is one for all series or one for each.
func (s *sketch) looks(count int) []plot.Look {
	looks := make([]plot.Look, count)
	each := func(name string, set func(look *plot.Look, text string) error) {
		if s.Signature.Index(name) < 0 || !s.Has(name) || (name == "color" && s.isShaded()) {
			return
		}
		given := s.StringOrStrings(name)
		if len(given) != 1 && len(given) != count {
			s.Fail("%s has %d items, and there are %d series", name, len(given), count)
		}
		for i := range looks {
			s.Check(set(&looks[i], given[i%len(given)]))
		}
	}
	each("color", func(look *plot.Look, text string) (err error) {
		look.Colour, err = plot.ParseColour(text)
		return err
	})
	each("dash", func(look *plot.Look, text string) (err error) {
		look.Dashes, err = plot.ParseDashes(text)
		return err
	})
	const widest = 50
	for i := 0; i < count && s.Signature.Index("width") >= 0 && s.Has("width"); i++ {
		looks[i].Width = s.Want("width", fmt.Sprint("above 0 and at most ", widest), s.Real("width") > 0 && s.Real("width") <= widest).Re
	}
	return looks
}

// isShaded reports whether color= is a value for each point.
func (s *sketch) isShaded() bool {
	return s.Signature.Name == "scatter" && s.Arg("color").Kind == value.ArrayKind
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

func (s *sketch) noteUnloggable(axis string, arrays ...*graph.Array) {
	count := 0
	for _, a := range arrays {
		hidden := s.Apply(ops.LessEqual, s.floats(a), value.Number(0))
		count += int(s.Result(gpu.Sum(hidden.Array(), gpu.Reduction{Axis: graph.AllAxes})).Re)
	}
	if count > 0 {
		s.note("the log %s axis leaves out %s of 0 or less", axis, fault.Plural(count, "value"))
	}
}
