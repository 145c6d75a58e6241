package value

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Table is named values, in order. It changes only while one variable alone refers to it; see Own.
type Table struct {
	Names []string
	container
	IsReport bool       // it is made to be read, so it is shown as rows in a script too
	IsZip    bool       // see Zip
	Cover    *gpu.Cover // of a reduction in the library, whose arrays are among the values

	// Each is made on first use.
	index    map[string]int
	nameList *List
}

// Add appends a column to a table that is not yet a value.
func (t *Table) Add(name string, x Value) {
	if t.index != nil && t.Find(name) < 0 {
		t.index[name] = len(t.Names)
	}
	t.Names, t.nameList = append(t.Names, name), nil
	t.add(x)
}

// Rows counts them. It reports false unless all columns are arrays or lists of one length.
func (t *Table) Rows() (rows int, ok bool) {
	for i, column := range t.Values {
		length, ok := column.Length()
		if !ok || i > 0 && length != rows {
			return 0, false
		}
		rows = length
	}
	return rows, true
}

// Length is that of a list, of a column, or of an array's first axis.
func (x Value) Length() (length int, ok bool) {
	switch x.Kind {
	case ArrayKind:
		return x.Array().Dim(0), true
	case ListKind:
		return x.List().Len(), true
	}
	return int(x.Re), x.Kind == UnreadableKind
}

// NameList gives the names as a list.
func (t *Table) NameList() *List {
	if t.nameList == nil {
		t.nameList = NewFileList(t.Names).Pinned()
	}
	return t.nameList
}

// Find gives the number of a column, or -1.
func (t *Table) Find(name string) int {
	const fewColumns = 8 // are quicker to look through than to index
	if t.index == nil && len(t.Names) <= fewColumns {
		return slices.Index(t.Names, name)
	}
	if t.index == nil {
		t.index = make(map[string]int, len(t.Names))
		for i, name := range slices.Backward(t.Names) { // of equal names, the first wins
			t.index[name] = i
		}
	}
	if i, found := t.index[name]; found {
		return i
	}
	return -1
}

// Column gives a column by name.
func (t *Table) Column(at fault.Site, name string) Value { return t.take(at, t.Place(at, name)) }

// Place is Find for a column that must be there.
func (t *Table) Place(at fault.Site, name string) int {
	i := t.Find(name)
	if i < 0 {
		hint := fault.Suggest(name, t.Names)
		if hint == "" && len(t.Names) > 0 {
			hint = "; it has " + abridge(t.Names) + fault.TableHint(name)
		}
		at.Fail("the table has nothing called %q%s", name, hint)
	}
	return i
}

// chosen gives a table of some columns, in the order of their names.
func (t *Table) chosen(at fault.Site, names []string) *Table {
	some := &Table{}
	for _, name := range names {
		if some.Find(name) >= 0 {
			at.Fail("the column %q is chosen twice", name)
		}
		some.Add(name, t.Values[t.Place(at, name)])
	}
	return some
}

// FunctionField gives the function that a table holds under that name, or nil.
func (x Value) FunctionField(name string) *Function {
	if x.Kind == TableKind && x.HoldsFunction() {
		if i := x.Table().Find(name); i >= 0 && x.Table().Values[i].Kind == FunctionKind {
			return x.Table().Values[i].Function()
		}
	}
	return nil
}

// Unreadable stands for a column of a file that should be numbers. It keeps its length in Re,
// and the error that names its first other cell.
func Unreadable(rows int, why error) Value {
	return Value{Kind: UnreadableKind, Re: float64(rows), ref: unsafe.Pointer(&why)}
}

// NotNumbers says why a column is unreadable.
func (x Value) NotNumbers() error { return *(*error)(x.pointer(UnreadableKind)) }

func (t *Table) take(at fault.Site, i int) Value {
	if x := t.Values[i]; x.Kind == UnreadableKind {
		at.Check(x.NotNumbers())
	}
	return t.Values[i]
}

// abridge joins names, leaving out those past what a message has room for.
func abridge(names []string) string {
	const most = 30
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}

// indexTable gives a column by name or number, or a table of some rows or some columns.
func indexTable(dev *graph.Device, at fault.Site, t *Table, s Value) Value {
	switch {
	case s.Kind == TupleKind || s.Kind == ArrayKind:
	case s.Kind == StringKind:
		return t.Column(at, s.Text())
	case s.IsText():
		return OfTable(t.chosen(at, s.List().Strings(at)))
	default:
		return t.take(at, position(at, s, len(t.Values)))
	}
	rows := &Table{}
	for i, column := range t.Values {
		switch column.Kind {
		case ArrayKind, ListKind:
			column = Index(dev, at, column, []Value{s})
		case UnreadableKind:
			// A constant array takes no memory, and lets the usual rules check and count the rows.
			standIn, err := gpu.Full(dev, ir.Bool, []int{int(column.Re)}, graph.Number{Type: ir.Bool})
			at.Check(err)
			column.Re = float64(Index(dev, at, OfArray(standIn), []Value{s}).Array().Dim(0))
		default:
			at.Fail("this table has no rows: %s is %s", t.Names[i], column.Describe())
		}
		rows.Add(t.Names[i], column)
	}
	return OfTable(rows)
}

// TableOf takes over both slices.
func TableOf(names []string, values []Value) *Table {
	t := &Table{Names: names, container: container{Values: values}}
	for _, x := range values {
		t.account(x)
	}
	return t
}
