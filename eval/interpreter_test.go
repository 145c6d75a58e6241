package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/lang"
)

func newHost(t testing.TB, options Options) (*Interpreter, *strings.Builder) {
	t.Helper()
	output := &strings.Builder{}
	options.Device, options.Stdout = "host", output
	in, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(in.Close)
	return in, output
}

func mustRun(t testing.TB, in *Interpreter, source string) {
	t.Helper()
	if err := in.Run(t.Context(), "t", source); err != nil {
		t.Fatalf("%.300v", err)
	}
}

func TestEveryBuiltinIsDocumentedAndItsExampleRuns(t *testing.T) {
	in, _ := newHost(t, Options{})
	t.Chdir(t.TempDir())
	for i := range in.context.Library.Rows {
		b := &in.context.Library.Rows[i]
		if b.Group == "" || b.Help == "" || !strings.Contains(b.Example, b.Name+"(") {
			t.Errorf("%s lacks a group, a help line or an example that calls it", b.Name)
		}
		for _, name := range b.Spellings() {
			if in.context.Library.Find(name) != b {
				t.Errorf("two built-ins are spelled %s", name)
			}
		}
		if err := in.Run(t.Context(), b.Name, b.Example); err != nil {
			t.Error(err)
		}
	}
}

// Any built-in, given values of any kind, works or explains why not.
func TestWrongArgumentsGetErrors(t *testing.T) {
	in, _ := newHost(t, Options{Memory: 64 << 20})
	t.Chdir(t.TempDir())
	values := []string{"2", "-1", "nan", "1i", "true", `"s"`, `["a"]`, "[]", "[1, 2]", "[[1i]]", "stats()", "sum"}
	lists := []string{""}
	for _, x := range values {
		lists = append(lists, x, x+", "+x+", "+x)
		for _, y := range values {
			lists = append(lists, x+", "+y)
		}
	}
	for i := range in.context.Library.Rows {
		for _, arguments := range lists {
			err := in.Run(t.Context(), "t", fmt.Sprintf("%s(%s)", in.context.Library.Rows[i].Name, arguments))
			if err != nil && strings.Contains(err.Error(), "internal error") {
				t.Error(err)
			}
		}
	}
}

func TestErrorShowsCaretAndCalls(t *testing.T) {
	in, _ := newHost(t, Options{})
	err := in.Run(t.Context(), "fit.clv", "fn act(x) = tnah(x)\nfn f(x) = act(x)\nf(1)")
	want := `fit.clv:1:13: tnah is not defined; did you mean tanh?
  fn act(x) = tnah(x)
              ^
  in act, called at fit.clv:2:11
  in f, called at fit.clv:3:1`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestFailedWritesLeaveVariablesWhole(t *testing.T) {
	in, output := newHost(t, Options{Memory: 1 << 20})
	mustRun(t, in, "v = [1, 2, 3]; big = zeros(1e6)")
	for _, source := range []string{"v[0:2] = [1i, 2]", "v.scale(2, 2, 2)", "v = v + [1]", "v[:2][5] = 0", "big[0] = 1"} {
		if err := in.Run(t.Context(), "t", source); err == nil {
			t.Errorf("%s succeeded", source)
		}
	}
	mustRun(t, in, "print(v, sum(big))")
	if output.String() != "[1, 2, 3] 0\n" {
		t.Errorf("got %s", output)
	}
}

func TestIncompleteInputRunsNothing(t *testing.T) {
	in, output := newHost(t, Options{})
	var fault *lang.Error
	if err := in.Run(t.Context(), "t", "print(1)\nif true {"); !errors.As(err, &fault) || !fault.Incomplete || output.Len() > 0 {
		t.Errorf("got %v after showing %q", err, output)
	}
}

// cancelOnWrite ends a context when the program first prints.
type cancelOnWrite context.CancelFunc

func (cancel cancelOnWrite) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestInterruptKeepsVariables(t *testing.T) {
	for _, endless := range []string{
		"print(1); while true {}",
		"for i in range(1e15) { if i == 0 { print(1) } }",
		"if true { w = v; print(1); for i in range(1e15) { w += 1 } }",
		"fn f(n) { if n > 0 { f(n - 1); f(n - 1) } else { print(1) } }; f(99)",
		"if true { print(1); v = v * sum(rand(1e11)) }",
	} {
		in, _ := newHost(t, Options{})
		ctx, cancel := context.WithCancel(t.Context())
		in.context.Stdout = cancelOnWrite(cancel)
		if err := in.Run(ctx, "t", "v = [1, 2]; "+endless); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", endless, err)
		}
		mustRun(t, in, "assert(v == [1, 2])")
	}
}

