package library

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/files"
	"github.com/clrepl/clrepl/internal/ops"
	"github.com/clrepl/clrepl/internal/plot"
)

const (
	// mostSeries is more than a legend can tell apart. Beyond it a matrix is probably on its side.
	mostSeries = 32
	// mostBins is already several to each pixel.
	mostBins = 10_000
)

func pictureBuiltins() []Builtin {
	const keywords = "file?, title?, xlabel?, ylabel?, labels?, logx = false, logy = false"
	return inGroup("Pictures", []Builtin{{
		Name: "plot", params: "x, ys..., " + keywords, run: picture((*sketch).lines),
		Help:    "draws plot(y) or plot(x, y1, y2, ...) as lines, in the terminal or in a .png, .svg or .pdf file",
		Example: `x = linspace(0, 7, 200); plot(x, sin(x), cos(x), labels=["sin", "cos"])`,
	}, {
		Name: "scatter", params: "x, ys..., " + keywords, run: picture((*sketch).dots),
		Help:    "draws a dot at each point of scatter(x, y); a file shades a crowd of them by its density",
		Example: `k = range(200); scatter(sqrt(k) * cos(2.4 * k), sqrt(k) * sin(2.4 * k))`,
	}, {
		Name: "hist", params: "x, bins = 40, *, " + keywords, run: picture((*sketch).bars),
		Help: "draws how many elements fall in each of equal bins", Example: `seed(1); hist(randn(1e4), title="normal")`,
	}, {
		Name: "image", params: "m, *, " + keywords, run: picture((*sketch).image),
		Help:    "draws a matrix as shades, with row 0 on top",
		Example: "x = linspace(-2, 2, 50); image(exp(-x^2 - reshape(x, 50, 1)^2))",
	}})
}

// sketch is a figure in the making, for a target that can show only so much detail.
type sketch struct {
	*Call
	plot.Figure
	detail plot.Resolution
}

// picture makes a built-in from a function that puts data in a figure.
func picture(fill func(*sketch)) func(*Call) value.Value {
	return func(c *Call) value.Value {
		optional := func(name string) string {
			if !c.has(name) {
				return ""
			}
			return c.text(name)
		}
		s := &sketch{Call: c, Figure: plot.Figure{
			Title: optional("title"), XLabel: optional("xlabel"), YLabel: optional("ylabel"),
			LogX: c.flag("logx"), LogY: c.flag("logy"),
		}}
		if !c.has("file") {
			terminal := terminalOf(c.ctx.Stdout)
			s.detail = terminal.Resolution()
			fill(s)
			c.ctx.Print(c.at.Site, terminal.Draw(&s.Figure))
			return value.Nothing()
		}
		path := c.text("file")
		file, err := plot.FileFor(path)
		if err != nil {
			c.fail("%s: %w", path, err)
		}
		s.detail = file.Resolution()
		fill(s)
		c.checkFile(path)(files.Write(c.ctx.Program.RunContext(), path, func(w io.Writer) error { return file.Draw(w, &s.Figure) }))
		return value.Nothing()
	}
}

// terminalOf describes the window behind w. Anything else gets plain text of the classic size.
func terminalOf(w io.Writer) plot.Terminal {
	t := plot.Terminal{Width: 80, Height: 24}
	if fd, ok := terminalFile(w); ok {
		t.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, height, err := term.GetSize(fd); err == nil && width > 0 {
			t.Width, t.Height = width, height
		}
	}
	return t
}

func (s *sketch) note(format string, args ...any) {
	s.ctx.Note(s.signature.Name + ": " + fmt.Sprintf(format, args...))
}

// drawable accepts an array of real values.
func (s *sketch) drawable(name string, x value.Value) *gpu.Array {
	switch {
	case x.Kind == value.TableKind:
		s.fail("%s must be an array, not a table; choose a column, as in t.name or t[0]", name)
	case x.Kind != value.ArrayKind:
		s.fail("%s must be an array, not %s", name, x.Describe())
	case x.Array().Type().IsComplex():
		s.fail("%s is complex (%s); draw abs(z), real(z) or imag(z)", name, x.Array().Type())
	}
	return x.Array()
}

