package cpu

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// vectorLoop writes the copy of a loop that does lanes iterations at a time. The plain loop does those that are left.
type vectorLoop struct {
	*flat
	variation
	loop *nest.Stmt
	// The copy has registers of its own. A scalar holds the first lane of a value that is affine, or does not vary.
	scalars, vectors map[nest.Reg]nest.Reg
	strides          map[nest.Reg]nest.Reg
}

// vectorize gives nil if some statement has no vector form.
func (f *flat) vectorize(loop *nest.Stmt) *vectorLoop {
	v := &vectorLoop{
		flat: f, variation: variationOf(f.Nest, loop), loop: loop,
		scalars: map[nest.Reg]nest.Reg{}, vectors: map[nest.Reg]nest.Reg{}, strides: map[nest.Reg]nest.Reg{loop.Dst: f.integer(1)},
	}
	if slices.ContainsFunc(loop.Body, func(s *nest.Stmt) bool { return !v.hasVectorForm(s) }) {
		return nil
	}
	return v
}

func (v *vectorLoop) isInvariant(r nest.Reg) bool {
	return v.Registers[r].Depth < v.Registers[v.loop.Dst].Depth
}

func (v *vectorLoop) hasVectorForm(s *nest.Stmt) bool {
	in, native := v.translate(s)
	// A bool has lanes only as the result of a comparison.
	hasLanes := func(r nest.Reg) bool {
		t := v.Type(r)
		return !v.affine[r] && !t.IsComplex() && (t != ir.Bool || v.varies[r])
	}
	switch {
	case !native:
		return false
	case s.Kind == nest.Store:
		return v.unitStride[s.Args[0]] && in.typ != ir.Bool && hasLanes(s.Args[1])
	case s.Kind == nest.Combine:
		return hasLanes(s.Args[0]) && in.typ != ir.Bool && hasInstruction(in.code, in.typ, true)
	case !v.varies[s.Dst]:
		return true
	case v.affine[s.Dst]:
		return !slices.ContainsFunc(s.Args, func(r nest.Reg) bool { return !v.affine[r] && !v.isInvariant(r) })
	case s.Kind == nest.Load:
		return v.affine[s.Args[0]] && in.typ != ir.Bool && !in.typ.IsComplex()
	case slices.ContainsFunc(s.Args, func(r nest.Reg) bool { return !hasLanes(r) }):
		return false
	case s.Kind == nest.Convert:
		return hasConversion(in.typ, v.Type(s.Dst), true)
	}
	return s.Kind == nest.Apply && hasInstruction(in.code, in.typ, true)
}

func (v *vectorLoop) scalar(r nest.Reg) nest.Reg { return cmp.Or(v.scalars[r], r) }

func (v *vectorLoop) vector(r nest.Reg) nest.Reg {
	if v.vectors[r] == 0 {
		v.vectors[r] = v.splat(v.scalar(r))
	}
	return v.vectors[r]
}

func (v *vectorLoop) splat(r nest.Reg) nest.Reg {
	t := v.registers[r].Type
	return v.flat.emit(instruction{action: splat, typ: t, wide: true, dst: v.temporary(t, true), args: []nest.Reg{r}})
}

// values are the operands of a statement that it needs in lanes.
func (v *vectorLoop) values(s *nest.Stmt) []nest.Reg {
	switch {
	case s.Kind == nest.Store:
		return s.Args[1:]
	case s.Kind == nest.Combine:
		return s.Args[:1]
	case s.Kind == nest.Load || v.affine[s.Dst] || !v.varies[s.Dst]:
		return nil
	}
	return s.Args
}

func (v *vectorLoop) emit() {
	done, end := v.label(), v.onInts(ops.Sub, 0, v.loop.Args[1], v.integer(lanes-1))
	v.branchIfLess(v.loop.Dst, end, false, done)
	for _, s := range v.loop.Body {
		v.preheader(s)
	}
	v.counted(v.loop.Dst, end, lanes, true, func() {
		for _, s := range v.loop.Body {
			v.statement(s)
		}
	})
	for _, s := range v.loop.Reductions() {
		in, _ := v.translate(s)
		total := v.flat.emit(instruction{action: reduce, code: in.code, typ: in.typ, dst: v.temporary(in.typ, false), args: []nest.Reg{v.vectors[s.Dst]}})
		in.args[1] = total
		v.flat.emit(in)
	}
	v.mark(done)
}

// preheader writes what a statement needs before the loop: broadcast invariants, an accumulator, or a stride.
func (v *vectorLoop) preheader(s *nest.Stmt) {
	for _, r := range v.values(s) {
		if v.isInvariant(r) {
			v.vector(r)
		}
	}
	if s.Kind == nest.Combine {
		v.vectors[s.Dst] = v.splat(s.Args[1])
	}
	if v.affine[s.Dst] {
		step := func(r nest.Reg) nest.Reg {
			if s.Op.Code() == ops.Mul {
				return cmp.Or(v.strides[r], r)
			}
			return cmp.Or(v.strides[r], v.integer(0))
		}
		v.strides[s.Dst] = v.onInts(s.Op.Code(), 0, step(s.Args[0]), step(s.Args[1]))
	}
}

func (v *vectorLoop) statement(s *nest.Stmt) {
	in, _ := v.translate(s)
	in.args = slices.Clone(in.args)
	values := v.values(s)
	for i := range in.args {
		if at := i - (len(in.args) - len(values)); at >= 0 {
			in.args[i] = v.vector(values[at])
		} else if int(in.args[i]) < len(v.Registers) {
			in.args[i] = v.scalar(in.args[i])
		}
	}
	in.wide = true
	switch {
	case s.Kind == nest.Store:
	case s.Kind == nest.Combine:
		in.dst, in.args[0] = v.vectors[s.Dst], v.vectors[s.Dst]
	case v.affine[s.Dst] || !v.varies[s.Dst]:
		in.wide, in.dst = false, v.temporary(v.Type(s.Dst), false)
		v.scalars[s.Dst] = in.dst
	default:
		if s.Kind == nest.Load && !v.unitStride[s.Args[0]] {
			in.action, in.args = loadLanes, append(in.args, v.strides[s.Args[0]])
		}
		in.dst = v.temporary(v.Type(s.Dst), true)
		v.vectors[s.Dst] = in.dst
	}
	v.flat.emit(in)
}
