package library

import (
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func factorBuiltins() []builtin.Builtin {
	return builtin.InGroup(linearAlgebra, []builtin.Builtin{{
		Name: "solve", Params: "a, b, *, check = true",
		Run:     func(c *builtin.Call) value.Value { return solve(c, c.Matrices("a"), c.Array("b"), c.Flag("check")) },
		Help:    "the x for which a @ x is b, a vector or a matrix; axes before the last two are batches. Unless check is false, a singular a is an error",
		Example: "solve([[2, 1], [1, 3]], [3, 5])",
	}, {
		Name: "lstsq", Params: "a, b", Run: func(c *builtin.Call) value.Value {
			return c.ArrayResult(linalg.LeastSquares(c.Matrices("a"), c.Array("b")))
		},
		Help: "the x that brings a @ x closest to b, and of those the shortest", Example: "lstsq([[0, 1], [1, 1], [2, 1]], [1, 3, 4])",
	}, {
		Name: "det", Params: "a", Run: func(c *builtin.Call) value.Value { return c.Result(linalg.Det(c.Matrices("a"))) },
		Help: "the determinant", Example: "det([[4, 7], [2, 6]])",
	}, {
		Name: "cholesky", Params: "a", Run: func(c *builtin.Call) value.Value { return c.ArrayResult(linalg.Cholesky(c.Matrices("a"))) },
		Help: "the lower triangular l for which l @ conj(transpose(l)) is a, which must be symmetric and positive definite", Example: "cholesky([[4, 2], [2, 10]])",
	}, {
		Name: "qr", Params: "a",
		Run: func(c *builtin.Call) value.Value {
			q, r, err := linalg.QR(c.Matrices("a"))
			return builtin.Several(c.Must(q, err), r)
		},
		Help: "q with orthonormal columns and upper triangular r, whose product is a", Example: "q, r = qr([[3, 0], [4, 5]]); r",
	}, {
		Name: "eigh", Params: "a",
		Run: func(c *builtin.Call) value.Value {
			values, vectors, err := linalg.Eigh(c.Matrices("a"))
			return builtin.Several(c.Must(values, err), vectors)
		},
		Help:    "the ascending eigenvalues of a symmetric or Hermitian matrix, or of its lower triangle alone, and the eigenvectors as columns",
		Example: "w, v = eigh([[2, 1], [1, 2]]); w",
	}, {
		Name: "svd", Params: "a",
		Run: func(c *builtin.Call) value.Value {
			u, s, vt, err := linalg.SVD(c.Matrices("a"))
			return builtin.Several(c.Must(u, err), s, vt)
		},
		Help: "u, the descending singular values s, and vt, for which u @ diag(s) @ vt is a", Example: "u, s, vt = svd([[3, 0], [4, 5]]); s",
	}, {
		Name: "polyfit", Params: "x, y, deg", Run: fitPolynomial,
		Help: "the coefficients of the polynomial that fits y, or each of its columns, best; the highest power comes first", Example: "polyfit([0, 1, 2, 3], [1, 3, 4, 8], 1)",
	}, {
		Name: "polyval", Params: "p, x", Run: evaluatePolynomial,
		Help: "the polynomial with the coefficients p, highest power first, at x", Example: "polyval([1, 0, -1], [0, 1, 2])",
	}})
}

func solve(c *builtin.Call, a, b *graph.Array, check bool) value.Value {
	if check {
		return c.ArrayResult(linalg.Solve(a, b))
	}
	return c.ArrayResult(linalg.SolveUnchecked(a, b))
}

func inverse(c *builtin.Call, check bool) value.Value {
	x := c.Numeric("x")
	if x.IsScalar() || x.Array().Rank() == 1 {
		return c.Apply(ops.Inv, x)
	}
	a := x.Array()
	return solve(c, a, c.Must(gpu.Eye(c.Ctx.Device, ir.Bool, a.Dim(a.Rank()-1))), check)
}

func fitPolynomial(c *builtin.Call) value.Value {
	x, y := c.Vector("x"), c.Array("y")
	c.Want("y", "a vector or a matrix", y.Rank() <= 2)
	return c.ArrayResult(linalg.FitPolynomial(x, y, c.Count("deg")))
}

// evaluatePolynomial is Horner's rule, which fuses. A matrix has a polynomial in each column.
func evaluatePolynomial(c *builtin.Call) value.Value {
	p, x := c.ArrayOrNumber("p"), c.Numeric("x")
	if p.Dim(0) == 0 {
		return c.Apply(ops.Mul, x, builtin.Number(0))
	}
	coefficient := func(i int) value.Value {
		row, err := c.Ctx.Device.ViewOf(p, func(l graph.Layout) graph.Layout {
			return l.Sliced([]graph.Range{{Start: i, Count: 1, Drop: true}}) // of a vector, rank 0: it stays on the device
		})
		return c.ArrayResult(row, err)
	}
	sum := c.Apply(ops.Where, value.Bool(true), coefficient(0), x) // in the shape and type of the result
	for i := 1; i < p.Dim(0); i++ {
		sum = c.Apply(ops.AddProduct, coefficient(i), sum, x)
	}
	if x.IsScalar() && p.Rank() == 1 {
		return c.Reshaped(sum.Array())
	}
	return sum
}
