package eval_test

import (
	"errors"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// drawing is an interpreter whose output and cost a test can see.
type drawing struct {
	*eval.Interpreter
	t           *testing.T
	dev         *graph.Device
	text, notes strings.Builder
}

func newDrawing(t *testing.T, dev *graph.Device) *drawing {
	d := &drawing{t: t, dev: dev}
	var err error
	d.Interpreter, err = eval.New(eval.Options{OpenDevice: dev, Stdout: &d.text, Stderr: &d.notes})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d
}

// draw runs a program that may read back so many bytes, and gives its output.
func (d *drawing) draw(source string, mostBytes int64) string {
	d.t.Helper()
	d.text.Reset()
	d.notes.Reset()
	before := d.dev.Stats().BytesDown
	if err := d.Run(d.t.Context(), "t", source); err != nil {
		d.t.Fatal(err)
	}
	if read := d.dev.Stats().BytesDown - before; read > mostBytes {
		d.t.Errorf("%s read back %d bytes, more than %d", source, read, mostBytes)
	}
	return d.text.String()
}

// prepare makes variables on the host engine and copies them over, which builds no kernel.
func (d *drawing) prepare(source string, names ...string) {
	d.t.Helper()
	host, err := eval.New(eval.Options{Device: "host"})
	if err != nil {
		d.t.Fatal(err)
	}
	defer host.Close()
	if err := host.Run(d.t.Context(), "data", source); err != nil {
		d.t.Fatal(err)
	}
	for _, name := range names {
		values, shape, err := eval.Get[float64](host, name)
		err = errors.Join(err, eval.Set(d.Interpreter, name, values, shape...))
		if err != nil {
			d.t.Fatal(err)
		}
	}
}

// inFull draws every point of the variables x and y, with no reduction.
func (d *drawing) inFull(style plot.Style, log bool) string {
	d.t.Helper()
	fetch := func(name string) []float64 {
		values, _, err := eval.Get[float64](d.Interpreter, name)
		if err != nil {
			d.t.Fatal(err)
		}
		return values
	}
	figure := &plot.Figure{X: plot.Axis{Log: log}, Y: plot.Axis{Log: log}, Series: []plot.Series{{Style: style, X: fetch("x"), Y: fetch("y")}}}
	return plot.Terminal{Width: 80, Height: 24}.Draw(&plot.Sheet{Figures: []*plot.Figure{figure}, Columns: 1})
}

func brailleDots(text string) map[image.Point]bool {
	offsets := []image.Point{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}}
	dots := map[image.Point]bool{}
	for row, line := range strings.Split(text, "\n") {
		for column, r := range []rune(line) {
			for bit, offset := range offsets {
				if r>>8 == 0x28 && r&(1<<bit) != 0 {
					dots[image.Pt(2*column, 4*row).Add(offset)] = true
				}
			}
		}
	}
	return dots
}

// withinOneDot reports whether each dot of a has one of b on or beside it.
func withinOneDot(a, b string) bool {
	others := brailleDots(b)
	for dot := range brailleDots(a) {
		near := false
		for i := range 9 {
			near = near || others[dot.Add(image.Pt(i%3-1, i/3-1))]
		}
		if !near {
			return false
		}
	}
	return len(others) > 0
}

