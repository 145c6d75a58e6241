package plot

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/plot/canvas"
	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// record is a canvas that keeps where things were drawn.
type record struct {
	canvas.Canvas
	face            *typeset.Face
	texts           map[string]box
	frames, legends []box
	bars            []box
}

func (r *record) Fill(b box, colour color.NRGBA) {
	if colour != rgb(paperColour) {
		r.bars = append(r.bars, b)
	}
}

func (r *record) Polygons(shapes [][]point, with canvas.Paint) {
	if with.Edge == rgb(frameColour) {
		r.frames = append(r.frames, canvas.BoxAround(shapes[0]))
	} else if with.Fill == rgb(paperColour) {
		r.legends = append(r.legends, canvas.BoxAround(shapes[0]))
	}
}

func (r *record) Text(l canvas.Label) {
	width := r.face.Width(l.Line) * l.Size
	corners := rect(-l.Anchor*width, -0.76*l.Size, (1-l.Anchor)*width, 0.2*l.Size).Corners()
	for i, corner := range corners {
		corners[i] = l.At.Plus(corner.Turned(-l.Angle), 1)
	}
	r.texts[l.Line.Plain] = canvas.BoxAround(corners)
}

func recorded(t *testing.T, s *Sheet) *record {
	t.Helper()
	face, err := typeset.NewFace()
	if err != nil {
		t.Fatal(err)
	}
	r := &record{Canvas: canvas.NewSVG(face, 1, 1), face: face, texts: map[string]box{}}
	s.drawOn(r, face)
	return r
}

func overlaps(a, b box) bool {
	const slack = 1e-6
	return a.Left+slack < b.Right && b.Left+slack < a.Right && a.Top+slack < b.Bottom && b.Top+slack < a.Bottom
}

func line(label string, ys ...float64) Series {
	s := Series{Label: label, Y: ys}
	for i := range ys {
		s.X = append(s.X, float64(i))
	}
	return s
}

func TestALegendAvoidsTheData(t *testing.T) {
	for want, ys := range map[string][]float64{"upper right": {1, 0}, "upper left": {0, 1}, "lower right": {1, 0, 1, 1, 1}, "above": slices.Repeat([]float64{0, 1}, 30)} {
		r := recorded(t, alone(&Figure{Series: []Series{line("the label", ys...)}}))
		text, frame := r.texts["the label"], r.frames[0]
		got := map[bool]string{true: "upper", false: "lower"}[text.Top < frame.Top+frame.Height()/2] +
			map[bool]string{true: " left", false: " right"}[text.Left < frame.Left+frame.Width()/2]
		if text.Bottom < frame.Top {
			got = "above"
		}
		if got != want {
			t.Errorf("for %v it is %s, want %s", ys, got, want)
		}
	}
	if r := recorded(t, alone(&Figure{Legend: NoLegend, Series: []Series{line("the label", 0, 1)}})); len(r.legends) > 0 {
		t.Error("a legend was drawn where none was wanted")
	}
}

func TestFramesLineUpAndNoTextIsClippedOrCovered(t *testing.T) {
	sheet := &Sheet{Title: "All", Columns: 2, Lettered: true, Paper: Paper{Width: 480, Height: 340, ForPrint: true}, Figures: []*Figure{
		{Title: "First", Y: Axis{Label: "wide numbers"}, Series: []Series{line("", -123456, 1e5)}},
		{X: Axis{Label: "$t$ (s)"}, Legend: legendOutside, Series: []Series{line("beside", 0, 1)}},
		{X: Axis{Names: []string{"a rather long name", "another long name", "yet one more"}}, Series: []Series{line("", 1, 2, 3)}},
		{Y: Axis{Label: "crowded", Log: true}, Series: []Series{line("on top", slices.Repeat([]float64{1e-9, 1}, 30)...)}},
	}}
	r := recorded(t, sheet)
	a, b, c, d := r.frames[0], r.frames[1], r.frames[2], r.frames[3]
	for _, gap := range []float64{a.Left - c.Left, a.Right - c.Right, b.Left - d.Left, a.Top - b.Top, c.Top - d.Top, c.Bottom - d.Bottom, a.Width() - d.Width(), a.Height() - d.Height()} {
		if math.Abs(gap) > 1e-9 {
			t.Errorf("the frames are %v", r.frames)
		}
	}
	for text, at := range r.texts {
		if at.Left < 0 || at.Top < 0 || at.Right > 480 || at.Bottom > 340 || slices.ContainsFunc(r.frames, func(frame box) bool { return overlaps(at, frame) }) {
			t.Errorf("%q lies at %v", text, at)
		}
	}
	var edges []int
	for row := range strings.Lines(Terminal{Width: 80, Height: 24}.Draw(sheet)) {
		if before, _, found := strings.Cut(row, "└"); found {
			edges = append(edges, len(before))
		}
	}
	if len(edges) != 2 || edges[0] != edges[1] {
		t.Errorf("in a terminal the frames start at %v", edges)
	}
}

func TestYearsHaveWholeTicks(t *testing.T) {
	for _, series := range [][]Series{
		{{X: []float64{2020, 2021, 2022}, Y: []float64{1, 2, 3}}},
		{{X: []float64{2019.9, 2021.2, 2022.3}, Y: []float64{1, 2, 3}}},
	} {
		var got []string
		for _, tick := range (&Figure{Series: series}).view(dataMargin).x.ticks(11) {
			got = append(got, tick.label)
		}
		if strings.Join(got, " ") != "2020 2021 2022" {
			t.Errorf("%v has the ticks %v", series[0].X, got)
		}
	}
}

