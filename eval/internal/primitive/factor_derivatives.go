package primitive

import (
	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the derivatives of the factorisations. The longer formulas are in std/derivatives.clv.

func solveVJP(c *autodiff.Call) {
	a, x, isVector := c.Saved("a"), c.SavedResult(), c.Spec("b").Rank() == 1
	check := c.Plain("check")
	columns := func(p *autodiff.Pass, x value.Value) value.Value {
		if isVector {
			return p.ExpandDims(x, -1)
		}
		return x
	}
	// The cotangents of a and b share the solution of the adjoint system.
	c.Through(func(p *autodiff.Pass, g value.Value) value.Value {
		return p.Reshape(p.Named("solve", []string{"check"}, p.Adjoint(a), columns(p, g), check), autodiff.SpecOf(g).Sizes...)
	}, []autodiff.Edge{{Parameter: "b", Pull: autodiff.Identity}, {Parameter: "a", Pull: func(p *autodiff.Pass, u value.Value) value.Value {
		return p.Op(ops.Neg, lazyMatmul(p.Emitter, columns(p, u), p.Adjoint(columns(p, x))))
	}}})
}

// unchecked calls solve or inv for a matrix that the forward pass has accepted, however ill-conditioned.
func unchecked(e autodiff.Emitter, name string, args ...value.Value) value.Value {
	return e.Named(name, []string{"check"}, append(args, value.Bool(false))...)
}

func detVJP(c *autodiff.Call) {
	a, r := c.Saved("a"), c.SavedResult()
	c.VJP("a", func(p *autodiff.Pass, g value.Value) value.Value {
		if !p.All(p.Op(ops.NotEqual, r, builtin.Number(0))) {
			p.Fail("det: there is no derivative where it is 0")
		}
		g = p.Times(g, r)
		if autodiff.SpecOf(g).Rank() > 0 {
			g = p.ExpandDims(p.ExpandDims(g, -1), -1)
		}
		return p.Times(g, p.Transposed(unchecked(p.Emitter, "inv", a)))
	})
}

// lowerHalf is the lower triangle, with half of the diagonal.
func lowerHalf(e autodiff.Emitter, x value.Value) value.Value {
	return e.Mul(e.Op(ops.Add, e.Builtin("tril", x), e.Builtin("tril", x, builtin.Number(-1))), value.Number(0.5))
}

// ofLowerTriangle turns the cotangent of a Hermitian matrix into that of the triangle from which it is read.
func ofLowerTriangle(p *autodiff.Pass, g value.Value) value.Value {
	p.HasStructuralZeros = true
	return lowerHalf(p.Emitter, p.Op(ops.Add, g, p.Adjoint(g)))
}

func choleskyVJP(c *autodiff.Call) {
	l := c.SavedResult()
	c.VJP("a", func(p *autodiff.Pass, g value.Value) value.Value {
		p.HasStructuralZeros = true
		return lowerHalf(p.Emitter, choleskyByHalves(p.Emitter, l, g))
	})
}

// choleskyByHalves gives the cotangent of the matrix plus its adjoint, from the factor l and the cotangent of that.
// Going back through the factorisation by halves takes a seventh of the arithmetic of the formula for the whole.
// That does not help a GPU, whose time goes into the steps of each solve.
func choleskyByHalves(e autodiff.Emitter, l, g value.Value) value.Value {
	const largestWhole = 96
	last := autodiff.SpecOf(l).Rank() - 1
	n := autodiff.SpecOf(l).Sizes[last]
	if n <= largestWhole || e.Device().Info().GPU {
		lInverse, middle := unchecked(e, "inv", l), lowerHalf(e, e.Builtin("matmul", e.Adjoint(l), e.Builtin("tril", g)))
		half := e.Builtin("matmul", e.Builtin("matmul", e.Adjoint(lInverse), middle), lInverse)
		return e.Op(ops.Add, half, e.Adjoint(half))
	}
	halves := [2]value.Value{autodiff.SliceOf(0, n/2), autodiff.SliceOf(n/2, n)}
	block := func(x value.Value, row, column int) value.Value {
		return e.IndexAxis(e.IndexAxis(x, last-1, halves[row]), last, halves[column])
	}
	first, below := block(l, 0, 0), block(l, 1, 0)
	bottom := choleskyByHalves(e, block(l, 1, 1), block(g, 1, 1))
	side := unchecked(e, "solve", e.Adjoint(first), e.Adjoint(e.Sub(block(g, 1, 0), e.Builtin("matmul", bottom, below))))
	top := choleskyByHalves(e, first, e.Sub(block(g, 0, 0), e.Builtin("matmul", side, below)))
	return e.Along("concat", last-1, e.Along("concat", last, top, side), e.Along("concat", last, e.Adjoint(side), bottom))
}

func qrVJP(c *autodiff.Call) {
	q, r, index := c.Save(c.Results[0]), c.Save(c.Results[1]), c.ResultIndex
	c.VJP("a", func(p *autodiff.Pass, g value.Value) value.Value {
		cotangents := [2]value.Value{p.Zeros(autodiff.SpecOf(q)), p.Zeros(autodiff.SpecOf(r))}
		cotangents[index] = g
		if !p.All(p.Op(ops.NotEqual, p.Builtin("_diagonal", r, builtin.Number(0)), builtin.Number(0))) {
			p.Fail("qr: there is no derivative where the columns are dependent")
		}
		return p.Builtin("_qr_back", q, r, cotangents[0], cotangents[1])
	})
}

func eighVJP(c *autodiff.Call) {
	w, v, ofVectors := c.Save(c.Results[0]), c.Save(c.Results[1]), c.ResultIndex == 1
	c.VJP("a", func(p *autodiff.Pass, g value.Value) value.Value {
		if ofVectors {
			return ofLowerTriangle(p, p.Builtin("_eigenvectors_back", w, v, g))
		}
		return ofLowerTriangle(p, p.Builtin("matmul", p.Mul(v, p.ExpandDims(g, -2)), p.Adjoint(v)))
	})
}

func svdVJP(c *autodiff.Call) {
	u, s, vt, index := c.Save(c.Results[0]), c.Save(c.Results[1]), c.Save(c.Results[2]), c.ResultIndex
	c.VJP("a", func(p *autodiff.Pass, g value.Value) value.Value {
		if index != 1 {
			return p.Builtin("_singular_vectors_back", u, s, vt, g, value.Bool(index == 0))
		}
		return p.Builtin("matmul", p.Mul(u, p.ExpandDims(g, -2)), vt)
	})
}
