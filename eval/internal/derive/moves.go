package derive

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// A time step often ends as in before = now; now = next. If the source of such a copy is overwritten before it is read
// again, the two buffers may as well change places, and their cotangents change back. So the buffers of these moves lie
// in one pool, at offsets that rotate.

// move is a loop of the main loop's body that copies a whole buffer.
type move struct{ from, to int }

// findMoves takes the lengths of the buffers that are given.
func (a *arranger) findMoves(lengths []int64) {
	body := a.main().Body
	if a.hasItems || breaks(a.main()) {
		return
	}
	// whole gives the store of a loop that writes all of a buffer, element by element.
	whole := func(loop *nest.Stmt) *nest.Stmt {
		loops, store := lastStore(loop)
		if len(loops) != 1 || !a.covers(loop, store, lengths) {
			return nil
		}
		return store
	}
	for i, loop := range body {
		store := whole(loop)
		if store == nil {
			continue
		}
		load := a.definition[store.Args[1]]
		isOtherWork := func(s *nest.Stmt) bool { return s != loop && s != load && s != store && s.Kind > nest.Below }
		if !a.isWithin(load, loop) || load.Kind != nest.Load || load.Buffer == store.Buffer || !a.covers(loop, load, lengths) || contains(loop, isOtherWork) ||
			!a.active.buffers[load.Buffer] || !a.active.buffers[store.Buffer] || a.relays[store] != nil {
			continue
		}
		touches := func(s *nest.Stmt) bool { return (s.Kind == nest.Load || writes(s)) && s.Buffer == load.Buffer }
		later := slices.Concat(body[i+1:], body[:i+1])
		next := slices.IndexFunc(later, func(s *nest.Stmt) bool { return contains(s, touches) })
		overwrite := whole(later[next])
		if overwrite == nil || overwrite.Buffer != load.Buffer || contains(later[next], func(s *nest.Stmt) bool { return s != overwrite && touches(s) }) {
			continue
		}
		isSeenAfterwards := next >= len(body)-i-1 && slices.Contains(a.Outputs, InBuffer(load.Buffer))
		isLikeOthers := len(a.pooled) == 0 || (a.lastOf(loop)+1 == a.pooledLength && a.Nest.Buffers[a.pooled[0]].Type == a.Nest.Type(load.Dst))
		if !isSeenAfterwards && isLikeOthers {
			a.moves[loop], a.pooledLength = move{load.Buffer, store.Buffer}, a.lastOf(loop)+1
			a.pooled = slices.Compact(slices.Sorted(slices.Values(append(a.pooled, load.Buffer, store.Buffer))))
		}
	}
}

// covers reports whether an access of a loop goes through all of its buffer in order.
func (a *arranger) covers(loop, access *nest.Stmt, lengths []int64) bool {
	length, position := lengths[access.Buffer], a.positionOf(access)
	if capacity := a.Nest.Buffers[access.Buffer].Capacity; capacity != 0 {
		length = a.frame.Int(capacity)
	}
	return a.Nest.Registers[loop.Args[1]].Depth == 0 && a.frame.Int(loop.Args[1]) == length && length > 0 &&
		position.constant == 0 && len(position.factors) == 1 && position.factors[loop.Dst] == 1
}

// pool is the memory of the buffers that move, or of their cotangents.
type pool struct {
	buffer    int
	members   []int
	variables []nest.Reg // for their offsets, from one iteration to the next
}

// newPool copies some buffers into one.
func (w *sweeps) newPool(members []int) *pool {
	p := &pool{buffer: w.Buffer(nest.Buffer{Type: w.Nest.Buffers[members[0]].Type, Name: "pool", Capacity: w.result.poolCapacity, Shared: true}), members: members}
	offsets := make([]nest.Reg, len(members))
	for i := range members {
		offsets[i], p.variables = w.Op(ops.Mul, w.result.pooledLength, w.Int(int64(i))), append(p.variables, w.Variable(ir.I64, ""))
		w.Set(p.variables[i], offsets[i])
	}
	w.Loop(nest.AnyOrder, w.Int(0), w.result.pooledLength, func(loop *nest.Stmt) {
		for i, member := range members {
			w.Store(p.buffer, w.Op(ops.Add, offsets[i], loop.Dst), w.Load(member, loop.Dst))
		}
	})
	return p
}

// empty copies the buffers out again.
func (w *sweeps) empty(p *pool) {
	offsets := make([]nest.Reg, len(p.members))
	for i, variable := range p.variables {
		offsets[i] = w.Get(variable)
	}
	w.Loop(nest.AnyOrder, w.Int(0), w.result.pooledLength, func(loop *nest.Stmt) {
		for i, member := range p.members {
			w.Store(member, loop.Dst, w.Load(p.buffer, w.Op(ops.Add, offsets[i], loop.Dst)))
		}
	})
}

// withPool writes the body of a loop. If that is the main loop, the members of the pool are found there.
func (w *sweeps) withPool(p *pool, loop *nest.Stmt, body func()) {
	if p == nil || loop != w.main() {
		body()
		return
	}
	for i, member := range p.members {
		w.relocated[member] = element{p.buffer, w.Get(p.variables[i])}
	}
	body()
	for i, member := range p.members {
		w.Set(p.variables[i], w.relocated[member].position)
	}
	clear(w.relocated)
}

func (w *sweeps) exchange(x, y int) { w.relocated[x], w.relocated[y] = w.relocated[y], w.relocated[x] }
