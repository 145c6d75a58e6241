package eval_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func (b *bench) refuses(code, want string) {
	b.t.Helper()
	b.fails(b.Enter(b.t.Context(), code), want)
}

func TestAKernelThatFailsOrIsInterruptedChangesNothing(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		b.run("v = f32([1, 2]); total = 0; sync(); fn forever(k) { while k >= 0 { k = k % 5 + 1 }; return k }")
		b.refuses("parallel for i in range(3) { total += 1; v[i] = 0 }", "index 2")
		for _, endless := range []string{"parallel for i in range(2) { v[i] = 0; total += forever(i) }", "v = map(forever, v)"} {
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			if err := b.Enter(ctx, endless); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s gave %v", endless, err)
			}
			cancel()
		}
		b.shows("print(v, total)", "[1, 2] 0\n")
	})
}

func TestAnOperationWithNoResultInI64FailsAtItsPlace(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		gputest.SkipInSample(t, dev.Info())
		b := newBench(t, dev)
		b.run("x = [1.5, nan]; k = i64([2, 0]); ones4 = ones(4); s = 0")
		for code, place := range map[string]string{
			"y = i64(2 * x) + 1\nprint(y)":                                   ":1:5:",
			"for i in range(1e5) {\n s += sum(i64(ones4 / (7e4 - i))) }":     ":2:11:",
			"fn f(a) {\n return 7 % a }\nmap(f, k)":                          ":2:11:",
			"parallel for i in range(2) {\n ones4[i] = sum(i64(x[i:i+1])) }": ":2:17:",
		} {
			b.refuses(code, place)
		}
	})
}

func TestAnIterationTooLongForAWorkItemStillEnds(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		newBench(t, dev).shows("fn slow(n) { k = 0; while k < n { k += 1 }; return k }; print(map(slow, f32([3, 1e7])))", "[3, 10000000]\n")
	})
}

func TestCheckFindsARaceInAnUncheckedLoop(t *testing.T) {
	in, err := eval.New(eval.Options{OpenDevice: openHost(t, 0), Check: true})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	const want = "loop:2:10: the iteration with i = 2 reads v[1], which the one with i = 1 changes"
	err = in.Run(t.Context(), "loop", "v = range(9); unchecked parallel for i in range(1, 9) {\n v[i] = v[i - 1] }")
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestOnlyALoopThatIsNotProvedIndependentIsChecked(t *testing.T) {
	b := newBench(t, openHost(t, 0))
	b.run("n = 30; k = 4; s = 0; v = zeros(n * n); m = zeros(n, n); p = permutation(n)")
	for loop, checked := range map[string]bool{
		"parallel for i in range(n) { v[i] = v[i] + 1 }":                                         false,
		"parallel for i in range(n) { v[p[i]] = 1 }":                                             false,
		"parallel for i in range(n) { v[p[i]] += i }":                                            false,
		"parallel for i in range(n) { v[i] = v[i + n] }":                                         false,
		"parallel for i in range(n) { parallel for j in range(n) { v[j * n + i] = i } }":         false,
		"parallel for i in range(1, n * n - 1, 2) { v[i] = v[i - 1] + v[i + 1] }":                false,
		"parallel for i in range(k + 1, n) { m[i, k:] -= m[i, k] / m[k, k] * m[k, k:]; s += 1 }": false,
		"unchecked parallel for i in range(n) { v[p[i]] = i }":                                   false,
		"parallel for i in range(n) { v[p[i]] = i }":                                             true,
		"parallel for i in range(n) { v[i] = v[i + n - 1] }":                                     true,
		"parallel for i in range(n) { for j in range(n + 1) { v[i * n + j] = i } }":              true,
	} {
		b.output.Reset()
		b.must(b.Explain(t.Context(), loop, true))
		if strings.Contains(b.output.String(), "not proved independent") != checked {
			t.Errorf("%s: want checked=%t, got\n%s", loop, checked, b.output)
		}
	}
}

func TestAKernelThatRunsOutOfMemoryGivesTheSizes(t *testing.T) {
	b := newBench(t, openHost(t, 1<<20))
	b.run("v = rand(1e5); k = i64([0, 1]); sync()")
	b.refuses("parallel for i in range(2) { v[k[i]] = 1 }", "out of memory: wanted 781 KiB with 781 KiB in use, and the limit is 1.0 MiB")
}

func TestExplainShowsAKernelWithTheScriptsNames(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		b.run("heights = zeros(1e4); gain = 2; fn halvings(amount) { count = 0; while amount > gain { amount /= 2; count += 1 }; return count }")
		for code, names := range map[string]string{"parallel for row in range(1e4) { heights[row] = gain * row }": "heights[ row gain", "map(halvings, heights)": "amount count gain"} {
			b.output.Reset()
			b.must(b.Explain(t.Context(), code, true))
			_, source, _ := strings.Cut(b.output.String(), "void fused")
			for name := range strings.FieldsSeq(names) {
				if !strings.Contains(source, name) {
					t.Errorf("%s: there is no %s in\n%s", code, name, b.output)
				}
			}
		}
		b.shows("max(heights)", "0\n")
	})
}

