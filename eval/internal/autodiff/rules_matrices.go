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
			c.differentiateAs(c.mul(c.withAxis(c.flat(c.traced("x")), 1), c.withAxis(c.flat(c.traced("y")), 0)))
		},
		"trace": func(c *call) { c.differentiateAs(c.along("sum", -1, c.call("diag", c.traced("a"), c.plain("k")))) },
	}
}

func (s step) matmul(a, b value.Value) value.Value { return s.call("matmul", a, b) }

// bilinear applies a sum of products to a cotangent and a saved operand. A gap in the cotangent must hide a NaN or an
// infinity in the operand. That is rare, so it looks at the smaller of the operand and the result before it takes care.
func (p *pass) bilinear(g, operand value.Value, apply func(g, operand value.Value) value.Value) value.Value {
	result := apply(g, operand)
	if !p.hasStructuralZeros {
		return result
	}
	witness := operand
	if formOf(result).size() < formOf(operand).size() {
		witness = result
	}
	if p.everywhere(p.op(ops.IsFinite, witness)) {
		return result
	}
	finite, t := p.op(ops.IsFinite, operand), formOf(g).typ
	ones := func(cond value.Value) value.Value { return p.recast(cond, form{t, formOf(cond).sizes}) }
	spoilt := apply(ones(p.op(ops.Not, p.isZero(g))), ones(p.op(ops.Not, finite)))
	return p.where(p.op(ops.Greater, spoilt, value.Number(0.5)), result, apply(g, p.only(finite, operand)))
}

func matmul(c *call) {
	a, b := c.saved("a"), c.saved("b")
	left, right := formOf(a), formOf(b)
	if left.rank() == 1 && right.rank() == 1 {
		c.differentiateAs(c.call("sum", c.mul(c.traced("a"), c.traced("b"))))
		return
	}
	// A vector is a row on the left and a column on the right.
	matrices := func(p *pass, g value.Value) (_, x, y value.Value) {
		x, y = a, b
		if right.rank() == 1 {
			g, y = p.withAxis(g, -1), p.withAxis(b, -1)
		}
		if left.rank() == 1 {
			g, x = p.withAxis(g, -2), p.withAxis(a, 0)
		}
		return g, x, y
	}
	c.vjp("a", func(p *pass, g value.Value) value.Value {
		g, _, y := matrices(p, g)
		return p.bilinear(g, y, func(g, y value.Value) value.Value { return p.summedProduct(g, p.transposed(y)) })
	})
	c.vjp("b", func(p *pass, g value.Value) value.Value {
		g, x, _ := matrices(p, g)
		if right.rank() <= 2 && left.rank() > 2 { // one product adds up the whole batch
			rows, sizes := ir.Product(left.sizes[:left.rank()-1]), formOf(g).sizes
			g, x = p.reshape(g, rows, sizes[len(sizes)-1]), p.reshape(x, rows, left.sizes[left.rank()-1])
		}
		ct := p.bilinear(g, x, func(g, x value.Value) value.Value { return p.summedProduct(p.transposed(x), g) })
		if right.rank() == 1 {
			return p.flat(ct)
		}
		return ct
	})
}

// summedProduct is a matrix product, which stays lazy if there is only one term to each sum.
func (s step) summedProduct(a, b value.Value) value.Value {
	if sizes := formOf(a).sizes; sizes[len(sizes)-1] == 1 {
		return s.mul(a, b)
	}
	return s.matmul(a, b)
}

func solve(c *call) {
	a, x, isVector := c.saved("a"), c.savedResult(), c.form("b").rank() == 1
	check := c.plain("check")
	columns := func(p *pass, x value.Value) value.Value {
		if isVector {
			return p.withAxis(x, -1)
		}
		return x
	}
	// The entry in between lets both shares use one solution.
	both := c.tape.record(c.at, x, slices.Concat(
		c.tape.edgeTo(c.traced("a"), func(p *pass, u value.Value) value.Value {
			return p.op(ops.Neg, p.summedProduct(columns(p, u), p.transposed(columns(p, x))))
		}),
		c.tape.edgeTo(c.traced("b"), identity)))
	c.vjpTo(both, func(p *pass, g value.Value) value.Value {
		return p.reshape(p.named("solve", []string{"check"}, p.transposed(a), columns(p, g), check), formOf(g).sizes...)
	})
}

// unchecked calls solve or inv for a matrix that the forward pass has accepted, however ill-conditioned.
func (s step) unchecked(name string, args ...value.Value) value.Value {
	return s.named(name, []string{"check"}, append(args, value.Bool(false))...)
}

