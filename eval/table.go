package eval

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/lang"
)

// table is named values, in order. It does not change once it is a value.
type table struct {
	names  []string
	values []value
}

func (t *table) add(name string, x value) {
	t.names, t.values = append(t.names, name), append(t.values, x)
}

func (t *table) column(at site, name string) value {
	i := slices.Index(t.names, name)
	if i < 0 {
		hint := suggest(name, t.names)
		if hint == "" {
			hint = "; it has " + abridge(t.names)
		}
		at.fail("the table has nothing called %q%s", name, hint)
	}
	return t.take(at, i)
}

// textColumn stands for a column of a file that is not all numbers. It keeps its length in re,
// and the error that names its first other cell.
func textColumn(rows int, why error) value {
	return value{kind: textColumnKind, re: float64(rows), ref: unsafe.Pointer(&why)}
}

func (t *table) take(at site, i int) value {
	if x := t.values[i]; x.kind == textColumnKind {
		at.check(*(*error)(x.ref))
	}
	return t.values[i]
}

// abridge joins names, leaving out those past what a message has room for.
func abridge(names []string) string {
	const most = 30
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}

func (c *compiler) field(n *lang.Node) expression {
	at, run, b := c.site(n), c.expression(n.Kids[0]), c.in.library.find(n.Text)
	return func(f *frame) value {
		x := run(f)
		if x.kind == tableKind {
			return x.table().column(at, n.Text)
		}
		if b != nil && b.method != notMethod {
			at.fail("a method needs parentheses: .%s()", n.Text)
		}
		at.fail("only a table has columns such as .%s, and this is %s", n.Text, x.describe())
		return x
	}
}

// indexTable gives a column by name or number, or a table of some rows.
func (in *Interpreter) indexTable(at site, t *table, s value) value {
	switch s.kind {
	case tupleKind, arrayKind:
	case stringKind:
		return t.column(at, s.text())
	default:
		return t.take(at, at.position(s, len(t.values)))
	}
	rows := &table{}
	for i, column := range t.values {
		switch column.kind {
		case arrayKind, listKind:
			column = in.index(at, column, []value{s})
		case textColumnKind:
			// A constant array takes no memory, and lets the usual rules check and count the rows.
			standIn, err := in.dev.Full(ir.Bool, []int{int(column.re)}, gpu.Number{Type: ir.Bool})
			at.check(err)
			column.re = float64(in.index(at, arrayValue(standIn), []value{s}).array().Dim(0))
		default:
			at.fail("this table has no rows: %s is %s", t.names[i], column.describe())
		}
		rows.add(t.names[i], column)
	}
	return tableValue(rows)
}

func (in *Interpreter) indexList(at site, list []string, s value) value {
	var picked []string
	switch s.kind {
	case tupleKind:
		r := at.span(s, len(list))
		for i := range r.Count {
			picked = append(picked, list[r.Start+i*r.Step])
		}
	case arrayKind:
		picked = in.pickStrings(at, list, s)
	default:
		return text(list[at.position(s, len(list))])
	}
	return listValue(picked)
}

// pickStrings indexes a list by a mask or by indices. The strings are on the host, so these are fetched.
func (in *Interpreter) pickStrings(at site, list []string, selector value) []string {
	var picked []string
	i := 0
	for item := range in.items(at, selector) {
		switch {
		case item.kind != boolKind:
			picked = append(picked, list[at.position(item, len(list))])
		case selector.array().Size() != len(list):
			at.fail("the mask has length %d, and the list %d", selector.array().Size(), len(list))
		case item.re != 0:
			picked = append(picked, list[i])
		}
		i++
	}
	return picked
}
