package autodiff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
)

// TestCases runs the files in testdata. An empty line ends a case. A case has
//
//   - a comment that says what it shows;
//   - its arrays, as in "given x f64[4, 3]", whose elements are never made;
//   - a program that sets g;
//   - its output, on lines that start with "|". Run the test with "-args update" to write those.
//
// The output has each tape as it is when its forward pass ends, each launch, and the expression that g stands for.
// A tape's entry has its number, the text at which it was recorded, its type, the entries that it has edges to, and what it saved.
// In an expression, t1 is a temporary buffer, x@1 is x from element 1 on, and x{0 1} is x read with those strides.
// A launch ends with the sizes of its loops, to which its strides and axes refer. The "+ 0" of a gradient turns -0 into 0.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join("testdata", "*.txt"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			cases := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n\n")
			for i, text := range cases {
				source, _, _ := strings.Cut(text, "\n|")
				cases[i] = source + "\n| " + strings.Join(run(t, source), "\n| ") + "\n"
			}
			nesttest.Golden(t, filepath.Base(path), strings.Join(cases, "\n"))
		})
	}
}

// observer stands between the tracer and the interpreter, and so sees each forward pass end.
type observer struct {
	builtin.Program
	t      *testing.T
	engine *autodiff.TextEngine
	tracer *autodiff.Tracer
}

// run gives the output of a case.
func run(t *testing.T, source string) []string {
	engine := autodiff.NewTextEngine()
	in, err := eval.New(eval.Options{OpenDevice: engine.Device})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	space := in.Workspace()
	// The interpreter keeps its tracer private, and nothing but this test needs it.
	tracer := (*autodiff.Tracer)(reflect.ValueOf(in).Elem().FieldByName("tracer").Addr().UnsafePointer())
	o := observer{space.Context.Program, t, engine, tracer}
	space.Context.Program = o

	given := regexp.MustCompile(`(?m)^given (\w+) (\w+)\[(.+)\]$`)
	for _, match := range given.FindAllStringSubmatch(source, -1) {
		value.Store(space.Vars.Cell(match[1]), o.input(match[1], match[2], match[3]))
	}
	if err := in.Run(t.Context(), "case", given.ReplaceAllString(source, "")); err != nil {
		return append(engine.Lines, strings.Split(err.Error(), "\n")...)
	}
	g := space.Vars.Get("g").Settled()
	if g.Kind == value.UndefinedKind {
		t.Fatalf("this case does not set g:\n%s", source)
	}
	engine.Printf("g = %s", o.describe(g))
	return engine.Lines
}

func (o observer) input(name, typeName, sizes string) value.Value {
	typ, known := ir.ParseType(typeName)
	var dims []int64
	for size := range strings.SplitSeq(sizes, ", ") {
		n, err := strconv.ParseInt(size, 10, 64)
		dims, known = append(dims, n), known && err == nil
	}
	if !known {
		o.t.Fatalf("%s[%s] is not the type of an array", typeName, sizes)
	}
	a, err := o.engine.Input(name, typ, graph.ShapeOf(dims...))
	if err != nil {
		o.t.Fatal(err)
	}
	return value.OfArray(a)
}

func (o observer) Call(at *value.CallSite, fn *value.Function, args []value.Value) value.Value {
	result := o.Program.Call(at, fn, args)
	if fn.Code != nil && fn.Code.Module.IsStd() { // a rule
		return result
	}
	o.engine.Printf("tape of %s:", fn)
	token := regexp.MustCompile(`^(\w+|.)`)
	for i, e := range o.tracer.InnermostTape() {
		line := fmt.Sprintf("  #%d input %s", i, e.Spec)
		if e.Operands != nil {
			line = fmt.Sprintf("  #%d %s %s from", i, token.FindString(e.At.Source.Text[e.At.Offset:]), e.Spec)
		}
		for _, operand := range e.Operands {
			line += fmt.Sprint(" #", operand)
		}
		if saved := o.describeSaved(e.Saved); saved != nil {
			line += ", saves " + strings.Join(saved, "; ")
		}
		o.engine.Printf("%s", line)
	}
	o.engine.Printf("backward:")
	return result
}

// describeSaved leaves out subscripts, unless they are arrays.
func (o observer) describeSaved(saved []value.Value) (texts []string) {
	for _, x := range saved {
		if x.Kind == value.TableKind || x.Kind == value.FunctionKind { // the cover of a reduction, or a rule
			continue
		}
		parts := []value.Value{x}
		if x.Kind == value.TupleKind {
			parts = slices.DeleteFunc(slices.Clone(x.Tuple()), func(part value.Value) bool { return part.Kind != value.ArrayKind })
		}
		for _, part := range parts {
			texts = append(texts, o.describe(part))
		}
	}
	return texts
}

// describe launches nothing.
func (o observer) describe(x value.Value) string {
	x = x.Primal()
	switch x.Kind {
	case value.ArrayKind:
		text, err := o.engine.Formula(x.Array())
		if err != nil {
			o.t.Fatal(err)
		}
		return text
	case value.DeferredKind:
		return "a deferred number"
	case value.ListKind:
		var texts []string
		for _, part := range x.Parts() {
			texts = append(texts, o.describe(part))
		}
		return strings.Join(texts, "; ")
	}
	return fmt.Sprintf("%.4g", x.Re)
}
