package plot

import (
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// canvas is what a file format must be able to draw. It is measured in points, from its top left corner.
type canvas interface {
	fill(b box, c color.NRGBA)
	// stroke draws lines with round ends, so a path of one point is a dot. They are one layer of ink, however they cross.
	stroke(paths [][]point, width float64, c color.NRGBA)
	// dots and polygons are drawn one by one, so transparent ones are darker where they overlap.
	dots(centres []point, size float64, c color.NRGBA)
	polygons(shapes [][]point, with paint)
	text(l label)
	// picture stretches m over b with sharp edges between its pixels.
	picture(b box, m *image.NRGBA)
	encode(w io.Writer) error
}

// paint leaves out a fill or an edge that is wholly transparent.
type paint struct {
	fill, edge color.NRGBA
	width      float64
}

func closed(corners []point) []point { return slices.Concat(corners, corners[:1]) }

// box is a rectangle on the page, or the four margins around one.
type box struct{ left, top, right, bottom float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }

func (b box) grown(by float64) box { return box{b.left - by, b.top - by, b.right + by, b.bottom + by} }

func (b box) corners() []point {
	return []point{{b.left, b.top}, {b.right, b.top}, {b.right, b.bottom}, {b.left, b.bottom}}
}

// boxAround takes at least one point.
func boxAround(points []point) box {
	b := box{points[0].x, points[0].y, points[0].x, points[0].y}
	for _, p := range points {
		b = box{min(b.left, p.x), min(b.top, p.y), max(b.right, p.x), max(b.bottom, p.y)}
	}
	return b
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
			across: point{}.plus(across, run.Size), up: point{}.plus(stem, run.Size),
		})
	}
	return runs
}
