package graph

import (
	"runtime"

	"github.com/clrepl/clrepl/internal/sys/crew"
	"github.com/clrepl/clrepl/kernels/ir"
)

// This file gives compiled loops their memory.

// Exclusive reports whether an array is dense, and nothing but its one variable can see its buffer.
func (a *Array) Exclusive() bool {
	return a.kind == ir.Load && a.refs == 1 && len(a.storage.views) == 1 && a.layout.Contiguous()
}

// Viewers counts the arrays that view the buffer of a stored one.
func (a *Array) Viewers() int { return len(a.storage.views) }

// Pin keeps a stored array as it is, and where it is, until its temporaries are released. No write goes to a buffer that
// is viewed whole, and no view moves out of one.
func (dev *Device) Pin(a *Array) {
	whole := DenseLayout(ShapeOf(a.storage.bytes / int64(a.typ.Size())))
	dev.Relaid(dev.Hold(a), whole)
}

// IsConstant reports whether an array is one number, repeated, that has not been stored.
func (a *Array) IsConstant() bool { return a.kind == ir.Constant }

// Room is the bytes that arrays may still take.
func (dev *Device) Room() int64 { return dev.pool.room() }

// Bytes is the memory that the elements take, or would.
func (a *Array) Bytes() int64 { return a.bytes() }

// Interrupted is closed when work should stop.
func (dev *Device) Interrupted() <-chan struct{} { return dev.stop }

// Mirror gives host memory for the part of its buffer that a stored array spans, and the position at which that starts.
// It is filled from the device if that is asked for.
func (a *Array) Mirror(filled bool) (mirror *ir.Buffer, first int64, err error) {
	first, last := a.layout.extent()
	size := int64(a.typ.Size())
	mirror = ir.HostBuffer((last - first + 1) * size)
	if filled {
		err = a.device.download(a.storage.buffer, first*size, mirror.Host)
	}
	return mirror, first, err
}

// Update copies a Mirror back.
func (a *Array) Update(mirror *ir.Buffer) error {
	first, _ := a.layout.extent()
	return a.device.upload(a.storage.buffer, first*int64(a.typ.Size()), mirror.Host)
}

// EndIteration computes the pending arrays that carry over to a loop's next iteration, so that each path through the
// body is one kernel. Release the temporaries first.
func (dev *Device) EndIteration(carried []*Array) error {
	var few [8]*Array
	pending := few[:0]
	for _, a := range carried {
		// One that does not fit may still be reduced later without ever being stored.
		if a.kind != ir.Load && dev.CanStore(a) {
			pending = append(pending, a)
		}
	}
	return dev.Compute(pending...)
}

// Crew is the threads for loops on the processor: the engine's own, if it has any, since two crews would fight for the cores.
func (dev *Device) Crew() *crew.Crew {
	if dev.crew != nil {
		return dev.crew
	}
	dev.crew = crew.New(runtime.GOMAXPROCS(0))
	if host, is := dev.RealEngine().(interface{ Crew() *crew.Crew }); is {
		dev.crew = host.Crew()
	}
	return dev.crew
}
