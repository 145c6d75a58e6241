package host

import (
	"errors"

	"github.com/clrepl/clrepl/internal/sys/crew"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Crew is the engine's threads, which compiled loops share.
func (e *Engine) Crew() *crew.Crew { return e.crew }

// parallel is crew.Crew.Run, and counts as a pass.
func (e *Engine) parallel(count int64, stop <-chan struct{}, task func(worker int, index int64)) error {
	e.passes++
	err := e.crew.Run(count, stop, task)
	if errors.Is(err, crew.ErrStopped) {
		return ir.ErrInterrupted
	}
	return err
}

// cutShort is the error of tasks that give up by themselves once stop is closed.
func cutShort(err error, stop <-chan struct{}) error {
	if err == nil && ir.Stopped(stop) {
		return ir.ErrInterrupted
	}
	return err
}
