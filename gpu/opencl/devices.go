package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/ir"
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
			Driver: d.Driver, FlushesSubnormals: !d.Subnormals,
		}}
		// NVIDIA's driver reports the quarter that OpenCL demands, and allocates up to all of it.
		if d.IsNVIDIA() {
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

// Compare orders devices with the best first. One GPU may be listed by several drivers, each with its own figure
// for the memory, so that comes last.
func Compare(a, b Device) int {
	return cmp.Or(slices.Compare(a.drawbacks(), b.drawbacks()), cmp.Compare(b.cl.Memory, a.cl.Memory))
}

// drawbacks has a 1 for each that the device has, with the gravest first.
func (d *Device) drawbacks() []int64 {
	isFrom := func(platforms ...string) int64 {
		return flag(slices.ContainsFunc(platforms, func(name string) bool { return strings.Contains(d.cl.Platform, name) }))
	}
	return []int64{
		flag(!d.cl.GPU),
		isFrom("OpenCLOn12", "Clover", "clvk"), // these go through a graphics API, or are abandoned
		flag(d.cl.SharesHostMemory),
		flag(!d.cl.Doubles),
		isFrom("rusticl", "Portable Computing Language"), // good, but not the vendor's own
	}
}

// IsLike reports whether two devices are of the same class and driver, and so are not one GPU under two drivers.
func (d *Device) IsLike(other *Device) bool {
	return d.cl.Platform == other.cl.Platform && slices.Equal(d.drawbacks(), other.drawbacks())
}
