package plot

import (
	"math"
	"slices"
)

// SetSideBySide gives the Columns and Boxes of all layers their breadth, and moves apart those that would hide each other.
func (f *Figure) SetSideBySide() {
	var all []*Series
	var places []float64
	slots, owners, isShared := 0, map[float64]int{}, false
	for i := range f.Series {
		s := &f.Series[i]
		if s.Style != Columns && s.Style != Boxes {
			continue
		}
		if !s.Stacked {
			slots++
		}
		for _, x := range s.X {
			if !math.IsNaN(x) && !math.IsInf(x, 0) {
				isShared = isShared || (owners[x] != 0 && owners[x] != slots)
				owners[x], places = slots, append(places, x)
			}
		}
		all = append(all, s)
	}
	if len(all) == 0 {
		return
	}
	along := &f.X
	if f.isTurned() {
		along = &f.Y
	}
	slices.Sort(places)
	places = slices.Compact(places)
	gap := along.markPlaces(places)
	if !isShared {
		slots = 1
	}
	slot := -1
	for _, s := range all {
		if !s.Stacked {
			slot = min(slot+1, slots-1)
		}
		s.takeSlot(slot, slots, gap)
	}
}

func (s *Series) takeSlot(slot, slots int, gap float64) {
	const filled, boxShare = 0.8, 0.7
	if s.Breadth == 0 {
		s.Breadth = filled * gap / float64(slots)
	}
	s.X = slices.Clone(s.X)
	for i := range s.X {
		s.X[i] += s.Breadth * (float64(slot) - float64(slots-1)/2)
	}
	if s.Style == Boxes {
		s.Breadth *= boxShare
	}
}

// markPlaces gives each of a few bars a tick, unless they just count from 0. It gives the least gap between the places, which ascend.
func (a *Axis) markPlaces(places []float64) (gap float64) {
	const mostTicks = 24
	gap = math.Inf(1)
	for i := 1; i < len(places); i++ {
		gap = min(gap, places[i]-places[i-1])
	}
	if math.IsInf(gap, 0) || a.Names != nil {
		gap = 1
	}
	a.Whole = allWhole(places)
	if a.Whole && a.Ticks == nil && a.Names == nil && !a.Log && len(places) > 0 && places[0] != 0 && places[len(places)-1]-places[0] < mostTicks*gap {
		a.Ticks = places
	}
	return gap
}

// isTurned reports whether the figure's bars or boxes lie on their sides.
func (f *Figure) isTurned() bool {
	return slices.ContainsFunc(f.Series, func(s Series) bool { return s.Turned && s.Style != Rules })
}
