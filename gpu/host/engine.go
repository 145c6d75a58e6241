// Package host is the engine that needs no driver: it runs fused programs as machine code, on all cores.
package host

import (
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/edsrzf/mmap-go"

	"github.com/clrepl/clrepl/gpu/host/factor"
	"github.com/clrepl/clrepl/gpu/host/fourier"
	"github.com/clrepl/clrepl/gpu/host/order"
	"github.com/clrepl/clrepl/gpu/host/product"
	"github.com/clrepl/clrepl/gpu/host/scan"
	"github.com/clrepl/clrepl/internal/sys/crew"
	"github.com/clrepl/clrepl/internal/sys/pages"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/ops"
)

// mappedFrom is the size from which a buffer comes straight from the system.
const mappedFrom = 1 << 20

// Engine implements ir.Engine. Its work is done when a call returns.
type Engine struct {
	table     *ops.Table
	workers   []*worker
	crew      *crew.Crew
	target    machine.Target
	passes    int64
	buildTime time.Duration
	info      func() ir.Info // finding the memory limit reads several files, so it is done once

	// These hold the code of the hand-written algorithms, and are made on first use.
	products  *product.Routines
	order     *order.Engine
	fourier   *fourier.Transformer
	scanner   *scan.Scanner
	factoring [ir.TypeCount]*factor.Routines
}

// Describe is the Info of the engine that New gives.
func Describe() ir.Info {
	usable := pages.Usable()
	return ir.Info{
		Name:    fmt.Sprintf("host (%d threads)", runtime.GOMAXPROCS(0)),
		Doubles: true, Memory: usable, MaxBuffer: usable,
	}
}

// New starts an engine.
func New(table *ops.Table) *Engine { return NewWith(table, crew.New(runtime.GOMAXPROCS(0))) }

// NewWith starts one on threads that exist already.
func NewWith(table *ops.Table, threads *crew.Crew) *Engine {
	e := &Engine{table: table, crew: threads, target: machine.Host(), info: sync.OnceValue(Describe)}
	e.products = product.New(e.target)
	e.workers = make([]*worker, e.crew.Size())
	for i := range e.workers {
		e.workers[i] = &worker{}
	}
	return e
}

// Info describes the engine.
func (e *Engine) Info() ir.Info { return e.info() }

// Alloc gives memory aligned for any element.
func (e *Engine) Alloc(size int64) (*ir.Buffer, error) {
	if size < mappedFrom {
		return ir.HostBuffer(size), nil
	}
	region, err := pages.Map(int(size))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ir.ErrOutOfMemory, err)
	}
	preferHugePages(region)
	return &ir.Buffer{Size: size, Host: region}, nil
}

// Free gives the memory back.
func (e *Engine) Free(b *ir.Buffer) {
	region := mmap.MMap(b.Host)
	if b.Size >= mappedFrom {
		_ = region.Unmap() // fails only for a region that Alloc did not make
	}
	b.Host = nil
}

// Write copies into a buffer.
func (e *Engine) Write(b *ir.Buffer, offset int64, data []byte) error {
	copy(b.Host[offset:], data)
	return nil
}

// Read copies out of a buffer.
func (e *Engine) Read(b *ir.Buffer, offset int64, data []byte) error {
	copy(data, b.Host[offset:])
	return nil
}

// Copy implements ir.Engine.
func (e *Engine) Copy(dst *ir.Buffer, to int64, src *ir.Buffer, from, size int64) error {
	const piece = 1 << 20
	if size <= piece {
		return e.Read(src, from, dst.Host[to:to+size])
	}
	return e.parallel(ir.CeilDiv(size, piece), nil, func(_ int, task int64) {
		copy(dst.Host[to+task*piece:to+min((task+1)*piece, size)], src.Host[from+task*piece:])
	})
}

// Passes implements ir.Engine.
func (e *Engine) Passes() int64 { return e.passes }

// BuildTime is that of the fused programs. The algorithms make their code as part of their work.
func (e *Engine) BuildTime() time.Duration { return e.buildTime }

// Finish has nothing to wait for.
func (e *Engine) Finish() error { return nil }

// Close has nothing to free.
func (e *Engine) Close() {}
