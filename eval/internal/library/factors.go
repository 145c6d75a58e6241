package library

import (
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func factorBuiltins() []Builtin {
	return inGroup(linearAlgebra, []Builtin{{
		Name: "solve", params: "a, b, *, check = true",
		run:     func(c *Call) value.Value { return solve(c, c.matrices("a"), c.array("b"), c.flag("check")) },
		Help:    "the x for which a @ x is b, a vector or a matrix; axes before the last two are batches. Unless check is false, a singular a is an error",
		Example: "solve([[2, 1], [1, 3]], [3, 5])",
	}, {
		Name: "lstsq", params: "a, b", run: func(c *Call) value.Value { return c.arrayResult(linalg.LeastSquares(c.matrices("a"), c.array("b"))) },
		Help: "the x that brings a @ x closest to b, and of those the shortest", Example: "lstsq([[0, 1], [1, 1], [2, 1]], [1, 3, 4])",
	}, {
		Name: "det", params: "a", run: func(c *Call) value.Value { return c.result(linalg.Det(c.matrices("a"))) },
		Help: "the determinant", Example: "det([[4, 7], [2, 6]])",
	}, {
		Name: "cholesky", params: "a", run: func(c *Call) value.Value { return c.arrayResult(linalg.Cholesky(c.matrices("a"))) },
		Help: "the lower triangular l for which l @ conj(transpose(l)) is a, which must be symmetric and positive definite", Example: "cholesky([[4, 2], [2, 10]])",
	}, {
		Name: "qr", params: "a",
		run: func(c *Call) value.Value {
			q, r, err := linalg.QR(c.matrices("a"))
			return several(c.must(q, err), r)
		},
		Help: "q with orthonormal columns and upper triangular r, whose product is a", Example: "q, r = qr([[3, 0], [4, 5]]); r",
	}, {
		Name: "eigh", params: "a",
		run: func(c *Call) value.Value {
			values, vectors, err := linalg.Eigh(c.matrices("a"))
			return several(c.must(values, err), vectors)
		},
		Help:    "the ascending eigenvalues of a symmetric or Hermitian matrix, or of its lower triangle alone, and the eigenvectors as columns",
		Example: "w, v = eigh([[2, 1], [1, 2]]); w",
	}, {
		Name: "svd", params: "a",
		run: func(c *Call) value.Value {
			u, s, vt, err := linalg.SVD(c.matrices("a"))
			return several(c.must(u, err), s, vt)
		},
		Help: "u, the descending singular values s, and vt, for which u @ diag(s) @ vt is a", Example: "u, s, vt = svd([[3, 0], [4, 5]]); s",
	}, {
		Name: "polyfit", params: "x, y, deg", run: fitPolynomial,
		Help: "the coefficients of the polynomial that fits y, or each of its columns, best; the highest power comes first", Example: "polyfit([0, 1, 2, 3], [1, 3, 4, 8], 1)",
	}, {
		Name: "polyval", params: "p, x", run: evaluatePolynomial,
		Help: "the polynomial with the coefficients p, highest power first, at x", Example: "polyval([1, 0, -1], [0, 1, 2])",
	}})
}

func solve(c *Call, a, b *graph.Array, check bool) value.Value {
	if check {
		return c.arrayResult(linalg.Solve(a, b))
	}
	return c.arrayResult(linalg.SolveUnchecked(a, b))
}

func inverse(c *Call, check bool) value.Value {
	x := c.numeric("x")
	if x.IsScalar() || x.Array().Rank() == 1 {
		return c.apply(ops.Inv, x)
	}
	a := x.Array()
	return solve(c, a, c.must(gpu.Eye(c.ctx.Device, ir.Bool, a.Dim(a.Rank()-1))), check)
}

func fitPolynomial(c *Call) value.Value {
	x, y := c.vector("x"), c.array("y")
	c.want("y", "a vector or a matrix", y.Rank() <= 2)
	return c.arrayResult(linalg.FitPolynomial(x, y, c.count("deg")))
}

// evaluatePolynomial is Horner's rule, which fuses. A matrix has a polynomial in each column.
func evaluatePolynomial(c *Call) value.Value {
	p, x := c.arrayOrNumber("p"), c.numeric("x")
	if p.Dim(0) == 0 {
		return c.apply(ops.Mul, x, number(0))
	}
	coefficient := func(i int) value.Value {
		row, err := c.ctx.Device.ViewOf(p, func(l graph.Layout) graph.Layout {
			return l.Sliced([]graph.Range{{Start: i, Count: 1, Drop: true}}) // of a vector, rank 0: it stays on the device
		})
		return c.arrayResult(row, err)
	}
	sum := c.apply(ops.Where, value.Bool(true), coefficient(0), x) // in the shape and type of the result
	for i := 1; i < p.Dim(0); i++ {
		sum = c.apply(ops.AddProduct, coefficient(i), sum, x)
	}
	if x.IsScalar() && p.Rank() == 1 {
		return c.reshaped(sum.Array())
	}
	return sum
}
