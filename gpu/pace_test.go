package gpu_test

import (
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/opencl"
)

func TestTheSpeedOfADeviceChangesNoBit(t *testing.T) {
	gputest.SkipInSample(t, gputest.Chosen(t).Info)
	shown := func(slowdown int64) string {
		return shownBy(t, gputest.OpenCL(t, opencl.Options{GPUGroup: 16, Slowdown: slowdown}), "testdata/long.clv")
	}
	if fast, slow := shown(1), shown(1e6); fast != slow {
		t.Errorf("in short launches it showed\n%swant\n%s", slow, fast)
	}
}
