package opencl

import (
	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// fusedGroup packs a GPU better than larger groups when a kernel needs many registers, as f64 does.
	fusedGroup = 128
	// cpuGroup is fixed because PoCL compiles again for each local size.
	cpuGroup = 64
	// maxGroups keeps a launch within 32-bit counts of work-items, which some drivers need.
	maxGroups = 1 << 22

	// A work-item of a reduction adds at most so many values in a row, which bounds the rounding
	// error, and at least so many, which makes the tree after them a small part of the time.
	gpuLongestRun, cpuLongestRun, shortestRun = 64, 256, 16
	// itemsPerUnit is enough work-items for a GPU's compute unit to hide the latency of memory.
	itemsPerUnit = 4096
	// The leastTeam reads a whole line of the cache at a time, and teamRun chunks outweigh its tree.
	leastTeam, teamRun = 8, 8
)

// fusedKernel runs a program through its own kernel or, until that is built, as bytecode.
type fusedKernel struct {
	engine    *Engine
	program   *ir.Program
	arguments *clgen.Arguments
	cost      int64
	own       *cl.Kernel
	standIn   *standIn // or nil, once there is a kernel of its own
}

// Build waits for a compiler only if the program cannot run as bytecode.
func (e *Engine) Build(p *ir.Program, stop <-chan struct{}) (ir.Kernel, error) {
	k := &fusedKernel{engine: e, program: p, arguments: clgen.NewArguments(p, e.target), cost: e.generator.Cost(p)}
	source := e.generator.Fused(p)
	whole, name, known := e.builder.find(source)
	if !known || e.bytecode.mode == BytecodeOnly {
		if err := k.tryBytecode(source, stop); err != nil || k.standIn != nil {
			return k, err
		}
	}
	var err error
	k.own, err = e.builder.start(whole).kernel(name, stop)
	return k, err
}

// Parts spreads a reduction over the device.
func (e *Engine) Parts(sink ir.Sink, kept, combined int64) int64 {
	lanes, group, longest := int64(e.target.Lanes), int64(min(e.target.Group, fusedGroup)), int64(cpuLongestRun)
	items := int64(1)
	if e.target.GPU {
		longest, items = gpuLongestRun, max(e.device.cl.Units, 1)*itemsPerUnit
	}
	run := min(max(kept*combined/lanes/items, shortestRun), longest)
	if !e.target.GPU {
		run = longest
	}
	if sink == ir.ReduceOuter {
		return ir.CeilDiv(combined, run)
	}
	return ir.CeilDiv(combined, lanes*group*run)
}

// teamFor is how many work-items share each of so many parts of an inner reduction. While the parts fill the device, a team
// is so small that its members add several chunks each.
func (e *Engine) teamFor(parts, chunksEach int64) int64 {
	team := min(int64(e.target.Group), fusedGroup, ceilPowerOfTwo(chunksEach))
	for team > leastTeam && chunksEach <= team/2*teamRun && parts*team/2 >= e.device.cl.Units*itemsPerUnit {
		team /= 2
	}
	return team
}

// Run queues the program, in pieces if it is long.
func (k *fusedKernel) Run(l *ir.Launch) error {
	units, chunksEach := k.arguments.Pack(l)
	if k.standIn != nil {
		if err := k.promote(l); err != nil {
			return err
		}
	}
	e, kernel, setArguments, startAt := k.engine, k.own, k.setBuffers, k.startAt
	if kernel == nil {
		kernel, setArguments, startAt = k.standIn.kernel, k.setBytecodeArguments, k.startBytecodeAt
	}
	local := min(int64(e.target.Group), fusedGroup, floorPowerOfTwo(kernel.MaxGroup))
	unitsPerGroup := local
	switch {
	case k.program.Sink == ir.ReduceInner:
		team := min(e.teamFor(units, chunksEach), local)
		k.arguments.SetTeam(team)
		local = min(local, team*ceilPowerOfTwo(units))
		unitsPerGroup = local / team
	case !e.target.GPU:
		local = min(cpuGroup, kernel.MaxGroup)
		unitsPerGroup = local
	}
	if k.own == nil {
		units = k.standIn.Pack(l)
		if err := k.copyFrame(l); err != nil {
			return err
		}
	} else if k.program.Framed {
		units = k.arguments.Widen(l)
	}
	if err := setArguments(l); err != nil {
		return err
	}
	groupWork := unitsPerGroup * chunksEach * int64(e.target.Lanes) * k.cost
	grid := call{kernel: kernel, groups: ir.CeilDiv(units, unitsPerGroup), local: local, groupWork: groupWork}
	return e.inPieces(grid, l.Stop, func(firstGroup int64) error { return startAt(firstGroup * unitsPerGroup) })
}

func (k *fusedKernel) startAt(unit int64) error {
	k.arguments.StartAt(unit)
	return k.own.SetBytes(0, ir.Bytes(k.arguments.Words))
}

func (k *fusedKernel) setBuffers(l *ir.Launch) error {
	index := 1
	for v := range l.Views {
		if buffer := l.Views[v].Buffer; buffer != nil {
			if err := k.own.SetWord(index, uint64(buffer.Handle)); err != nil {
				return err
			}
			index++
		}
	}
	return nil
}
