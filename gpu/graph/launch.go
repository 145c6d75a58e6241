package graph

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/clrepl/clrepl/gpu/profile"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file launches the fused programs and the hand-written algorithms, and tells a profile whose they are.

// run launches what the fuser holds. Unless it writes in place, it may be stopped part-way.
func (dev *Device) run(inPlace bool) error {
	f := &dev.fuser
	f.key = f.program.AppendKey(f.key[:0])
	kernel, ok := dev.kernels[string(f.key)]
	if !ok {
		var err error
		kernel, err = dev.engine.Build(f.program.Clone(), dev.stop)
		if err != nil {
			err = dev.FallBack(err)
			if errors.Is(err, ErrMoved) && !f.program.Reduces() { // a reduction's parts depend on the engine, so Fold starts again
				return dev.run(inPlace)
			}
			return err
		}
		dev.kernels[string(f.key)] = kernel
		dev.stats.Compiles++
	}
	if ir.Stopped(dev.stop) {
		return ir.ErrInterrupted
	}
	f.launch.StopBefore = dev.stop
	if !inPlace {
		f.launch.Stop = dev.stop
	}
	dev.stats.Launches++
	dev.meter.add(&f.program, &f.launch)
	dev.survey.addFused()
	if dev.profile != nil && !dev.profile.IsInLaunch() {
		return dev.runProfiled(kernel)
	}
	return kernel.Run(&f.launch)
}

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
	if dev.profile == nil || dev.profile.IsInLaunch() {
		return dev.runAlgorithm(run)
	}
	line, before := dev.profile.Current(), dev.stats.Launches
	err := dev.profile.Launch(profile.Kind{Line: line}, nil, func() error { return dev.runAlgorithm(run) })
	line.Launches += dev.stats.Launches - before
	return err
}

func (dev *Device) runAlgorithm(run func(ir.Workspace) error) error {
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

// CompileTime is how long the device's work has waited for compilers, the engine's and those that NoteCompiling is told of.
func (dev *Device) CompileTime() time.Duration { return dev.compileTime + dev.engine.BuildTime() }

// NoteCompiling adds the time since a start to CompileTime.
func (dev *Device) NoteCompiling(start time.Time) { dev.compileTime += time.Since(start) }

// StartProfile has new arrays remember the line under way, until StopProfile. The lines get no time that is spent compiling.
func (dev *Device) StartProfile() *profile.Profile {
	start := time.Now()
	var wait func() error
	if !dev.IsHost() {
		wait = func() error { return dev.engine.Finish() }
	}
	dev.profile = profile.Start(func() time.Duration { return time.Since(start) - dev.CompileTime() }, wait)
	return dev.profile
}

// StopProfile waits for the work that is queued.
func (dev *Device) StopProfile() error {
	defer func() { dev.profile = nil }()
	return dev.profile.Stop()
}

// runProfiled counts the launch at the line that has most of its work.
func (dev *Device) runProfiled(kernel ir.Kernel) error {
	f := &dev.fuser
	shares := dev.sharesOfLaunch()
	slices.MaxFunc(shares, func(a, b profile.Share) int { return cmp.Compare(a.Weight, b.Weight) }).Line.Launches++
	kind := profile.Kind{Kernel: kernel, SizeClass: bits.Len64(uint64(f.loop.Size()))}
	return dev.profile.Launch(kind, shares, func() error { return kernel.Run(&f.launch) })
}

// sharesOfLaunch estimates, in simple operations for each element, the work of each line in what the fuser holds.
// A load counts at the operation that reads it.
func (dev *Device) sharesOfLaunch() []profile.Share {
	f, p := &dev.fuser, dev.profile
	access := 8.0 // to an element in memory
	if dev.info.GPU {
		access = 32
	}
	load := func(a *Array) float64 {
		if a.kind != ir.Load {
			return 0
		}
		return access * float64(a.size()) / float64(max(f.loop.Size(), 1))
	}
	shares := f.shares[:0]
	for a := range f.walk.nodes {
		var work float64
		switch a.kind {
		case ir.Load, ir.Constant:
		case ir.Apply:
			work = float64(a.op.Cost(a.args[a.arity-1].typ))
		case ir.Uniform, ir.Gather:
			work = ops.VectorCost
		default:
			work = 1
		}
		for _, arg := range a.operands() {
			work += load(arg)
		}
		if work > 0 {
			shares = profile.AddShare(shares, p.Writer(a.line), work)
		}
		switch {
		case !f.walk.of(a).root:
		case f.program.Reduces():
			shares = profile.AddShare(shares, p.Current(), load(a)+1)
		case a.kind == ir.Load:
			shares = profile.AddShare(shares, p.Current(), load(a)+access)
		default:
			shares = profile.AddShare(shares, p.Writer(a.line), access)
		}
	}
	f.shares = shares
	return shares
}
