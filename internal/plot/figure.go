// Package plot draws a Sheet of figures with labelled axes: as text on a Terminal, or in a File as PNG, SVG, PDF or GIF.
// It knows nothing of devices. Its caller reduces large data to the target's Resolution.
package plot

import (
	"image/color"
	"math"
	"strings"
	"unicode"
)

// Sheet is figures in rows.
type Sheet struct {
	Title   string
	Figures []*Figure
	Columns int
	// Width and Height are in points, for a file. 0 chooses by the number of figures.
	Width, Height float64
}

func (s *Sheet) rows() int { return (len(s.Figures) + s.Columns - 1) / s.Columns }

// Figure is one pair of axes, with series over perhaps an image.
type Figure struct {
	Title  string
	X, Y   Axis
	Series []Series
	Image  *Image
	// Aspect is the length of a unit of y over that of a unit of x. 0 leaves it to the data, and Stretched fills the space.
	Aspect float64
}

// Stretched is an Aspect.
const Stretched = -1

// Axis is what has been chosen for one.
type Axis struct {
	Label string
	Log   bool
	// Limits, if set, are the values at its start and its end. NaN leaves one to the data.
	Limits *[2]float64
	Names  []string // of the places 0, 1, 2, ...
	Whole  bool     // only whole numbers get ticks
	Dates  bool     // it counts days since 1970
}

// Window is the scaled values that the limits let through.
func (a Axis) Window() Interval {
	window := Interval{math.Inf(-1), math.Inf(1)}
	if a.Limits == nil {
		return window
	}
	from, to := Scaled(a.Limits[0], a.Log), Scaled(a.Limits[1], a.Log)
	if from > to {
		from, to = to, from
	}
	if !math.IsNaN(from) {
		window.Lo = from
	}
	if !math.IsNaN(to) {
		window.Hi = to
	}
	return window
}

// Style is the way a series is drawn.
type Style int

// Line, Dots and Columns draw the points X, Y. Density and Bars draw Counts, which for Bars has one row.
const (
	Line Style = iota
	Dots
	Density
	Bars
	Columns
)

// Series is data of one colour, or of a Scale's. A point that is not finite, or not above 0 on a log axis, is a gap.
type Series struct {
	Label  string
	Style  Style
	X, Y   []float64
	Counts Grid
	Look
	Breadth float64 // of Columns, in units of x
	// XErrors and YErrors, if set, say for each point how far its error bar reaches below and above.
	XErrors, YErrors [][2]float64
	// Scale, if set, colours each point by its level, from 0 to 1. The Counts of a Density are then levels too.
	Scale  *Scale
	Levels []float64
}

// Look is what has been chosen for a series. The zero value chooses nothing.
type Look struct {
	Colour color.NRGBA
	Dashes []float64 // lengths on and off, in widths of the line
	Width  float64   // of a line or a dot, in points
}

// Scale gives colours to values.
type Scale struct {
	Label  string
	Values Interval
	Map    ColourMap
}

// Grid is equal cells that cover X by Y, row by row from Y.Lo. On a log axis that interval is of
// base-10 logarithms.
type Grid struct {
	Columns, Rows int
	Cells         []float64
	X, Y          Interval
}

// Image is a matrix, perhaps shrunk. Its cells go from 0 to 1, which stand for the ends of the Scale; NaN is a gap.
type Image struct {
	Grid
	Scale
	// Green and Blue, if set, make it a picture in colour, whose red is the Grid's cells.
	Green, Blue []float64
	// Placed says that X and Y are coordinates. Else they are indices, and y grows downward.
	Placed bool
}

// Size counts across and down.
type Size struct{ Columns, Rows int }

// Resolution is the most detail that a target can show of each kind of data.
type Resolution struct {
	Line    int
	Density Size
	Image   Size
}

// scale gives the one that the colour bar shows, or nil.
func (f *Figure) scale() *Scale {
	if f.Image != nil && f.Image.Green == nil && !f.Image.Values.Empty() {
		return &f.Image.Scale
	}
	for _, s := range f.Series {
		if s.Scale != nil && !s.Scale.Values.Empty() {
			return s.Scale
		}
	}
	return nil
}

// turn counts the series before one that take their colour from the cycle.
func (f *Figure) turn(series int) (turn int) {
	for _, s := range f.Series[:series] {
		if s.Scale == nil && s.Colour.A == 0 {
			turn++
		}
	}
	return turn
}

func (f *Figure) count(style Style) (count int) {
	for _, s := range f.Series {
		if s.Style == style {
			count++
		}
	}
	return count
}

// printable keeps a label on one line, and keeps control codes from the terminal, and from SVG the characters that XML forbids.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\uFFFE' || r == '\uFFFF' {
			return ' '
		}
		return r
	}, s)
}
