package clgen

import (
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// planned is a nest with a plan. The plans are written out, so that tuning the planner changes no golden file.
type planned struct {
	nest *nest.Nest
	plan *nest.Plan
}

func newPlan(n *nest.Nest, route nest.Route) planned {
	return planned{n, &nest.Plan{Route: route, Lanes: 64, Spreads: map[*nest.Stmt]nest.Spread{}}}
}

// overItems gives the iterations of the outermost loops, collapsed into one, to the work-items of a grid.
func overItems(n *nest.Nest, loops int) planned {
	p := newPlan(n, nest.Grid)
	var spread nest.Spread
	for s := range nest.All(n.Root) {
		if s.Kind == nest.Loop && len(spread.Loops) < loops {
			spread.Loops = append(spread.Loops, s)
		}
	}
	p.plan.Spreads[n.Root], p.plan.OneEach = spread, n.TimeLoop != nil
	return p
}

// inOneGroup gives the loops inside the root to the group's work-items.
func inOneGroup(n *nest.Nest) planned {
	p := newPlan(n, nest.OneGroup)
	for _, s := range n.Root.Body {
		if s.Parallel() {
			p.plan.Spreads[s] = nest.Spread{Loops: []*nest.Stmt{s}}
		}
	}
	return p
}

// overGroups also gives each of the root's iterations to a group.
func overGroups(n *nest.Nest) planned {
	p := inOneGroup(n)
	p.plan.Route, p.plan.Spreads[n.Root] = nest.Grid, nest.Spread{Loops: []*nest.Stmt{n.Root}, Groups: true}
	return p
}

// persistent has all groups share the loops inside the root, apart from those whose counter is named "edge".
func persistent(n *nest.Nest, sizes nesttest.Inputs) planned {
	p := inOneGroup(n)
	for loop, spread := range p.plan.Spreads {
		spread.Wide = n.Registers[loop.Dst].Name != "edge"
		p.plan.Spreads[loop] = spread
	}
	p.plan.Route, p.plan.Groups = nest.Persistent, 8
	p.plan.Schedule = n.Estimate(sizes.Frame(n), 0).Schedule(n.Root, p.plan.Spreads)
	return p
}

// searches is for step in range(steps) { x[:k] = step; for i in range(n) { if x[i] < 0 { last = i } } }.
func searches() *nest.Nest {
	b := nesttest.NewBuilder()
	x, last, assigned := b.Array(ir.I64, "x"), b.Result(ir.I64, "last"), b.Result(ir.I64, "assigned")
	b.For(nest.Serial, "step", "steps", func(step nest.Reg) {
		b.For(nest.AnyOrder, "edge", "k", func(i nest.Reg) { b.Store(x, i, step) })
		b.For(nest.Independent, "i", "n", func(i nest.Reg) {
			b.If(b.Op(ops.Less, b.Load(x, i), b.Int(0)), func() {
				b.Set(last, i)
				b.Set(assigned, b.Int(1))
			}, func() {})
		}).LiveOuts = []nest.LiveOut{{Flag: assigned, Vars: []nest.Reg{last}}}
	})
	return b.Finish()
}

func (p planned) source() string { return generator(gpu()).Nest(p.nest, p.plan).Source }

func TestNestKernels(t *testing.T) {
	for name, p := range map[string]planned{
		"elementwise":    overItems(nesttest.Squares(ir.F32), 1),
		"guard":          overItems(nesttest.Gather(), 1),
		"collapsed":      overItems(nesttest.Table(), 2),
		"atomic":         overItems(nesttest.Histogram(), 1),
		"live_out":       overItems(nesttest.LastNegative(), 1),
		"rows_by_items":  overItems(nesttest.RowSums(), 1),
		"rows_by_groups": overGroups(nesttest.RowSums()),
		"one_group":      inOneGroup(nesttest.Stencil()),

		"persistent":          persistent(nesttest.Stencil(), nesttest.Inputs{"steps": 9, "n": 1e4}),
		"persistent_sums":     persistent(nesttest.RowSums(), nesttest.Inputs{"rows": 9, "columns": 1e4}),
		"persistent_live_out": persistent(searches(), nesttest.Inputs{"steps": 9, "k": 9, "n": 1e4}),
	} {
		t.Run(name, func(t *testing.T) { nesttest.Golden(t, "nest_"+name+".cl", kernelOf(p.source())) })
	}
}

// An inner loop that only reads notes a failed guard and goes on, so that its loads can overlap.
func TestDeferredGuards(t *testing.T) {
	b := nesttest.NewBuilder()
	x, at, y, total := b.Array(ir.F32, "x"), b.Array(ir.I64, "at"), b.Array(ir.F32, "y"), b.Variable(ir.F32, "total")
	b.For(nest.Independent, "i", "rows", func(i nest.Reg) {
		b.Set(total, b.Scalar(ir.F32, ir.Scalar{}))
		b.For(nest.Serial, "j", "columns", func(j nest.Reg) {
			position := b.Op(ops.Add, i, b.Load(at, j))
			b.ExitUnless(b.Below(position, b.Size("m")), nesttest.GuardFailed)
			b.Set(total, b.Op(ops.Add, b.Get(total), b.Load(x, position)))
		})
		b.Store(y, i, b.Get(total))
	})
	nesttest.Golden(t, "nest_deferred_guard.cl", kernelOf(overItems(b.Finish(), 1).source()))
}

func TestALoopThatMayBeEmptyDoesNotStandInForABarrier(t *testing.T) {
	b := nesttest.NewBuilder()
	x, y := b.Array(ir.I64, "x"), b.Array(ir.I64, "y")
	b.For(nest.Serial, "step", "steps", func(step nest.Reg) {
		b.For(nest.AnyOrder, "i", "n", func(i nest.Reg) { b.Store(x, i, step) })
		b.For(nest.Serial, "j", "rounds", func(j nest.Reg) { b.Store(y, j, b.Load(y, step)) })
		b.Set(b.Result(ir.I64, "last"), b.Load(x, step))
	})
	source := inOneGroup(b.Finish()).source()
	if between := source[strings.Index(source, "if (lane == 0) b1["):strings.Index(source, "= b0[")]; !strings.Contains(between, "barrier") {
		t.Errorf("x is read with no barrier after the inner loop:\n%s", between)
	}
}

func TestTheReadableFormHasTheScriptsNames(t *testing.T) {
	p := overItems(nesttest.Gather(), 1)
	nesttest.Golden(t, "nest_guard_readable.cl", kernelOf(generator(gpu()).Readable(p.nest, p.plan)))
}

func TestANestsTextHasNoFloatOrNameOfTheScript(t *testing.T) {
	source := func(name string, number float64, numberFirst bool) string {
		b := nesttest.NewBuilder()
		x := b.Array(ir.F64, name)
		b.For(nest.Independent, name, name, func(i nest.Reg) {
			left, right := b.Load(x, i), b.Real(number)
			if numberFirst {
				left, right = right, left
			}
			b.Store(x, i, b.Op(ops.Sub, left, right))
		})
		return overItems(b.Finish(), 1).source()
	}
	first := source("x", 2, false)
	if source("x", 0.1, false) != first {
		t.Error("another number gives another text")
	}
	if source("y", 2, false) != first {
		t.Error("another name gives another text")
	}
	if source("x", 2, true) == first {
		t.Error("2 - x has the text of x - 2")
	}
}

func TestWhatANestAsksOfTheDevice(t *testing.T) {
	alone := inOneGroup(nesttest.Stencil())
	alone.plan.Lanes = 1
	for _, c := range []struct {
		word          string
		with, without planned
	}{
		{"double", overItems(nesttest.Squares(ir.F64), 1), overItems(nesttest.Squares(ir.F32), 1)},
		{"cl_khr_fp64", overItems(nesttest.Squares(ir.F64), 1), overItems(nesttest.Table(), 1)},
		{"cl_khr_int64_base_atomics", overItems(nesttest.Histogram(), 1), overItems(nesttest.Table(), 1)},
		{"barrier", inOneGroup(nesttest.Stencil()), alone},
	} {
		if with, without := strings.Contains(c.with.source(), c.word), strings.Contains(c.without.source(), c.word); !with || without {
			t.Errorf("%s: in the kernel that needs it %t, in the other %t", c.word, with, without)
		}
	}
}
