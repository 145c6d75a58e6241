package clgen

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// fused writes the body of a program's own kernel: one numbered value for each instruction.
type fused struct {
	*skeleton
	arguments *Arguments
}

// Fused gives the source of the program's kernel. Its arguments are the words, by value, then
// the buffer of each view that has one.
func (g *Generator) Fused(p *ir.Program) string {
	s := g.skeleton(p)
	s.kernel("")
	return s.source()
}

// FusedTogether gives one source with a kernel for each program, and their names. A driver builds that sooner than each alone.
func (g *Generator) FusedTogether(programs []*ir.Program) (source string, names []string) {
	s := g.skeleton(nil)
	for i, p := range programs {
		s.program = p
		s.kernel(fmt.Sprint(i))
		names = append(names, fmt.Sprint(KernelName, i))
	}
	return s.source(), names
}

// kernel writes that of the skeleton's program. The suffix keeps its names apart from those of others in the source.
func (s *skeleton) kernel(suffix string) {
	p := s.program
	f := fused{s, NewArguments(p, s.target)}
	f.line(fmt.Sprintf("typedef struct { long word[%d]; } Arguments%s;", len(f.arguments.Words), suffix))
	f.line("#define w arguments.word\n")
	f.line(fmt.Sprintf("kernel void %s%s(Arguments%[2]s arguments%s) {", KernelName, suffix, f.buffers()))
	if p.Reduces() {
		t, out := p.OutputType(0), p.Outputs[0]
		r := reduction{t, f.scalar(t, uint16(p.Scalars-1)), buffer(out.View)}
		body := func() string {
			f.values()
			return value(out.Value)
		}
		if p.Sink == ir.ReduceInner {
			f.innerLoop(r, body)
		} else {
			f.outerLoop(r, body)
		}
	} else {
		f.mapLoop(func() {
			if p.Framed {
				f.copyMargins()
			}
			f.values()
			f.outputs()
		})
	}
	f.line("}")
}

func value(instr uint16) string { return fmt.Sprint("v", instr) }

func buffer(view uint16) string { return fmt.Sprint("b", view) }

func (f fused) buffers() string {
	p := f.program
	declarations := make([]string, len(p.Views))
	for _, in := range p.Instrs {
		if in.Kind == ir.Load || in.Kind == ir.Gather {
			declarations[in.View] = fmt.Sprintf(", global const %s *%s", f.memoryType(in.Type), buffer(in.View))
		}
	}
	for i, out := range p.Outputs {
		declarations[out.View] = fmt.Sprintf(", global %s *%s", f.memoryType(p.OutputType(i)), buffer(out.View))
	}
	if p.Framed {
		declarations[p.Margins()] = fmt.Sprintf(", global const %s *%s", f.memoryType(p.OutputType(0)), buffer(p.Margins()))
	}
	return strings.Join(declarations, "")
}

func (f fused) scalar(t ir.Type, index uint16) string {
	return f.number(t, fmt.Sprint(f.arguments.starts[index]))
}

func addressed(in *ir.Instr) bool {
	return in.Kind == ir.Load || in.Kind == ir.Index || in.Kind == ir.Uniform
}

// values reads all sources under one branch, so that their loads overlap, and then computes.
func (f fused) values() {
	p, sources := f.program, false
	for i := range p.Instrs {
		if in := &p.Instrs[i]; addressed(in) {
			f.line(fmt.Sprintf("%s %s;", f.vectorType(in.Type), value(uint16(i))))
			sources = true
		}
	}
	if sources {
		f.line("if (whole) {")
		f.sources(true)
		f.line("} else {")
		f.sources(false)
		f.line("}")
	}
	for i := range p.Instrs {
		if in := &p.Instrs[i]; !addressed(in) {
			f.line(fmt.Sprintf("%s %s = %s;", f.vectorType(in.Type), value(uint16(i)), f.computed(in)))
		}
	}
}

// columnCoordinates declares the coordinates that the chunk's columns stand for: those of the
// first lane if the chunk lies in one row, else of each lane.
func (f fused) columnCoordinates(whole bool) {
	if whole {
		f.wholeColumn()
	} else {
		f.lanes()
	}
	if whole || !f.crossesRows() {
		f.coordinates("long", "column", f.columnAxis(), f.program.Rank)
	} else {
		f.coordinates(f.vectorType(ir.I64), "columns", f.columnAxis(), f.program.Rank)
	}
}

// crossesRows reports whether a chunk that is not whole may lie in several rows.
func (f fused) crossesRows() bool { return f.columnAxis() < f.program.Rank-1 }

// position is where a view has the coordinates, in the type that they have.
func (f fused) position(view uint16) string {
	p, first := f.program, viewWord(f.program, view)
	terms := word(first)
	for axis := range p.Rank {
		switch {
		case axis < p.Rank-1 || p.Views[view] == ir.Strided:
			terms += fmt.Sprintf(" + i%d * %s", axis, word(first+1+axis))
		case p.Views[view] == ir.Dense:
			terms += fmt.Sprintf(" + i%d", axis)
		}
	}
	return terms
}

