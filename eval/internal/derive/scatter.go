package derive

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file adds the cotangent of a load to that of its buffer, in the way that the arrangement has chosen.

type scattering struct {
	capacities map[*stage]nest.Reg
	// stagedIn has the buffer for each staged load. Loads of a stencil that have one cotangent share it.
	stagedIn map[*nest.Stmt]int
	sharing  map[sharedCotangent]int
	sums     map[int]fixedPoint // by buffer
}

type sharedCotangent struct {
	stage *stage
	value nest.Reg
}

func (w *sweeps) scatter(load *nest.Stmt, g nest.Reg) {
	buffer := w.buffers[load.Buffer]
	if stage := w.staged[load]; stage != nil {
		w.stage(stage, load, g)
		return
	}
	position := w.value(load.Args[0])
	switch isInItem := w.hasItems && w.isWithin(load, w.top); {
	case isInItem && w.atomic[load.Buffer] && w.result.Measures != 0:
		w.addInFixedPoint(load.Buffer, position, g)
	case isInItem && w.atomic[load.Buffer]:
		w.Accumulate(ops.Add, buffer, position, g, w.chain.zero(w.Type(g)))
	case w.overwritten == element{load.Buffer, position}:
		w.overwritten = element{}
		w.Store(buffer, position, g)
	default:
		if w.overwritten.buffer == load.Buffer {
			w.clearOverwritten()
		}
		w.addAt(buffer, position, g)
	}
}

func (w *sweeps) addAt(buffer int, position, g nest.Reg) {
	w.Store(buffer, position, w.Op(ops.Add, w.Load(buffer, position), g))
}

// positionAt gives that of a staged load, for other values of the counters.
func (w *sweeps) positionAt(s *stage, r nest.Reg, counter func(loop *nest.Stmt) nest.Reg) nest.Reg {
	definition := w.definition[r]
	switch {
	case !w.isWithin(definition, s.loops[0]):
		return w.value(r)
	case definition.Kind == nest.Loop:
		return counter(definition)
	}
	args := make([]nest.Reg, len(definition.Args))
	for i, arg := range definition.Args {
		args[i] = w.positionAt(s, arg, counter)
	}
	return w.computed(definition, args)
}

// startOf is the position of a staged load in the first iteration.
func (w *sweeps) startOf(s *stage, load *nest.Stmt) nest.Reg {
	return w.positionAt(s, load.Args[0], func(*nest.Stmt) nest.Reg { return w.Int(0) })
}

// marginOf is the distance between the first and the last load of a stencil.
func (w *sweeps) marginOf(s *stage) nest.Reg {
	return w.Op(ops.Sub, w.startOf(s, s.loads[len(s.loads)-1]), w.startOf(s, s.loads[0]))
}

// stage stores a cotangent by the number of its iteration. A stencil's is laid out as the array is, between two margins,
// and all that lies around it stays zero. So one pass can gather the terms of each element with no test.
func (w *sweeps) stage(s *stage, load *nest.Stmt, g nest.Reg) {
	key := sharedCotangent{s, g}
	if buffer, known := w.sharing[key]; known {
		w.stagedIn[load] = buffer
		return
	}
	position := w.number(s.loops, w.value)
	if s.isStencil {
		now := w.positionAt(s, s.loads[0].Args[0], func(loop *nest.Stmt) nest.Reg { return w.value(loop.Dst) })
		position = w.Op(ops.Add, w.Op(ops.Sub, w.marginOf(s), w.startOf(s, s.loads[0])), now)
	}
	isSparse := (s.isStencil && !w.clearsMargins(s)) || w.isConditional(load, s.loops[0])
	w.sharing[key] = w.Buffer(nest.Buffer{Type: w.Type(g), Name: "stage", Capacity: w.capacities[s], Shared: true, Zeroed: isSparse, Kept: s.loops[0] == w.top})
	w.stagedIn[load] = w.sharing[key]
	w.StoreNoAlias(w.stagedIn[load], position, g)
}

// addStaged writes the passes that follow a loop.
func (w *sweeps) addStaged(loop *nest.Stmt) {
	for _, s := range w.stages {
		switch {
		case s.loops[0] != loop || !slices.ContainsFunc(s.loads, func(load *nest.Stmt) bool { _, has := w.stagedIn[load]; return has }):
		case s.isStencil:
			w.gatherStencil(s)
		default:
			w.addStagedLoad(s)
		}
	}
}

