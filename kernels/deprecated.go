package kernels

import (
	"github.com/clrepl/clrepl/internal/emit"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

// The names in this file were released, so they keep working.

// Block applies an operation to whole slices of elements, passed as their bytes.
//
// Deprecated: only the engines need it.
type Block ops.Block

// Block is the Go form of the operation on operands of type t.
//
// Deprecated: only the engines need it.
func (op *Op) Block(t ir.Type) Block { return Block(op.row().Block(t)) }

// Cost is about how many simple operations a processor takes for one element of type t.
//
// Deprecated: only the engines need it.
func (op *Op) Cost(t ir.Type) int64 { return op.row().Cost(t) }

// Operand is what the type rule knows of an argument.
//
// Deprecated: only the engines need it.
type Operand ops.Operand

func plainOperands(operands []Operand) (plain []ops.Operand) {
	for _, operand := range operands {
		plain = append(plain, ops.Operand(operand))
	}
	return plain
}

// Resolve gives the type that the operands are converted to, or says why the operation refuses them.
//
// Deprecated: only the engines need it.
func (op *Op) Resolve(operands []Operand, defaultFloat ir.Type) (ir.Type, error) {
	return op.row().Resolve(plainOperands(operands), defaultFloat)
}

// OperandType is the type of operand i when the operation works in type t.
//
// Deprecated: only the engines need it.
func (op *Op) OperandType(i int, t ir.Type) ir.Type { return op.row().OperandType(i, t) }

// ResultType is the type of the result when the operation works in type t.
//
// Deprecated: only the engines need it.
func (op *Op) ResultType(t ir.Type) ir.Type { return op.row().ResultType(t) }

// Join gives the common type of arrays and numbers.
//
// Deprecated: only the engines need it.
func Join(operands []Operand, defaultFloat ir.Type) ir.Type {
	return ops.Join(plainOperands(operands), defaultFloat)
}

// WorkingType is the type that an Apply instruction works in.
//
// Deprecated: only the engines need it.
func WorkingType(p *ir.Program, in *ir.Instr) ir.Type { return ops.WorkingType(p, in) }

// KernelName is the entry point of every generated source.
//
// Deprecated: only the engines need it.
const KernelName = emit.KernelName

// BytecodeWords is the size of the bytecode kernel's words.
//
// Deprecated: only the engines need it.
const BytecodeWords = emit.BytecodeWords

// Target is what generated source needs to know of a device.
//
// Deprecated: only the engines need it.
type Target emit.Target

// Generator writes OpenCL C for one kind of device.
//
// Deprecated: only the engines need it.
type Generator emit.Generator

// NewGenerator prepares a Generator.
//
// Deprecated: only the engines need it.
func NewGenerator(table *Table, target Target) *Generator {
	return (*Generator)(emit.NewGenerator((*ops.Table)(table), emit.Target(target)))
}

// Fused gives the source of the program's kernel.
//
// Deprecated: only the engines need it.
func (g *Generator) Fused(p *ir.Program) string { return (*emit.Generator)(g).Fused(p) }

// Cost is about how many simple operations the program takes for one element.
//
// Deprecated: only the engines need it.
func (g *Generator) Cost(p *ir.Program) int64 { return (*emit.Generator)(g).Cost(p) }

// BytecodeVariant says what a bytecode kernel must be able to do.
//
// Deprecated: only the engines need it.
type BytecodeVariant struct {
	Type ir.Type
	Sums bool
}

// Bytecode gives the source of a bytecode kernel.
//
// Deprecated: only the engines need it.
func (g *Generator) Bytecode(variant BytecodeVariant) string {
	return (*emit.Generator)(g).Bytecode(variant.Type.IsDouble()).Source()
}

// Encoded is a program as bytecode.
//
// Deprecated: only the engines need it.
type Encoded struct {
	Variant BytecodeVariant
	Words   []int64
	Views   []uint16
}

// Encode gives nil for a program that the bytecode kernel cannot run.
//
// Deprecated: only the engines need it.
func (g *Generator) Encode(p *ir.Program) *Encoded {
	e := (*emit.Generator)(g).Bytecode(true).Encode(p, emit.NewArguments(p, emit.Target{}))
	if e == nil {
		return nil
	}
	encoded := &Encoded{Variant: BytecodeVariant{ir.F64, p.Reduces()}, Words: e.Words}
	for view := range p.Views {
		encoded.Views = append(encoded.Views, uint16(view))
	}
	return encoded
}

// Arguments packs launches of one program for its kernel.
//
// Deprecated: only the engines need it.
type Arguments emit.Arguments

// NewArguments lays out the program's words.
//
// Deprecated: only the engines need it.
func NewArguments(p *ir.Program, target Target) *Arguments {
	return (*Arguments)(emit.NewArguments(p, emit.Target(target)))
}

// Pack fills Words, and gives the units of work and the chunks in each.
//
// Deprecated: only the engines need it.
func (a *Arguments) Pack(l *ir.Launch) (units, chunksEach int64) { return (*emit.Arguments)(a).Pack(l) }

// StartAt makes the next launch begin at the given unit of work.
//
// Deprecated: only the engines need it.
func (a *Arguments) StartAt(unit int64) { (*emit.Arguments)(a).StartAt(unit) }

// Define is a number that a kernel's source takes as a macro.
//
// Deprecated: only the engines need it.
type Define emit.Define

// Linear gives the source of one of the linear algorithms for elements of type t.
//
// Deprecated: only the engines need it.
func Linear(name string, t ir.Type, defines ...Define) string {
	var plain []emit.Define
	for _, define := range defines {
		plain = append(plain, emit.Define(define))
	}
	return emit.Linear(name, t, plain...)
}

// Tiled is the source of a scan, a sort or a histogram, and the sizes that were fixed in it.
//
// Deprecated: only the engines need it.
type Tiled emit.Tiled

// TiledScan gives the source of a scan.
//
// Deprecated: only the engines need it.
func TiledScan(t ir.Type, product, ofTotals bool, group int64) Tiled {
	if product {
		return Tiled(emit.TiledScan(t, ir.Multiplying, ofTotals, group))
	}
	return Tiled(emit.TiledScan(t, ir.Adding, ofTotals, group))
}

// TiledSort gives the source of a sort.
//
// Deprecated: only the engines need it.
func TiledSort(t ir.Type, nvidia bool, group int64) Tiled {
	return Tiled(emit.TiledSort(t, nvidia, group))
}

// TiledHistogram gives the source of a histogram.
//
// Deprecated: only the engines need it.
func TiledHistogram(t ir.Type, group int64) Tiled { return Tiled(emit.TiledHistogram(t, group)) }
