package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func matrixRules() map[string]rule {
	return map[string]rule{
		"matmul": matmul, "solve": solve, "inv": inv, "det": det, "cholesky": cholesky, "eigh": eigh, "svd": svd, "cross": cross, "kron": kronecker,
		"dot": func(c *call) { c.differentiateAs(c.call("sum", c.mul(c.traced("x"), c.traced("y")))) },
		"outer": func(c *call) {
			c.differentiateAs(c.mul(c.expandDims(c.flatten(c.traced("x")), 1), c.expandDims(c.flatten(c.traced("y")), 0)))
		},
		"trace": func(c *call) { c.differentiateAs(c.along("sum", -1, c.call("diag", c.traced("a"), c.plain("k")))) },
	}
}

func (e emitter) matmul(a, b value.Value) value.Value { return e.call("matmul", a, b) }

// bilinear applies a sum of products to a cotangent and a saved operand. A structural zero in the cotangent must cancel
// a NaN or an infinity in the operand. Those are rare, so it first looks for one in the smaller of the operand and the result.
func (p *pass) bilinear(g, operand value.Value, apply func(g, operand value.Value) value.Value) value.Value {
	result := apply(g, operand)
	if !p.hasStructuralZeros {
		return result
	}
	smaller := operand
	if specOf(result).size() < specOf(operand).size() {
		smaller = result
	}
	if p.all(p.op(ops.IsFinite, smaller)) {
		return result
	}
	finite, t := p.op(ops.IsFinite, operand), specOf(g).typ
	ones := func(cond value.Value) value.Value { return p.recast(cond, arraySpec{t, specOf(cond).sizes}) }
	nonFiniteTerms := apply(ones(p.op(ops.Not, p.isZero(g))), ones(p.op(ops.Not, finite)))
	return p.where(p.op(ops.Greater, nonFiniteTerms, value.Number(0.5)), result, apply(g, p.masked(finite, operand)))
}

func matmul(c *call) {
	a, b := c.saved("a"), c.saved("b")
	left, right := specOf(a), specOf(b)
	if left.rank() == 1 && right.rank() == 1 {
		c.differentiateAs(c.call("sum", c.mul(c.traced("a"), c.traced("b"))))
		return
	}
	// A vector is a row on the left and a column on the right.
	matrices := func(p *pass, g value.Value) (_, x, y value.Value) {
		x, y = a, b
		if right.rank() == 1 {
			g, y = p.expandDims(g, -1), p.expandDims(b, -1)
		}
		if left.rank() == 1 {
			g, x = p.expandDims(g, -2), p.expandDims(a, 0)
		}
		return g, x, y
	}
	c.vjp("a", func(p *pass, g value.Value) value.Value {
		g, _, y := matrices(p, g)
		return p.bilinear(g, y, func(g, y value.Value) value.Value { return p.lazyMatmul(g, p.transposed(y)) })
	})
	c.vjp("b", func(p *pass, g value.Value) value.Value {
		g, x, _ := matrices(p, g)
		if right.rank() <= 2 && left.rank() > 2 { // one product adds up the whole batch
			rows, sizes := ir.Product(left.sizes[:left.rank()-1]), specOf(g).sizes
			g, x = p.reshape(g, rows, sizes[len(sizes)-1]), p.reshape(x, rows, left.sizes[left.rank()-1])
		}
		ct := p.bilinear(g, x, func(g, x value.Value) value.Value { return p.lazyMatmul(p.transposed(x), g) })
		if right.rank() == 1 {
			return p.flatten(ct)
		}
		return ct
	})
}

// lazyMatmul is a matrix product, which stays lazy if there is only one term to each sum.
func (e emitter) lazyMatmul(a, b value.Value) value.Value {
	if sizes := specOf(a).sizes; sizes[len(sizes)-1] == 1 {
		return e.mul(a, b)
	}
	return e.matmul(a, b)
}

func solve(c *call) {
	a, x, isVector := c.saved("a"), c.savedResult(), c.spec("b").rank() == 1
	check := c.plain("check")
	columns := func(p *pass, x value.Value) value.Value {
		if isVector {
			return p.expandDims(x, -1)
		}
		return x
	}
	// An extra entry holds the solution of the transposed system, so that the cotangents of a and b need only one solve.
	both := c.tape.record(c.at, x, slices.Concat(
		c.tape.edgeTo(c.traced("a"), func(p *pass, u value.Value) value.Value {
			return p.op(ops.Neg, p.lazyMatmul(columns(p, u), p.transposed(columns(p, x))))
		}),
		c.tape.edgeTo(c.traced("b"), identity)))
	c.vjpTo(both, func(p *pass, g value.Value) value.Value {
		return p.reshape(p.callNamed("solve", []string{"check"}, p.transposed(a), columns(p, g), check), specOf(g).sizes...)
	})
}

// unchecked calls solve or inv for a matrix that the forward pass has accepted, however ill-conditioned.
func (e emitter) unchecked(name string, args ...value.Value) value.Value {
	return e.callNamed(name, []string{"check"}, append(args, value.Bool(false))...)
}

func inv(c *call) {
	if c.spec("x").rank() < 2 {
		c.differentiateAs(c.op(ops.Inv, c.traced("x")))
		return
	}
	r := c.savedResult()
	c.vjp("x", func(p *pass, g value.Value) value.Value {
		return p.op(ops.Neg, p.matmul(p.matmul(p.transposed(r), g), p.transposed(r)))
	})
}