func roundTrip[T Element](t *testing.T, in *Interpreter, data ...T) {
	t.Helper()
	if err := Set(in, "x", data, 2, 1); err != nil {
		t.Fatal(err)
	}
	mustRun(t, in, "y = x[::-1]")
	slices.Reverse(data)
	if got, shape, err := Get[T](in, "y"); err != nil || !slices.Equal(got, data) || !slices.Equal(shape, []int{2, 1}) {
		t.Errorf("got %v of shape %v, %v; want %v", got, shape, err, data)
	}
}

func TestSetAndGet(t *testing.T) {
	in, _ := newHost(t, Options{})
	roundTrip(t, in, true, false)
	roundTrip[int64](t, in, 1<<62+1, -1)
	roundTrip[float32](t, in, 0.1, 2)
	roundTrip(t, in, 0.1, 2)
	roundTrip[complex64](t, in, 1i, 2)
	roundTrip(t, in, 1i, 2)
	if _, _, err := Get[float64](in, "y"); err == nil {
		t.Error("complex values came back as real ones")
	}
	if _, _, err := Get[float64](in, "missing"); err == nil {
		t.Error("an undefined variable came back")
	}
	if err := Set(in, "x", []float64{1, 2, 3}, 2, 2); err == nil {
		t.Error("three elements filled a shape of four")
	}
}

func TestLargePrograms(t *testing.T) {
	deepChain := "fn f(n) = f(n + 1)" + strings.Repeat(".abs()", 19_000) + "\nf(0)"
	for _, c := range []struct{ name, source, want string }{
		{"literal", "sum([" + strings.Repeat("-1, 2, ", 500_000) + "])", "500000\n"},
		{"sum", "v = [1, 2]; v" + strings.Repeat(" + v", 999), "[1000, 2000]\n"},
		{"lines", "n = 0\n" + strings.Repeat("n += 1\n", 100_000) + "n", "100000\n"},
		{"methods", "v = [0]; v" + strings.Repeat(".add(1)", 5000), "[5000]\n"},
		{"deep recursion", deepChain, "which is the limit"},
		{"doubling string", `s = "x"; while true { s += s }`, "limit of 256 MiB"},
	} {
		in, output := newHost(t, Options{})
		if err := in.Run(t.Context(), "t", c.source); err != nil {
			output.WriteString(err.Error())
		}
		if !strings.Contains(output.String(), c.want) || output.Len() > 1000 {
			t.Errorf("%s: got %.1000s, want %s", c.name, output, c.want)
		}
	}
}

func scalarLoops() map[string]string {
	return map[string]string{
		"numbers":  "s = 0; for i in range(n) { if i % 3 == 0 { s += i * 0.5 } else { s -= 1 } }",
		"builtins": "s = 0; for i in range(n) { s += sqrt(i) + max(i, 5) }",
		"calls":    "fn f(x) = x + 1; s = 0; while s < n { s = f(s) }",
		"elements": "v = zeros(100); for i in range(n) { v[i % 100] = i; v[0] += v[1] }",
	}
}

func TestScalarLoopsDoNotAllocate(t *testing.T) {
	for name, loop := range scalarLoops() {
		in, _ := newHost(t, Options{})
		const iterations = 1_000_000 // lowering the loop allocates, but only once
		source := fmt.Sprint("n = ", iterations, "; ", loop)
		if allocations := testing.AllocsPerRun(1, func() { mustRun(t, in, source) }); allocations > iterations/100 {
			t.Errorf("%s: %v allocations in %d iterations", name, allocations, iterations)
		}
	}
}

func BenchmarkScalarLoops(b *testing.B) {
	for name, loop := range scalarLoops() {
		b.Run(name, func(b *testing.B) {
			in, _ := newHost(b, Options{})
			mustRun(b, in, fmt.Sprint("n = ", b.N, "; ", loop))
		})
	}
}

func TestRoundedIntegerLiteralIsNoted(t *testing.T) {
	const reason = ", as a number is a 64-bit float\n"
	for source, want := range map[string]string{
		"i64([1]) == 1700000000000000002":                   "clrepl: t:1:13: 1700000000000000002 is rounded to 1700000000000000000" + reason,
		"\nfn f() = [-9_007_199_254_740_993]":               "clrepl: t:2:12: 9_007_199_254_740_993 is rounded to 9007199254740992" + reason,
		"9223372036854775807; 9007199254740993":             "clrepl: t:1:1: 9223372036854775807 is rounded to 9223372036854775808" + reason,
		"9007199254740992; 1700000000000000000; [1, 2][:1]": "",
		"9007199254740993.0; 602214076000000000000000":      "",
	} {
		var notes strings.Builder
		in, _ := newHost(t, Options{Stderr: &notes})
		mustRun(t, in, source)
		if notes.String() != want {
			t.Errorf("%s: noted %q, want %q", source, &notes, want)
		}
	}
}
