// Package gputest opens devices for the tests of gpu and the packages beside it, and moves their arrays in and out.
//
// Without an OpenCL driver a test skips, or fails if CLREPL_REQUIRE_OPENCL is 1.
package gputest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/host"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Checked closes the device with the test, and fails the test if a buffer is still alive then.
func Checked(t testing.TB, d *graph.Device) *graph.Device {
	t.Cleanup(func() {
		d.ReleaseSince(0)
		if d.Stats().LiveBuffers != 0 && !t.Failed() {
			t.Errorf("%d buffers are still alive", d.Stats().LiveBuffers)
		}
		d.Close()
	})
	return d
}

// OpenHost opens the host engine until the test ends.
func OpenHost(t testing.TB) *graph.Device {
	table := ops.NewTable()
	return Checked(t, graph.New(host.New(table), table, 0))
}

// Chosen gives the OpenCL device that CLREPL_TEST_DEVICE names, or the best.
func Chosen(t testing.TB) opencl.Device {
	named := os.Getenv("CLREPL_TEST_DEVICE")
	devices, err := opencl.Choose(cmp.Or(strings.ToLower(named), "opencl"))
	if err != nil && named == "" && os.Getenv("CLREPL_REQUIRE_OPENCL") != "1" {
		t.Skipf("skipped for want of an OpenCL device: %v", err)
	}
	if err != nil || len(devices) == 0 {
		t.Fatalf("no OpenCL device: %v", err)
	}
	t.Logf("on %s", devices[0].Info.Name)
	return devices[0]
}

// OpenCL opens the Chosen device. Programs run as their own kernels unless the options say otherwise.
func OpenCL(t testing.TB, options opencl.Options) *graph.Device {
	device := Chosen(t)
	if folder := os.Getenv("CLREPL_TEST_SOURCES"); folder != "" {
		options.OnSource = func(source string) {
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%x.cl", sha256.Sum256([]byte(source)))), []byte(source), 0o600); err != nil {
				t.Error(err)
			}
		}
	}
	table := ops.NewTable()
	options.Bytecode = cmp.Or(options.Bytecode, opencl.BytecodeOff)
	return Checked(t, graph.New(Must(opencl.New(device, table, options)), table, 0))
}

// EachEngine runs a test on the host engine and on OpenCL.
func EachEngine(t *testing.T, test func(t *testing.T, d *graph.Device)) {
	t.Run("host", func(t *testing.T) { test(t, OpenHost(t)) })
	t.Run("opencl", func(t *testing.T) { test(t, OpenCL(t, opencl.Options{})) })
}

// EachGeometry also runs it with a GPU's kernels, whatever the device, in full groups and groups of one.
func EachGeometry(t *testing.T, test func(t *testing.T, d *graph.Device)) {
	EachEngine(t, test)
	inGroups := func(size int) func(*testing.T) {
		return func(t *testing.T) {
			d := OpenCL(t, opencl.Options{GPUGroup: size})
			SkipInSample(t, d.Info())
			test(t, d)
		}
	}
	t.Run("gpu groups", inGroups(256))
	t.Run("groups of one", inGroups(1))
}
