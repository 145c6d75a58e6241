package gpu

import (
	"errors"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/kernels/ir"
)

func devicesNamed(names ...string) (devices []opencl.Device) {
	for _, name := range names {
		devices = append(devices, opencl.Device{Info: ir.Info{Name: name}})
	}
	return devices
}

func TestProcessesTakeLikeDevicesInTurn(t *testing.T) {
	taken := ""
	for process := range 5 {
		taken += inTurn(devicesNamed("a", "b", "c"), process)[0].Info.Name
	}
	if taken != "abcab" {
		t.Errorf("they took %s", taken)
	}
}

func TestOnlyAutoPassesOverADeviceThatWillNotStart(t *testing.T) {
	sound := gputest.OpenHost(t).Engine()
	start := func(device opencl.Device) (ir.Engine, error) {
		if device.Info.Name == "busy" {
			return nil, errors.New("no context")
		}
		return sound, nil
	}
	if engine, refusals, err := firstToStart(devicesNamed("busy", "free"), true, start); engine != sound || err != nil ||
		!slices.Equal(refusals, []string{"cannot start busy (no context)"}) {
		t.Errorf("got %v and %v", refusals, err)
	}
	if engine, refusals, err := firstToStart(devicesNamed("busy"), true, start); engine != nil || len(refusals) != 1 || err != nil {
		t.Errorf("with no other device, got %v and %v", refusals, err)
	}
	if _, _, err := firstToStart(devicesNamed("busy", "free"), false, start); err == nil {
		t.Error("a device that was asked for was passed over")
	}
}
