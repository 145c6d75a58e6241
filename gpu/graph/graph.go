// Package graph is the lazy graph of arrays (Node) on one device (Graph): views, fusion into programs,
// the ownership of buffers, and the pool that they come from. It reaches a device only through ir.Engine,
// and knows nothing of the language or of composites such as var.
//
// References are counted, since Go's collector cannot see device memory. Every node that a call returns
// is a temporary, which lives until ReleaseSince is given a Checkpoint taken before the call. Keep makes
// a node outlive that, until Release. Audit checks the counts.
package graph

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/clrepl/clrepl/kernels/ir"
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

// Graph is an engine with the arrays that live on it.
type Graph struct {
	engine       ir.Engine
	info         ir.Info
	refusals     []string
	table        *ops.Table
	defaultFloat ir.Type
	stop         <-chan struct{}

	fallback      Fallback // or nil
	tellFallback  func(notice string)
	earlierPasses int64 // of the engine before the fallback

	pool        pool
	kernels     map[string]ir.Kernel
	stats       Stats
	meter       *trafficMeter
	survey      *Survey // nil unless one is being made
	temporaries []*Node // a nil one stands for the latest of deferred
	deferred    []func()
	sparse      sparseSet
	bound       weightBound
	seed        uint64
	streams     uint64 // random arrays made since the seed was set

	// Scratch space, so that a launch or a call on numbers allocates nothing.
	walker  walker
	fuser   fuser
	numbers [4]ir.Scalar
}

// New takes over an engine. A memory of 0 leaves the budget at the device's own limit.
func New(engine ir.Engine, table *ops.Table, memory int64) *Graph {
	g := &Graph{
		engine:       engine,
		info:         engine.Info(),
		table:        table,
		defaultFloat: ir.F64,
		kernels:      map[string]ir.Kernel{},
		bound:        weightBound{epoch: 1},
		seed:         rand.Uint64(),
	}
	if !g.info.Doubles {
		g.defaultFloat = ir.F32
	}
	g.pool = newPool(budgetOn(g.info, memory))
	return g
}

func budgetOn(device ir.Info, memory int64) int64 {
	if memory > 0 {
		return min(memory, device.Memory)
	}
	return device.Memory
}

// Close frees the device. Release every kept array first.
func (g *Graph) Close() {
	g.ReleaseSince(0)
	g.DropCaches()
	g.engine.Close()
}

// DropCaches gives idle buffers back to the engine, and forgets which programs were built.
func (g *Graph) DropCaches() {
	g.drainPool()
	clear(g.kernels)
}

// Engine is for the hand-written algorithms, which run under RunAlgorithm.
func (g *Graph) Engine() ir.Engine { return g.engine }

// Info describes the device.
func (g *Graph) Info() ir.Info { return g.info }

// Stats gives the running totals.
func (g *Graph) Stats() Stats { return g.stats }

// Budget is the most bytes that arrays may take.
func (g *Graph) Budget() int64 { return g.pool.budget }

// Table is the elementwise operations that Apply takes.
func (g *Graph) Table() *ops.Table { return g.table }

// DefaultFloat is the type that bools, integers and numbers become when they must be floats.
// It starts as F64, or F32 on a device without doubles.
func (g *Graph) DefaultFloat() ir.Type { return g.defaultFloat }

// SetDefaultFloat sets it to F32 or F64.
func (g *Graph) SetDefaultFloat(t ir.Type) error {
	if err := g.CheckType(t); err != nil {
		return err
	}
	g.defaultFloat = t
	return nil
}

// SetContext makes work end with ir.ErrInterrupted once ctx is done. Every array stays whole.
func (g *Graph) SetContext(ctx context.Context) { g.stop = ctx.Done() }

// CheckType refuses a type that the device lacks.
func (g *Graph) CheckType(t ir.Type) error {
	if t.IsDouble() && !g.info.Doubles {
		return fmt.Errorf("%s has no double precision, so no %s: use f32 or c64, or run with --device host", g.info.Name, t)
	}
	return nil
}

// CheckNew checks the type and sizes that a user asks for.
func (g *Graph) CheckNew(t ir.Type, sizes []int) (Shape, error) {
	if err := g.CheckType(t); err != nil {
		return Shape{}, err
	}
	return NewShape(sizes)
}

// Refusals say why better devices than this one were passed over.
func (g *Graph) Refusals() []string { return g.refusals }

// SetRefusals sets them.
func (g *Graph) SetRefusals(refusals []string) { g.refusals = refusals }
