package graph

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/dustin/go-humanize"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// smallestBuffer lets all tiny arrays share one size class.
	smallestBuffer = 256
	// classBits gives 16 size classes for each doubling, so rounding up wastes at most 6%.
	classBits = 5
	// idleShare keeps idle buffers to a quarter of the budget, which leaves memory to other programs.
	idleShare = 4
)

// pool keeps freed buffers by size, since a fresh one costs as much as a kernel that fills it.
type pool struct {
	budget     int64
	idle       map[int64][]*ir.Buffer
	buffers    map[*ir.Buffer]bool // all that are held
	held, free int64               // bytes taken from the engine, and how many of them are idle
}

func newPool(budget int64) pool {
	return pool{budget: budget, idle: map[int64][]*ir.Buffer{}, buffers: map[*ir.Buffer]bool{}}
}

func (p *pool) room() int64 { return p.budget - (p.held - p.free) }

func sizeClass(bytes int64) int64 {
	step := int64(1) << max(bits.Len64(uint64(bytes))-classBits, 0)
	return max(ir.CeilDiv(bytes, step)*step, smallestBuffer)
}

// allocate gives storage with no view. Attach one, or recycle it.
func (g *Graph) allocate(bytes int64) (*storage, error) {
	buffer, err := g.takeBuffer(bytes)
	if err != nil {
		return nil, err
	}
	g.stats.Allocations++
	g.stats.LiveBuffers++
	g.stats.LiveBytes += bytes
	g.stats.PeakBytes = max(g.stats.PeakBytes, g.stats.LiveBytes)
	return &storage{buffer: buffer, bytes: bytes}, nil
}

func (g *Graph) takeBuffer(bytes int64) (*ir.Buffer, error) {
	p := &g.pool
	if bytes > p.room() {
		return nil, g.NoRoomFor(bytes)
	}
	if bytes > g.info.MaxBuffer {
		return nil, g.outOfMemory(bytes, "one array on this device takes at most "+byteCount(g.info.MaxBuffer))
	}
	size := sizeClass(bytes)
	if size > min(p.room(), g.info.MaxBuffer) {
		size = bytes
	}
	if idle := p.idle[size]; len(idle) > 0 {
		p.idle[size] = idle[:len(idle)-1]
		p.free -= size
		return idle[len(idle)-1], nil
	}
	if p.held+size > p.budget {
		g.drainPool()
	}
	buffer, err := g.engine.Alloc(size)
	if errors.Is(err, ir.ErrOutOfMemory) && p.free > 0 {
		g.drainPool()
		buffer, err = g.engine.Alloc(size)
	}
	if errors.Is(err, ir.ErrOutOfMemory) {
		return nil, g.outOfMemory(bytes, "the device has no more")
	}
	if err == nil {
		p.held += size
		p.buffers[buffer] = true
	}
	return buffer, err
}

// NoRoomFor is the error for more bytes than the budget has left.
func (g *Graph) NoRoomFor(bytes int64) error {
	return g.outOfMemory(bytes, "the limit is "+byteCount(g.pool.budget))
}

func (g *Graph) outOfMemory(bytes int64, reason string) error {
	return fmt.Errorf("%w: wanted %s with %s in use, and %s",
		ir.ErrOutOfMemory, byteCount(bytes), byteCount(g.stats.LiveBytes), reason)
}

func byteCount(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func (g *Graph) recycle(s *storage) {
	g.stats.LiveBuffers--
	g.stats.LiveBytes -= s.bytes
	p, size := &g.pool, s.buffer.Size
	if p.free+size > p.budget/idleShare {
		g.drainPool()
	}
	p.idle[size] = append(p.idle[size], s.buffer)
	p.free += size
	s.buffer = nil
}

func (g *Graph) drainPool() {
	for _, buffers := range g.pool.idle {
		for _, buffer := range buffers {
			g.engine.Free(buffer)
			delete(g.pool.buffers, buffer)
		}
	}
	clear(g.pool.idle)
	g.pool.held -= g.pool.free
	g.pool.free = 0
}

// Fits reports whether storing the array by choice would still leave as much room again.
func (g *Graph) Fits(a *Node) bool {
	return a.bytes() <= min(g.pool.room()/2, g.info.MaxBuffer)
}

// CanStore reports whether the array could be stored if nothing else were.
func (g *Graph) CanStore(a *Node) bool { return a.bytes() <= min(g.pool.budget, g.info.MaxBuffer) }

// ResetPeak starts PeakBytes again from what is live now.
func (g *Graph) ResetPeak() { g.stats.PeakBytes = g.stats.LiveBytes }
