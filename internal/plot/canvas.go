package plot

import (
	"image"
	"image/color"
	"io"
	"math"

	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// PointsPerInch relates a canvas to print.
const PointsPerInch = 72

// canvas is what a file format must be able to draw. It is measured in points, from its top left corner.
type canvas interface {
	fill(b box, c color.NRGBA)
	// stroke draws lines with round ends, so a path of one point is a dot. They are one layer of ink, however they cross.
	stroke(paths [][]point, width float64, c color.NRGBA)
	// dots and polygons are drawn one by one, so transparent ones are darker where they overlap.
	dots(centres []point, size float64, c color.NRGBA)
	polygons(shapes [][]point, with paint)
	text(l label)
	// Lacks reports whether some character of a line would be drawn as a box.
	Lacks(line typeset.Line) bool
	// picture stretches m over b with sharp edges between its pixels.
	picture(b box, m *image.NRGBA)
	encode(w io.Writer) error
}

// paint leaves out a fill or an edge that is wholly transparent.
type paint struct {
	fill, edge color.NRGBA
	width      float64
}

// label is a line of text, with its baseline through at.
type label struct {
	line   typeset.Line
	at     point
	size   float64
	anchor float64 // the fraction of the text that comes before at: 0, 0.5 or 1
	angle  float64 // in degrees, against the clock
	colour color.NRGBA
}

// placedRun has the steps on the page that one em along its baseline, and one up its letters, come to.
type placedRun struct {
	text                   string
	start, end, across, up point
}

func (l label) placed(face *typeset.Face) (runs []placedRun) {
	sin, cos := math.Sincos(l.angle * math.Pi / 180)
	across, up := point{l.size * cos, -l.size * sin}, point{-l.size * sin, -l.size * cos}
	spans, width := face.Place(l.line)
	for i, run := range l.line.Runs {
		origin, stem := l.at.plus(across, -l.anchor*width).plus(up, run.Rise), up
		if run.Italic {
			stem = up.plus(across, typeset.Slant)
		}
		runs = append(runs, placedRun{
			text: run.Text, start: origin.plus(across, spans[i].Start), end: origin.plus(across, spans[i].End),
			across: across.times(run.Size), up: stem.times(run.Size),
		})
	}
	return runs
}