func inv(c *call) {
	if c.form("x").rank() < 2 {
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
		if !p.everywhere(p.op(ops.NotEqual, r, number(0))) {
			p.at.Fail("det: there is no derivative where it is 0")
		}
		g = p.times(g, r)
		if formOf(g).rank() > 0 {
			g = p.withAxis(p.withAxis(g, -1), -1)
		}
		return p.times(g, p.transposed(p.unchecked("inv", a)))
	})
}

// lowerHalf is the lower triangle, with half of the diagonal.
func (s step) lowerHalf(x value.Value) value.Value {
	return s.mul(s.op(ops.Add, s.call("tril", x), s.call("tril", x, number(-1))), value.Number(0.5))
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
func (s step) choleskyVJP(l, g value.Value) value.Value {
	const largestWhole = 96
	last := formOf(l).rank() - 1
	n := formOf(l).sizes[last]
	if n <= largestWhole || s.ctx.Device.Info().GPU {
		undo, middle := s.unchecked("inv", l), s.lowerHalf(s.matmul(s.transposed(l), s.call("tril", g)))
		half := s.matmul(s.matmul(s.transposed(undo), middle), undo)
		return s.op(ops.Add, half, s.transposed(half))
	}
	halves := [2]value.Value{between(0, n/2), between(n/2, n)}
	block := func(x value.Value, row, column int) value.Value {
		return s.indexAxis(s.indexAxis(x, last-1, halves[row]), last, halves[column])
	}
	first, below := block(l, 0, 0), block(l, 1, 0)
	bottom := s.choleskyVJP(block(l, 1, 1), block(g, 1, 1))
	side := s.unchecked("solve", s.transposed(first), s.transposed(s.sub(block(g, 1, 0), s.matmul(bottom, below))))
	top := s.choleskyVJP(first, s.sub(block(g, 0, 0), s.matmul(side, below)))
	return s.along("concat", last-1, s.along("concat", last, top, side), s.along("concat", last, s.transposed(side), bottom))
}

func eigh(c *call) {
	w, v, ofVectors := c.tape.save(c.results[0]), c.tape.save(c.results[1]), c.resultIndex == 1
	c.vjp("a", func(p *pass, g value.Value) value.Value {
		if !ofVectors {
			return p.ofLowerTriangle(p.matmul(p.mul(v, p.withAxis(g, -2)), p.transposed(v)))
		}
		gaps, sizes := p.sub(p.withAxis(w, -2), p.withAxis(w, -1)), formOf(w).sizes
		diagonal := p.named("eye", []string{"dtype"}, number(sizes[len(sizes)-1]), value.Text("bool"))
		turn := p.where(diagonal, number(0), p.div(p.matmul(p.transposed(v), g), gaps))
		return p.ofLowerTriangle(p.matmul(p.matmul(v, turn), p.transposed(v)))
	})
}

func svd(c *call) {
	u, vt, ofValues := c.tape.save(c.results[0]), c.tape.save(c.results[2]), c.resultIndex == 1
	c.vjp("a", func(p *pass, g value.Value) value.Value {
		if !ofValues {
			p.at.Fail("svd: there is a derivative only through the singular values")
		}
		return p.matmul(p.mul(u, p.withAxis(g, -2)), vt)
	})
}

func cross(c *call) {
	components := func(name string) (next, previous value.Value) {
		last := c.form(name).rank() - 1
		x := c.moveAxis(c.traced(name), c.axis(last+1), last)
		return c.along("rotate", last, x, number(-1)), c.along("rotate", last, x, number(1))
	}
	a1, a2 := components("a")
	b1, b2 := components("b")
	rank := formOf(c.results[0]).rank()
	c.differentiateAs(c.moveAxis(c.sub(c.mul(a1, b2), c.mul(a2, b1)), rank-1, c.axis(rank)))
}

func kronecker(c *call) {
	a, b := c.form("a"), c.form("b")
	if a.rank() == 0 || b.rank() == 0 {
		c.differentiateAs(c.mul(c.traced("a"), c.traced("b")))
		return
	}
	ones := func(f form) value.Value { return c.recast(number(1), form{ir.I64, f.sizes}) }
	c.differentiateAs(c.mul(
		c.index(c.flat(c.traced("a")), c.call("kron", c.counting(0, a.sizes...), ones(b))),
		c.index(c.flat(c.traced("b")), c.call("kron", ones(a), c.counting(0, b.sizes...)))))
}
