package graph

import (
	"github.com/clrepl/clrepl/gpu/profile"
	"github.com/clrepl/clrepl/kernels/ir"
)

// fuser turns a walked graph into a program and its arguments. Its slices are reused.
type fuser struct {
	loop    Shape
	walk    walk
	program ir.Program
	launch  ir.Launch
	key     []byte
	shares  []profile.Share
}

// begin starts a program with all the walked nodes, which broadcast to the loop's shape.
func (f *fuser) begin(loop Shape, w walk) {
	p, l := &f.program, &f.launch
	f.loop, f.walk = loop, w
	*p = ir.Program{Views: p.Views[:0], Instrs: p.Instrs[:0], Outputs: p.Outputs[:0]}
	*l = ir.Launch{Views: l.Views[:0], Scalars: l.Scalars[:0]}
	for a := range w.nodes {
		f.emit(a)
	}
}

func (f *fuser) emit(a *Array) {
	if a.kind == ir.Convert && a.typ == a.args[0].typ {
		f.walk.of(a).instr = f.instrOf(a.args[0])
	} else {
		f.walk.of(a).instr = f.append(f.instruction(a))
	}
}

// instrOf gives the instruction that computes a node.
func (f *fuser) instrOf(a *Array) uint16 { return f.walk.of(a).instr }

func (f *fuser) append(in ir.Instr) uint16 {
	f.program.Instrs = append(f.program.Instrs, in)
	return uint16(len(f.program.Instrs) - 1)
}

func (f *fuser) instruction(a *Array) ir.Instr {
	in := ir.Instr{Kind: a.kind, Type: a.typ, Arity: a.arity}
	for i, arg := range a.operands() {
		in.Args[i] = f.instrOf(arg)
	}
	switch a.kind {
	case ir.Load:
		in.View = f.view(a.storage.buffer, &a.layout)
	case ir.Constant:
		in.Scalar = f.scalar(a.scalar)
	case ir.Index:
		in.View = f.view(nil, &a.layout)
	case ir.Uniform:
		in.View, in.Scalar = f.view(nil, &a.layout), f.scalar(a.scalar)
	case ir.Apply:
		in.Op = a.op.ID
	case ir.Gather:
		in.View = f.lookup(a.table.storage.buffer, a.table.layout.Offset)
	}
	return in
}

func (f *fuser) view(buffer *ir.Buffer, l *Layout) uint16 {
	wide := l.broadcastTo(f.loop)
	f.launch.Views = append(f.launch.Views, ir.View{Buffer: buffer, Offset: wide.Offset, Strides: wide.Strides})
	f.program.Views = append(f.program.Views, ir.Dense) // collapse sets the real access
	return uint16(len(f.program.Views) - 1)
}

func (f *fuser) lookup(buffer *ir.Buffer, offset int64) uint16 {
	view := f.view(buffer, &Layout{Offset: offset})
	f.program.Views[view] = ir.Lookup
	return view
}

func (f *fuser) scalar(s ir.Scalar) uint16 {
	f.launch.Scalars = append(f.launch.Scalars, s)
	f.program.Scalars++
	return uint16(f.program.Scalars - 1)
}

func (f *fuser) output(a *Array, view uint16) {
	f.program.Outputs = append(f.program.Outputs, ir.Output{Value: f.instrOf(a), View: view})
}

// collapse orders the loop's axes as the groups list them, and merges neighbours within a group
// that every view walks as one. It gives the number of dimensions that the first group became.
func (f *fuser) collapse(groups ...[]int) int {
	var merged [ir.MaxRank]int // for each new dimension, the old axis whose strides it takes
	var dims [ir.MaxRank]int64
	rank, firstRank := 0, 0
	for g, axes := range groups {
		start := rank
		for _, axis := range axes {
			switch size := f.loop.Dims[axis]; {
			case size == 1:
			case rank > start && f.adjacent(merged[rank-1], axis):
				merged[rank-1], dims[rank-1] = axis, dims[rank-1]*size
			default:
				merged[rank], dims[rank] = axis, size
				rank++
			}
		}
		if rank == start && g == len(groups)-1 {
			merged[rank], dims[rank] = -1, 1
			rank++
		}
		if g == 0 {
			firstRank = rank
		}
	}
	f.program.Rank, f.launch.Dims = rank, dims
	for v := range f.launch.Views {
		f.restride(v, merged[:rank])
	}
	return firstRank
}

func (f *fuser) adjacent(outer, inner int) bool {
	for v := range f.launch.Views {
		if strides := &f.launch.Views[v].Strides; strides[outer] != strides[inner]*f.loop.Dims[inner] {
			return false
		}
	}
	return true
}

func (f *fuser) restride(v int, axes []int) {
	if f.program.Views[v] == ir.Lookup {
		return
	}
	view := &f.launch.Views[v]
	var strides [ir.MaxRank]int64
	for i, axis := range axes {
		strides[i] = 1 // any stride serves a dimension of length 1, and this one shares kernels
		if axis >= 0 {
			strides[i] = view.Strides[axis]
		}
	}
	view.Strides = strides
	switch strides[len(axes)-1] {
	case 0:
		f.program.Views[v] = ir.Splat
	case 1:
		f.program.Views[v] = ir.Dense
	default:
		f.program.Views[v] = ir.Strided
	}
}

// collapseAll keeps the axes in their order.
func (f *fuser) collapseAll() { f.collapse(Axes(f.loop.Rank)) }
