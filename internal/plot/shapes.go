package plot

import (
	"math"
	"slices"
)

// This file places and clips what is not a plain line. The terminal and the files draw the same shapes.

func (v view) rules(s Series) (lines []path) {
	v = v.along(s)
	for _, y := range s.Y {
		place := v.place(point{0, Scaled(y, v.y.log)}).y
		ends := s.back(point{0, place}, point{1, place})
		lines = append(lines, segment(ends[0], ends[1])...)
	}
	return lines
}

// stretch gives what shows of a straight line between two points of a series. On a log axis, one that reaches 0 goes to the edge.
func (v view) stretch(s Series, from, to point) []path {
	v = v.along(s)
	ends := s.back(point{v.x.edge(from.x), v.y.edge(from.y)}, point{v.x.edge(to.x), v.y.edge(to.y)})
	return segment(ends[0], ends[1])
}

// errorBars gives a path for each.
func (v view) errorBars(s Series) (bars []path) {
	for i, x := range s.X {
		y := s.Y[i]
		if s.XErrors != nil && !v.along(s).scaled(x, y).isGap() {
			bars = append(bars, v.stretch(s, point{x - s.XErrors[i][0], y}, point{x + s.XErrors[i][1], y})...)
		}
		if s.YErrors != nil && !v.along(s).scaled(x, y).isGap() {
			bars = append(bars, v.stretch(s, point{x, y - s.YErrors[i][0]}, point{x, y + s.YErrors[i][1]})...)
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
		from, to := v.place(point{left, 0}), v.place(point{right, Scaled(height, v.y.log)})
		from.y = v.y.edge(s.base(i))
		across := Interval{min(from.x, to.x), max(from.x, to.x)}.Overlap(Interval{0, 1})
		if !from.isGap() && !to.isGap() && !across.Empty() && inside(from.y) != inside(to.y) {
			bars = append(bars, upright{across, inside(from.y), inside(to.y), i})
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
		high, low := point{x, v.y.edge(s.Y[i])}, point{x, v.y.edge(s.Bases[i])}
		if high.isGap() || low.isGap() {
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
		func(p point) float64 { return p.x }, func(p point) float64 { return 1 - p.x },
		func(p point) float64 { return p.y }, func(p point) float64 { return 1 - p.y },
	} {
		var kept []point
		for i, to := range corners {
			from := corners[(i+len(corners)-1)%len(corners)]
			if (depth(from) < 0) != (depth(to) < 0) {
				kept = append(kept, from.plus(to.minus(from), depth(from)/(depth(from)-depth(to))))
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
		if body := clipPolygon(s.back(box{left, upper, right, lower}.corners()...)); len(body) > 2 {
			shapes.bodies = append(shapes.bodies, body)
		}
		shapes.medians = append(shapes.medians, v.stretch(s, point{x - half, s.Y[i]}, point{x + half, s.Y[i]})...)
		for _, ends := range [][2]float64{{b.Lower, b.Low}, {b.Upper, b.High}} {
			shapes.whiskers = append(shapes.whiskers, v.stretch(s, point{x, ends[0]}, point{x, ends[1]})...)
			shapes.whiskers = append(shapes.whiskers, v.stretch(s, point{x - half/2, ends[1]}, point{x + half/2, ends[1]})...)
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
		if from, to, shows := clip(shaft.points[0], shaft.points[1]); shows && !from.isGap() && !to.isGap() && !math.IsNaN(shaft.level) {
			shaft.points = []point{from, to}
			shafts = append(shafts, shaft)
		}
	}
	return shafts
}

// arrowhead gives a barb, the tip and the other barb, where x and y have one scale. A short arrow has a smaller head.
func arrowhead(from, to point, length float64) []point {
	const spread = 0.38
	back := from.minus(to)
	back = back.times(min(length/back.length(), 0.75))
	side := point{-back.y, back.x}
	return []point{to.plus(back, 1).plus(side, spread), to, to.plus(back, 1).plus(side, -spread)}
}
