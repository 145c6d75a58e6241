package lower

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/primitive"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// noEngine stands in for a device. Lowering only asks what it is.
type noEngine struct{ ir.Engine }

func (noEngine) Info() ir.Info { return ir.Info{Doubles: true, Memory: 1 << 30, MaxBuffer: 1 << 30} }

// script is the arguments of Lower.
type script struct {
	t      *testing.T
	source *lang.Source
	world  *World
	loop   Loop
	entry  Entry
	style  Style
}

// readScript takes the place of the interpreter. Each statement but the last is an fn, or gives a variable a literal, or
// an array as in a = f64[8, 3]. The last is a loop, map(f, a, ...), or a call of a recursive function.
//
// The comment "# failed" marks a statement in which a guard has failed before, and "# style: Eliding" chooses a style.
func readScript(t *testing.T, text string) *script {
	dev := graph.New(noEngine{}, ops.NewTable(), 0)
	primitives, std := primitive.NewTable(nil), value.NewStdModule()
	s := &script{t: t, source: &lang.Source{Name: "case", Text: text}, world: &World{
		Context: &builtin.Context{Device: dev, Library: library.New(dev.Table(), primitives.Rows)}, Lowerings: primitives.Lowerings,
		Vars: &value.Variables{}, Predefined: func(_ *value.Module, name string) value.Value {
			return map[string]value.Value{"None": value.None(), "inf": value.Number(math.Inf(1)), "pi": value.Number(math.Pi)}[name]
		},
	}}
	s.world.Context.Library.Compile = func(source *lang.Source, definition lang.Statement) *value.Code {
		return value.NewCode(resolve.Statement(definition, s.world.writesReceiver).Function(definition.Node), source, std)
	}
	statements, err := lang.Parse(s.source)
	if err != nil {
		t.Fatal(err)
	}
	failed, lines := map[*lang.Node]bool{}, strings.Split(text, "\n")
	for i, statement := range statements {
		n, names := statement.Node, resolve.Statement(statement, s.world.writesReceiver)
		resolve.Contains(n, func(inner *lang.Node) bool {
			if strings.HasSuffix(lines[s.line(inner)-1], "# failed") {
				failed[inner] = true
			}
			return false
		})
		switch {
		case i == len(statements)-1:
			s.enter(n, names)
		case n.Kind == lang.Function:
			s.define(n, names)
		default:
			*s.world.Vars.Cell(n.Kids[0].Kids[0].Text) = s.value(n.Kids[1].Kids[0])
		}
	}
	s.loop.Conservative = failed
	for name, style := range map[string]Style{"Eliding": Eliding, "Elementwise": Elementwise, "Marking": Marking} {
		if strings.Contains(text, "# style: "+name) {
			s.style = style
		}
	}
	return s
}

func (s *script) line(n *lang.Node) int { return 1 + strings.Count(s.source.Text[:n.Offset], "\n") }

func (s *script) define(n *lang.Node, names *resolve.Names) {
	parameters := n.Kids[0].Kids
	code := &value.Code{Signature: value.Signature{Name: n.Text, Positional: len(parameters)}, Scope: names.Function(n), Source: s.source}
	for _, p := range parameters {
		code.Parameters = append(code.Parameters, value.Parameter{Name: p.Text, Optional: p.Kind == lang.Keyword})
	}
	*s.world.Vars.Cell(n.Text) = value.OfFunction(code.DefinedIn(nil))
}

// value gives an array as a constant that is never computed.
func (s *script) value(n *lang.Node) value.Value {
	switch n.Kind {
	case lang.Name:
		return s.world.Vars.Get(n.Text)
	case lang.Index:
		t, known := ir.ParseType(n.Kids[0].Text)
		if !known {
			s.t.Fatalf("%s is not a type", n.Kids[0].Text)
		}
		var dims []int64
		for _, size := range n.Kids[1:] {
			dims = append(dims, int64(size.Value))
		}
		return value.OfArray(s.world.Device().Constant(t, graph.ShapeOf(dims...), ir.Scalar{}))
	}
	return value.Literal(n)
}

func (s *script) enter(n *lang.Node, names *resolve.Names) {
	s.loop = Loop{Node: n, Source: s.source, Names: names, IsHot: true}
	switch {
	case n.Kind == lang.While:
		s.entry.Count = nest.Endless
	case n.Kind == lang.For:
		s.entry.Sequence = s.sequence(n.Kids[0])
	case n.Kids[0].Text == "map":
		table := &value.Table{}
		for i, arg := range n.Kids[1:] {
			table.Add(strconv.Itoa(i), s.value(arg))
		}
		s.enterFunction(table.Values[0])
		s.loop.Maps, s.entry.Array = true, value.OfTable(table)
	default:
		s.entry.Array = s.value(n.Kids[0])
		s.enterFunction(s.entry.Array)
	}
}

func (s *script) enterFunction(fn value.Value) {
	scope := fn.Function().Code.Scope
	s.loop.Node, s.loop.Names, s.entry.Count = scope.Node, scope.Names, 1
}

// sequence reads an array's name, range(stop) or range(start, stop).
func (s *script) sequence(n *lang.Node) Sequence {
	if n.Kind == lang.Name {
		a := s.value(n)
		return Sequence{Ramp: builtin.Ramp{Count: int(a.Array().Layout().Dims[0])}, Array: a}
	}
	start, stop := 0.0, s.value(n.Kids[len(n.Kids)-1]).Re
	if len(n.Kids) > 2 {
		start = s.value(n.Kids[1]).Re
	}
	return Sequence{Ramp: builtin.Ramp{Start: start, Step: 1, Count: int(stop - start)}}
}
