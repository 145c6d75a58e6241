package opencl

import "github.com/clrepl/clrepl/gpu/internal/cl"

// call is one launch of a hand-written kernel.
type call struct {
	kernel        *cl.Kernel
	groups, local [2]int64
	// work is about how many elementwise operations it equals. Split a call that passes throttle.budget.
	work int64
	// args are 64 bits each: buffers' handles and longs.
	args []uint64
}

func (e *Engine) enqueue(c call, stop <-chan struct{}) error {
	if err := e.admit(c.work, stop); err != nil {
		return err
	}
	for i, arg := range c.args {
		if err := c.kernel.SetWord(i, arg); err != nil {
			return err
		}
	}
	return c.kernel.Enqueue(c.groups, c.local)
}
