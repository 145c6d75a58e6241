package host

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

// A reduction's partial result stands for so many elements of a row, or so many rows. The second bounds the rounding
// error of adding rows one after another.
const elementsPerPart, rowsPerPart = 1 << 14, 128

// Parts does not depend on the cores, so neither does the order of the additions.
func (e *Engine) Parts(sink ir.Sink, _, combined int64) int64 {
	if sink == ir.ReduceOuter {
		return ir.CeilDiv(combined, rowsPerPart)
	}
	return ir.CeilDiv(combined, elementsPerPart)
}

// planReduction also gives the output's view its strides.
func (k *kernel) planReduction(l *ir.Launch) {
	p := k.program
	out, reduced, side, stride := &l.Views[p.Outputs[0].View], 0, int64(rowsPerPart), int64(1)
	if p.Sink == ir.ReduceInner {
		reduced, side, stride = p.Rank-1, elementsPerPart, l.Parts
	}
	for axis := p.Rank - 1; axis >= 0; axis-- {
		out.Strides[axis] = 0
		if axis != reduced {
			out.Strides[axis], stride = stride, stride*l.Dims[axis]
		}
	}
	k.sides[reduced], k.partStride = min(side, l.Dims[reduced]), stride
	if p.Sink == ir.ReduceInner {
		k.partStride = 1
	}
	k.plan(l, reduced)
}

// stagedReduction combines along several axes that cannot be walked as one. It stores each part's elements in the worker's memory
// first, so that they are added in the order that they would be if the whole array had been stored.
type stagedReduction struct{ store, reduce *kernel }

func (k *kernel) newStages() *stagedReduction {
	p, t := k.program, k.program.OutputType(0)
	store := p.Clone()
	store.Sink, store.Views[p.Outputs[0].View] = ir.Store, ir.Dense
	return &stagedReduction{k.engine.newKernel(store), k.engine.newKernel(&ir.Program{
		Rank: 1, Views: []ir.Access{ir.Dense, ir.Lookup}, Scalars: 1, Instrs: []ir.Instr{{Kind: ir.Load, Type: t}},
		Outputs: []ir.Output{{View: 1}}, Sink: ir.ReduceInner, Combine: p.Combine,
	})}
}

func (k *kernel) reduceInStages(l *ir.Launch) error {
	if k.staged == nil {
		k.staged = k.newStages()
	}
	p, store, reduce := k.program, k.staged.store, k.staged.reduce
	kept, combined := p.Extent(l)
	out := p.Outputs[0].View
	results, staging := l.Views[out], &l.Views[out]
	*staging = ir.View{}
	for axis, stride := p.Rank-1, int64(1); axis >= 0; axis-- {
		staging.Strides[axis], stride = stride, stride*l.Dims[axis]
	}
	store.plan(l, -1)
	store.sides = [ir.MaxRank]int64{} // its output is not to go past the cache
	store.prepare(l)
	row := &ir.Launch{Dims: [ir.MaxRank]int64{combined}, Views: []ir.View{{Strides: [ir.MaxRank]int64{1}}, {}}, Scalars: l.Scalars[len(l.Scalars)-1:]}
	reduce.planReduction(row)
	reduce.prepare(row)
	return k.engine.parallel(kept*l.Parts, l.Stop, func(worker int, task int64) {
		w, start := k.engine.workers[worker], task%l.Parts*elementsPerPart
		length, first := min(elementsPerPart, combined-start), task/l.Parts*combined+start
		views, memory := slices.Clone(l.Views), &ir.Buffer{Host: w.reserve(int(length * k.sizes[out]))}
		views[out].Buffer, views[out].Offset = memory, -first
		eachBox(l.Dims[:p.Rank], 0, first, first+length, box{}, func(b *box) { store.runBox(w, views, b, true) })
		reduce.runBox(w, []ir.View{{Buffer: memory}, {Buffer: results.Buffer, Offset: task}}, &box{lengths: [ir.MaxRank]int64{length}}, true)
	})
}

// eachBox covers a range of row-major positions, within the axes from the given one on.
func eachBox(dims []int64, axis int, from, to int64, b box, visit func(*box)) {
	inner := ir.Product(dims[axis+1:])
	for from < to {
		b.starts[axis], b.lengths[axis] = from/inner, (to-from)/inner
		if start := from % inner; start != 0 || b.lengths[axis] == 0 {
			b.lengths[axis] = 1
			eachBox(dims, axis+1, start, min(start+to-from, inner), b, visit)
			from += inner - start
			continue
		}
		copy(b.lengths[axis+1:], dims[axis+1:])
		visit(&b)
		from += b.lengths[axis] * inner
	}
}
