package session

import (
	"context"
	"fmt"
	"time"
)

func (s *Session) time(ctx context.Context, code string) error {
	t, err := s.atOrigin().Time(ctx, code)
	if err != nil {
		return err
	}
	first := durationText(t.First)
	if t.Compiles > 0 {
		first += ", with " + counted(t.Compiles, "kernel", "kernels") + " built"
	}
	median := durationText(t.Median) + ", " + counted(t.Launches, "launch", "launches")
	if t.Bytes > 0 && t.Median > 0 {
		median += ", " + byteCount(t.Bytes) + " moved, " + threeDigits(float64(t.Bytes)/float64(t.Median.Nanoseconds())) + " GB/s"
	}
	rows := [][]string{{"first run", first}, {fmt.Sprint("median of ", t.Repeats), median}}
	if t.CopyRate > 0 && t.Median > 0 {
		rows = append(rows, []string{"a plain copy", fmt.Sprintf("%s GB/s for as many bytes, so this reaches %.0f%%",
			threeDigits(t.CopyRate/1e9), 100*float64(t.Bytes)/t.Median.Seconds()/t.CopyRate)})
	}
	fmt.Fprint(s.out, aligned(rows))
	return nil
}

func durationText(d time.Duration) string {
	switch {
	case d >= time.Second:
		return threeDigits(d.Seconds()) + " s"
	case d >= time.Millisecond:
		return threeDigits(d.Seconds()*1e3) + " ms"
	}
	return threeDigits(d.Seconds()*1e6) + " us"
}

// threeDigits writes a large number out, where %g would give an exponent.
func threeDigits(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}
