package host

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/simd"
)

const (
	// blockSize elements of each live value fit the first-level cache, and make a call's cost small.
	blockSize = 1024
	// registerBytes holds a block of the widest type, staggered so that blocks do not share cache sets.
	registerBytes = blockSize*16 + 320
	// taskSize elements are worth handing to another core.
	taskSize = 32 * blockSize
	// uncachedFrom is the size of a loop from which its arrays are taken not to fit in any cache.
	uncachedFrom = 1 << 22
	// rowsPerPart bounds the rounding error of a reduction that adds rows one after another.
	rowsPerPart = 128
)

// step is an instruction with its Go function and the register for its result.
type step struct {
	ir.Instr
	block    ops.Block
	register int
	snapshot bool      // it is one of several outputs
	access   ir.Access // how its value goes along a row
}

type kernel struct {
	engine    *Engine
	program   *ir.Program
	steps     []step
	registers int
	blocks    int // steps that have a block function
	combine   ops.Block
	collapse  func(block []byte) ir.Scalar // combines the elements of a block, or is nil
	zero      []byte                       // what a sum starts from, so that none is -0; nil for other reductions
}

// Build gives each value a register, reusing those of values that have been read for the last time.
func (e *Engine) Build(p *ir.Program, _ <-chan struct{}) (ir.Kernel, error) {
	k := &kernel{engine: e, program: p, steps: make([]step, len(p.Instrs))}
	lastUse := p.LastUses()
	var free []int
	for i, in := range p.Instrs {
		s := &k.steps[i]
		s.Instr, s.snapshot = in, len(p.Outputs) > 1 && lastUse[i] == len(p.Instrs)
		switch in.Kind {
		case ir.Apply:
			s.block = e.table.Ops()[in.Op].Block(ops.WorkingType(p, &in))
		case ir.Convert:
			s.block = ops.Converter(p.Instrs[in.Args[0]].Type, in.Type)
		}
		s.access = k.accessOf(&in)
		if s.block != nil {
			k.blocks++
		}
		// A constant is filled once, so its register is its own.
		if last := len(free) - 1; last >= 0 && in.Kind != ir.Constant {
			s.register, free = free[last], free[:last]
		} else {
			s.register = k.registers
			k.registers++
		}
		for _, arg := range in.Operands() {
			if lastUse[arg] == i && p.Instrs[arg].Kind != ir.Constant {
				free, lastUse[arg] = append(free, k.steps[arg].register), -1
			}
		}
	}
	if p.Reduces() {
		op := &e.table.Ops()[p.Combine]
		k.combine, k.collapse = op.Block(p.OutputType(0)), collapser(op.Code(), p.OutputType(0))
		if op.Code() == ops.Add {
			k.zero = make([]byte, p.OutputType(0).Size())
		}
	}
	return k, nil
}

// Parts makes each part of a reduction one task's worth.
func (e *Engine) Parts(sink ir.Sink, _, combined int64) int64 {
	if sink == ir.ReduceOuter {
		return ir.CeilDiv(combined, rowsPerPart)
	}
	return ir.CeilDiv(combined, taskSize)
}

// Run does the work before it returns.
func (k *kernel) Run(l *ir.Launch) error {
	e := k.engine
	for _, w := range e.workers {
		w.kernel = nil
	}
	kept, combined := k.program.Extent(l)
	switch k.program.Sink {
	case ir.ReduceInner:
		return k.reduceInner(l, kept, combined)
	case ir.ReduceOuter:
		return k.reduceOuter(l, kept, combined)
	}
	if k.program.Framed {
		copyMargins(k.program, l)
	}
	return e.parallel(ir.CeilDiv(kept, taskSize), l.Stop, func(worker int, task int64) {
		w := e.workers[worker].bind(k, l)
		row := l.Dims[k.program.Rank-1]
		for at, end := task*taskSize, min((task+1)*taskSize, kept); at < end; {
			n := min(blockSize, end-at)
			if row >= blockSize/4 {
				n = min(n, row-at%row) // within a row, dense views need no copy
			} else if line := w.pattern.line; line > 0 {
				n = min(n, line-at%line)
			}
			w.store(at, int(n))
			at += n
		}
		if w.streams {
			simd.Fence()
		}
	})
}

// accessOf finds the values that stay the same along a row, and the positions that count up by one. The rest are Strided.
func (k *kernel) accessOf(in *ir.Instr) ir.Access {
	var counts [ir.Lookup + 1]int
	for _, arg := range in.Operands() {
		counts[k.steps[arg].access]++
	}
	switch {
	case in.Kind == ir.Index:
		return k.program.Views[in.View]
	case in.Kind == ir.Load || in.Kind == ir.Uniform:
		if k.program.Views[in.View] == ir.Splat {
			return ir.Splat
		}
	case counts[ir.Splat] == int(in.Arity):
		return ir.Splat
	case in.Kind == ir.Apply && in.Type == ir.I64 && k.engine.table.Ops()[in.Op].Code() == ops.Add && counts[ir.Splat] == 1 && counts[ir.Dense] == 1:
		return ir.Dense
	}
	return ir.Strided
}
