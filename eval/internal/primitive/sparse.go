package primitive

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/sparse"
)

// This file has what std's sparse matrices rest on. The functions there check the arguments, and have the derivatives.

func sparseQueries() []Definition {
	return []Definition{
		// It makes a sparse matrix. If that is the transpose of another, they share their factors.
		query(builtin.Builtin{Name: "_compressed", Params: strings.Join(value.SparseFields(), ", ") + ", transpose_of?", TakesTraced: true},
			func(c *builtin.Call) value.Value {
				factors := &sparse.Factors{}
				if c.Has("transpose_of") {
					factors = c.Arg("transpose_of").Sparse().Factors
				}
				return value.OfSparse(slices.Clone(c.Args[:len(value.SparseFields())]), factors)
			}, nil),
		// It multiplies compressed rows, or their transpose, with a matrix of their type.
		query(builtin.Builtin{Name: "_multiply_compressed", Params: "data, indices, indptr, columns, x, transposed"}, func(c *builtin.Call) value.Value {
			m := sparse.Matrix{Values: c.Array("data"), Indices: c.Array("indices"), Starts: c.Array("indptr"), Columns: int64(c.Whole("columns"))}
			return c.ArrayResult(sparse.Multiply(m, c.Array("x"), c.Flag("transposed")))
		}, small("_small_multiply_compressed")),
		query(builtin.Builtin{Name: "_solve_compressed", Params: "a, b, check"}, func(c *builtin.Call) value.Value {
			a := c.Arg("a").Sparse()
			m := a.Stored()
			m.Values = c.InFloats(m.Values)
			return c.ArrayResult(a.Factors.Solve(m, c.Array("b"), a.IsByColumns(), c.Flag("check")))
		}, nil),
	}
}
