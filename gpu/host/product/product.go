// Package product has the host engine's dense and sparse matrix products, direct convolution and transposition. Routines plans each as
// a Job, whose tasks the engine shares among its cores.
//
// Four kinds of routine do the dense work, each written for the exact shape of its tile: sums of outer products (tile.go),
// dot products (dots.go), copies (pack.go) and transposing copies (transpose.go).
package product

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	cacheLine = 64
	// leastTask is in cycles: some microseconds, which repay calling on another core.
	leastTask = 1 << 14
	// longestCall is in cycles too. It is under a millisecond, since machine code cannot be preempted.
	longestCall = 1 << 21
)

// Routines compiles each routine when it is first needed, and keeps it. Any goroutine may use it.
type Routines struct {
	target                 machine.Target
	vectorBytes, registers int64

	adding   sync.Mutex
	compiled atomic.Pointer[map[variant]*machine.Routine] // replaced whole, so that a reader takes no lock
}

// New compiles nothing yet.
func New(target machine.Target) *Routines {
	r := &Routines{target: target, vectorBytes: int64(target.VectorBytes()), registers: int64(target.Registers())}
	r.compiled.Store(&map[variant]*machine.Routine{})
	return r
}

type kind uint8

const (
	outerProducts kind = iota
	dotProducts
	copying
	transposing
)

// variant is all that a routine's code depends on.
type variant struct {
	kind kind
	typ  ir.Type
	// The tile has so many rows and columns. Where it is given lanes, a column is a vector of that many real numbers.
	rows, columns, lanes                     uint8
	subtracts, conjugateLeft, conjugateRight bool
	// roundsProducts keeps a convolution's bits, and its overflows, those of a compiled loop and of OpenCL.
	roundsProducts bool
}

func (v variant) addProduct(sum, x, y vector.Value) vector.Value {
	if v.roundsProducts {
		return sum.Add(x.Mul(y))
	}
	return sum.AddProduct(x, y)
}

func (v variant) write(vectorBytes int64) *vector.Builder {
	b := vector.NewBuilder(int(vectorBytes), frameWords)
	[...]func(*vector.Builder, variant){writeTile, writeDots, writeCopy, writeTranspose}[v.kind](b, v)
	return b
}

func (r *Routines) routine(v variant) *machine.Routine {
	if routine := (*r.compiled.Load())[v]; routine != nil {
		return routine
	}
	r.adding.Lock()
	defer r.adding.Unlock()
	compiled := maps.Clone(*r.compiled.Load())
	if compiled[v] == nil {
		compiled[v] = r.target.Compile(v.write(r.vectorBytes).Finish())
		r.compiled.Store(&compiled)
	}
	return compiled[v]
}

// Job is tasks that may run in any order, on any cores. Its caller keeps the buffers alive.
type Job struct {
	Tasks    int64
	routines *Routines
	room     int64
	do       func(c core, task int64)
}

// Room is the bytes of memory that a task needs for itself.
func (j Job) Room() int { return int(j.room) + cacheLine }

// Do does a task, or only a part of it once stop is closed.
func (j Job) Do(frame *machine.Frame, room []byte, stop <-chan struct{}, task int64) {
	j.do(core{j.routines, frame, roundUp(machine.Address(frame, room), cacheLine), stop}, task)
}

// core is what a task runs with.
type core struct {
	*Routines
	frame *machine.Frame
	room  int64 // an address
	stop  <-chan struct{}
}

func addressOf(b *ir.Buffer) int64 {
	var frame machine.Frame
	return machine.Address(&frame, b.Host)
}

func roundUp(n, unit int64) int64 { return ir.CeilDiv(n, unit) * unit }

// evenly is the size of the fewest equal pieces, of at most some size, that cover n.
func evenly(n, most int64) int64 { return ir.CeilDiv(n, ir.CeilDiv(n, most)) }

// partsOf counts the real numbers in an element.
func partsOf(t ir.Type) int64 { return int64(t.Size() / t.Real().Size()) }
