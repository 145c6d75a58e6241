package pictures

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the layers that help to read others: bands, lines across the picture, and notes.

// mostGuides is more lines or notes than can be read.
const mostGuides = 10_000

// commonLength checks arguments that are each one value or a vector of them, and gives the length that the vectors share.
func (s *sketch) commonLength(names ...string) int {
	count, source := 1, ""
	for _, name := range names {
		x := s.Arg(name)
		if x.Kind == value.StringKind || (x.IsScalar() && !value.TypeOf(x).IsComplex()) {
			continue
		}
		s.Want(name, "a real number or a vector", x.IsText() || (!x.IsScalar() && s.drawable(name, x).Rank() == 1))
		length, _ := x.Length()
		if source != "" && length != count {
			s.Fail("%s has length %d and %s has length %d; they must be equal", source, count, name, length)
		}
		count, source = length, name
	}
	return count
}

// onAxis gives so many coordinates. A number keeps all its digits, whatever the default float is.
func (s *sketch) onAxis(axis *plot.Axis, x value.Value, count int) *graph.Array {
	if x.IsScalar() {
		x = s.Precise([]float64{x.Re})
	}
	return s.Broadcast(s.coordinates(axis, x), count)
}

func (s *sketch) band() func() {
	const defaultTransparency = 0.75
	s.Want("x", "a vector", s.Arg("x").Kind != value.StringKind && !s.Arg("x").IsScalar())
	count := s.commonLength("x", "lower", "upper")
	series := plot.Series{Style: plot.Band, Label: s.labels(1)[0], Look: s.looks(1)[0]}
	if !s.Has("alpha") {
		series.Transparency = defaultTransparency
	}
	return func() {
		x, lower, upper := s.onAxis(&s.X, s.Arg("x"), count), s.onAxis(&s.Y, s.Arg("lower"), count), s.onAxis(&s.Y, s.Arg("upper"), count)
		s.noteUnloggable(&s.X, x)
		rest := spanOf(0, count)
		if count > mostPoints {
			rest = s.addEnvelope(&series, x, lower, upper)
		}
		if rest.Count > 0 {
			series.X, series.Bases, series.Y = append(series.X, s.fetch(x, rest)...), append(series.Bases, s.fetch(lower, rest)...), append(series.Y, s.fetch(upper, rest)...)
		}
		s.Series = append(s.Series, series)
	}
}

// addEnvelope gives each block of consecutive points of a long band its least and greatest edge. It gives the points left over.
func (s *sketch) addEnvelope(series *plot.Series, x, lower, upper *graph.Array) (rest graph.Range) {
	const mostBlocks = mostPoints / 4
	size := (x.Size() + mostBlocks - 1) / mostBlocks
	blocks := x.Size() / size
	inRows := func(a *graph.Array) value.Value {
		return s.floats(s.Must(s.Must(a.Slice(spanOf(0, blocks*size))).Reshape(blocks, size)))
	}
	a, b := inRows(lower), inRows(upper)
	shown := s.Apply(ops.And, s.Apply(ops.Equal, a, a), s.Apply(ops.Equal, b, b))
	least, _ := s.extremes(s.Apply(ops.Minimum, a, b), shown, 1)
	_, greatest := s.extremes(s.Apply(ops.Maximum, a, b), shown, 1)
	lows, highs := s.fetch(least.Array()), s.fetch(greatest.Array())
	firsts, lasts := s.fetch(x, graph.Range{Count: blocks, Step: size}), s.fetch(x, graph.Range{Start: size - 1, Count: blocks, Step: size})
	for i, low := range lows {
		if low > highs[i] {
			low = math.NaN()
		}
		series.X, series.Bases, series.Y = append(series.X, firsts[i], lasts[i]), append(series.Bases, low, low), append(series.Y, highs[i], highs[i])
	}
	return spanOf(blocks*size, x.Size()%size)
}

func (s *sketch) fewGuides(names ...string) int {
	count := s.commonLength(names...)
	if count > mostGuides {
		s.Fail("%d are more than the limit of %d", count, mostGuides)
	}
	return count
}

func (s *sketch) rules() func() {
	name, axis := "y", &s.Y
	if s.Signature.Name == "vline" {
		name, axis = "x", &s.X
	}
	count := s.fewGuides(name)
	series := plot.Series{Style: plot.Rules, Turned: axis == &s.X, Label: s.labels(1)[0], Look: s.looks(1)[0]}
	return func() {
		places := s.onAxis(axis, s.Arg(name), count)
		s.noteUnloggable(axis, places)
		series.Y = s.fetch(places)
		s.Series = append(s.Series, series)
	}
}

func (s *sketch) notes() func() {
	if s.Arg("text").IsNumeric() && s.Arg("y").Kind == value.StringKind {
		s.Fail(`the text comes first, as in annotate("peak", x, y)`)
	}
	count := s.fewGuides("text", "x", "y")
	series := plot.Series{Style: plot.Notes, Look: s.looks(1)[0]}
	series.Anchor = map[string]float64{"left": 0, "center": 0.5, "right": 1}[s.OneOf("align", "left", "center", "right")]
	if s.Has("font_size") {
		series.Size = fontSize(s.Call)
	}
	if text := s.Arg("text"); text.Kind == value.StringKind || text.IsScalar() {
		series.Texts = slices.Repeat([]string{s.Builtin("str", nil, text).Text()}, count)
	} else {
		series.Texts = s.names("text", text)
	}
	at := s.readTextPlace()
	return func() {
		series.X, series.Y = s.fetch(s.onAxis(&s.X, s.Arg("x"), count)), s.fetch(s.onAxis(&s.Y, s.Arg("y"), count))
		if at != nil {
			series.ToX, series.ToY = series.X, series.Y
			series.X, series.Y = s.fetch(s.onAxis(&s.X, at[0], count)), s.fetch(s.onAxis(&s.Y, at[1], count))
		}
		s.Series = append(s.Series, series)
	}
}

// readTextPlace gives the two items of at=, or nil. A list may hold a date or a name.
func (s *sketch) readTextPlace() []value.Value {
	if !s.Has("at") {
		return nil
	}
	const wanted = "[x, y]"
	x := s.Arg("at")
	if x.Kind != value.ListKind {
		place := reals(s.Call, "at", wanted, 2)
		return []value.Value{value.Number(place[0]), value.Number(place[1])}
	}
	isOdd := func(item value.Value) bool { return item.Kind != value.StringKind && item.Kind != value.NumberKind }
	s.Want("at", wanted, x.List().Len() == 2 && !slices.ContainsFunc(x.List().Items(s.At.Site), isOdd))
	return x.List().Items(s.At.Site)
}
