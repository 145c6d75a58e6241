package eval

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// This file runs the functions of package std. They are compiled as a script's are, but a script never sees inside one.

func (in *Interpreter) compileStd(source *lang.Source, definition lang.Statement) *value.Code {
	return in.newCompiler(source, in.std, definition).function(definition.Node)
}

// fixedCallee gives the built-in that a name in std calls, where nothing can hide it. Otherwise it gives nil.
func (c *compiler) fixedCallee(n *lang.Node) *builtin.Builtin {
	if !c.module.IsStd() || n.Kind != lang.Name || len(c.scope.Bind(n.Text)) > 0 {
		return nil
	}
	return c.in.context.Library.Named(n.Text)
}

// fixedCall compiles a call of that. The arguments of a plain helper are the parameters, with nothing to check.
func (c *compiler) fixedCall(s *callSite, b *builtin.Builtin, arguments []expression) expression {
	in := c.in
	isPlain := b.Written != nil && b.Written.IsPlain && !s.spreads && len(s.Keywords) == 0 && len(arguments) == len(b.Signature().Parameters)
	return func(f *value.Frame) (result value.Value) {
		args := in.run.pushArguments(s, arguments, f)
		if isPlain && !in.tracer.Active() {
			result = in.runWritten(s.Site, b, args, nil)
		} else {
			result = in.tracer.Invoke(&s.CallSite, b, args)
		}
		in.run.pop(args)
		return result
	}
}

// runWritten takes an argument for each parameter, and then the rest.
func (in *Interpreter) runWritten(at fault.Site, b *builtin.Builtin, args, rest []value.Value) value.Value {
	fn := in.context.Library.FunctionOf(b)
	f := in.newFrame(fn, at)
	copy(f.Slots, args)
	if fn.Code.Variadic {
		f.Slots[len(args)] = value.ListOf(at, slices.Clone(rest))
	}
	for _, x := range f.Slots[:min(len(args)+1, len(f.Slots))] {
		x.Keep()
	}
	return in.runFrame(f)
}

// outermostStd gives the first of the calls of std that some calls end with, or nil.
func outermostStd(calls []*value.Frame) (outermost *value.Frame) {
	for _, f := range slices.Backward(calls) {
		if !f.Code.Module.IsStd() {
			break
		}
		outermost = f
	}
	return outermost
}

// outside turns a place in the innermost call, if that is of std, into the place where the script called the built-in.
func (in *Interpreter) outside(at fault.Site) (call fault.Site, name string) {
	f := outermostStd(in.run.calls)
	switch {
	case f == nil:
		return at, ""
	case strings.HasPrefix(f.Code.Name, builtin.SparsePrefix):
		return f.Caller, strings.TrimPrefix(f.Code.Name, builtin.SparsePrefix)
	case f.Code.Name == builtin.ComposedReduction:
		return f.Caller, f.Slots[0].Text()
	case strings.HasPrefix(f.Code.Name, "_"): // Go called it
		return f.Caller, ""
	}
	return f.Caller, f.Code.Name
}

// blameCaller moves a failure in std to the script's call, and gives it the name of the built-in.
func (in *Interpreter) blameCaller(failure *fault.Error) {
	at, name := in.outside(fault.Site(failure.At))
	if in.context.Library.IsInStd(at) { // its value was put off until after the call
		at = in.run.statement
	}
	failure.At = lang.Position(at)
	if name != "" {
		failure.Cause = in.context.Rename(failure.Cause, name)
	}
}
