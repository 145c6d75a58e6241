package lower

import (
	"strconv"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// mapRoot lowers a function for each element of some arrays. The entry's Array is a table of the function and its
// arguments, named by their numbers.
func (l *lowerer) mapRoot() {
	l.beginKernel()
	table := l.sourceValue()
	fields := make([]operand, len(table.other.Table().Values))
	var dims []nest.Reg
	for i := range fields {
		fields[i] = l.field(table, strconv.Itoa(i))
		if fields[i].array != nil {
			l.Builder.Nest.Buffers[fields[i].array.view.buffer.index].Name = "argument " + strconv.Itoa(i)
			dims = l.broadcast(dims, fields[i].array.dims)
		}
	}
	args, kinds := fields[1:], []ops.Operand{}
	l.Loop(nest.Independent, l.From, l.To, func(root *nest.Stmt) {
		root.Exit = l.exit()
		l.beginItem(root.Dst)
		l.Elements = make([]nest.Reg, len(args))
		for i, x := range args {
			if x.array != nil {
				l.Elements[i], kinds = l.elementAt(l.stretched(x.array, dims), root.Dst), append(kinds, ops.Operand{Type: x.array.typ})
				args[i] = operand{number: l.elementNumber(l.Elements[i])}
			}
		}
		result := l.inline(fields[0], l.loop.Node, args, nil)
		if result.parts == nil {
			result.parts = []operand{result}
		}
		for _, x := range result.parts {
			l.storeResult(x, max(ops.Join(kinds, l.defaultFloat).Real(), ir.I64), root.Dst, l.size(dims))
		}
	})
}

// elementAt gives the element with a row-major number.
func (l *lowerer) elementAt(a *array, number nest.Reg) nest.Reg {
	if a.flat != nil {
		return a.flat(number)
	}
	return a.at(l.coordinates(number, a.dims))
}

func (l *lowerer) coordinates(number nest.Reg, dims []nest.Reg) []nest.Reg {
	index := make([]nest.Reg, len(dims))
	for axis := len(dims) - 1; axis > 0; axis-- {
		above := l.Op(ops.FloorDiv, number, dims[axis])
		index[axis], number = l.Op(ops.Sub, number, l.Op(ops.Mul, above, dims[axis])), above
	}
	index[0] = number
	return index
}

// storeResult gives a plain number the precision of the arguments, as arithmetic on them would.
func (l *lowerer) storeResult(x operand, precision ir.Type, position, size nest.Reg) {
	if x.number == nil {
		l.refuse("map needs a function that returns numbers, and %s does not", l.loop.Node.Text)
	}
	t := l.Type(x.number.value)
	if precision == ir.I64 {
		precision = l.defaultFloat
	}
	switch {
	case x.number.typed || t == ir.Bool:
	case t.IsComplex():
		t = precision.Complex()
	default:
		t = precision
	}
	if err := l.Device().CheckType(t); err != nil {
		l.refuse("%v", err)
	}
	index := l.newScratch(t, "result").index
	buffer := &l.Builder.Nest.Buffers[index]
	buffer.Sizes, buffer.Shared, buffer.Kept, l.Mapped = []nest.Reg{size}, true, true, append(l.Mapped, index)
	l.Store(index, position, l.Convert(x.number.value, t))
}
