package opencl

import (
	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/ir"
)

// maxQueuedLaunches bounds what the driver holds for a loop of tiny kernels.
const maxQueuedLaunches = 4096

// throttle keeps the queue short enough that Ctrl-C is heard within about a tenth of a second.
// Work is counted in elementwise operations.
type throttle struct {
	budget, queued int64
}

// newThrottle allows each compute unit an eighth of a second at one operation a cycle, which a
// GPU's wide units pass many times over, and a processor a tenth of that.
func newThrottle(device *cl.Device, slowdown int64) throttle {
	budget := max(device.Units, 1) * max(device.MHz, 500) * 1_000_000 / 8 / slowdown
	if !device.GPU {
		budget /= 10
	}
	return throttle{budget: budget}
}

// admit waits for the queue if adding the work would make it too long.
func (e *Engine) admit(work int64, stop <-chan struct{}) error {
	work += e.throttle.budget / maxQueuedLaunches
	if e.throttle.queued > 0 && e.throttle.queued+work > e.throttle.budget {
		if err := e.Finish(); err != nil {
			return err
		}
	}
	if ir.Stopped(stop) {
		return ir.ErrInterrupted
	}
	e.throttle.queued += work
	return nil
}
