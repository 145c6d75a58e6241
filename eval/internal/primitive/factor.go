package primitive

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func factorisations() []Definition {
	row := func(b builtin.Builtin) builtin.Builtin {
		b.Group, b.OnNumbers = linearAlgebra, true
		return b
	}
	return []Definition{define(row(builtin.Builtin{
		Name: "solve", Params: "a, b, *, check = true",
		Help:    "the x for which a @ x is b, a vector or a matrix; axes before the last two are batches. Unless check is false, a singular a is an error",
		Example: "solve([[2, 1], [1, 3]], [3, 5])",
	}), forms[pairPlan]{
		shape: func(c *builtin.Call) pairPlan {
			c.Check(linalg.CheckSquare(c.Matrices("a")))
			return planSolution(c)
		},
		array: func(c *builtin.Call, p pairPlan) value.Value {
			return c.ArrayResult(linalg.Solve(p.a, p.b, c.Flag("check")))
		},
		loop:       small("_small_solve"),
		derivative: solveVJP,
	}),
		// It checks that a and b make a system of equations, and lists the sizes of its solution.
		query(builtin.Builtin{Name: "_solution_sizes", Params: "a, b"}, func(c *builtin.Call) value.Value {
			return builtin.ListOfNumbers(planSolution(c).sizes())
		}, solutionSizesLoop),
		// It is whether a test on the way costs no wait. A loop has small forms instead of such shortcuts.
		query(builtin.Builtin{Name: "_is_direct"}, func(c *builtin.Call) value.Value { return value.Bool(linalg.IsDirect(c.Ctx.Device)) },
			func(c *intrinsic.Calls, _ intrinsic.Arguments) emit.Operand {
				return emit.Operand{Number: c.Numbers.NumberOf(c.Bool(false))}
			}),
		// It is lstsq by QR, or None unless the singular values are all clearly above the cutoff times the largest.
		query(builtin.Builtin{Name: "_solve_full_rank", Params: "a, b, cutoff"}, func(c *builtin.Call) value.Value {
			x, err := linalg.SolveFullRank(c.Matrices("a"), c.Array("b"), c.Real("cutoff"))
			if x == nil && err == nil {
				return value.None()
			}
			return c.ArrayResult(x, err)
		}, nil),
		define(row(builtin.Builtin{Name: "det", Params: "a", Help: "the determinant", Example: "det([[4, 7], [2, 6]])"}), forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				s := factorSpec(c)
				s.Shape = s.Shape.Without(s.Shape.Rank - 1).Without(s.Shape.Rank - 2)
				return s
			},
			array:      func(c *builtin.Call, _ Spec) value.Value { return c.Result(linalg.Det(c.Array("a"))) },
			loop:       small("_small_det"),
			derivative: detVJP,
		}), define(row(builtin.Builtin{
			Name: "cholesky", Params: "a",
			Help: "the lower triangular l for which l @ conj(transpose(l)) is a, which must be symmetric and positive definite", Example: "cholesky([[4, 2], [2, 10]])",
		}), forms[Spec]{
			shape:      factorSpec,
			array:      func(c *builtin.Call, _ Spec) value.Value { return c.ArrayResult(linalg.Cholesky(c.Array("a"))) },
			loop:       small("_small_cholesky"),
			derivative: choleskyVJP,
		}), define(row(builtin.Builtin{
			Name: "qr", Params: "a", Help: "q with orthonormal columns and upper triangular r, whose product is a", Example: "q, r = qr([[3, 0], [4, 5]]); r",
		}), forms[Spec]{
			shape: factorSpec,
			array: func(c *builtin.Call, _ Spec) value.Value {
				q, r, err := linalg.QR(c.Array("a"))
				return builtin.Several(c.Must(q, err), r)
			},
			loop:       small("_small_qr"),
			derivative: qrVJP,
		}), define(row(builtin.Builtin{
			Name: "eigh", Params: "a",
			Help:    "the ascending eigenvalues of a symmetric or Hermitian matrix, or of its lower triangle alone, and the eigenvectors as columns",
			Example: "w, v = eigh([[2, 1], [1, 2]]); w",
		}), forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				s := factorSpec(c)
				return Spec{Type: s.Type.Real(), Shape: s.Shape.Without(s.Shape.Rank - 1)}
			},
			array: func(c *builtin.Call, _ Spec) value.Value {
				values, vectors, err := linalg.Eigh(c.Array("a"))
				return builtin.Several(c.Must(values, err), withUsualSigns(c, vectors)[0].Array())
			},
			loop:       small("_small_eigh"),
			derivative: eighVJP,
		}), define(row(builtin.Builtin{
			Name: "svd", Params: "a",
			Help: "u, the descending singular values s, and vt, for which u @ diag(s) @ vt is a", Example: "u, s, vt = svd([[3, 0], [4, 5]]); s",
		}), forms[Spec]{
			shape: factorSpec,
			array: func(c *builtin.Call, _ Spec) value.Value {
				u, s, vt, err := linalg.SVD(c.Array("a"))
				c.Check(err)
				signed := withUsualSigns(c, c.Builtin("_adjoint", nil, value.OfArray(vt)).Array(), u)
				return builtin.Several(signed[0].Array(), s, c.Builtin("_adjoint", nil, signed[1]).Array())
			},
			loop:       small("_small_svd"),
			derivative: svdVJP,
		})}
}

// factorSpec is that of a left factor, with as many columns as the shorter side.
func factorSpec(c *builtin.Call) Spec {
	a := c.Matrices("a")
	s, last := Spec{Type: gpu.FloatTypeOf(c.Ctx.Device, a.Type()), Shape: a.Shape()}, a.Rank()-1
	s.Shape.Dims[last] = min(s.Shape.Dims[last], s.Shape.Dims[last-1])
	return s
}

func planSolution(c *builtin.Call) pairPlan {
	a, b := c.Matrices("a"), c.Array("b")
	s, err := linalg.SolutionShape(a, b)
	c.Check(err)
	return pairPlan{Spec{Type: gpu.FloatTypeOf(c.Ctx.Device, ir.Promote(a.Type(), b.Type())), Shape: s}, a, b}
}

func solutionSizesLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	a, b := c.Array(args, "a").Dims, c.Array(args, "b").Dims
	c.RefuseUnless(len(a) > 1)
	rows := max(len(b)-2, 0)
	c.OnFailure("a has %s rows and b has %s", a[len(a)-2], b[rows])
	c.Guard(c.Op(ops.Equal, a[len(a)-2], b[rows]))
	var sizes []emit.Operand
	for _, size := range slices.Concat(c.Arrays.Broadcast(a[:len(a)-2], b[:rows]), a[len(a)-1:], b[rows+1:]) {
		sizes = append(sizes, c.Integer(size))
	}
	return emit.List(sizes)
}

// withUsualSigns gives vectors, which are columns, the signs that a small form gives them. The partners follow.
func withUsualSigns(c *builtin.Call, vectors *graph.Array, partners ...*graph.Array) (signed []value.Value) {
	for _, a := range append(partners, vectors) {
		signed = append(signed, value.OfArray(a))
	}
	if vectors.Size() == 0 {
		return signed
	}
	signs := c.Builtin("_column_signs", nil, value.OfArray(vectors))
	for i, x := range signed {
		signed[i] = c.Apply(ops.Mul, x, signs)
	}
	return signed
}
