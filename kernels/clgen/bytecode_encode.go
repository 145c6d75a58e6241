package clgen

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Encoded is a program as bytecode.
type Encoded struct {
	Code      []int64
	Words     [argumentWords]int64 // of the latest launch
	program   *ir.Program
	arguments *Arguments
}

// Pack fills Words with the launch that the program's Arguments hold. It gives the units of work, as those do.
func (e *Encoded) Pack(l *ir.Launch) (units int64) {
	copy(e.Words[:], e.arguments.Words)
	e.Words[wordKept], e.Words[wordCombined] = e.program.Extent(l)
	if !e.program.Reduces() {
		return e.Words[wordKept]
	}
	e.Words[wordIdentity] = int64(l.Scalars[len(l.Scalars)-1][0])
	return e.Words[wordKept] * l.Parts
}

// StartAt is as for Arguments.
func (e *Encoded) StartAt(unit int64) { e.Words[wordFirst] = unit }

type encoder struct {
	*Bytecode
	Encoded
	registers []int64 // of each instruction
	busy      [bytecodeRegisters]bool
	failed    bool
}

// Encode gives nil for a program that the bytecode kernel cannot run.
func (b *Bytecode) Encode(p *ir.Program, arguments *Arguments) *Encoded {
	e := encoder{Bytecode: b, Encoded: Encoded{Code: make([]int64, headLength), program: p, arguments: arguments}, registers: make([]int64, len(p.Instrs))}
	lastUse := p.LastUses()
	for i := range p.Instrs {
		in := &p.Instrs[i]
		register := slices.Index(e.busy[1:], false) + 1 // register 0 takes what a store leaves behind
		e.registers[i], e.busy[register], e.failed = 2*int64(register), true, e.failed || register == 0
		e.instruction(in, e.registers[i])
		for _, arg := range in.Operands() {
			e.busy[e.registers[arg]/2] = lastUse[arg] > i
		}
	}
	for i, out := range p.Outputs {
		t := p.OutputType(i)
		switch p.Sink {
		case ir.Store:
			e.access(codeStore, t, out.View, e.registers[out.Value]<<24)
		case ir.Scatter:
			e.access(codeScatter, t, out.View, e.registers[out.Value]<<24|e.registers[p.At]<<32)
		default:
			e.Code[headCombiner], e.Code[headResult], e.Code[headSize] = e.opcode(computation{ir.Apply, p.Combine, t, t}), e.registers[out.Value], int64(t.Size())
			e.failed = e.failed || t.IsComplex()
		}
	}
	e.Code[headRank], e.Code[headSink], e.Code[headEnd] = int64(p.Rank), int64(p.Sink), int64(len(e.Code))
	if e.failed || len(p.Views) > BytecodeViews || len(arguments.Words) > wordIdentity {
		return nil
	}
	return &e.Encoded
}

func (e *encoder) opcode(c computation) int64 {
	i := slices.Index(e.computations, c)
	e.failed = e.failed || i < 0
	return firstComputed + int64(i)
}

func (e *encoder) access(opcode int64, t ir.Type, view uint16, registers int64) {
	e.Code = append(e.Code, opcode|registers|int64(t.Size())<<40|int64(viewWord(e.program, view))<<48|int64(view)<<56)
}

func (e *encoder) instruction(in *ir.Instr, to int64) {
	code := to << 16
	for j, arg := range in.Operands() {
		code |= e.registers[arg] << (24 + 8*j)
	}
	switch in.Kind {
	case ir.Load:
		e.access(codeLoad, in.Type, in.View, code)
	case ir.Index:
		e.access(codeIndex, in.Type, in.View, code)
	case ir.Gather:
		e.access(codeGather, in.Type, in.View, code|e.registers[in.Args[0]]<<32)
	case ir.Uniform:
		e.access(codeIndex, in.Type, in.View, code)
		e.Code = append(e.Code, e.opcode(computation{kind: ir.Uniform, to: in.Type})|code|to<<24|int64(e.arguments.starts[in.Scalar])<<48)
	case ir.Constant:
		e.Code = append(e.Code, codeNumber|code|int64(e.arguments.starts[in.Scalar])<<48)
	case ir.Convert:
		e.Code = append(e.Code, e.opcode(computation{kind: ir.Convert, from: e.program.Instrs[in.Args[0]].Type, to: in.Type})|code)
	default:
		e.Code = append(e.Code, e.opcode(computation{ir.Apply, in.Op, ops.WorkingType(e.program, in), in.Type})|code)
	}
}