func TestLayeredBarsStandApartAndKeepTheirNames(t *testing.T) {
	names := strings.Fields("January February March April May June July August September October November December")
	bars := line("", slices.Repeat([]float64{1}, len(names))...)
	bars.Style = Columns
	f := &Figure{X: Axis{Names: names}, Series: []Series{bars, bars}}
	f.SetSideBySide()
	sheet := alone(f)
	sheet.Paper = Paper{Width: 240, Height: 170, ForPrint: true}
	r, text := recorded(t, sheet), Terminal{Width: 80, Height: 24}.Draw(sheet)
	for i, bar := range r.bars {
		if len(r.bars) != 2*len(names) || slices.ContainsFunc(r.bars[:i], func(other box) bool { return overlaps(bar, other) }) {
			t.Fatalf("the bars are %v", r.bars)
		}
	}
	for _, name := range names {
		if _, inFile := r.texts[name]; !inFile || !strings.Contains(text, name) {
			t.Errorf("%s is missing from %v or from\n%s", name, r.texts, text)
		}
	}
}

func TestEachFormatHasThePhysicalSize(t *testing.T) {
	sheet := alone(&Figure{Title: `$\alpha^2$`, Series: []Series{line("", 0, 1)}})
	sheet.Paper = Paper{Width: 3 * PointsPerInch, Height: 2.5 * PointsPerInch, DPI: 300}
	files := map[string][]byte{}
	for _, extension := range []string{".png", ".svg", ".pdf"} {
		var data bytes.Buffer
		if err := (File{extension}).Draw(&data, sheet); err != nil {
			t.Fatal(err)
		}
		files[extension] = data.Bytes()
	}
	m, err := png.Decode(bytes.NewReader(files[".png"]))
	if err != nil || m.Bounds() != image.Rect(0, 0, 900, 750) || binary.BigEndian.Uint32(chunkContents(files[".png"], "pHYs")) != 11811 {
		t.Errorf("the PNG has the wrong size or density: %v", err)
	}
	if !bytes.Contains(files[".svg"], []byte(`width="216pt" height="180pt"`)) || !bytes.Contains(files[".svg"], []byte(">α</tspan>")) {
		t.Errorf("the SVG is %s", files[".svg"])
	}
	if pdf := files[".pdf"]; !regexp.MustCompile(`(?s)/FontFile2.*/ToUnicode.*/MediaBox \[0 0 216 180\]`).Match(pdf) || len(pdf) > 15_000 {
		t.Errorf("the PDF has %d bytes, or the wrong size, or no font", len(pdf))
	}
	sheet.DPI = 1e4
	if err := (File{".png"}).Draw(io.Discard, sheet); err == nil {
		t.Error("750 million pixels were drawn")
	}
}

func TestTransparentDotsAreDarkerWhereTheyOverlap(t *testing.T) {
	look := Look{Colour: rgb(0xff0000), Transparency: 0.5}
	for _, look.Marker = range []Marker{circle, circle + 1} {
		m := decoded(t, &Figure{X: Axis{Grid: NoGrid}, Y: Axis{Grid: NoGrid}, Series: []Series{{Style: Dots, X: []float64{0, 1, 1}, Y: []float64{0, 1, 1}, Look: look}}})
		once, twice := runsOf(m, rgb(0xff7f7f)), runsOf(m, rgb(0xff3f3f))
		if len(once) == 0 || len(twice) == 0 || twice[0].Min.X < m.Bounds().Dx()/2 {
			t.Errorf("found single dots at %v and double ones at %v", once, twice)
		}
	}
}

func TestABandHasTheColourOfItsLine(t *testing.T) {
	band, curve, dots := Series{Style: Band}, Series{}, Series{Style: Dots}
	for want, series := range map[string][]Series{"011": {dots, curve, band}, "0011": {band, curve, band, curve}, "00111": {curve, band, curve, band, band}, "01": {band, band}} {
		for i, colour := range (&Figure{Series: series}).colours() {
			if colour != seriesColour(int(want[i]-'0')) {
				t.Errorf("series %d of %s has %v", i, want, colour)
			}
		}
	}
}

func TestAFrameFollowsTheImageBesideIt(t *testing.T) {
	square := &Image{Grid: Grid{Columns: 1, Rows: 1, Cells: []float64{0}, X: Interval{0, 1}, Y: Interval{0, 1}}, Scale: Scale{Values: Interval{0, 1}}}
	r := recorded(t, &Sheet{Columns: 2, Paper: Paper{Width: 600, Height: 350}, Figures: []*Figure{{Image: square}, {Series: []Series{line("", 0, 1)}}}})
	if a, b := r.frames[0], r.frames[2]; math.Abs(a.Top-b.Top)+math.Abs(a.Bottom-b.Bottom)+math.Abs(a.Width()-a.Height()) > 1e-9 {
		t.Errorf("the frames are %v", r.frames)
	}
}

func TestALongLabelTakesTwoLines(t *testing.T) {
	sheet := alone(&Figure{Y: Axis{Label: "the mean rate of reaction over $x_i^2$ in all the tubes"}, Series: []Series{line("", 0, 1)}})
	sheet.Paper = Paper{Width: 240, Height: 170, ForPrint: true}
	r := recorded(t, sheet)
	first, second := r.texts["the mean rate of reaction"], r.texts["over xi2 in all the tubes"]
	if !(0 < first.Left && first.Right < second.Left && second.Right < r.texts["0"].Left) {
		t.Errorf("the texts are %v", r.texts)
	}
}
