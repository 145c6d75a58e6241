package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
)

// reader is value.Index or value.DeferIndex.
type reader func(*graph.Device, fault.Site, value.Value, []value.Value) value.Value

func (in *Interpreter) index(at fault.Site, x value.Value, subscripts []value.Value, read reader) value.Value {
	if in.tracer.Active() {
		return in.tracer.Read(x, &value.Part{At: at, Subscripts: subscripts})
	}
	return read(in.context.Device, at, x, subscripts)
}

func (c *compiler) index(n *lang.Node, read reader) expression {
	in, at, operands := c.in, c.site(n), c.operands(n.Kids)
	base, subscripts := operands[0], operands[1:]
	return func(f *value.Frame) value.Value {
		x := base(f)
		values := in.run.push(subscripts, f)
		x = in.index(at, x, values, read)
		in.run.pop(values)
		return x
	}
}

func (c *compiler) field(n *lang.Node) expression {
	c.noteMember(n)
	at, run, b := c.site(n), c.expression(n.Kids[0]), c.in.context.Library.Find(n.Text)
	return func(f *value.Frame) value.Value {
		x := run(f)
		if x.Kind == value.TableKind {
			return x.Table().Column(at, n.Text)
		}
		if b != nil && b.Method != builtin.NotMethod {
			at.Fail("a method needs parentheses: .%s()", n.Text)
		}
		hint := fault.ForeignHint(n.Text)
		if b != nil {
			hint = "; here, write " + b.Name + "(x)"
		}
		at.Fail("only a table has columns such as .%s, and this is %s%s", n.Text, x.Describe(), hint)
		return x
	}
}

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
	return func(f *value.Frame) value.Value {
		return in.tracer.ArrayOf(at, shape, evaluateAll(elements, f))
	}
}

func areRowsOfOneLength(nodes []*lang.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *lang.Node) bool {
		return n.Kind != lang.Array || len(n.Kids) != len(nodes[0].Kids)
	})
}
