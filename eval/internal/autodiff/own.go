package autodiff

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// This file calls the functions of std, and those that have a derivative of their own.

func (t *Tracer) invokeWritten(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	if survey := t.ctx.Device.Surveying(); survey != nil {
		defer survey.Blame(b.Name)()
	}
	b.Settle(args)
	c := t.ctx.BindBriefly(at, b, args)
	for _, r := range b.Requirements() {
		if c.Args[r.Parameter].Kind != value.UndefinedKind {
			t.meet(c, r)
		}
	}
	var result value.Value
	switch {
	case t.Active() && len(b.Derivatives()) > 0 && t.innermost(c.Args...) != nil:
		result = t.ownDerivativeOf(at.Site, b).call(slices.Clone(c.Args))
	case b.TakesOnly(builtin.Each) && slices.ContainsFunc(c.Args, isArray):
		result = t.mapWritten(c, b)
	default:
		result = t.ctx.Program.RunWritten(at.Site, b, c.Args, c.Rest)
	}
	c.End()
	if result.Kind == value.TupleKind && b.Written.MayGiveFirst && at.Targets != len(result.Tuple()) {
		return result.Tuple()[0]
	}
	return result
}

func isArray(x value.Value) bool { return x.Primal().Kind == value.ArrayKind }

// mapWritten applies a function of numbers to each element. Only its last parameters may have been left out.
func (t *Tracer) mapWritten(c *builtin.Call, b *builtin.Builtin) value.Value {
	args := []value.Value{value.OfFunction(t.ctx.Library.FunctionOf(b))}
	var shape graph.Shape
	for _, x := range c.Args {
		if isArray(x) { // checked here, so that the error has the function's name and not that of map
			var err error
			shape, err = graph.Broadcast(shape, x.Primal().Array().Layout().Shape)
			c.Check(err)
		}
		if x.Kind != value.UndefinedKind {
			args = append(args, x)
		}
	}
	return t.Invoke(&value.CallSite{Site: c.At.Site}, t.ctx.Library.Map, args)
}

// meet is builtin.Call.Meet, for an argument that may be traced.
func (t *Tracer) meet(c *builtin.Call, r builtin.Requirement) {
	arg := &c.Args[r.Parameter]
	x := arg.Settled()
	if x.Kind == value.ListKind && r.Kind.TakesVector() {
		x = t.asVector(c.At.Site, x, false)
	}
	*arg = x.Primal().Settled()
	c.Meet(r)
	isScalar := arg.IsScalar()
	if x.Kind == value.TracedKind && !r.Kind.IsDiscrete() {
		*arg = x
	}
	if r.Kind == builtin.Elements && isScalar {
		*arg = t.ArrayOf(c.At.Site, []int{1}, []value.Value{*arg})
	}
}

// ownDerivative is a function whose steps are not recorded, since it has a rule for each parameter instead.
// A rule is a function of the cotangent, the result and the arguments.
type ownDerivative struct {
	Emitter
	name       string
	parameters []string
	rules      []*value.Function // nil where there is none
	run        func(args []value.Value) value.Value
}

// ownDerivativeOf is for a function of std. A reduction to one number is put off, as a sum is.
func (t *Tracer) ownDerivativeOf(at fault.Site, b *builtin.Builtin) *ownDerivative {
	d := &ownDerivative{Emitter: Emitter{t, at}, name: b.Name, parameters: b.Signature().ParameterNames(), rules: make([]*value.Function, len(b.Derivatives()))}
	for i, name := range b.Derivatives() {
		if name != "" {
			d.rules[i] = t.ctx.Library.FunctionOf(t.ctx.Library.Named(name))
		}
	}
	d.run = func(args []value.Value) value.Value {
		work := func() value.Value { return t.ctx.Program.RunWritten(at, b, args, nil) }
		if len(args) > 1 && args[1].Kind == value.TableKind && args[1].Table().Cover.ResultShape().Rank == 0 && !isComplex(args[0]) {
			return value.PutOff(args[0].Array(), work)
		}
		return work()
	}
	return d
}

