package autodiff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Rule is the derivative of a primitive. It runs after the array form, and calls VJP for each argument, or DifferentiateAs.
type Rule func(c *Call)

// isDiscrete reports whether a parameter is an index, a count or a key in every built-in that has it. Those have no derivative.
func isDiscrete(parameter string) bool {
	return slices.Contains([]string{"axis", "by", "indices", "size"}, parameter)
}

// ApplyRow is builtin.Context.ApplyRow, for operands that may be traced.
func (t *Tracer) ApplyRow(at fault.Site, b *builtin.Builtin, operands []value.Value) value.Value {
	if b.Extension == nil && t.innermost(operands...) == nil && !hasSparse(operands) {
		return t.ctx.ApplyRow(at, b, operands)
	}
	return t.Invoke(&value.CallSite{Site: at}, b, operands)
}

// Invoke is builtin.Context.InvokeDeferring, for arguments that may be traced.
func (t *Tracer) Invoke(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	if b.Op != nil && b.Run == nil && b.Extension == nil && len(args) == len(b.Op.Params) && len(at.Keywords) == 0 && areNumeric(args) {
		return t.ctx.ApplyRow(at.Site, b, args)
	}
	if t.Active() && hasEffect(b) {
		t.effects++
	}
	if hasSparse(args) {
		if result, done := t.invokeOnSparse(at, b, args); done {
			return result
		}
	}
	if b == t.ctx.Library.Map {
		if result, done := t.tryMap(at, args); done {
			return result
		}
	}
	for i := 0; b.OnNumbers && i < len(args); i++ {
		if args[i].Kind == value.ListKind {
			args[i] = t.asVector(at.Site, args[i], b.Method == builtin.Reduces)
		}
	}
	if b.Method == builtin.Reduces && isComposedReduction(at, args) {
		return t.reduceInStd(at, b, args)
	}
	if b.Extension != nil && len(args) > 0 {
		b = b.Taking(len(args), value.RankOf(args[0].Primal()))
	}
	if b == t.ctx.Library.Zip || b == t.ctx.Library.Enumerate {
		return t.ctx.Invoke(at, b, t.Listed(at.Site, args))
	}
	if t.Active() && passesText(b) {
		return t.invokeOnText(at, b, args)
	}
	return t.invoke(at, b, args)
}

func areNumeric(args []value.Value) bool {
	for i := range args {
		if !args[i].IsNumeric() {
			return false
		}
	}
	return true
}

// asVector makes one of a list of numbers, and leaves any other list. An empty one may be either.
func (t *Tracer) asVector(at fault.Site, list value.Value, ifEmpty bool) value.Value {
	l := list.List()
	if _, isCoded := l.Coded(); isCoded || (l.Len() == 0 && !ifEmpty) || !value.MakeArray(l.Values) || value.CountArrays(l.Values) > 0 {
		return list
	}
	return t.ArrayOf(at, []int{l.Len()}, l.Values)
}

func (t *Tracer) invoke(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	if b.Written != nil {
		return t.invokeWritten(at, b, args)
	}
	tp := t.innermost(args...)
	if tp == nil || b.TakesTraced {
		return t.ctx.InvokeDeferring(at, b, args)
	}
	c := &Call{Emitter: Emitter{t, at.Site}, tape: tp, signature: b.Signature()}
	switch {
	case b.Pairwise != ops.None && len(args) == 2 && len(at.Keywords) == 0:
		return c.Op(b.Pairwise, args...)
	case b.IsFlat || b.Draws:
		return t.ctx.InvokeDeferring(at, b, value.OfTuple(args).Plain().Tuple())
	}
	c.args = make([]value.Value, len(c.signature.Parameters))
	c.Rest, _ = c.signature.Bind(at, args, c.args)
	if b.Op != nil && !b.Op.TakesIntegers() {
		return t.Apply(at.Site, b.Op, c.args...)
	}
	r := t.rules[b.Primitive]
	if r == nil {
		_, outer := t.ctx.Program.Outside(at.Site)
		at.Fail("there is no derivative through %s; stop_gradient(x) makes a constant of an argument", cmp.Or(outer, b.Name))
	}
	t.checkTapeSize(at.Site, tp)
	inner := tp.unwrapAll(args)
	c.Results = []value.Value{c.invoke(at, b, inner)}
	if isIntegers(c.Results[0]) && (c.tracedParameters() != nil || slices.ContainsFunc(c.Rest, tp.has)) {
		c.Results[0] = c.invoke(at, b, c.inFloats(value.OfTuple(inner)).Tuple())
	}
	if c.Results[0].Kind != value.TupleKind {
		return c.recordResult(r, 0)
	}
	c.Results = c.Results[0].Tuple()
	traced := make([]value.Value, len(c.Results))
	for i := range traced {
		traced[i] = c.recordResult(r, i)
	}
	return value.OfTuple(traced)
}

