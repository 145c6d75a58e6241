package plot

import (
	"cmp"
	"math"
	"slices"
)

const (
	blankText   = "no data"
	mostStretch = 4 // an image keeps its proportions up to this ratio of its sides
)

// extent gives the scaled intervals that the series cover. Only what lies within the limits of x counts for y.
func (f *Figure) extent() (x, y Interval) {
	x, y = NoInterval(), NoInterval()
	window := f.X.Window()
	include := func(v *Interval, raw float64, log bool) {
		if at := Scaled(raw, log); !math.IsNaN(at) {
			*v = v.Union(Interval{at, at})
		}
	}
	for _, s := range f.Series {
		for i := range s.X {
			p := f.scaled(s.X[i], s.Y[i])
			if s.Style == Line || !p.isGap() { // so that a gap at either end of a line shows too
				include(&x, s.X[i]-s.Breadth/2, f.X.Log)
				include(&x, s.X[i]+s.Breadth/2, f.X.Log)
			}
			if p.isGap() || (!window.holds(p.x) && (s.Style != Line || !f.crosses(s, i, window))) {
				continue
			}
			include(&y, s.Y[i], f.Y.Log)
			if s.Style == Columns {
				include(&y, 0, f.Y.Log)
			}
			for side, sign := range [2]float64{-1, 1} {
				if s.XErrors != nil {
					include(&x, s.X[i]+sign*s.XErrors[i][side], f.X.Log)
				}
				if s.YErrors != nil {
					include(&y, s.Y[i]+sign*s.YErrors[i][side], f.Y.Log)
				}
			}
		}
		if len(s.Counts.Cells) == 0 {
			continue
		}
		heights := s.Counts.Y
		if s.Style == Bars {
			heights = s.Counts.heights(f.Y.Log)
		}
		x, y = x.Union(s.Counts.X), y.Union(heights)
	}
	return x, y
}

// crosses reports whether a line goes from a point outside the window to one that is not on the same side of it.
func (f *Figure) crosses(s Series, i int, window Interval) bool {
	at := Scaled(s.X[i], f.X.Log)
	return slices.ContainsFunc(s.X[max(i-1, 0):min(i+2, len(s.X))], func(raw float64) bool {
		other := Scaled(raw, f.X.Log)
		return (at < window.Lo && other > window.Lo) || (at > window.Hi && other < window.Hi)
	})
}

// heights is what bars of these counts cover. On a log axis they start at half of the least, or of a count of 1.
func (g Grid) heights(log bool) Interval {
	highest, least := cmp.Or(slices.Max(g.Cells), 1), 1.0
	for _, count := range g.Cells {
		if count > 0 {
			least = min(least, count)
		}
	}
	if log {
		return Interval{math.Log10(least / 2), Scaled(highest, true)}
	}
	return Interval{0, highest}
}

// blank reports whether there is nothing to draw between the axes.
func (f *Figure) blank() bool {
	_, y := f.extent()
	return y.Empty() && (f.Image == nil || f.Image.Values.Empty())
}

// axes fits a pair of axes to the data, with this fraction of its extent to spare at each end.
func (f *Figure) axes(margin float64) (x, y axis) {
	xs, ys := f.extent()
	if m := f.Image; m != nil {
		x = axis{Interval: m.X.Union(xs).Spread(), whole: !m.Placed}
		y = axis{Interval: m.Y.Union(ys).Spread(), whole: !m.Placed, reversed: !m.Placed}
		return x.chosen(f.X), y.chosen(f.Y)
	}
	x, y = axisAround(f.X.withRoom(xs), margin, f.X.Log), axisAround(f.Y.withRoom(ys), margin, f.Y.Log)
	isWhole := func(x float64) bool { return x == math.Trunc(x) }
	hasFraction := func(s Series) bool {
		return s.Style != Bars || slices.ContainsFunc(s.Counts.Cells, func(x float64) bool { return !isWhole(x) })
	}
	switch bars, columns := f.count(Bars), f.count(Columns); {
	case bars > 0 && (ys.Lo == 0 || f.Y.Log):
		y.Lo, y.whole = ys.Lo, !slices.ContainsFunc(f.Series, hasFraction)
	case bars > 0 && ys.Empty():
		y.Lo, y.whole = 0, true
	case columns > 0 && f.Y.Log:
		y.Lo -= math.Log10(2)
	case columns > 0 && ys.Lo == 0:
		y.Lo = 0
	}
	return x.chosen(f.X), y.chosen(f.Y)
}

// withRoom gives each name the same share of an axis.
func (a Axis) withRoom(data Interval) Interval {
	if a.Names == nil || data.Empty() {
		return data
	}
	return data.Union(Interval{-0.5, float64(len(a.Names)) - 0.5})
}

// chosen applies the user's choices.
func (a axis) chosen(choice Axis) axis {
	a.names, a.dates, a.whole = choice.Names, choice.Dates, a.whole || choice.Whole
	if choice.Limits == nil {
		return a
	}
	window := choice.Window()
	if !math.IsInf(window.Lo, 0) {
		a.Interval = Interval{window.Lo, max(a.Hi, window.Lo)}
	}
	if !math.IsInf(window.Hi, 0) {
		a.Interval = Interval{min(a.Lo, window.Hi), window.Hi}
	}
	a.Interval, a.reversed = a.Spread(), a.reversed || choice.Limits[0] > choice.Limits[1]
	return a
}

// shape is the width to draw the data's area for a height of 1, or 0 if any will do.
func (f *Figure) shape(x, y axis) float64 {
	const sliver = 20
	natural := x.HalfWidth() / y.HalfWidth()
	switch {
	case f.Aspect > 0:
		return min(max(natural/f.Aspect, 1.0/sliver), sliver)
	case f.Aspect == Stretched, f.Image == nil:
		return 0
	case f.Image.Placed && !(Interval{1.0 / mostStretch, mostStretch}).holds(natural): // x and y have different units
		return 0
	}
	return min(max(natural, 1.0/mostStretch), mostStretch)
}

// Normalize turns a row of counts into heights whose area is 1.
func (g Grid) Normalize(log bool) {
	var total float64
	for _, count := range g.Cells {
		total += count
	}
	for i, count := range g.Cells {
		left, right := g.X.at(float64(i)/float64(g.Columns)), g.X.at(float64(i+1)/float64(g.Columns))
		if log {
			left, right = math.Pow(10, left), math.Pow(10, right)
		}
		g.Cells[i] = min(count/total/max(right-left, math.SmallestNonzeroFloat64), math.MaxFloat64)
	}
}
