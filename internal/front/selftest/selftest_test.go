package selftest

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func TestASoundDevicePasses(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		var report strings.Builder
		if !Run(t.Context(), &report, gpu.Options{Device: scripttest.Choice(dev)}, "v0") || strings.Contains(report.String(), "out of time") {
			t.Error(&report)
		}
	})
}

func TestWhatDidNotRunHasNotPassed(t *testing.T) {
	over, cancel := context.WithCancel(t.Context())
	cancel()
	for device, want := range map[string]string{"host": "0 of ", "no-such-device": "FAILED"} {
		var report strings.Builder
		if Run(over, &report, gpu.Options{Device: device}, "v0") || !strings.Contains(report.String(), want) {
			t.Error(&report)
		}
	}
}

func TestAWrongResultIsFound(t *testing.T) {
	for want, err := range map[string]error{
		"element 1": compare([]float32{1, float32(math.NaN())}, []float32{1, 2}, 5), "1 elements": compare([]float32{1}, []float32{1, 2}, 5),
		"checksum": compare([]float32{1, 2}, []float32{1, 2}, 6),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
