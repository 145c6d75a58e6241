package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

// The bytecode kernel runs common programs of one float type at once, while their own kernels are
// being built. It calls the same functions in the same loops, so it gives the same bits.
// An instruction is one word: a byte each for its opcode, its result register, three operand
// registers and a buffer, then the index of its argument word.
const (
	// bytecodeBuffers is how many buffers the kernel takes, after its words.
	bytecodeBuffers = 12
	// BytecodeWords is the size of its words: the program's arguments, then its code.
	BytecodeWords = codeStart + 512

	codeStart         = 128
	bytecodeRegisters = 16
)

// Opcodes below firstSpecial are rows of the table.
const (
	firstSpecial = 240 + iota
	codeLoad
	codeLoadBool
	codeLoadOne // the same element for all, such as a number that has stayed on the device
	codeNumber
	codeNumberBool
	codeIndex
	codeFromBool
	codeCopy
	codeStore
	codeStoreBool
	codeEnd
)

// BytecodeVariant names one of the bytecode kernels.
type BytecodeVariant struct {
	Type ir.Type
	Sums bool // it adds up its result, where the other stores its results
}

// Bytecode gives the source of a bytecode kernel.
func (g *Generator) Bytecode(variant BytecodeVariant) string {
	p, t := &ir.Program{Rank: 1}, variant.Type
	if variant.Sums {
		p.Sink, p.Combine = ir.ReduceInner, g.table.Row(ops.Add).ID
	}
	s := g.skeleton(p)
	var parameters, choice strings.Builder
	for b := range bytecodeBuffers {
		fmt.Fprintf(&parameters, ", global %s *b%d", s.scalarType(t), b)
		fmt.Fprintf(&choice, "(slot) == %d ? b%[1]d : ", b)
	}
	s.line("#define BUFFER(slot) (" + choice.String() + "b0)")
	s.line(fmt.Sprintf("kernel void %s(constant long *w%s) {", KernelName, parameters.String()))
	if variant.Sums {
		r := reduction{t, fmt.Sprintf("(%s)(0)", s.vectorType(t)), buffer(bytecodeBuffers - 1)}
		s.innerLoop(r, func() string {
			s.interpreter(variant)
			return "result"
		})
	} else {
		s.mapLoop(func() { s.interpreter(variant) })
	}
	s.line("}")
	return s.source()
}

// interpreter keeps a bool in a register as the bits of a mask.
func (s *skeleton) interpreter(variant BytecodeVariant) {
	t := variant.Type
	generic := func(text string) string { return s.specialise(text, t) }
	asBool := func(x string) string { return generic("to_boolv(as_maskv(" + x + "))") }
	fromBool := func(x string) string { return generic("as_realv(to_maskv(") + x + "))" }
	handle := func(opcode int, statement string) { s.line(fmt.Sprintf("case %d: %s; break;", opcode, statement)) }
	read := func(t ir.Type) string {
		return fmt.Sprintf("whole ? %s(%s, w[at] + column) : %s(%[2]s, w[at] + columns)",
			s.load(t), "(global "+s.memoryType(t)+" *)BUFFER(slot)", s.gather(t))
	}
	write := func(t ir.Type, x string) string {
		return fmt.Sprintf("if (whole) %s(%s, w[at] + column, %s); else %s(%[2]s, w[at] + columns, live, %[3]s)",
			s.store(t), "(global "+s.memoryType(t)+" *)BUFFER(slot)", x, s.scatter(t))
	}

	s.line(generic("realv result = 0;"))
	s.lanes()
	s.line(generic(fmt.Sprintf("realv registers[%d];", bytecodeRegisters)))
	s.line(fmt.Sprintf("for (int pc = %d; (uchar)w[pc] != %d; pc++) {", codeStart, codeEnd))
	s.line("long code = w[pc];")
	s.line("int slot = (uchar)(code >> 40), at = code >> 48;")
	s.line("#define OPERAND(i) registers[(uchar)(code >> (16 + 8 * (i)))]")
	s.line("switch ((uchar)code) {")
	handle(codeLoad, "result = "+read(t))
	handle(codeLoadBool, "result = "+fromBool(read(ir.Bool)))
	handle(codeLoadOne, generic("result = (realv)(")+"(BUFFER(slot))[w[at]])")
	handle(codeNumber, "result = "+s.number(t, "at"))
	handle(codeNumberBool, "result = "+fromBool(s.number(ir.Bool, "at")))
	handle(codeIndex, "result = "+s.convert("w[at] + columns", ir.I64, t))
	handle(codeFromBool, "result = "+s.convert(asBool("OPERAND(0)"), ir.Bool, t))
	if !variant.Sums {
		handle(codeCopy, "result = OPERAND(0)")
		handle(codeStore, write(t, "OPERAND(0)"))
		handle(codeStoreBool, write(ir.Bool, asBool("OPERAND(0)")))
	}
	for i := range s.table.Ops() {
		op := &s.table.Ops()[i]
		if working, ok := bytecodeType(op, t); ok {
			args := make([]string, len(op.Params))
			for j := range args {
				if args[j] = fmt.Sprintf("OPERAND(%d)", j); op.OperandType(j, working) == ir.Bool {
					args[j] = asBool(args[j])
				}
			}
			result := fmt.Sprintf("%s(%s)", s.operation(op, working), strings.Join(args, ", "))
			if op.ResultType(working) == ir.Bool {
				result = fromBool(result)
			}
			handle(i, "result = "+result)
		}
	}
	s.line("}")
	s.line("registers[(uchar)(code >> 8)] = result;")
	s.line("}")
}

