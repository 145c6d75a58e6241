package graph

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"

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
	// mostMemos serve a transform and its inverse, along two axes, or the transposes of two sparse matrices.
	mostMemos = 8
	// A pool is trimmed only of buffers from largeBuffer on, and only once it holds leastTrimmed bytes. Less is not worth a fresh buffer's cost.
	largeBuffer, leastTrimmed = 1 << 22, 1 << 28
)

// pool keeps freed buffers by size, since a fresh one costs as much as a kernel that fills it.
type pool struct {
	budget     int64
	idle       map[int64][]*ir.Buffer
	memos      []memo              // idle too, the oldest first
	buffers    map[*ir.Buffer]bool // all that are held
	held, free int64               // bytes taken from the engine, and how many of them are idle

	// For trimPool: the most bytes that were held and not idle, and the size classes that it has freed or must leave.
	mostInUse       int64
	trimmed, recurs map[int64]bool
}

// Recipe says all that the elements of an array depend on.
type Recipe struct {
	Name   string
	Number int64
	Type   ir.Type
	Shape  Shape
	// Sources are only compared, and not held. They must be arrays that never change while they are used together.
	Sources [3]*Array
}

// memo is an idle buffer that still holds what a recipe gives.
type memo struct {
	recipe Recipe
	buffer *ir.Buffer
}

func newPool(budget int64) pool {
	return pool{budget: budget, idle: map[int64][]*ir.Buffer{}, buffers: map[*ir.Buffer]bool{}, trimmed: map[int64]bool{}, recurs: map[int64]bool{}}
}

func (p *pool) room() int64 { return p.budget - (p.held - p.free) }

func sizeClass(bytes int64) int64 {
	step := int64(1) << max(bits.Len64(uint64(bytes))-classBits, 0)
	return max(ir.CeilDiv(bytes, step)*step, smallestBuffer)
}

// allocate gives storage with no view. Attach one, or recycle it.
func (dev *Device) allocate(bytes int64) (*storage, error) {
	buffer, err := dev.takeBuffer(bytes)
	if err != nil {
		return nil, err
	}
	return dev.newStorage(buffer, bytes), nil
}

func (dev *Device) newStorage(buffer *ir.Buffer, bytes int64) *storage {
	dev.stats.Allocations++
	dev.stats.LiveBuffers++
	dev.stats.LiveBytes += bytes
	dev.stats.PeakBytes = max(dev.stats.PeakBytes, dev.stats.LiveBytes)
	s := &storage{buffer: buffer, bytes: bytes}
	s.views = s.firstViews[:0]
	return s
}

// Memoized gives what compute gives, which is a new, stored and dense array that is only to be read. Once that is released
// its buffer is idle, but may keep its elements, so that the next call with the recipe has nothing to compute.
func (dev *Device) Memoized(recipe Recipe, compute func() (*Array, error)) (*Array, error) {
	p := &dev.pool
	i := slices.IndexFunc(p.memos, func(m memo) bool { return m.recipe == recipe })
	if i < 0 {
		a, err := compute()
		if err == nil {
			a.storage.recipe = &recipe
		}
		return a, err
	}
	a := &Array{typ: recipe.Type, layout: DenseLayout(recipe.Shape), kind: ir.Load}
	a.storage = dev.newStorage(p.memos[i].buffer, a.bytes())
	a.storage.recipe, p.free = &recipe, p.free-a.storage.buffer.Size
	p.memos = slices.Delete(p.memos, i, i+1)
	return dev.add(a), nil
}

// forget makes plain idle buffers of the oldest memos, until so many are left.
func (p *pool) forget(left int) {
	for len(p.memos) > left {
		buffer := p.memos[0].buffer
		p.idle[buffer.Size], p.memos = append(p.idle[buffer.Size], buffer), p.memos[1:]
	}
}

