package eval

import (
	"slices"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/lang"
)

func (c *compiler) index(n *lang.Node) expression {
	in, at, operands := c.in, c.site(n), c.operands(n.Kids)
	base, subscripts := operands[0], operands[1:]
	return func(f *frame) value {
		x := base(f)
		values := in.push(subscripts, f)
		x = in.index(at, x, values)
		in.pop(values)
		return x
	}
}

// index reads part of a value. Each subscript is a number, an array, a string, or a tuple for a slice.
func (in *Interpreter) index(at site, x value, subscripts []value) value {
	switch {
	case x.kind == arrayKind:
		return in.indexArray(at, x.array(), subscripts)
	case x.kind != tableKind && x.kind != listKind:
		at.fail("%s cannot be indexed", x.describe())
	case len(subscripts) > 1:
		at.fail("%s takes one subscript, not %d", x.describe(), len(subscripts))
	case x.kind == tableKind:
		return in.indexTable(at, x.table(), subscripts[0])
	}
	return in.indexList(at, x.list(), subscripts[0])
}

func (in *Interpreter) indexArray(at site, a *gpu.Array, subscripts []value) value {
	if i, single := at.element(a, subscripts); single {
		element, err := a.Element(i)
		at.check(err)
		return fromNumber(element)
	}
	if countArrays(subscripts) > 0 {
		return in.readSelection(at, a, subscripts)
	}
	part, err := (*graph.Node)(a).Slice(at.ranges(a, subscripts)...)
	at.check(err)
	return nodeValue(part)
}

// element gives the row-major number of an element, if the subscripts pick just one.
func (s site) element(a *gpu.Array, subscripts []value) (index int, single bool) {
	if len(subscripts) > a.Rank() {
		s.fail("%d subscripts for %s, which has %s", len(subscripts), arrayValue(a).describe(), plural(a.Rank(), "dimension"))
	}
	if len(subscripts) < a.Rank() || !allIndices(subscripts) {
		return 0, false
	}
	for axis, x := range subscripts {
		index = index*a.Dim(axis) + s.position(x, a.Dim(axis))
	}
	return index, true
}

func allIndices(subscripts []value) bool {
	return !slices.ContainsFunc(subscripts, func(x value) bool { return x.kind == arrayKind || x.kind == tupleKind })
}

// ranges resolves indices and slices.
func (s site) ranges(a *gpu.Array, subscripts []value) []graph.Range {
	ranges := make([]graph.Range, len(subscripts))
	for axis, x := range subscripts {
		ranges[axis] = s.axisRange(x, a.Dim(axis))
	}
	return ranges
}

func (s site) axisRange(x value, length int) graph.Range {
	if x.kind == tupleKind {
		return s.span(x, length)
	}
	return graph.Range{Start: s.position(x, length), Count: 1, Step: 1, Drop: true}
}

// position resolves an index, which counts from the end if it is negative.
func (s site) position(x value, length int) int {
	i := s.whole("an index", x)
	if i < -length || i >= length {
		s.fail("index %d is outside length %d", i, length)
	}
	if i < 0 {
		return i + length
	}
	return i
}

// span resolves a slice.
func (s site) span(slice value, length int) graph.Range {
	parts, step := slice.tuple(), 1
	if parts[2].kind != nothingKind {
		if step = s.whole("the step of a slice", parts[2]); step == 0 {
			s.fail("the step of a slice cannot be 0")
		}
	}
	var start, count int
	if step > 0 {
		start = s.bound(parts[0], length, 0)
		count = (s.bound(parts[1], length, length) - start + step - 1) / step
	} else {
		start = min(s.bound(parts[0], length, length), length-1)
		count = (start - s.bound(parts[1], length, -1) - step - 1) / -step
	}
	switch {
	case count <= 0:
		return graph.Range{Step: 1}
	case count == 1:
		step = 1 // a huge step would overflow a stride
	}
	return graph.Range{Start: start, Count: count, Step: step}
}

func (s site) bound(x value, length, ifLeftOut int) int {
	if x.kind == nothingKind {
		return ifLeftOut
	}
	i := s.whole("a slice bound", x)
	if i < -length || i > length {
		s.fail("slice bound %d is outside length %d; bounds are not clamped", i, length)
	}
	if i < 0 {
		return i + length
	}
	return i
}
