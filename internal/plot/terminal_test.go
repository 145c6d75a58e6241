package plot

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/plaintext"
)

// awkwardFigures has each style over each pair of extreme values, on plain and log axes.
func awkwardFigures() []*Figure {
	values := []float64{0, -1, 1, 1 + 1e-15, 5e-324, 1e-310, 1e300, math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.NaN()}
	long := strings.Repeat("long\n\x1b[2J ", 30)
	figures := []*Figure{{}, {Image: &Image{Scale: Scale{Values: NoInterval()}}}, {Series: []Series{{Style: Bars}}}}
	for i, a := range values {
		for _, b := range values[i:] {
			pair := []float64{a, b}
			for _, log := range []bool{false, true} {
				figures = append(figures, &Figure{X: Axis{Log: log, Label: long}, Y: Axis{Log: log, Label: long}, Title: long, Series: []Series{
					{Label: long, X: pair, Y: pair}, {Label: "dots", Style: Dots, X: pair, Y: pair},
				}})
			}
			for _, turned := range []bool{false, true} {
				figures = append(figures, &Figure{Y: Axis{Log: turned}, X: Axis{Ticks: pair}, Series: []Series{
					{Style: Band, X: pair, Y: pair, Bases: []float64{b, a}}, {Style: Rules, Y: pair, Turned: turned},
					{Style: Arrows, X: pair, Y: pair, ToX: []float64{b, b}, ToY: []float64{b, a}},
					{Style: Notes, X: pair, Y: pair, ToX: []float64{b, b}, ToY: pair, Texts: []string{long, "波"}},
					{Style: Columns, X: pair, Y: pair, Breadth: 1, Turned: turned},
					{Style: Boxes, X: []float64{0}, Y: pair[:1], Breadth: 1, Turned: turned, Boxes: []Box{{a, a, b, b, pair}}},
				}})
			}
			mesh := Surface{Size{2, 2}, []float64{a, b, a, b}, []float64{0, 0, 1, 1}, []float64{a, b, b, a}}
			figures = append(figures, &Figure{Relief: &Relief{Surface: mesh, Scale: Scale{Values: Covering(pair)}, Elevation: 9 * float64(i), Azimuth: 45 * float64(i)}})
			span := (Interval{min(a, b), max(a, b)})
			if !math.IsNaN(a*0 + b*0) {
				grid := Grid{Columns: 2, Rows: 1, Cells: []float64{0, 1}, X: span, Y: span}
				image := &Image{Grid: grid, Scale: Scale{Values: span, Label: long}}
				image.X, image.Y = Interval{-0.5, 1.5}, Interval{-0.5, 0.5}
				figures = append(figures, &Figure{Image: image},
					&Figure{Series: []Series{{Style: Bars, Counts: grid}}}, &Figure{Series: []Series{{Style: Density, Counts: grid}}})
			}
		}
	}
	return figures
}

func TestAnyDataFitsTheTerminal(t *testing.T) {
	colourCode := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, terminal := range []Terminal{{80, 24, false}, {40, 10, true}, {300, 100, true}} {
		for _, f := range awkwardFigures() {
			text := terminal.Draw(alone(f))
			if terminal.Colour {
				text = colourCode.ReplaceAllString(text, "")
			}
			if strings.Contains(text, "\x1b") || strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
				t.Fatalf("%+v drew %q", f, text)
			}
			for line := range strings.Lines(text) {
				if plaintext.Width(line) > terminal.Width {
					t.Fatalf("a line is wider than %d in\n%s", terminal.Width, text)
				}
			}
		}
	}
}

func TestATinyTerminalStillGetsAxes(t *testing.T) {
	for _, f := range awkwardFigures() {
		if text := (Terminal{Width: 1}).Draw(alone(f)); f.Relief == nil && !strings.Contains(text, "└") {
			t.Fatalf("%+v drew %q", f, text)
		}
	}
}

func TestTerminalPictures(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		figure Figure
		want   string
	}{
		"a gap, a lone point and a second series": {Figure{Title: "T", X: Axis{Label: "x"}, Y: Axis{Label: "y"}, Series: []Series{
			{Label: "a", X: []float64{0, 1, 2, 3, 4}, Y: []float64{0, 0, nan, 0, nan}},
			{Label: "b", X: []float64{0, 4}, Y: []float64{1, 1}},
		}}, `
           T
y
1 ┤++++++++++++++++++
  │
  │
0 ┤⣀⣀⣀⣀⣀        ⡀
  └┬────────┬───────┬
   0        2       4
           x
   ⠒⠒ a  ++ b
`},
		"bars, the least of which still shows": {Figure{Series: []Series{
			{Style: Bars, Counts: Grid{Columns: 4, Rows: 1, Cells: []float64{1, 0, 100, 50}, X: Interval{0, 4}}},
		}}, `
100 ┤        ████
    │        ████
    │        ████████
  0 ┤▁▁▁▁    ████████
    └┬───────┬──────┬
     0       2      4
`},
		"an image with row 0 on top": {Figure{Image: &Image{Scale: Scale{Values: Interval{3, 7}}, Grid: Grid{
			Columns: 2, Rows: 2, Cells: []float64{0, 0.5, nan, 1}, X: Interval{-0.5, 1.5}, Y: Interval{-0.5, 1.5},
		}}}, `
  │....++++
0 ┤....++++
  │    @@@@
1 ┤    @@@@
  └──┬───┬─
     0   1
   3
   ..::--==++**##%%@@
   7
`},
	} {
		if got := "\n" + (Terminal{Width: 22}).Draw(alone(&c.figure)); got != c.want {
			t.Errorf("%s: got%swant%s", name, got, c.want)
		}
	}
}

func alone(f *Figure) *Sheet { return &Sheet{Figures: []*Figure{f}, Columns: 1} }
