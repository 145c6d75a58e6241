package plot

import (
	"math"
	"slices"
)

// This file places and clips what is not a plain line. The terminal and the files draw the same shapes.

func (v view) rules(s Series) (lines []path) {
	v = v.along(s)
	for _, y := range s.Y {
		place := v.place(pt(0, Scaled(y, v.y.log))).Y
		ends := s.back(pt(0, place), pt(1, place))
		lines = append(lines, segment(ends[0], ends[1])...)
	}
	return lines
}

// stretch gives what shows of a straight line between two points of a series. On a log axis, one that reaches 0 goes to the edge.
func (v view) stretch(s Series, from, to point) []path {
	v = v.along(s)
	ends := s.back(pt(v.x.edge(from.X), v.y.edge(from.Y)), pt(v.x.edge(to.X), v.y.edge(to.Y)))
	return segment(ends[0], ends[1])
}

// errorBars gives a path for each.
func (v view) errorBars(s Series) (bars []path) {
	for i, x := range s.X {
		y := s.Y[i]
		if s.XErrors != nil && !v.along(s).scaled(x, y).IsGap() {
			bars = append(bars, v.stretch(s, pt(x-s.XErrors[i][0], y), pt(x+s.XErrors[i][1], y))...)
		}
		if s.YErrors != nil && !v.along(s).scaled(x, y).IsGap() {
			bars = append(bars, v.stretch(s, pt(x, y-s.YErrors[i][0]), pt(x, y+s.YErrors[i][1]))...)
		}
	}
	return bars
}

// upright is a bar, placed along its series and clipped. Its tip may lie below its base.
type upright struct {
	across    Interval
	base, tip float64
	index     int
}

// uprights gives the bars of a series of Bars or Columns.
func (v view) uprights(s Series) (bars []upright) {
	v = v.along(s)
	inside := func(place float64) float64 { return min(max(place, 0), 1) }
	add := func(i int, left, right, height float64) {
		from, to := v.place(pt(left, 0)), v.place(pt(right, Scaled(height, v.y.log)))
		from.Y = v.y.edge(s.base(i))
		across := Interval{min(from.X, to.X), max(from.X, to.X)}.Overlap(Interval{0, 1})
		if !from.IsGap() && !to.IsGap() && !across.Empty() && inside(from.Y) != inside(to.Y) {
			bars = append(bars, upright{across, inside(from.Y), inside(to.Y), i})
		}
	}
	for i, x := range s.X {
		add(i, Scaled(x-s.Breadth/2, v.x.log), Scaled(x+s.Breadth/2, v.x.log), s.Y[i])
	}
	for i, count := range s.Counts.Cells {
		bins := float64(s.Counts.Columns)
		add(i, s.Counts.X.at(float64(i)/bins), s.Counts.X.at(float64(i+1)/bins), count)
	}
	return bars
}

// bands gives a polygon for each run of points between gaps.
func (v view) bands(s Series) (polygons [][]point) {
	var upper, lower []point
	finish := func() {
		slices.Reverse(lower)
		if corners := clipPolygon(slices.Concat(upper, lower)); len(corners) > 2 {
			polygons = append(polygons, corners)
		}
		upper, lower = nil, nil
	}
	for i := range s.X {
		x := v.x.edge(s.X[i])
		high, low := pt(x, v.y.edge(s.Y[i])), pt(x, v.y.edge(s.Bases[i]))
		if high.IsGap() || low.IsGap() {
			finish()
			continue
		}
		upper, lower = append(upper, high), append(lower, low)
	}
	finish()
	return polygons
}

// clipPolygon cuts off what lies beyond each side of the area in turn (Sutherland and Hodgman).
func clipPolygon(corners []point) []point {
	for _, depth := range []func(point) float64{
		func(p point) float64 { return p.X }, func(p point) float64 { return 1 - p.X },
		func(p point) float64 { return p.Y }, func(p point) float64 { return 1 - p.Y },
	} {
		var kept []point
		for i, to := range corners {
			from := corners[(i+len(corners)-1)%len(corners)]
			if (depth(from) < 0) != (depth(to) < 0) {
				kept = append(kept, from.Plus(to.Minus(from), depth(from)/(depth(from)-depth(to))))
			}
			if depth(to) >= 0 {
				kept = append(kept, to)
			}
		}
		corners = kept
	}
	return corners
}

// boxShapes is the parts of a series of Boxes.
type boxShapes struct {
	bodies            [][]point
	whiskers, medians []path
	outliers          []point
}

func (v view) boxes(s Series) (shapes boxShapes) {
	along := v.along(s)
	for i, b := range s.Boxes {
		x, half := s.X[i], s.Breadth/2
		left, right, lower, upper := along.x.edge(x-half), along.x.edge(x+half), along.y.edge(b.Lower), along.y.edge(b.Upper)
		if math.IsNaN(left + right + lower + upper) {
			continue
		}
		if body := clipPolygon(s.back(rect(left, upper, right, lower).Corners()...)); len(body) > 2 {
			shapes.bodies = append(shapes.bodies, body)
		}
		shapes.medians = append(shapes.medians, v.stretch(s, pt(x-half, s.Y[i]), pt(x+half, s.Y[i]))...)
		for _, ends := range [][2]float64{{b.Lower, b.Low}, {b.Upper, b.High}} {
			shapes.whiskers = append(shapes.whiskers, v.stretch(s, pt(x, ends[0]), pt(x, ends[1]))...)
			shapes.whiskers = append(shapes.whiskers, v.stretch(s, pt(x-half/2, ends[1]), pt(x+half/2, ends[1]))...)
		}
		for _, y := range b.Outliers {
			if at := s.back(along.place(along.scaled(x, y)))[0]; isInside(at) {
				shapes.outliers = append(shapes.outliers, at)
			}
		}
	}
	return shapes
}

// arrows gives what shows of the shaft of each. That of a zero is one point twice.
func (v view) arrows(s Series) (shafts []path) {
	for i := range s.ToX {
		shaft := path{points: []point{v.place(v.scaled(s.X[i], s.Y[i])), v.place(v.scaled(s.ToX[i], s.ToY[i]))}, index: i}
		if s.Levels != nil {
			shaft.level = s.Levels[i]
		}
		if from, to, shows := clip(shaft.points[0], shaft.points[1]); shows && !from.IsGap() && !to.IsGap() && !math.IsNaN(shaft.level) {
			shaft.points = []point{from, to}
			shafts = append(shafts, shaft)
		}
	}
	return shafts
}

// arrowhead gives a barb, the tip and the other barb, where x and y have one scale. A short arrow has a smaller head.
func arrowhead(from, to point, length float64) []point {
	const spread = 0.38
	back := from.Minus(to)
	back = back.Times(min(length/back.Length(), 0.75))
	side := pt(-back.Y, back.X)
	return []point{to.Plus(back, 1).Plus(side, spread), to, to.Plus(back, 1).Plus(side, -spread)}
}
