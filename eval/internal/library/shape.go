package library

import (
	"slices"
	"unicode/utf8"

	"github.com/clrepl/clrepl/eval/internal/value"
)

func shapeBuiltins() []Builtin {
	return inGroup("Structure", []Builtin{{
		Name: "len", params: "x", Method: Reads, run: length,
		Help: "the length of a vector, list or string; the rows of a matrix or table", Example: "len([5, 6, 7])",
	}, {
		Name: "shape", params: "x", Method: Reads, run: shapeVector,
		Help: "the length of each axis, as an i64 vector", Example: "shape(zeros(2, 3))",
	}, {
		Name: "dtype", params: "x", Method: Reads,
		run:  func(c *Call) value.Value { return value.Text(value.TypeOf(c.numeric("x")).String()) },
		Help: "the name of the element type", Example: "dtype([1, 2] > 1)",
	}, {
		Name: "names", params: "t", Method: Reads,
		run: func(c *Call) value.Value {
			return value.OfList(c.want("t", "a table", c.arg("t").Kind == value.TableKind).Table().NameList())
		},
		Help: "the names in a table, as a list", Example: "names(stats())",
	}, {
		Name: "reshape", params: "x, sizes...", Method: InPlace, run: reshape,
		Help: "the same elements in another shape; a size of -1 is worked out", Example: "reshape(range(6), 2, -1)",
	}})
}

func length(c *Call) value.Value {
	x := c.arg("x")
	if x.Kind == value.StringKind {
		return value.Number(float64(utf8.RuneCountInString(x.Text())))
	}
	rows, ok := x.Length()
	if x.Kind == value.TableKind {
		rows, ok = x.Table().Rows()
		if !ok {
			c.fail("this table has no length, as its values are not columns of one length; len(names(t)) counts them")
		}
	}
	if !ok {
		c.fail("%s has no length", x.Describe())
	}
	return value.Number(float64(rows))
}

func shapeVector(c *Call) value.Value {
	var sizes []int64
	if x := c.numeric("x"); x.Kind == value.ArrayKind {
		for _, size := range x.Array().Sizes() {
			sizes = append(sizes, int64(size))
		}
	}
	return value.Upload(c.ctx.Device, c.at.Site, sizes)
}

func reshape(c *Call) value.Value {
	a, sizes := c.array("x"), c.sizes(c.rest...)
	if open := slices.Index(sizes, -1); open >= 0 {
		left := a.Size()
		for axis, size := range sizes {
			if axis == open {
				continue
			}
			if size <= 0 || left%size != 0 {
				c.fail("no size in place of -1 makes %v hold %d elements", sizes, a.Size())
			}
			left /= size
		}
		sizes[open] = left
	}
	return c.arrayResult(a.Reshape(sizes...))
}
