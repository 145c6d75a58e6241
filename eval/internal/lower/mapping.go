package lower

import (
	"strconv"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// mapRoot lowers a function for each element of some arrays. The entry's Array is a table of the function and its
// arguments, named by their numbers.
func (p *pass) mapRoot() {
	p.beginKernel()
	table := p.outer.sourceValue()
	fields := make([]operand, len(table.other.Table().Values))
	var dims []nest.Reg
	for i := range fields {
		fields[i] = p.outer.field(table, strconv.Itoa(i))
		if fields[i].array != nil {
			p.Nest.Buffers[fields[i].array.view.buffer.index].Name = "argument " + strconv.Itoa(i)
			dims = p.arrays.broadcast(dims, fields[i].array.dims)
		}
	}
	args, kinds := fields[1:], []ops.Operand{}
	p.Loop(nest.Independent, p.program.From, p.program.To, func(root *nest.Stmt) {
		root.Exit = p.guards.exit()
		p.streams.beginItem(root.Dst)
		p.program.Elements = make([]nest.Reg, len(args))
		for i, x := range args {
			if x.array != nil {
				p.program.Elements[i], kinds = p.arrays.elementAt(p.arrays.stretched(x.array, dims), root.Dst), append(kinds, ops.Operand{Type: x.array.typ})
				args[i] = operand{number: p.numbers.elementNumber(p.program.Elements[i])}
			}
		}
		result := p.top.inline(fields[0], p.root.Node, args, nil)
		if result.parts == nil {
			result.parts = []operand{result}
		}
		for _, x := range result.parts {
			p.storeResult(x, max(ops.Join(kinds, p.defaultFloat).Real(), ir.I64), root.Dst, p.size(dims))
		}
	})
}

// elementAt gives the element with a row-major number.
func (e *Arrays) elementAt(a *array, number nest.Reg) nest.Reg {
	if a.flat != nil {
		return a.flat(number)
	}
	return a.at(e.coordinates(number, a.dims))
}

func (e *Builder) coordinates(number nest.Reg, dims []nest.Reg) []nest.Reg {
	index := make([]nest.Reg, len(dims))
	for axis := len(dims) - 1; axis > 0; axis-- {
		above := e.Op(ops.FloorDiv, number, dims[axis])
		index[axis], number = e.Op(ops.Sub, number, e.Op(ops.Mul, above, dims[axis])), above
	}
	index[0] = number
	return index
}

// storeResult gives a plain number the precision of the arguments, as arithmetic on them would.
func (p *pass) storeResult(x operand, precision ir.Type, position, size nest.Reg) {
	if x.number == nil {
		p.refuse("map needs a function that returns numbers, and %s does not", p.root.Node.Text)
	}
	t := p.Type(x.number.value)
	if precision == ir.I64 {
		precision = p.defaultFloat
	}
	switch {
	case x.number.typed || t == ir.Bool:
	case t.IsComplex():
		t = precision.Complex()
	default:
		t = precision
	}
	if err := p.graph.CheckType(t); err != nil {
		p.refuse("%v", err)
	}
	index := p.arrays.newScratch(t, "result").index
	buffer := &p.Nest.Buffers[index]
	buffer.Sizes, buffer.Shared, buffer.Kept, p.program.Mapped = []nest.Reg{size}, true, true, append(p.program.Mapped, index)
	p.Store(index, position, p.Convert(x.number.value, t))
}
