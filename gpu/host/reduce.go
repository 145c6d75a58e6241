package host

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/simd"
)

// collapser gives a vector routine that combines the elements of a block, where there is one.
func collapser(op ops.Code, t ir.Type) func(block []byte) ir.Scalar {
	switch {
	case t == ir.I64 && op == ops.Add:
		return func(block []byte) ir.Scalar { return ir.Scalar{uint64(simd.SumInts(ir.Elements[int64](block)))} }
	case t == ir.F32:
		return floatCollapser[float32](op, t)
	case t == ir.F64:
		return floatCollapser[float64](op, t)
	}
	return nil
}

func floatCollapser[T simd.Float](op ops.Code, t ir.Type) func(block []byte) ir.Scalar {
	collapse := map[ops.Code]func([]T) T{ops.Add: simd.Sum[T], ops.Minimum: simd.Min[T], ops.Maximum: simd.Max[T]}[op]
	if collapse == nil {
		return nil
	}
	return func(block []byte) ir.Scalar {
		return ir.NewScalar(t, complex(float64(collapse(ir.Elements[T](block))), 0))
	}
}

// collapseInto combines the elements of a block, which it leaves as it is, into dst.
func (w *worker) collapseInto(dst, block []byte, t ir.Type) {
	k, size := w.kernel, t.Size()
	if k.collapse != nil {
		result := k.collapse(block)
		copy(dst, result.Bytes(t))
		return
	}
	tree := w.register(k.registers+1, t, len(block)/size)
	copy(tree, block)
	for n := len(tree) / size; n > 1; n -= n / 2 {
		half := n / 2 * size
		k.combine(tree[:half], tree[:half], tree[n*size-half:n*size], nil)
	}
	copy(dst, tree[:size])
	if k.zero != nil {
		k.combine(dst[:size], dst[:size], k.zero, nil)
	}
}

// reduceInner combines each block, then the blocks of each part.
func (k *kernel) reduceInner(l *ir.Launch, kept, combined int64) error {
	out, t := k.program.Outputs[0], k.program.OutputType(0)
	results, size := l.Views[out.View].Buffer.Host, t.Size()
	perTask := max(taskSize/max(combined, blockSize/4), 1)
	return k.engine.parallel(ir.CeilDiv(kept*l.Parts, perTask), l.Stop, func(worker int, task int64) {
		w := k.engine.workers[worker].bind(k, l)
		blocks := w.register(k.registers, t, taskSize/blockSize)
		for part := task * perTask; part < min((task+1)*perTask, kept*l.Parts); part++ {
			start, done := part%l.Parts*taskSize, 0
			for at, end := start, min(start+taskSize, combined); at < end; at, done = at+blockSize, done+size {
				n := int(min(blockSize, end-at))
				w.locate(part/l.Parts*combined+at, n)
				w.evaluate(n, nil)
				w.collapseInto(blocks[done:done+size], w.values[out.Value], t)
			}
			w.collapseInto(results[part*int64(size):][:size], blocks[:done], t)
		}
	})
}

// reduceOuter combines rows, one block of columns at a time.
func (k *kernel) reduceOuter(l *ir.Launch, kept, combined int64) error {
	out, t := k.program.Outputs[0], k.program.OutputType(0)
	results, blocks := l.Views[out.View].Buffer.Host, ir.CeilDiv(kept, blockSize)
	return k.engine.parallel(l.Parts*blocks, l.Stop, func(worker int, task int64) {
		w := k.engine.workers[worker].bind(k, l)
		part, column := task/blocks, task%blocks*blockSize
		n := int(min(blockSize, kept-column))
		total := results[(part*kept+column)*int64(t.Size()):][:n*t.Size()]
		simd.Fill(total, l.Scalars[len(l.Scalars)-1].Bytes(t))
		for row := part * rowsPerPart; row < min((part+1)*rowsPerPart, combined); row++ {
			w.locate(row*kept+column, n)
			w.evaluate(n, nil)
			k.combine(total, total, w.values[out.Value], nil)
		}
	})
}
