package gpu_test

import (
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func shownBy(t *testing.T, dev *graph.Device, script string) string {
	var output strings.Builder
	in, err := eval.New(eval.Options{OpenDevice: dev, DType: "f32", Stdout: &output})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	if err := in.RunFile(t.Context(), script); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

// TestEachKernelAgreesWithTheHost is small enough to run under Oclgrind, which also finds races.
func TestEachKernelAgreesWithTheHost(t *testing.T) {
	gputest.SkipInSample(t, gputest.Chosen(t).Info)
	want := shownBy(t, gputest.OpenHost(t), "testdata/kernels.clv")
	for name, options := range map[string]opencl.Options{
		"gpu": {GPUGroup: 256}, "processor": {AsProcessor: true}, "bytecode": {GPUGroup: 32, Bytecode: opencl.BytecodeOnly},
	} {
		t.Run(name, func(t *testing.T) {
			if got := shownBy(t, gputest.OpenCL(t, options), "testdata/kernels.clv"); got != want {
				t.Errorf("showed\n%swant\n%s", got, want)
			}
		})
	}
}

// The loops get groups of several work-items on any device, so Oclgrind finds a barrier that is missing.
func TestEachKernelOfARandomLoopAgreesWithTheHost(t *testing.T) {
	gputest.SkipInSample(t, gputest.Chosen(t).Info)
	dev := gputest.OpenCL(t, opencl.Options{GPUGroup: 16, Bytecode: opencl.BytecodeOff})
	if !dev.Info().Doubles {
		t.Skip("loops on numbers need f64")
	}
	scripttest.CompareLoops(t, dev, "always", 40, 5, 21)
}

func TestEachKernelOfAScriptAgreesWithTheHost(t *testing.T) {
	want := shownBy(t, gputest.OpenHost(t), "testdata/written.clv")
	if got := shownBy(t, gputest.OpenCL(t, opencl.Options{GPUGroup: 16, Bytecode: opencl.BytecodeOff}), "testdata/written.clv"); got != want {
		t.Errorf("showed\n%swant\n%s", got, want)
	}
}
