// Package cpu runs nests on the host's processor. Compile gives a Program, which is amd64 code where the processor has
// AVX2, and Go closures (portable.go) elsewhere. Machine code is made in three passes: flatten turns the nest into a
// list of instructions and vectorises its inner loops, allocate assigns registers, and generate encodes the result.
// Both forms can run a loop over an array a block at a time (blocks.go), to call the routines for functions such as exp.
// The package sees only nests and the memory of their buffers.
package cpu

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/simd"
)

// chunksPerThread evens out iterations of different lengths.
const chunksPerThread = 16

// Program implements nest.Kernel.
type Program struct {
	nest     *nest.Nest
	portable step
	native   *native // nil where there is none
	threads  []*thread
}

// thread is the state of one core's run.
type thread struct {
	frame   nest.Frame // the nest's registers, and after them those of the native code
	buffers [][]byte
	number  int64
	stop    <-chan struct{}
	call    func(exit int, f nest.Frame) bool
	aborted *atomic.Bool // another thread has failed
	fuel    int64        // operations until the next poll of stop and aborted
	exit    int

	stack    []ir.Scalar // of a recursion
	function step

	blocks  []byte // for the values of loops that run a block at a time
	current [][]byte
}

// fuel is about a millisecond of operations.
const fuel = 1 << 21

func (t *thread) interrupted() bool {
	t.fuel = fuel
	return ir.Stopped(t.stop) || t.aborted.Load()
}

// Compile makes machine code where it can. A nest with a TimeLoop is faster a block at a time.
func Compile(n *nest.Nest) *Program {
	p := &Program{nest: n}
	if n.TimeLoop == nil {
		p.native = compileNative(n)
	}
	if p.native == nil {
		p.portable = compileStatement(n, n.Root)
	}
	return p
}

func (p *Program) thread(number int, r *nest.Run, aborted *atomic.Bool) *thread {
	for len(p.threads) <= number {
		t := &thread{number: int64(len(p.threads)), frame: make(nest.Frame, len(r.Frame))}
		if p.native != nil {
			t.frame = slices.Clone(p.native.frame)
		}
		p.threads = append(p.threads, t)
	}
	t := p.threads[number]
	t.stop, t.call, t.aborted, t.fuel, t.buffers = r.Stop, r.Call, aborted, fuel, t.buffers[:0]
	for _, buffer := range r.Buffers {
		var memory []byte
		if buffer != nil {
			memory = buffer.Host
		}
		t.buffers = append(t.buffers, memory)
	}
	copy(t.frame, r.Frame)
	return t
}

func (p *Program) run(t *thread) int {
	t.exit = nest.Finished
	if p.native != nil {
		p.native.run(t)
	} else {
		p.portable(t)
	}
	return t.exit
}

// Run implements nest.Kernel.
func (p *Program) Run(_ ir.Workspace, r *nest.Run) (exit int, err error) {
	defer func() {
		for _, t := range p.threads {
			clear(t.buffers)
			t.call = nil
		}
	}()
	if r.Plan.Groups > 1 {
		return p.runParallel(r)
	}
	t := p.thread(0, r, new(atomic.Bool))
	exit = p.run(t)
	if exit != nest.Finished && p.nest.TimeLoop != nil {
		return nest.Abandoned, nil
	}
	copy(r.Frame, t.frame)
	return exit, nil
}

// runParallel gives the root's iterations to threads, in chunks. Each live-out gets its value from the last chunk that assigned it.
func (p *Program) runParallel(r *nest.Run) (exit int, err error) {
	root := p.nest.Root
	from, to := r.Frame.Int(root.Args[0]), r.Frame.Int(root.Args[1])
	size := ir.CeilDiv(to-from, r.Plan.Groups*chunksPerThread)
	if p.nest.TimeLoop != nil {
		size = ir.CeilDiv(size, blockSize) * blockSize
	}
	var aborted atomic.Bool
	var next atomic.Int64
	var merging sync.Mutex
	var group sync.WaitGroup
	latest, results := make([]int64, len(root.LiveOuts)), slices.Clone(r.Frame)
	work := func(t *thread) {
		// A panic on another goroutine would end the process, and the user's variables with it.
		defer func() {
			if cause := recover(); cause != nil && !aborted.Swap(true) {
				err = fmt.Errorf("internal error in a compiled loop: %v", cause)
			}
		}()
		for end := from + next.Add(size); end-size < to && !aborted.Load(); end = from + next.Add(size) {
			t.frame.SetInt(root.Args[0], end-size)
			t.frame.SetInt(root.Args[1], min(end, to))
			for _, liveOut := range root.LiveOuts {
				t.frame.SetInt(liveOut.Flag, 0)
			}
			if p.run(t) != nest.Finished {
				aborted.Store(true)
			}
			merging.Lock()
			for i, liveOut := range root.LiveOuts {
				if t.frame.Int(liveOut.Flag) != 0 && end > latest[i] {
					latest[i], results[liveOut.Flag] = end, t.frame[liveOut.Flag]
					for _, v := range liveOut.Vars {
						results[v] = t.frame[v]
					}
				}
			}
			merging.Unlock()
		}
	}
	for number := range int(r.Plan.Groups) {
		t := p.thread(number, r, &aborted)
		if number > 0 {
			defer p.privatizeAtomics(t, r)()
		}
		group.Go(func() { work(t) })
	}
	group.Wait()
	if aborted.Load() {
		return nest.Abandoned, err
	}
	copy(r.Frame, results)
	return nest.Finished, nil
}

// privatizeAtomics gives a thread its own copy of each buffer that iterations combine into. merge combines the copies back.
func (p *Program) privatizeAtomics(t *thread, r *nest.Run) (merge func()) {
	for i, buffer := range p.nest.Buffers {
		if buffer.Atomic != nil && len(t.buffers[i]) > 0 {
			t.buffers[i] = ir.HostBuffer(int64(len(t.buffers[i]))).Host
			simd.Fill(t.buffers[i], r.Frame[buffer.Atomic.Args[2]].Bytes(buffer.Type))
		}
	}
	return func() {
		for i, buffer := range p.nest.Buffers {
			if buffer.Atomic != nil && len(t.buffers[i]) > 0 {
				buffer.Atomic.Op.Block(buffer.Type)(r.Buffers[i].Host, r.Buffers[i].Host, t.buffers[i], nil)
			}
		}
	}
}