func (dev *Device) takeBuffer(bytes int64) (*ir.Buffer, error) {
	p := &dev.pool
	if bytes > p.room() {
		return nil, dev.NoRoomFor(bytes)
	}
	if bytes > dev.info.MaxBuffer {
		return nil, dev.outOfMemory(bytes, "one array on this device takes at most "+byteCount(dev.info.MaxBuffer))
	}
	size := sizeClass(bytes)
	if size > min(p.room(), dev.info.MaxBuffer) {
		size = bytes
	}
	if idle := p.idle[size]; len(idle) > 0 {
		p.idle[size] = idle[:len(idle)-1]
		p.free -= size
		return idle[len(idle)-1], nil
	}
	if p.held+size > p.budget {
		dev.drainPool()
	}
	if size >= largeBuffer && dev.IsHost() {
		dev.trimPool(size)
	}
	buffer, err := dev.engine.Alloc(size)
	if errors.Is(err, ir.ErrOutOfMemory) && p.free > 0 {
		dev.drainPool()
		buffer, err = dev.engine.Alloc(size)
	}
	if errors.Is(err, ir.ErrOutOfMemory) {
		return nil, dev.outOfMemory(bytes, "the device has no more")
	}
	if err == nil {
		p.held += size
		p.buffers[buffer] = true
	}
	return buffer, err
}

// NoRoomFor is the error for more bytes than the budget has left.
func (dev *Device) NoRoomFor(bytes int64) error {
	return dev.outOfMemory(bytes, "the limit is "+byteCount(dev.pool.budget))
}

func (dev *Device) outOfMemory(bytes int64, reason string) error {
	return fmt.Errorf("%w: wanted %s with %s in use, and %s",
		ir.ErrOutOfMemory, byteCount(bytes), byteCount(dev.stats.LiveBytes), reason)
}

func byteCount(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func (dev *Device) recycle(s *storage) {
	dev.stats.LiveBuffers--
	dev.stats.LiveBytes -= s.bytes
	p, size := &dev.pool, s.buffer.Size
	if p.free+size > p.budget/idleShare {
		dev.drainPool()
	}
	if s.recipe != nil {
		p.memos = append(p.memos, memo{*s.recipe, s.buffer})
		p.forget(mostMemos)
	} else {
		p.idle[size] = append(p.idle[size], s.buffer)
	}
	p.free += size
	s.buffer = nil
}

// trimPool makes room for a new buffer, so that idle ones of other sizes do not raise the process's peak memory.
// A size that is wanted again after that belongs to a loop, and is never trimmed twice.
func (dev *Device) trimPool(size int64) {
	p := &dev.pool
	p.recurs[size] = p.trimmed[size]
	p.mostInUse = max(p.mostInUse, p.held-p.free+size)
	for _, class := range slices.Sorted(maps.Keys(p.idle)) {
		for class >= largeBuffer && !p.recurs[class] && len(p.idle[class]) > 0 && p.held+size > max(p.mostInUse, leastTrimmed) {
			last := len(p.idle[class]) - 1
			dev.free(p.idle[class][last])
			p.idle[class], p.trimmed[class] = p.idle[class][:last], true
		}
	}
}

// free gives an idle buffer back to the engine.
func (dev *Device) free(buffer *ir.Buffer) {
	dev.pool.held -= buffer.Size
	dev.pool.free -= buffer.Size
	delete(dev.pool.buffers, buffer)
	dev.engine.Free(buffer)
}

func (dev *Device) drainPool() {
	dev.pool.forget(0)
	for _, buffers := range dev.pool.idle {
		for _, buffer := range buffers {
			dev.free(buffer)
		}
	}
	clear(dev.pool.idle)
}

// Fits reports whether storing the array by choice would still leave as much room again.
func (dev *Device) Fits(a *Array) bool {
	return a.bytes() <= min(dev.pool.room()/2, dev.info.MaxBuffer)
}

// CanStore reports whether the array could be stored if nothing else were.
func (dev *Device) CanStore(a *Array) bool {
	return a.bytes() <= min(dev.pool.budget, dev.info.MaxBuffer)
}

// ResetPeak starts PeakBytes again from what is live now.
func (dev *Device) ResetPeak() { dev.stats.PeakBytes = dev.stats.LiveBytes }
