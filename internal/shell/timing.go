package shell

import (
	"context"
	"fmt"
	"time"
)

func (s *shell) time(ctx context.Context, code string) error {
	t, err := s.in.Workspace().Time(ctx, code)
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
	fmt.Fprint(s.out, aligned([][]string{{"first run", first}, {fmt.Sprint("median of ", t.Repeats), median}}))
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
