package eval_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// elementwiseCases has a case for each row that gives floats, and for each operand that may be complex,
// at points inside its domain and on both sides of 0.
func elementwiseCases() (cases []string) {
	table := ops.NewTable()
	for _, op := range table.Ops() {
		if op.Formula == nil && op.Derivatives() == "" {
			continue
		}
		first := "x * [1, -1, 1, -1, 1, -1]"
		switch op.Name {
		case "sqrt", "inv_sqrt", "log", "log2", "log10", "logn", "pow", "asech":
			first = "x"
		case "acosh":
			first = "1 + x"
		case "asec", "acsc", "acoth", "gamma", "lgamma":
			first = "(1 + 2 * x) * [1, -1, 1, -1, 1, -1]"
		case "where":
			first = "x > 0.5"
		}
		operands := []string{first, "0.93 * reverse(x)", "x[1]"}[:len(op.Params)]
		cases = append(cases, fmt.Sprintf("v: %s(%s)", op.Name, strings.Join(operands, ", ")))
		for i := range operands {
			if hasComplexForm(table, &op) && op.OperandType(i, ir.C128) != ir.Bool {
				mixed := slices.Clone(operands)
				mixed[i] = "(x * [1, -1, 3, -3, 1, -1] + 1i * rotate(x, 1) * [1, 1, -1, -2, -1, 2])"
				cases = append(cases, fmt.Sprintf("v: %s(%s)", op.Name, strings.Join(mixed, ", ")))
			}
		}
	}
	return cases
}

func hasComplexForm(table *ops.Table, op *ops.Op) bool {
	var holds func(f *ops.Formula) bool
	holds = func(f *ops.Formula) bool {
		return f.Op == "" || (hasComplexForm(table, table.Op(f.Op)) && !slices.ContainsFunc(f.Args, func(arg *ops.Formula) bool { return !holds(arg) }))
	}
	return op.Has(ir.C128) || (op.Formula != nil && holds(op.Formula))
}

func derivativeCases(t *testing.T) []string {
	files, err := filepath.Glob("testdata/derivatives/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, file := range files {
		lines = append(lines, strings.Split(readText(t, file), "\n")...)
	}
	return append(slices.DeleteFunc(lines, func(line string) bool { return line == "" || line[0] == '#' }), elementwiseCases()...)
}

// compareWithDifferences runs cases of the form "point: statements; result".
func compareWithDifferences(t *testing.T, cases []string) {
	script := readText(t, "testdata/derivatives/compare.clv")
	scripttest.OnEachEngineInBytecode(t, func(t *testing.T, dev *graph.Device) {
		for i, c := range cases {
			// The rules are the same on every engine, and a driver for processors takes a second for a case.
			if !dev.Info().Doubles || (gputest.BuildsSlowly(dev.Info()) && i%20 != 1) {
				continue
			}
			point, body, _ := strings.Cut(c, ": ")
			last := strings.LastIndex(body, ";") + 1
			t.Run(c, func(t *testing.T) {
				newBench(t, dev).shows(fmt.Sprintf("%s\nfn f(x) { %s return %s }\ncompare(f, %s); print(1)", script, body[:last], body[last:], point), "1\n")
			})
		}
	})
}

func TestDerivativesMatchDifferences(t *testing.T) { compareWithDifferences(t, derivativeCases(t)) }

// A built-in in Go that no case calls must refuse a traced value, or be known to give a constant.
func TestEveryDerivativeHasACase(t *testing.T) {
	dev := openHost(t, 0)
	called := regexp.MustCompile(`\w+\(`).FindAllString(strings.Join(derivativeCases(t), "\n"), -1)
	constant := strings.Fields("argmax argmin assert bool dtype error explain find format i64 join len names print rand save searchsorted shape show stop_gradient str sync")
	testedByScripts := []string{"f32", "c64"}
	for _, b := range newBench(t, dev).Context.Library.Rows {
		if slices.Contains(called, b.Name+"(") || slices.Contains(constant, b.Name) || slices.Contains(testedByScripts, b.Name) || b.Draws || b.Written != nil ||
			(b.Op != nil && b.Op.ResultType(ir.F64) == ir.Bool) {
			continue
		}
		var arguments []string
		for _, p := range b.Signature().Parameters {
			if !p.Optional || len(arguments) == 0 {
				arguments = append(arguments, "x")
			}
		}
		if b.Signature().Positional > 0 {
			newBench(t, dev).refuses(fmt.Sprintf("fn f(x) = sum(%s(%s)); grad(f)([1, 2])", b.Name, strings.Join(arguments, ", ")), "no derivative through")
		}
	}
}

