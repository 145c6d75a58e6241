package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the lists and the arrays that begin inside a loop, and grow there. Such a list must hold numbers of one
// kind, or arrays of one shape, and is kept as an array with a row for each item. Both grow in place, in scratch memory.

// extends lowers a statement that appends to a variable which the nest holds. It reports false for any other.
func (f *function) extends(a appending) bool {
	if f.Domain != nil {
		return false
	}
	v, vs := f.variable(a.name), f.pass.variables
	if !v.written || (f.isStd() && !v.needsSlot) { // in std, most stay expressions
		return false
	}
	if form := v.state.form; form != nil && form.Kind == value.ListKind && vs.frozen[v] > 0 && !v.grows {
		v.grows = true
		panic(restart{})
	}
	if v.state.form != nil {
		return false
	}
	old := vs.read(v)
	switch s := v.state.slot; {
	case s == nil || s.storage != inScratch || v.aliased != nil || v.resizes:
		return false
	case old.Rows != nil && a.suits(0):
		vs.extend(v, old.Rows, f.asRow(v, old.Rows, f.operand(a.item)))
	case old.Array != nil && s.ones&1 == 0 && a.suits(old.Array.Rank()) && !v.isPromoted:
		item := f.operand(a.item)
		if !f.keepsType(old.Array.Type, item) {
			v.isPromoted = true
			panic(restart{})
		}
		vs.extend(v, old.Array, f.asBlock(a, item, old.Array.Type, old.Array.Rank()))
	default:
		return false
	}
	return true
}

// asRow gives an item as a block of one row. The first that is lowered decides what an empty list is a list of.
func (f *function) asRow(list *variable, rows *emit.Array, item emit.Operand) *emit.Array {
	row := f.pass.variables.stackedRows([]emit.Operand{item})
	if list.item.rank == 0 {
		list.item = slotKind{typ: row.Type, rank: row.Rank()}
		if rows.Type != row.Type || rows.Rank() != row.Rank() {
			panic(restart{})
		}
	}
	f.RefuseUnless(rows.Type == row.Type && rows.Rank() == row.Rank())
	return row
}

func (vs *variables) extend(v *variable, old, block *emit.Array) {
	s := v.state.slot
	dims := slices.Concat([]nest.Reg{vs.Op(ops.Add, old.Dims[0], block.Dims[0])}, block.Dims[1:])
	for axis, size := range old.Dims[1:] {
		isSame := vs.Op(ops.Equal, size, dims[1+axis])
		if s.isList { // an empty one takes any shape
			isSame = vs.Op(ops.Or, isSame, vs.Op(ops.Equal, old.Dims[0], vs.Int(0)))
		}
		vs.OnFailure("what is appended here differs in shape from what came before, and a kernel cannot hold that")
		vs.Guard(isSame)
	}
	vs.arrays.PlaceIn(s.buffer, dims) // for its guard; the array stays where it is
	longer := vs.arrays.Whole(s.buffer, old.View.Offset, dims, nil)
	vs.arrays.CopyInto(vs.arrays.Run(longer, 0, old.Dims[0], block.Dims[0], 1), block)
	for axis, size := range s.dims {
		if s.ones&(1<<axis) == 0 {
			vs.Set(size, dims[axis])
		}
	}
	vs.setState(v, state{slot: s})
	vs.cursor.noteAssigned(v)
}

// asRows gives a list that is assigned to a variable which grows as its rows.
func (vs *variables) asRows(v *variable, list emit.Operand) *emit.Array {
	if items := vs.outer.opened(list).Record.Items; len(items) > 0 {
		return vs.stackedRows(items)
	}
	kind := v.item
	if kind.rank == 0 {
		kind = slotKind{typ: ir.F64, rank: 1}
	}
	return vs.arrays.Filled(vs.Scalar(kind.typ, ir.Scalar{}), slices.Repeat([]nest.Reg{vs.Int(0)}, kind.rank))
}

func (vs *variables) stackedRows(items []emit.Operand) *emit.Array {
	vs.RefuseUnless(len(items) <= emit.LongestLiteral && emit.AreNumeric(items))
	t := vs.numbers.TypeOf(items[0])
	var numbers []*emit.Number
	for _, x := range items {
		vs.RefuseUnless(x.IsArray() == items[0].IsArray() && vs.numbers.TypeOf(x) == t && vs.Device.CheckType(t) == nil)
		numbers = append(numbers, x.Number)
	}
	if !items[0].IsArray() {
		return vs.arrays.VectorOf(t, numbers)
	}
	return vs.arrays.Stacked(items, 0)
}

// withoutRows gives the arguments of a built-in with an array in place of a list of rows, where that means the same.
func (f *function) withoutRows(b *builtin.Builtin, args []emit.Operand, keywords []string) []emit.Operand {
	for i, x := range args {
		if x.Rows == nil {
			continue
		}
		isVector := x.Rows.Rank() == 1
		f.RefuseUnless(b.Name == "len" || (b.OnNumbers && isVector) || (b.Name == "stack" && len(args)-len(keywords) == 1))
		args[i] = emit.Operand{Array: x.Rows}
		if b.Name != "len" {
			f.Guard(f.Op(ops.Greater, x.Rows.Dims[0], f.Int(0)))
		}
		if isVector && !f.Maps {
			args[i].Array = f.pass.arrays.Converted(x.Rows, f.pass.numbers.LiteralType(x.Rows.Type, false))
		}
	}
	return args
}

// indexRows gives an item, or a list for a slice.
func (f *function) indexRows(rows *emit.Array, subscripts []emit.Operand) emit.Operand {
	f.RefuseUnless(len(subscripts) == 1 && (subscripts[0].Number != nil || subscripts[0].Parts != nil))
	x := f.pass.subscripts.Index(rows, subscripts)
	if subscripts[0].Parts != nil {
		return emit.Operand{Rows: x.Array}
	}
	return x
}
