package formats

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	// pieceBytes bounds one read or write, so that an interrupt is heard and the bar moves on a slow disk.
	pieceBytes = 4 << 20
	// barDelay keeps quick loads and saves silent.
	barDelay = time.Second
	// barInterval is often enough for the eye.
	barInterval = 100 * time.Millisecond
	// barWidth and the figures beside it fit a terminal of 60 columns.
	barWidth = 24
)

// Meter draws a progress bar once a transfer has taken a second. A nil Meter draws nothing.
type Meter struct {
	terminal    io.Writer
	label       string
	done, total int64
	nextDraw    time.Time
	drawn       int // the width of the line on the screen
}

// NewMeter starts the clock.
func NewMeter(terminal io.Writer, label string) *Meter {
	return &Meter{terminal: terminal, label: label, nextDraw: time.Now().Add(barDelay)}
}

// Expect starts the count again, toward total bytes.
func (m *Meter) Expect(total int64) {
	if m != nil {
		m.done, m.total = 0, total
	}
}

// Clear takes the bar off the screen.
func (m *Meter) Clear() {
	if m != nil && m.drawn > 0 {
		fmt.Fprintf(m.terminal, "\r%*s\r", m.drawn, "")
		m.drawn = 0
	}
}

func (m *Meter) add(bytes int) {
	if m == nil {
		return
	}
	m.done += int64(bytes)
	now := time.Now()
	if now.Before(m.nextDraw) {
		return
	}
	m.nextDraw = now.Add(barInterval)
	line := fmt.Sprintf("%s %d MB", m.label, m.done/1e6)
	if m.total > 0 {
		share := min(1, float64(m.done)/float64(m.total))
		bar := strings.Repeat("=", int(share*barWidth))
		line = fmt.Sprintf("%s [%-*s] %3.0f%% of %d MB", m.label, barWidth, bar, 100*share, m.total/1e6)
	}
	fmt.Fprintf(m.terminal, "\r%-*s", m.drawn, line)
	m.drawn = max(m.drawn, len(line))
}

// Reader counts what passes through, with no copy, and fails once ctx has ended.
func (m *Meter) Reader(ctx context.Context, reader io.Reader) io.Reader {
	return meteredReader{ctx, m, reader}
}

type meteredReader struct {
	ctx    context.Context
	meter  *Meter
	reader io.Reader
}

func (r meteredReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.reader.Read(p[:min(len(p), pieceBytes)])
	r.meter.add(n)
	return n, err
}

type meteredWriter struct {
	ctx    context.Context
	meter  *Meter
	writer io.Writer
}

func (w meteredWriter) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		if err := w.ctx.Err(); err != nil {
			return written, err
		}
		var n int
		n, err = w.writer.Write(p[written:min(len(p), written+pieceBytes)])
		written += n
		w.meter.add(n)
	}
	return written, err
}
