package nest

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file is for nests that are made from others.

// Extend starts a nest that has the inputs, the variables, the constants and the buffers of another, under the same
// numbers. Each scratch buffer holds whatever its Capacity says.
func Extend(n *Nest, table *ops.Table) *Builder {
	b := &Builder{Nest: &Nest{Limit: n.Limit}, table: table, open: []*block{{}}, values: map[valueKey]Reg{}, guarded: map[Reg]*block{}}
	gone := &block{closed: true}
	var spare []Reg
	for i, r := range n.Registers {
		if r.Role == Value {
			spare = append(spare, b.register(Register{Type: r.Type}, gone))
			continue
		}
		b.register(r, b.open[0])
		if r.Role == Constant && i > 0 {
			b.noteConstant(Reg(i))
		}
	}
	slices.Reverse(spare)
	b.spare = spare
	for _, buffer := range n.Buffers {
		b.Buffer(Buffer{Type: buffer.Type, Name: buffer.Name, Owned: buffer.Owned, Capacity: buffer.Capacity, Shared: buffer.Shared, Kept: buffer.Kept, Zeroed: buffer.Zeroed})
	}
	return b
}

// Graft gives the value of x, with the derivative of another.
func (b *Builder) Graft(x, like Reg) Reg {
	return b.value(valueKey{kind: Copy, typ: b.Type(x), args: [3]Reg{x, like}}, 2, b.open[0])
}

// Detach gives the value of x, with no derivative.
func (b *Builder) Detach(x Reg) Reg {
	if _, isConstant := b.Constant(x); isConstant || b.Type(x) <= ir.I64 {
		return x
	}
	return b.Graft(x, b.Scalar(b.Type(x), ir.Scalar{}))
}

// FrameFrom has the inputs and the variables of a frame of the nest itself, or of one that it extends.
func (n *Nest) FrameFrom(other Frame) Frame {
	f := n.NewFrame()
	for r := range min(len(f), len(other)) {
		if role := n.Registers[r].Role; role == Input || role == Variable {
			f[r] = other[r]
		}
	}
	return f
}

// RunPrologue also gives the variables their first values.
func (n *Nest) RunPrologue(f Frame) {
	for _, s := range n.Prologue {
		n.Evaluate(s, f)
	}
}

// Resume is RunPrologue for a frame whose variables an earlier run has left.
func (n *Nest) Resume(f Frame) {
	for _, s := range n.Prologue {
		if n.Registers[s.Dst].Role != Variable {
			n.Evaluate(s, f)
		}
	}
}
