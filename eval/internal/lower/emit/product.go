package emit

import (
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// MatrixProduct lines the operands up on the axis that they share, multiplies them and adds along that.
func (e *Operators) MatrixProduct(x, y *Array) Operand {
	t := max(ir.Promote(x.Type, y.Type), ir.I64)
	shared := max(y.Rank()-2, 0)
	e.Guard(e.Op(ops.Equal, x.Dims[x.Rank()-1], y.Dims[shared]))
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