func det(c *call) {
	a, r := c.saved("a"), c.savedResult()
	c.vjp("a", func(p *pass, g value.Value) value.Value {
		if !p.all(p.op(ops.NotEqual, r, number(0))) {
			p.at.Fail("det: there is no derivative where it is 0")
		}
		g = p.times(g, r)
		if specOf(g).rank() > 0 {
			g = p.expandDims(p.expandDims(g, -1), -1)
		}
		return p.times(g, p.transposed(p.unchecked("inv", a)))
	})
}

// lowerHalf is the lower triangle, with half of the diagonal.
func (e emitter) lowerHalf(x value.Value) value.Value {
	return e.mul(e.op(ops.Add, e.call("tril", x), e.call("tril", x, number(-1))), value.Number(0.5))
}

// ofLowerTriangle turns the cotangent of a symmetric matrix into that of the triangle from which it is read.
func (p *pass) ofLowerTriangle(g value.Value) value.Value {
	p.hasStructuralZeros = true
	return p.lowerHalf(p.op(ops.Add, g, p.transposed(g)))
}

func cholesky(c *call) {
	l := c.savedResult()
	c.vjp("a", func(p *pass, g value.Value) value.Value {
		p.hasStructuralZeros = true
		return p.lowerHalf(p.choleskyVJP(l, g))
	})
}

// choleskyVJP gives the cotangent of the matrix plus its transpose, from the factor l and the cotangent of that.
// Going back through the factorisation by halves takes a seventh of the arithmetic of the formula for the whole.
// That does not help a GPU, whose time goes into the steps of each solve.
func (e emitter) choleskyVJP(l, g value.Value) value.Value {
	const largestWhole = 96
	last := specOf(l).rank() - 1
	n := specOf(l).sizes[last]
	if n <= largestWhole || e.ctx.Device.Info().GPU {
		lInverse, middle := e.unchecked("inv", l), e.lowerHalf(e.matmul(e.transposed(l), e.call("tril", g)))
		half := e.matmul(e.matmul(e.transposed(lInverse), middle), lInverse)
		return e.op(ops.Add, half, e.transposed(half))
	}
	halves := [2]value.Value{sliceOf(0, n/2), sliceOf(n/2, n)}
	block := func(x value.Value, row, column int) value.Value {
		return e.indexAxis(e.indexAxis(x, last-1, halves[row]), last, halves[column])
	}
	first, below := block(l, 0, 0), block(l, 1, 0)
	bottom := e.choleskyVJP(block(l, 1, 1), block(g, 1, 1))
	side := e.unchecked("solve", e.transposed(first), e.transposed(e.sub(block(g, 1, 0), e.matmul(bottom, below))))
	top := e.choleskyVJP(first, e.sub(block(g, 0, 0), e.matmul(side, below)))
	return e.along("concat", last-1, e.along("concat", last, top, side), e.along("concat", last, e.transposed(side), bottom))
}

func eigh(c *call) {
	w, v, ofVectors := c.tape.save(c.results[0]), c.tape.save(c.results[1]), c.resultIndex == 1
	c.vjp("a", func(p *pass, g value.Value) value.Value {
		if !ofVectors {
			return p.ofLowerTriangle(p.matmul(p.mul(v, p.expandDims(g, -2)), p.transposed(v)))
		}
		gaps, sizes := p.sub(p.expandDims(w, -2), p.expandDims(w, -1)), specOf(w).sizes
		diagonal := p.callNamed("eye", []string{"dtype"}, number(sizes[len(sizes)-1]), value.Text("bool"))
		rotation := p.where(diagonal, number(0), p.div(p.matmul(p.transposed(v), g), gaps))
		return p.ofLowerTriangle(p.matmul(p.matmul(v, rotation), p.transposed(v)))
	})
}

func svd(c *call) {
	u, vt, ofValues := c.tape.save(c.results[0]), c.tape.save(c.results[2]), c.resultIndex == 1
	c.vjp("a", func(p *pass, g value.Value) value.Value {
		if !ofValues {
			p.at.Fail("svd: there is a derivative only through the singular values")
		}
		return p.matmul(p.mul(u, p.expandDims(g, -2)), vt)
	})
}

func cross(c *call) {
	components := func(name string) (next, previous value.Value) {
		last := c.spec(name).rank() - 1
		x := c.moveAxis(c.traced(name), c.axis(last+1), last)
		return c.along("rotate", last, x, number(-1)), c.along("rotate", last, x, number(1))
	}
	a1, a2 := components("a")
	b1, b2 := components("b")
	rank := specOf(c.results[0]).rank()
	c.differentiateAs(c.moveAxis(c.sub(c.mul(a1, b2), c.mul(a2, b1)), rank-1, c.axis(rank)))
}

func kronecker(c *call) {
	a, b := c.spec("a"), c.spec("b")
	if a.rank() == 0 || b.rank() == 0 {
		c.differentiateAs(c.mul(c.traced("a"), c.traced("b")))
		return
	}
	ones := func(spec arraySpec) value.Value { return c.recast(number(1), arraySpec{ir.I64, spec.sizes}) }
	c.differentiateAs(c.mul(
		c.index(c.flatten(c.traced("a")), c.call("kron", c.arange(0, a.sizes...), ones(b))),
		c.index(c.flatten(c.traced("b")), c.call("kron", ones(a), c.arange(0, b.sizes...)))))
}