// WithGrad calls a function, and gives the call the derivatives that the rules work out.
func (t *Tracer) WithGrad(at fault.Site, fn *value.Function, rules []*value.Function, args []value.Value) value.Value {
	d := &ownDerivative{Emitter: Emitter{t, at}, name: "with_grad", rules: make([]*value.Function, len(args))}
	copy(d.rules, rules)
	for i := range args {
		d.parameters = append(d.parameters, fmt.Sprint("argument ", i+1, " of ", fn.Describe()))
	}
	d.run = func(args []value.Value) value.Value {
		result := t.ctx.Program.Call(&value.CallSite{Site: at}, fn, args)
		if result.HoldsTraced() {
			at.Fail("with_grad: %s reads a value that is being differentiated, which no rule covers; pass that in as an argument", fn.Describe())
		}
		return result
	}
	return d.call(args)
}

func (d *ownDerivative) call(args []value.Value) value.Value {
	tp := d.innermost(args...)
	if tp == nil {
		return d.run(args)
	}
	d.checkTapeSize(d.at, tp)
	inner := tp.unwrapAll(args)
	for _, x := range inner { // the rules need them as they were, so the function must not write one in place
		value.Hold(d.ctx.Device, x)
	}
	result := d.call(inner)
	if x := result.Primal(); !x.IsNumeric() && !x.IsDeferredNumber() {
		d.at.Fail("%s: there is a derivative only through one number or array, and the function gives %s", d.name, result.Plain().Describe())
	}
	if SpecOf(result).Type <= ir.I64 {
		return result
	}
	var edges []edge
	for i, x := range args {
		switch {
		case !tp.has(x) || isDiscrete(d.parameters[i]):
		case d.rules[i] == nil || x.Kind != value.TracedKind:
			d.at.Fail("%s: there is no derivative by %s", d.name, d.parameters[i])
		default:
			edges = append(edges, tp.edgeTo(x, d.pullback(tp, i, append([]value.Value{{}, result}, inner...)))...)
		}
	}
	return tp.record(d.at, result, edges)
}

// pullback takes the arguments of a rule, with room for the cotangent. It saves only those that the rule reads.
func (d *ownDerivative) pullback(tp *tape, parameter int, args []value.Value) Pullback {
	want, code := SpecOf(args[2+parameter]), d.rules[parameter].Code
	for i, x := range args {
		isUnread := code != nil && i < code.Positional && !code.Scope.Reads.Has(code.Parameters[i].Name) && !code.Scope.Captures.Has(code.Parameters[i].Name)
		if isUnread || x.Kind == value.UndefinedKind {
			args[i] = value.None()
		} else {
			tp.save(x)
		}
	}
	// The rule runs once this tape and those inside it have ended, so the variables that it can see are taken off them.
	rule := tp.save(value.Snapshot(d.rules[parameter], func(x value.Value) value.Value {
		for _, inner := range slices.Backward(d.tapes[tp.level-1:]) {
			x = inner.unwrap(x)
		}
		return x
	})).Function()
	return func(p *Pass, g value.Value) value.Value {
		outer := p.pass
		p.pass, args[0] = p, g
		defer func() { p.pass = outer }()
		ct := p.ctx.Program.Call(&value.CallSite{Site: p.at}, rule, args).Settled()
		if x := ct.Primal().Settled(); !x.IsNumeric() || !fitsEitherWay(SpecOf(x).Sizes, want.Sizes) {
			p.at.Fail("%s: the rule for %s must give values in its shape, and gives %s", d.name, d.parameters[parameter], x.Describe())
		}
		return ct
	}
}

// fitsEitherWay reports whether each pair of sizes, counted from the last, is equal or has a 1.
func fitsEitherWay(a, b []int) bool {
	for i := 1; i <= min(len(a), len(b)); i++ {
		if m, n := a[len(a)-i], b[len(b)-i]; m != n && m != 1 && n != 1 {
			return false
		}
	}
	return true
}

// Pass is the one whose rule is running.
func (t *Tracer) Pass() *Pass { return t.pass }

// TimesInRule multiplies a cotangent by a derivative, for a rule in std. Structural zeros stay zero, and bools make more of them.
func (p *Pass) TimesInRule(g, derivative value.Value) value.Value {
	if SpecOf(derivative).Type != ir.Bool {
		return p.Times(g, derivative)
	}
	p.HasStructuralZeros = true
	return p.Masked(derivative, g)
}
