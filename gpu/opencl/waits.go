package opencl

import (
	"time"

	"github.com/clrepl/clrepl/kernels/ir"
)

// waits adds up the time that builds keep the user waiting.
type waits struct {
	total time.Duration
	since time.Duration // the total when tell was set
	tell  func()        // or nil
}

// await calls tell once the total has grown by a second.
func (w *waits) await(done, stop <-chan struct{}) error {
	defer func(start time.Time) { w.total += time.Since(start) }(time.Now())
	for long := time.After(time.Second - (w.total - w.since)); ; {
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
func (e *Engine) OnLongBuild(tell func()) {
	w := &e.builder.waits
	w.since, w.tell = w.total, tell
}

// BuildTime implements ir.Engine.
func (e *Engine) BuildTime() time.Duration { return e.builder.waits.total }
