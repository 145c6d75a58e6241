package host

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/clrepl/clrepl/kernels/ir"
)

// linger is how long a core looks for more work before it sleeps. Waking it takes about as long, which is
// more than many whole launches do.
const linger = 100 * time.Microsecond

// crew is the goroutines that help the caller, one for each further core. They end when they find no work.
type crew struct {
	job   atomic.Pointer[job]
	awake []atomic.Bool // by worker
}

// job is one call of parallel.
type job struct {
	count   int64
	stop    <-chan struct{}
	task    func(worker int, index int64)
	next    atomic.Int64
	helping atomic.Int64
	left    chan struct{} // told when the last helper leaves
	failure atomic.Pointer[error]
}

func (j *job) fail(err error) { j.failure.CompareAndSwap(nil, &err) }

func (j *job) work(worker int) {
	// A panic on another goroutine would end the process, and the user's variables with it.
	defer func() {
		if cause := recover(); cause != nil {
			j.fail(fmt.Errorf("internal error in the host engine: %v", cause))
		}
	}()
	for index := j.next.Add(1) - 1; index < j.count && j.failure.Load() == nil; index = j.next.Add(1) - 1 {
		if ir.Stopped(j.stop) {
			j.fail(ir.ErrInterrupted)
			return
		}
		j.task(worker, index)
	}
}

// help may come late to a job. It then finds no task, so nobody has to wait for it to wake.
func (c *crew) help(worker int) {
	var last *job
	for idle := time.Now(); ; {
		j := c.job.Load()
		if j == nil || j == last {
			if time.Since(idle) < linger {
				continue
			}
			// A job that came just now has seen this goroutine as awake.
			c.awake[worker].Store(false)
			if c.job.Load() == j || !c.awake[worker].CompareAndSwap(false, true) {
				return
			}
			continue
		}
		j.helping.Add(1)
		j.work(worker)
		if j.helping.Add(-1) == 0 {
			select {
			case j.left <- struct{}{}:
			default:
			}
		}
		last, idle = j, time.Now()
	}
}

func (c *crew) wake(count int64) {
	for worker := 1; worker < int(min(int64(len(c.awake)), count)); worker++ {
		if c.awake[worker].CompareAndSwap(false, true) {
			go c.help(worker)
		}
	}
}

// parallel runs tasks 0 to count-1 on all cores, and tells each which worker it is on. A task
// should take between ten microseconds and a few milliseconds, since stop is heard between tasks.
func (e *Engine) parallel(count int64, stop <-chan struct{}, task func(worker int, index int64)) error {
	e.passes++
	if count == 1 {
		task(0, 0)
		return nil
	}
	j := &job{count: count, stop: stop, task: task, left: make(chan struct{}, 1)}
	e.crew.job.Store(j)
	defer e.crew.job.Store(nil)
	e.crew.wake(count)
	j.work(0)
	for start := time.Now(); j.helping.Load() > 0; {
		if time.Since(start) > linger {
			<-j.left
		}
	}
	if err := j.failure.Load(); err != nil {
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