// series reads the arguments as (y) or (x, y1, y2, ...), where a matrix is one y for each column.
// In the first form x is nil.
func (s *sketch) series() (x *gpu.Array, ys []*gpu.Array) {
	given := s.rest
	if len(given) == 0 {
		given = []value.Value{s.arg("x")}
	} else if x = s.drawable("x", s.arg("x")); x.Rank() != 1 {
		s.fail("x must be a vector, not %s", s.arg("x").Describe())
	}
	for _, argument := range given {
		y := s.drawable("y", argument)
		switch {
		case y.Rank() > 2:
			s.fail("y must be a vector or a matrix, not %s", argument.Describe())
		case x != nil && x.Size() != y.Dim(0):
			s.fail("x has length %d and y has length %d; they must be equal", x.Size(), y.Dim(0))
		case y.Rank() == 1:
			ys = append(ys, y)
		case y.Dim(1) > mostSeries:
			s.fail("each column is a series, and %d are more than %d; try transpose(m) or image(m)", y.Dim(1), mostSeries)
		default:
			for column := range y.Dim(1) {
				ys = append(ys, s.must(y.Slice(spanOf(0, y.Dim(0)), gpu.Range{Start: column, Count: 1, Step: 1, Drop: true})))
			}
		}
	}
	if len(ys) > mostSeries {
		s.fail("%d series are more than the limit of %d", len(ys), mostSeries)
	}
	return x, ys
}

// labels gives one for each series. Several series without labels get numbers.
func (s *sketch) labels(count int) []string {
	var labels []string
	switch given := s.arg("labels"); given.Kind {
	case value.StringKind:
		labels = []string{given.Text()}
	case value.ListKind:
		labels = s.strings("labels")
	default:
		s.want("labels", `a list of strings, such as ["a", "b"]`, !s.has("labels"))
		labels = make([]string, count)
		for i := 0; i < count && count > 1; i++ {
			labels[i] = fmt.Sprint("y", i+1)
		}
	}
	if len(labels) != count {
		s.fail("found %s for %d series", fault.Plural(len(labels), "label"), count)
	}
	return labels
}

func (s *sketch) lines() { s.addSeries(s.line) }

func (s *sketch) dots() {
	if len(s.rest) == 0 {
		s.fail("give both coordinates, as in scatter(x, y)")
	}
	s.addSeries(s.cloud)
}

func (s *sketch) addSeries(reduce func(x, y *gpu.Array) plot.Series) {
	x, ys := s.series()
	labels := s.labels(len(ys))
	if s.LogX && x != nil {
		s.noteUnloggable("x", x)
	} else if s.LogX {
		s.note("x counts from 0, so the log axis leaves out the first point")
	}
	if s.LogY {
		s.noteUnloggable("y", ys...)
	}
	for i, y := range ys {
		checkpoint := s.ctx.Graph().Checkpoint()
		series := reduce(x, y)
		series.Label = labels[i]
		s.Series = append(s.Series, series)
		s.ctx.Graph().ReleaseSince(checkpoint)
	}
}

func (s *sketch) noteUnloggable(axis string, arrays ...*gpu.Array) {
	count := 0
	for _, a := range arrays {
		hidden := s.apply(ops.LessEqual, s.floats(a), value.Number(0))
		count += int(s.result(hidden.Array().Sum(gpu.Reduction{Axis: gpu.AllAxes})).Re)
	}
	if count > 0 {
		s.note("the log %s axis leaves out %s of 0 or less", axis, fault.Plural(count, "value"))
	}
}

func (s *sketch) bars() {
	x, bins := s.drawable("x", s.arg("x")), s.whole("bins")
	s.want("bins", fmt.Sprint("from 1 to ", mostBins), 1 <= bins && bins <= mostBins)
	label := s.labels(1)[0]
	if s.LogX {
		s.noteUnloggable("x", x)
	}
	s.Series = []plot.Series{{Label: label, Style: plot.Bars, Counts: s.binned(x, bins)}}
}

func (s *sketch) image() {
	m := s.drawable("m", s.arg("m"))
	s.want("m", "a matrix", m.Rank() == 2)
	if s.LogX || s.LogY {
		s.fail("the axes count columns and rows, so they cannot be logarithmic; image(log10(m)) shades by the logarithm")
	}
	label := s.labels(1)[0]
	s.Image = s.shrunk(m)
	s.Image.Label = label
}
