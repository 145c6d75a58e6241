package plot

import (
	"math"
	"slices"
)

// point is a place, or the way from one place to another.
type point struct{ x, y float64 }

// isGap reports whether it has no place.
func (p point) isGap() bool { return math.IsNaN(p.x) || math.IsNaN(p.y) }

// plus adds a multiple of q.
func (p point) plus(q point, times float64) point { return point{p.x + times*q.x, p.y + times*q.y} }

// minus is the way from q to p.
func (p point) minus(q point) point { return p.plus(q, -1) }

// times is a multiple of p.
func (p point) times(factor float64) point { return point{factor * p.x, factor * p.y} }

// length is the distance from the origin.
func (p point) length() float64 { return math.Hypot(p.x, p.y) }

// turned goes with the clock, on a page.
func (p point) turned(degrees float64) point {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return point{p.x*cos - p.y*sin, p.x*sin + p.y*cos}
}

// closed ends a path where it began.
func closed(corners []point) []point { return slices.Concat(corners, corners[:1]) }

// box is a rectangle on the page, or the four margins around one.
type box struct{ left, top, right, bottom float64 }

// width is from left to right.
func (b box) width() float64 { return b.right - b.left }

// height is from top to bottom.
func (b box) height() float64 { return b.bottom - b.top }

// grown moves each side outward.
func (b box) grown(by float64) box { return box{b.left - by, b.top - by, b.right + by, b.bottom + by} }

// corners go round from the top left one.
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

// covered gives the range of count items that part i of parts shows. It is never empty.
func covered(i, parts, count int) (start, end int) {
	if count <= parts {
		start = (2*i + 1) * count / (2 * parts)
		return start, start + 1
	}
	return i * count / parts, (i + 1) * count / parts
}
