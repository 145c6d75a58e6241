package opencl

import (
	"errors"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/ir"
)

func TestEachMissingPieceGetsItsOwnAdvice(t *testing.T) {
	for want, err := range map[string]error{"ocl-icd-libopencl1": cl.ErrNoLoader, "pocl-opencl-icd": cl.ErrNoPlatform, "has no device": nil} {
		if got := advise(err).Error(); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestTheVendorsDriverForTheBestGPUComesFirst(t *testing.T) {
	best := []cl.Device{
		{Platform: "AMD Accelerated Parallel Processing", GPU: true, Doubles: true, Memory: 8},
		{Platform: "AMD Accelerated Parallel Processing", GPU: true, Doubles: true, Memory: 7},
		{Platform: "rusticl", GPU: true, Doubles: true, Memory: 9},
		{Platform: "Intel(R) OpenCL Graphics", GPU: true, Memory: 16},
		{Platform: "Intel(R) OpenCL Graphics", GPU: true, SharesHostMemory: true, Memory: 32},
		{Platform: "Clover", GPU: true, Doubles: true, Memory: 40},
		{Platform: "OpenCLOn12", GPU: true, Memory: 48},
		{Platform: "Intel(R) OpenCL", SharesHostMemory: true, Doubles: true, Memory: 64},
	}
	for i := 1; i < len(best); i++ {
		if Compare(Device{cl: best[i-1]}, Device{cl: best[i]}) >= 0 {
			t.Errorf("%+v does not come before %+v", best[i-1], best[i])
		}
	}
}

func TestAFailedWaitIsALostDevice(t *testing.T) {
	lost, full := &cl.Error{Call: "clFinish", Status: -5}, &cl.Error{Call: "clCreateBuffer", Status: -4}
	if !errors.Is(lost, ir.ErrDeviceLost) || lost.Error() != "the device was lost: clFinish: CL_OUT_OF_RESOURCES (-5)" {
		t.Errorf("got %v", lost)
	}
	if !errors.Is(full, ir.ErrOutOfMemory) {
		t.Errorf("got %v", full)
	}
}