// positions is the position of each lane.
func (f fused) positions(view uint16, whole bool) string {
	first, offsets := f.spread(view, whole)
	return first + " + " + offsets
}

// spread splits the lanes' positions into a number and a vector of offsets from it.
func (f fused) spread(view uint16, whole bool) (first, offsets string) {
	longv := f.vectorType(ir.I64)
	if !whole && f.crossesRows() {
		return "0", fmt.Sprintf("(%s)(%s)", longv, f.position(view))
	}
	offsets = fmt.Sprintf("convert_%s(apart)", longv)
	if whole {
		offsets = f.laneNumbers(ir.I64)
	}
	switch f.program.Views[view] {
	case ir.Splat:
		offsets = fmt.Sprintf("(%s)(0)", longv)
	case ir.Strided:
		offsets += " * " + word(viewWord(f.program, view)+f.program.Rank)
	}
	return f.position(view), offsets
}

// lanesIn is the first two arguments of a gather or a scatter through a view.
func (f fused) lanesIn(view uint16, whole bool) string {
	first, offsets := f.spread(view, whole)
	return fmt.Sprintf("%s + (%s), %s", buffer(view), first, offsets)
}

func (f fused) sources(whole bool) {
	f.columnCoordinates(whole)
	for i := range f.program.Instrs {
		if in := &f.program.Instrs[i]; addressed(in) {
			f.line(fmt.Sprintf("%s = %s;", value(uint16(i)), f.read(in, whole)))
		}
	}
}

func (f fused) read(in *ir.Instr, whole bool) string {
	inOnePiece := whole && f.program.Views[in.View] == ir.Dense
	switch {
	case in.Kind == ir.Index:
		return f.positions(in.View, whole)
	case in.Kind == ir.Load && inOnePiece:
		load := fmt.Sprintf("%s(%s, %s)", f.load(in.Type), buffer(in.View), f.position(in.View))
		if condition := f.misaligned(in.View); condition != "" {
			return fmt.Sprintf("%s ? %s(%s) : %s", condition, f.gather(in.Type), f.lanesIn(in.View, whole), load)
		}
		return load
	case in.Kind == ir.Load:
		return fmt.Sprintf("%s(%s)", f.gather(in.Type), f.lanesIn(in.View, whole))
	}
	seed := f.arguments.starts[in.Scalar]
	function, at := "uniform_each", f.positions(in.View, whole)
	if inOnePiece && !f.program.Framed { // a run must be aligned
		function, at = "uniform_run", f.position(in.View)
	}
	return fmt.Sprintf("%s(%s, %s, %s)", f.specialise(function, in.Type), word(seed), word(seed+1), at)
}

func (f fused) computed(in *ir.Instr) string {
	p := f.program
	switch in.Kind {
	case ir.Constant:
		return f.scalar(in.Type, in.Scalar)
	case ir.Convert:
		return f.convert(value(in.Args[0]), p.Instrs[in.Args[0]].Type, in.Type)
	case ir.Gather:
		return fmt.Sprintf("%s(%s, %s + %s)", f.gather(in.Type), buffer(in.View), word(viewWord(p, in.View)), value(in.Args[0]))
	}
	args := make([]string, in.Arity)
	for i, arg := range in.Operands() {
		args[i] = value(arg)
	}
	return fmt.Sprintf("%s(%s)", f.operation(&f.table.Ops()[in.Op], ops.WorkingType(p, in)), strings.Join(args, ", "))
}

func (f fused) outputs() {
	p := f.program
	if p.Sink == ir.Scatter {
		out := p.Outputs[0]
		f.lanes()
		f.line(fmt.Sprintf("%s(%s, %s + %s, live & convert_%s(%[4]s >= 0), %[6]s);",
			f.scatter(p.OutputType(0)), buffer(out.View), word(viewWord(p, out.View)), value(p.At), f.vectorType(ir.Bool), value(out.Value)))
		return
	}
	for _, whole := range []bool{true, false} {
		f.line(map[bool]string{true: "if (whole) {", false: "} else {"}[whole])
		f.columnCoordinates(whole)
		for i, out := range p.Outputs {
			t, b, v := p.OutputType(i), buffer(out.View), value(out.Value)
			live := "live"
			if whole {
				live = fmt.Sprintf("(%s)(-1)", f.vectorType(ir.Bool))
			}
			scatter := fmt.Sprintf("%s(%s, %s, %s);", f.scatter(t), f.lanesIn(out.View, whole), live, v)
			if !whole || p.Views[out.View] != ir.Dense {
				f.line(scatter)
				continue
			}
			store := fmt.Sprintf("%s(%s, %s, %s);", f.store(t), b, f.position(out.View), v)
			if condition := f.misaligned(out.View); condition != "" {
				store = fmt.Sprintf("if %s %s else %s", condition, scatter, store)
			}
			f.line(store)
		}
	}
	f.line("}")
}
