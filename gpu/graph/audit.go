package graph

import (
	"fmt"
	"slices"
)

// Audit counts every reference again, and reports the first count that differs. It is for tests.
// kept lists the node of each Keep that is in force.
func (dev *Device) Audit(kept []*Array) error {
	refs, names := map[*Array]int{}, map[*Array]int{}
	var count func(a *Array)
	count = func(a *Array) {
		refs[a]++
		if refs[a] > 1 {
			return
		}
		for _, arg := range slices.Concat(a.operands(), a.snapshot.nodes()) {
			count(arg)
		}
		if a.table != nil {
			count(a.table)
		}
	}
	for _, a := range kept {
		names[a]++
	}
	for _, a := range slices.Concat(kept, dev.temporaries) {
		if a != nil {
			count(a)
		}
	}

	views := map[*storage]int{}
	for a := range refs {
		if a.refs != refs[a] || a.names != names[a] {
			return fmt.Errorf("an array of shape %s counts %d references, %d by Keep, and has %d, %d by Keep",
				a.layout.Shape, a.refs, a.names, refs[a], names[a])
		}
		if a.storage != nil {
			views[a.storage]++
		}
	}
	for s, found := range views {
		if len(s.views) != found || s.pins != 0 {
			return fmt.Errorf("a buffer of %d bytes lists %d views and %d pins, and has %d views", s.bytes, len(s.views), s.pins, found)
		}
	}
	if int64(len(views)) != dev.stats.LiveBuffers {
		return fmt.Errorf("%d buffers are live, and %d can be reached", dev.stats.LiveBuffers, len(views))
	}
	return nil
}
