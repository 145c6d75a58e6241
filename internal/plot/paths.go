package plot

import (
	"math"
	"slices"
)

type point struct{ x, y float64 }

func (p point) isGap() bool { return math.IsNaN(p.x) || math.IsNaN(p.y) }

func (f *Figure) scaled(x, y float64) point { return point{Scaled(x, f.X.Log), Scaled(y, f.Y.Log)} }

// path is joined points, or one dot.
type path struct {
	points []point
	level  float64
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

// far is beyond which a place is only known to be outside. It keeps the arithmetic of clipping finite.
const far = 1e9

func (v view) place(p point) point {
	return point{min(max(v.x.place(p.x), -far), far), min(max(v.y.place(p.y), -far), far)}
}

// paths gives the runs of points between gaps, placed and clipped. Dots are runs of one point.
func (v view) paths(s Series) (paths []path) {
	var last point
	joined, open := false, false
	for i := range s.X {
		p, level := v.place(v.scaled(s.X[i], s.Y[i])), 0.0
		if s.Levels != nil {
			level = s.Levels[i]
		}
		if p.isGap() || math.IsNaN(level) {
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
			paths = append(paths, path{slices.Compact([]point{from, to}), level})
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
	for _, along := range [2][2]float64{{a.x, b.x}, {a.y, b.y}} {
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
	at := func(t float64) point { return point{Interval{a.x, b.x}.at(t), Interval{a.y, b.y}.at(t)} }
	return at(enters), at(leaves), enters <= leaves
}

// errorBars gives a path for each. On a log axis, one that reaches 0 goes to the edge.
func (v view) errorBars(s Series) (bars []path) {
	end := func(x, y float64) point {
		p := v.scaled(x, y)
		if v.X.Log && x <= 0 {
			p.x = v.x.Lo - 1
		}
		if v.Y.Log && y <= 0 {
			p.y = v.y.Lo - 1
		}
		return v.place(p)
	}
	add := func(a, b point) {
		if from, to, shows := clip(a, b); shows && !a.isGap() && !b.isGap() && from != to {
			bars = append(bars, path{points: []point{from, to}})
		}
	}
	for i, x := range s.X {
		if y := s.Y[i]; s.XErrors != nil && !v.scaled(x, y).isGap() {
			add(end(x-s.XErrors[i][0], y), end(x+s.XErrors[i][1], y))
		}
		if y := s.Y[i]; s.YErrors != nil && !v.scaled(x, y).isGap() {
			add(end(x, y-s.YErrors[i][0]), end(x, y+s.YErrors[i][1]))
		}
	}
	return bars
}

// upright is a bar, placed and clipped. Its tip may lie below its base.
type upright struct {
	across    Interval
	base, tip float64
}

// uprights gives the bars of a series of Bars or Columns.
func (v view) uprights(s Series) (bars []upright) {
	inside := func(place float64) float64 { return min(max(place, 0), 1) }
	add := func(left, right, height float64) {
		base := 0.0
		if v.Y.Log {
			base = v.y.Lo
		}
		from, to := v.place(point{left, base}), v.place(point{right, Scaled(height, v.Y.Log)})
		across := Interval{min(from.x, to.x), max(from.x, to.x)}.Overlap(Interval{0, 1})
		if !from.isGap() && !to.isGap() && !across.Empty() && height != 0 && inside(from.y) != inside(to.y) {
			bars = append(bars, upright{across, inside(from.y), inside(to.y)})
		}
	}
	for i, x := range s.X {
		add(Scaled(x-s.Breadth/2, v.X.Log), Scaled(x+s.Breadth/2, v.X.Log), s.Y[i])
	}
	for i, count := range s.Counts.Cells {
		bins := float64(s.Counts.Columns)
		add(s.Counts.X.at(float64(i)/bins), s.Counts.X.at(float64(i+1)/bins), count)
	}
	return bars
}

// dashed cuts a line into dashes of these lengths, on and off in turn.
func dashed(line []point, lengths []float64) (dashes [][]point) {
	if len(lengths) == 0 || len(line) < 2 {
		return [][]point{line}
	}
	turn, left, dash := 0, lengths[0], line[:1:1]
	for i, to := range line[1:] {
		from := line[i]
		whole := math.Hypot(to.x-from.x, to.y-from.y)
		rest := whole
		for ; rest > left; left = lengths[turn%len(lengths)] {
			rest -= left
			cut := point{Interval{to.x, from.x}.at(rest / whole), Interval{to.y, from.y}.at(rest / whole)}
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

// ruler finds the cells of a grid under each of some equal parts of an axis, counted from the left or the top.
type ruler struct {
	first, parts, cells int
	backward            bool
}

func (a axis) ruler(covers Interval, cells, parts int, fromTop bool) ruler {
	edge := func(scaled float64) int {
		place := min(max(a.place(scaled), -far), far)
		if fromTop {
			place = 1 - place
		}
		return int(math.Round(place * float64(parts)))
	}
	from, to := edge(covers.Lo), edge(covers.Hi)
	return ruler{min(from, to), max(max(from, to)-min(from, to), 1), cells, from > to}
}

// under gives an empty range beyond the grid.
func (r ruler) under(part int) (start, end int) {
	part -= r.first
	if part < 0 || part >= r.parts || r.cells == 0 {
		return 0, 0
	}
	if r.backward {
		part = r.parts - 1 - part
	}
	return covered(part, r.parts, r.cells)
}

// covered gives the range of count items that part i of parts shows. It is never empty.
func covered(i, parts, count int) (start, end int) {
	if count <= parts {
		start = (2*i + 1) * count / (2 * parts)
		return start, start + 1
	}
	return i * count / parts, (i + 1) * count / parts
}

// sampled gives the image as pixels that cover the whole area, from the top. Each is the mean of its cells, gaps aside.
func (v view) sampled(size Size) *Image {
	m := v.Image
	across, down := v.x.ruler(m.X, m.Columns, size.Columns, false), v.y.ruler(m.Y, m.Rows, size.Rows, true)
	sample := func(cells []float64) (pixels []float64) {
		for i := 0; cells != nil && i < size.Columns*size.Rows; i++ {
			left, right := across.under(i % size.Columns)
			var sum, count float64
			for row, end := down.under(i / size.Columns); row < end; row++ {
				for _, level := range cells[row*m.Columns:][left:right] {
					if !math.IsNaN(level) {
						sum, count = sum+level, count+1
					}
				}
			}
			pixels = append(pixels, sum/count)
		}
		return pixels
	}
	return &Image{Grid: Grid{Columns: size.Columns, Rows: size.Rows, Cells: sample(m.Cells)}, Scale: m.Scale, Green: sample(m.Green), Blue: sample(m.Blue)}
}
