package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
)

func shapeBuiltins() []builtin.Builtin {
	return builtin.InGroup("Structure", []builtin.Builtin{{
		Name: "len", Params: "x", Method: builtin.Reads, Run: length,
		Help: "the length of a vector, list or string; the rows of a matrix or table", Example: "len([5, 6, 7])",
	}, {
		Name: "shape", Params: "x", Method: builtin.Reads, Run: shapeVector,
		Help: "the length of each axis, as an i64 vector", Example: "shape(zeros(2, 3))",
	}, {
		Name: "dtype", Params: "x", Method: builtin.Reads,
		Run:  func(c *builtin.Call) value.Value { return value.Text(value.TypeOf(c.Numeric("x")).String()) },
		Help: "the name of the element type", Example: "dtype([1, 2] > 1)",
	}, {
		Name: "names", Params: "t", Method: builtin.Reads,
		Run: func(c *builtin.Call) value.Value {
			return value.OfList(c.Want("t", "a table", c.Arg("t").Kind == value.TableKind).Table().NameList())
		},
		Help: "the names in a table, as a list", Example: "names(stats())",
	}, {
		Name: "reshape", Params: "x, sizes...", Method: builtin.InPlace, Run: reshape,
		Help: "the same elements in another shape; a size of -1 is worked out", Example: "reshape(range(6), 2, -1)",
	}})
}

func length(c *builtin.Call) value.Value {
	x := c.Arg("x")
	if x.Kind == value.StringKind {
		return value.Number(float64(x.Characters()))
	}
	rows, ok := x.Length()
	if x.Kind == value.TableKind {
		rows, ok = x.Table().Rows()
		if !ok {
			c.Fail("this table has no length, as its values are not columns of one length; len(names(t)) counts them")
		}
	}
	if !ok {
		c.Fail("%s has no length", x.Describe())
	}
	return value.Number(float64(rows))
}

func shapeVector(c *builtin.Call) value.Value {
	var sizes []int64
	if x := c.Numeric("x"); x.Kind == value.ArrayKind {
		for _, size := range x.Array().Sizes() {
			sizes = append(sizes, int64(size))
		}
	}
	return value.Upload(c.Ctx.Device, c.At.Site, sizes)
}

func reshape(c *builtin.Call) value.Value {
	a, sizes := c.Array("x"), c.Sizes(c.Rest...)
	if open := slices.Index(sizes, -1); open >= 0 {
		left := a.Size()
		for axis, size := range sizes {
			if axis == open {
				continue
			}
			if size <= 0 || left%size != 0 {
				c.Fail("no size in place of -1 makes %v hold %d elements", sizes, a.Size())
			}
			left /= size
		}
		sizes[open] = left
	}
	return c.ArrayResult(a.Reshape(sizes...))
}
