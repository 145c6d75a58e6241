// Package crew shares numbered tasks among the processor's cores. Which core does a task depends on timing, so a
// task's result must depend on its number alone.
package crew

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// linger is how long a helper looks for more work before it ends. Starting one takes up to a tenth of that.
	linger = 500 * time.Microsecond
	// patience is how long a core spins before it lets other goroutines run, and the caller before it sleeps.
	patience = 50 * time.Microsecond
	// A wait of stall, in a job that is much shorter, means that the system has given a helper's core to another program.
	stall = time.Millisecond
	// recovery is the time after which twice as many cores are tried again.
	recovery = 25 * time.Millisecond
)

// ErrStopped means that some tasks were left undone.
var ErrStopped = errors.New("interrupted")

// Crew is the caller, who is worker 0, and a goroutine for each further core. One goroutine uses it at a time, and a task may not.
type Crew struct {
	job   atomic.Pointer[job]
	_     [64]byte // the helpers spin on job
	awake []atomic.Bool
	// active workers are used, which is fewer than all for a while after a stall.
	active  int
	changed time.Duration
	born    time.Time
}

// New starts no goroutine yet.
func New(workers int) *Crew {
	return &Crew{awake: make([]atomic.Bool, workers), active: workers, born: time.Now()}
}

// Size counts the workers.
func (c *Crew) Size() int { return len(c.awake) }

func (c *Crew) now() time.Duration { return time.Since(c.born) }

// share is the tasks that a worker starts with. Jobs of one size give it the same ones, whose memory its cache still holds.
type share struct {
	next atomic.Int64
	end  int64
	_    [112]byte // cores fetch lines of the cache in pairs
}

// job is one call of Run.
type job struct {
	shares  []share
	stop    <-chan struct{}
	task    func(worker int, index int64)
	failure atomic.Pointer[error]
	_       [64]byte
	left    atomic.Int64 // tasks that have not ended
	waiter  atomic.Pointer[chan struct{}]
}

// Run does the tasks from 0 up to count, and tells each which worker it is on. A task should take between a few
// microseconds and a few milliseconds, since stop is heard between tasks.
func (c *Crew) Run(count int64, stop <-chan struct{}, task func(worker int, index int64)) error {
	if count == 1 {
		task(0, 0)
	}
	if count <= 1 {
		return nil
	}
	start := c.now()
	if c.active < c.Size() && start-c.changed > recovery {
		c.active, c.changed = min(2*c.active, c.Size()), start
	}
	workers := min(int64(c.active), count)
	j := &job{shares: make([]share, workers), stop: stop, task: task}
	for i := range workers {
		j.shares[i].next.Store(i * count / workers)
		j.shares[i].end = (i + 1) * count / workers
	}
	j.left.Store(count)
	c.job.Store(j)
	defer c.job.Store(nil)
	for worker := 1; worker < int(workers); worker++ {
		if !c.awake[worker].Load() && c.awake[worker].CompareAndSwap(false, true) {
			go c.help(worker)
		}
	}
	j.work(0)
	c.wait(j, start)
	if err := j.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (c *Crew) wait(j *job, start time.Duration) {
	idle := c.now()
	for j.left.Load() > 0 {
		if c.now()-idle < 4*patience {
			continue
		}
		done := make(chan struct{})
		j.waiter.Store(&done)
		if j.left.Load() > 0 {
			<-done
		}
		if end := c.now(); end-idle > max(stall, 4*(idle-start)) {
			c.active, c.changed = max(c.active/2, 1), end
		}
	}
}

// work does the worker's own share, and then what is left of the others.
func (j *job) work(worker int) {
	done := int64(0)
	for i := range j.shares {
		for s := &j.shares[(worker+i)%len(j.shares)]; s.next.Load() < s.end; {
			if index := s.next.Add(1) - 1; index < s.end {
				j.do(worker, index)
				done++
			}
		}
	}
	if done > 0 && j.left.Add(-done) == 0 {
		if waiter := j.waiter.Load(); waiter != nil {
			close(*waiter)
		}
	}
}

func (j *job) do(worker int, index int64) {
	fail := func(err error) { j.failure.CompareAndSwap(nil, &err) }
	// A panic on another goroutine would end the process, and the user's variables with it.
	defer func() {
		if cause := recover(); cause != nil {
			fail(fmt.Errorf("internal error on the processor: %v", cause))
		}
	}()
	select {
	case <-j.stop:
		fail(ErrStopped)
	default:
		if j.failure.Load() == nil {
			j.task(worker, index)
		}
	}
}

// help may come late to a job. It then finds no task, so nobody has to wait for it to start.
func (c *Crew) help(worker int) {
	var last *job
	for idle, yielded := c.now(), c.now(); ; {
		j := c.job.Load()
		if j != nil && j != last && worker < len(j.shares) {
			j.work(worker)
			last, idle = j, c.now()
			yielded = idle
			continue
		}
		switch now := c.now(); {
		case now-idle > linger:
			// A job that came just now has seen this goroutine as awake.
			c.awake[worker].Store(false)
			if c.job.Load() == j || !c.awake[worker].CompareAndSwap(false, true) {
				return
			}
		case now-yielded > patience:
			runtime.Gosched()
			yielded = now
		}
	}
}
