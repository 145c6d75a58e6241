package compiled

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// fuser turns the body of a map into lazy arrays, in which a branch is a where. They then fuse with what is around them.
type fuser struct {
	*lower.Binding
	dev     *graph.Device
	steps   value.Steps
	args    []value.Value
	values  map[nest.Reg]value.Value
	results map[int]value.Value
	// active is where the statement under way runs.
	active value.Value
	err    error

	everywhere, nowhere value.Value
}

// fuse is for a nest that canFuse.
func fuse(dev *graph.Device, b *lower.Binding, args []value.Value, shape graph.Shape, steps value.Steps) (arrays []value.Value, err error) {
	f := &fuser{
		Binding: b, dev: dev, steps: steps, args: args, values: map[nest.Reg]value.Value{}, results: map[int]value.Value{},
		everywhere: value.OfArray(dev.Constant(ir.Bool, graph.Shape{}, ir.Scalar{1})), nowhere: value.OfArray(dev.Constant(ir.Bool, graph.Shape{}, ir.Scalar{})),
	}
	f.active = f.everywhere
	f.block(b.Nest.Root.Body)
	for _, buffer := range b.Mapped {
		if f.err != nil {
			break
		}
		var a value.Value
		a, f.err = steps.Recast(f.results[buffer], b.Nest.Buffers[buffer].Type, shape)
		arrays = append(arrays, a)
	}
	return arrays, f.err
}

// value gives a register that the body has not set as the prologue left it. The positions of the elements are among
// those, and mean nothing, but nothing uses them either.
func (f *fuser) value(r nest.Reg) value.Value {
	if f.values[r].Kind == value.UndefinedKind {
		f.values[r] = value.OfArray(f.dev.Constant(f.Nest.Type(r), graph.Shape{}, f.Frame[r]))
	}
	return f.values[r]
}

func (f *fuser) apply(op *ops.Op, args ...value.Value) value.Value {
	if f.err != nil {
		return f.nowhere
	}
	result, err := f.steps.Apply(op, args)
	f.err = err
	if err != nil {
		return f.nowhere
	}
	return result
}

// logic is And or Or.
func (f *fuser) logic(code ops.Code, x, y value.Value) value.Value {
	neutral, decisive := f.everywhere, f.nowhere
	if code == ops.Or {
		neutral, decisive = decisive, neutral
	}
	switch {
	case x == neutral || y == decisive:
		return y
	case y == neutral || x == decisive:
		return x
	}
	return f.apply(f.dev.Table().Row(code), x, y)
}

func (f *fuser) block(block []*nest.Stmt) {
	for _, s := range block {
		if f.err == nil {
			f.statement(s)
		}
	}
}

func (f *fuser) statement(s *nest.Stmt) {
	switch s.Kind {
	case nest.Load:
		f.values[s.Dst] = f.args[slices.Index(f.Elements, s.Dst)]
	case nest.Store:
		f.results[s.Buffer] = f.value(s.Args[1])
	case nest.Convert:
		x := f.value(s.Args[0])
		f.values[s.Dst], f.err = f.steps.Recast(x, f.Nest.Type(s.Dst), x.Primal().Array().Layout().Shape)
	case nest.Copy:
		x, old := f.value(s.Args[0]), f.values[s.Dst]
		if f.Nest.Registers[s.Dst].Role == nest.Variable && old.Kind != value.UndefinedKind && f.active != f.everywhere {
			x = f.apply(f.dev.Table().Row(ops.Where), f.active, x, old)
		}
		f.values[s.Dst] = x
	case nest.If:
		f.branch(s)
	case nest.Break:
		f.active = f.nowhere
	case nest.Scope: // the end of a function, which every element that enters it reaches
		before := f.active
		f.block(s.Body)
		f.active = before
	case nest.Apply:
		args := make([]value.Value, len(s.Args))
		for i, arg := range s.Args {
			args[i] = f.value(arg)
		}
		f.values[s.Dst] = f.apply(s.Op, args...)
	}
}

func (f *fuser) branch(s *nest.Stmt) {
	before, holds := f.active, f.value(s.Args[0])
	f.active = f.logic(ops.And, before, holds)
	f.block(s.Body)
	then := f.active
	f.active = f.logic(ops.And, before, f.apply(f.dev.Table().Row(ops.Not), holds))
	f.block(s.Else)
	f.active = f.logic(ops.Or, then, f.active)
	if !nest.Has([]*nest.Stmt{s}, nest.Break) {
		f.active = before
	}
}

// canFuse reports whether a map's nest is only arithmetic and branches on the elements of its arguments, and
// takes its derivatives from those alone.
func canFuse(dev *graph.Device, b *lower.Binding, args []value.Value) bool {
	traced := slices.DeleteFunc(slices.Clone(args), func(x value.Value) bool { return !x.HoldsTraced() })
	if len(b.Traced()) > len(traced) {
		return false
	}
	for s := range nest.All(b.Nest.Root.Body...) {
		switch s.Kind {
		case nest.Loop, nest.Uniform, nest.Worker, nest.Combine, nest.Guard, nest.Below:
			return false
		case nest.Copy:
			if len(s.Args) > 1 {
				return false
			}
		case nest.Load:
			if !slices.Contains(b.Elements, s.Dst) {
				return false
			}
		case nest.Store:
			if !slices.Contains(b.Mapped, s.Buffer) {
				return false
			}
		}
		if s.Dst != 0 && dev.CheckType(b.Nest.Type(s.Dst)) != nil {
			return false
		}
	}
	return !b.Catches
}
