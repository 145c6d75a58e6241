package clgen

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// The bytecode kernel runs a program at once, while its own kernel is being built. It calls the same functions, so it
// gives the same bits. An instruction is one word: two bytes of opcode, then a byte each for its result register, three
// operand registers, the index of its argument word, and its view.
//
//go:embed bytecode.cl
var bytecodeSource string

const (
	// BytecodeViews is how many buffers the kernel takes, after its arguments, its program and the results of a reduction.
	BytecodeViews = 24
	// argumentWords fill the 1024 bytes that OpenCL promises for arguments, with those buffers.
	argumentWords = 128 - 2 - BytecodeViews

	bytecodeRegisters = 24
)

// The kernel's arguments are those of the program's own kernel, and at their end these.
const (
	wordKept = argumentWords - 1 - iota
	wordCombined
	wordIdentity
)

// A program's code follows a head, which says what its own kernel has in its text.
const (
	headRank = iota
	headSink
	headCombiner
	headResult // the register that a reduction combines
	headSize   // of its elements
	headEnd    // of the code
	headLength
)

// The opcodes before those of the computations.
const (
	codeNumber = iota
	codeIndex
	codeLoad
	codeGather
	codeStore
	codeScatter
	firstComputed
)

// computation is an Apply or a Uniform in a type, or a Convert between two.
type computation struct {
	kind     ir.Kind
	op       ir.OpID
	from, to ir.Type
}

// Bytecode is the kernel for one device.
type Bytecode struct {
	*Generator
	computations []computation // by opcode, from firstComputed
}

// Bytecode has all cheap operations, and the common ones among the rest.
func (g *Generator) Bytecode(doubles bool) *Bytecode {
	b := &Bytecode{Generator: g}
	for t := range ir.Type(ir.TypeCount) {
		if t.IsDouble() && !doubles {
			continue
		}
		for i := range g.table.Ops() {
			op := &g.table.Ops()[i]
			if _, lanewise := op.OpenCL(t); op.Has(t) && !lanewise && (op.ULP == 0 || (op.Common() && !t.IsComplex())) {
				b.computations = append(b.computations, computation{ir.Apply, op.ID, t, op.ResultType(t)})
			}
		}
		for to := range ir.Type(ir.TypeCount) {
			if (doubles || !to.IsDouble()) && (!t.IsComplex() || to.IsComplex() || to == ir.Bool) {
				b.computations = append(b.computations, computation{kind: ir.Convert, from: t, to: to})
			}
		}
		if t.IsFloat() {
			b.computations = append(b.computations, computation{kind: ir.Uniform, to: t})
		}
	}
	return b
}

// Basic is the part of the kernel that builds in a quarter of the time: no complex or random numbers, and no function that takes many instructions.
func (b *Bytecode) Basic() *Bytecode {
	return &Bytecode{b.Generator, slices.DeleteFunc(slices.Clone(b.computations), func(c computation) bool {
		op := &b.table.Ops()[c.op]
		slow := slices.Contains([]ops.Code{ops.Pow, ops.Rem, ops.Mod, ops.Exp, ops.Log, ops.Sin, ops.Cos, ops.Tanh}, op.Code())
		return (c.kind == ir.Apply && slow) || c.kind == ir.Uniform || c.from.IsComplex() || c.to.IsComplex()
	})}
}

// Source gives the kernel's text.
func (b *Bytecode) Source() string {
	u := &b.skeleton(nil).unit
	var combiners, computations, parameters, buffers strings.Builder
	for i, c := range b.computations {
		words := packed(c.to, "value")
		fmt.Fprintf(&computations, "case %d: { const %s value = %s; x = %s;", firstComputed+i, u.scalarType(c.to), b.computed(u, c), words[0])
		if len(words) > 1 {
			fmt.Fprintf(&computations, " r[to + 1] = %s;", words[1])
		}
		computations.WriteString(" break; }\n")
		if op := &b.table.Ops()[c.op]; c.kind == ir.Apply && !c.from.IsComplex() && slices.Contains([]ops.Code{ops.Add, ops.Mul, ops.Minimum, ops.Maximum}, op.Code()) {
			fmt.Fprintf(&combiners, "case %d: return %s;\n", firstComputed+i, packed(c.to, u.applied(op, c.from, u.unpacked(c.from, "x", ""), u.unpacked(c.from, "y", "")))[0])
		}
	}
	for view := range BytecodeViews {
		fmt.Fprintf(&parameters, ", global uchar *b%d", view)
		fmt.Fprintf(&buffers, "case %d: b = b%[1]d; break;\n", view)
	}
	for _, d := range []Define{
		{"LANES", int64(b.target.Lanes)}, {"GROUP", int64(b.target.Group)}, {"REGISTERS", bytecodeRegisters}, {"MAX_RANK", ir.MaxRank},
		{"REDUCE_INNER", int64(ir.ReduceInner)}, {"REDUCE_OUTER", int64(ir.ReduceOuter)},
		{"WORD_FIRST", wordFirst}, {"WORD_PARTS", wordParts}, {"WORD_SPAN", wordSpan}, {"WORD_TEAM", wordTeam}, {"WORD_DIMS", wordDims},
		{"WORD_KEPT", wordKept}, {"WORD_COMBINED", wordCombined}, {"WORD_IDENTITY", wordIdentity}, {"ARGUMENT_WORDS", argumentWords},
		{"HEAD_RANK", headRank}, {"HEAD_SINK", headSink}, {"HEAD_COMBINER", headCombiner}, {"HEAD_RESULT", headResult},
		{"HEAD_SIZE", headSize}, {"HEAD_END", headEnd}, {"HEAD_LENGTH", headLength},
		{"CODE_NUMBER", codeNumber}, {"CODE_INDEX", codeIndex}, {"CODE_GATHER", codeGather}, {"CODE_STORE", codeStore},
		{"CODE_SCATTER", codeScatter}, {"FIRST_COMPUTED", firstComputed},
	} {
		fmt.Fprintf(&u.text, "#define %s %d\n", d.Name, d.Value)
	}
	return noContraction + u.text.String() + strings.NewReplacer(
		"COMBINERS", combiners.String(), "COMPUTATIONS", computations.String(), "BUFFER_PARAMETERS", parameters.String(), "BUFFER_CASES", buffers.String(),
	).Replace(bytecodeSource)
}

func (b *Bytecode) computed(u *unit, c computation) string {
	operand := func(i int, t ir.Type) string {
		return u.unpacked(t, fmt.Sprintf("r[%ci]", "xyz"[i]), fmt.Sprintf("r[%ci + 1]", "xyz"[i]))
	}
	switch {
	case c.kind == ir.Uniform:
		return u.specialise("uniform_one", c.to) + "(w[at], w[at + 1], r[xi])"
	case c.kind == ir.Convert && c.from == c.to:
		return operand(0, c.from)
	case c.kind == ir.Convert:
		return u.converted(operand(0, c.from), c.from, c.to)
	}
	op := &b.table.Ops()[c.op]
	args := make([]string, len(op.Params))
	for i := range args {
		args[i] = operand(i, op.OperandType(i, c.from))
	}
	return u.applied(op, c.from, args...)
}
