package autodiff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

// rule is the derivative of a built-in. It runs after the built-in, and calls vjp for each argument, or differentiateAs.
type rule func(c *call)

// discreteParameters lists the parameters that are indices, counts or keys in every built-in that has them. They have no derivative.
func discreteParameters() []string {
	return []string{"axis", "axes", "by", "indices", "k", "minlength", "n", "pad_width", "repeats", "reps", "size"}
}

// zeroDerivativeBuiltins lists the built-ins whose results do not change when their arguments change a little.
func zeroDerivativeBuiltins() []string {
	return strings.Fields(`all allclose any argmax argmin argsort assert bool count dtype error eye find format i64 isin
		join len names ones print rand randint randn round save searchsorted shape show stop_gradient str sync zeros
		zeros_like ones_like rand_like randn_like`)
}

func (t *Tracer) ruleOf(name string) (r rule, exists bool) {
	if t.rules == nil {
		t.rules = map[string]rule{}
		for _, group := range []map[string]rule{reductionRules(), structureRules(), matrixRules(), sequenceRules(), signalRules()} {
			maps.Copy(t.rules, group)
		}
		for _, name := range zeroDerivativeBuiltins() {
			t.rules[name] = nil
		}
	}
	r, exists = t.rules[name]
	return r, exists
}

// ApplyRow is builtin.Context.ApplyRow, for operands that may be traced.
func (t *Tracer) ApplyRow(at fault.Site, b *builtin.Builtin, operands []value.Value) value.Value {
	if t.innermost(operands...) == nil {
		return t.ctx.ApplyRow(at, b, operands)
	}
	return t.Invoke(&value.CallSite{Site: at}, b, operands)
}

// Invoke is builtin.Context.InvokeDeferring, for arguments that may be traced.
func (t *Tracer) Invoke(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	if b == t.ctx.Library.Map {
		if result, done := t.tryMap(at, args); done {
			return result
		}
	}
	for i := 0; b.OnNumbers && i < len(args); i++ {
		if x := args[i]; x.Kind == value.ListKind && areNumbers(x.List(), b) {
			args[i] = t.ArrayOf(at.Site, []int{x.List().Len()}, x.Parts())
		}
	}
	if b == t.ctx.Library.Zip || b == t.ctx.Library.Enumerate {
		return t.ctx.Invoke(at, b, t.Listed(at.Site, args))
	}
	if t.Active() && passesText(b) {
		return t.invokeOnText(at, b, args)
	}
	return t.invoke(at, b, args)
}

// areNumbers takes an empty list for text, unless it is to be reduced.
func areNumbers(l *value.List, b *builtin.Builtin) bool {
	if _, isCoded := l.Coded(); isCoded || l.Len() == 0 {
		return !isCoded && b.Method == builtin.Reduces
	}
	return value.MakeArray(l.Values) && l.Values[0].Primal().Kind != value.ArrayKind
}

func (t *Tracer) invoke(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	tp := t.innermost(args...)
	if tp == nil || buildsContainer(b, args) {
		return t.ctx.InvokeDeferring(at, b, args)
	}
	b = b.Taking(len(args))
	r, exists := t.ruleOf(b.Name)
	c := &call{emitter: emitter{t, at.Site}, tape: tp, signature: b.Signature()}
	switch {
	case b.Pairwise != ops.None && len(args) == 2 && len(at.Keywords) == 0:
		return c.op(b.Pairwise, args...)
	case (exists && r == nil) || b.Draws:
		return t.ctx.InvokeDeferring(at, b, value.OfTuple(args).Plain().Tuple())
	}
	c.args = make([]value.Value, len(c.signature.Parameters))
	c.rest, _ = c.signature.Bind(at, args, c.args)
	if b.Op != nil && !b.Op.TakesIntegers() && (b.Op.Code() != ops.Inv || specOf(tp.unwrap(c.args[0])).rank() < 2) {
		return t.Apply(at.Site, b.Op, c.args...)
	}
	if !exists {
		at.Fail("there is no derivative through %s; stop_gradient(x) makes a constant of an argument", b.Name)
	}
	t.checkTapeSize(at.Site, tp)
	inner := tp.unwrapAll(args)
	c.results = []value.Value{c.invoke(at, b, inner)}
	if isIntegers(c.results[0]) && (c.tracedParameters() != nil || slices.ContainsFunc(c.rest, tp.has)) {
		c.results[0] = c.invoke(at, b, c.inFloats(value.OfTuple(inner)).Tuple())
	}
	if c.results[0].Kind != value.TupleKind {
		return c.recordResult(r, 0)
	}
	c.results = c.results[0].Tuple()
	traced := make([]value.Value, len(c.results))
	for i := range traced {
		traced[i] = c.recordResult(r, i)
	}
	return value.OfTuple(traced)
}

// buildsContainer reports whether a call puts its arguments in a list or a table, as they are.
func buildsContainer(b *builtin.Builtin, args []value.Value) bool {
	switch b.Name {
	case "list", "table":
		return true
	case "append":
		return args[0].Kind == value.ListKind || (len(args) > 1 && args[1].Kind > value.ArrayKind)
	case "reverse":
		return len(args) == 1 && args[0].Kind == value.ListKind
	case "concat":
		return len(args) > 1 && !slices.ContainsFunc(args, func(x value.Value) bool { return x.Kind != value.ListKind })
	}
	return false
}

