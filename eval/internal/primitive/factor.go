package primitive

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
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

const notDerived = "none has been written yet"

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
			loop:         small("_small_qr"),
			noDerivative: notDerived,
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

func solveVJP(c *autodiff.Call) {
	a, x, isVector := c.Saved("a"), c.SavedResult(), c.Spec("b").Rank() == 1
	check := c.Plain("check")
	columns := func(p *autodiff.Pass, x value.Value) value.Value {
		if isVector {
			return p.ExpandDims(x, -1)
		}
		return x
	}
	// The cotangents of a and b share the solution of the transposed system.
	c.Through(func(p *autodiff.Pass, g value.Value) value.Value {
		return p.Reshape(p.Named("solve", []string{"check"}, p.Transposed(a), columns(p, g), check), autodiff.SpecOf(g).Sizes...)
	}, []autodiff.Edge{{Parameter: "b", Pull: autodiff.Identity}, {Parameter: "a", Pull: func(p *autodiff.Pass, u value.Value) value.Value {
		return p.Op(ops.Neg, lazyMatmul(p.Emitter, columns(p, u), p.Transposed(columns(p, x))))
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

// ofLowerTriangle turns the cotangent of a symmetric matrix into that of the triangle from which it is read.
func ofLowerTriangle(p *autodiff.Pass, g value.Value) value.Value {
	p.HasStructuralZeros = true
	return lowerHalf(p.Emitter, p.Op(ops.Add, g, p.Transposed(g)))
}

func choleskyVJP(c *autodiff.Call) {
	l := c.SavedResult()
	c.VJP("a", func(p *autodiff.Pass, g value.Value) value.Value {
		p.HasStructuralZeros = true
		return lowerHalf(p.Emitter, choleskyByHalves(p.Emitter, l, g))
	})
}

// choleskyByHalves gives the cotangent of the matrix plus its transpose, from the factor l and the cotangent of that.
// Going back through the factorisation by halves takes a seventh of the arithmetic of the formula for the whole.
// That does not help a GPU, whose time goes into the steps of each solve.
func choleskyByHalves(e autodiff.Emitter, l, g value.Value) value.Value {
	const largestWhole = 96
	last := autodiff.SpecOf(l).Rank() - 1
	n := autodiff.SpecOf(l).Sizes[last]
	if n <= largestWhole || e.Device().Info().GPU {
		lInverse, middle := unchecked(e, "inv", l), lowerHalf(e, e.Builtin("matmul", e.Transposed(l), e.Builtin("tril", g)))
		half := e.Builtin("matmul", e.Builtin("matmul", e.Transposed(lInverse), middle), lInverse)
		return e.Op(ops.Add, half, e.Transposed(half))
	}
	halves := [2]value.Value{autodiff.SliceOf(0, n/2), autodiff.SliceOf(n/2, n)}
	block := func(x value.Value, row, column int) value.Value {
		return e.IndexAxis(e.IndexAxis(x, last-1, halves[row]), last, halves[column])
	}
	first, below := block(l, 0, 0), block(l, 1, 0)
	bottom := choleskyByHalves(e, block(l, 1, 1), block(g, 1, 1))
	side := unchecked(e, "solve", e.Transposed(first), e.Transposed(e.Sub(block(g, 1, 0), e.Builtin("matmul", bottom, below))))
	top := choleskyByHalves(e, first, e.Sub(block(g, 0, 0), e.Builtin("matmul", side, below)))
	return e.Along("concat", last-1, e.Along("concat", last, top, side), e.Along("concat", last, e.Transposed(side), bottom))
}

func eighVJP(c *autodiff.Call) {
	w, v, ofVectors := c.Save(c.Results[0]), c.Save(c.Results[1]), c.ResultIndex == 1
	c.VJP("a", func(p *autodiff.Pass, g value.Value) value.Value {
		if !ofVectors {
			return ofLowerTriangle(p, p.Builtin("matmul", p.Mul(v, p.ExpandDims(g, -2)), p.Transposed(v)))
		}
		gaps, sizes := p.Sub(p.ExpandDims(w, -2), p.ExpandDims(w, -1)), autodiff.SpecOf(w).Sizes
		diagonal := p.Named("eye", []string{"dtype"}, builtin.Number(sizes[len(sizes)-1]), value.Text("bool"))
		rotation := p.Where(diagonal, builtin.Number(0), p.Div(p.Builtin("matmul", p.Transposed(v), g), gaps))
		return ofLowerTriangle(p, p.Builtin("matmul", p.Builtin("matmul", v, rotation), p.Transposed(v)))
	})
}

func svdVJP(c *autodiff.Call) {
	u, vt, ofValues := c.Save(c.Results[0]), c.Save(c.Results[2]), c.ResultIndex == 1
	c.VJP("a", func(p *autodiff.Pass, g value.Value) value.Value {
		if !ofValues {
			p.Fail("svd: there is a derivative only through the singular values")
		}
		return p.Builtin("matmul", p.Mul(u, p.ExpandDims(g, -2)), vt)
	})
}
