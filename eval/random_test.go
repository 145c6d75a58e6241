package eval_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// TestRandomPrograms compares programs full of aliases, overlapping writes and pending readers with
// an eager reference. All values are small whole numbers, so the results must be equal.
func TestRandomPrograms(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		programs := 1500
		if !dev.IsHost() {
			programs = openCLPrograms(t)
		}
		for seed := range programs {
			checkRandomProgram(t, dev, uint64(seed))
		}
	})
}

// openCLPrograms is few unless CLREPL_RANDOM_PROGRAMS asks for more, as CI does, since most statements
// need a kernel that the driver has yet to build.
func openCLPrograms(t *testing.T) int {
	programs, err := strconv.Atoi(cmp.Or(os.Getenv("CLREPL_RANDOM_PROGRAMS"), "2"))
	if err != nil {
		t.Fatal(err)
	}
	return programs
}

func FuzzRandomPrograms(f *testing.F) {
	dev, err := gpu.Open(gpu.Options{Device: "host"})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(dev.Close)
	f.Add(uint64(1) << 40)
	f.Fuzz(func(t *testing.T, seed uint64) { checkRandomProgram(t, dev, seed) })
}

func checkRandomProgram(t *testing.T, dev *graph.Device, seed uint64) {
	g := newProgramMaker(seed)
	var program strings.Builder
	for _, name := range slices.Sorted(maps.Keys(g.variables)) {
		fmt.Fprintf(&program, "%s = %s\n", name, g.variables[name].text)
	}
	for range 16 {
		program.WriteString(g.statement() + ";\n")
	}
	in, err := eval.New(eval.Options{OpenDevice: dev, Stderr: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	if err := in.Run(t.Context(), "random", program.String()); err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, &program)
	}
	if err := in.Workspace().Audit(); err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, &program)
	}
	for _, name := range slices.Sorted(maps.Keys(g.variables)) {
		if err := in.Run(t.Context(), "read", "result = i64("+name+")"); err != nil {
			t.Fatal(err)
		}
		got, _, err := eval.Get[int64](in, "result")
		if want := g.variables[name].elements; err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: %s is wrong (%v)\n%s\ngot  %.200s\nwant %.200s", seed, name, err, &program, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
	in.Close()
	if live := dev.Stats().LiveBuffers; live != 0 {
		t.Fatalf("seed %d: %d buffers are still live\n%s", seed, live, &program)
	}
}

// vector is an expression with the value that it must have. Its elements are never changed.
type vector struct {
	text     string
	elements []int64
}

// programMaker writes statements and applies each to its own variables at once.
type programMaker struct {
	*rand.Rand
	variables map[string]vector
}

func newProgramMaker(seed uint64) *programMaker {
	g := &programMaker{rand.New(rand.NewPCG(seed, 0)), map[string]vector{}}
	n := []int{1, 2, 7, 12, 33, 64, 1025}[g.IntN(7)]
	if seed%250 == 3 {
		n = 70000 // enough for threads, and for writes that copy only their borders
	}
	for _, name := range []string{"a", "b", "c", "d"} {
		g.variables[name] = g.fresh(n)
	}
	return g
}

func mapped(n int, element func(i int) int64) []int64 {
	elements := make([]int64, n)
	for i := range elements {
		elements[i] = element(i)
	}
	return elements
}

func (g *programMaker) fresh(n int) vector {
	k := 1 + g.IntN(9)
	return vector{fmt.Sprintf("(rem(range(%d) * %d, 23) - 11)", n, k), mapped(n, func(i int) int64 { return int64(i*k%23 - 11) })}
}

func (g *programMaker) variable() vector {
	name := string(rune('a' + g.IntN(4)))
	return vector{name, g.variables[name].elements}
}

// part picks count of length positions, and spells them as a subscript.
func (g *programMaker) part(length, count int) (subscript string, positions []int64) {
	start := g.IntN(length - count + 1)
	switch choice := g.IntN(6); {
	case choice == 0 && count > 0 && start+2*count-1 <= length:
		return fmt.Sprintf("%d:%d:2", start, start+2*count-1), mapped(count, func(i int) int64 { return int64(start + 2*i) })
	case choice == 1 && count == length:
		return "::-1", mapped(count, func(i int) int64 { return int64(length - 1 - i) })
	case choice == 2 && count > 0:
		return fmt.Sprintf("rem(range(%d) * 3 + %d, %d)", count, start, length), mapped(count, func(i int) int64 { return int64((i*3 + start) % length) })
	}
	return fmt.Sprintf("%d:%d", start, start+count), mapped(count, func(i int) int64 { return int64(start + i) })
}

func picked(x, positions []int64) []int64 {
	return mapped(len(positions), func(i int) int64 { return x[positions[i]] })
}

// operand is a variable or a part of one, of length n.
func (g *programMaker) operand(n int) vector {
	v := g.variable()
	switch length := len(v.elements); {
	case length < n:
		return g.fresh(n)
	case length == n && g.IntN(4) > 0:
		return v
	}
	subscript, positions := g.part(len(v.elements), n)
	return vector{v.text + "[" + subscript + "]", picked(v.elements, positions)}
}

