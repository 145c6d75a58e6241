package eval_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func TestRandomLoopsRunAsTheyDoStepByStep(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		switch info := dev.Info(); {
		case info.Platform == "":
			scripttest.CompareLoops(t, dev, "always", 600, 4, 5, 9, 13)
			scripttest.CompareLoops(t, dev, "auto", 60, 9, 20)
		case info.Doubles: // the programs compare f64 with f64
			gputest.SkipInSample(t, info)
			scripttest.CompareLoops(t, dev, "always", openCLPrograms(t)/5+9, 5, 21)
		}
	})
}

// Machine code has its own instruction for many operations, and must give the bits of the routines for blocks.
func TestCompiledOperationsGiveTheSameBits(t *testing.T) {
	const prelude = `special = [0, -0, 1, -1, 2.5, -3.5, 0.1, 64, 63, 7, 1e-310, 1e30, -1e300, 2^53, -2^63, inf, -inf, nan]
if "%[1]s" == "i64" { special = clamp(where(isnan(special), 3, special), -2^63, 2^63 - 1024) }
x = %[1]s(repeat(special, 18)[1:]); y = %[1]s(tile(special, 18)[:-1]); z = reverse(x)
if %[2]t { x = %[1]s(complex(real(x), real(y))); y = reverse(x) }
fn same(a, b) = all((real(a) == real(b) & copysign(1, real(a)) == copysign(1, real(b))) | (isnan(real(a)) & isnan(real(b))))
fn check(name, a, b) { if dtype(a) != dtype(b) or not (same(a, b) and same(imag(a), imag(b)) and all(a == b | a != a)) { print(name) } }
`
	dev := openHost(t, 0)
	for _, typ := range strings.Fields("bool i64 f32 f64 c64 c128") {
		expressions := []string{"x < y", "x <= y", "x > y", "x >= y", "x == y", "x != y", "!bool(x)", "where(x < y, x, z)", "where(x >= y | x == z, y, z)", "(x > y) * z", "(x != y) + 1"}
		for _, to := range strings.Fields("bool i64 f32 f64 c128") {
			expressions = append(expressions, to+"(x)")
		}
		if typ != "bool" { // these have a result for every element
			expressions = append(expressions, "i64(where(abs(x) < 2^63, x, 0))", "x % where(y == 0, 3, y)", "rem(x, where(y == 0, 3, y))", "idiv(x, where(y == 0, 3, y))")
			expressions = append(expressions, "shift_left(x, max(y, 0))", "shift_right(x, max(y, 0))", "int_power(x, max(y, 0))")
		}
		for _, op := range dev.Table().Ops() {
			if !op.Operator {
				expressions = append(expressions, fmt.Sprintf("%s(%s)", op.Name, "x, y, z"[:3*len(op.Params)-2]))
			}
		}
		var output strings.Builder
		in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: &output, Loops: "always"})
		if err == nil {
			err = in.Run(t.Context(), "prelude", fmt.Sprintf(prelude, typ, typ[0] == 'c'))
		}
		if err != nil {
			t.Fatal(err)
		}
		checked := 0
		for _, text := range expressions {
			if in.Run(t.Context(), "want", "want = "+text) != nil { // the type has no such operation
				continue
			}
			// Slices of 7 take both the vector loop and the plain one. A step of -1 gathers lanes.
			sliced := regexp.MustCompile(`\b[xyz]\b`).ReplaceAllString(strings.ReplaceAll(text, "%", "%%"), "$0[i:min(i + 7, 323)][::%[1]d]")
			for _, step := range []int{1, -1} {
				loop := fmt.Sprintf("got = reverse(want); for i in range(0, 323, 7) { got[i:min(i + 7, 323)] = ("+sliced+")[::%[1]d] }", step)
				if err := in.Run(t.Context(), "got", loop+"; check("+strconv.Quote(text)+", got, want)"); err != nil {
					t.Fatal(typ, err)
				}
			}
			checked++
		}
		in.Close()
		if output.Len() > 0 || checked < 40 {
			t.Errorf("of %d expressions in %s, these differ:\n%s", checked, typ, &output)
		}
	}
}

