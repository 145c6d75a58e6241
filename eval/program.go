package eval

import (
	"context"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// program is the interpreter as the built-ins and the workspace see it. It is a type of its own so
// that its methods stay out of the public Interpreter.
type program struct{ in *Interpreter }

func (p program) RunContext() context.Context { return p.in.run.ctx }

func (p program) Global(name string) value.Value {
	return p.in.vars.Of(p.in.postMortem.Visited).Get(name).Settled()
}

// LiveValues gives the variables of the program and of the calls under way. It leaves out ans,
// since showing a huge array is no request to store it.
func (p program) LiveValues() []value.Value {
	values := make([]value.Value, 0, 16)
	for name, x := range p.in.vars.All {
		if x.Kind >= value.FunctionKind && name != "ans" {
			values = append(values, *x)
		}
	}
	for _, f := range p.in.run.calls {
		if !f.Code.Module.IsStd() {
			values = append(values, f.Slots...)
		}
	}
	return values
}

func (p program) Call(at *value.CallSite, fn *value.Function, args []value.Value) value.Value {
	p.in.run.poll(at.Site)
	callee := p.in.calleeOf(fn)
	if callee.builtin != nil && callee.builtin.Quotes {
		at.Fail("%s gives no value", fn.Name)
	}
	for _, x := range args {
		if x.Kind > value.ArrayKind { // the built-in may use a list or a table again, so the function must not write it in place
			x.Keep()
			defer x.Release()
		}
	}
	result := p.in.call(&callSite{CallSite: value.CallSite{Site: at.Site, Keywords: at.Keywords}}, callee, slices.Clone(args), p.in.device().Checkpoint())
	if trap := p.in.context.Trap; trap != nil {
		trap.Use(result)
	}
	return result
}

func (p program) Invoke(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	return p.in.tracer.Invoke(at, b, args)
}

func (p program) RunWritten(at fault.Site, b *builtin.Builtin, args, rest []value.Value) value.Value {
	return p.in.runWritten(at, b, args, rest)
}

func (p program) Outside(at fault.Site) (fault.Site, string) { return p.in.outside(at) }

func (p program) Include(at fault.Site, path string) { p.in.include(at, path) }

func (p program) Import(at fault.Site, path string) value.Value { return p.in.importModule(at, path) }

func (p program) Guard(ctx context.Context, work func()) error { return p.in.guard(ctx, work) }

func (p program) Parse(source *lang.Source) ([]lang.Statement, error) { return p.in.parse(source) }

func (p program) Enter(ctx context.Context, source *lang.Source) error {
	return p.in.runProgram(ctx, source, true)
}

func (p program) Compile(source *lang.Source, module *value.Module, s lang.Statement) (run func() value.Value, functions []*value.Code) {
	c := p.in.newCompiler(source, module, s)
	if s.Node.Kind < lang.Assign {
		outcome := c.drawing(s.Node)
		return func() value.Value { return outcome(nil).Settled() }, c.functions
	}
	statement := c.statement(s.Node, false)
	return func() value.Value {
		statement(nil)
		return value.Nothing()
	}, c.functions
}

func (p program) ExplainLoop(source *lang.Source, s lang.Statement) {
	p.in.newCompiler(source, nil, s).explainLoop(s.Node)
}