func (g *programMaker) expression(n, depth int) vector {
	if depth == 0 || g.IntN(4) == 0 {
		return g.operand(n)
	}
	x, y := g.expression(n, depth-1), g.expression(n, depth-1)
	if n > 0 && g.IntN(4) == 0 {
		return g.libraryCall(x, y)
	}
	f := g.elementwise()
	return vector{fmt.Sprintf("rem(%s(%s, %s), 29)", f.name, x.text, y.text), mapped(n, func(i int) int64 { return f.of(x.elements[i], y.elements[i]) % 29 })}
}

// set changes positions of a variable in the reference, in order.
func (g *programMaker) set(v vector, positions, values []int64) {
	changed := slices.Clone(g.variables[v.text].elements)
	for i, at := range positions {
		changed[at] = values[i]
	}
	g.variables[v.text] = vector{elements: changed}
}

func (g *programMaker) statement() string {
	v := g.variable()
	n := len(v.elements)
	count := g.IntN(n + 1)
	if g.IntN(2) == 0 {
		count = max(n-g.IntN(3), 0)
	}
	switch g.IntN(12) {
	case 0, 1:
		x := g.expression(len(g.variable().elements), 2)
		g.variables[v.text] = x
		return v.text + " = " + x.text
	case 2:
		x := g.operand(max(count, 1))
		g.variables[v.text] = x
		return v.text + " = " + x.text
	case 3:
		return []string{"sync()", "sync(" + v.text + ")", "sum(" + v.text + ")", v.text + "[0]"}[g.IntN(4)]
	case 4, 5:
		subscript, positions := g.part(n, count)
		x := g.expression(count, g.IntN(3))
		g.set(v, positions, x.elements)
		return fmt.Sprintf("%s[%s] = %s", v.text, subscript, x.text)
	case 6:
		subscript, positions := g.part(n, count)
		x := g.operand(count)
		g.set(v, positions, mapped(count, func(i int) int64 { return v.elements[positions[i]] - x.elements[i] }))
		return fmt.Sprintf("%s[%s] -= %s", v.text, subscript, x.text)
	case 7:
		at, x := g.IntN(n), int64(g.IntN(9))
		g.set(v, []int64{int64(at)}, []int64{x})
		return fmt.Sprintf("%s[%d] = %d", v.text, at, x)
	case 8:
		x := g.operand(n)
		g.variables[v.text] = vector{elements: mapped(n, func(i int) int64 { return pick(x.elements[i] > 2, 5, v.elements[i]) })}
		return fmt.Sprintf("%s[%s > 2] = 5", v.text, x.text)
	case 9:
		return g.loop(v)
	}
	return g.method(v, count)
}

// method writes one of the four forms.
func (g *programMaker) method(v vector, count int) string {
	f, x, y := g.elementwise(), g.variable(), g.variable()
	count = min(count, len(x.elements), len(y.elements))
	at, xAt, yAt := g.IntN(len(v.elements)-count+1), g.IntN(len(x.elements)-count+1), g.IntN(len(y.elements)-count+1)
	var arguments string
	switch g.IntN(4) {
	case 0:
		x, y, at, xAt, yAt, count = v, g.operand(len(v.elements)), 0, 0, 0, len(v.elements)
		arguments = y.text
	case 1:
		x, y, at, xAt, yAt, count = g.operand(len(v.elements)), g.operand(len(v.elements)), 0, 0, 0, len(v.elements)
		arguments = x.text + ", " + y.text
	case 2:
		x, xAt = v, at
		arguments = fmt.Sprintf("%s, %d, %d, %d", y.text, yAt, at, count)
	default:
		arguments = fmt.Sprintf("%s, %s, %d, %d, %d, %d", x.text, y.text, xAt, yAt, at, count)
	}
	g.set(v, mapped(count, func(i int) int64 { return int64(at + i) }),
		mapped(count, func(i int) int64 { return f.of(x.elements[xAt+i], y.elements[yAt+i]) % 31 }))
	return fmt.Sprintf("%s.%s(%s).rem(31, %d, %d)", v.text, f.name, arguments, at, count)
}

// loop carries two arrays through enough iterations that some are fused.
func (g *programMaker) loop(v vector) string {
	n, rounds := len(v.elements), g.IntN(24)
	other := g.operand(n)
	x, y, counts := v.elements, other.elements, g.IntN(2) == 0
	term := map[bool]string{true: "i", false: "5"}[counts] // without its counter, the loop runs inside one kernel
	for round := range rounds {
		if !counts {
			round = 5
		}
		x, y = mapped(n, func(i int) int64 { return (y[i] + int64(round)) % 17 }), mapped(n, func(i int) int64 { return (x[i] - y[i]) % 19 })
	}
	g.variables[v.text] = vector{elements: x}
	return fmt.Sprintf("y = %s; for i in range(%d) { %s, y = rem(y + %s, 17), rem(%[3]s - y, 19) }", other.text, rounds, v.text, term)
}
