package graph

import (
	"errors"

	"github.com/clrepl/clrepl/kernels/ir"
)

// workspace lends an algorithm scratch buffers, as temporaries.
type workspace struct{ dev *Device }

func (w workspace) Scratch(size int64) (*ir.Buffer, error) {
	a, err := w.dev.Empty(ir.Bool, ShapeOf(max(size, 1)))
	if err != nil {
		return nil, err
	}
	return a.storage.buffer, nil
}

func (w workspace) Stop() <-chan struct{} { return w.dev.stop }

// RunAlgorithm runs one of the engine's hand-written algorithms, and takes back its scratch buffers.
// After a fallback it runs it again, so run must ask for the Engine each time.
func (dev *Device) RunAlgorithm(run func(ir.Workspace) error) error {
	if ir.Stopped(dev.stop) {
		return ir.ErrInterrupted
	}
	if dev.Rehearses() {
		return dev.Planned("It is a hand-written algorithm, such as a sort, and does not fuse.\n")
	}
	checkpoint := dev.Checkpoint()
	defer dev.ReleaseSince(checkpoint)
	defer dev.survey.Unfused("")()
	// An algorithm may run others, and all their passes count once.
	defer func(launches, passes int64) { dev.stats.Launches = launches + dev.passes() - passes }(dev.stats.Launches, dev.passes())
	dev.meter.addUnknown()
	err := dev.FallBack(run(workspace{dev}))
	if errors.Is(err, ErrMoved) {
		dev.ReleaseSince(checkpoint)
		return run(workspace{dev})
	}
	return err
}

func (dev *Device) passes() int64 { return dev.earlierPasses + dev.engine.Passes() }
