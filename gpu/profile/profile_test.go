package profile

import (
	"testing"
	"time"
)

// device is a queue with a clock of its own, which only the test moves.
type device struct {
	now, busyUntil time.Duration
	waits          int
}

const launchCall = 5 * time.Microsecond

func (d *device) clock() time.Duration { return d.now }

func (d *device) queue(work time.Duration) func() error {
	return func() error {
		d.now += launchCall
		d.busyUntil = max(d.busyUntil, d.now) + work
		return nil
	}
}

func (d *device) wait() error {
	d.waits++
	d.now = max(d.now, d.busyUntil)
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, about string, line *Line, want time.Duration, tolerance float64) {
	t.Helper()
	if off := float64((line.Time - want).Abs()); off > tolerance*float64(want) {
		t.Errorf("%s has %v, want %v", about, line.Time, want)
	}
}

func TestALaunchGoesToTheLinesThatWroteIt(t *testing.T) {
	var d device
	p := Start(d.clock, nil)
	heavy, light, forcing := p.NewLine(), p.NewLine(), p.NewLine()
	p.Enter(forcing)
	d.now += time.Millisecond
	must(t, p.Launch(Kind{}, []Share{{heavy, 3}, {light, 1}}, func() error {
		d.now += 8 * time.Millisecond
		return nil
	}))
	must(t, p.Stop())
	expect(t, "the heavy line", heavy, 6*time.Millisecond, 0)
	expect(t, "the light line", light, 2*time.Millisecond, 0)
	expect(t, "the line that forced them", forcing, time.Millisecond, 0)
}

func TestShortLaunchesAreNotWaitedFor(t *testing.T) {
	const rounds = 1000
	var d device
	p := Start(d.clock, d.wait)
	slow, quick, reading := p.NewLine(), p.NewLine(), p.NewLine()
	for range rounds {
		p.Enter(slow)
		must(t, p.Launch(Kind{Line: slow}, nil, d.queue(200*time.Microsecond)))
		p.Enter(quick)
		must(t, p.Launch(Kind{Line: quick}, nil, d.queue(50*time.Microsecond)))
		must(t, p.Upload(8, d.queue(0)))
	}
	if d.waits > rounds/50 {
		t.Errorf("waited %d times in %d rounds", d.waits, rounds)
	}
	p.Enter(reading)
	must(t, p.Download(8, d.wait))
	must(t, p.Stop())
	expect(t, "the slow line", slow, rounds*200*time.Microsecond, 0.1)
	expect(t, "the quick line", quick, rounds*50*time.Microsecond, 0.1)
	expect(t, "the line that waited", reading, 0, 0)
}

func TestLongLaunchesAreEachTimed(t *testing.T) {
	var d device
	p := Start(d.clock, d.wait)
	line := p.NewLine()
	p.Enter(line)
	for i := range 10 {
		must(t, p.Launch(Kind{Line: line}, nil, d.queue(time.Duration(i+1)*time.Millisecond)))
	}
	must(t, p.Stop())
	expect(t, "the line", line, 55*time.Millisecond+10*launchCall, 0)
}

func TestADividedLineKeepsNoTime(t *testing.T) {
	var d device
	p := Start(d.clock, nil)
	loop, first, second := p.NewLine(), p.NewLine(), p.NewLine()
	p.Enter(loop)
	undo := p.Divide([]Share{{first, 1}, {second, 4}})
	d.now += 5 * time.Second
	undo()
	d.now += time.Second
	must(t, p.Stop())
	expect(t, "the first line", first, time.Second, 0)
	expect(t, "the second line", second, 4*time.Second, 0)
	expect(t, "the loop", loop, time.Second, 0)
}

func TestShortStatementsSeldomReadTheClock(t *testing.T) {
	const statements = 100_000
	var now time.Duration
	readings := 0
	p := &Profile{clock: func() time.Duration { readings++; return now }} // without Start, so only the test ticks
	lines := []*Line{p.NewLine(), p.NewLine()}
	p.current = lines[0]
	for i := range statements {
		if i%10_000 == 0 {
			p.isDue.Store(true)
		}
		p.Enter(lines[i%2])
		now += 100 * time.Nanosecond
	}
	p.readClock()
	if readings > statements/100 {
		t.Errorf("read the clock %d times for %d statements", readings, statements)
	}
	if total := lines[0].Time + lines[1].Time; total != now {
		t.Errorf("the lines have %v of %v", total, now)
	}
}
