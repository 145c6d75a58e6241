package eval

import (
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// expression is compiled code that gives a value. An array in that value is borrowed from a
// variable or is a temporary of the device; whoever stores it must keep it.
type expression func(*value.Frame) value.Value

// compiler turns one top-level statement, or a function in it, into closures.
type compiler struct {
	in        *Interpreter
	source    *lang.Source
	module    *value.Module // nil for the script itself
	top       lang.Statement
	names     *resolve.Names
	functions []*value.Code         // of the whole statement, in the order written
	members   map[*lang.Node]string // see noteMember

	scope          *resolve.Function        // nil at the top level
	resumable      map[*lang.Node]resumable // of the outermost loop around the code being compiled
	watcher        *watcher                 // of that loop too
	isWatched      bool                     // this is the watcher's copy of the loop
	passing        []*variable              // that the loop around it assigns, and does not carry
	counters       []*variable              // of the loops around it, under the NaN trap
	lending        []*lang.Node             // the calls that the statement being compiled may lend a variable to
	gone           func(name string) bool   // see resolve.Function.GivesUp
	depth, deepest int                      // levels of closures, which bound the Go stack
	unpacked       *lang.Node               // the Assign node being compiled, if it takes one value apart
	writes         int                      // method calls compiled so far that change a variable
	asserted       map[*lang.Node]*callSite // the comparisons whose sides an assert would show
	tried          map[*lang.Node]bool      // the assignments in a try whose values are computed at once
}

func (in *Interpreter) newCompiler(source *lang.Source, module *value.Module, top lang.Statement) *compiler {
	names := resolve.Statement(top, in.writesReceiver)
	return &compiler{
		in: in, source: source, module: module, top: top, names: names, functions: make([]*value.Code, len(names.Functions)),
		members: map[*lang.Node]string{}, asserted: map[*lang.Node]*callSite{}, tried: map[*lang.Node]bool{},
	}
}

// lowerable describes a loop or a function to the loop compiler.
func (c *compiler) lowerable(n *lang.Node, scope *resolve.Function) lower.Loop {
	return lower.Loop{Node: n, Source: c.source, Module: c.module, Names: c.names, Scope: scope, Functions: c.functions}
}

func (c *compiler) site(n *lang.Node) fault.Site {
	at := fault.Site{Source: c.source, Offset: n.Offset}
	if c.counters != nil {
		c.in.counters[scopedSite{at, c.scope}] = c.counters
	}
	return at
}

func (c *compiler) descend() {
	c.depth++
	c.deepest = max(c.deepest, c.depth)
}

func (c *compiler) ascend() { c.depth-- }

func constant(x value.Value) expression { return func(*value.Frame) value.Value { return x } }

// constantOf gives the value of a literal, of a power such as 2^53, or of a name in std such as None. Of any other node it is undefined.
func (c *compiler) constantOf(n *lang.Node) value.Value {
	switch {
	case n.Kind == lang.Binary && n.Text == "^":
		if x, y := value.Literal(n.Kids[0]), value.Literal(n.Kids[1]); x.Kind == value.NumberKind && y.Kind == value.NumberKind {
			return c.operator(n).apply(x, y)
		}
	case n.Kind == lang.Name && c.module.IsStd() && len(c.scope.Bind(n.Text)) == 0:
		return c.in.predefined(c.module, n.Text)
	}
	return value.Literal(n)
}

// expression compiles a node that must give exactly one value.
func (c *compiler) expression(n *lang.Node) expression {
	return c.observed(n, used(c.trap(), c.settled(n)))
}

// handedOn is expression for a value that only goes to a parameter or a variable, which the NaN trap does not count as a use.
func (c *compiler) handedOn(n *lang.Node) expression { return c.observed(n, c.settled(n)) }

func (c *compiler) settled(n *lang.Node) expression {
	if x := c.constantOf(n); x.Kind != value.UndefinedKind {
		return constant(x)
	}
	switch n.Kind {
	case lang.Name:
		return c.name(n, true)
	case lang.Unary, lang.Binary, lang.Call, lang.Method, lang.Conditional:
		run := c.single(n)
		return func(f *value.Frame) value.Value { return run(f).Settled() }
	}
	return c.byKind(n)
}

// deferring is expression for a user that can take a number which is still on the device.
func (c *compiler) deferring(n *lang.Node) expression { return c.observed(n, c.single(n)) }

func (c *compiler) single(n *lang.Node) expression {
	if n.Kind == lang.Index {
		c.descend()
		defer c.ascend()
		return c.index(n, value.DeferIndex)
	}
	if n.Kind == lang.Conditional {
		return c.conditional(n, c.deferring)
	}
	run := c.byKind(n)
	if n.Kind != lang.Call && n.Kind != lang.Method {
		return run
	}
	in, at := c.in, c.site(n)
	return func(f *value.Frame) value.Value {
		x := run(f)
		if x.Kind == value.NothingKind || x.Kind == value.TupleKind {
			return in.oneValue(at, x)
		}
		return x
	}
}

// oneValue refuses the result of a call that gives none or several. Those of return (a, b) can be one.
func (in *Interpreter) oneValue(at fault.Site, x value.Value) value.Value {
	switch {
	case x.Kind == value.NothingKind:
		at.Fail("this call gives no value")
	case x.IsParenthesised():
		return in.tracer.Brackets(at, []int{len(x.Tuple())}, x.Tuple(), true)
	case x.Kind == value.TupleKind:
		at.Fail("this call gives %d values where one is wanted; take them apart first, as in a, b = f(x)", len(x.Tuple()))
	}
	return x
}

// outcome compiles a node that, if it is a call, may also give no value or several. A number may be deferred.
func (c *compiler) outcome(n *lang.Node) expression { return c.observed(n, c.byKind(n)) }

func (c *compiler) byKind(n *lang.Node) expression {
	c.descend()
	defer c.ascend()
	if x := c.constantOf(n); x.Kind != value.UndefinedKind {
		return constant(x)
	}
	switch n.Kind {
	case lang.Name:
		return c.name(n, false)
	case lang.Keyword:
		return c.handedOn(n.Kids[0])
	case lang.Array:
		return c.arrayLiteral(n)
	case lang.Unary:
		return c.unary(n)
	case lang.Binary:
		return c.binary(n)
	case lang.Call:
		return c.call(n)
	case lang.Method:
		return c.method(n)
	case lang.Slice:
		bounds := c.operands(n.Kids)
		return func(f *value.Frame) value.Value { return value.OfTuple(evaluateAll(bounds, f)) }
	case lang.Field:
		return c.field(n)
	case lang.Spread:
		return c.spread(n)
	case lang.Conditional:
		return c.conditional(n, c.outcome)
	case lang.Lambda:
		code := c.function(n)
		return func(f *value.Frame) value.Value { return value.OfFunction(code.DefinedIn(f)) }
	case lang.Comprehension:
		return c.comprehension(n)
	case lang.Template:
		return c.template(n)
	case lang.Hole:
		return c.builtinCall(n, c.in.context.Library.Str)
	}
	return c.index(n, value.Index)
}

// conditional compiles a if c else b, which works out only the side that it takes.
func (c *compiler) conditional(n *lang.Node, compile func(*lang.Node) expression) expression {
	c.descend()
	defer c.ascend()
	holds, then, otherwise := c.condition(n.Kids[0]), compile(n.Kids[1]), compile(n.Kids[2])
	return func(f *value.Frame) value.Value {
		if holds(f) {
			return then(f)
		}
		return otherwise(f)
	}
}

// operands compiles nodes that are evaluated in turn and used together; a nil node gives nothing.
// An operand is held if a later one writes a variable, so that it keeps the value it had.
func (c *compiler) operands(nodes []*lang.Node) []expression {
	return c.operandsBy(c.expression, nodes)
}

func (c *compiler) operandsBy(compile func(*lang.Node) expression, nodes []*lang.Node) []expression {
	compiled := make([]expression, len(nodes))
	lastWriter := 0
	for i, n := range nodes {
		if n == nil {
			compiled[i] = constant(value.Nothing())
			continue
		}
		before := c.writes
		compiled[i] = compile(n)
		if c.writes > before {
			lastWriter = i
		}
	}
	in := c.in
	for i, run := range compiled[:lastWriter] {
		compiled[i] = func(f *value.Frame) value.Value { return value.Hold(in.context.Device, run(f)) }
	}
	return compiled
}

func evaluateAll(expressions []expression, f *value.Frame) []value.Value {
	values := make([]value.Value, len(expressions))
	for i, run := range expressions {
		values[i] = run(f)
	}
	return values
}
