package eval

import (
	"slices"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/ir"
)

func shapeBuiltins() []builtin {
	return inGroup("Structure", []builtin{{
		name: "len", params: "x", method: reads, run: length,
		help: "the length of a vector, list or string; the rows of a matrix or table", example: "len([5, 6, 7])",
	}, {
		name: "shape", params: "x", method: reads, run: shapeVector,
		help: "the length of each axis, as an i64 vector", example: "shape(zeros(2, 3))",
	}, {
		name: "dtype", params: "x", method: reads,
		run:  func(c *call) value { return text(typeOf(c.numeric("x")).String()) },
		help: "the name of the element type", example: "dtype([1, 2] > 1)",
	}, {
		name: "names", params: "t", method: reads,
		run: func(c *call) value {
			return listValue(c.want("t", "a table", c.arg("t").kind == tableKind).table().names)
		},
		help: "the names in a table, as a list", example: "names(stats())",
	}, {
		name: "reshape", params: "x, sizes...", method: inPlace, run: reshape,
		help: "the same elements in another shape; a size of -1 is worked out", example: "reshape(range(6), 2, -1)",
	}})
}

// typeOf gives the element type of a number or an array.
func typeOf(x value) ir.Type {
	if x.kind == arrayKind {
		return x.array().Type()
	}
	return x.operand().Type
}

func length(c *call) value {
	x := c.arg("x")
	if x.kind == stringKind {
		return number(float64(utf8.RuneCountInString(x.text())))
	}
	columns := []value{x}
	if x.kind == tableKind {
		columns = x.table().values
	}
	rows := 0
	for i, column := range columns {
		before := rows
		switch column.kind {
		case arrayKind:
			rows = column.array().Dim(0)
		case listKind:
			rows = len(column.list())
		case textColumnKind:
			rows = int(column.re)
		default:
			c.fail("%s has no length", x.describe())
		}
		if i > 0 && rows != before {
			c.fail("this table's columns differ in length; len(names(t)) counts them")
		}
	}
	return number(float64(rows))
}

func shapeVector(c *call) value {
	var sizes []int64
	if x := c.numeric("x"); x.kind == arrayKind {
		for _, size := range x.array().Shape() {
			sizes = append(sizes, int64(size))
		}
	}
	return upload(c.in, c.at.site, sizes)
}

func reshape(c *call) value {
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
