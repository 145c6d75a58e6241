package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/host"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Options choose and limit a device.
type Options struct {
	// Device is auto (the default: a GPU with f64, else host), gpu, opencl (the best OpenCL device of any
	// kind), host, or a number or part of a name from Devices.
	Device string
	// F32 says that single precision is enough, so auto may take a GPU without f64.
	F32 bool
	// Memory bounds the bytes that arrays take; 0 leaves the device's own limit.
	Memory int64
	// Process is this one's number among the Processes that share the machine, if there are several.
	// They take the GPUs in turn, or an equal share of the processor's memory.
	Process, Processes int
}

// Devices lists the host engine, then the OpenCL devices. If there are none of those, the error
// says why and what to install.
func Devices() ([]ir.Info, error) {
	list := []ir.Info{host.Describe()}
	devices, err := opencl.Devices()
	for _, device := range devices {
		list = append(list, device.Info)
	}
	return list, err
}

// Open starts a device. Only auto ever falls back to another: at the start, or to host when the driver cannot build a kernel.
func Open(options Options) (*graph.Device, error) {
	table, name := ops.NewTable(), cmp.Or(strings.ToLower(options.Device), "auto")
	settings := opencl.Options{CacheDir: cacheDir(), Bytecode: opencl.BytecodeMode(os.Getenv("CLREPL_BYTECODE"))}
	devices, err := opencl.Choose(name)
	if err != nil {
		return nil, err
	}
	var passedOver []string
	if name == "auto" && !options.F32 {
		devices, passedOver = withDoubles(devices)
	}
	engine, refusals, err := firstToStart(inTurn(devices, options.Process), name == "auto", func(device opencl.Device) (ir.Engine, error) {
		return opencl.New(device, table, settings)
	})
	if err != nil {
		return nil, err
	}
	if engine == nil {
		engine = host.New(table)
	}
	dev := graph.New(engine, table, options.memoryOn(engine.Info()))
	if name == "auto" && !dev.IsHost() {
		dev.SetFallback(func() (ir.Engine, int64) { return host.New(table), options.memoryOn(host.Describe()) })
	}
	dev.SetRefusals(append(passedOver, refusals...))
	return dev, nil
}

func (o Options) memoryOn(device ir.Info) int64 {
	if !device.GPU && o.Memory == 0 && o.Processes > 1 {
		return device.Memory / int64(o.Processes)
	}
	return o.Memory
}

// withDoubles keeps the devices that have f64, and says so if that leaves out the best.
func withDoubles(devices []opencl.Device) (kept []opencl.Device, refusals []string) {
	if len(devices) > 0 && !devices[0].Info.Doubles {
		refusals = []string{devices[0].Info.Name + " has no f64 (--dtype f32 uses it)"}
	}
	return slices.DeleteFunc(devices, func(device opencl.Device) bool { return !device.Info.Doubles }), refusals
}

// firstToStart gives no engine if all the devices refuse, and says why each did.
func firstToStart(devices []opencl.Device, fallsBack bool, start func(opencl.Device) (ir.Engine, error)) (_ ir.Engine, refusals []string, _ error) {
	for _, device := range devices {
		engine, err := start(device)
		if err == nil {
			return engine, refusals, nil
		}
		if !fallsBack || errors.Is(err, opencl.ErrBytecodeMode) {
			return nil, nil, fmt.Errorf("cannot start %s: %w; --device host needs no driver", device.Info.Name, err)
		}
		refusals = append(refusals, fmt.Sprintf("cannot start %s (%v)", device.Info.Name, err))
	}
	return nil, refusals, nil
}

// inTurn deals the best device and those like it to a machine's processes, and puts this one's first.
func inTurn(devices []opencl.Device, process int) []opencl.Device {
	alike := 0
	for alike < len(devices) && devices[alike].IsLike(&devices[0]) {
		alike++
	}
	if alike > 0 && process > 0 {
		devices[0], devices[process%alike] = devices[process%alike], devices[0]
	}
	return devices
}

// cacheDir is where built kernels are kept, or empty for nowhere.
func cacheDir() string {
	if dir, ok := os.LookupEnv("CLREPL_CACHE"); ok {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "clrepl", "kernels")
}
