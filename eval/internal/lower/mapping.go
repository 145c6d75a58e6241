package lower

import (
	"strconv"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// mapRoot lowers a function for each element of some arrays. The entry's Array is a table of the function and its
// arguments, named by their numbers.
func (p *pass) mapRoot() {
	p.beginKernel()
	table := p.outer.sourceValue()
	fields := make([]emit.Operand, len(table.Other.Table().Values))
	var dims []nest.Reg
	for i := range fields {
		fields[i] = p.outer.field(table, strconv.Itoa(i))
		if fields[i].Array != nil {
			p.Nest.Buffers[fields[i].Array.View.Buffer.Index].Name = "argument " + strconv.Itoa(i)
			dims = p.arrays.Broadcast(dims, fields[i].Array.Dims)
		}
	}
	args, kinds := fields[1:], []ops.Operand{}
	p.Loop(nest.Independent, p.program.From, p.program.To, func(root *nest.Stmt) {
		root.Exit = p.guards.exit()
		p.streams.beginItem(root.Dst)
		p.program.Elements = make([]nest.Reg, len(args))
		for i, x := range args {
			if x.Array != nil {
				p.program.Elements[i], kinds = p.arrays.ElementAt(p.arrays.Stretched(x.Array, dims), root.Dst), append(kinds, ops.Operand{Type: x.Array.Type})
				args[i] = emit.Operand{Number: p.numbers.ElementNumber(p.program.Elements[i])}
			}
		}
		result := p.top.inline(fields[0], p.root.Node, args, nil)
		if result.Parts == nil {
			result.Parts = []emit.Operand{result}
		}
		for _, x := range result.Parts {
			p.storeResult(x, max(ops.Join(kinds, p.DefaultFloat).Real(), ir.I64), root.Dst, p.Size(dims))
		}
	})
}

// storeResult gives a plain number the precision of the arguments, as arithmetic on them would.
func (p *pass) storeResult(x emit.Operand, precision ir.Type, position, size nest.Reg) {
	if x.Number == nil {
		p.Refuse("map needs a function that returns numbers, and %s does not", p.root.Node.Text)
	}
	t := p.Type(x.Number.Value)
	if precision == ir.I64 {
		precision = p.DefaultFloat
	}
	switch {
	case x.Number.Typed || t == ir.Bool:
	case t.IsComplex():
		t = precision.Complex()
	default:
		t = precision
	}
	if err := p.Device.CheckType(t); err != nil {
		p.Refuse("%v", err)
	}
	index := p.arrays.NewScratch(t, "result").Index
	buffer := &p.Nest.Buffers[index]
	buffer.Sizes, buffer.Shared, buffer.Kept, p.program.Mapped = []nest.Reg{size}, true, true, append(p.program.Mapped, index)
	p.Store(index, position, p.Convert(x.Number.Value, t))
}
