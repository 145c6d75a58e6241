package cpu

import (
	"math"
	"slices"
	"sync"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/vector"
)

// This file shares a long loop inside a nest among the cores. The code hands it to Go, which runs a routine of that
// loop alone on ranges of its iterations.

// Work is counted as in work.cost.
const (
	// taskWork takes about as long as handing it to another core. A loop is split from splitWork on, or from taskWork on
	// once the arrays lie in several cores' caches.
	taskWork, splitWork = 32 << 10, 192 << 10
	// A reduction has up to mostPartials partial results, which depends on its length alone.
	mostPartials = 64
	// longestTask keeps a call of machine code short. A core does waveWork of a loop of the script between two polls.
	longestTask, waveWork = 32 << 20, 256 << 20
)

// split is one such loop.
type split struct {
	loop       *nest.Stmt
	inputs     []nest.Reg // what it reads from outside
	outputs    []nest.Reg // the reductions' variables, and then its live-outs
	reductions []*nest.Stmt
	routine    func() *routine
}

// ownWork is that of an iteration, apart from the loops inside it.
func (l *lowering) ownWork(loop *nest.Stmt) int64 {
	// An operation on single numbers takes as long as on so many lanes.
	const ofScalar = 3
	if !loop.Parallel() || nest.Has(loop.Body, nest.Loop) {
		return ofScalar * loop.Weight()
	}
	var w work
	v := variationOf(l.Nest, loop)
	v.work(&w, loop.Body, 1)
	return w.cost()
}

// iterationWork counts a loop whose length is not known before this one as a short one.
func (l *lowering) iterationWork(loop *nest.Stmt, block []*nest.Stmt) vector.Value {
	const guessedTrips = 16
	total, most := l.b.Word(0), l.b.Word(2*waveWork) // so that no product overflows
	for _, s := range block {
		inner := l.iterationWork(loop, s.Body).Add(l.iterationWork(loop, s.Else))
		if s.Kind == nest.Loop {
			trips, end := l.b.Word(guessedTrips), &l.Registers[s.Args[1]]
			if end.Depth < l.Registers[loop.Dst].Depth && end.Value[0] != nest.Endless {
				trips = l.value(s.Args[1])
			}
			inner = inner.Plus(float64(l.ownWork(s))).Min(most).Mul(trips.Min(most)).Min(most)
		}
		total = total.Add(inner)
	}
	return total
}

// splitIfLong leaves the counter at the first iteration that is still to be done.
func (l *lowering) splitIfLong(loop *nest.Stmt, counter vector.Var, to vector.Value) {
	b, n, target := l.b, l.Nest, l.target
	s := &split{loop: loop, inputs: l.inputsOf(loop), reductions: loop.Reductions()}
	for _, reduction := range s.reductions {
		s.outputs = append(s.outputs, reduction.Dst)
	}
	s.outputs = append(s.outputs, liveOuts(loop)...)
	s.routine = sync.OnceValue(func() *routine { return newRoutine(n, loop, s.outputs, target) })
	work, least := l.iterationWork(loop, loop.Body).Plus(float64(l.ownWork(loop))), b.Frame(l.word(splitFromWord)).Load(vector.Word, 1)
	if len(s.reductions) > 0 { // the order of its additions must not depend on the cores
		least = b.Word(splitWork)
	}
	stopped := b.Label()
	isLong := func() vector.Value {
		trips := to.Sub(counter.Get())
		return least.Less(trips.Mul(work)).And(trips.Above(1)).And(work.AtMost(waveWork)) // an iteration cannot be interrupted
	}
	b.Rarely(least.Less(to.Mul(work)), func() {
		b.While(isLong, func() {
			for _, r := range slices.Concat(s.inputs, s.outputs) {
				b.Frame(2*int(r)).StoreElements(l.Type(r), 1, l.element(r))
			}
			b.Frame(l.word(splitWorkWord)).Store(work, counter.Get(), to)
			l.signal(request{split: s})
			for _, r := range s.outputs {
				l.variables[r].Set(b.Frame(2*int(r)).LoadElements(l.Type(r), 1))
			}
			counter.Set(b.Frame(l.word(splitStartWord)).Load(vector.Word, 1))
			l.fuel.Set(b.Word(0))
			if loop.OfScript() { // the plain loop then polls, and leaves with its state in order
				b.JumpUnless(b.Frame(l.word(stoppedWord)).Load(vector.Word, 1).Is(0), stopped)
			}
		})
		b.Mark(stopped)
	})
}

