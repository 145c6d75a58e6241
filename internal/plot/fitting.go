package plot

import (
	"math"
	"slices"
)

// This file fits axes to a figure's data.

// axes fits a pair of axes to the data, with this fraction of its extent to spare at each end.
func (f *Figure) axes(margin float64) (x, y axis) {
	xs, ys := f.extent()
	if m := f.Image; m != nil {
		bare := *f // an arrow is cut off at the edge of an image, which so fills the frame
		bare.Series = slices.Clone(f.Series)
		for i := range bare.Series {
			bare.Series[i].ToX = nil
		}
		xs, ys = bare.extent()
		x = axis{Interval: m.X.Union(xs).Spread(), whole: !m.Placed}
		y = axis{Interval: m.Y.Union(ys).Spread(), whole: !m.Placed, reversed: !m.Placed}
		return x.chosen(f.X), y.chosen(f.Y)
	}
	if f.count(Line) == 1 && len(f.Series) == 1 && f.Series[0].Scale != nil { // contours end at the edge of their mesh
		margin = 0
	}
	x, y = axisAround(f.X.withRoom(xs), margin, f.X.Log), axisAround(f.Y.withRoom(ys), margin, f.Y.Log)
	hasFraction := func(s Series) bool { return !s.isGuide() && (s.Style != Bars || !allWhole(s.Counts.Cells)) }
	isTurned := f.isTurned()
	switch bars, columns := f.count(Bars), f.count(Columns); {
	case bars > 0 && (ys.Lo == 0 || f.Y.Log):
		y.Lo, y.whole = ys.Lo, !slices.ContainsFunc(f.Series, hasFraction)
	case bars > 0 && ys.Empty():
		y.Lo, y.whole = 0, true
	case columns > 0 && isTurned:
		x = x.underColumns(xs)
	case columns > 0:
		y = y.underColumns(ys)
	}
	y.reversed = isTurned && f.Y.Names != nil // names are read from the top
	x, y = x.chosen(f.X), f.withHeadroom(y).chosen(f.Y)
	x.whole = x.whole || x.wantsWholeTicks(f.holdsWholes(false))
	y.whole = y.whole || y.wantsWholeTicks(f.holdsWholes(true))
	return x, y
}

// underColumns starts an axis where they do. On a log axis that is at half of the least.
func (a axis) underColumns(data Interval) axis {
	if a.log {
		a.Lo -= math.Log10(2)
	} else if data.Lo == 0 {
		a.Lo = 0
	}
	return a
}

// withHeadroom leaves space for the text over the highest note.
func (f *Figure) withHeadroom(y axis) axis {
	const headroom = 0.12
	for _, s := range f.Series {
		if highest := NoInterval().including(y.log, s.Y...); s.Style == Notes && !highest.Empty() {
			y.Hi = max(y.Hi, min(Interval{y.Lo, highest.Hi}.at(1+headroom), math.MaxFloat64))
		}
	}
	return y
}

func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !isWhole(x) && !math.IsNaN(x) })
}

// holdsWholes reports whether the data on an axis is points at whole numbers.
func (f *Figure) holdsWholes(vertical bool) (found bool) {
	for _, s := range f.Series {
		values := s.X
		if vertical != s.Turned {
			values = s.Y
		}
		if s.isGuide() {
			continue
		}
		if len(values) == 0 || !allWhole(values) || s.Style == Boxes || s.Style == Arrows || s.XErrors != nil || s.YErrors != nil && vertical {
			return false
		}
		found = true
	}
	return found
}

// wantsWholeTicks is true for counts, and for what may be years, even if a curve passes between them.
func (a axis) wantsWholeTicks(holdsWholes bool) bool {
	years := Interval{1000, 3000}
	return !a.log && math.Floor(a.Hi) > math.Ceil(a.Lo) && (holdsWholes || (years.holds(a.Lo) && years.holds(a.Hi)))
}

// withRoom shows every tick that was chosen, and gives each name the same share of an axis.
func (a Axis) withRoom(data Interval) Interval {
	data = data.including(a.Log, a.Ticks...)
	if a.Names == nil || data.Empty() {
		return data
	}
	return data.Union(Interval{-0.5, float64(len(a.Names)) - 0.5})
}

// chosen applies the user's choices.
func (a axis) chosen(choice Axis) axis {
	a.names, a.dates, a.whole = choice.Names, choice.Dates, a.whole || choice.Whole
	a.chosenTicks, a.chosenLabels = choice.Ticks, choice.TickLabels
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
