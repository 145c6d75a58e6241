// Package plot draws a Sheet of figures with labelled axes: as text on a Terminal, or in a File as PNG, SVG, PDF or GIF.
// It knows nothing of devices. Its caller reduces large data to the target's Resolution.
package plot

import (
	"image/color"
	"math"
	"slices"
)

// Figure is one pair of axes, with series over perhaps an image; or else a relief.
type Figure struct {
	Title  string
	X, Y   Axis
	Series []Series
	Image  *Image
	Relief *Relief
	// Aspect is the length of a unit of y over that of a unit of x. 0 leaves it to the data, and Stretched fills the space.
	Aspect   float64
	Legend   Legend
	FontSize float64 // in points; 0 takes the sheet's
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
	// Ticks, unless nil, are the values that get one. TickLabels, if set, has a label for each; if it is empty, no tick has one.
	Ticks      []float64
	TickLabels []string
	Grid       GridLines
}

// GridLines says whether the ticks of an axis go on across the figure.
type GridLines int

// FaintGrid is for a screen, and left out where it would not help.
const (
	FaintGrid GridLines = iota
	NoGrid
	FullGrid
)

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

// The styles, and what each draws.
const (
	Line    Style = iota // through the points X, Y
	Dots                 // at the points
	Density              // Counts
	Bars                 // Counts, which has one row
	Columns              // at X, from Bases or 0 to Y
	Band                 // along X, between Bases and Y; an infinite edge is that of the frame
	Rules                // across the figure, at each Y
	Boxes                // at X, with the medians Y
	Arrows               // from the points to ToX, ToY
	Notes                // Texts at the points, and if ToX and ToY are set an arrow from each to there
)

// Series is data of one colour, or of a Scale's. A point that is not finite, or not above 0 on a log axis, is a gap.
type Series struct {
	Label  string
	Style  Style
	X, Y   []float64
	Counts Grid
	Look
	// Turned puts the X of Columns, Rules or Boxes on the figure's y axis, and their Y on its x axis.
	Turned   bool
	Breadth  float64 // of Columns or Boxes, in units of X
	Stacked  bool    // Columns stand on those of the series before
	Bases    []float64
	Boxes    []Box
	Texts    []string
	ToX, ToY []float64
	// XErrors and YErrors, if set, say for each point how far its error bar reaches below and above.
	XErrors, YErrors [][2]float64
	// Scale, if set, colours each point by its level, from 0 to 1. The Counts of a Density are then levels too.
	Scale  *Scale
	Levels []float64
	// Sizes and Colours, if set, are those of each of the Dots, and of each of the Columns.
	Sizes   []float64
	Colours []color.NRGBA
}

// Box sums up a sample: the ends of its whiskers, its quartiles, and what lies beyond the whiskers.
type Box struct {
	Low, Lower, Upper, High float64
	Outliers                []float64
}

// Look is what has been chosen for a series. The zero value chooses nothing.
type Look struct {
	Colour       color.NRGBA
	Transparency float64   // from 0 to 1
	Dashes       []float64 // lengths on and off, in widths of the line
	Width        float64   // of a line, in points
	Marker       Marker
	Size         float64 // of a marker or of a note's text, in points
	Hollow       bool
	Anchor       float64 // the fraction of a note's text that lies left of its point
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
	// Transparency goes from 0 to 1.
	Transparency float64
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
	if f.Relief != nil && !f.Relief.Values.Empty() {
		return &f.Relief.Scale
	}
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

func (f *Figure) count(style Style) (count int) {
	for _, s := range f.Series {
		if s.Style == style {
			count++
		}
	}
	return count
}

// isGuide reports whether a series only helps to read the others.
func (s Series) isGuide() bool { return s.Style == Band || s.Style == Rules || s.Style == Notes }

// drawingOrder lists the series with areas first and notes last, so that nothing large hides something small.
func (f *Figure) drawingOrder() []int {
	var bands, bars, marks, notes []int
	for i, s := range f.Series {
		switch s.Style {
		case Band:
			bands = append(bands, i)
		case Bars, Columns:
			bars = append(bars, i)
		case Notes:
			notes = append(notes, i)
		default:
			marks = append(marks, i)
		}
	}
	return slices.Concat(bands, bars, marks, notes)
}
