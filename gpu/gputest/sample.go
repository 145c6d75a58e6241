package gputest

import (
	"os"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
)

// BuildsSlowly reports whether a device is an OpenCL driver for processors. Those take a fifth of a second
// for each kernel, on one core, and the tests have thousands.
func BuildsSlowly(device ir.Info) bool { return device.Platform != "" && !device.GPU }

// Samples reports whether a test should run only some of its cases. CI sets CLREPL_TEST_ALL=1, and runs them all.
func Samples(device ir.Info) bool { return BuildsSlowly(device) && os.Getenv("CLREPL_TEST_ALL") != "1" }

// SkipInSample skips a test that needs many kernels, or large ones, where only a sample runs.
func SkipInSample(t *testing.T, device ir.Info) {
	t.Helper()
	if Samples(device) {
		t.Skip("left out on this driver unless CLREPL_TEST_ALL=1")
	}
}
