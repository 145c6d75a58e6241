package eval

import (
	"bytes"
	"slices"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/lang"
)

func (c *compiler) arrayLiteral(n *lang.Node) expression {
	// Rows that are written out are flattened here, so that a matrix is one transfer.
	shape, leaves := []int{len(n.Kids)}, n.Kids
	for len(leaves) > 0 && areRowsOfOneLength(leaves) {
		shape = append(shape, len(leaves[0].Kids))
		var inner []*lang.Node
		for _, row := range leaves {
			inner = append(inner, row.Kids...)
		}
		leaves = inner
	}
	in, at, elements := c.in, c.site(n), c.operands(leaves)
	return func(f *frame) value { return in.arrayOf(at, shape, evaluateAll(elements, f)) }
}

func areRowsOfOneLength(nodes []*lang.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *lang.Node) bool {
		return n.Kind != lang.Array || len(n.Kids) != len(nodes[0].Kids)
	})
}

// arrayOf gives the value of a literal: an array of numbers, a stack of arrays, or a list of strings.
func (in *Interpreter) arrayOf(at site, shape []int, elements []value) value {
	for _, x := range elements {
		if first := elements[0]; x.kind != first.kind && (!x.isScalar() || !first.isScalar()) {
			at.fail("brackets cannot mix %s and %s; concat joins arrays end to end", first.describe(), x.describe())
		}
	}
	switch {
	case len(elements) == 0 || elements[0].isScalar():
		return in.uploadNumbers(at, shape, elements)
	case elements[0].kind == arrayKind:
		return in.stackArrays(at, shape, elements)
	case elements[0].kind != stringKind || len(shape) > 1:
		at.fail("an array holds numbers, and a list one row of strings; found %s", elements[0].describe())
	}
	list := make([]string, len(elements))
	for i, x := range elements {
		list[i] = x.text()
	}
	return listValue(list)
}

// literalType is the element type for numbers that are written out.
func (in *Interpreter) literalType(numbers ...value) ir.Type {
	switch {
	case slices.ContainsFunc(numbers, func(x value) bool { return x.kind == complexKind }):
		return in.dev.DefaultFloat().Complex()
	case len(numbers) == 0, slices.ContainsFunc(numbers, func(x value) bool { return x.kind == numberKind }):
		return in.dev.DefaultFloat()
	}
	return ir.Bool
}

func (in *Interpreter) uploadNumbers(at site, shape []int, numbers []value) value {
	t := in.literalType(numbers...)
	data := make([]byte, 0, len(numbers)*t.Size())
	for _, x := range numbers {
		element := ir.NewScalar(t, complex(x.re, x.im))
		data = append(data, element.Bytes(t)...)
	}
	a, err := in.dev.Upload(t, shape, bytes.NewReader(data))
	at.check(err)
	return arrayValue(a)
}

// upload makes a vector from a slice.
func upload[T Element](in *Interpreter, at site, data []T) value {
	a, err := in.dev.Upload(elementType[T](), []int{len(data)}, bytes.NewReader(bytesOf(data)))
	at.check(err)
	return arrayValue(a)
}

func (in *Interpreter) stackArrays(at site, shape []int, elements []value) value {
	arrays := make([]*gpu.Array, len(elements))
	for i, x := range elements {
		if arrays[i] = x.array(); !slices.Equal(arrays[i].Shape(), arrays[0].Shape()) {
			at.fail("brackets stack arrays of one shape, and these are %s and %s; concat joins them end to end",
				arraySummary(arrays[0]), arraySummary(arrays[i]))
		}
	}
	a, err := in.dev.Stack(arrays)
	if err == nil && len(shape) > 1 {
		a, err = a.Reshape(slices.Concat(shape, arrays[0].Shape())...)
	}
	at.check(err)
	return arrayValue(a)
}
