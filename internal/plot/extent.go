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

// extent gives the scaled intervals that the series cover.
func (f *Figure) extent() (x, y Interval) {
	x, y = NoInterval(), NoInterval()
	for _, s := range f.Series {
		across, up := s.extent(f.X, f.Y)
		if s.Turned {
			up, across = s.extent(f.Y, f.X)
		}
		x, y = x.Union(across), y.Union(up)
	}
	return x, y
}

// extent counts for y only what lies within the limits of x.
func (s Series) extent(xAxis, yAxis Axis) (x, y Interval) {
	if len(s.Counts.Cells) > 0 && s.Style == Bars {
		return s.Counts.X, s.Counts.heights(yAxis.Log)
	} else if len(s.Counts.Cells) > 0 {
		return s.Counts.X, s.Counts.Y
	}
	x, y = NoInterval(), NoInterval()
	if s.Style == Rules {
		return x, y.including(yAxis.Log, s.Y...)
	}
	window, isJoined := xAxis.Window(), s.Style == Line || s.Style == Band
	for i := range s.X {
		p := pt(Scaled(s.X[i], xAxis.Log), Scaled(s.Y[i], yAxis.Log))
		if isJoined || !p.IsGap() { // so that a gap at either end of a line shows too
			x = x.including(xAxis.Log, s.X[i]-s.Breadth/2, s.X[i]+s.Breadth/2)
		}
		isSeen := window.holds(p.X) || (isJoined && s.crosses(i, window, xAxis.Log))
		if !isSeen || (p.IsGap() && s.Style != Band) {
			continue
		}
		y = y.including(yAxis.Log, s.Y[i])
		switch {
		case s.Style == Columns, s.Style == Band:
			y = y.including(yAxis.Log, s.base(i))
		case s.Style == Boxes:
			y = y.including(yAxis.Log, s.Boxes[i].Low, s.Boxes[i].High).including(yAxis.Log, s.Boxes[i].Outliers...)
		case s.ToX != nil:
			x, y = x.including(xAxis.Log, s.ToX[i]), y.including(yAxis.Log, s.ToY[i])
		}
		if s.XErrors != nil {
			x = x.including(xAxis.Log, s.X[i]-s.XErrors[i][0], s.X[i]+s.XErrors[i][1])
		}
		if s.YErrors != nil {
			y = y.including(yAxis.Log, s.Y[i]-s.YErrors[i][0], s.Y[i]+s.YErrors[i][1])
		}
	}
	return x, y
}

func (s Series) base(i int) float64 {
	if s.Bases == nil {
		return 0
	}
	return s.Bases[i]
}

// crosses reports whether a line goes from a point outside the window to one that is not on the same side of it.
func (s Series) crosses(i int, window Interval, log bool) bool {
	at := Scaled(s.X[i], log)
	return slices.ContainsFunc(s.X[max(i-1, 0):min(i+2, len(s.X))], func(raw float64) bool {
		other := Scaled(raw, log)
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
	if f.Relief != nil {
		return f.Relief.Values.Empty()
	}
	_, y := f.extent()
	isSpan := func(s Series) bool { return s.Style == Rules || (s.Style == Band && slices.Contains(s.Y, math.Inf(1))) }
	return y.Empty() && (f.Image == nil || f.Image.Values.Empty()) && !slices.ContainsFunc(f.Series, isSpan)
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
