package crew

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestEachTaskRunsOnceAndAWorkerHasOneAtATime(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		c, busy := New(workers), make([]atomic.Bool, workers)
		for count := range int64(200) {
			runs := make([]int, count)
			err := c.Run(count, nil, func(worker int, index int64) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d has two tasks", worker)
				}
				runs[index]++
				runtime.Gosched()
				busy[worker].Store(false)
			})
			if err != nil || slices.ContainsFunc(runs, func(n int) bool { return n != 1 }) {
				t.Fatalf("%d workers ran the tasks %v times, with the error %v", workers, runs, err)
			}
		}
	}
}

func TestHelpersEndWhenThereIsNoWork(t *testing.T) {
	c := New(4)
	if err := c.Run(100, nil, func(int, int64) {}); err != nil {
		t.Fatal(err)
	}
	for worker := range c.awake {
		for c.awake[worker].Load() { // the test's own time limit ends a wait that would be endless
			runtime.Gosched()
		}
	}
}

func TestAStopOrAPanicEndsAJob(t *testing.T) {
	c, stop, done := New(3), make(chan struct{}), atomic.Int64{}
	close(stop)
	if err := c.Run(100, stop, func(int, int64) { done.Add(1) }); !errors.Is(err, ErrStopped) || done.Load() > 0 {
		t.Errorf("after a stop, %d tasks ran and the error is %v", done.Load(), err)
	}
	if err := c.Run(100, nil, func(int, int64) { panic("lost") }); err == nil || !strings.Contains(err.Error(), "lost") {
		t.Errorf("after a panic, the error is %v", err)
	}
}

// BenchmarkJob is the cost of handing an empty task to every core.
func BenchmarkJob(b *testing.B) {
	c := New(runtime.GOMAXPROCS(0))
	for b.Loop() {
		_ = c.Run(int64(c.Size()), nil, func(int, int64) {}) // nothing can stop it
	}
}
