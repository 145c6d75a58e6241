package machine

import (
	"sync/atomic"
	"time"

	"github.com/clrepl/clrepl/kernels/lir"
)

// interpretedRuns of a function on one element take about as long as making its machine code.
const interpretedRuns = 64

// Lazy is a routine that is written when it is first needed, and interpreted until it has had enough work to repay
// machine code. Both give the same bits. Any goroutine may use it.
type Lazy struct {
	Target Target
	Write  func() *lir.Function
	// OnBuilt, if it is set, is told how long each routine has taken to make.
	OnBuilt func(time.Duration)

	work                  atomic.Int64
	interpreted, compiled atomic.Pointer[Routine]
}

// For gives the routine with which to do so many elements.
func (l *Lazy) For(elements int64) *Routine {
	if r := l.compiled.Load(); r != nil {
		return r
	}
	kept, target := &l.compiled, l.Target
	if l.work.Add(elements) <= interpretedRuns {
		kept, target = &l.interpreted, Portable
	} else {
		l.interpreted.Store(nil)
	}
	r := kept.Load()
	if r == nil {
		start := time.Now()
		r = target.Compile(l.Write())
		kept.Store(r)
		if l.OnBuilt != nil {
			l.OnBuilt(time.Since(start))
		}
	}
	return r
}