func (w *sweeps) gatherStencil(s *stage) {
	first, margin := w.startOf(s, s.loads[0]), w.marginOf(s)
	last := w.positionAt(s, s.loads[len(s.loads)-1].Args[0], func(loop *nest.Stmt) nest.Reg { return w.Op(ops.Sub, w.value(loop.Args[1]), w.Int(1)) })
	if w.clearsMargins(s) {
		w.clearMargins(s, margin, w.Op(ops.Add, w.Op(ops.Sub, last, first), w.Int(1)))
	}
	offsets := make([]nest.Reg, len(s.loads))
	for i, load := range s.loads {
		offsets[i] = w.Op(ops.Sub, margin, w.Op(ops.Sub, w.startOf(s, load), first))
	}
	w.Loop(nest.AnyOrder, w.Int(0), w.Op(ops.Add, w.Op(ops.Sub, last, first), w.Int(1)), func(pass *nest.Stmt) {
		var sum nest.Reg
		for i, load := range s.loads {
			if buffer, has := w.stagedIn[load]; has {
				sum = w.chain.sum(sum, w.Load(buffer, w.Op(ops.Add, offsets[i], pass.Dst)))
			}
		}
		w.addAt(w.buffers[s.loads[0].Buffer], w.Op(ops.Add, first, pass.Dst), sum)
	})
}

// clearsMargins is true of a large stage that is used once, and of which nothing else need be cleared.
func (w *sweeps) clearsMargins(s *stage) bool { return s.loops[0] == w.top && !s.hasGaps }

func (w *sweeps) clearMargins(s *stage, margin, secondStart nest.Reg) {
	w.Loop(nest.AnyOrder, w.Int(0), margin, func(pass *nest.Stmt) {
		for _, load := range s.loads {
			if buffer, has := w.stagedIn[load]; has {
				w.Store(buffer, pass.Dst, w.chain.zero(w.Nest.Buffers[buffer].Type))
				w.Store(buffer, w.Op(ops.Add, secondStart, pass.Dst), w.chain.zero(w.Nest.Buffers[buffer].Type))
			}
		}
	})
}

// addStagedLoad has a worker for each element, which adds up the iterations that have read it.
func (w *sweeps) addStagedLoad(s *stage) {
	load, counters := s.loads[0], map[*nest.Stmt]nest.Reg{}
	buffer, isConditional := w.stagedIn[load], w.isConditional(load, s.loops[0])
	t := w.source.Buffers[load.Buffer].Type
	var over func(i int, summed bool, body func())
	over = func(i int, summed bool, body func()) {
		switch {
		case i == len(s.loops):
			body()
		case s.isSummed[i] != summed:
			over(i+1, summed, body)
		default:
			w.Loop(nest.AnyOrder, w.Int(0), w.value(s.loops[i].Args[1]), func(pass *nest.Stmt) { counters[s.loops[i]] = pass.Dst; over(i+1, summed, body) })
		}
	}
	take := func() nest.Reg {
		position := w.number(s.loops, func(r nest.Reg) nest.Reg {
			if counter := counters[w.definition[r]]; counter != 0 {
				return counter
			}
			return w.value(r)
		})
		g := w.Load(buffer, position)
		if isConditional {
			w.Store(buffer, position, w.chain.zero(t))
		}
		return g
	}
	w.startOf(s, load) // so that what it needs from outside is read before the pass
	over(0, false, func() {
		var g nest.Reg
		if slices.Contains(s.isSummed, true) {
			total := w.newTotal(t)
			over(0, true, func() { w.addTo(total, take()) })
			g = w.Convert(w.Get(total), t)
		} else {
			g = take()
		}
		position := w.positionAt(s, load.Args[0], func(loop *nest.Stmt) nest.Reg {
			if s.isSummed[slices.Index(s.loops, loop)] {
				return w.Int(0)
			}
			return counters[loop]
		})
		add := func() { w.addAt(w.buffers[load.Buffer], position, g) }
		if isConditional { // where the load was not made, its position may be out of range
			w.If(w.chain.hasNoSay(g), func() {}, add)
		} else {
			add()
		}
	})
}
