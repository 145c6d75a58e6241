package pure

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/cpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/nest"
)

// code is a nest with its kernels.
type code struct {
	nest      *nest.Nest
	processor *cpu.Program
	kernels   map[string]nest.Kernel
	lanes     int64 // the most that its kernels have been found to take, or 0
}

func newCode(n *nest.Nest) *code { return &code{nest: n, kernels: map[string]nest.Kernel{}} }

// runner launches nests on the blocks of a memory.
type runner struct {
	*memory
	situation nest.Situation
	plans     map[*code]*nest.Plan
	budget    int64 // bytes for tapes and checkpoints
	zero      func(t ir.Type, buffer int) ir.Scalar
}

const (
	// usualBudget leaves room for the arrays themselves within 2 GB. Arrays too large for that get largeBudget times their own bytes.
	usualBudget, largeBudget = 768 << 20, 48
)

func newRunner(start Start) *runner {
	var given int64
	for _, a := range start.Arrays {
		if a != nil {
			given += a.Bytes()
		}
	}
	r := &runner{memory: newMemory(start.Device), situation: start.Situation, plans: map[*code]*nest.Plan{}, zero: func(ir.Type, int) ir.Scalar { return ir.Scalar{} }}
	r.budget = min(start.Device.Room()/2, max(usualBudget, largeBudget*given))
	return r
}

// plan also tries the processor, since a derivative may have loops in order where its function has none.
func (r *runner) plan(c *code, s state, isParallel bool) *nest.Plan {
	situation, used := r.situation, 0
	if r.dev.IsHost() { // as it is after a fallback too
		situation.Machine = nest.Machine{Threads: situation.Threads}
	}
	situation.Given, situation.Written, situation.Shared, situation.Pending = 0, 0, 0, 0
	situation.Lanes, situation.DeclaredParallel, situation.Patience, situation.Room = cmp.Or(c.lanes, situation.Lanes), isParallel, math.Inf(1), math.Inf(1)
	for i, buffer := range c.nest.Buffers {
		if buffer.Used {
			used++
			situation.Given += float64(s.blocks[i].bytes())
		}
		if buffer.Used && buffer.Written && (buffer.Atomic != nil || !c.nest.HasAtomics()) {
			situation.Written += float64(s.blocks[i].bytes())
		}
	}
	estimate := c.nest.Estimate(s.frame, nest.GuessedRounds)
	situation.OnProcessor = situation.OnProcessor || used > nest.MostBuffers || (c.nest.HasAtomics() && !situation.Doubles)
	best := estimate.Plan(situation)
	if best.Route > nest.Processor && !situation.Insist {
		situation.OnProcessor = true
		if other := estimate.Plan(situation); other.Time < best.Time {
			best = other
		}
	}
	if best.Route == nest.StepByStep {
		r.err = cmp.Or(r.err, r.dev.NoRoomFor(int64(situation.Given)))
	}
	if best.Route == nest.Processor && c.nest.HasAtomics() { // each copy is cleared and added up on one core
		const copyByteTime = 0.1
		best.Groups = min(best.Groups, max(2, int64(math.Sqrt(best.Time/(copyByteTime*max(situation.Written, 1))))))
	}
	r.limitWorkers(c.nest, s.frame, best)
	return best
}

// limitWorkers launches fewer groups if the scratch memory of each would be too much.
func (r *runner) limitWorkers(n *nest.Nest, f nest.Frame, plan *nest.Plan) {
	for plan.Route == nest.Grid && plan.Groups > 1 && scratchBytes(n, f, plan) > r.budget {
		plan.Groups /= 2
	}
}

func scratchBytes(n *nest.Nest, f nest.Frame, plan *nest.Plan) (bytes int64) {
	for i, buffer := range n.Buffers {
		if buffer.Used && buffer.Capacity != 0 && !buffer.Shared {
			bytes += f.Int(buffer.Capacity) * plan.Workers(n, i) * int64(buffer.Type.Size())
		}
	}
	return bytes
}

func (r *runner) isOnHost(plan *nest.Plan) bool {
	return plan.Route == nest.Processor && !r.dev.IsHost()
}

// launch runs a nest on a state, to which it adds the scratch memory that is missing.
func (r *runner) launch(c *code, s state, isParallel bool) (exit int) {
	for r.err == nil {
		plan := r.plans[c]
		if plan == nil || plan.Route != nest.Processor { // on a device a plan holds only for its own sizes
			plan = r.plan(c, s, isParallel)
			r.plans[c] = plan
		}
		kernel := r.kernel(c, plan)
		if r.recovers(c, plan) {
			continue
		}
		arguments := &nest.Run{Frame: s.frame, Plan: plan, Stop: r.dev.Interrupted(), Buffers: r.provide(c.nest, s, plan)}
		if r.err != nil {
			break
		}
		s.frame.SetInt(c.nest.Limit, math.MaxInt64)
		r.err = r.dev.RunAlgorithm(func(w ir.Workspace) (err error) {
			exit, err = kernel.Run(w, arguments)
			return err
		})
		if r.recovers(c, plan) {
			continue
		}
		if ir.Stopped(r.dev.Interrupted()) {
			r.err = ir.ErrInterrupted
		}
		return exit
	}
	return nest.Abandoned
}

// recovers clears an error after which another plan will do.
func (r *runner) recovers(c *code, plan *nest.Plan) bool {
	switch {
	case errors.Is(r.err, nest.ErrGroupTooLarge):
		c.lanes = max(plan.Lanes/4, 1)
	case !errors.Is(r.err, graph.ErrMoved):
		return false
	}
	r.err = nil
	return true
}

func (r *runner) kernel(c *code, plan *nest.Plan) nest.Kernel {
	if plan.Route <= nest.Processor {
		if c.processor == nil {
			defer r.dev.NoteCompiling(time.Now())
			c.processor = cpu.Compile(c.nest, machine.Host(), r.dev.Crew())
		}
		return c.processor
	}
	key := plan.Key()
	if c.kernels[key] == nil {
		device, _ := r.dev.RealEngine().(nest.Device)
		kernel, err := device.BuildNest(c.nest, plan, r.dev.Interrupted())
		if err != nil {
			r.err = r.dev.FallBack(err)
			return nil
		}
		c.kernels[key] = kernel
	}
	return c.kernels[key]
}

func (r *runner) provide(n *nest.Nest, s state, plan *nest.Plan) []*ir.Buffer {
	buffers, onHost := make([]*ir.Buffer, len(n.Buffers)), r.isOnHost(plan)
	for i, buffer := range n.Buffers {
		if !buffer.Used {
			continue
		}
		b := s.blocks[i]
		if length := s.frame.Int(buffer.Capacity) * plan.Workers(n, i); buffer.Capacity != 0 && (!b.exists() || (b.length < length && !buffer.Kept)) {
			r.free(b)
			var fill *ir.Scalar
			if buffer.Zeroed {
				fill = new(r.zero(buffer.Type, i))
			}
			b = r.allocate(buffer.Type, length, fill, onHost)
		}
		s.blocks[i] = r.moved(b, onHost)
		switch {
		case r.err != nil:
			return nil
		case onHost:
			buffers[i] = s.blocks[i].host
		default:
			buffers[i] = s.blocks[i].array.Buffer()
		}
	}
	return buffers
}
