package opencl

import (
	"testing"
	"time"
)

func TestALaunchIsSizedByTheOneBefore(t *testing.T) {
	e := &Engine{launchTime: launchTime}
	for took, want := range map[time.Duration]int64{20 * launchTime: 50, launchTime / 2: 2000, 0: 8000, 1e6 * launchTime: 1} {
		if got := e.paced(1000, took); got < want-1 || got > want {
			t.Errorf("after 1000 in %v it gives %d, want %d", took, got, want)
		}
	}
}
