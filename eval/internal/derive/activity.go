package derive

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// Activity marks the registers and buffers that have a derivative.
type Activity struct {
	registers []bool
	buffers   []bool
}

// Has reports whether a slot is marked.
func (a *Activity) Has(s Slot) bool {
	if s.IsBuffer {
		return a.buffers[s.Buffer]
	}
	return a.registers[s.Reg]
}

func (a *Activity) mark(s Slot) {
	if s.IsBuffer {
		a.buffers[s.Buffer] = true
	} else if s.Reg != 0 {
		a.registers[s.Reg] = true
	}
}

// flow is a way in which a change passes through one statement.
type flow struct{ from, to Slot }

func (f *Function) flows() (flows []flow) {
	n, untouched := f.Nest, f.untouchedLoads()
	for s := range statements(append(slices.Clip(n.Prologue), n.Root)) {
		switch {
		case s.Kind == nest.Load && untouched[s]:
		case s.Kind == nest.Load && n.Type(s.Dst) > ir.I64:
			flows = append(flows, flow{InBuffer(s.Buffer), Slot{Reg: s.Dst}})
		case writes(s):
			flows = append(flows, flow{Slot{Reg: s.Args[1]}, InBuffer(s.Buffer)})
		case n.Type(s.Dst) > ir.I64:
			for _, i := range f.differentiable(s) {
				flows = append(flows, flow{Slot{Reg: s.Args[i]}, Slot{Reg: s.Dst}})
			}
		}
	}
	return flows
}

// untouchedLoads finds those that a parallel root makes from a buffer which is no input, before it has written there.
func (f *Function) untouchedLoads() map[*nest.Stmt]bool {
	loop, loads, written := f.Nest.Root, map[*nest.Stmt]bool{}, map[int]bool{}
	if f.Nest.IsReplay {
		loop = loop.Body[len(loop.Body)-1]
	}
	for i := 0; loop.Parallel() && i < len(loop.Body); i++ {
		s := loop.Body[i]
		loads[s] = s.Kind == nest.Load && !written[s.Buffer] && !slices.Contains(f.Inputs, InBuffer(s.Buffer))
		for inner := range statements(loop.Body[i : i+1]) {
			written[inner.Buffer] = written[inner.Buffer] || writes(inner)
		}
	}
	return loads
}

// differentiable lists the arguments by which a statement's result has a derivative other than 0.
func (f *Function) differentiable(s *nest.Stmt) (arguments []int) {
	switch s.Kind {
	case nest.Copy:
		return []int{len(s.Args) - 1}
	case nest.Convert, nest.Combine:
		return []int{0}
	case nest.Apply:
		for i, d := range f.Partials.Of(s.Op, f.Nest.WorkingType(s).IsComplex()) {
			if !d.IsZero() {
				arguments = append(arguments, i)
			}
		}
	}
	return arguments
}

// reach marks the slots to which some lead.
func (f *Function) reach(start []Slot, next map[Slot][]Slot) *Activity {
	a := &Activity{make([]bool, len(f.Nest.Registers)), make([]bool, len(f.Nest.Buffers))}
	for open := slices.Clone(start); len(open) > 0; {
		s := open[len(open)-1]
		open = open[:len(open)-1]
		if s.Exists() && !a.Has(s) {
			a.mark(s)
			open = append(open, next[s]...)
		}
	}
	return a
}

// Varied marks what depends on the inputs.
func (f *Function) Varied() *Activity {
	next := map[Slot][]Slot{}
	for _, each := range f.flows() {
		next[each.from] = append(next[each.from], each.to)
	}
	return f.reach(f.Inputs, next)
}

// active marks what depends on the inputs, and has a say in the outputs.
func (f *Function) active() *Activity {
	varied, before := f.Varied(), map[Slot][]Slot{}
	for _, each := range f.flows() {
		if varied.Has(each.from) {
			before[each.to] = append(before[each.to], each.from)
		}
	}
	return f.reach(slices.DeleteFunc(slices.Clone(f.Outputs), func(s Slot) bool { return !varied.Has(s) }), before)
}

// touches reports whether a statement itself, apart from those inside it, has a derivative.
func (a *Activity) touches(s *nest.Stmt) bool {
	return a.registers[s.Dst] || (writes(s) && a.buffers[s.Buffer])
}
