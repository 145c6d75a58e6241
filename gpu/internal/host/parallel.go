package host

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/clrepl/clrepl/internal/ir"
)

// parallel runs tasks 0 to count-1 on all cores, and tells each which worker it is on. A task
// should take between ten microseconds and a few milliseconds, since stop is heard between tasks.
func (e *Engine) parallel(count int64, stop <-chan struct{}, task func(worker int, index int64)) error {
	if e.passes++; count == 1 {
		task(0, 0)
		return nil
	}
	var next atomic.Int64
	var failure atomic.Pointer[error]
	fail := func(err error) { failure.CompareAndSwap(nil, &err) }
	work := func(worker int) {
		// A panic on another goroutine would end the process, and the user's variables with it.
		defer func() {
			if cause := recover(); cause != nil {
				fail(fmt.Errorf("internal error in the host engine: %v", cause))
			}
		}()
		for index := next.Add(1) - 1; index < count && failure.Load() == nil; index = next.Add(1) - 1 {
			if ir.Stopped(stop) {
				fail(ir.ErrInterrupted)
				return
			}
			task(worker, index)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < int(min(int64(len(e.workers)), count)); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// cutShort is the error of tasks that give up by themselves once stop is closed.
func cutShort(err error, stop <-chan struct{}) error {
	if err == nil && ir.Stopped(stop) {
		return ir.ErrInterrupted
	}
	return err
}
