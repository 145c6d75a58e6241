package nest_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
	"github.com/clrepl/clrepl/kernels/ops"
)

type sizes = nesttest.Inputs

// describe gives a plan's route, and what takes the iterations of each loop that it spreads.
func describe(n *nest.Nest, p *nest.Plan) string {
	var parts []string
	switch p.Route {
	case nest.StepByStep:
		return "step by step"
	case nest.Processor:
		parts = append(parts, fmt.Sprintf("processor x%d", p.Groups))
	case nest.OneGroup:
		parts = append(parts, fmt.Sprintf("one group of %d", p.Lanes))
	case nest.Grid:
		parts = append(parts, fmt.Sprintf("%d groups of %d", p.Groups, p.Lanes))
	case nest.Persistent:
		parts = append(parts, fmt.Sprintf("%d persistent groups of %d, %d barriers", p.Groups, p.Lanes, len(p.Schedule.Barriers)))
	}
	for s := range nest.All(n.Root) {
		if spread, is := p.Spreads[s]; is {
			var counters []string
			for _, loop := range spread.Loops {
				counters = append(counters, n.Registers[loop.Dst].Name)
			}
			parts = append(parts, strings.Join(counters, "*")+map[bool]string{true: " by groups", false: " by items"}[spread.Groups]+map[bool]string{true: " of all"}[spread.Wide && !spread.Groups])
		}
	}
	if p.OneEach {
		parts = append(parts, "one each")
	}
	if p.MayAbandon {
		parts = append(parts, "on copies")
	}
	return strings.Join(parts, ", ")
}

// with changes a situation.
func with(s nest.Situation, change func(*nest.Situation)) nest.Situation {
	change(&s)
	return s
}

// arrays says how many bytes a nest uses, and how many of those it writes.
func arrays(s nest.Situation, given, written float64) nest.Situation {
	s.Given, s.Written = given, written
	return s
}

// triangle is for i in range(n) { for j in range(i * w) { y[i, j] = j } }, where y has n * w columns.
func triangle() *nest.Nest {
	b := nesttest.NewBuilder()
	y, n, w := b.Array(ir.I64, "y"), b.Size("n"), b.Size("w")
	b.For(nest.Independent, "i", "n", func(i nest.Reg) {
		length := b.Op(ops.Mul, i, w)
		b.Loop(nest.Independent, b.Int(0), length, func(loop *nest.Stmt) {
			b.Label(loop.Dst, "j")
			b.Store(y, b.Op(ops.Add, b.Op(ops.Mul, length, n), loop.Dst), loop.Dst)
		})
	})
	return b.Finish()
}

// edged is for step in range(steps) { x[:n] = step; y[:k + step * growth] = x[0] }.
func edged(growth int64) *nest.Nest {
	b := nesttest.NewBuilder()
	x, y := b.Array(ir.I64, "x"), b.Array(ir.I64, "y")
	b.For(nest.Serial, "step", "steps", func(step nest.Reg) {
		b.For(nest.AnyOrder, "i", "n", func(i nest.Reg) { b.Store(x, i, step) })
		b.Loop(nest.AnyOrder, b.Int(0), b.Op(ops.Add, b.Size("k"), b.Op(ops.Mul, step, b.Int(growth))), func(loop *nest.Stmt) {
			b.Label(loop.Dst, "j")
			b.Store(y, loop.Dst, b.Load(x, b.Int(0)))
		})
	})
	return b.Finish()
}

// inOrderSweeps has an array operation in each step whose elements go in order, as those of a selection do.
func inOrderSweeps() *nest.Nest {
	b := nesttest.NewBuilder()
	x := b.Array(ir.I64, "x")
	b.For(nest.Serial, "step", "steps", func(nest.Reg) {
		b.For(nest.InOrder, "i", "n", func(i nest.Reg) { b.Store(x, b.Load(x, i), i) })
	})
	return b.Finish()
}

