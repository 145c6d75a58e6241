package emit

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// MatrixProduct lines the operands up on the axis that they share, multiplies them and adds along that.
func (e *Operators) MatrixProduct(x, y *Array) Operand {
	t := max(ir.Promote(x.Type, y.Type), ir.I64)
	shared := max(y.Rank()-2, 0)
	e.Guard(e.Op(ops.Equal, x.Dims[x.Rank()-1], y.Dims[shared]))
	if part, isBatched := e.batchedProduct(x, y, t); isBatched {
		return part
	}
	dims := slices.Clone(y.Dims)
	dims[shared] = x.Dims[x.Rank()-1]
	matrices, summed := x.Rank() > 1 && y.Rank() > 1, 1
	y = y.WithDims(dims)
	if y.Rank() > 1 {
		x, summed = e.arrays.Permuted(x, append(graph.Axes(x.Rank()), -1)), 2
	}
	if matrices {
		y = e.arrays.Permuted(y, slices.Insert(graph.Axes(y.Rank()), shared, -1))
	}
	products := func(x *Array) *Array {
		return e.Compute(e.Row(ops.Mul), Operand{Array: x}, Operand{Array: e.arrays.Converted(y, t)}).Array
	}
	return e.GuardedSum(e.arrays.Converted(x, t), products, func(terms *Array) Operand {
		if terms.Rank() == 1 {
			return Operand{Number: e.numbers.ElementNumber(e.arrays.Total(ops.Add, terms))}
		}
		result, loop := e.arrays.Along(ops.Add, terms, terms.Rank()-summed)
		if loop != nil {
			loop.Product = matrices
		}
		return Operand{Array: result}
	})
}

// factor is rows or columns of a matrix that the loop does not change, of which every iteration takes the same stretch.
type factor struct {
	buffer       *Buffer
	summed, kept int // axes of the matrix
	along, picks Cut // what is taken of those
}

// asFactor reports false unless an operand, which is summed along some axis, is one.
func (e *Operators) asFactor(a *Array, axis int) (f factor, is bool) {
	if a.View == nil || len(a.View.Box) != 2 || a.Rank() > 2 || len(a.View.Buffer.Dims) != 2 || a.View.Buffer.Changes {
		return f, false
	}
	f.buffer, f.summed = a.View.Buffer, slices.IndexFunc(a.View.Box, func(s span) bool { return s.step != 0 && s.axis == axis })
	if f.summed < 0 {
		return f, false
	}
	f.kept = 1 - f.summed
	summed, kept := a.View.Box[f.summed], a.View.Box[f.kept]
	f.along, f.picks = Cut{First: summed.first, Count: a.Dims[axis], Step: e.Int(summed.step)}, Cut{First: kept.first, Count: e.Int(1), Step: e.Int(1), drops: true}
	if kept.step != 0 {
		f.picks = Cut{First: kept.first, Count: a.Dims[kept.axis], Step: e.Int(kept.step)}
	}
	return f, e.Depth(f.along.First) == 0 && e.Depth(f.along.Count) == 0 && summed.step == 1 && (kept.step != 0) == (a.Rank() == 2)
}

// stretch gives the factor for all iterations at once, with the summed axis last or first.
func (f factor) stretch(before *Before, summedAt int) (*graph.Array, error) {
	whole := before.Arrays[f.buffer.Index]
	ranges := []graph.Range{{Count: whole.Dim(0), Step: 1}, {Count: whole.Dim(1), Step: 1}}
	ranges[f.summed].Start, ranges[f.summed].Count = int(before.Frame.Int(f.along.First)), int(before.Frame.Int(f.along.Count))
	a, err := whole.Slice(ranges...)
	if err != nil || f.summed == summedAt {
		return a, err
	}
	return a.Permute(1, 0)
}

// batchedProduct gives the product of two factors as a part of the product of their whole matrices, which is computed
// once, before the loop. That does more arithmetic if the loop needs only some of it, but many times faster.
func (e *Operators) batchedProduct(x, y *Array, t ir.Type) (part Operand, isBatched bool) {
	left, isLeft := e.asFactor(x, x.Rank()-1)
	right, isRight := e.asFactor(y, 0)
	if !isLeft || !isRight || t <= ir.I64 || e.InKernel || e.Domain != nil {
		return part, false
	}
	e.CanBatch = true
	if !e.Batches {
		return part, false
	}
	e.Require(e.Op(ops.Equal, left.along.Count, right.along.Count), 0)
	for _, f := range []factor{left, right} {
		limit := e.Op(ops.Add, f.buffer.Dims[f.summed], e.Int(1))
		e.Require(e.Op(ops.And, e.Below(f.along.First, limit), e.Below(f.along.Count, e.Op(ops.Sub, limit, f.along.First))), 0)
	}
	compute := func(before *Before) (*graph.Array, error) {
		a, errOfA := left.stretch(before, 1)
		b, errOfB := right.stretch(before, 0)
		if err := cmp.Or(errOfA, errOfB); err != nil {
			return nil, err
		}
		product, err := linalg.MatMul(a, b)
		if err != nil {
			return nil, err
		}
		return before.Device.Dense(product.Array)
	}
	dims := []nest.Reg{left.buffer.Dims[left.kept], right.buffer.Dims[right.kept]}
	whole := e.arrays.Hoist(t, Hoisted{Dims: dims, Terms: left.along.Count, Compute: compute}, left.along.First, right.along.First, right.along.Count)
	return e.arrays.PartOf(e.arrays.Sliced(whole, []Cut{left.picks, right.picks})), true
}
