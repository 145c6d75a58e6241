package opencl

import (
	"github.com/clrepl/clrepl/gpu/internal/cl"
	"github.com/clrepl/clrepl/internal/ir"
)

// call is one run of a hand-written kernel, whose first argument is the number of the first group
// in a launch. The others are 64 bits each: buffers and longs.
type call struct {
	kernel        *cl.Kernel
	groups, local int64
	groupWork     int64 // about how many elementwise operations a group equals
	args          []int64
}

func bufferArgument(b *ir.Buffer) int64 { return int64(b.Handle) }

func (e *Engine) enqueue(c call, stop <-chan struct{}) error {
	for i, arg := range c.args {
		if err := c.kernel.SetWord(1+i, uint64(arg)); err != nil {
			return err
		}
	}
	return e.inPieces(c, stop, func(first int64) error { return c.kernel.SetNumber(0, first) })
}

// inPieces queues a kernel's groups in launches short enough that stop is heard between them.
// startAt tells the kernel where a launch begins.
func (e *Engine) inPieces(c call, stop <-chan struct{}, startAt func(firstGroup int64) error) error {
	e.passes++
	piece := min(max(e.throttle.budget/c.groupWork, e.device.cl.Units, 1), maxGroups)
	for first := int64(0); first < c.groups; first += piece {
		groups := min(piece, c.groups-first)
		if err := e.admit(groups*c.groupWork, stop); err != nil {
			return err
		}
		if err := startAt(first); err != nil {
			return err
		}
		if err := c.kernel.Enqueue(groups, c.local); err != nil {
			return err
		}
	}
	return nil
}
