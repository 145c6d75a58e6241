package primitive

import (
	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const linearAlgebra = "Linear algebra"

// pairPlan is for a primitive of two arrays.
type pairPlan struct {
	Spec
	a, b *graph.Array
}

func products() []Definition {
	return []Definition{define(builtin.Builtin{
		Name: "matmul", Params: "a, b", Group: linearAlgebra, OnNumbers: true,
		Help: "the matrix product, a @ b; axes before the last two are batches", Example: "matmul([[1, 2], [3, 4]], [1, 1])",
	}, forms[pairPlan]{
		shape: func(c *builtin.Call) pairPlan {
			for _, operand := range c.Args {
				if operand.IsScalar() {
					c.Fail("the operands must be arrays, not %s; use * to scale", operand.Describe())
				}
			}
			a, b := c.Array("a"), c.Array("b")
			s, err := linalg.ProductShape(a, b)
			c.Check(err)
			return pairPlan{Spec{Type: max(ir.Promote(a.Type(), b.Type()), ir.I64), Shape: s}, a, b}
		},
		array: func(c *builtin.Call, p pairPlan) value.Value { return c.Result(linalg.MatMul(p.a, p.b)) },
		loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			return c.Operators.MatrixProduct(c.Array(args, "a"), c.Array(args, "b"))
		},
		derivative: matmulVJP,
	})}
}

func matmulVJP(c *autodiff.Call) {
	a, b := c.Saved("a"), c.Saved("b")
	left, right := autodiff.SpecOf(a), autodiff.SpecOf(b)
	if left.Rank() == 1 && right.Rank() == 1 {
		c.DifferentiateAs(c.Builtin("sum", c.Mul(c.Traced("a"), c.Traced("b"))))
		return
	}
	// A vector is a row on the left and a column on the right.
	matrices := func(p *autodiff.Pass, g value.Value) (_, x, y value.Value) {
		x, y = a, b
		if right.Rank() == 1 {
			g, y = p.ExpandDims(g, -1), p.ExpandDims(b, -1)
		}
		if left.Rank() == 1 {
			g, x = p.ExpandDims(g, -2), p.ExpandDims(a, 0)
		}
		return g, x, y
	}
	c.VJP("a", func(p *autodiff.Pass, g value.Value) value.Value {
		g, _, y := matrices(p, g)
		return bilinear(p, g, p.Conj(y), func(g, y value.Value) value.Value { return lazyMatmul(p.Emitter, g, p.Transposed(y)) })
	})
	c.VJP("b", func(p *autodiff.Pass, g value.Value) value.Value {
		g, x, _ := matrices(p, g)
		if right.Rank() <= 2 && left.Rank() > 2 { // one product adds up the whole batch
			rows, sizes := ir.Product(left.Sizes[:left.Rank()-1]), autodiff.SpecOf(g).Sizes
			g, x = p.Reshape(g, rows, sizes[len(sizes)-1]), p.Reshape(x, rows, left.Sizes[left.Rank()-1])
		}
		ct := bilinear(p, g, p.Conj(x), func(g, x value.Value) value.Value { return lazyMatmul(p.Emitter, p.Transposed(x), g) })
		if right.Rank() == 1 {
			return p.Flatten(ct)
		}
		return ct
	})
}

// bilinear applies a sum of products to a cotangent and a saved operand. A structural zero in the cotangent must cancel
// a NaN or an infinity in the operand. Those are rare, so it first looks for one in the smaller of the operand and the result.
func bilinear(p *autodiff.Pass, g, operand value.Value, apply func(g, operand value.Value) value.Value) value.Value {
	result := apply(g, operand)
	if !p.HasStructuralZeros {
		return result
	}
	smaller := operand
	if autodiff.SpecOf(result).Size() < autodiff.SpecOf(operand).Size() {
		smaller = result
	}
	if p.All(p.Op(ops.IsFinite, smaller)) {
		return result
	}
	finite, t := p.Op(ops.IsFinite, operand), autodiff.SpecOf(g).Type.Real()
	ones := func(cond value.Value) value.Value {
		return p.Recast(cond, autodiff.Spec{Type: t, Sizes: autodiff.SpecOf(cond).Sizes})
	}
	nonFiniteTerms := apply(ones(p.Op(ops.Not, p.IsZero(g))), ones(p.Op(ops.Not, finite)))
	return p.Where(p.Op(ops.Greater, nonFiniteTerms, value.Number(0.5)), result, apply(g, p.Masked(finite, operand)))
}

// lazyMatmul is a matrix product, which stays lazy if there is only one term to each sum.
func lazyMatmul(e autodiff.Emitter, a, b value.Value) value.Value {
	if sizes := autodiff.SpecOf(a).Sizes; sizes[len(sizes)-1] == 1 {
		return e.Mul(a, b)
	}
	return e.Builtin("matmul", a, b)
}
