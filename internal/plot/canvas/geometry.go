package canvas

import (
	"math"
	"slices"
)

// Point is a place, or the way from one place to another.
type Point struct{ X, Y float64 }

// IsGap reports whether it has no place.
func (p Point) IsGap() bool { return math.IsNaN(p.X) || math.IsNaN(p.Y) }

// Plus adds a multiple of q.
func (p Point) Plus(q Point, times float64) Point { return Point{p.X + times*q.X, p.Y + times*q.Y} }

// Minus is the way from q to p.
func (p Point) Minus(q Point) Point { return p.Plus(q, -1) }

// Times is a multiple of p.
func (p Point) Times(factor float64) Point { return Point{factor * p.X, factor * p.Y} }

// Length is the distance from the origin.
func (p Point) Length() float64 { return math.Hypot(p.X, p.Y) }

// Turned goes with the clock, on a page.
func (p Point) Turned(degrees float64) Point {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return Point{p.X*cos - p.Y*sin, p.X*sin + p.Y*cos}
}

// Closed ends a path where it began.
func Closed(corners []Point) []Point { return slices.Concat(corners, corners[:1]) }

// Box is a rectangle on the page, or the four margins around one.
type Box struct{ Left, Top, Right, Bottom float64 }

// Width is from left to right.
func (b Box) Width() float64 { return b.Right - b.Left }

// Height is from top to bottom.
func (b Box) Height() float64 { return b.Bottom - b.Top }

// Grown moves each side outward.
func (b Box) Grown(by float64) Box { return Box{b.Left - by, b.Top - by, b.Right + by, b.Bottom + by} }

// Corners go round from the top left one.
func (b Box) Corners() []Point {
	return []Point{{b.Left, b.Top}, {b.Right, b.Top}, {b.Right, b.Bottom}, {b.Left, b.Bottom}}
}

// BoxAround takes at least one point.
func BoxAround(points []Point) Box {
	b := Box{points[0].X, points[0].Y, points[0].X, points[0].Y}
	for _, p := range points {
		b = Box{min(b.Left, p.X), min(b.Top, p.Y), max(b.Right, p.X), max(b.Bottom, p.Y)}
	}
	return b
}

// Covered gives the range of count items that part i of parts shows. It is never empty.
func Covered(i, parts, count int) (start, end int) {
	if count <= parts {
		start = (2*i + 1) * count / (2 * parts)
		return start, start + 1
	}
	return i * count / parts, (i + 1) * count / parts
}
