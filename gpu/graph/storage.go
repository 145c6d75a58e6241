package graph

import (
	"math/bits"

	"github.com/clrepl/clrepl/kernels/ir"
)

// storage is a buffer in use, with the arrays that view it.
type storage struct {
	buffer     *ir.Buffer
	bytes      int64 // as asked for; the buffer may be larger
	views      []*Array
	firstViews [2]*Array // room for those, as most have no more
	viewed     int64     // the bytes of all the views
	grid       *viewGrid // made by the first write that meets many views
	growth     *growth   // if Extended made it
	recipe     *Recipe   // if Memoized gave it; then nothing overwrites it
	transposed *Array    // its latest Transposition, which it does not hold
	pins       int
	sparse     bool // it is in the graph's sparseSet
}

func (dev *Device) attach(a *Array, s *storage) {
	a.storage, a.slot = s, len(s.views)
	s.views, s.viewed = append(s.views, a), s.viewed+a.bytes()
	if s.grid != nil {
		s.grid.add(a)
	}
	dev.sparse.update(s)
}

// detach ends a's view, and recycles the buffer if it was the last.
func (dev *Device) detach(a *Array) {
	s, last := a.storage, len(a.storage.views)-1
	s.views[a.slot] = s.views[last]
	s.views[a.slot].slot = a.slot
	s.views[last], a.storage = nil, nil
	s.views, s.viewed = s.views[:last], s.viewed-a.bytes()
	if s.grid != nil {
		s.grid.remove(a)
	}
	dev.sparse.update(s)
	if last == 0 && s.pins == 0 {
		dev.recycle(s)
	}
}

// fewViews are quicker to look through than to index.
const fewViews = 32

// viewsNear gives every view that may overlap the place, and few others.
func (s *storage) viewsNear(place *Layout) []*Array {
	if len(s.views) <= fewViews {
		return s.views
	}
	if s.grid == nil {
		s.grid = &viewGrid{cells: map[gridCell][]*Array{}, slots: map[*Array]int{}}
		for _, view := range s.views {
			s.grid.add(view)
		}
	}
	if near, ok := s.grid.near(place, len(s.views)); ok {
		return near
	}
	return s.views
}

// viewGrid is a hierarchical grid over a buffer's positions. A view lies at the level whose cells are
// just longer than it, in the cell where it starts. So it reaches at most into the next cell.
type viewGrid struct {
	cells  map[gridCell][]*Array
	slots  map[*Array]int // each view's place in its cell
	levels [64]int        // how many views each has
}

type gridCell struct {
	level int
	index int64
}

func cellOf(a *Array) gridCell {
	first, last := a.layout.extent()
	level := bits.Len64(uint64(last - first))
	return gridCell{level, first >> level}
}

func (v *viewGrid) add(a *Array) {
	cell := cellOf(a)
	v.slots[a] = len(v.cells[cell])
	v.cells[cell] = append(v.cells[cell], a)
	v.levels[cell.level]++
}

func (v *viewGrid) remove(a *Array) {
	cell, slot := cellOf(a), v.slots[a]
	views := v.cells[cell]
	last := len(views) - 1
	views[slot], v.slots[views[last]] = views[last], slot
	v.cells[cell] = views[:last]
	if last == 0 {
		delete(v.cells, cell)
	}
	delete(v.slots, a)
	v.levels[cell.level]--
}

// near gives up if the place covers more cells than the budget.
func (v *viewGrid) near(place *Layout, budget int) (views []*Array, ok bool) {
	first, last := place.extent()
	for level, count := range v.levels {
		for index := first>>level - 1; count > 0 && index <= last>>level; index++ {
			budget--
			if budget < 0 {
				return nil, false
			}
			views = append(views, v.cells[gridCell{level, index}]...)
		}
	}
	return views, true
}
