package value

import (
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
)

// Part picks part of a value: by subscripts, or a run of elements in row-major order.
type Part struct {
	At         fault.Site
	Subscripts []Value
	Run        *graph.Range
}

// Read gives that part of a value.
func (p *Part) Read(dev *graph.Device, x Value) Value {
	if p.Run == nil {
		return Index(dev, p.At, x, p.Subscripts)
	}
	flat, err := x.Array().Reshape(x.Array().Size())
	p.At.Check(err)
	run, err := flat.Slice(graph.Range{Start: p.Run.Start, Count: p.Run.Count, Step: 1})
	p.At.Check(err)
	return OfArray(run)
}

// Write gives the container with x in that part, and moves the caller's reference to it. See graph.Array.Set.
func (p *Part) Write(container, x Value, since graph.Checkpoint) Value {
	switch {
	case p.PicksItem(container):
		Update(&container, []Part{*p}, func(item *Value) { Store(item, x) })
		return container
	case container.Kind == TableKind:
		p.At.Fail("a table is written one column at a time, as in t.x = v or t.x[rows] = 0")
	case container.Kind == ListKind:
		return p.writeItems(container, x)
	case container.Kind == SparseKind:
		p.At.Fail("part of a sparse matrix cannot be written; add another to it, as in a + sparse(i, j, v, a.shape)")
	case container.Kind == StringKind:
		p.At.Fail("part of a string cannot be written; make a new one, as in s = s[:2] + \"x\" + s[3:]")
	case container.Kind != ArrayKind:
		p.At.Fail("%s cannot be indexed", container.Describe())
	case !x.IsNumeric():
		p.At.Fail("an array holds numbers, not %s", x.Describe())
	}
	var err error
	a, node := container.Array(), container.Array()
	switch i, single := ElementIndex(p.At, a, p.Subscripts); {
	case p.Run != nil:
		node, err = node.SetFlat(p.Run.Start, p.Run.Count, x.Operand(), since)
	case single && x.Kind == ArrayKind:
		p.At.Fail("one element takes a number, not %s", x.Describe())
	case single:
		node, err = node.SetElement(i, x.Operand().Number, since)
	case CountArrays(p.Subscripts) > 0:
		return OfArray(writeSelection(p.At, a, p.Subscripts, x, since))
	default:
		node, err = node.Set(RangesOf(p.At, a, p.Subscripts), x.Operand(), since)
	}
	p.At.Check(err)
	return OfArray(node)
}
