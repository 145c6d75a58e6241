package opencl

import (
	"cmp"
	"time"

	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/ir"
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

// inPieces queues a kernel's groups in launches that are short enough for a watchdog, and for stop to be heard between them.
// Work that is known to be short is only queued; the rest is timed. startAt tells the kernel where a launch begins.
func (e *Engine) inPieces(c call, stop <-chan struct{}, startAt func(firstGroup int64) error) error {
	e.passes++
	atOnce := e.device.groupsAtOnce()
	for first := int64(0); first < c.groups; {
		work := cmp.Or(e.paces[c.kernel], e.throttle.budget/unprovenShare)
		groups := min(max(work/c.groupWork, atOnce), maxGroups, c.groups-first)
		timed := first+groups < c.groups
		err := e.admit(groups*c.groupWork, stop)
		if err == nil && timed {
			groups -= groups % atOnce
			err = e.Finish()
		}
		err = cmp.Or(err, startAt(first))
		if err != nil {
			return err
		}
		started := time.Now()
		if err := c.kernel.Enqueue(groups, c.local); err != nil || !timed {
			return err
		}
		if err := e.Finish(); err != nil {
			return err
		}
		e.paces[c.kernel] = e.paced(groups*c.groupWork, time.Since(started))
		first += groups
	}
	return nil
}
