package gpu

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/dustin/go-humanize"

	"github.com/clrepl/clrepl/internal/ir"
)

const (
	// smallestBuffer lets all tiny arrays share one size class.
	smallestBuffer = 256
	// classBits gives 16 size classes for each doubling, so rounding up wastes at most 6%.
	classBits = 5
	// idleShare keeps idle buffers to a quarter of the budget, which leaves memory to other programs.
	idleShare = 4
)

// storage is a buffer in use, with the arrays that view it.
type storage struct {
	buffer *ir.Buffer
	bytes  int64 // as asked for; the buffer may be larger
	views  []*Array
	pins   int
}

func (s *storage) attach(a *Array) {
	a.storage, a.slot = s, len(s.views)
	s.views = append(s.views, a)
}

// detach ends a's view, and recycles the buffer if it was the last.
func (d *Device) detach(a *Array) {
	s, last := a.storage, len(a.storage.views)-1
	s.views[a.slot] = s.views[last]
	s.views[a.slot].slot = a.slot
	s.views[last], a.storage = nil, nil
	if s.views = s.views[:last]; last == 0 && s.pins == 0 {
		d.recycle(s)
	}
}

// pool keeps freed buffers by size, since a fresh one costs as much as a kernel that fills it.
type pool struct {
	budget     int64
	idle       map[int64][]*ir.Buffer
	held, free int64 // bytes taken from the engine, and how many of them are idle
}

func newPool(budget int64) pool {
	return pool{budget: budget, idle: map[int64][]*ir.Buffer{}}
}

func (p *pool) room() int64 { return p.budget - (p.held - p.free) }

func sizeClass(bytes int64) int64 {
	step := int64(1) << max(bits.Len64(uint64(bytes))-classBits, 0)
	return max(ir.CeilDiv(bytes, step)*step, smallestBuffer)
}

// allocate gives storage with no view. Attach one, or recycle it.
func (d *Device) allocate(bytes int64) (*storage, error) {
	buffer, err := d.takeBuffer(bytes)
	if err != nil {
		return nil, err
	}
	d.stats.allocations++
	d.stats.LiveBuffers++
	d.stats.LiveBytes += bytes
	d.stats.PeakBytes = max(d.stats.PeakBytes, d.stats.LiveBytes)
	return &storage{buffer: buffer, bytes: bytes}, nil
}

func (d *Device) takeBuffer(bytes int64) (*ir.Buffer, error) {
	p := &d.pool
	if bytes > p.room() {
		return nil, d.outOfMemory(bytes, "the limit is "+byteCount(p.budget))
	}
	if bytes > d.info.MaxBuffer {
		return nil, d.outOfMemory(bytes, "one array on this device takes at most "+byteCount(d.info.MaxBuffer))
	}
	size := sizeClass(bytes)
	if size > min(p.room(), d.info.MaxBuffer) {
		size = bytes
	}
	if idle := p.idle[size]; len(idle) > 0 {
		p.idle[size] = idle[:len(idle)-1]
		p.free -= size
		return idle[len(idle)-1], nil
	}
	if p.held+size > p.budget {
		d.drainPool()
	}
	buffer, err := d.engine.Alloc(size)
	if errors.Is(err, ir.ErrOutOfMemory) && p.free > 0 {
		d.drainPool()
		buffer, err = d.engine.Alloc(size)
	}
	if errors.Is(err, ir.ErrOutOfMemory) {
		return nil, d.outOfMemory(bytes, "the device has no more")
	}
	if err == nil {
		p.held += size
	}
	return buffer, err
}

func (d *Device) outOfMemory(bytes int64, reason string) error {
	return fmt.Errorf("%w: wanted %s with %s in use, and %s",
		ir.ErrOutOfMemory, byteCount(bytes), byteCount(d.stats.LiveBytes), reason)
}

func byteCount(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func (d *Device) recycle(s *storage) {
	d.stats.LiveBuffers--
	d.stats.LiveBytes -= s.bytes
	p, size := &d.pool, s.buffer.Size
	if p.free+size > p.budget/idleShare {
		d.drainPool()
	}
	p.idle[size] = append(p.idle[size], s.buffer)
	p.free += size
	s.buffer = nil
}

func (d *Device) drainPool() {
	for _, buffers := range d.pool.idle {
		for _, buffer := range buffers {
			d.engine.Free(buffer)
		}
	}
	clear(d.pool.idle)
	d.pool.held -= d.pool.free
	d.pool.free = 0
}

// fits reports whether storing the array by choice would still leave as much room again.
func (d *Device) fits(a *Array) bool {
	return a.bytes() <= min(d.pool.room()/2, d.info.MaxBuffer)
}

// workspace lends an algorithm scratch buffers, as temporaries.
type workspace struct{ dev *Device }

func (w workspace) Scratch(size int64) (*ir.Buffer, error) {
	a, err := w.dev.empty(ir.Bool, shapeOf(max(size, 1)))
	if err != nil {
		return nil, err
	}
	return a.storage.buffer, nil
}

func (w workspace) Stop() <-chan struct{} { return w.dev.stop }

// algorithm runs one of the engine's hand-written algorithms, and takes back its scratch buffers.
func (d *Device) algorithm(run func(ir.Workspace) error) error {
	if ir.Stopped(d.stop) {
		return ir.ErrInterrupted
	}
	if plan, ok := d.engine.(*planner); ok {
		plan.text = "It is a hand-written algorithm, such as a sort, and does not fuse.\n"
		return errPlanned
	}
	defer d.Sweep(d.Mark())
	d.stats.Launches++
	return run(workspace{d})
}
