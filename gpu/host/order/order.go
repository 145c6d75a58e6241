// Package order is the host engine's sorts, selections, and searches for extremes and for bins.
//
// A line is the elements along the axis. Lines that fit in the cache go through a sorting network, and longer ones are
// first dealt into buckets that do. A radix sort takes the buckets that are still too long, and integers
// with few values are just counted.
package order

import (
	"unsafe"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// widestVector, in bytes, keeps the interpreter's very wide registers from being mostly padding.
	widestVector = 64
	// argumentWords is the most that a routine takes. It leaves its result, if it has one, in the first.
	argumentWords = 8
)

// Workers is what the host engine lends.
type Workers struct {
	Count int
	// Parallel runs numbered tasks, and tells each which worker it is on.
	Parallel func(count int64, stop <-chan struct{}, task func(worker int, index int64)) error
	// Reserve gives at least so many bytes of a worker's own, with any contents.
	Reserve func(worker, size int) []byte
}

// Engine keeps the routines, which are written on first use. One goroutine uses it at a time.
type Engine struct {
	workers     Workers
	target      machine.Target
	vectorBytes int
	// usesNetworks is false in the interpreter, where their many steps take far longer than a radix sort in Go.
	usesNetworks bool
	cores        []core

	networks    [ir.TypeCount]*network
	coders      [ir.TypeCount]*coder
	searchers   [ir.TypeCount][2]*searcher // for the least and the greatest
	binGuessers [ir.TypeCount]*machine.Lazy
	prefetch    *machine.Lazy
}

// New writes no code yet.
func New(target machine.Target, workers Workers) *Engine {
	e := &Engine{workers: workers, target: target, vectorBytes: min(target.VectorBytes(), widestVector), cores: make([]core, workers.Count)}
	e.usesNetworks = target != machine.Portable
	for i := range e.cores {
		e.cores[i].reserve = func(size int) []byte { return workers.Reserve(i, size) }
	}
	e.prefetch = e.routine(writePrefetch)
	return e
}

func (e *Engine) routine(write func(b *vector.Builder)) *machine.Lazy {
	return &machine.Lazy{Target: e.target, Write: func() *lir.Function {
		b := vector.NewBuilder(e.vectorBytes, argumentWords)
		write(b)
		return b.Finish()
	}}
}

// parallel also reports a stop that only the tasks themselves have heard.
func (e *Engine) parallel(count int, stop <-chan struct{}, task func(worker, index int)) error {
	err := e.workers.Parallel(int64(count), stop, func(worker int, index int64) { task(worker, int(index)) })
	if err == nil && ir.Stopped(stop) {
		return ir.ErrInterrupted
	}
	return err
}

// core is where one worker runs routines.
type core struct {
	frame   machine.Frame
	reserve func(size int) []byte
	_       [64]byte // each call writes to frame, so two cores must not share its line of the cache
}

// run calls a routine that has so many elements to work on.
func (c *core) run(routine *machine.Lazy, elements int, arguments ...int) (result int64) {
	words := c.frame.Words(argumentWords)
	for i, argument := range arguments {
		words[i] = int64(argument)
	}
	routine.For(int64(elements)).Run(&c.frame)
	return c.frame.Words(1)[0]
}

// room gives so many bytes with any contents, which start at a line of the cache and last until the next call.
func (c *core) room(size int) []byte {
	memory := c.reserve(size + lir.Alignment)
	return memory[-uintptr(unsafe.Pointer(&memory[0]))%lir.Alignment:][:size]
}

// address is that of memory which outlives the routine's call.
func address[T sortKey | int | int64 | float32 | float64](c *core, memory []T) int {
	return int(machine.Address(&c.frame, memory))
}

// word is a routine's argument.
func word(b *vector.Builder, number int) vector.Value { return b.Argument(vector.Word, number) }

// setResult makes the routine's result 1 if a mask is set in some lane, and else 0.
func setResult(b *vector.Builder, mask vector.Value) {
	result := b.Var(b.Word(0))
	b.If(mask, func() { result.Set(b.Word(1)) })
	b.Frame(0).Store(result.Get())
}

// sweep visits so many elements, a register of some type at a time and then one by one. The routine's result is whether
// some visit gave a mask that is set.
func sweep(b *vector.Builder, t vector.Type, count vector.Value, visit func(i vector.Value, lanes int) (mask vector.Value)) {
	at, result := b.Var(b.Word(0)), b.Var(b.Bool(false))
	for _, lanes := range []int{b.Lanes(t), 1} {
		met := b.Var(b.Number(t.Integer(), 0).Splat(lanes).AsMask())
		b.Advance(at, count, lanes, func(i vector.Value) { met.Set(visit(i, lanes).Or(met.Get())) })
		b.If(met.Get(), func() { result.Set(b.Bool(true)) })
	}
	setResult(b, result.Get())
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }

// strips cuts a number of lines into strips of one width. The last takes in what would not fill a vector.
type strips struct{ lines, width, lanes int }

func (s strips) count() int { return ceilDiv(s.lines-s.lanes+1, s.width) }

func (s strips) bounds(strip int) (from, to int) {
	from = strip * s.width
	if from+s.width+s.lanes > s.lines {
		return from, s.lines
	}
	return from, from + s.width
}
