package cpu

import (
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/ops"
)

// applying is the program that stores one operation on dense operands, and the shape of a long row for it.
func applying(op *ops.Op, t ir.Type) (*ir.Program, *Shape) {
	p, apply := &ir.Program{Rank: 1}, ir.Instr{Kind: ir.Apply, Type: op.ResultType(t), Op: op.ID, Arity: uint8(len(op.Params))}
	shape := &Shape{Columns: 1 << 10, Rows: 1, Strides: []int64{1}}
	for i := range uint16(len(op.Params)) {
		p.Instrs, apply.Args[i] = append(p.Instrs, ir.Instr{Kind: ir.Load, Type: op.OperandType(int(i), t), View: i}), i
		shape.Strides = append(shape.Strides, 1)
	}
	p.Views, p.Outputs = make([]ir.Access, len(shape.Strides)), []ir.Output{{Value: uint16(len(p.Instrs)), View: uint16(len(p.Instrs))}}
	p.Instrs = append(p.Instrs, apply)
	return p, shape
}

func BenchmarkCompile(b *testing.B) {
	table := ops.NewTable()
	for _, name := range []string{"add", "exp", "sin", "pow"} {
		p, shape := applying(table.Op(name), ir.F64)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				NewFused(p, table, machine.Host()).Routine(shape)
			}
		})
	}
}

// BenchmarkRows times every row of the table on one core, with its operands in the cache.
func BenchmarkRows(b *testing.B) {
	table := ops.NewTable()
	for _, op := range table.Ops() {
		for t := range ir.Type(ir.TypeCount) {
			if !op.Has(t) {
				continue
			}
			b.Run(op.Name+"/"+t.String(), func(b *testing.B) {
				p, shape := applying(&op, t)
				f, frame, arrays := NewFused(p, table, machine.Host()), new(machine.Frame), make([][]byte, len(p.Views))
				words, routine := frame.Words(f.ScalarWord(0)), f.Routine(shape)
				for v := range arrays {
					for i := range shape.Columns {
						x := ir.NewScalar(p.Instrs[v].Type, complex(0.05+float64(i*37%1024)/700, 0.3))
						arrays[v] = append(arrays[v], x.Bytes(p.Instrs[v].Type)...)
					}
					words[0], words[f.ViewWord(v)] = shape.Columns, machine.Address(frame, arrays[v])
				}
				for b.Loop() {
					routine.Run(frame)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(arrays[0])/p.Instrs[0].Type.Size()), "ns/element")
			})
		}
	}
}
