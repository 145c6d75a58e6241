package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const linearAlgebra = "Linear algebra"

func matrixBuiltins() []builtin.Builtin {
	return builtin.InGroup(linearAlgebra, []builtin.Builtin{{
		Name: "matmul", Params: "a, b", Run: matmul,
		Help: "the matrix product, a @ b; axes before the last two are batches", Example: "matmul([[1, 2], [3, 4]], [1, 1])",
	}, {
		Name: "outer", Params: "x, y",
		Run: func(c *builtin.Call) value.Value {
			return c.ArrayResult(linalg.Outer(c.ArrayOrNumber("x"), c.ArrayOrNumber("y")))
		},
		Help: "the matrix of every x[i] * y[j]", Example: "outer([1, 2], [1, 10, 100])",
	}, {
		Name: "diag", Params: "x, k = 0", Run: diag,
		Help: "the diagonal of a matrix, or the matrix with a vector on its diagonal; k counts diagonals above that one", Example: "diag([1, 2])",
	}, {
		Name: "trace", Params: "a, k = 0",
		Run: func(c *builtin.Call) value.Value {
			a := c.Matrices("a")
			return c.Sum(diagonal(c, a, c.Whole("k")), a.Rank()-2)
		},
		Help: "the sum of the diagonal", Example: "trace([[1, 2], [3, 4]])",
	}, {
		Name: "triu", Params: "a, k = 0", Method: builtin.InPlace, Run: triangle(ops.GreaterEqual),
		Help: "the upper triangle, with zeros below diagonal k", Example: "triu(ones(3, 3), k=1)",
	}, {
		Name: "tril", Params: "a, k = 0", Method: builtin.InPlace, Run: triangle(ops.LessEqual),
		Help: "the lower triangle, with zeros above diagonal k", Example: "tril(ones(3, 3))",
	}, {
		Name: "cross", Params: "a, b, axis = -1", Run: cross,
		Help: "the cross product of vectors of 3 elements, which lie along an axis", Example: "cross([1, 0, 0], [0, 1, 0])",
	}, {
		Name: "kron", Params: "a, b", Run: kronecker,
		Help: "the Kronecker product: a block a[i, j] * b for each element of a", Example: "kron(eye(2), [[1, 2]])",
	}})
}

func matmul(c *builtin.Call) value.Value {
	for _, operand := range c.Args {
		if operand.IsScalar() {
			c.Fail("the operands must be arrays, not %s; use * to scale", operand.Describe())
		}
	}
	return c.Result(linalg.MatMul(c.Array("a"), c.Array("b")))
}

// diagonal is a view of diagonal k of each matrix.
func diagonal(c *builtin.Call, a *graph.Array, k int) value.Value {
	view, err := c.Ctx.Device.ViewOf(a, func(l graph.Layout) graph.Layout {
		row, column := l.Rank-2, l.Rank-1
		top, left := min(int64(max(-k, 0)), l.Dims[row]), min(int64(max(k, 0)), l.Dims[column])
		l = l.Narrowed(column, left, l.Dims[column]-left).Narrowed(row, top, min(l.Dims[row]-top, l.Dims[column]-left))
		l.Strides[row] += l.Strides[column]
		l.Shape, l.Strides[column] = l.Without(column), 0
		return l
	})
	return c.ArrayResult(view, err)
}

// onDiagonals keeps the elements of x whose diagonal compares so with k, in matrices of the given size.
func onDiagonals(c *builtin.Call, x value.Value, comparison ops.Code, rows, columns, k int) value.Value {
	diagonals := c.Apply(ops.Sub, value.OfArray(c.Counting(columns)), c.AlongAxis(c.Counting(rows), 0, 2))
	return c.Apply(ops.Where, c.Apply(comparison, diagonals, builtin.Number(k)), x, value.Bool(false))
}

func diag(c *builtin.Call) value.Value {
	a, k := c.Array("x"), c.Whole("k")
	if a.Rank() > 1 {
		return diagonal(c, a, k)
	}
	columns := c.Must(gpu.Pad(a, [][2]int{{max(k, 0), max(-k, 0)}}, "constant", graph.Number{Type: ir.Bool}))
	return onDiagonals(c, value.OfArray(columns), ops.Equal, columns.Size(), columns.Size(), k)
}

func triangle(comparison ops.Code) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		a := c.Matrices("a")
		return onDiagonals(c, value.OfArray(a), comparison, a.Dim(a.Rank()-2), a.Dim(a.Rank()-1), c.Whole("k"))
	}
}

func cross(c *builtin.Call) value.Value {
	components := func(name string) (xyz [3]value.Value) {
		a := c.Array(name)
		a = c.MoveAxis(a, c.Axis(a), a.Rank()-1)
		c.Want(name, "vectors of 3 elements", a.Dim(a.Rank()-1) == len(xyz))
		for i := range xyz {
			xyz[i] = c.Part(a, a.Rank()-1, i, 1)
		}
		return xyz
	}
	a, b := components("a"), components("b")
	minor := func(i, j int) value.Value {
		return c.Apply(ops.Sub, c.Apply(ops.Mul, a[i], b[j]), c.Apply(ops.Mul, a[j], b[i]))
	}
	last := max(c.Array("a").Rank(), c.Array("b").Rank()) - 1
	product := c.Joined(last, minor(1, 2), minor(2, 0), minor(0, 1)).Array()
	return value.OfArray(c.MoveAxis(product, last, c.Axis(product)))
}

// kronecker gives each axis of b a place after the same axis of a. Axes of length 1 are left out, to stay within the limit.
func kronecker(c *builtin.Call) value.Value {
	if c.Numeric("a").IsScalar() || c.Numeric("b").IsScalar() {
		return c.Apply(ops.Mul, c.Arg("a"), c.Arg("b"))
	}
	a, b := c.Array("a"), c.Array("b")
	rank := max(a.Rank(), b.Rank())
	padded := func(a *graph.Array) []int { return append(slices.Repeat([]int{1}, rank-a.Rank()), a.Sizes()...) }
	outer, inner, sizes := []int{}, []int{}, padded(a)
	for axis, size := range padded(b) {
		if sizes[axis] != 1 || axis == 0 {
			outer, inner = append(outer, sizes[axis]), append(inner, 1)
		}
		if size != 1 {
			outer, inner = append(outer, 1), append(inner, size)
		}
		sizes[axis] *= size
	}
	return c.Reshaped(c.Apply(ops.Mul, c.Reshaped(a, outer...), c.Reshaped(b, inner...)).Array(), sizes...)
}
