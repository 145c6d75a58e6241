// Package cpu is the processor's code generator. It writes fused programs (Fused) and nests (Program) in the form of
// package vector, so that both run as machine code with their values in registers. It sees only those and the memory
// of their buffers.
package cpu

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/clrepl/clrepl/internal/sys/crew"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/nest"
)

const (
	// fuel is at most about a millisecond of operations.
	fuel = 1 << 21
	// tasksEach even out cores and iterations that take different times, and rootTasksEach those of the script's own loop.
	tasksEach, rootTasksEach = 4, 16
)

// Program implements nest.Kernel.
type Program struct {
	layout
	nest    *nest.Nest
	root    *routine
	crew    *crew.Crew
	threads []*thread // one for each worker
	target  machine.Target
	mergers map[int]*machine.Routine // by buffer
}

// routine is the code of one loop.
type routine struct {
	*machine.Routine
	requests   []request
	stackBytes int
}

func newRoutine(n *nest.Nest, loop *nest.Stmt, shared []nest.Reg, target machine.Target) *routine {
	f, requests := lower(n, loop, shared, target)
	return &routine{target.Compile(f), requests, f.StackBytes}
}

// Compile makes the code of the root. That of a loop that is split is made when it first is.
func Compile(n *nest.Nest, target machine.Target, c *crew.Crew) *Program {
	p := &Program{layout: layoutOf(n), nest: n, crew: c, target: target, mergers: map[int]*machine.Routine{}, root: newRoutine(n, n.Root, slices.Concat(n.Results, liveOuts(n.Root)), target)}
	for range c.Size() {
		p.threads = append(p.threads, &thread{Program: p})
	}
	return p
}

// run is what the threads of one run share.
type run struct {
	*nest.Run
	failed atomic.Bool // an iteration of a parallel root has
}

// thread is the state of one core.
type thread struct {
	*Program
	run       *run
	frame     machine.Frame
	isAlone   bool    // the other cores are free
	workers   int     // that share the split loops
	part      *thread // does this core's ranges of a split loop
	partials  []ir.Scalar
	combining machine.Frame
	stack     []byte
}

func (t *thread) words() []int64 { return t.frame.Words(t.word(bufferWords + len(t.nest.Buffers))) }

func (t *thread) registers() nest.Frame {
	return unsafe.Slice((*ir.Scalar)(unsafe.Pointer(&t.words()[0])), len(t.nest.Registers))
}

func (t *thread) start(r *run, worker int, isAlone bool) {
	t.run, t.isAlone, t.workers = r, isAlone, 0
	t.frame.Reserve(t.root.FrameBytes())
	copy(t.registers(), r.Frame)
	words := t.words()
	for i, buffer := range r.Buffers {
		if buffer != nil {
			words[t.word(bufferWords+i)] = machine.Address(&t.frame, buffer.Host)
		}
	}
	words[t.word(workerWord)], words[t.word(splitFromWord)] = int64(worker), t.splitFrom(splitWork)
	if t.root.stackBytes > 0 {
		t.stack = slices.Grow(t.stack, t.root.stackBytes*int(r.Frame.Int(t.nest.Limit)+1))
		words[t.word(stackWord)] = machine.Address(&t.frame, t.stack)
	}
}

func (t *thread) runRange(r *routine, from, to int64) (exit int) {
	words := t.words()
	words[t.word(fromWord)], words[t.word(toWord)], words[t.word(exitWord)] = from, to, nest.Finished
	for signal := r.Run(&t.frame); signal != 0; signal = r.Resume(&t.frame) {
		switch request := r.requests[signal-1]; {
		case request.call != nil:
			t.registers().SetInt(request.call.Dst, int64(flag(t.run.Call(request.call.Exit, t.registers()))))
		case request.split != nil:
			t.runSplit(request.split)
		default:
			t.poll()
		}
	}
	return int(words[t.word(exitWord)])
}

func (t *thread) poll() {
	t.words()[t.word(stoppedWord)] = int64(flag(ir.Stopped(t.run.Stop) || t.run.failed.Load()))
}

// share runs the tasks of a split loop, each with a thread of its core that is free for it.
func (t *thread) share(count int64, task func(helper *thread, index int64)) {
	on := func(core *thread, index int64) {
		if core.part == nil {
			core.part = &thread{Program: t.Program}
		}
		task(core.part, index)
	}
	if !t.isAlone {
		for index := range count {
			on(t, index)
		}
		return
	}
	if err := t.crew.RunOn(max(t.workers, 1), count, nil, func(worker int, index int64) { on(t.threads[worker], index) }); err != nil {
		panic(err) // it is a task's own panic
	}
}

// Run implements nest.Kernel.
func (p *Program) Run(_ ir.Workspace, arguments *nest.Run) (exit int, err error) {
	r, root := &run{Run: arguments}, p.nest.Root
	defer func() { r.Run = nil }() // the threads must not keep its buffers alive
	from, to := r.Frame.Int(root.Args[0]), r.Frame.Int(root.Args[1])
	if r.Plan.Groups > 1 && to-from > 1 {
		return p.runParallel(r, from, to)
	}
	t := p.threads[0]
	t.start(r, 0, true)
	exit = t.runRange(p.root, from, to)
	if exit != nest.Finished && p.nest.TimeLoop != nil {
		return nest.Abandoned, nil
	}
	copy(r.Frame, t.registers())
	return exit, nil
}

// runParallel gives ranges of the root to the cores. Each live-out gets its value from the last range that assigned it.
func (p *Program) runParallel(r *run, from, to int64) (exit int, err error) {
	root, size := p.nest.Root, ir.CeilDiv(to-from, r.Plan.Groups*rootTasksEach)
	switch {
	case p.nest.HasAtomics():
		size = ir.CeilDiv(to-from, r.Plan.Groups)
	case size > mostLanes || p.nest.TimeLoop != nil:
		size = ir.CeilDiv(size, mostLanes) * mostLanes
	}
	outputs, count := liveOuts(root), ir.CeilDiv(to-from, size)
	results, copies := make([]ir.Scalar, int(count)*len(outputs)), make([][][]byte, count)
	// A live-out array stays in its worker's scratch memory, so no worker may do an earlier range after a later one.
	var begun atomic.Int64
	inOrder := slices.ContainsFunc(p.nest.Buffers, func(b nest.Buffer) bool { return b.Capacity != 0 && !b.Shared }) &&
		slices.ContainsFunc(root.LiveOuts, func(out nest.LiveOut) bool { return len(out.Vars) > 0 })
	err = p.crew.Run(count, nil, func(worker int, task int64) {
		t := p.threads[worker]
		if inOrder {
			task = begun.Add(1) - 1
		}
		if r.failed.Load() {
			return
		}
		if t.run != r {
			t.start(r, worker, false)
		}
		if p.nest.HasAtomics() {
			copies[task] = t.privatizeAtomics(task)
		}
		for _, out := range root.LiveOuts {
			t.registers().SetInt(out.Flag, 0)
		}
		if t.runRange(p.root, from+task*size, min(from+(task+1)*size, to)) != nest.Finished || (root.OfScript() && ir.Stopped(r.Stop)) {
			r.failed.Store(true)
		}
		for i, output := range outputs {
			results[int(task)*len(outputs)+i] = t.registers()[output]
		}
	})
	if err != nil || r.failed.Load() {
		return nest.Abandoned, err
	}
	for task, own := range copies {
		keepLiveOuts(root, r.Frame, results[task*len(outputs):])
		p.mergeAtomics(r, own)
	}
	return nest.Finished, nil
}
