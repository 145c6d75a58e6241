package profile

import (
	"time"

	"github.com/clrepl/clrepl/kernels/ir"
)

// This file times the device's work. A queued launch returns at once, and the host waits for it later, on some other line.
// So the time of all such calls is shared among the lines that have work in the queue, by how long that took when it was last timed.

const (
	// Waiting for one launch costs a GPU about 20 us, which is little beside a longLaunch.
	longLaunch = 400 * time.Microsecond
	// Shorter launches are timed at first, and then once in so many.
	firstTimings, timingInterval = 2, 256
	// On the host, a kernel over up to 2^smallSizeClass elements is as short as a statement, and is sampled like one.
	smallSizeClass = 10
	// longTransfer bytes take about as long as a longLaunch.
	longTransfer = 4 << 20
)

// Kind stands for launches that take about the same time: those of one kernel at one size, or a line's algorithms.
type Kind struct {
	Kernel    ir.Kernel
	SizeClass int // the bits in its count of elements
	Line      *Line
}

type timing struct {
	latest   time.Duration
	launches int
}

// queue is the launches that have not been waited for.
type queue struct {
	wait     func() error
	kinds    map[Kind]*timing
	lines    []*Line       // whose launches they are
	spent    time.Duration // on queuing them
	isInside bool          // of a launch, whose own launches and transfers are part of it
}

// IsInLaunch reports whether an algorithm is under way.
func (p *Profile) IsInLaunch() bool { return p.isInside }

// Launch times work on the device. With no shares it is the current line's.
func (p *Profile) Launch(kind Kind, shares []Share, run func() error) error {
	if shares == nil {
		shares = p.current.parts
	}
	if shares == nil {
		shares = []Share{{p.current, 1}}
	}
	if p.wait == nil && kind.Kernel != nil && kind.SizeClass <= smallSizeClass {
		defer p.Divide(shares)()
		return run()
	}
	if p.wait == nil {
		spent, err := p.apart(run)
		charge(shares, spent)
		return err
	}
	t := p.kinds[kind]
	if t == nil {
		t = &timing{}
		p.kinds[kind] = t
	}
	t.launches++
	if t.launches > firstTimings && t.latest < longLaunch && t.launches%timingInterval != 0 {
		spent, err := p.apart(run)
		p.enqueue(shares, t.latest, spent)
		return err
	}
	err := p.drain()
	if err != nil {
		return err
	}
	t.latest, err = p.apart(func() error {
		if err := run(); err != nil {
			return err
		}
		return p.wait()
	})
	charge(shares, t.latest)
	return err
}

// apart runs work whose time the current line does not get.
func (p *Profile) apart(work func() error) (spent time.Duration, err error) {
	p.isInside = true
	defer func() { p.isInside = false }()
	start := p.clock()
	err = work()
	spent = p.clock() - start
	p.charged += spent
	return spent, err
}

func (q *queue) enqueue(shares []Share, expected, spent time.Duration) {
	q.spent += spent
	whole := totalWeight(shares)
	for _, s := range shares {
		if s.Line.queued == 0 {
			q.lines = append(q.lines, s.Line)
		}
		s.Line.queued += float64(max(expected, 1)) * s.Weight / whole
	}
}

// Await runs a call that returns only when the device's queue is empty.
func (p *Profile) Await(call func() error) error {
	if len(p.lines) == 0 || p.isInside {
		return call()
	}
	waited, err := p.apart(call)
	var whole float64
	for _, line := range p.lines {
		whole += line.queued
	}
	for _, line := range p.lines {
		line.Time += time.Duration(float64(p.spent+waited) * line.queued / whole)
		line.queued = 0
	}
	p.lines, p.spent = p.lines[:0], 0
	return err
}

func (p *Profile) drain() error {
	if len(p.lines) == 0 || p.isInside {
		return nil
	}
	return p.Await(p.wait)
}

// Download runs a copy from the device. A short one is nearly all waiting, and a long one is the current line's.
func (p *Profile) Download(bytes int64, run func() error) error {
	if bytes < longTransfer {
		return p.Await(run)
	}
	return p.afterQueue(run)
}

// Upload runs a copy to the device. A driver may queue a short one and return, so the launches before it may not be done.
func (p *Profile) Upload(bytes int64, run func() error) error {
	if bytes >= longTransfer || len(p.lines) == 0 || p.isInside {
		return p.afterQueue(run)
	}
	spent, err := p.apart(run)
	p.spent += spent
	return err
}

func (p *Profile) afterQueue(run func() error) error {
	if err := p.drain(); err != nil {
		return err
	}
	return run()
}
