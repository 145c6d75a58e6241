package opencl

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/gpu/internal/cl"
	"github.com/clrepl/clrepl/internal/ir"
)

// Device is one that New can start.
type Device struct {
	Info ir.Info
	cl   cl.Device
}

// Devices lists what the drivers offer. If that is nothing, the error says what to install.
func Devices() ([]Device, error) {
	api, err := cl.Load()
	if err != nil {
		return nil, advise(err)
	}
	found, err := api.Devices()
	if err != nil || len(found) == 0 {
		return nil, advise(err)
	}
	devices := make([]Device, len(found))
	for i, d := range found {
		devices[i] = Device{cl: d, Info: ir.Info{
			Name: d.Name, Platform: d.Platform, GPU: d.GPU, Doubles: d.Doubles, Memory: d.Memory, MaxBuffer: d.MaxBuffer,
		}}
		// NVIDIA's driver reports the quarter that OpenCL demands, and allocates up to all of it.
		if d.Platform == "NVIDIA CUDA" {
			devices[i].Info.MaxBuffer = d.Memory
		}
	}
	return devices, nil
}

func advise(err error) error {
	switch {
	case errors.Is(err, cl.ErrNoLoader):
		return fmt.Errorf("%w: install it with your GPU's driver (on Debian and Ubuntu, ocl-icd-libopencl1)", err)
	case errors.Is(err, cl.ErrNoPlatform):
		return fmt.Errorf("%w: the loader found no driver; install your GPU vendor's OpenCL driver, or pocl-opencl-icd for the CPU", err)
	case err == nil:
		return errors.New("an OpenCL driver is installed but has no device: check that it is the one for your GPU, " +
			"and that you may use the GPU (on Linux, the video and render groups; for Mesa, RUSTICL_ENABLE)")
	}
	return err
}

// Outranks prefers a GPU, then one with its own memory, then the one with more of it.
func (d *Device) Outranks(other *Device) bool {
	switch {
	case d.cl.GPU != other.cl.GPU:
		return d.cl.GPU
	case d.cl.SharesHostMemory != other.cl.SharesHostMemory:
		return other.cl.SharesHostMemory
	}
	return d.cl.Memory > other.cl.Memory
}
