package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Choose gives the devices that a name allows, with the best first. None means the host engine.
func Choose(name string) (chosen []Device, err error) {
	if name == "host" || name == "0" {
		return nil, nil
	}
	devices, missing := Devices()
	for i, device := range devices {
		if matches(name, i+1, device.Info) {
			chosen = append(chosen, device)
		}
	}
	slices.SortStableFunc(chosen, Compare)
	switch {
	case chosen != nil || name == "auto":
		return chosen, nil
	case missing != nil:
		return nil, fmt.Errorf("no device %q: %w", name, missing)
	case name == "gpu":
		return nil, errors.New("no GPU among the OpenCL devices: install your GPU vendor's OpenCL driver, or see --devices")
	}
	return nil, fmt.Errorf("no device %q: --devices lists them", name)
}

func matches(name string, number int, info ir.Info) bool {
	switch name {
	case "auto", "gpu":
		return info.GPU
	case "opencl":
		return true
	}
	if n, err := strconv.Atoi(name); err == nil && n < 10 { // a longer number is a model's, as in 4090
		return n == number
	}
	return strings.Contains(strings.ToLower(info.Name+" "+info.Platform), name)
}