// randomDerivativeCase makes a smooth function of a vector of six, out of writes, loops, branches and calls.
func randomDerivativeCase(random *rand.Rand) string {
	choose := func(choices string) string {
		all := strings.Split(choices, " | ")
		return all[random.IntN(len(all))]
	}
	var expand func(text string, depth int) string
	expand = func(text string, depth int) string {
		return regexp.MustCompile(`[VNWI]`).ReplaceAllStringFunc(text, func(hole string) string {
			switch {
			case hole == "I":
				return fmt.Sprint(random.IntN(6))
			case hole == "W" || (hole == "V" && depth == 0):
				return choose("a | b | x")
			case hole == "V":
				return expand(choose("W | sin(V) | tanh(V * V) | (V + N) | (V - V) | V / (2 + cos(V)) | where(v > 0.I, V, V) | reverse(V) | rotate(V, I) | "+
					"cumsum(V) / 3 | (V)[[I, I, I, I, I, I]] | blend(V, N) | concat(N, (V)[1:]) | outer(V, V) @ V / 9 | convolve(V, (V)[:3], \"same\") / 3"), depth-1)
			case depth == 0:
				return expand(choose("s | W[I] | 0.I"), 0)
			}
			return expand(choose("s | W[I] | mean(V) | sin(N * N) | norm(2 + sin(V)) / 5 | dot(V, V) / 9 | var(V) | prod(cos(V))"), depth-1)
		})
	}
	const simple = "a = V | b = V | s = N | W[I] = N | W[I] += N | W[1:4] = (V)[2:5] | W[[I, I]] = (V)[:2] | W[v > 0.I] = N | W.mul(cos(V)) | W[2:].sin() | a, b = b, V"
	statements := []string{"fn blend(y, t) { y[0] = t; return y * cos(t) }", "a = x", "b = x^2", "s = x[0]"}
	for range 5 {
		text := choose("% | % | for i in range(1, 3) { W[i] = sin(W[i - 1] * N); % } | if v[I] > 0.5 { % } else { % }")
		for strings.Contains(text, "%") {
			text = strings.Replace(text, "%", choose(simple), 1)
		}
		statements = append(statements, expand(text, 2))
	}
	return "v: " + strings.Join(statements, "; ") + "; tanh(a + s) * cos(b) + sin(x)"
}

func TestRandomProgramsHaveTheRightDerivatives(t *testing.T) {
	random := rand.New(rand.NewPCG(18, 1))
	cases := make([]string, 120)
	for i := range cases {
		cases[i] = randomDerivativeCase(random)
	}
	compareWithDifferences(t, cases)
}

func TestSearchesSayWhyTheyStopped(t *testing.T) {
	for source, want := range map[string]string{
		"fn f(p) = sum(p); r = minimize(f, [1, 2])":                              "minimize did not converge: f falls without end",
		"fn f(p) = sum(p^4); r = minimize(f, [1, 2], iterations=1)":              "still moving after 1 step",
		"fn m(x, b) = b[0] * b[1] * x; r = fit(m, [1, 2, 3], [2, 4, 7], [1, 1])": "do not determine start[0], start[1]",
	} {
		var notes strings.Builder
		in, err := eval.New(eval.Options{Device: "host", Stderr: &notes})
		if err == nil {
			err = in.Run(t.Context(), "search", source)
			in.Close()
		}
		if err != nil || !strings.Contains(notes.String(), want) {
			t.Errorf("%s gave %v and the note %q, want %q", source, err, &notes, want)
		}
	}
}

