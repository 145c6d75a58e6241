// Package graph holds the arrays (Array) of one device (Device) as a lazy graph: views, fusion into programs,
// the ownership of buffers, and the pool that they come from. It reaches a device only through ir.Engine,
// and knows nothing of the language or of composites such as sort.
//
// An Array is a value: nothing that is done later changes what it holds. Elementwise calls check
// shapes and types, and return a pending array; it is computed when something needs its elements.
//
// Go's collector cannot see device memory, so references are counted. Every array that a call returns
// is a temporary, which lives until ReleaseSince is given a Checkpoint taken before the call. Keep makes
// an array outlive that, until Release. Release before computing where you can: an array that nothing
// else refers to gives its buffer to its result. Audit checks the counts.
//
// One goroutine uses a Device and its arrays at a time.
package graph

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/clrepl/clrepl/gpu/profile"
	"github.com/clrepl/clrepl/internal/sys/crew"
	"github.com/clrepl/clrepl/kernels/cpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Stats are a device's running totals. They only count: no decision depends on them.
type Stats struct {
	Launches, Compiles   int64 // kernels run, and fused programs built
	BytesUp, BytesDown   int64
	LiveBytes, PeakBytes int64
	LiveBuffers          int64
	OverlapChecks        int64 // views that writes have had to look at
	Allocations          int64 // buffers taken, from the pool or the driver
}

// Device is an engine with the arrays that live on it.
type Device struct {
	engine       ir.Engine
	info         ir.Info
	refusals     []string
	table        *ops.Table
	defaultFloat ir.Type
	stop         <-chan struct{}
	interrupted  bool // the latest work was
	composing    bool

	fallback      Fallback // or nil
	tellFallback  func(notice string)
	earlierPasses int64 // of the engine before the fallback

	pool        pool
	kernels     map[string]ir.Kernel
	stats       Stats
	meter       *trafficMeter
	profile     *profile.Profile // nil unless one is being made
	compileTime time.Duration    // see CompileTime
	survey      *Survey          // nil unless one is being made
	temporaries []*Array         // a nil one stands for the latest of deferred
	deferred    []func()
	sparse      sparseSet
	bound       weightBound
	seed        uint64
	streams     uint64 // random arrays made since the seed was set

	crew *crew.Crew // see Crew

	// Scratch space, so that a launch or a call on numbers allocates nothing.
	walker        walker
	fuser         fuser
	element       ir.Scalar
	frame         machine.Frame
	firstUniforms cpu.FirstUniforms
	axisLists     [ir.MaxRank + 1][ir.MaxRank + 1][2][]int
}

// New takes over an engine. A memory of 0 leaves the budget at the device's own limit.
func New(engine ir.Engine, table *ops.Table, memory int64) *Device {
	dev := &Device{
		engine:       engine,
		info:         engine.Info(),
		table:        table,
		defaultFloat: ir.F64,
		kernels:      map[string]ir.Kernel{},
		bound:        weightBound{epoch: 1},
		seed:         rand.Uint64(),
	}
	if !dev.info.Doubles {
		dev.defaultFloat = ir.F32
	}
	dev.pool = newPool(budgetOn(dev.info, memory))
	return dev
}

func budgetOn(device ir.Info, memory int64) int64 {
	if memory > 0 {
		return min(memory, device.Memory)
	}
	return device.Memory
}

// Close frees the device. Release every kept array first.
func (dev *Device) Close() {
	dev.ReleaseSince(0)
	dev.DropCaches()
	if compiler, ok := dev.engine.(ir.Compiler); ok && !dev.interrupted && !ir.Stopped(dev.stop) {
		compiler.BuildForNextRun()
	}
	dev.engine.Close()
}

// DropCaches gives idle buffers back to the engine, and forgets which programs were built.
func (dev *Device) DropCaches() {
	dev.drainPool()
	clear(dev.kernels)
}

// Engine is for the hand-written algorithms, which run under RunAlgorithm.
func (dev *Device) Engine() ir.Engine { return dev.engine }

// Info describes the device.
func (dev *Device) Info() ir.Info { return dev.info }

// IsHost tells the built-in engine from an OpenCL device.
func (dev *Device) IsHost() bool { return dev.info.Platform == "" }

// Stats gives the running totals.
func (dev *Device) Stats() Stats { return dev.stats }

// Budget is the most bytes that arrays may take.
func (dev *Device) Budget() int64 { return dev.pool.budget }

// Table is the elementwise operations that Apply takes.
func (dev *Device) Table() *ops.Table { return dev.table }

// DefaultFloat is the type that bools, integers and numbers become when they must be floats.
// It starts as F64, or F32 on a device without doubles.
func (dev *Device) DefaultFloat() ir.Type { return dev.defaultFloat }

// SetDefaultFloat sets it to F32 or F64.
func (dev *Device) SetDefaultFloat(t ir.Type) error {
	if err := dev.CheckType(t); err != nil {
		return err
	}
	dev.defaultFloat = t
	return nil
}

// SetContext makes work end with ir.ErrInterrupted once ctx is done. Every array stays whole.
func (dev *Device) SetContext(ctx context.Context) {
	if dev.stop != nil {
		dev.interrupted = ir.Stopped(dev.stop)
	}
	dev.stop = ctx.Done()
}

// CheckType refuses a type that the device lacks.
func (dev *Device) CheckType(t ir.Type) error {
	if t.IsDouble() && !dev.info.Doubles {
		return fmt.Errorf("%s has no double precision, so no %s: use f32 or c64, or run with --device host", dev.info.Name, t)
	}
	return nil
}

// CheckNew checks the type and sizes that a user asks for.
func (dev *Device) CheckNew(t ir.Type, sizes []int) (Shape, error) {
	if err := dev.CheckType(t); err != nil {
		return Shape{}, err
	}
	return NewShape(sizes)
}

// Refusals say why better devices than this one were passed over.
func (dev *Device) Refusals() []string { return dev.refusals }

// SetRefusals sets them.
func (dev *Device) SetRefusals(refusals []string) { dev.refusals = refusals }
