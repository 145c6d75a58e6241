package opencl

import (
	"errors"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/internal/cl"
	"github.com/clrepl/clrepl/internal/ir"
)

func TestEachMissingPieceGetsItsOwnAdvice(t *testing.T) {
	for want, err := range map[string]error{"ocl-icd-libopencl1": cl.ErrNoLoader, "pocl-opencl-icd": cl.ErrNoPlatform, "has no device": nil} {
		if got := advise(err).Error(); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestAGPUWithItsOwnMemoryComesFirst(t *testing.T) {
	processor := &Device{cl: cl.Device{SharesHostMemory: true, Memory: 64}}
	integrated := &Device{cl: cl.Device{GPU: true, SharesHostMemory: true, Memory: 32}}
	card := &Device{cl: cl.Device{GPU: true, Memory: 8}}
	if !integrated.Outranks(processor) || !card.Outranks(integrated) || processor.Outranks(card) {
		t.Error("wrong order")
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
