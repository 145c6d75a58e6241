package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file shows the NaN trap what a script does. A call of a built-in is one step, so the code of std is not shown.

// trapState is what the interpreter has learnt for the trap, from the code that it has compiled.
type trapState struct {
	hasWhereInFunction bool
	counters           map[scopedSite][]*variable // of the loops around each place, within its function
}

// scopedSite tells a comprehension from its clause, which has the same place.
type scopedSite struct {
	fault.Site
	scope *resolve.Function
}

// trap gives nil unless the code under way is checked.
func (c *compiler) trap() *nantrap.Trap {
	if c.module.IsStd() {
		return nil
	}
	return c.in.context.Trap
}

// used has the trap check a value that is put to a use from which no where can take a NaN back.
func used(trap *nantrap.Trap, run expression) expression {
	if trap == nil {
		return run
	}
	return func(f *value.Frame) value.Value {
		x := run(f)
		trap.Use(x)
		return x
	}
}

// trapped runs a step of the script, after working out its operands.
func (in *Interpreter) trapped(s nantrap.Step, run func() value.Value) value.Value {
	for i, x := range s.Operands {
		s.Operands[i] = value.Hold(in.context.Device, x.Settled()) // so that the step cannot write over it
	}
	s.Operands = slices.Clone(s.Operands)
	s.Result = run().Settled()
	return in.context.Trap.Check(s)
}

// trappedUnary compiles - or not.
func (c *compiler) trappedUnary(n *lang.Node) expression {
	in, at, operand, row := c.in, c.site(n), c.deferring(n.Kids[0]), c.in.device().Table().Row(ops.Neg)
	if n.Text == "not" {
		row = in.device().Table().Row(ops.Not)
	}
	return func(f *value.Frame) value.Value {
		operands := []value.Value{operand(f)}
		step := nantrap.Step{At: at, Name: row.Name, Kind: nantrap.Elementwise, Operands: operands}
		return in.trapped(step, func() value.Value { return in.tracer.Apply(at, row, operands...) })
	}
}

// trappedCall is trapped for a call of a built-in.
func (in *Interpreter) trappedCall(s *callSite, b *builtin.Builtin, args []value.Value, run func() value.Value) value.Value {
	trap, step := in.context.Trap, nantrap.Step{At: s.Site, Name: b.Name, Operands: args, Keywords: s.Keywords}
	for i, x := range args {
		args[i] = x.Settled()
	}
	if b.Op != nil && b.Extension == nil && len(s.Keywords) > 0 {
		step.Operands, step.Keywords = in.context.Bind(&s.CallSite, b, args).Args, nil
	}
	if len(args) > 0 && len(step.Keywords) == 0 && !slices.ContainsFunc(args, func(x value.Value) bool { return !x.Primal().Settled().IsNumeric() }) {
		step.Kind = b.Taking(len(args), value.RankOf(args[0].Primal())).StepKind(len(args))
	}
	if step.Kind == nantrap.Whole && !b.ReadsOnlyShapes() {
		for _, x := range args {
			trap.Use(x)
		}
	}
	switch {
	case slices.ContainsFunc(args, isOwnFunction): // its steps are checked one by one, and it may read a NaN from anywhere
		return trap.CheckDerivative(s.Site, run())
	case b.GivesNaNForMissing(s.Keywords):
		return run()
	}
	return in.trapped(step, run)
}

// trappedDerivative calls a function that has no code: a derivative, or a kernel in OpenCL C.
func (in *Interpreter) trappedDerivative(s *callSite, fn *value.Function, args []value.Value) value.Value {
	trap := in.context.Trap
	for _, x := range args {
		trap.Use(x)
	}
	call := func() value.Value { return trap.CheckDerivative(s.Site, in.tracer.Call(&s.CallSite, fn, args)) }
	if fn.Kernel != nil {
		return in.trapped(nantrap.Step{At: s.Site, Name: fn.Kernel.Entry, Operands: args}, call)
	}
	return call()
}

