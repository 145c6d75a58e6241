package plot

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/canvas"
)

// The shapes of a figure are made of a canvas's points and boxes, also on the way to a terminal.
type (
	point = canvas.Point
	box   = canvas.Box
)

func pt(x, y float64) point { return point{X: x, Y: y} }

func rect(left, top, right, bottom float64) box {
	return box{Left: left, Top: top, Right: right, Bottom: bottom}
}

// isInside reports whether a placed point shows.
func isInside(p point) bool {
	const slack = 1e-9
	return min(p.X, p.Y) >= -slack && max(p.X, p.Y) <= 1+slack
}

// path is joined points, or one dot.
type path struct {
	points []point
	level  float64
	index  int // of its first point in the series
}

// view places data in the area between the axes, which goes from 0 to 1 both ways, from its bottom left corner.
type view struct {
	*Figure
	x, y axis
}

func (f *Figure) view(margin float64) view {
	x, y := f.axes(margin)
	return view{f, x, y}
}

func (v view) scaled(x, y float64) point { return pt(Scaled(x, v.x.log), Scaled(y, v.y.log)) }

// along gives the view in which a series has its X across. What is placed there must then be turned by Series.back.
func (v view) along(s Series) view {
	if s.Turned {
		v.x, v.y = v.y, v.x
	}
	return v
}

func (s Series) back(points ...point) []point {
	for i, p := range points {
		if s.Turned {
			points[i] = pt(p.Y, p.X)
		}
	}
	return points
}

// edge places the end of something that may reach infinity, or 0 on a log axis.
func (a axis) edge(raw float64) float64 {
	place := a.place(Scaled(raw, a.log))
	if math.IsNaN(place) && !math.IsNaN(raw) {
		place = math.Copysign(far, a.place(a.Hi)-a.place(a.Lo))
		if raw <= 0 {
			place = -place
		}
	}
	return min(max(place, -far), far)
}

// far is beyond which a place is only known to be outside. It keeps the arithmetic of clipping finite.
const far = 1e9

func (v view) place(p point) point {
	return pt(min(max(v.x.place(p.X), -far), far), min(max(v.y.place(p.Y), -far), far))
}

// paths gives the runs of points between gaps, placed and clipped. Dots are runs of one point.
func (v view) paths(s Series) (paths []path) {
	if s.Style == Rules {
		return v.rules(s)
	}
	var last point
	joined, open := false, false
	for i := range s.X {
		p, level := v.place(v.scaled(s.X[i], s.Y[i])), 0.0
		if s.Levels != nil {
			level = s.Levels[i]
		}
		if p.IsGap() || math.IsNaN(level) {
			joined, open = false, false
			continue
		}
		if !joined {
			last = p
		}
		from, to, shows := clip(last, p)
		switch {
		case shows && open:
			paths[len(paths)-1].points = append(paths[len(paths)-1].points, to)
		case shows:
			paths = append(paths, path{slices.Compact([]point{from, to}), level, i})
		}
		last, joined = p, s.Style == Line
		open = joined && shows && to == p
	}
	return paths
}

// clip gives the part of a segment that lies in the area (Liang and Barsky).
func clip(a, b point) (from, to point, shows bool) {
	const slack = 1e-9 // a point on the edge shows
	enters, leaves := 0.0, 1.0
	for _, along := range [2][2]float64{{a.X, b.X}, {a.Y, b.Y}} {
		start, change := along[0], along[1]-along[0]
		if change == 0 {
			if start < -slack || start > 1+slack {
				return from, to, false
			}
			continue
		}
		low, high := (-slack-start)/change, (1+slack-start)/change
		enters, leaves = max(enters, min(low, high)), min(leaves, max(low, high))
	}
	at := func(t float64) point { return pt(Interval{a.X, b.X}.at(t), Interval{a.Y, b.Y}.at(t)) }
	return at(enters), at(leaves), enters <= leaves
}

// segment gives a path of what shows of one, or none.
func segment(a, b point) []path {
	if from, to, shows := clip(a, b); shows && !a.IsGap() && !b.IsGap() && from != to {
		return []path{{points: []point{from, to}}}
	}
	return nil
}

// dashed cuts a line into dashes of these lengths, on and off in turn.
func dashed(line []point, lengths []float64) (dashes [][]point) {
	if len(lengths) == 0 || len(line) < 2 {
		return [][]point{line}
	}
	turn, left, dash := 0, lengths[0], line[:1:1]
	for i, to := range line[1:] {
		from := line[i]
		whole := math.Hypot(to.X-from.X, to.Y-from.Y)
		rest := whole
		for ; rest > left; left = lengths[turn%len(lengths)] {
			rest -= left
			cut := pt(Interval{to.X, from.X}.at(rest/whole), Interval{to.Y, from.Y}.at(rest/whole))
			if turn%2 == 0 {
				dashes = append(dashes, append(dash, cut))
			}
			turn, dash = turn+1, []point{cut}
		}
		left, dash = left-rest, append(dash, to)
	}
	if turn%2 == 0 {
		dashes = append(dashes, dash)
	}
	return dashes
}
