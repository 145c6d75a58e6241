package cl

import (
	"encoding/binary"
	"errors"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/internal/sys/dynamic"
)

// Device is an OpenCL device and what it says of itself.
type Device struct {
	api *API
	id  uintptr

	Name, Platform, Driver         string
	GPU, SharesHostMemory          bool
	LongAtomics                    bool
	Doubles, RoundsDivision        bool
	Subnormals                     bool // in f32; f64 always has them
	Memory, MaxBuffer, LocalMemory int64
	Units, MHz, MaxGroup           int64
	ComputeCapability              int64 // the major number of an NVIDIA GPU, and else 0
}

// Devices lists the usable devices of every platform.
func (api *API) Devices() ([]Device, error) {
	defer dynamic.KeepSignalHandlers()()
	platforms := make([]uintptr, 32)
	count := new(uint32)
	err := api.getPlatformIDs.call(uintptr(len(platforms)), uintptr(unsafe.Pointer(&platforms[0])), uintptr(unsafe.Pointer(count)))
	if status := (*Error)(nil); (errors.As(err, &status) && status.Status == platformNotFound) || (err == nil && *count == 0) {
		return nil, ErrNoPlatform
	}
	if err != nil {
		return nil, err
	}
	var devices []Device
	for _, platform := range platforms[:min(int(*count), len(platforms))] {
		const allTypes, available, hasCompiler = 0xFFFFFFFF, 0x1027, 0x1028
		ids := make([]uintptr, 64)
		// A platform with no device fails here, and must not hide the others.
		if api.getDeviceIDs.call(platform, allTypes, uintptr(len(ids)), uintptr(unsafe.Pointer(&ids[0])), uintptr(unsafe.Pointer(count))) != nil {
			continue
		}
		for _, id := range ids[:min(int(*count), len(ids))] {
			if api.getDeviceInfo.number(id, available) != 0 && api.getDeviceInfo.number(id, hasCompiler) != 0 {
				devices = append(devices, api.describe(platform, id))
			}
		}
	}
	return devices, nil
}

func (api *API) describe(platform, id uintptr) Device {
	const (
		platformVersion, platformName           = 0x0901, 0x0902
		deviceType, units, maxGroup, clock      = 0x1000, 0x1002, 0x1004, 0x100C
		maxAlloc, singleConfig, globalMemory    = 0x1010, 0x101B, 0x101F
		localMemory, name, driver, extensions   = 0x1023, 0x102B, 0x102D, 0x1030
		unifiedMemory, gpuBit, roundsDivideSqrt = 0x1035, 1 << 2, 1 << 7
		computeCapability, subnormalBit         = 0x4000, 1
	)
	info := api.getDeviceInfo
	return Device{
		api: api, id: id,
		Name:              info.text(id, name),
		Platform:          api.getPlatformInfo.text(platform, platformName),
		Driver:            info.text(id, driver) + " " + api.getPlatformInfo.text(platform, platformVersion),
		GPU:               info.number(id, deviceType)&gpuBit != 0,
		SharesHostMemory:  info.number(id, unifiedMemory) != 0,
		Doubles:           strings.Contains(info.text(id, extensions), "cl_khr_fp64"),
		LongAtomics:       strings.Contains(info.text(id, extensions), "cl_khr_int64_base_atomics"),
		RoundsDivision:    info.number(id, singleConfig)&roundsDivideSqrt != 0,
		Subnormals:        info.number(id, singleConfig)&subnormalBit != 0,
		Memory:            info.number(id, globalMemory),
		MaxBuffer:         info.number(id, maxAlloc),
		LocalMemory:       info.number(id, localMemory),
		Units:             info.number(id, units),
		MHz:               info.number(id, clock),
		MaxGroup:          info.number(id, maxGroup),
		ComputeCapability: info.number(id, computeCapability),
	}
}

// query calls one of the clGet...Info functions, whose leading arguments are the subject. It gives
// nothing for a property that the driver does not know.
func (f function) query(subject ...uintptr) []byte {
	// Both calls have a fixed form, so that the pointers are converted in the call itself.
	ask := func(size uintptr, value *byte, needed *uintptr) error {
		if len(subject) == 2 {
			return f.call(subject[0], subject[1], size, uintptr(unsafe.Pointer(value)), uintptr(unsafe.Pointer(needed)))
		}
		return f.call(subject[0], subject[1], subject[2], size, uintptr(unsafe.Pointer(value)), uintptr(unsafe.Pointer(needed)))
	}
	var size uintptr
	if ask(0, nil, &size) != nil || size == 0 {
		return nil
	}
	value := make([]byte, size)
	if ask(size, &value[0], nil) != nil {
		return nil
	}
	return value
}

func (f function) text(subject ...uintptr) string {
	return strings.Trim(string(f.query(subject...)), "\x00 \n")
}

func (f function) number(subject ...uintptr) int64 {
	return int64(binary.LittleEndian.Uint64(append(f.query(subject...), make([]byte, 8)...)))
}

// IsNVIDIA reports whether the driver is NVIDIA's own.
func (d *Device) IsNVIDIA() bool { return d.Platform == "NVIDIA CUDA" }
