package gpu

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// checked closes the device with the test, and fails the test if a buffer is still alive then.
func checked(t testing.TB, d *graph.Device) *graph.Device {
	t.Cleanup(func() {
		d.ReleaseSince(0)
		if d.Stats().LiveBuffers != 0 && !t.Failed() {
			t.Errorf("%d buffers are still alive", d.Stats().LiveBuffers)
		}
		d.Close()
	})
	return d
}

func openHost(t testing.TB) *graph.Device {
	return checked(t, must(Open(Options{Device: "host"})))
}

// openCL opens the device that CLREPL_TEST_DEVICE names, or the best. Programs run as their own
// kernels unless the options say otherwise.
func openCL(t testing.TB, options opencl.Options) *graph.Device {
	devices, err := choose(cmp.Or(os.Getenv("CLREPL_TEST_DEVICE"), "opencl"))
	if err != nil && os.Getenv("CLREPL_REQUIRE_OPENCL") == "" {
		t.Skipf("skipping OpenCL: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("on %s", devices[0].Info.Name)
	if folder := os.Getenv("CLREPL_TEST_SOURCES"); folder != "" {
		options.OnSource = func(source string) {
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%x.cl", sha256.Sum256([]byte(source)))), []byte(source), 0o600); err != nil {
				t.Error(err)
			}
		}
	}
	table := ops.NewTable()
	options.Bytecode = cmp.Or(options.Bytecode, opencl.BytecodeOff)
	return checked(t, graph.New(must(opencl.New(devices[0], table, options)), table, 0))
}

// eachEngine runs a test on the host engine and on OpenCL.
func eachEngine(t *testing.T, test func(t *testing.T, d *graph.Device)) {
	t.Run("host", func(t *testing.T) { test(t, openHost(t)) })
	t.Run("opencl", func(t *testing.T) { test(t, openCL(t, opencl.Options{})) })
}

// eachGeometry also runs it with a GPU's kernels, whatever the device, in full groups and groups of one.
func eachGeometry(t *testing.T, test func(t *testing.T, d *graph.Device)) {
	eachEngine(t, test)
	t.Run("gpu groups", func(t *testing.T) { test(t, openCL(t, opencl.Options{GPUGroup: 256})) })
	t.Run("groups of one", func(t *testing.T) { test(t, openCL(t, opencl.Options{GPUGroup: 1})) })
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func typeOf[T ir.Element]() ir.Type {
	var element T
	switch any(element).(type) {
	case uint8:
		return ir.Bool
	case int64:
		return ir.I64
	case float32:
		return ir.F32
	case float64:
		return ir.F64
	case complex64:
		return ir.C64
	}
	return ir.C128
}

// upload makes a vector, or an array of the given sizes.
func upload[T ir.Element](d *graph.Device, elements []T, sizes ...int) *graph.Array {
	if sizes == nil {
		sizes = []int{len(elements)}
	}
	return must(d.Upload(typeOf[T](), sizes, bytes.NewReader(ir.Bytes(elements))))
}

func download[T ir.Element](a *graph.Array) []T {
	if a.Type() != typeOf[T]() {
		panic("the array is " + a.Type().String() + ", not " + typeOf[T]().String())
	}
	var data bytes.Buffer
	if err := a.Download(&data); err != nil {
		panic(err)
	}
	elements := make([]T, a.Size())
	copy(ir.Bytes(elements), data.Bytes())
	return elements
}

func apply(d *graph.Device, code ops.Code, values ...graph.Value) *graph.Array {
	return must(d.Apply(d.Table().Row(code), values...)).Array
}
