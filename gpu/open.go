package gpu

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/gpu/internal/host"
	"github.com/clrepl/clrepl/gpu/internal/opencl"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

// Options choose and limit a device.
type Options struct {
	// Device is auto (the default: a GPU, else host), gpu, opencl (the best OpenCL device of any
	// kind), host, or a number or part of a name from Devices.
	Device string
	// Memory bounds the bytes that arrays take; 0 leaves the device's own limit.
	Memory int64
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

// Open starts a device. Only auto ever falls back to another.
func Open(options Options) (*Device, error) {
	table := ops.NewTable()
	device, err := choose(strings.ToLower(options.Device))
	if err != nil {
		return nil, err
	}
	if device == nil {
		return newDevice(host.New(table), table, options.Memory), nil
	}
	engine, err := opencl.New(*device, table, opencl.Options{
		CacheDir: cacheDir(),
		Bytecode: opencl.BytecodeMode(os.Getenv("CLREPL_BYTECODE")),
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w; --device host needs no driver", device.Info.Name, err)
	}
	return newDevice(engine, table, options.Memory), nil
}

// choose gives nil for the host engine.
func choose(name string) (*opencl.Device, error) {
	if name == "host" || name == "0" {
		return nil, nil
	}
	devices, missing := opencl.Devices()
	var best *opencl.Device
	for i := range devices {
		if device := &devices[i]; matches(name, i+1, device.Info) && (best == nil || device.Outranks(best)) {
			best = device
		}
	}
	switch {
	case best != nil || name == "" || name == "auto":
		return best, nil
	case missing != nil:
		return nil, fmt.Errorf("no device %q: %w", name, missing)
	case name == "gpu":
		return nil, errors.New("no GPU among the OpenCL devices: install your GPU vendor's OpenCL driver, or see --devices")
	}
	return nil, fmt.Errorf("no device %q: --devices lists them", name)
}

func matches(name string, number int, info ir.Info) bool {
	switch name {
	case "", "auto", "gpu":
		return info.GPU
	case "opencl":
		return true
	}
	if n, err := strconv.Atoi(name); err == nil && n < 10 { // a longer number is a model's, as in 4090
		return n == number
	}
	return strings.Contains(strings.ToLower(info.Name+" "+info.Platform), name)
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