// call is a call of a built-in that has just run. A rule reads its arguments and results here, and adds its pullbacks.
type call struct {
	emitter
	tape        *tape
	signature   *value.Signature
	args, rest  []value.Value // as they were given
	results     []value.Value
	resultIndex int // the result that the rule is differentiating

	edges   []edge
	handled []string // the parameters that the rule has dealt with
}

// invoke runs the built-in. A sum or a mean of a whole array is deferred, since it is usually the last operation,
// and grad does not need its value.
func (c *call) invoke(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	if (b.Name != "sum" && b.Name != "mean") || len(args) != 1 {
		return c.Invoke(at, b, args)
	}
	if c.tape.onlyTransposed {
		return number(0)
	}
	if args[0].Kind != value.ArrayKind {
		return c.Invoke(at, b, args)
	}
	return value.PutOff(args[0].Array(), func() value.Value { return c.ctx.Invoke(at, b, args) })
}

func (c *call) recordResult(r rule, resultIndex int) value.Value {
	c.resultIndex, c.edges = resultIndex, nil
	result := c.results[resultIndex]
	if kind := result.Primal().Kind; kind > value.ArrayKind {
		c.fail("there is no derivative through it for %s", result.Describe())
	}
	switch typ := specOf(result).typ; {
	case typ.IsComplex():
		c.fail("it gives complex values here, and there is no derivative through those")
	case !typ.IsFloat():
		return result
	}
	r(c)
	for _, name := range c.tracedParameters() {
		if !slices.Contains(c.handled, name) {
			c.fail("there is no derivative by %s", name)
		}
	}
	if c.edges == nil {
		return result
	}
	return c.tape.record(c.at, result, c.edges)
}

// tracedParameters names the parameters whose arguments are traced, apart from the discrete ones.
func (c *call) tracedParameters() (names []string) {
	for i, p := range c.signature.Parameters {
		if c.tape.has(c.args[i]) && !slices.Contains(discreteParameters(), p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

func (c *call) fail(format string, args ...any) {
	c.at.Fail("%s: %s", c.signature.Name, fmt.Sprintf(format, args...))
}

func (c *call) argument(name string) value.Value { return c.args[c.signature.Index(name)] }

func (c *call) has(name string) bool { return c.argument(name).Kind != value.UndefinedKind }

// plain gives an argument without its tracing, and does not save it.
func (c *call) plain(name string) value.Value { return c.argument(name).Plain() }

func (c *call) spec(name string) arraySpec { return specOf(c.tape.unwrap(c.argument(name))) }

// saved saves an argument on the tape, so that a pullback may use it.
func (c *call) saved(name string) value.Value { return c.tape.save(c.tape.unwrap(c.argument(name))) }

func (c *call) savedResult() value.Value { return c.tape.save(c.results[c.resultIndex]) }

// traced gives an argument with its tracing, and marks its parameter as handled.
func (c *call) traced(name string) value.Value {
	c.handled = append(c.handled, name)
	if x := c.argument(name); c.tape.has(x) {
		return x
	}
	return c.tape.unwrap(c.argument(name))
}

// vjp sets the pullback to the argument of that name.
func (c *call) vjp(name string, pull pullback) { c.vjpTo(c.traced(name), pull) }

func (c *call) vjpTo(x value.Value, pull pullback) {
	c.edges = append(c.edges, c.tape.edgeTo(x, pull)...)
}

// differentiateAs gives the result the derivative of same: an equal value, computed by operations that have rules already.
func (c *call) differentiateAs(same value.Value) {
	sizes := specOf(same).sizes
	c.vjpTo(same, func(p *pass, g value.Value) value.Value { return p.reshape(g, sizes...) })
}

// axis reads "axis" for an array of that rank, counted from 0. Left out, it is the first.
func (c *call) axis(rank int) int {
	if !c.has("axis") {
		return 0
	}
	return (int(c.plain("axis").Re) + rank) % rank
}

// axes reads one axis or a vector of them. Left out, it is all.
func (c *call) axes(name string, rank int) []int {
	if !c.has(name) {
		return graph.Axes(rank)
	}
	axes := c.integers(name)
	for i, axis := range axes {
		axes[i] = (axis + max(rank, 1)) % max(rank, 1)
	}
	return axes
}

// integers reads a number, or the elements of an array.
func (c *call) integers(name string) (numbers []int) {
	x := c.plain(name)
	if x.Kind != value.ArrayKind {
		return []int{int(x.Re)}
	}
	for each := range value.Items(c.at, c.flatten(x)) {
		numbers = append(numbers, int(each.Re))
	}
	return numbers
}

// reapply saves the arguments of this call. The function that it gives passes them to a built-in, as far as that has
// parameters of the same names, with another value for the parameter that is replaced.
func (c *call) reapply(builtin, replaced string) func(e emitter, with value.Value) value.Value {
	var names []string
	var others []value.Value
	takes := c.ctx.Library.Find(builtin).Signature()
	for _, p := range c.signature.Parameters {
		if c.has(p.Name) && p.Name != replaced && takes.Index(p.Name) >= 0 {
			names, others = append(names, p.Name), append(others, c.tape.save(c.plain(p.Name)))
		}
	}
	return func(e emitter, with value.Value) value.Value {
		return e.callNamed(builtin, append([]string{replaced}, names...), append([]value.Value{with}, others...)...)
	}
}
