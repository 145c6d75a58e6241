package host

import (
	"github.com/clrepl/clrepl/gpu/host/factor"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

// worker is what one core keeps from task to task.
type worker struct {
	memory []byte
	frame  machine.Frame
	steps  [ir.TypeCount]factor.Steps // made on first use
}

// reserve gives the worker's memory, with any contents, and at least so many bytes of it.
func (w *worker) reserve(size int) []byte {
	if len(w.memory) < size {
		w.memory = ir.HostBuffer(int64(size)).Host
	}
	return w.memory
}
