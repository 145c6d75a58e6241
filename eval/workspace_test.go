package eval_test

import (
	"context"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/eval/workspace"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// bench is a workspace under test. It must leave no buffer behind.
type bench struct {
	workspace.Workspace
	t      *testing.T
	output *strings.Builder
}

func openHost(t *testing.T, memory int64) *graph.Device {
	dev, err := gpu.Open(gpu.Options{Device: "host", Memory: memory})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(dev.Close)
	return dev
}

func newBench(t *testing.T, dev *graph.Device) *bench { return newBenchWithLoops(t, dev, "auto") }

func newBenchWithLoops(t *testing.T, dev *graph.Device, loops string) *bench {
	b := &bench{t: t, output: &strings.Builder{}}
	in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: b.output, Loops: loops})
	b.must(err)
	t.Cleanup(func() {
		in.Close()
		if dev.Stats().LiveBuffers != 0 {
			t.Errorf("%d buffers are still live", dev.Stats().LiveBuffers)
		}
	})
	b.Workspace = in.Workspace()
	return b
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) fails(err error, want string) {
	b.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		b.t.Errorf("got %v, want an error with %q", err, want)
	}
}

func (b *bench) run(source string) string {
	b.t.Helper()
	b.output.Reset()
	b.must(b.Enter(b.t.Context(), source))
	return b.output.String()
}

func (b *bench) shows(source, want string) {
	b.t.Helper()
	if got := b.run(source); got != want {
		b.t.Errorf("%s showed\n%swant\n%s", source, got, want)
	}
}

func TestExplainComputesNothing(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		b.run("a = f32(range(1024)); m = reshape(a, 32, 32); row = a[:32]; sync(); y = a + 1; fn norm2(x) = sqrt(sum(x * x))")
		b.run("fn climb(v) { for i in range(9) { v += 1 }; return v }; fn energy(x) = sum(sin(x) * x)")
		before := dev.Stats()
		for expression, wants := range map[string][]string{
			"3 * tanh(rem(a, pi))": {"└─ tanh()", "= rem(v1, v2)", "f32  a\n", "8.0 KiB fused, 24 KiB unfused (3 kernels)", "kernel void", "op_tanh_f32("},
			"norm2(a)":             {"first kernel", "reduce v1 by add", "4.0 KiB fused, 16 KiB unfused (2 kernels)"},
			"m * (row + 1)":        {"8.1 KiB fused, 8.4 KiB unfused"},
			"sum(y * y)":           {"f32  y\n", "reduce"},
			"sum(y + y)":           {"f32  y\n", "reduce"},
			"rand(1e12) < 0.5":     {"= random", "931 GiB fused"},
			"grad(energy)(a)":      {"cos(", "8.0 KiB fused"},
			"climb(a)":             {"This is the first kernel"},
			"a":                    {"stored already"},
			"1 + 2":                {"not an array"},
		} {
			shown := b.run("explain(" + expression + ")")
			for _, want := range wants {
				if !strings.Contains(shown, want) {
					t.Errorf("explain(%s) lacks %q:\n%s", expression, want, shown)
				}
			}
		}
		b.refuses("explain(a.scale(2))", "explain changes nothing")
		b.fails(b.Explain(t.Context(), "fn f() = a", false), "one expression")
		b.fails(b.Explain(t.Context(), "norm2(nope)", false), "prompt:1:7: nope is not defined")
		if after := dev.Stats(); after.Launches != before.Launches || after.Compiles != before.Compiles || after.LiveBytes != before.LiveBytes {
			t.Errorf("the totals went from %+v to %+v", before, after)
		}
		if shown := b.run("f = explain; f(y)"); !strings.Contains(shown, "= add(v0, v1)") {
			t.Errorf("through another name, explain showed\n%s", shown)
		}
		drawn := b.run("seed(1); rand(2)")
		if shown := b.run("seed(1); explain(rand(2)); rand(2)"); !strings.HasSuffix(shown, drawn) {
			t.Errorf("explain used up random numbers: want %s at the end of\n%s", drawn, shown)
		}
		b.shows("fn explain(x) = x + 1; explain(2)", "3\n")
	})
}

func TestTimeCountsAndPutsVariablesBack(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		b.run("v = [1, 2, 3]; n = 1")
		for _, source := range []string{"v * 2", "v.scale(2)", "w = v * 2; n += 1"} {
			timing, err := b.Time(t.Context(), source)
			b.must(err)
			if timing.Launches != 1 || timing.Bytes != 48 || timing.Repeats < 1 {
				t.Errorf("%s: got %+v, want one launch of 48 bytes", source, timing)
			}
		}
		_, err := b.Time(t.Context(), "v[0] = 9; oops")
		b.fails(err, "oops is not defined")
		b.shows("print(v, n)", "[1, 2, 3] 1\n")
		b.fails(b.Forget("w"), "no variable w")
	})
}

func TestMoveCarriesEverything(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		host := openHost(t, 0)
		b := newBench(t, host)
		b.run("v = [1, 2, 3]; same = v; back = v[::-1]; later = v * 2; none = []")
		b.run("fn adder(k) { fn add(x) = x + k; return add }; add = adder(v)")
		want := b.run("seed(1); rand(2); rand(2);\nprint(rand(2)); seed(1); rand(2); rand(2);")
		b.must(b.Move(t.Context(), dev))
		if left, made := host.Stats().LiveBuffers, dev.Stats().LiveBuffers; left != 0 || made != 3 {
			t.Errorf("%d buffers were left behind and %d made, want 0 and 3", left, made)
		}
		b.shows("print(rand(2))", want)
		b.shows("same[0] = 7; print(v, same, back, later, none, add(1))", "[1, 2, 3] [7, 2, 3] [3, 2, 1] [2, 4, 6] [] [2, 3, 4]\n")
	})
}

func TestFailedMoveMovesNothing(t *testing.T) {
	small := openHost(t, 1<<16)
	b := newBench(t, openHost(t, 0))
	b.run("a = [1, 2]; big = range(1e5)")
	b.fails(b.Move(t.Context(), small), "big: out of memory")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	b.fails(b.Move(ctx, small), context.Canceled.Error())
	if live := small.Stats().LiveBuffers; live != 0 {
		t.Errorf("%d buffers are live on the other device", live)
	}
	b.shows("print(a, sum(big))", "[1, 2] 4999950000\n")
}

func TestAReductionAfterAMoveLeavesTheOldDeviceAlone(t *testing.T) {
	old := openHost(t, 0)
	b := newBench(t, old)
	b.shows("v = [1, 2, 6]; mean(v)", "3\n")
	b.must(b.Move(t.Context(), openHost(t, 0)))
	before := old.Stats().Launches
	b.shows("mean(v + 1)", "4\n")
	if old.Stats().Launches != before {
		t.Error("the mean ran on the old device")
	}
}
