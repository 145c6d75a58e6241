package pictures

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
	"github.com/clrepl/clrepl/kernels/ops"
)

// drawing is a figure in the making, for a target that can show only so much detail.
type drawing struct {
	plot.Figure
	detail   plot.Resolution
	paper    plot.Paper // that the layers have asked for
	hasImage bool
	places   map[*plot.Axis]map[string]int // of the names on each axis
	// barAxis is the one along which bars or boxes stand. Unless a curve shares it, its text stays as it was typed.
	barAxis   *plot.Axis
	hasCurves bool
	// tickTexts place the ticks that were given as text, once the layers have shown what is on the axes.
	tickTexts map[*plot.Axis]func()
}

// sketch is one layer of a drawing. The methods that are built-ins check their arguments, and give a function that adds the data.
type sketch struct {
	*builtin.Call
	*drawing
}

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
		s.readTicks(name, axis)
	}
	s.readGrid()
	s.readLegend()
	s.paper = readPaper(s.Call, s.paper)
	switch x := s.Arg("aspect"); {
	case x.Kind == value.StringKind && s.OneOf("aspect", "equal", "auto") == "auto":
		s.Aspect = plot.Stretched
	case x.Kind == value.StringKind:
		s.Aspect = 1
	case s.Has("aspect"):
		s.Aspect = s.Want("aspect", `"equal", "auto" or a number above 0`, x.Kind == value.NumberKind && x.Re > 0 && !math.IsInf(x.Re, 0)).Re
	}
}

// given is Has, for a parameter that not every kind of layer has.
func (s *sketch) given(name string) bool { return s.Signature.Index(name) >= 0 && s.Has(name) }

func (s *sketch) readGrid() {
	if !s.Has("grid") {
		return
	}
	x, axes := s.Arg("grid"), ""
	switch {
	case x.Kind == value.BoolKind && x.Re != 0, x.Kind == value.StringKind && x.Text() == "both":
		axes = "xy"
	case x.Kind != value.BoolKind:
		axes = s.Want("grid", `true, false, "x" or "y"`, x.Kind == value.StringKind && (x.Text() == "x" || x.Text() == "y")).Text()
	}
	for name, axis := range map[string]*plot.Axis{"x": &s.X, "y": &s.Y} {
		axis.Grid = plot.NoGrid
		if strings.Contains(axes, name) {
			axis.Grid = plot.FullGrid
		}
	}
}

func (s *sketch) readLegend() {
	switch x := s.Arg("legend"); {
	case x.Kind == value.StringKind:
		var err error
		s.Legend, err = plot.ParseLegend(x.Text())
		s.Check(err)
	case x.Kind == value.BoolKind && x.Re == 0:
		s.Legend = plot.NoLegend
	case x.Kind == value.BoolKind:
		s.Legend = ""
	default:
		s.Want("legend", `a place such as "upper left", or false (labels= gives its text)`, !s.Has("legend"))
	}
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

// noteUnloggable tells what a log axis leaves out.
func (s *sketch) noteUnloggable(axis *plot.Axis, arrays ...*graph.Array) {
	if !axis.Log {
		return
	}
	name, count := "x", 0
	if axis == &s.Y {
		name = "y"
	}
	for _, a := range arrays {
		hidden := s.Apply(ops.LessEqual, s.floats(a), value.Number(0))
		count += int(s.Result(gpu.Sum(hidden.Array(), gpu.Reduction{Axis: graph.AllAxes})).Re)
	}
	if count > 0 {
		s.note("the log %s axis leaves out %s of 0 or less", name, fault.Plural(count, "value"))
	}
}
