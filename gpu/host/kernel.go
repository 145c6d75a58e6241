package host

import (
	"slices"
	"time"

	"github.com/clrepl/clrepl/kernels/cpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

// kernel runs a fused program. It cuts each launch into boxes for the program's code.
type kernel struct {
	engine  *Engine
	program *ir.Program
	code    *cpu.Fused
	sizes   []int64 // of each view's elements; 1 if it has no buffer
	// staged serves a reduction along several axes; see reduce.go.
	staged *stagedReduction

	// The rest is for the launch under way.
	boxes
	shape     cpu.Shape
	routine   *machine.Routine
	arguments []int64
	// cost is kept for the strides that it was worked out for.
	cost        int64
	isHeavy     bool
	costStrides []int64
}

// Build makes no code yet, since that depends on the launch.
func (e *Engine) Build(p *ir.Program, _ <-chan struct{}) (ir.Kernel, error) {
	return e.newKernel(p), nil
}

func (e *Engine) newKernel(p *ir.Program) *kernel {
	k := &kernel{engine: e, program: p, code: cpu.NewFused(p, e.table, e.target), sizes: slices.Repeat([]int64{1}, len(p.Views))}
	k.code.OnBuilt = func(spent time.Duration) { e.buildTime += spent }
	k.shape.Strides, k.arguments = make([]int64, len(p.Views)), make([]int64, k.code.ScalarWord(p.Scalars))
	for i := range p.Instrs {
		if in := &p.Instrs[i]; in.Kind == ir.Load || in.Kind == ir.Gather {
			k.sizes[in.View] = int64(in.Type.Size())
		}
	}
	for i, out := range p.Outputs {
		k.sizes[out.View] = int64(p.OutputType(i).Size())
	}
	return k
}

// Run does the work before it returns.
func (k *kernel) Run(l *ir.Launch) error {
	p := k.program
	switch {
	case p.Sink == ir.ReduceInner && p.Rank-p.Kept > 1:
		return k.reduceInStages(l)
	case p.Reduces():
		k.planReduction(l)
	default:
		if p.Framed {
			copyMargins(p, l)
		}
		k.plan(l, -1)
	}
	k.prepare(l)
	count := k.count()
	if count == 1 {
		k.engine.passes++
		k.runBoxes(k.engine.workers[0], l, 0, 1)
		return nil
	}
	each := k.perTask
	return k.engine.parallel(ir.CeilDiv(count, each), l.Stop, func(worker int, task int64) {
		k.runBoxes(k.engine.workers[worker], l, task*each, min((task+1)*each, count))
	})
}

// prepare finds the code for the order of the axes, and the arguments that all boxes share.
func (k *kernel) prepare(l *ir.Launch) {
	order := k.order[:k.rank]
	for v := range l.Views {
		strides := k.arguments[k.code.ViewWord(v)+1:][:k.rank]
		for i, axis := range order {
			strides[i] = l.Views[v].Strides[axis] * k.sizes[v]
		}
		strides[k.rank-1] = k.shape.Strides[v]
	}
	for i, x := range l.Scalars {
		k.arguments[k.code.ScalarWord(i)], k.arguments[k.code.ScalarWord(i)+1] = int64(x[0]), int64(x[1])
	}
	k.shape.Scalars, k.shape.Columns = l.Scalars, l.Dims[order[k.rank-1]]
	k.shape.Rows = ir.Product(l.Dims[:k.rank]) / k.shape.Columns
	k.shape.Uncached = k.shape.Columns*k.shape.Rows >= uncachedFrom && hintsHelp()
	k.shape.Streams = k.shape.Uncached && k.canStream(l)
	k.routine = k.code.Routine(&k.shape)
}

func (k *kernel) runBoxes(w *worker, l *ir.Launch, first, end int64) {
	for number := first; number < end; number++ {
		box := k.box(number)
		k.runBox(w, l.Views, &box, number == first)
	}
}

// runBox need not give the worker the shared arguments again, if it has just done another box.
func (k *kernel) runBox(w *worker, views []ir.View, box *box, isFirst bool) {
	w.frame.Reserve(k.routine.FrameBytes())
	words := w.frame.Words(len(k.arguments))
	if isFirst {
		copy(words, k.arguments)
	}
	for i, axis := range k.order[:k.rank] {
		words[i] = box.lengths[axis]
	}
	for v := range views {
		view := &views[v]
		at := view.Offset
		for axis, start := range box.starts[:k.rank] {
			at += start * view.Strides[axis]
		}
		if k.reduced >= 0 && v == int(k.program.Outputs[0].View) {
			at += box.starts[k.reduced] / k.sides[k.reduced] * k.partStride
		}
		at *= k.sizes[v]
		if view.Buffer != nil {
			at += machine.Address(&w.frame, view.Buffer.Host)
		}
		words[k.code.ViewWord(v)] = at
	}
	k.routine.Run(&w.frame)
}
