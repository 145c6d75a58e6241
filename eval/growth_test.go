package eval_test

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// These tests count work or bytes where a cost must not grow with the size of something else.

func TestReductionScratchDoesNotGrow(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		b.run(`m = reshape(ones(3e8, dtype="f32"), -1, 3); assert(sum(m > 0, axis=0) == 1e8); assert(sum(m > 0) == 3e8)`)
		limit := int64(1 << 20)
		if dev.Info().GPU {
			limit = 36 << 20
		}
		if peak := dev.Stats().PeakBytes; peak > limit {
			t.Errorf("the sums took %d bytes", peak)
		}
	})
}

// withMemory opens a device like dev with a small budget.
func withMemory(t *testing.T, dev *graph.Device, memory int64) *graph.Device {
	choice := "host"
	if !dev.IsHost() {
		choice = dev.Info().Name
	}
	small, err := gpu.Open(gpu.Options{Device: choice, Memory: memory})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(small.Close)
	return small
}

func TestSmallViewsDoNotPinTheirParents(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, withMemory(t, dev, 1<<20))
		b.run(`fn stored(k) { v = range(1e5, dtype="f32") + k; sync(v); return v }
			a = stored(1)[:3]; b = stored(2)[5:1:-2] * 2; c = reshape(stored(3), 1000, 100)[:, 7]
			if true { big = stored(4); d = big[-2:]; big = 0; e = stored(5); f = stored(6) }
			assert(a == [1, 2, 3]); assert(b == [14, 10]); assert(c[999] == 99910); assert(d == [100002, 100003])`)
		b.must(b.Audit())
	})
}

func TestAWriteLooksOnlyAtNearbyViews(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		const rows = 400
		var script strings.Builder
		fmt.Fprintf(&script, "m = reshape(range(%d * 5), -1, 5); sync(); tail = m[-3:]\n", rows)
		for i := range rows {
			fmt.Fprintf(&script, "r%d = m[%[1]d]\n", i)
		}
		fmt.Fprintf(&script, "for i in range(%d) { m[i, 1:] = -1 }\n", rows)
		for i := range rows {
			fmt.Fprintf(&script, "assert(r%d[4] == %[1]d * 5 + 4)\n", i)
		}
		b := newBench(t, dev)
		b.run(script.String() + "assert(tail > 0); assert(m[:, 1:] == -1)")
		b.must(b.Audit())
		if checks := dev.Stats().OverlapChecks; checks > 20*rows {
			t.Errorf("%d writes looked at %d views", rows, checks)
		}
	})
}

func TestAChainOfSubscriptsIsLinear(t *testing.T) {
	b := newBench(t, openHost(t, 0))
	allocations := func(length int) float64 {
		return testing.AllocsPerRun(1, func() { b.run("x = [1, 2, 3]; x[1:]" + strings.Repeat("[:]", length) + " = 5; assert(x == [1, 5, 5])") })
	}
	if short, long := allocations(200), allocations(800); long > 5*short {
		t.Errorf("four times the chain took %v allocations after %v", long, short)
	}
}

func TestALongChainOfFunctionsIsSavedAndFreed(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20)) // so that a short chain would overflow any recursion
	t.Chdir(t.TempDir())
	b := newBench(t, openHost(t, 0))
	b.run(`fn link(f) { fn next() = f; return next }
		fn start(v) { fn last() = v; return last }
		f = start([7]); for i in range(2e4) { f = link(f) }`)
	_, err := b.Save(t.Context(), "w.npz")
	b.must(errors.Join(err, b.Forget()))
	_, err = b.Restore(t.Context(), "w.npz")
	b.must(errors.Join(err, b.Move(t.Context(), openHost(t, 0)), b.Audit()))
	if allocations := testing.AllocsPerRun(1, func() { b.run("g = f; for i in range(2e4) { g = g() }; assert(g() == [7])") }); allocations > 10*2e4 {
		t.Errorf("following the chain took %v allocations", allocations)
	}
	b.must(b.Forget())
}