func (l *lowering) inputsOf(loop *nest.Stmt) (inputs []nest.Reg) {
	seen := map[nest.Reg]bool{}
	for s := range nest.All(loop) {
		seen[s.Dst] = true
	}
	for s := range nest.All(loop.Body...) {
		for _, r := range s.Args {
			if !seen[r] && l.Registers[r].Role != nest.Constant {
				seen[r], inputs = true, append(inputs, r)
			}
		}
	}
	return inputs
}

func liveOuts(loop *nest.Stmt) (registers []nest.Reg) {
	for _, out := range loop.LiveOuts {
		registers = append(append(registers, out.Flag), out.Vars...)
	}
	return registers
}

// runSplit does a wave of the loop's iterations. Inside a task it does the same ranges, one after another.
func (t *thread) runSplit(s *split) {
	n, r, words := t.nest, s.routine(), t.words()
	work, from, to := max(words[t.word(splitWorkWord)], 1), words[t.word(splitStartWord)], words[t.word(splitEndWord)]
	// The other loops of the nest mostly go over the same arrays, so they are cut alike, and each core keeps its part in its cache.
	if t.isAlone {
		t.workers = max(t.workers, int(min((to-from)*min(work, taskWork<<10)/taskWork, int64(t.crew.Size()))))
		words[t.word(splitFromWord)] = min(words[t.word(splitFromWord)], t.splitFrom(taskWork))
	}
	workers, size := int64(max(t.workers, 1)), min(max(2*taskWork/work, ir.CeilDiv(to-from, mostPartials)), max(longestTask/work, 1))
	if len(s.reductions) == 0 {
		each := min(max((to-from)/workers*min(work, taskWork)/taskWork, 1), tasksEach)
		size = min(ir.CeilDiv(to-from, workers*each), max(longestTask/work, 1))
	}
	if size >= tasksEach*mostLanes {
		size = ir.CeilDiv(size, mostLanes) * mostLanes
	}
	if s.loop.OfScript() {
		to = min(to, from+size*workers*max(waveWork/work/size, 1))
	}
	outputs, count := s.outputs, ir.CeilDiv(to-from, size)
	t.partials = slices.Grow(t.partials[:0], int(count)*len(outputs))[:int(count)*len(outputs)]
	t.share(count, func(helper *thread, task int64) {
		helper.startPart(t, r, s)
		if exit := helper.runRange(r, from+task*size, min(from+(task+1)*size, to)); exit != nest.Finished {
			panic("a loop that was split has left by an exit")
		}
		for i, r := range outputs {
			t.partials[int(task)*len(outputs)+i] = helper.registers()[r]
		}
	})
	for partial := range slices.Chunk(t.partials, max(len(outputs), 1)) {
		for i, reduction := range s.reductions {
			total := &t.registers()[reduction.Dst]
			*total = reduction.Op.Evaluate(&t.combining, n.Type(reduction.Dst), &[3]ir.Scalar{*total, partial[i]})
		}
		keepLiveOuts(s.loop, t.registers(), partial[len(s.reductions):])
	}
	words[t.word(splitStartWord)] = to
	t.poll()
}

// keepLiveOuts takes the values, in the order of liveOuts, that a range has assigned.
func keepLiveOuts(loop *nest.Stmt, registers nest.Frame, values []ir.Scalar) {
	for _, out := range loop.LiveOuts {
		if values[0][0] != 0 {
			registers[out.Flag] = values[0]
			for i, r := range out.Vars {
				registers[r] = values[1+i]
			}
		}
		values = values[1+len(out.Vars):]
	}
}

// startPart gives a thread what a range of a split loop needs from the one that has met it.
func (t *thread) startPart(from *thread, r *routine, s *split) {
	t.frame.Reserve(r.FrameBytes())
	t.run = from.run
	registers := t.registers()
	copy(t.words()[t.word(0):], from.words()[t.word(0):])
	for _, input := range s.inputs {
		registers[input] = from.registers()[input]
	}
	for _, reduction := range s.reductions {
		registers[reduction.Dst] = from.registers()[reduction.Args[1]]
	}
	for _, out := range s.loop.LiveOuts {
		registers.SetInt(out.Flag, 0)
	}
}

// splitFrom gives that least work, or one that no loop has if there is no core to share it with.
func (t *thread) splitFrom(work int64) int64 {
	if !t.isAlone || t.crew.Size() == 1 {
		return math.MaxInt64
	}
	return work
}
