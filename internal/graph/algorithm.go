package graph

import "github.com/clrepl/clrepl/internal/ir"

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
func (g *Graph) RunAlgorithm(run func(ir.Workspace) error) error {
	if ir.Stopped(g.stop) {
		return ir.ErrInterrupted
	}
	if g.Rehearses() {
		return g.Planned("It is a hand-written algorithm, such as a sort, and does not fuse.\n")
	}
	defer g.ReleaseSince(g.Checkpoint())
	defer g.survey.Unfused("")()
	// An algorithm may run others, and all their passes count once.
	defer func(launches, passes int64) { g.stats.Launches = launches + g.engine.Passes() - passes }(g.stats.Launches, g.engine.Passes())
	g.meter.addUnknown()
	return run(workspace{g})
}