func TestAnEndlessLoopHearsAnInterrupt(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		for _, loop := range []string{"while true { n += 1; v[0] = n }", "for i in range(2) { v[i] = forever(i) }", "while true { v += 1; n += 1 }"} {
			b := newBench(t, dev)
			b.run("v = f32([0, 0]); n = 0; sync(); fn forever(k) { while k >= 0 { k = k % 5 + 1 }; return k }")
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			if err := b.Enter(ctx, loop); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s gave %v", loop, err)
			}
			cancel()
			b.shows("v[0] >= min(n - 1, 2^24) and v[0] <= 1.001 * n + 1", "true\n")
			b.must(b.Forget())
		}
	})
}

func TestAnInterruptLosesNoAppendedItem(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		b.run("v = []; l = list(); n = 0; s = 0")
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if err := b.Enter(ctx, "while true { v.append(n); l.append(n); n += 1; for i in range(1e4) { s = s * 0.5 + i } }"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the loop gave %v", err)
		}
		b.shows("len(v) - n in [0, 1] and len(l) - n in [0, 1] and all(v == range(len(v)))", "true\n")
	})
}

func TestAFileThatALoopIncludesMayAssignItsVariables(t *testing.T) {
	t.Chdir(t.TempDir())
	b := newBench(t, openHost(t, 0))
	b.must(os.WriteFile("step.clv", []byte("k = 7; v = [1, 2]; c += 1"), 0o644))
	b.run(`k = 0; c = 0; s = 0; v = zeros(2); w = zeros(2)
for i in range(300) { w = w * 0.5 + 1; w += 1; k += 1; v += 1; include("step.clv"); k += 1; v += 1; s += c }`)
	b.shows("print(k, v, s)", "8 [2, 3] 45150\n")
}

func TestExplainSaysHowALoopRuns(t *testing.T) {
	b := newBench(t, openHost(t, 0))
	b.run("v = zeros(1e5); s = 0; m = ones(400, 300); c = zeros(300, 300)")
	for loop, want := range map[string]string{
		"for i in range(1e5) { s += v[i] }":                       "in order, as it carries s",
		"for i in range(1, 1e5) { v[i] = v[i - 1] }":              "the same elements of v",
		"for i in range(1e5) { v[i] = 1; print(i) }":              "called at prompt:1:33, where print cannot be compiled",
		"for i in range(1e5) { s += len(str(i)) }":                "starts step by step, because at prompt:1:32, str cannot be compiled",
		"for i in range(1e5) { s += median(v[:5]) }":              "It is compiled",
		"for i in range(300) { c[i, i:] = m[:, i] @ m[:, i:] }":   "parts of one product",
		"for i in range(1e5) { s += 1; if s > 1e9 { print(s) } }": "takes over at prompt:1:44",
		"for i in range(1e3) { s += sum(bit_and(v[:3], i)) }":     "It is compiled",
		"for i in range(1e3) { v = v * 0.5 + i }":                 "It is compiled",
	} {
		b.output.Reset()
		b.must(b.Explain(t.Context(), loop, false))
		if !strings.Contains(b.output.String(), want) {
			t.Errorf("%s: got %s, want %s", loop, b.output, want)
		}
	}
	b.shows("print(s, max(v))", "0 0\n")
}

func TestAFailedCallLeavesItsArgumentWhole(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		b.run("y = range(1e5); sync(); fn spoil(v, i) { v[0] += 1; v[5:9] = i; v[i] = 0; return v }")
		for _, line := range []string{"y = spoil(y, 1e5)", "for i in range(99000, 100001) { y = spoil(y, i) }",
			"y = spoil(spoil(y, 20), 1e5)", "for i in range(99990, 100001) { y = spoil(spoil(y, i - 50000), i) }"} {
			if err := b.Enter(t.Context(), line); err == nil || !strings.Contains(err.Error(), "index 100000 is outside") {
				t.Errorf("%s gave %v", line, err)
			}
		}
		b.shows("print(y[0], y[5], y[-1], y[20], y[49999:50001])", "1020 99999 0 20 [0, 50000]\n")
	})
}

func TestTryNeverCatchesAnInterruptOrAnExit(t *testing.T) {
	b := newBench(t, openHost(t, 0))
	b.refuses("try { exit(3) } catch { }", "exit status 3")
	for _, loop := range []string{"while true { try { while true { n += 1 } } catch { n = -1 } }", "while true { try { x = sort(rand(1e5)) } catch { n = -1 } }"} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if err := b.Enter(ctx, "n = 0; "+loop); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v", loop, err)
		}
		cancel()
		b.shows("n >= 0", "true\n")
	}
}
