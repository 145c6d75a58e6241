package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const linearAlgebra = "Linear algebra"

func matrixBuiltins() []Builtin {
	return inGroup(linearAlgebra, []Builtin{{
		Name: "matmul", params: "a, b", run: matmul,
		Help: "the matrix product, a @ b; axes before the last two are batches", Example: "matmul([[1, 2], [3, 4]], [1, 1])",
	}, {
		Name: "outer", params: "x, y",
		run: func(c *Call) value.Value {
			return c.arrayResult(linalg.Outer(c.arrayOrNumber("x"), c.arrayOrNumber("y")))
		},
		Help: "the matrix of every x[i] * y[j]", Example: "outer([1, 2], [1, 10, 100])",
	}, {
		Name: "diag", params: "x, k = 0", run: diag,
		Help: "the diagonal of a matrix, or the matrix with a vector on its diagonal; k counts diagonals above that one", Example: "diag([1, 2])",
	}, {
		Name: "trace", params: "a, k = 0",
		run: func(c *Call) value.Value {
			a := c.matrices("a")
			return c.sum(diagonal(c, a, c.whole("k")), a.Rank()-2)
		},
		Help: "the sum of the diagonal", Example: "trace([[1, 2], [3, 4]])",
	}, {
		Name: "triu", params: "a, k = 0", Method: InPlace, run: triangle(ops.GreaterEqual),
		Help: "the upper triangle, with zeros below diagonal k", Example: "triu(ones(3, 3), k=1)",
	}, {
		Name: "tril", params: "a, k = 0", Method: InPlace, run: triangle(ops.LessEqual),
		Help: "the lower triangle, with zeros above diagonal k", Example: "tril(ones(3, 3))",
	}, {
		Name: "cross", params: "a, b, axis = -1", run: cross,
		Help: "the cross product of vectors of 3 elements, which lie along an axis", Example: "cross([1, 0, 0], [0, 1, 0])",
	}, {
		Name: "kron", params: "a, b", run: kronecker,
		Help: "the Kronecker product: a block a[i, j] * b for each element of a", Example: "kron(eye(2), [[1, 2]])",
	}})
}

func matmul(c *Call) value.Value {
	for _, operand := range c.Args {
		if operand.IsScalar() {
			c.fail("the operands must be arrays, not %s; use * to scale", operand.Describe())
		}
	}
	return c.result(linalg.MatMul(c.array("a"), c.array("b")))
}

// diagonal is a view of diagonal k of each matrix.
func diagonal(c *Call, a *graph.Array, k int) value.Value {
	view, err := c.ctx.Device.ViewOf(a, func(l graph.Layout) graph.Layout {
		row, column := l.Rank-2, l.Rank-1
		top, left := min(int64(max(-k, 0)), l.Dims[row]), min(int64(max(k, 0)), l.Dims[column])
		l = l.Narrowed(column, left, l.Dims[column]-left).Narrowed(row, top, min(l.Dims[row]-top, l.Dims[column]-left))
		l.Strides[row] += l.Strides[column]
		l.Shape, l.Strides[column] = l.Without(column), 0
		return l
	})
	return c.arrayResult(view, err)
}

// onDiagonals keeps the elements of x whose diagonal compares so with k, in matrices of the given size.
func onDiagonals(c *Call, x value.Value, comparison ops.Code, rows, columns, k int) value.Value {
	diagonals := c.apply(ops.Sub, value.OfArray(c.counting(columns)), c.alongAxis(c.counting(rows), 0, 2))
	return c.apply(ops.Where, c.apply(comparison, diagonals, number(k)), x, value.Bool(false))
}

func diag(c *Call) value.Value {
	a, k := c.array("x"), c.whole("k")
	if a.Rank() > 1 {
		return diagonal(c, a, k)
	}
	columns := c.must(gpu.Pad(a, [][2]int{{max(k, 0), max(-k, 0)}}, "constant", graph.Number{Type: ir.Bool}))
	return onDiagonals(c, value.OfArray(columns), ops.Equal, columns.Size(), columns.Size(), k)
}

func triangle(comparison ops.Code) func(*Call) value.Value {
	return func(c *Call) value.Value {
		a := c.matrices("a")
		return onDiagonals(c, value.OfArray(a), comparison, a.Dim(a.Rank()-2), a.Dim(a.Rank()-1), c.whole("k"))
	}
}

func cross(c *Call) value.Value {
	components := func(name string) (xyz [3]value.Value) {
		a := c.array(name)
		a = c.moveAxis(a, c.axis(a), a.Rank()-1)
		c.want(name, "vectors of 3 elements", a.Dim(a.Rank()-1) == len(xyz))
		for i := range xyz {
			xyz[i] = c.part(a, a.Rank()-1, i, 1)
		}
		return xyz
	}
	a, b := components("a"), components("b")
	minor := func(i, j int) value.Value {
		return c.apply(ops.Sub, c.apply(ops.Mul, a[i], b[j]), c.apply(ops.Mul, a[j], b[i]))
	}
	last := max(c.array("a").Rank(), c.array("b").Rank()) - 1
	product := c.joined(last, minor(1, 2), minor(2, 0), minor(0, 1)).Array()
	return value.OfArray(c.moveAxis(product, last, c.axis(product)))
}

// kronecker gives each axis of b a place after the same axis of a. Axes of length 1 are left out, to stay within the limit.
func kronecker(c *Call) value.Value {
	if c.numeric("a").IsScalar() || c.numeric("b").IsScalar() {
		return c.apply(ops.Mul, c.arg("a"), c.arg("b"))
	}
	a, b := c.array("a"), c.array("b")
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
	return c.reshaped(c.apply(ops.Mul, c.reshaped(a, outer...), c.reshaped(b, inner...)).Array(), sizes...)
}
