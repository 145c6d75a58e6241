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
	// linger is how long a helper looks for more work before it ends. Starting them all takes up to a millisecond, and
	// each then has another core's part of the arrays to fetch.
	linger = 10 * time.Millisecond
	// patience is how long a core spins before it lets other goroutines run, and the caller before it sleeps.
	patience = 250 * time.Microsecond
	// eagerness is how long a helper spins before it offers its core to other programs. The next job of a loop comes sooner.
	eagerness = 20 * time.Microsecond
	// grace is the least that a core waits before it takes another's tasks, whose memory is in that core's cache.
	grace = 2 * time.Microsecond
	// A wait of stall, in a job that is much shorter, means that the system has given a helper's core to another program.
	stall = time.Millisecond
	// A helper that misses a timeSlice has been displaced by one too. Go's collector takes less.
	timeSlice = 2500 * time.Microsecond
	// Stalls may take mostLost of a window.
	window, mostLost = 40 * time.Millisecond, 10 * time.Millisecond
	// Twice as many cores are tried again after a recovery, which doubles while that leads to further stalls.
	leastRecovery, mostRecovery = 25 * time.Millisecond, 800 * time.Millisecond
)

// ErrStopped means that some tasks were left undone.
var ErrStopped = errors.New("interrupted")

// Crew is the caller, who is worker 0, and a goroutine for each further core. One goroutine uses it at a time, and a task may not.
type Crew struct {
	job    atomic.Pointer[job]
	_      [64]byte // the helpers spin on job
	shares []share
	awake  []atomic.Bool
	jobs   uint64
	// displaced is set by a helper that has lost its core while it had no task.
	displaced atomic.Bool
	// active workers are used, which is fewer than all for a while after stalls.
	active            int
	changed, recovery time.Duration
	watched, lost     time.Duration // the start of the window, and the stalls in it
	born              time.Time
}

// New starts no goroutine yet.
func New(workers int) *Crew {
	return &Crew{shares: make([]share, workers), awake: make([]atomic.Bool, workers), active: workers, recovery: leastRecovery, born: time.Now()}
}

// Size counts the workers.
func (c *Crew) Size() int { return len(c.awake) }

func (c *Crew) now() time.Duration { return time.Since(c.born) }

// share is the tasks that a worker starts with. Jobs of one size give it the same ones, whose memory its cache still holds.
type share struct {
	// taken is the number of a job, and below that how many of these tasks have been begun in it. So a job sets up no share.
	taken atomic.Uint64
	_     [120]byte // cores fetch lines of the cache in pairs
}

// takenBits hold a count of tasks.
const takenBits = 24

// job is one call of Run.
type job struct {
	number         uint64
	count, workers int64
	stop           <-chan struct{}
	task           func(worker int, index int64)
	failure        atomic.Pointer[error]
	_              [80]byte
	left           atomic.Int64 // tasks that have not ended
	waiter         atomic.Pointer[chan struct{}]
}

// Run does the tasks from 0 up to count, and tells each which worker it is on. A task should take between a few
// microseconds and a few milliseconds, since stop is heard between tasks.
func (c *Crew) Run(count int64, stop <-chan struct{}, task func(worker int, index int64)) error {
	return c.RunOn(c.Size(), count, stop, task)
}

// RunOn is Run on at most so many workers.
func (c *Crew) RunOn(workers int, count int64, stop <-chan struct{}, task func(worker int, index int64)) error {
	const most = 1<<takenBits - 1
	switch {
	case count < 1:
		return nil
	case count == 1:
		task(0, 0)
		return nil
	case count > most:
		if err := c.RunOn(workers, most, stop, task); err != nil {
			return err
		}
		return c.RunOn(workers, count-most, stop, func(worker int, index int64) { task(worker, most+index) })
	}
	start := c.now()
	if c.displaced.Load() && c.displaced.Swap(false) {
		c.noteStall(start, timeSlice)
	} else if c.active < c.Size() && start-c.changed > c.recovery {
		c.active, c.changed = min(2*c.active, c.Size()), start
	}
	c.jobs++
	j := &job{number: c.jobs << takenBits, count: count, workers: min(int64(min(workers, c.active)), count), stop: stop, task: task}
	j.left.Store(count)
	c.job.Store(j)
	for worker := 1; worker < int(j.workers); worker++ {
		if !c.awake[worker].Load() && c.awake[worker].CompareAndSwap(false, true) {
			go c.help(worker)
		}
	}
	c.work(j, 0)
	c.wait(j, start)
	j.task = nil // the job stays where the helpers look, and must not keep the task's memory alive
	if err := j.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (c *Crew) wait(j *job, start time.Duration) {
	idle := c.now()
	for j.left.Load() > 0 {
		if c.now()-idle < patience {
			continue
		}
		done := make(chan struct{})
		j.waiter.Store(&done)
		if j.left.Load() > 0 {
			<-done
		}
		if end := c.now(); end-idle > max(stall, 4*(idle-start)) {
			c.noteStall(end, end-idle)
		}
	}
}

// noteStall leaves out half of the cores once stalls take much of the time. A few may be page faults, or long tasks.
func (c *Crew) noteStall(now, length time.Duration) {
	if now-c.watched > window {
		c.watched, c.lost = now-length, 0
	}
	c.lost += min(length, mostLost/2)
	if c.lost <= mostLost {
		return
	}
	if now-c.changed > window+c.recovery {
		c.recovery = leastRecovery
	}
	c.active, c.changed, c.recovery, c.lost = max(c.active/2, 1), now, min(2*c.recovery, mostRecovery), 0
}

// work does the worker's own share, and then what the others have not got to by a while later.
func (c *Crew) work(j *job, worker int) {
	start := c.now()
	c.take(j, worker, int64(worker))
	for end := c.now(); j.workers > 1 && c.now() < end+max(grace, min((end-start)/8, patience/4)); {
		if c.job.Load() != j || (worker == 0 && j.left.Load() == 0) {
			return
		}
	}
	for i := int64(1); i < j.workers && j.left.Load() > 0; i++ {
		c.take(j, worker, (int64(worker)+i)%j.workers)
	}
}

// take does the tasks of one share, as long as there are any.
func (c *Crew) take(j *job, worker int, owner int64) {
	s, first, end, done := &c.shares[owner], owner*j.count/j.workers, (owner+1)*j.count/j.workers, int64(0)
	for {
		taken := s.taken.Load()
		index := first + int64(max(taken, j.number)-j.number) // beyond the end if a later job has begun
		if index >= end {
			break
		}
		if s.taken.CompareAndSwap(taken, max(taken, j.number)+1) {
			j.do(worker, index)
			done++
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
		if j != nil && j != last && int64(worker) < j.workers {
			c.work(j, worker)
			last, idle = j, c.now()
			yielded = idle
			continue
		}
		switch now := c.now(); {
		case now-idle > linger, now-yielded > timeSlice:
			if now-yielded > timeSlice {
				c.displaced.Store(true)
			}
			// A job that came just now has seen this goroutine as awake.
			c.awake[worker].Store(false)
			if c.job.Load() == j || !c.awake[worker].CompareAndSwap(false, true) {
				return
			}
			idle, yielded = now, now
		case now-yielded > patience:
			runtime.Gosched()
			yielded = c.now()
		case now-idle > eagerness:
			yield()
		}
	}
}