const scaling = `k = kernel("""
kernel void scale(global const float *x, global float *y, float a, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}""")
`

func TestKernelsInOpenCLC(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		if dev.IsHost() {
			b.refuses(scaling, "needs an OpenCL device")
			return
		}
		b.run(scaling + "x = f32([1, 2, 3]); y = x * 0; sync()")
		b.shows("z = k(x, y, 2, 3); print(z, y, k(x[::-1], x, 1, 2, size=4, group=2), x)", "[2, 4, 6] [0, 0, 0] [4, 4, 3] [1, 2, 3]\n")
		b.shows("before = stats().launches; y = k(x, y, 2, 3); print(stats().launches - before, y); y = k(y, y, 1, 3); print(y)", "1 [2, 4, 6]\n[4, 8, 12]\n")
		for call, want := range map[string]string{
			"k(x, y, 2)": "takes 4 arguments (x, y, a, n), not 3", "k(i64(x), y, 2, 3)": "x points to float, and the array is i64", "k(x, 1, 2, 3)": "takes an array",
			"k(x, y, x, 3)": "a is a float", "k(x, y, 2, 0.5)": "cannot hold", "k(x, y, 2, 3, group=2)": "does not divide", "y, z = k(x, y, 2, 3)": "writes 1 array, not 2",
			"k(x, y, 2, 3, size=2^20, group=2^20)": "at most", `kernel("void f() {}")`: "has no kernel",
		} {
			b.refuses(call, want)
		}
		b.refuses("fn f(x) = sum(k(x, x, 2, 3)); grad(f)(x)", "prompt:1:15: there is no derivative through kernel scale, which is OpenCL C")
		b.refuses("a = 1\n"+strings.Replace(scaling, "a * x", "b * x", 1), "prompt:5:22: kernel: use of undeclared identifier 'b'")
		b.run(`source = """
kernel void totals(global const long *x, global long *sums, global long *sizes, local long *part) {
  part[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = part[0] + part[1], sizes[get_group_id(0)] = get_local_size(0);
}
kernel void grid(global long *m) { m[get_global_id(1) * 2 + get_global_id(0)] = get_global_id(1); }"""
totals = kernel(source, "totals"); grid = kernel(source, name="grid"); room = zeros(2, dtype=i64)`)
		b.shows("sums, sizes = totals(i64([1, 2, 3, 4]), room, room, 2, group=2); print(y, sums, sizes, grid(zeros(6, dtype=i64), size=[2, 3]))", "[4, 8, 12] [3, 7] [2, 2] [0, 0, 1, 1, 2, 2]\n")
		b.refuses("kernel(source)", "choose one with name=")
	})
}

// The fixture is never written again. Its second kernel would crash, and opening it needs no driver.
func TestFormat3StillOpens(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b, again := newBench(t, dev), t.TempDir()+"/again.npz"
		_, err := b.Restore(t.Context(), "testdata/saved/format3.npz")
		b.must(err)
		_, err = b.Save(t.Context(), again)
		b.must(errors.Join(err, b.Forget()))
		_, err = b.Restore(t.Context(), again)
		b.must(err)
		b.shows("print(twice, tools.crash)", "kernel twice kernel crash\n")
		if !dev.IsHost() {
			b.shows("twice(f32([1, 2]))", "[2, 4]\n")
		}
	})
}
