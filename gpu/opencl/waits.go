package opencl

import (
	"time"

	"github.com/clrepl/clrepl/kernels/ir"
)

// waits adds up the time that builds keep the user waiting.
type waits struct {
	total time.Duration
	tell  func() // or nil
}

// await calls tell once the total is over a second.
func (w *waits) await(done, stop <-chan struct{}) error {
	defer func(start time.Time) { w.total += time.Since(start) }(time.Now())
	for long := time.After(time.Second - w.total); ; {
		select {
		case <-done:
			return nil
		case <-stop:
			return ir.ErrInterrupted
		case <-long:
			if w.tell != nil {
				w.tell()
			}
		}
	}
}

// OnLongBuild implements ir.Compiler.
func (e *Engine) OnLongBuild(tell func()) { e.builder.waits = waits{tell: tell} }
