package derive

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Tape is the buffers for what one loop saves. Each has an element for every iteration of that loop.
type Tape struct {
	Capacity nest.Reg
	Buffers  []int
	Loops    []*nest.Stmt // of the forward sweep, whose trips multiply to its length
	// IsExact is set if an Estimate knows those. Otherwise the nest leaves by TapeIsFull if it lacks room.
	IsExact bool
}

// tape is a Tape that is being written. The innermost loops, whose lengths do not depend on each other, fill a block.
// An element's place in it follows from their counters, so they can be parallel. The blocks form a stack.
type tape struct {
	Tape
	outer, inner []*nest.Stmt // of the normal nest
	top          nest.Reg     // a variable for the end of the stack, if there are outer loops
	start        nest.Reg     // of the block under way
}

// sweeps writes the two sweeps of an adjoint. As a copier, it writes the forward one.
type sweeps struct {
	*copier
	*outline
	arrangement
	saving
	result *Adjoint
	chain  chainRule

	tapes   []*tape
	tapeOf  map[*nest.Stmt]*tape // by innermost loop
	places  map[*nest.Stmt]Slot  // of what each statement saves: a buffer of a tape, or outside all loops a variable
	stacked map[*nest.Stmt]bool  // the outer loops of tapes, which must run in order

	valuePool, cotangentPool *pool // or nil; see moves.go

	reversal
}

func (w *sweeps) savedType(s *nest.Stmt) ir.Type {
	if s.Kind == nest.Store {
		return w.source.Buffers[s.Buffer].Type
	}
	return w.source.Type(s.Dst)
}

func (w *sweeps) planTapes() {
	w.tapeOf, w.places, w.stacked = map[*nest.Stmt]*tape{}, map[*nest.Stmt]Slot{}, map[*nest.Stmt]bool{}
	for s := range statements(w.top.Body) {
		if !w.saved[s] {
			continue
		}
		loops := w.loopsAround(s, w.top)
		if len(loops) == 0 {
			w.places[s] = Slot{Reg: w.Variable(w.savedType(s), "")}
			continue
		}
		innermost := loops[len(loops)-1]
		if w.tapeOf[innermost] == nil {
			w.tapeOf[innermost] = w.newTape(loops)
		}
		t := w.tapeOf[innermost]
		w.places[s] = InBuffer(w.Buffer(nest.Buffer{Type: w.savedType(s), Name: "tape", Capacity: t.Capacity, Shared: !w.hasItems}))
		t.Buffers = append(t.Buffers, w.places[s].Buffer)
	}
}

func (w *sweeps) newTape(loops []*nest.Stmt) *tape {
	first := len(loops) - 1
	for first > 0 && !slices.ContainsFunc(loops[first:], func(loop *nest.Stmt) bool {
		return breaks(loop) || w.isWithin(w.definition[loop.Args[1]], loops[first-1])
	}) {
		first--
	}
	t := &tape{Tape: Tape{Capacity: w.Input(ir.I64, "room")}, outer: loops[:first], inner: loops[first:]}
	t.IsExact = first == 0 && !slices.ContainsFunc(loops, func(loop *nest.Stmt) bool { return w.source.Registers[w.tripsOf(loop)].Depth > 0 })
	if first > 0 {
		t.top = w.Variable(ir.I64, "")
		w.Set(t.top, w.Int(0))
	}
	for _, loop := range t.outer {
		w.stacked[loop] = true
	}
	w.tapes = append(w.tapes, t)
	return t
}

// count multiplies the lengths of some loops.
func (w *sweeps) count(loops []*nest.Stmt, value func(nest.Reg) nest.Reg) nest.Reg {
	count := w.Int(1)
	for _, loop := range loops {
		count = w.Op(ops.Mul, count, w.Op(ops.Maximum, value(w.tripsOf(loop)), w.Int(0)))
	}
	return count
}

// number is that of the iteration under way of some loops, in row-major order.
func (w *sweeps) number(loops []*nest.Stmt, value func(nest.Reg) nest.Reg) nest.Reg {
	number := w.Int(0)
	for i, loop := range loops {
		number = w.Op(ops.Add, number, w.Op(ops.Mul, value(loop.Dst), w.count(loops[i+1:], value)))
	}
	return number
}

