// Package profile shares the time of a run among the lines of a script. It knows no syntax and no arrays: the
// interpreter says which Line is under way, and the graph says which lines have written a launch.
//
// The times add up to the time on the clock. Measuring must not slow the run, so the clock is only sampled while
// statements are very short, and a device that queues its work is waited for only after long launches.
package profile

import (
	"sync/atomic"
	"time"
)

const (
	// A reading of the clock takes some tens of nanoseconds. So once a round of them has come faster than one
	// for each shortStatement, the next round waits for a tick.
	roundOfReadings = 64
	shortStatement  = 2 * time.Microsecond
	tick            = time.Millisecond
)

// Line is what one line has cost.
type Line struct {
	Time            time.Duration
	Launches, Bytes int64 // the bytes have gone to or from the device

	profile *Profile
	parts   []Share // see Divide
	queued  float64 // the nanoseconds that its launches in the device's queue should take
}

// Share is a line's part of some work. Only the proportions of the weights matter.
type Share struct {
	Line   *Line
	Weight float64
}

// AddShare adds to the weight of a line.
func AddShare(shares []Share, line *Line, weight float64) []Share {
	for i := len(shares) - 1; i >= 0; i-- {
		if shares[i].Line == line {
			shares[i].Weight += weight
			return shares
		}
	}
	return append(shares, Share{line, weight})
}

// Profile is one measurement. One goroutine uses it at a time.
type Profile struct {
	clock   func() time.Duration
	current *Line
	charged time.Duration // the clock, less the time that the current line has yet to get

	isDue      atomic.Bool // the next change of line reads the clock
	readings   int         // in this round
	roundBegan time.Duration
	stopped    chan struct{}

	queue
}

// Start begins a profile. Wait waits for the device's queue, and is nil if a launch is done when it returns.
func Start(clock func() time.Duration, wait func() error) *Profile {
	p := &Profile{clock: clock, charged: clock(), stopped: make(chan struct{}), queue: queue{wait: wait, kinds: map[Kind]*timing{}}}
	p.current = p.NewLine()
	p.isDue.Store(true)
	go p.keepTicking()
	return p
}

func (p *Profile) keepTicking() {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			p.isDue.Store(true)
		case <-p.stopped:
			return
		}
	}
}

// Stop waits for the device. After it the lines have all their time.
func (p *Profile) Stop() error {
	close(p.stopped)
	err := p.drain()
	p.readClock()
	return err
}

// NewLine has cost nothing yet.
func (p *Profile) NewLine() *Line { return &Line{profile: p} }

// Current is the line under way. Before the first it is one that nobody lists.
func (p *Profile) Current() *Line { return p.current }

// Writer gives the line that has written a lazy operation. If that was before this profile, it gives the current one.
func (p *Profile) Writer(line *Line) *Line {
	if line == nil || line.profile != p {
		return p.current
	}
	return line
}

// Enter makes a line the current one.
func (p *Profile) Enter(line *Line) {
	if p.isDue.Load() {
		p.readClock()
	}
	p.current = line
}

// Divide passes the time of the current line on to others, until undo. It is for a compiled loop, whose lines are never entered.
func (p *Profile) Divide(parts []Share) (undo func()) {
	line, outer := p.current, p.current.parts
	p.Enter(line)
	line.parts = parts
	return func() {
		p.Enter(line)
		line.parts = outer
	}
}

func (p *Profile) readClock() {
	now := p.clock()
	if parts := p.current.parts; parts != nil {
		charge(parts, now-p.charged)
	} else {
		p.current.Time += now - p.charged
	}
	p.charged = now
	p.readings++
	switch p.readings {
	case 1:
		p.roundBegan = now
	case roundOfReadings:
		p.isDue.Store(now-p.roundBegan > roundOfReadings*shortStatement)
		p.readings = 0
	}
}

func charge(shares []Share, spent time.Duration) {
	whole := totalWeight(shares)
	for _, s := range shares {
		s.Line.Time += time.Duration(float64(spent) * s.Weight / whole)
	}
}

func totalWeight(shares []Share) (total float64) {
	for _, s := range shares {
		total += s.Weight
	}
	return total
}
