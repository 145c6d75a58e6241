package plot

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

func drawn(t *testing.T, path string, f *Figure) []byte {
	t.Helper()
	file, err := FileFor(path)
	if err != nil {
		t.Fatal(err)
	}
	var data bytes.Buffer
	if err := file.Draw(&data, alone(f)); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestSVGKeepsText(t *testing.T) {
	f := &Figure{Title: `a < b & "μ" 波`, X: Axis{Label: "time"}, Y: Axis{Label: "volts"}, Series: []Series{{Label: "one", X: []float64{0}, Y: []float64{1}}}}
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(drawn(t, "p.SVG", f), &svg); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{f.Title, "time", "volts", "one"} {
		if !slices.Contains(svg.Texts, want) {
			t.Errorf("%q is not among %q", want, svg.Texts)
		}
	}
}

func TestAnyDataStaysOnThePage(t *testing.T) {
	coordinates := regexp.MustCompile(`[M ](-?[0-9.]+|NaN|.Inf),(-?[0-9.]+|NaN|.Inf)| c?x="([^"]*)" c?y="([^"]*)"`)
	for _, f := range awkwardFigures() {
		for _, match := range coordinates.FindAllSubmatch(drawn(t, "p.svg", f), -1) {
			x, _ := strconv.ParseFloat(string(match[1])+string(match[3]), 64)
			y, _ := strconv.ParseFloat(string(match[2])+string(match[4]), 64)
			if !(0 <= x && x <= pageWidth && 0 <= y && y <= pageHeight) {
				t.Fatalf("%s is off the page for %.20v %.20v", match[0], f.Series, f.Image)
			}
		}
	}
}

func TestAnyDataMakesAPNG(t *testing.T) {
	for _, f := range awkwardFigures() {
		sheet := alone(f)
		sheet.Paper = Paper{Width: 100, Height: 100, DPI: 30}
		if err := (File{".png"}).Draw(io.Discard, sheet); err != nil {
			t.Fatal(err)
		}
	}
}

func decoded(t *testing.T, f *Figure) image.Image {
	t.Helper()
	m, err := png.Decode(bytes.NewReader(drawn(t, "p.png", f)))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// runsOf gives the least rectangle around each run of pixel columns that hold the colour.
func runsOf(m image.Image, colour color.NRGBA) (runs []image.Rectangle) {
	for x := range m.Bounds().Dx() {
		for y := range m.Bounds().Dy() {
			if color.NRGBAModel.Convert(m.At(x, y)) != colour {
				continue
			}
			pixel := image.Rect(x, y, x+1, y+1)
			if last := len(runs) - 1; last >= 0 && runs[last].Max.X >= x {
				runs[last] = runs[last].Union(pixel)
			} else {
				runs = append(runs, pixel)
			}
		}
	}
	return runs
}

func TestPNGShowsGapsLonePointsAndText(t *testing.T) {
	nan := math.NaN()
	m := decoded(t, &Figure{Title: "Title", Series: []Series{{X: []float64{0, 1, 2, 3}, Y: []float64{0, 1, nan, 1}}}})
	runs := runsOf(m, seriesColour(0))
	if len(runs) != 2 || runs[0].Dy() < m.Bounds().Dy()/2 || runs[1].Dx() > 12 || runs[1].Min.Y > runs[0].Min.Y {
		t.Errorf("want a rising line and then a dot level with its top, got %v", runs)
	}
	inTitle := func(r image.Rectangle) bool { return r.Min.Y < m.Bounds().Dy()/20 }
	if !slices.ContainsFunc(runsOf(m, rgb(inkColour)), inTitle) {
		t.Error("the title is missing")
	}
}

func TestPNGHasRowZeroOnTop(t *testing.T) {
	column := Grid{Columns: 1, Rows: 2, Cells: []float64{0, 1}, X: Interval{-0.5, 0.5}, Y: Interval{-0.5, 1.5}}
	m := decoded(t, &Figure{Image: &Image{Grid: column, Scale: Scale{Values: Interval{0, 1}}}})
	first, second := runsOf(m, viridis().shade(0))[0], runsOf(m, viridis().shade(1))[0]
	if first.Max.Y != second.Min.Y || math.Abs(float64(first.Dx()-first.Dy())) > 3 {
		t.Errorf("want one square above another, got %v and %v", first, second)
	}
}

func TestPDFFindsEachOfItsObjects(t *testing.T) {
	pdf := drawn(t, "p.pdf", &Figure{Title: "T", Image: &Image{Grid: Grid{Columns: 2, Rows: 1, Cells: []float64{0, 1}}, Scale: Scale{Values: Interval{0, 1}}}})
	number := func(digits []byte) int {
		n, _ := strconv.Atoi(string(digits))
		return n
	}
	table := pdf[number(regexp.MustCompile(`startxref\n(\d+)\n%%EOF\n$`).FindSubmatch(pdf)[1]):]
	offsets := regexp.MustCompile(`(\d{10}) 00000 n \n`).FindAllSubmatch(table, -1)
	if !bytes.HasPrefix(table, fmt.Appendf(nil, "xref\n0 %d\n", len(offsets)+1)) {
		t.Fatalf("the table starts with %.20q", table)
	}
	for i, offset := range offsets {
		if object := pdf[number(offset[1]):]; !bytes.HasPrefix(object, fmt.Appendf(nil, "%d 0 obj", i+1)) {
			t.Errorf("object %d starts with %.20q", i+1, object)
		}
	}
	parent := number(regexp.MustCompile(`/Parent (\d+)`).FindSubmatch(pdf)[1])
	if !bytes.Contains(pdf, fmt.Appendf(nil, "\n%d 0 obj\n<< /Type /Pages", parent)) {
		t.Error("the page's parent is not the list of pages")
	}
}
