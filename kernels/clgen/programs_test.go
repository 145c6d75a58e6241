package clgen

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func gpu() Target       { return Target{Lanes: 4, Group: 256, GPU: true} }
func processor() Target { return Target{Lanes: 8, Group: 1} }

func generator(target Target) *Generator { return NewGenerator(ops.NewTable(), target) }

// program is a shorthand for writing an ir.Program. Its methods give the number of the instruction that they add.
type program struct {
	ir.Program
	table *ops.Table
}

func build(rank int, write func(p *program)) *ir.Program {
	p := &program{ir.Program{Rank: rank}, ops.NewTable()}
	write(p)
	return &p.Program
}

// applying is y = f(x).
func applying(f string, t ir.Type) *ir.Program {
	return build(1, func(p *program) { p.store(p.apply(f, p.load(t, ir.Dense))) })
}

// scaled is y = x * number.
func scaled(t ir.Type) *ir.Program {
	return build(1, func(p *program) { p.store(p.apply("mul", p.load(t, ir.Dense), p.number(t))) })
}

func (p *program) add(in ir.Instr, args ...uint16) uint16 {
	in.Arity = uint8(copy(in.Args[:], args))
	p.Instrs = append(p.Instrs, in)
	return uint16(len(p.Instrs) - 1)
}

func (p *program) view(access ir.Access) uint16 {
	p.Views = append(p.Views, access)
	return uint16(len(p.Views) - 1)
}

func (p *program) scalar() uint16 {
	p.Scalars++
	return uint16(p.Scalars - 1)
}

func (p *program) load(t ir.Type, access ir.Access) uint16 {
	return p.add(ir.Instr{Kind: ir.Load, Type: t, View: p.view(access)})
}

func (p *program) number(t ir.Type) uint16 {
	return p.add(ir.Instr{Kind: ir.Constant, Type: t, Scalar: p.scalar()})
}

func (p *program) random(t ir.Type) uint16 {
	return p.add(ir.Instr{Kind: ir.Uniform, Type: t, View: p.view(ir.Dense), Scalar: p.scalar()})
}

func (p *program) apply(name string, args ...uint16) uint16 {
	op := p.table.Op(name)
	return p.add(ir.Instr{Kind: ir.Apply, Op: op.ID, Type: op.ResultType(p.Instrs[args[len(args)-1]].Type)}, args...)
}

func (p *program) store(value uint16) {
	p.Outputs = append(p.Outputs, ir.Output{Value: value, View: p.view(ir.Dense)})
}

func (p *program) reduce(sink ir.Sink, name string, value uint16) {
	p.Sink, p.Combine = sink, p.table.Op(name).ID
	p.scalar() // the identity
	p.store(value)
}
