package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
)

// DeviceOptions are those that open a device for an interpreter with these options.
func DeviceOptions(options eval.Options) gpu.Options {
	return gpu.Options{Device: options.Device, Memory: options.Memory, F32: options.DType == "f32"}
}

// ListDevices writes a line for each device, and advice if none of them is an OpenCL device.
func ListDevices(w io.Writer) {
	devices, missing := gpu.Devices()
	var rows [][]string
	for i, device := range devices {
		kind, floats := "CPU", "f32"
		if device.GPU {
			kind = "GPU"
		}
		if device.Doubles {
			floats += " f64"
		}
		rows = append(rows, []string{strconv.Itoa(i), device.Name, kind, byteCount(device.Memory), floats, device.Platform})
	}
	fmt.Fprint(w, aligned(rows))
	if missing != nil {
		fmt.Fprintln(w, missing)
	}
}

func (s *Session) listDevices(ctx context.Context, _ string) error {
	ListDevices(s.out)
	return s.changeDevice(ctx, "")
}

func (s *Session) changeDevice(ctx context.Context, choice string) error {
	if choice != "" {
		if err := s.moveTo(ctx, choice); err != nil {
			return fmt.Errorf("%w\nThe variables stay on %s", err, s.dev.Info().Name)
		}
	}
	fmt.Fprintf(s.out, "Now on %s.\n", s.Place())
	return nil
}

func (s *Session) moveTo(ctx context.Context, choice string) error {
	if s.tour != nil {
		return errors.New("the tour keeps to one device; :quit leaves it")
	}
	wanted := DeviceOptions(s.options)
	wanted.Device = choice
	to, err := gpu.Open(wanted)
	if err != nil {
		return err
	}
	if err := s.in.Workspace().Move(ctx, to); err != nil {
		to.Close()
		return err
	}
	s.dev.Close()
	s.dev, s.options.OpenDevice = to, to
	return nil
}
