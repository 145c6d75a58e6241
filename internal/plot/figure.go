// Package plot draws a Figure with labelled axes: as text on a Terminal, or in a File as PNG, SVG
// or PDF. It knows nothing of devices. Its caller reduces large data to the target's Resolution.
package plot

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"unicode"
)

// Figure is one picture. It holds series or an image.
type Figure struct {
	Title, XLabel, YLabel string
	LogX, LogY            bool
	Series                []Series
	Image                 *Image
}

// Style is the way a series is drawn.
type Style int

// Line and Dots draw the points X, Y. Density and Bars draw Counts, which for Bars has one row.
const (
	Line Style = iota
	Dots
	Density
	Bars
)

// Series is data of one colour. A point that is not finite, or not above 0 on a log axis, is a gap.
type Series struct {
	Label  string
	Style  Style
	X, Y   []float64
	Counts Grid
}

// Grid is equal cells that cover X by Y, row by row from Y.Lo. On a log axis that interval is of
// base-10 logarithms.
type Grid struct {
	Columns, Rows int
	Cells         []float64
	X, Y          Interval
}

// Image is a matrix, perhaps shrunk. Its cells go from 0 to 1, which stand for the ends of Values;
// NaN is a gap. Its intervals cover the indices of the whole matrix.
type Image struct {
	Grid
	Label  string
	Values Interval
}

// Size counts across and down.
type Size struct{ Columns, Rows int }

// Resolution is the most detail that a target can show of each kind of data.
type Resolution struct {
	Line    int
	Density Size
	Image   Size
}

// Interval is the numbers from Lo to Hi.
type Interval struct{ Lo, Hi float64 }

// NoInterval holds no number.
func NoInterval() Interval { return Interval{math.Inf(1), math.Inf(-1)} }

// Empty reports whether the interval holds no number.
func (v Interval) Empty() bool { return !(v.Lo <= v.Hi) }

// Union is the least interval that holds both.
func (v Interval) Union(w Interval) Interval { return Interval{min(v.Lo, w.Lo), max(v.Hi, w.Hi)} }

// HalfWidth cannot overflow, as the width can.
func (v Interval) HalfWidth() float64 { return v.Hi/2 - v.Lo/2 }

// Fraction is 0 at Lo and 1 at Hi.
func (v Interval) Fraction(x float64) float64 { return (x/2 - v.Lo/2) / v.HalfWidth() }

// at is the inverse of Fraction.
func (v Interval) at(fraction float64) float64 { return v.Lo*(1-fraction) + v.Hi*fraction }

// Spread gives a width to an interval that has none, or too little to divide into ticks.
func (v Interval) Spread() Interval {
	const leastRelative, leastAbsolute = 1e-14, 1e-305 // some tens of float64s; clear of the subnormals
	size := max(math.Abs(v.Lo), math.Abs(v.Hi))
	switch least := max(size*leastRelative, leastAbsolute); {
	case v.Empty():
		return Interval{0, 1}
	case v.Lo == v.Hi && size == 0:
		return Interval{-1, 1}
	case v.Lo == v.Hi:
		return v.widened(max(size/10, least))
	case v.HalfWidth() < least:
		return v.widened(least)
	}
	return v
}

func (v Interval) widened(by float64) Interval {
	return Interval{max(v.Lo-by, -math.MaxFloat64), min(v.Hi+by, math.MaxFloat64)}
}

// Scaled is where a value lies along an axis, or NaN if it has no place there.
func Scaled(x float64, log bool) float64 {
	if log {
		x = math.Log10(2) * math.Log2(x) // math.Log10 is wrong for subnormals on amd64
	}
	if math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

type point struct{ x, y float64 }

// paths gives the runs of points between gaps, scaled. Dots are runs of one point.
func (f *Figure) paths(s Series) [][]point {
	var paths [][]point
	joined := false
	for i := range s.X {
		p := point{Scaled(s.X[i], f.LogX), Scaled(s.Y[i], f.LogY)}
		if math.IsNaN(p.x) || math.IsNaN(p.y) {
			joined = false
			continue
		}
		if !joined {
			paths = append(paths, nil)
		}
		paths[len(paths)-1] = append(paths[len(paths)-1], p)
		joined = s.Style == Line
	}
	return paths
}

// extent gives the scaled intervals that the series cover.
func (f *Figure) extent() (x, y Interval) {
	x, y = NoInterval(), NoInterval()
	for _, s := range f.Series {
		for _, p := range slices.Concat(f.paths(s)...) {
			x, y = x.Union(Interval{p.x, p.x}), y.Union(Interval{p.y, p.y})
		}
		for _, raw := range s.X { // so that a gap at either end of a line shows too
			if at := Scaled(raw, f.LogX); s.Style == Line && !math.IsNaN(at) {
				x = x.Union(Interval{at, at})
			}
		}
		if len(s.Counts.Cells) == 0 {
			continue
		}
		heights := s.Counts.Y
		if s.Style == Bars {
			heights = Interval{0, Scaled(max(slices.Max(s.Counts.Cells), 1), f.LogY)}
		}
		x, y = x.Union(s.Counts.X), y.Union(heights)
	}
	return x, y
}

func (f *Figure) hasBars() bool { return len(f.Series) > 0 && f.Series[0].Style == Bars }

// blank reports whether there is nothing to draw between the axes.
func (f *Figure) blank() bool {
	if f.Image != nil {
		return f.Image.Values.Empty()
	}
	_, y := f.extent()
	return y.Empty()
}

const blankText = "no data"

// axes fits a pair of axes to the data, with this fraction of its extent to spare at each end.
func (f *Figure) axes(margin float64) (x, y axis) {
	if f.Image != nil {
		return axis{Interval: f.Image.X.Spread(), whole: true}, axis{Interval: f.Image.Y.Spread(), whole: true, reversed: true}
	}
	xs, ys := f.extent()
	x, y = axisAround(xs, margin, f.LogX), axisAround(ys, margin, f.LogY)
	if f.hasBars() {
		y.Lo, y.whole = 0, true
		if f.LogY {
			y.Lo = math.Log10(0.5) // so that a count of 1 has a height
		}
	}
	return x, y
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

// seriesColour cycles through colours that differ in lightness as well as hue.
func seriesColour(i int) color.NRGBA {
	colours := [...]uint32{0x1f6fc4, 0xe8710a, 0x1a9850, 0xd62f4b, 0x8856c9, 0x12a5b8, 0x96653a, 0x707780}
	return rgb(colours[i%len(colours)])
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// shade goes from dark purple at 0 to light yellow at 1, through samples of the viridis colour map.
func shade(level float64) color.NRGBA {
	stops := [...]uint32{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}
	at := min(max(level, 0), 1) * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	return blend(rgb(stops[i]), rgb(stops[i+1]), at-float64(i))
}

func blend(from, to color.NRGBA, fraction float64) color.NRGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(Interval{float64(a), float64(b)}.at(fraction))) }
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}
}
