package graph

import (
	"errors"

	"github.com/clrepl/clrepl/kernels/ir"
)

// workspace lends an algorithm scratch buffers, as temporaries.
type workspace struct{ dev *Graph }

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
func (g *Graph) RunAlgorithm(run func(ir.Workspace) error) error {
	if ir.Stopped(g.stop) {
		return ir.ErrInterrupted
	}
	if g.Rehearses() {
		return g.Planned("It is a hand-written algorithm, such as a sort, and does not fuse.\n")
	}
	checkpoint := g.Checkpoint()
	defer g.ReleaseSince(checkpoint)
	defer g.survey.Unfused("")()
	// An algorithm may run others, and all their passes count once.
	defer func(launches, passes int64) { g.stats.Launches = launches + g.passes() - passes }(g.stats.Launches, g.passes())
	g.meter.addUnknown()
	err := g.FallBack(run(workspace{g}))
	if errors.Is(err, ErrMoved) {
		g.ReleaseSince(checkpoint)
		return run(workspace{g})
	}
	return err
}

func (g *Graph) passes() int64 { return g.earlierPasses + g.engine.Passes() }