func (w *sweeps) tapePosition(s *nest.Stmt, value func(nest.Reg) nest.Reg) nest.Reg {
	loops := w.loopsAround(s, w.top)
	t := w.tapeOf[loops[len(loops)-1]]
	position := w.Op(ops.Add, t.start, w.number(t.inner, value))
	if w.result.Batch != 0 {
		position = w.Op(ops.Add, w.Op(ops.Mul, position, w.result.Batch), w.lane)
	}
	return w.Op(ops.Add, w.Op(ops.Mul, w.worker, t.Capacity), position)
}

// blocksAt yields the tapes of which a loop fills one block.
func (w *sweeps) blocksAt(loop *nest.Stmt) []*tape {
	return slices.DeleteFunc(slices.Clone(w.tapes), func(t *tape) bool { return t.inner[0] != loop })
}

func (w *sweeps) forward(s *nest.Stmt) {
	switch moved, isMove := w.moves[s]; {
	case isMove:
		w.exchange(moved.from, moved.to)
	case s.Kind == nest.Loop:
		w.forwardLoop(s)
	case s.Kind == nest.Worker:
		w.renamed[s.Dst] = w.worker
	case s.Kind == nest.Store && w.saved[s]:
		w.save(s, w.Load(s.Buffer, w.reg(s.Args[0])))
		w.plain(s)
	default:
		w.plain(s)
	}
	if s.Kind != nest.Store && w.saved[s] {
		w.save(s, w.reg(s.Dst))
	}
}

func (w *sweeps) save(s *nest.Stmt, x nest.Reg) {
	if place := w.places[s]; place.IsBuffer {
		w.StoreNoAlias(place.Buffer, w.tapePosition(s, w.reg), x)
	} else {
		w.Set(place.Reg, x)
	}
}

func (w *sweeps) recall(s *nest.Stmt) nest.Reg {
	if place := w.places[s]; place.IsBuffer {
		return w.Load(place.Buffer, w.tapePosition(s, w.value))
	}
	return w.Get(w.places[s].Reg)
}

func (w *sweeps) forwardLoop(s *nest.Stmt) {
	blocks, isCounted := w.blocksAt(s), w.trips[s] == 0
	end := func(t *tape, iterations nest.Reg) nest.Reg {
		return w.Op(ops.Add, t.start, w.Op(ops.Mul, iterations, w.count(t.inner[1:], w.reg)))
	}
	for _, t := range blocks {
		t.start = w.Int(0)
		if t.top != 0 {
			t.start = w.Get(t.top)
		}
	}
	extend := func(iterations nest.Reg) {
		for _, t := range blocks {
			if !t.IsExact {
				w.ExitUnless(w.Op(ops.LessEqual, w.Op(ops.Mul, end(t, iterations), cmp.Or(w.result.Batch, w.Int(1))), t.Capacity), TapeIsFull)
			}
			if t.top != 0 {
				w.Set(t.top, end(t, iterations))
			}
		}
	}
	if isCounted {
		extend(w.count([]*nest.Stmt{s}, w.reg))
	}
	w.loop(s, w.orderOf(s, w.stacked), func() {
		if !isCounted {
			extend(w.Op(ops.Add, w.reg(s.Dst), w.Int(1)))
		}
		w.withPool(w.valuePool, s, func() { w.block(s.Body) })
	}).Exit = Interrupted
}

// orderOf gives the order of a loop in a sweep. It has no guards now, so one of the script is like one over an array,
// unless it has a serial loop inside that may be long.
func (w *sweeps) orderOf(loop *nest.Stmt, inOrder ...map[*nest.Stmt]bool) nest.Order {
	isSerial := func(s *nest.Stmt) bool {
		return s.Kind == nest.Loop && (!s.Parallel() || slices.ContainsFunc(inOrder, func(set map[*nest.Stmt]bool) bool { return set[s] }))
	}
	switch {
	case isSerial(loop) && loop.OfScript():
		return nest.Serial
	case isSerial(loop):
		return nest.InOrder
	case contains(loop, func(s *nest.Stmt) bool { return isSerial(s) && s.OfScript() }):
		return nest.Independent
	}
	return nest.AnyOrder
}