func TestReducedPicturesLookLikeFullOnes(t *testing.T) {
	const setUp = "seed(1); n = 200003; i = range(n); x = i; y = rand(n); y[77777] = 9; y[n - 1] = -4; "
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		gputest.SkipInSample(t, dev.Info())
		d := newDrawing(t, dev)
		for _, c := range []struct {
			data, call, note string
			style            plot.Style
		}{
			{data: "y[1e5:1.3e5] = nan; y[115000] = 5; y[5] = inf; y[1.9e5:] = nan", call: "plot(y)"},
			{data: "x = i^4", call: "plot(x, y)"},
			{data: "x = -i; x[1e5:] -= 3e5; x[77777] = nan", call: "plot(x, y)"},
			{data: "x = floor(i / 5000)", call: "plot(x, y)"},
			{data: "x = cos(i / 1e4); y = sin(i / 1.5e4)", call: "plot(x, y)"},
			{data: "x[5000] = 1.5e5; y[5000] = 6", call: "plot(x, y)"},
			{call: "plot(y, logx=true, logy=true)", note: "the log y axis leaves out 1 value of 0 or less"},
			{data: "x = randn(n)", call: "plot(x, y)", style: plot.Dots, note: "drawn as dots"},
			{data: "x = randn(n); y += x; x[3] = nan; y[4] = -inf", call: "scatter(x, y)", style: plot.Dots},
			{data: "x = 0 * i + 3", call: "scatter(x, y)", style: plot.Dots},
		} {
			d.prepare(setUp+c.data, "x", "y")
			got := d.draw(c.call, 250_000) // of 3,200,000
			if notes := d.notes.String(); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("%s; %s: noted %q, want %q", c.data, c.call, notes, c.note)
			}
			if want := d.inFull(c.style, strings.Contains(c.call, "log")); !withinOneDot(got, want) || !withinOneDot(want, got) {
				t.Errorf("%s; %s: got\n%swant\n%s", c.data, c.call, got, want)
			}
		}
	})
}

func TestASpikeInAHundredMillionPointsShowsAndNothingIsStored(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		got := newDrawing(t, dev).draw("plot(where(range(1e8) == 31415926, 8, 0))", 20_000)
		if top, _, _ := strings.Cut(got, "\n"); !strings.HasPrefix(top, "8 ┤"+strings.Repeat(" ", 23)) || len(brailleDots(top)) == 0 {
			t.Errorf("got\n%s", got)
		}
		if peak := dev.Stats().PeakBytes; peak > 1<<20 {
			t.Errorf("it took %d bytes of the device", peak)
		}
	})
}

func TestLargeImagesAndHistogramsAreReducedOnTheDevice(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		gputest.SkipInSample(t, dev.Info())
		d := newDrawing(t, dev)
		// The sides are no multiples of the blocks', and what is left over is all of the bright edges.
		d.prepare("m = zeros(1000, 1009); m[944:, :] = 1; m[:, 1001:] = 1; m[:300, :300] = nan; m[500, 500] = nan", "m")
		lines := strings.Split(d.draw("image(m)", 6000), "\n")
		area := func(row int) string { return strings.TrimLeft(strings.TrimLeft(lines[row], " 0123456789"), "│┤") }
		if !strings.HasPrefix(area(0), "         ") || strings.Trim(area(16), "@") != "" ||
			strings.Trim(area(8), ".") == "" || strings.Count(area(8), ".") != len(area(8))-1 {
			t.Errorf("got\n%s", strings.Join(lines, "\n"))
		}
		d.draw("hist(m, 10)", 100)
	})
}

func TestPictureFilesAreWholeOrUntouched(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		t.Chdir(t.TempDir())
		d := newDrawing(t, dev)
		d.prepare("y = range(1e6)", "y")
		for name, start := range map[string]string{"p.png": "\x89PNG", "p.svg": "<svg", "p.pdf": "%PDF"} {
			if shown := d.draw(`plot(y, file="`+name+`")`, 100_000); shown != "" {
				t.Errorf("it also showed %s", shown)
			}
			if d.Run(t.Context(), "t", `plot([1i], file="`+name+`")`) == nil {
				t.Error("complex values were drawn")
			}
			if data, err := os.ReadFile(name); err != nil || !strings.HasPrefix(string(data), start) {
				t.Errorf("%s starts with %.10q, %v", name, data, err)
			}
		}
		if entries, _ := os.ReadDir("."); len(entries) != 3 {
			t.Errorf("the folder holds %v", entries)
		}
	})
}