// Call is a call of a built-in that has just run. A rule reads its arguments and results here, and adds its pullbacks.
type Call struct {
	Emitter
	tape        *tape
	signature   *value.Signature
	args, Rest  []value.Value // as they were given
	Results     []value.Value
	ResultIndex int // the result that the rule is differentiating

	edges   []edge
	handled []string // the parameters that the rule has dealt with
}

// invoke runs the built-in. A sum of a whole array is deferred, since it is usually the last operation,
// and grad does not need its value.
func (c *Call) invoke(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	if b.Folds != ops.Add || len(args) != 1 {
		return c.Invoke(at, b, args)
	}
	if c.tape.onlyTransposed && !isComplex(args[0]) {
		return number(0)
	}
	if args[0].Kind != value.ArrayKind || isComplex(args[0]) {
		return c.Invoke(at, b, args)
	}
	return value.PutOff(args[0].Array(), func() value.Value { return c.ctx.Invoke(at, b, args) })
}

func (c *Call) recordResult(r Rule, resultIndex int) value.Value {
	c.ResultIndex, c.edges = resultIndex, nil
	result := c.Results[resultIndex]
	if kind := result.Primal().Kind; kind > value.ArrayKind {
		c.Fail("there is no derivative through it for %s", result.Describe())
	}
	if SpecOf(result).Type <= ir.I64 {
		return result
	}
	r(c)
	for _, name := range c.tracedParameters() {
		if !slices.Contains(c.handled, name) {
			c.Fail("there is no derivative by %s", name)
		}
	}
	if c.edges == nil {
		return result
	}
	return c.tape.record(c.at, result, c.edges)
}

// tracedParameters names the parameters whose arguments are traced, apart from the discrete ones.
func (c *Call) tracedParameters() (names []string) {
	for i, p := range c.signature.Parameters {
		if c.tape.has(c.args[i]) && !isDiscrete(p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

func (c *Call) Fail(format string, args ...any) {
	c.at.Fail("%s: %s", c.signature.Name, fmt.Sprintf(format, args...))
}

func (c *Call) argument(name string) value.Value { return c.args[c.signature.Index(name)] }

func (c *Call) Has(name string) bool { return c.argument(name).Kind != value.UndefinedKind }

// Plain gives an argument without its tracing, and does not save it.
func (c *Call) Plain(name string) value.Value { return c.argument(name).Plain() }

func (c *Call) Spec(name string) Spec { return SpecOf(c.tape.unwrap(c.argument(name))) }

// Saved saves an argument on the tape, so that a pullback may use it.
func (c *Call) Saved(name string) value.Value { return c.tape.save(c.tape.unwrap(c.argument(name))) }

func (c *Call) SavedResult() value.Value { return c.tape.save(c.Results[c.ResultIndex]) }

// Traced gives an argument with its tracing, and marks its parameter as handled.
func (c *Call) Traced(name string) value.Value {
	c.handled = append(c.handled, name)
	if x := c.argument(name); c.tape.has(x) {
		return x
	}
	return c.tape.unwrap(c.argument(name))
}

// VJP sets the pullback to the argument of that name.
func (c *Call) VJP(name string, pull Pullback) { c.VJPTo(c.Traced(name), pull) }

func (c *Call) VJPTo(x value.Value, pull Pullback) {
	c.edges = append(c.edges, c.tape.edgeTo(x, pull)...)
}

// DifferentiateAs gives the result the derivative of same: an equal value, computed by operations that have rules already.
func (c *Call) DifferentiateAs(same value.Value) {
	sizes := SpecOf(same).Sizes
	c.VJPTo(same, func(p *Pass, g value.Value) value.Value { return p.Reshape(g, sizes...) })
}

// Axis reads "axis" for an array of that rank, counted from 0. Left out, it is the first.
func (c *Call) Axis(rank int) int {
	if !c.Has("axis") {
		return 0
	}
	return (int(c.Plain("axis").Re) + rank) % rank
}

// Save keeps a value on the tape, so that a pullback may use it.
func (c *Call) Save(x value.Value) value.Value { return c.tape.save(x) }

// Edge is a pullback to an argument.
type Edge struct {
	Parameter string
	Pull      Pullback
}

// Through lets several pullbacks share a first step. They get what that makes of the result's cotangent.
func (c *Call) Through(first Pullback, edges []Edge) {
	var onward []edge
	for _, e := range edges {
		onward = append(onward, c.tape.edgeTo(c.Traced(e.Parameter), e.Pull)...)
	}
	c.VJPTo(c.tape.record(c.at, c.Results[c.ResultIndex], onward), first)
}