func TestRoutes(t *testing.T) {
	gpu, small, host, driver := nesttest.LargeGPU(), nesttest.GPUWithoutF64(), nesttest.Host(), nesttest.ProcessorDriver()
	insist := func(s *nest.Situation) { s.Insist = true }
	inOrder := func(s *nest.Situation) { s.InOrder = true }
	apart := func(s *nest.Situation) { s.Resident = 0 }
	parallel := func(s *nest.Situation) { s.DeclaredParallel, s.Insist = true, true }
	squares, squares32, horner := nesttest.Squares(ir.F64), nesttest.Squares(ir.F32), nesttest.Horner()
	gather, table, rowSums := nesttest.Gather(), nesttest.Table(), nesttest.RowSums()
	stencil, histogram := nesttest.Stencil(), nesttest.Histogram()
	speculative := nesttest.Horner()
	speculative.Speculative = true
	for _, c := range []struct {
		name      string
		nest      *nest.Nest
		sizes     sizes
		situation nest.Situation
		want      string
	}{
		{"arrays carried elementwise", squares, sizes{"n": 1e6, "steps": 1000}, arrays(gpu, 8e6, 8e6), "1056 groups of 256, i by items, one each"},
		{"too few steps to repay a build", squares, sizes{"n": 1e6, "steps": 3}, arrays(gpu, 8e6, 8e6), "step by step"},
		{"f32 elements need no f64", squares32, sizes{"n": 1e6, "steps": 1000}, arrays(small, 4e6, 4e6), "128 groups of 256, i by items, one each"},
		{"f64 elements do", squares, sizes{"n": 1e3, "steps": 1000}, arrays(small, 8e3, 8e3), "processor x8"},

		{"many independent iterations", gather, sizes{"n": 1e7}, arrays(gpu, 24e7, 8e7), "1056 groups of 256, i by items, on copies"},
		{"few independent iterations", gather, sizes{"n": 1000}, arrays(gpu, 24e3, 8e3), "processor x1"},
		{"the same, insisting on the device", gather, sizes{"n": 1000}, with(arrays(gpu, 24e3, 8e3), insist), "4 groups of 256, i by items, on copies"},
		{"in order, after a failed run", gather, sizes{"n": 1e7}, with(arrays(gpu, 24e7, 8e7), inOrder), "processor x1"},
		{"a device without f64", gather, sizes{"n": 1e7}, arrays(small, 24e7, 8e7), "processor x8, on copies"},
		{"two loops collapse", table, sizes{"rows": 10, "columns": 1e6}, arrays(gpu, 8e7, 8e7), "1056 groups of 256, i*j by items, on copies"},
		{"a triangle does not", triangle(), sizes{"n": 10, "w": 1e5}, with(arrays(gpu, 8e7, 8e7), apart), "10 groups of 1024, i by groups, j by items, on copies"},
		{"short rows go to work-items", rowSums, sizes{"rows": 1e6, "columns": 8}, arrays(gpu, 72e6, 8e6), "1056 groups of 256, i by items, on copies"},
		{"long rows go to groups", rowSums, sizes{"rows": 500, "columns": 1e5}, arrays(gpu, 4e8, 4e3), "264 groups of 1024, i by groups, j by items, on copies"},
		{"rows short enough to run without a pause", rowSums, sizes{"rows": 1e4, "columns": 1e7}, with(arrays(gpu, 8e11, 8e4), insist), "264 groups of 1024, i by groups, j by items, on copies"},
		{"rows that are too long for that", rowSums, sizes{"rows": 1e4, "columns": 1e9}, with(arrays(gpu, 8e13, 8e4), insist), "132 persistent groups of 1024, 0 barriers, j by items of all"},

		{"small dependent steps", stencil, sizes{"steps": 1e4, "n": 200}, arrays(gpu, 3200, 3200), "one group of 256, i by items, j by items"},
		{"larger ones take a larger group", stencil, sizes{"steps": 1e4, "n": 4000}, arrays(gpu, 64e3, 64e3), "one group of 1024, i by items, j by items"},
		{"steps of middling size", stencil, sizes{"steps": 1e4, "n": 3e4}, arrays(gpu, 48e4, 48e4), "132 persistent groups of 256, 2 barriers, i by items of all, j by items of all"},
		{"those take larger groups too", stencil, sizes{"steps": 1e4, "n": 1e6}, arrays(gpu, 16e6, 16e6), "132 persistent groups of 1024, 2 barriers, i by items of all, j by items of all"},
		{"one of them does a short loop", edged(0), sizes{"steps": 400, "n": 3e4, "k": 9}, arrays(gpu, 24e4, 24e4), "132 persistent groups of 256, 2 barriers, i by items of all, j by items"},
		{"unless that may grow", edged(1), sizes{"steps": 400, "n": 3e4, "k": 9}, arrays(gpu, 24e4, 24e4), "132 persistent groups of 256, 2 barriers, i by items of all, j by items of all"},
		{"where groups cannot wait for each other", stencil, sizes{"steps": 1e4, "n": 1e6}, with(arrays(gpu, 16e6, 16e6), apart), "step by step"},
		{"steps that fill the device", stencil, sizes{"steps": 1e4, "n": 1e7}, arrays(gpu, 16e7, 16e7), "step by step"},
		{"too few to repay a build", stencil, sizes{"steps": 10, "n": 200}, arrays(gpu, 3200, 3200), "step by step"},
		{"narrow enough to leave the GPU", stencil, sizes{"steps": 1e4, "n": 63}, arrays(gpu, 1e3, 1e3), "processor x1"},
		{"a selection leaves it at any width", inOrderSweeps(), sizes{"steps": 1e4, "n": 5000}, arrays(gpu, 4e4, 4e4), "processor x1"},
		{"until the device's own passes are faster", inOrderSweeps(), sizes{"steps": 1e4, "n": 1e6}, arrays(gpu, 8e6, 8e6), "step by step"},
		{"too wide to leave it", stencil, sizes{"steps": 1e4, "n": 64}, arrays(gpu, 1e3, 1e3), "one group of 256, i by items, j by items"},

		{"scalar", horner, sizes{"n": 1e6}, arrays(gpu, 8e6, 0), "processor x1"},
		{"scalar, but its array is slow to move", horner, sizes{"n": 1e4}, arrays(gpu, 8e8, 0), "one group of 256"},
		{"scalar, in the most that may move", horner, sizes{"n": 1e8}, arrays(gpu, nest.MostMoved, 0), "processor x1"},
		{"scalar, in more than that", horner, sizes{"n": 1e8}, arrays(gpu, nest.MostMoved+1, 0), "one group of 256"},
		{"the same without f64", horner, sizes{"n": 1e8}, arrays(small, nest.MostMoved+1, 0), "step by step"},

		{"host: dependent", horner, sizes{"n": 1e6}, arrays(host, 8e6, 0), "processor x1"},
		{"host: speculative", speculative, sizes{"n": 1e6}, arrays(host, 8e6, 0), "processor x1, on copies"},
		{"host: very short", horner, sizes{"n": 10}, arrays(host, 80, 0), "step by step"},
		{"host: worth threads", rowSums, sizes{"rows": 1000, "columns": 1000}, arrays(host, 8e6, 8e3), "processor x8, on copies"},
		{"host: not worth threads", rowSums, sizes{"rows": 100, "columns": 100}, arrays(host, 8e4, 800), "processor x1"},
		{"host: few iterations leave the threads to the loop inside", rowSums, sizes{"rows": 3, "columns": 1e5}, with(arrays(host, 24e5, 24), insist), "processor x1"},
		{"host: threads do not repay the copy", gather, sizes{"n": 1e6}, arrays(host, 1e8, 8e7), "processor x1"},
		{"host: each thread copies a few bins", histogram, sizes{"n": 1e7}, with(arrays(host, 8e7, 800), parallel), "processor x16, on copies"},
		{"host: many bins are copied once", histogram, sizes{"n": 1e7}, with(arrays(host, 112e6, 32e6), parallel), "processor x2, on copies"},
		{"host: too many bins to copy", histogram, sizes{"n": 1e7}, with(arrays(host, 208e6, 128e6), parallel), "processor x1"},
		{"a driver for processors is passed over", rowSums, sizes{"rows": 1000, "columns": 1000}, arrays(driver, 8e6, 8e3), "processor x8, on copies"},
		{"unless the caller insists", rowSums, sizes{"rows": 1000, "columns": 1000}, with(arrays(driver, 8e6, 8e3), insist), "64 groups of 1, i by items, on copies"},

		{"parallel for", histogram, sizes{"n": 1e7}, with(arrays(gpu, 8e7, 800), parallel), "1056 groups of 256, i by items, one each, on copies"},
		{"parallel for without 64-bit atomics", histogram, sizes{"n": 1e7}, with(arrays(small, 8e7, 800), parallel), "processor x16, on copies"},
		{"parallel for on integers needs no f64", table, sizes{"rows": 1000, "columns": 1000}, with(arrays(small, 8e6, 8e6), parallel), "128 groups of 256, i*j by items, one each, on copies"},
	} {
		if got := describe(c.nest, c.sizes.Plan(c.nest, c.situation)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestAPlanFitsTheFreeMemory(t *testing.T) {
	n, size := nesttest.Gather(), sizes{"n": 1e7}
	plan := func(room, shared float64) *nest.Plan {
		s := arrays(nesttest.LargeGPU(), 24e7, 8e7)
		s.Room, s.Shared = room, shared
		return size.Plan(n, s)
	}
	// A grid works on a copy of the 8e7 bytes that it writes, and may take half of what is free.
	if p := plan(16e7, 0); p.Route != nest.Grid {
		t.Errorf("with room for a copy: %s", describe(n, p))
	}
	if p := plan(16e7-1, 0); p.Route != nest.Processor || p.MayAbandon {
		t.Errorf("with room only to run in place: %s", describe(n, p))
	}
	if p := plan(1e6, 1e7); p.Route != nest.StepByStep || !math.IsInf(p.Time, 1) || p.Needs != 2e7 {
		t.Errorf("with no room for what must be copied: %s, needing %g bytes", describe(n, p), p.Needs)
	}
}

func TestAThinProductGainsNothingFromItsKernel(t *testing.T) {
	stepTime := func(isProduct bool, inner float64) float64 {
		b := nesttest.NewBuilder()
		x, y, total := b.Array(ir.F64, "x"), b.Array(ir.F64, "y"), b.Variable(ir.F64, "")
		b.For(nest.Serial, "step", "steps", func(nest.Reg) {
			b.For(nest.AnyOrder, "i", "n", func(i nest.Reg) {
				b.Set(total, b.Real(0))
				b.For(nest.AnyOrder, "k", "inner", func(k nest.Reg) { b.Combine(ops.Add, total, b.Load(x, k), b.Real(0)) })
				b.Store(y, i, b.Get(total))
			}).Product = isProduct
		})
		return sizes{"steps": 10, "n": 1e7, "inner": inner}.Plan(b.Finish(), nesttest.LargeGPU()).StepTime
	}
	if thin, thick := stepTime(false, 2)/stepTime(true, 2), stepTime(false, 64)/stepTime(true, 64); thin != 1 || thick < 7 {
		t.Errorf("it gains %g with an inner axis of 2, and %g with one of 64", thin, thick)
	}
}

func TestPlansHaveOneKeyIfOneKernelServesThem(t *testing.T) {
	n := nesttest.RowSums()
	key := func(rows, columns float64) string {
		return sizes{"rows": rows, "columns": columns}.Plan(n, arrays(nesttest.LargeGPU(), 8*rows*columns, 8*rows)).Key()
	}
	if a, b := key(1e6, 8), key(2e6, 7); a != b {
		t.Errorf("like sizes have the keys %q and %q", a, b)
	}
	if a, b := key(1e6, 8), key(1e4, 1e4); a == b {
		t.Errorf("rows for work-items and rows for groups both have the key %q", a)
	}
}

func TestTripCounts(t *testing.T) {
	b := nesttest.NewBuilder()
	lengths, n := b.Array(ir.I64, "lengths"), b.Size("n")
	want := map[*nest.Stmt]float64{}
	root := b.For(nest.Serial, "i", "n", func(i nest.Reg) {
		expect := func(order nest.Order, to nest.Reg, trips float64) {
			want[b.Loop(order, b.Int(0), to, func(loop *nest.Stmt) { b.Store(lengths, loop.Dst, i) })] = trips
		}
		expect(nest.AnyOrder, b.Op(ops.Mul, n, b.Int(3)), 3000)
		expect(nest.Serial, i, 500) // a triangle, with the outer counter halfway
		expect(nest.Serial, b.Op(ops.Sub, i, n), 0)
		expect(nest.Serial, b.Int(nest.Endless), 64) // the rest are guesses
		expect(nest.Serial, b.Load(lengths, i), 64)
		expect(nest.AnyOrder, b.Load(lengths, i), 16)
	})
	want[root] = 1000
	finished := b.Finish()
	estimate := finished.Estimate(sizes{"n": 1000}.Frame(finished), 0)
	for loop, trips := range want {
		if got := estimate.Trips(loop); got != trips {
			t.Errorf("got %g trips, want %g", got, trips)
		}
	}
}

func TestScratchCapacity(t *testing.T) {
	b := nesttest.NewBuilder()
	lengths, n := b.Array(ir.I64, "lengths"), b.Size("n")
	var fixed, growing, loaded int
	b.For(nest.Serial, "i", "n", func(i nest.Reg) {
		scratch := func(size nest.Reg) int {
			return b.Buffer(nest.Buffer{Type: ir.F64, Kept: true, Capacity: b.Size("capacity"), Sizes: []nest.Reg{size}})
		}
		fixed, growing, loaded = scratch(n), scratch(i), scratch(b.Load(lengths, i))
	})
	finished := b.Finish()
	estimate := finished.Estimate(sizes{"n": 100}.Frame(finished), 0)
	const growth = 2
	for buffer, want := range map[int]int64{fixed: 100, growing: (4*50 + 16) * growth, loaded: 256 * growth} {
		if got := estimate.Capacity(&finished.Buffers[buffer], growth); got != want {
			t.Errorf("buffer %d has room for %d elements, want %d", buffer, got, want)
		}
	}
}
