// Package canvas writes lines, shapes, text and pixels as PNG, SVG or PDF. It knows nothing of axes or data.
package canvas

import (
	"image"
	"image/color"
	"io"
	"math"

	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// PointsPerInch relates a canvas to print.
const PointsPerInch = 72

// Canvas is what a file format must be able to draw. It is measured in points, from its top left corner.
type Canvas interface {
	Fill(b Box, c color.NRGBA)
	// Stroke draws lines with round ends, so a path of one point is a dot. They are one layer of ink, however they cross.
	Stroke(paths [][]Point, width float64, c color.NRGBA)
	// Dots, Rings and Polygons are drawn one by one, so transparent ones are darker where they overlap.
	Dots(centres []Point, size float64, c color.NRGBA)
	Rings(centres []Point, size, width float64, c color.NRGBA)
	Polygons(shapes [][]Point, with Paint)
	Text(l Label)
	// Lacks reports whether some character of a line would be drawn as a box.
	Lacks(line typeset.Line) bool
	// Picture stretches m over b with sharp edges between its pixels.
	Picture(b Box, m *image.NRGBA)
	Encode(w io.Writer) error
}

// Paint leaves out a fill or an edge that is wholly transparent.
type Paint struct {
	Fill, Edge color.NRGBA
	Width      float64
}

// Label is a line of text, with its baseline through at.
type Label struct {
	Line   typeset.Line
	At     Point
	Size   float64
	Anchor float64 // the fraction of the text that comes before at: 0, 0.5 or 1
	Angle  float64 // in degrees, against the clock
	Colour color.NRGBA
}

// placedRun has the steps on the page that one em along its baseline, and one up its letters, come to.
type placedRun struct {
	text                   string
	start, end, across, up Point
}

func (l Label) placed(face *typeset.Face) (runs []placedRun) {
	sin, cos := math.Sincos(l.Angle * math.Pi / 180)
	across, up := Point{l.Size * cos, -l.Size * sin}, Point{-l.Size * sin, -l.Size * cos}
	spans, width := face.Place(l.Line)
	for i, run := range l.Line.Runs {
		origin, stem := l.At.Plus(across, -l.Anchor*width).Plus(up, run.Rise), up
		if run.Italic {
			stem = up.Plus(across, typeset.Slant)
		}
		runs = append(runs, placedRun{
			text: run.Text, start: origin.Plus(across, spans[i].Start), end: origin.Plus(across, spans[i].End),
			across: across.Times(run.Size), up: stem.Times(run.Size),
		})
	}
	return runs
}