func isOwnFunction(x value.Value) bool {
	return x.Kind == value.FunctionKind && !x.Function().IsBuiltin()
}

// mentionsWhere reports whether code may throw a NaN away. An included file is not known yet.
func (in *Interpreter) mentionsWhere(n *lang.Node) bool {
	return resolve.Contains(n, func(n *lang.Node) bool {
		if n.Kind != lang.Name && n.Kind != lang.Method {
			return false
		}
		b := in.context.Library.Find(n.Text)
		return b != nil && (b == in.context.Library.Include || b == in.context.Library.Import || (b.Op != nil && b.Op.Code() == ops.Where))
	})
}

// trapAhead gives what must run before each of a program's statements.
func (in *Interpreter) trapAhead(statements []lang.Statement) (before func(statement int)) {
	trap := in.context.Trap
	if trap == nil {
		return func(int) {}
	}
	lastWhere, mark := len(statements)-1, trap.Mark()
	for lastWhere >= 0 && !in.mentionsWhere(statements[lastWhere].Node) {
		lastWhere--
	}
	return func(statement int) {
		trap.Sweep(mark, in.variables)
		trap.IsStrict = statement > lastWhere && !in.hasWhereInFunction
		if trap.IsStrict {
			trap.Settle()
		}
	}
}

// trapInFunction comes before the body is compiled. The parameters of a comprehension's clause are its counters.
func (c *compiler) trapInFunction(n *lang.Node) {
	c.in.hasWhereInFunction = c.in.hasWhereInFunction || c.in.mentionsWhere(n)
	for i := 0; c.scope.IsClause && i < len(c.scope.Parameters); i++ {
		c.counters = append(c.counters, c.variable(c.scope.Parameters[i].Text))
	}
}

// countersAround gives those of the innermost loops that are numbers, in the call under way and in its callers.
func (in *Interpreter) countersAround(at fault.Site) (texts []string) {
	const mostCounters = 4
	for depth := len(in.run.calls) - 1; depth >= -1 && len(texts) < mostCounters; depth-- {
		var f *value.Frame
		var scope *resolve.Function
		if depth >= 0 {
			f, scope = in.run.calls[depth], in.run.calls[depth].Code.Scope
		}
		for _, v := range slices.Backward(in.counters[scopedSite{at, scope}]) {
			if x := v.lookup(f); x.IsScalar() {
				texts = append(texts, v.name+" = "+value.Printer{At: at, Digits: value.ExactDigits}.Show(x))
			}
		}
		if f != nil {
			at = f.Caller
		}
	}
	slices.Reverse(texts)
	return texts
}

// trapInLoop keeps the suspects of a loop's iterations from piling up.
func (c *compiler) trapInLoop(l *loop, trap *nantrap.Trap) {
	for name := range l.usage.Reads.All() {
		l.read = append(l.read, c.variable(name))
	}
	in, body, sequence, mark := c.in, l.body, l.sequence, 0
	l.sequence = func(f *value.Frame) lower.Sequence {
		mark = trap.Mark()
		return sequence(f)
	}
	l.body = func(f *value.Frame) flow {
		since, next := mark, body(f)
		mark = since // the body may have called the function that the loop is in
		if next != returnResult {
			trap.Sweep(since, in.variables)
		}
		return next
	}
}

// readsSuspect reports whether the trap has to follow the next iteration step by step.
func (l *loop) readsSuspect(f *value.Frame) bool {
	return slices.ContainsFunc(l.read, func(v *variable) bool { return l.in.context.Trap.Suspects(v.lookup(f)) })
}

// variables yields those of the program and of the calls under way.
func (in *Interpreter) variables(yield func(value.Value) bool) {
	for cell := range in.vars.Cells() {
		if !yield(*cell) {
			return
		}
	}
	for _, f := range in.run.calls {
		for _, x := range f.Slots {
			if !yield(x) {
				return
			}
		}
	}
}
