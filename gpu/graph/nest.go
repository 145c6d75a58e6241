package graph

import "github.com/clrepl/clrepl/kernels/ir"

// This file gives compiled loops their memory.

// Exclusive reports whether an array is dense, and nothing but its one variable can see its buffer.
func (a *Node) Exclusive() bool {
	return a.kind == ir.Load && a.refs == 1 && len(a.storage.views) == 1 && a.layout.Contiguous()
}

// IsConstant reports whether an array is one number, repeated, that has not been stored.
func (a *Node) IsConstant() bool { return a.kind == ir.Constant }

// Room is the bytes that arrays may still take.
func (g *Graph) Room() int64 { return g.pool.room() }

// Bytes is the memory that the elements take, or would.
func (a *Node) Bytes() int64 { return a.bytes() }

// Interrupted is closed when work should stop.
func (g *Graph) Interrupted() <-chan struct{} { return g.stop }

// Mirror gives host memory for the part of its buffer that a stored array spans, and the position at which that starts.
// It is filled from the device if that is asked for.
func (a *Node) Mirror(filled bool) (mirror *ir.Buffer, first int64, err error) {
	first, last := a.layout.extent()
	size := int64(a.typ.Size())
	mirror = ir.HostBuffer((last - first + 1) * size)
	if filled {
		a.graph.stats.BytesDown += mirror.Size
		err = a.graph.engine.Read(a.storage.buffer, first*size, mirror.Host)
	}
	return mirror, first, err
}

// Update copies a Mirror back.
func (a *Node) Update(mirror *ir.Buffer) error {
	first, _ := a.layout.extent()
	a.graph.stats.BytesUp += mirror.Size
	return a.graph.engine.Write(a.storage.buffer, first*int64(a.typ.Size()), mirror.Host)
}

// EndIteration computes the pending arrays that carry over to a loop's next iteration, so that each path through the
// body is one kernel. Release the temporaries first.
func (g *Graph) EndIteration(carried []*Node) error {
	var few [8]*Node
	pending := few[:0]
	for _, a := range carried {
		// One that does not fit may still be reduced later without ever being stored.
		if a.kind != ir.Load && g.CanStore(a) {
			pending = append(pending, a)
		}
	}
	return g.Compute(pending...)
}