// cancelling ends a context when the program prints.
type cancelling context.CancelFunc

func (cancel cancelling) Write(text []byte) (int, error) {
	cancel()
	return len(text), nil
}

func TestDerivativesAndSearchesCanBeInterrupted(t *testing.T) {
	for _, source := range []string{
		"fn f(x) { y = exp(x); print(1); while true { y = sin(y) } }; grad(f)([1, 2])",
		"fn f(x) { print(1); for t in range(1e12) { x = sin(x) }; return sum(x) }; grad(f)([1, 2, 3])",
		"fn f(p) { if p[0] > 0.5 { print(1) }; return sum((p - 3)^4) }; minimize(f, [0, 0]); while true { }",
		"fn m(x, b) { if b[0] > 0.1 { print(1) }; return exp(b[0] * x) }; fit(m, [1, 2], [3, 9], [0]); while true { }",
	} {
		dev := openHost(t, 0)
		ctx, cancel := context.WithCancel(t.Context())
		in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: cancelling(cancel)})
		if err != nil {
			t.Fatal(err)
		}
		if err := in.Run(ctx, "search", source); !errors.Is(err, context.Canceled) || dev.Stats().LiveBuffers != 0 {
			t.Errorf("%s gave %v and left %d buffers", source, err, dev.Stats().LiveBuffers)
		}
		if err := in.Run(t.Context(), "after", "assert(grad(sin)(0) == 1)"); err != nil {
			t.Error(err)
		}
		in.Close()
	}
}

// The loop is one that cannot be compiled, and the clock keeps it from being recorded a second time.
func TestARecordCountsAgainstTheMemoryLimit(t *testing.T) {
	b := newBench(t, openHost(t, 16<<20))
	b.run("fn power(x, n) { s = 1; for i in range(n) { s *= (clock() >= 0) * x }; return s }")
	b.fails(b.Enter(t.Context(), "grad(power)(1, 1e6)"), "out of memory: a derivative has to remember each step")
	b.shows("grad(power)(1, 1000)", "1000\n")
}

// Each loop saves over ten times the memory that there is.
func TestLongLoopsGoBackFromCheckpoints(t *testing.T) {
	const simulation = `x = linspace(0, 1, 1000)
fn f(c) { u = x; t = 0; %s { u[1:-1] += c * (u[2:] - 2 * u[1:-1] + u[:-2]) + 1e-4 * sin(9 * u[1:-1]); %s }; return sum(u * u) }
c = full(998, 0.2); along = sin(range(998))
print(allclose(sum(grad(f)(c) * along), (f(c + 1e-5 * along) - f(c - 1e-5 * along)) / 2e-5, rtol=1e-3))`
	for _, loop := range [][2]string{
		{"for t in range(12000)", ""}, {"while t < 12000", "t += 1"}, {"for shot in range(2)", "for t in range(6000) { u *= 1 + 1e-5 * u }"},
		{"for t in range(12000)", "text = str(t)"},
		{"w = x; for t in range(12000)", "n = u; n[1:-1] = (u[1:-1] + w[1:-1]) / 2; w = u; u = n"},
	} {
		newBench(t, openHost(t, 8<<20)).shows(fmt.Sprintf(simulation, loop[0], loop[1]), "true\n")
	}
}

// A loop's gradient takes a few launches, however many iterations it has.
func TestACompiledLoopIsOneStepOfTheTape(t *testing.T) {
	dev := openHost(t, 0)
	for _, body := range []string{"u[1:] = sin(u[:-1] * x[1:])", "u = u + 1e-3 * x * roll(u, 1)", "u[t % 8] = max(u * x) / 2", "u = solve(eye(8) + outer(u, x) / 99, u)"} {
		script := "fn f(x) { u = x; for t in range(5000) { " + body + " }; return sum(u) }; result = grad(f)(range(8) / 99)"
		if _, launches, err := jacobianIn(t, dev, "auto", script); err != nil || launches > 30 {
			t.Errorf("%s took %d launches and gave %v", body, launches, err)
		}
	}
}
