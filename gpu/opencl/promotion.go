package opencl

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clrepl/clrepl/kernels/ir"
)

// This file says when a program that runs as bytecode is promoted to a kernel of its own. That changes no result.
//
// A build in the background is not free: a driver such as NVIDIA's compiles one program at a time, and meanwhile loads
// no other. So builds begin only once bytecode has cost a good part of their time, and then several kernels share a program.
// The work goes on as bytecode until they are ready, unless it is being timed.

// The cost of bytecode is counted in steps: one instruction, by as many work-items as fill the device. One takes about 0.2 us.
const (
	// stepItems fill a compute unit.
	stepItems = 512
	// noticeableSteps take about as long as a launch.
	noticeableSteps = 64
	// besideNestSteps take about as long as planning and starting a compiled loop.
	besideNestSteps = 512
	// buildSteps take about as long as the build of a small kernel.
	buildSteps = 1 << 19
	// Builds begin after backgroundSteps. A script that ends after closingSteps builds for the sake of its next run.
	backgroundSteps, closingSteps = buildSteps / 2, buildSteps / 32
)

const (
	// mostTogether kernels in a program share its fixed cost, which is about that of one, and are ready within a second.
	mostTogether = 8
	// timingPatience bounds the pause before work that is being timed.
	timingPatience = 4 * time.Second
)

// promotion is how far one program is on the way to its own kernel.
type promotion struct {
	source  string
	build   *build // or nil, before it has begun
	name    string // of the kernel in that build
	steps   int64  // that it has taken as bytecode
	syncs   int64  // of the engine, when it first ran
	awaited bool
}

// promotions is the programs that run as bytecode.
type promotions struct {
	programs []*fusedKernel // in the order that they first ran
	steps    int64          // that those without a build have taken since builds last began
	syncs    int64
	// nestSyncs is one more than syncs was when a compiled loop was last built, or 0.
	nestSyncs int64
}

// isTimed reports whether a program is repeated after a sync, and costs enough to show in the time of that.
// The inputs of a loop that has just been built need to cost more, or one pause would follow another.
func (all *promotions) isTimed(p *promotion) bool {
	least := int64(noticeableSteps)
	if p.syncs+1 == all.nestSyncs {
		least = besideNestSteps
	}
	return p.syncs < all.syncs && p.steps >= least
}

// Synced implements ir.Compiler.
func (e *Engine) Synced() { e.promotions.syncs++ }

func (e *Engine) enrol(k *fusedKernel, source string) {
	k.standIn.promotion = promotion{source: source, syncs: e.promotions.syncs}
	e.promotions.programs = append(e.promotions.programs, k)
}

// promote comes before each launch of a program that runs as bytecode.
func (k *fusedKernel) promote(l *ir.Launch) (err error) {
	e, p := k.engine, &k.standIn.promotion
	if e.bytecode.mode == BytecodeOnly {
		return nil
	}
	steps := k.stepsOf(l)
	switch {
	case p.awaited:
	case e.promotions.isTimed(p):
		// A script that repeats work after a sync is most likely timing it, and wants the times of the real kernels.
		err = e.awaitPromotions(slices.Clone(e.promotions.programs), l.StopBefore)
	case steps >= 2*buildSteps:
		err = e.awaitPromotions([]*fusedKernel{k}, l.StopBefore)
	}
	if err != nil || k.adopt() {
		return err
	}
	// A launch on few elements may still be long, which the throttle cannot tell from their number.
	e.throttle.queued += steps * e.stepWork()
	p.steps += steps
	if p.build == nil {
		e.promotions.steps += steps
	}
	if e.promotions.steps >= backgroundSteps {
		e.beginPromotions(e.costlyPrograms())
	}
	return nil
}

// stepsOf is what a launch takes as bytecode. A work-item of a reduction takes its elements one after another.
func (k *fusedKernel) stepsOf(l *ir.Launch) int64 {
	kept, combined := k.program.Extent(l)
	inTurn := ir.CeilDiv(combined, max(l.Parts, 1))
	if k.program.Sink == ir.ReduceInner {
		inTurn = ir.CeilDiv(inTurn, fusedGroup)
	}
	return max(inTurn, kept*combined/k.engine.stepWork()) * int64(len(k.program.Instrs)+len(k.program.Outputs))
}

// stepWork is the elementwise operations of a step.
func (e *Engine) stepWork() int64 { return max(e.device.cl.Units, 1) * stepItems }

func (e *Engine) costlyPrograms() []*fusedKernel {
	return slices.DeleteFunc(slices.Clone(e.promotions.programs), func(k *fusedKernel) bool {
		return k.standIn.build != nil || k.standIn.steps < noticeableSteps
	})
}

// beginPromotions begins the builds of the programs that have none.
func (e *Engine) beginPromotions(kernels []*fusedKernel) {
	e.promotions.steps = 0
	kernels = slices.DeleteFunc(slices.Clone(kernels), func(k *fusedKernel) bool { return k.standIn.build != nil })
	for together := range slices.Chunk(kernels, mostTogether) {
		var programs []*ir.Program
		var sources []string
		for _, k := range together {
			programs, sources = append(programs, k.program), append(sources, k.standIn.source)
		}
		whole, names := e.generator.FusedTogether(programs)
		build := e.builder.startTogether(whole, sources, names)
		for i, k := range together {
			k.standIn.build, k.standIn.name = build, names[i]
		}
	}
}

// awaitPromotions waits for the programs' builds, or for as many as its patience allows. None is waited for again.
func (e *Engine) awaitPromotions(kernels []*fusedKernel, stop <-chan struct{}) error {
	kernels = slices.DeleteFunc(kernels, func(k *fusedKernel) bool { return k.standIn.awaited })
	e.beginPromotions(kernels)
	patience, cancel := context.WithTimeout(context.Background(), timingPatience)
	defer cancel()
	go func() {
		select {
		case <-stop:
			cancel()
		case <-patience.Done():
		}
	}()
	for _, k := range kernels {
		k.standIn.awaited = true
		if patience.Err() == nil && !errors.Is(k.standIn.build.wait(patience.Done()), ir.ErrInterrupted) {
			k.adopt()
		}
	}
	if ir.Stopped(stop) {
		return ir.ErrInterrupted
	}
	return nil
}

// adopt ends a program's time as bytecode, if its kernel is ready. If the build has failed, bytecode goes on giving the right answer.
func (k *fusedKernel) adopt() (adopted bool) {
	s, e := k.standIn, k.engine
	if s == nil || s.build == nil || !s.build.ready() {
		return s == nil
	}
	var err error
	k.own, err = s.build.kernel(s.name, nil)
	if err != nil {
		return false
	}
	e.Free(s.code)
	k.standIn = nil
	e.promotions.programs = slices.DeleteFunc(e.promotions.programs, func(other *fusedKernel) bool { return other == k })
	return true
}

func (e *Engine) promoteForNextRun() {
	if costly := e.costlyPrograms(); e.promotions.steps >= closingSteps && len(costly) > 0 {
		e.beginPromotions(costly[:min(len(costly), mostTogether)])
		costly[0].standIn.build.hurry()
	}
}