// Ten times the pieces may take about ten times the memory in all, on the device and in Go. Copying at each step would take a hundred.
func TestBuildingPieceByPieceIsLinear(t *testing.T) {
	for _, step := range []string{
		`s += "some text"`, `s = "(" + s + ")"`, "l = push(l, sin)", `s = f"{s}{i}é"; k = len(s)`, "v = append(v, i)", "v.append(i); v[i] = 0", "v = concat(i, v)", "v = push(v, i)",
		"v.append(i, i); v = v[:-1]", "p.v = append(p.v, i)", "rows = append(rows, [ones(8)], axis=0)", "columns = concat(columns, ones(8, 1), axis=1)",
		"l = push(l, i)", `l.append(i); l[0] = "x"`, `l = concat(l, [str(i)])`, "p[str(i)] = i", "q = table(); q[str(i)] = i; p = table(p, q)",
	} {
		cost := func(pieces int, loops string) (bytes float64) {
			dev := openHost(t, 0)
			b := newBenchWithLoops(t, dev, loops)
			b.run(`s = ""; v = []; l = list(); p = table(v=[]); rows = zeros(0, 8); columns = zeros(8, 0); fn push(to, x) = append(to, x)`)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			moved := dev.Traffic(func() { b.run(fmt.Sprintf("for i in range(%d) { %s }", pieces, step)) })
			runtime.ReadMemStats(&after)
			return float64(moved) + float64(after.TotalAlloc-before.TotalAlloc)
		}
		few, many := cost(1000, "off"), cost(10000, "off")
		if many > 16*few {
			t.Errorf("%s: ten times the pieces took %.0f times the bytes", step, many/few)
		}
		// A compiled loop allocates nothing for its first pieces, so it is compared with its steps.
		if compiled := cost(10000, "auto"); compiled > 1.5*many {
			t.Errorf("%s: compiled, it took %.1f times the bytes", step, compiled/many)
		}
	}
}

func TestACompiledLoopTakesLittleMoreMemoryThanItsSteps(t *testing.T) {
	for _, loop := range []string{
		"for i in range(n) { for j in range(0, n, 8) { a[i, j] = sin(a[i, j]) } }",
		"for i in range(n - 1, -1, -1) { for j in range(0, n, 8) { if a[i, j] > 0.5 { a[i, j] = exp(a[i, j]) } } }",
		"for i in range(n) { a[i] = cumsum(a[i]) / sum(a[i]) }",
		"for t in range(12) { a[1:-1] = 0.5 * (a[2:] + a[:-2]) }",
		"for t in range(12) { v = a[a > t / 12]; s += mean(v) }",
		"for i in range(n) { l.append(a[i] * 2) }",
		"c = zeros(n, n); sync(); for i in range(n) { c[i, i:] = a[:9, i] @ a[:9, i:] }",
	} {
		peak := func(loops string) float64 {
			dev := openHost(t, 0)
			newBenchWithLoops(t, dev, loops).run("n = 1500; a = rand(n, n); s = 0; l = list(); sync(); " + loop + "; sync()")
			return float64(dev.Stats().PeakBytes)
		}
		if compiled, steps := peak("auto"), peak("off"); compiled > 1.5*steps {
			t.Errorf("%s: compiled, it took %.2f times the memory", loop, compiled/steps)
		}
	}
}

func TestAFailureAmongRowsThatTakeTurnsLeavesThoseAfterItAlone(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBenchWithLoops(t, dev, "always")
		for _, bad := range []int{3, 700, 1199} {
			b.run(fmt.Sprintf(`a = ones(1200, 1200); k = i64(zeros(1200)); k[%d] = 2; v = [1, 2]; sync()
				try { for i in range(1200) { for j in range(0, 1200, 3) { a[i, j] += 1 }; a[i, 1] += v[k[i]] }; assert(false) } catch { }
				assert(i == %[1]d); assert(sum(a, axis=1) == 1200 + 400 * (range(1200) <= i) + (range(1200) < i))`, bad))
		}
	})
}

func TestTwoSlicesOfALargeCheapFormulaAreNotStored(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		b.run("u = range(2^20 + 2) % 8; sync()")
		before, want := dev.Stats().Launches, int64(1)
		if dev.IsHost() { // which takes a pass through its cache for each operation
			want = 2
		}
		b.run("flux = 2 * (u[1:] - u[:-1]); change = flux[1:] - flux[:-1]; sync(change)")
		if launches := dev.Stats().Launches - before; launches != want {
			t.Errorf("it took %d launches, want %d", launches, want)
		}
		b.run(`assert(change[5:9] == [0, -16, 16, 0])
			flux = 2 * (u[1:] - u[:-1]); u[1:-1] += flux[1:] - flux[:-1]; assert(u[5:10] == [5, 6, -9, 16, 1]); assert(flux[6:9] == [2, -14, 2])`)
	})
}