// bytecodeType is the one type in which the kernel for t has the operation.
func bytecodeType(op *ops.Op, t ir.Type) (ir.Type, bool) {
	if !op.Has(t) {
		t = ir.Bool
	}
	return t, op.Common() && op.Has(t) && op.ID < firstSpecial
}

// Encoded is a program as bytecode.
type Encoded struct {
	Variant BytecodeVariant
	Words   []int64  // to be filled with the launch's arguments from the start
	Views   []uint16 // whose buffer each of the kernel's buffers is
}

// Encode gives nil for a program that the bytecode kernel cannot run.
func (g *Generator) Encode(p *ir.Program) *Encoded {
	sums := p.Sink == ir.ReduceInner && p.Combine == g.table.Row(ops.Add).ID
	first := slices.IndexFunc(p.Instrs, func(in ir.Instr) bool { return in.Type.IsFloat() })
	irregular := slices.Contains(p.Views, ir.Strided) || slices.ContainsFunc(p.Outputs, func(out ir.Output) bool { return p.Views[out.View] == ir.Splat })
	if p.Rank != 1 || first < 0 || irregular || (p.Sink != ir.Store && !sums) {
		return nil
	}
	e := encoder{
		Encoded: Encoded{Variant: BytecodeVariant{p.Instrs[first].Type, sums}, Words: make([]int64, codeStart)},
		table:   g.table, program: p, arguments: NewArguments(p, g.target), registers: make([]int64, len(p.Instrs)),
	}
	if !e.encode() || len(e.Views) >= bytecodeBuffers || len(e.Words) > BytecodeWords {
		return nil
	}
	for len(e.Views) < bytecodeBuffers {
		e.Views = append(e.Views, p.Outputs[0].View) // the last is where a sum goes
	}
	return &e.Encoded
}

type encoder struct {
	Encoded
	table     *ops.Table
	program   *ir.Program
	arguments *Arguments
	registers []int64 // of each instruction
	busy      [bytecodeRegisters]bool
}

func (e *encoder) encode() bool {
	p, lastUse := e.program, e.program.LastUses()
	for i := range p.Instrs {
		in := &p.Instrs[i]
		if in.Kind == ir.Index {
			continue // its conversion stands for it
		}
		code, ok := e.instruction(in)
		if !ok || (in.Type != e.Variant.Type && in.Type != ir.Bool) {
			return false
		}
		for j, arg := range in.Operands() {
			if code |= e.registers[arg] << (16 + 8*j); lastUse[arg] == i && p.Instrs[arg].Kind != ir.Index {
				e.busy[e.registers[arg]] = false
			}
		}
		register := slices.Index(e.busy[1:], false) + 1 // register 0 takes what a store leaves behind
		if register == 0 {
			return false
		}
		e.registers[i], e.busy[register] = int64(register), true
		e.Words = append(e.Words, code|int64(register)<<8)
	}
	for i, out := range p.Outputs {
		t := p.OutputType(i)
		if t == ir.I64 {
			return false
		}
		if !e.Variant.Sums {
			e.Words = append(e.Words, e.access(byType(t, codeStore, codeStoreBool), out.View)|e.registers[out.Value]<<16)
		}
	}
	e.Words = append(e.Words, codeEnd)
	return true
}

func byType(t ir.Type, float, boolean int64) int64 {
	if t == ir.Bool {
		return boolean
	}
	return float
}

func (e *encoder) access(opcode int64, view uint16) int64 {
	e.Views = append(e.Views, view)
	return opcode | int64(len(e.Views)-1)<<40 | int64(viewWord(e.program, view))<<48
}

func (e *encoder) instruction(in *ir.Instr) (int64, bool) {
	switch in.Kind {
	case ir.Load:
		if e.program.Views[in.View] == ir.Splat {
			return e.access(codeLoadOne, in.View), in.Type != ir.Bool
		}
		return e.access(byType(in.Type, codeLoad, codeLoadBool), in.View), true
	case ir.Constant:
		return byType(in.Type, codeNumber, codeNumberBool) | int64(e.arguments.starts[in.Scalar])<<48, true
	case ir.Convert:
		from := &e.program.Instrs[in.Args[0]]
		if from.Kind == ir.Index {
			return codeIndex | int64(viewWord(e.program, from.View))<<48, in.Type != ir.Bool && e.program.Views[from.View] == ir.Dense
		}
		if from.Type == in.Type {
			return codeCopy, true
		}
		return codeFromBool, from.Type == ir.Bool
	case ir.Apply:
		working, ok := bytecodeType(&e.table.Ops()[in.Op], e.Variant.Type)
		return int64(in.Op), ok && working == ops.WorkingType(e.program, in)
	}
	return 0, false
}
