package port

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Port has a buffer for each number or array of a value, with a row for each value. This file has the nest's side of it.
type Port struct {
	Like
	// Varies is set if the lengths are variables, which whoever writes the first row sets. Otherwise they are inputs.
	Varies bool
	leaves []leaf
}

type leaf struct {
	typ      ir.Type
	buffer   *emit.Buffer
	dims     []nest.Reg
	isOne    []bool   // the axis always has length 1
	room     nest.Reg // the elements that are asked for
	capacity nest.Reg
}

// Builder is what writes the nest.
type Builder struct {
	*emit.Arrays
	Numbers *emit.Numbers
}

// New makes a port.
func (b Builder) New(like Like, varies bool) *Port {
	p := &Port{Like: like, Varies: varies}
	for _, each := range like.leaves() {
		l := leaf{typ: each.Type, buffer: b.NewScratch(each.Type, ""), room: b.Input(ir.I64, "")}
		scratch := &b.Nest.Buffers[l.buffer.Index]
		scratch.Sizes, scratch.Shared = []nest.Reg{l.room}, true
		l.buffer.Changes, l.capacity = true, scratch.Capacity
		for _, length := range each.Shape.Dims[:each.Shape.Rank] {
			size := b.Int(1)
			switch {
			case length == 1:
			case varies:
				size = b.Result(ir.I64)
			default:
				size = b.Input(ir.I64, "")
				b.Promise(size, 0, emit.LargestArray)
			}
			l.dims, l.isOne = append(l.dims, size), append(l.isOne, length == 1)
		}
		p.leaves = append(p.leaves, l)
	}
	return p
}

// LikeOf describes an operand, and refuses one that cannot pass through a port. It also gives its numbers and arrays.
func (b Builder) LikeOf(x emit.Operand) (like Like, leaves []emit.Operand) {
	switch {
	case x.Number != nil:
		t := b.Numbers.TypeOf(x)
		return Like{Kind: value.OfScalar(t, ir.Scalar{}).Kind, Type: t}, []emit.Operand{x}
	case x.Array != nil:
		a := b.Compact(x)
		like = Like{Kind: value.ArrayKind, Type: a.Type}
		like.Shape.Rank = a.Rank()
		for axis, size := range a.Dims {
			if size == b.Int(1) {
				like.Shape.Dims[axis] = 1
			}
		}
		return like, []emit.Operand{{Array: a}}
	}
	b.RefuseUnless(x.Record != nil && len(x.Record.Items) > 0)
	like.Kind = x.Record.Kind
	if like.Kind == value.TableKind {
		like.Keys = x.Record.Keys
	}
	for _, item := range x.Record.Items {
		part, inner := b.LikeOf(item)
		like.Parts, leaves = append(like.Parts, part), append(leaves, inner...)
	}
	b.RefuseUnless(len(leaves) <= mostParts)
	return like, leaves
}

// Keep has the buffers outlast the run.
func (b Builder) Keep(p *Port) {
	for _, l := range p.leaves {
		b.Nest.Buffers[l.buffer.Index].Kept = true
	}
}

func (b Builder) dimsOf(p *Port, l leaf) []nest.Reg {
	dims := slices.Clone(l.dims)
	for axis, size := range dims {
		if p.Varies && !l.isOne[axis] {
			dims[axis] = b.Get(size)
			b.Assume(dims[axis], 0, emit.LargestArray)
		}
	}
	return dims
}

func (b Builder) rowOf(l leaf, row nest.Reg, dims []nest.Reg) *emit.Array {
	a := b.Whole(l.buffer, b.Op(ops.Mul, row, b.Size(dims)), dims, nil)
	a.View.Box = nil
	return a
}

// Read gives the value in a row.
func (b Builder) Read(p *Port, row nest.Reg) emit.Operand {
	leaves := p.leaves
	var read func(like *Like) emit.Operand
	read = func(like *Like) emit.Operand {
		if like.Parts == nil {
			l := leaves[0]
			leaves = leaves[1:]
			return b.PartOf(b.rowOf(l, row, b.dimsOf(p, l)))
		}
		var parts []emit.Operand
		for i := range like.Parts {
			parts = append(parts, read(&like.Parts[i]))
		}
		switch like.Kind {
		case value.TupleKind:
			return emit.Operand{Parts: parts, Parenthesised: like.Parenthesised}
		case value.TableKind:
			return emit.Operand{Record: &emit.Record{Form: emit.Form{Kind: like.Kind, Keys: like.Keys}, Items: parts}}
		}
		return emit.List(parts)
	}
	return read(&p.Like)
}

// PrepareWrite takes the leaves of a value that matches a port which Varies, and guards that they have the shapes of the
// earlier rows. It gives whether there is room, and what then writes the row.
func (b Builder) PrepareWrite(p *Port, row nest.Reg, leaves []emit.Operand) (hasRoom nest.Reg, write func()) {
	isFirst, hasRoom := b.Op(ops.Equal, row, b.Int(0)), b.Bool(true)
	sources := make([]*emit.Array, len(leaves))
	for i, l := range p.leaves {
		sources[i] = leaves[i].Array
		if sources[i] == nil {
			sources[i] = b.Filled(leaves[i].Number.Value, nil)
		}
		for axis, size := range b.dimsOf(p, l) {
			isSame := b.Op(ops.Equal, size, sources[i].Dims[axis])
			if !l.isOne[axis] {
				isSame = b.Op(ops.Or, isFirst, isSame)
			}
			b.Guard(isSame)
		}
		end := b.Op(ops.Mul, b.Op(ops.Add, row, b.Int(1)), b.Size(sources[i].Dims))
		hasRoom = b.Op(ops.And, hasRoom, b.Op(ops.LessEqual, end, l.capacity))
	}
	return hasRoom, func() {
		for i, l := range p.leaves {
			b.CopyInto(b.rowOf(l, row, sources[i].Dims), sources[i])
		}
		for i, l := range p.leaves {
			for axis, size := range l.dims {
				if !l.isOne[axis] {
					b.Set(size, sources[i].Dims[axis])
				}
			}
		}
	}
}
