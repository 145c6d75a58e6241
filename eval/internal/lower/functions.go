package lower

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// function is the state of the loop's own frame, or of one call that is inlined. Its methods walk the statements and
// expressions that stand in it.
type function struct {
	*emit.Builder
	pass *pass
	*callFacts
	caller     *function
	depth      int
	scope      *resolve.Function
	names      *resolve.Names
	source     *lang.Source
	module     *value.Module
	reference  *reference // to the function, if it is from outside
	enclosing  *function  // in which it was defined, if it is not
	hasEnded   bool
	collection *collection // that the items go to, if it is a clause
	locals     []*variable
	private    map[string]*variable // the variables of which each iteration of a parallel for has its own
	borrowed   []*variable          // in the statement under way
	// A function that returns from several places leaves its results in variables, and goes to the end of a scope.
	results results
	end     *nest.Stmt
	// One of std that returns from the block where it began just leaves its result here.
	entry  nest.Place
	result *emit.Operand
}

// callee is a built-in, or else a function of the script.
type callee struct {
	builtin *builtin.Builtin
	emit.Operand
}

// callee finds the nearest variable of that name that is a function, else a built-in.
func (f *function) callee(n *lang.Node) callee {
	if n.Kind != lang.Name {
		return f.pass.outer.calleeOf(f.operand(n))
	}
	for v := range f.visible(n.Text) {
		if known := v.state.known; known != nil && known.Other.Kind == value.FunctionKind {
			return f.pass.outer.calleeOf(*known)
		} else if known == nil && v.written && v.isFixed && v.state.slot == nil {
			f.Refuse("%s is not the same function on every path", n.Text)
		} else if v.reference != nil && f.pass.outer.valueOf(v).Kind == value.FunctionKind {
			f.RefuseUnless(!v.written)
			return f.pass.outer.calleeOf(f.pass.outer.outside(v))
		}
	}
	b := f.pass.world.Context.Library.SeenFrom(f.module, n.Text)
	if b == nil {
		f.Refuse("%s is not a function", n.Text)
	}
	return callee{builtin: b}
}

func keywordsOf(arguments []*lang.Node) (keywords []string) {
	for _, n := range arguments {
		if n.Kind == lang.Keyword {
			keywords = append(keywords, n.Text)
		}
	}
	return keywords
}

func (f *function) call(fn callee, n *lang.Node, arguments []*lang.Node) emit.Operand {
	if fn.builtin == nil {
		return f.inline(fn.Operand, n, f.operands(arguments), keywordsOf(arguments))
	}
	switch b := fn.builtin; {
	case b.Name == "assert":
		f.assertion(arguments)
		return emit.Operand{}
	case b.Name == "concat" && len(arguments) > 0 && arguments[0].Kind == lang.Array && len(arguments)-len(keywordsOf(arguments)) == 1:
		// It is concat(u, v). Brackets would speculate that the parts have one shape, and stack them.
		arguments = slices.Concat(arguments[0].Kids, arguments[1:])
	case b.Written == nil && !f.pass.builtins.Supports(b) && !makesRecords(b): // before its arguments, which may be refused too
		f.Unsupported(b.Name)
	}
	return f.callBuiltin(fn.builtin, f.argumentsOf(fn.builtin, arguments), keywordsOf(arguments))
}

func (f *function) callBuiltin(b *builtin.Builtin, args []emit.Operand, keywords []string) emit.Operand {
	if slices.ContainsFunc(args, func(x emit.Operand) bool { return x.Is(value.SparseKind) }) {
		b = cmp.Or(f.pass.world.Context.Library.SparseForm(b.Name), b)
	}
	window := slices.Index(keywords, "window")
	if b.Method == builtin.Reduces && window >= 0 && !args[len(args)-len(keywords)+window].Is(value.NoneKind) {
		f.Unsupported("window=") // its number of passes depends on its length
	}
	for i, x := range f.withoutRows(b, args, keywords) {
		if b.OnNumbers {
			args[i] = f.asVector(x, b.Method == builtin.Reduces)
		} else if x.Is(value.ListKind) && (b.Primitive != 0 || b.Written != nil) {
			args[i] = f.pass.outer.opened(x)
		}
	}
	if len(args) > 0 && args[0].Array != nil {
		b = b.Taking(len(args), args[0].Array.Rank())
	}
	b = b.Taking(len(args), 0)
	if makesRecords(b) && b.Written == nil {
		return f.recordCall(b, args, keywords)
	}
	return f.trappedCall(b, args, keywords, func() emit.Operand {
		if b.Written != nil {
			return f.callWritten(b, args, keywords)
		}
		return f.pass.builtins.Call(b, args, keywords)
	})
}

// asVector makes one of a list of numbers, and leaves what is no list as it is.
func (f *function) asVector(x emit.Operand, ifEmpty bool) emit.Operand {
	if !x.Is(value.ListKind) {
		return x
	}
	items := f.pass.outer.opened(x).Record.Items
	f.RefuseUnless(!slices.ContainsFunc(items, emit.Operand.IsArray) && (len(items) > 0 || ifEmpty))
	return f.pass.operators.ArrayLiteral(items)
}

// closure gives a function that is defined in the code under way. Its Origin is negative, and numbers that frame.
func (f *function) closure(n *lang.Node) emit.Operand {
	if !slices.Contains(f.pass.frames, f) {
		f.pass.frames = append(f.pass.frames, f)
	}
	code := value.NewCode(f.names.Function(n), f.source, f.module)
	return emit.Operand{Other: value.OfFunction(code.DefinedIn(nil)), Origin: -1 - slices.Index(f.pass.frames, f)}
}

func (f *function) readingMethod(n *lang.Node) emit.Operand {
	if f.pass.world.writesReceiver(n) && !f.callsField(n) {
		return f.methodOfTemporary(n)
	}
	receiver, b := f.operand(n.Kids[0]), f.pass.world.Builtin(n.Text)
	if receiver.Is(value.TableKind) {
		return f.call(f.pass.outer.calleeOf(f.item(receiver, emit.Operand{Other: value.Text(n.Text)})), n, n.Kids[1:])
	}
	f.RefuseUnless(b != nil && b.Method != builtin.NotMethod)
	args, keywords := append([]emit.Operand{receiver}, f.operands(n.Kids[1:])...), keywordsOf(n.Kids[1:])
	if unnamed := len(args) - len(keywords); b.Method == builtin.Reduces && unnamed > b.Signature().Positional {
		f.RefuseUnless(unnamed == 3 && b.Name != "quantile")
		args = slices.Replace(args, 0, 3, emit.Operand{Array: f.pass.subscripts.FlatRange(receiver, args[1], args[2])})
	}
	return f.callBuiltin(b, args, keywords)
}

// methodOfTemporary lowers the likes of a.copy().sqrt(), where nothing can see the receiver change.
func (f *function) methodOfTemporary(n *lang.Node) emit.Operand {
	if kind := n.Kids[0].Kind; kind == lang.Name || kind == lang.Index || kind == lang.Field {
		f.Unsupported("a method that writes, inside an expression,")
	}
	receiver := f.operand(n.Kids[0])
	result, ranged := f.methodResult(n, func() emit.Operand { return receiver })
	f.RefuseUnless(ranged == nil)
	return result
}

// inline writes out a call. A function can write no variable outside it, so a call that deoptimises has changed nothing,
// and the interpreter does its whole statement again.
func (f *function) inline(fn emit.Operand, call *lang.Node, args []emit.Operand, keywords []string) emit.Operand {
	code := fn.Other.Function().Code
	args, rest := f.pass.builtins.Bind(&code.Signature, args, keywords)
	if code.Variadic {
		args = append(args, emit.List(rest))
	}
	return f.inlineBound(fn, call, args)
}

// inlineBound takes an argument for each parameter.
func (f *function) inlineBound(fn emit.Operand, call *lang.Node, args []emit.Operand) emit.Operand {
	code := fn.Other.Function().Code
	underWay := 0
	for outer := f; outer != nil; outer = outer.caller {
		if outer.scope == code.Scope && code == f.pass.recursive {
			return f.pass.recurse(args)
		} else if outer.scope == code.Scope && outer.depth > 0 {
			underWay++
		}
	}
	if underWay > 0 && (!code.Module.IsStd() || underWay >= mostNestedSolvers) {
		f.Unsupported("recursion")
	}
	body := code.Scope.Node.Kids[1].Kids
	for i, x := range args {
		if x.Array != nil && !code.Module.IsStd() && (len(body) > 1 || (len(body) == 1 && body[0].Kind != lang.Return)) && f.Domain == nil && x.Array.Cost > 1 {
			args[i].Array = f.pass.arrays.Reusable(f.pass.arrays.Compact(x))
		}
	}
	for {
		if result, isWhole := f.tryBody(fn, call, args); isWhole {
			return result
		}
	}
}

// tryBody lowers the body of a call. If that learns something about a call of std alone, it reports false, and the call
// can be lowered again at once. The nest is then of no use, but the pass goes on to learn about the other calls too.
func (f *function) tryBody(fn emit.Operand, call *lang.Node, args []emit.Operand) (result emit.Operand, isWhole bool) {
	p, node, inside := f.pass, f.Node, f.Inside
	at, place, states := *p.cursor, f.Here(), p.variables.mark()
	var callee *function
	defer func() {
		if isWhole || callee == nil || !callee.isStd() || p.style == RaceChecking {
			return
		}
		if thrown := recover(); thrown != (restart{within: callee}) {
			panic(thrown)
		}
		*p.cursor, p.known.again, f.Node, f.Inside = at, true, node, inside
		p.switchTo(f)
		p.variables.undo(states)
		f.ReturnTo(place)
	}()
	f.within(fn, call, args, func(inner *function) {
		callee = inner
		result = inner.functionBody(inner.scope.Node.Kids[1].Kids)
	})
	return result, true
}

// within lowers something in the frame of a call, which has an argument for each parameter.
func (f *function) within(fn emit.Operand, call *lang.Node, args []emit.Operand, lower func(inner *function)) {
	code := fn.Other.Function().Code
	site, borrowed := f.pass.cursor.site, make([]*variable, len(args))
	if !code.Module.IsStd() {
		borrowed = f.borrowArguments(call, code.Scope, args)
		defer func(std *stdCall, inside *emit.StdCall) { f.pass.cursor.std, f.Inside = std, inside }(f.pass.cursor.std, f.Inside)
		f.pass.cursor.std, f.Inside = nil, nil // std may call a function of the script
	}
	inner := &function{
		Builder: f.Builder, pass: f.pass, callFacts: f.called(call), caller: f, depth: f.depth + 1,
		scope: code.Scope, names: code.Scope.Names, source: code.Source, module: code.Module,
	}
	if fn.Origin < 0 {
		inner.enclosing = f.pass.frames[-1-fn.Origin]
	} else if !code.Module.IsStd() || code.Scope.Parent != nil {
		inner.reference = f.pass.program.references[fn.Origin]
	}
	if inner.enclosing != nil && inner.enclosing.hasEnded {
		f.Unsupported("a function that outlasts the call that made it")
	}
	f.pass.switchTo(inner)
	loans := inner.enterCall(args, borrowed)
	lower(inner)
	for _, giveBack := range loans {
		giveBack()
	}
	if !inner.canOutlastCall() {
		inner.endCall()
	}
	f.pass.switchTo(f)
	f.pass.cursor.site = site
}

// canOutlastCall reports whether the functions that a call of std has defined may still read its variables afterwards,
// as those of a distribution do. They may if nothing that follows can change what those hold.
func (f *function) canOutlastCall() bool {
	if !f.isStd() || !f.scope.Defines {
		return false
	}
	for _, local := range f.locals {
		for _, v := range local.withFields() {
			if known := v.state.known; v.state.form == nil && (known == nil || mayChange(*known)) {
				return false
			}
		}
	}
	return true
}

func mayChange(x emit.Operand) bool {
	if x.Record != nil {
		return slices.ContainsFunc(x.Record.Items, mayChange)
	}
	return x.Rows != nil || (x.Array != nil && slices.ContainsFunc(slices.Concat(x.Array.Aligned, x.Array.Moved), func(read *emit.Array) bool {
		return read.View.Buffer.Changes
	}))
}

func (f *function) endCall() {
	for _, local := range f.locals {
		for _, v := range local.withFields() {
			f.pass.variables.setState(v, state{})
		}
	}
	f.hasEnded = true
}

func (f *function) enterCall(args []emit.Operand, borrowed []*variable) (loans []func()) {
	for name := range f.scope.Locals.All() {
		v := &variable{name: name, function: f}
		f.locals = append(f.locals, v)
		if f.scope.Writes.Has(name) || f.factsOf(name).partlyWritten {
			f.pass.variables.writable(v)
			if v.flagRead {
				f.Set(v.flag, f.Int(holdsNothing)) // it still has the slot from the call before
			}
		}
	}
	for i, x := range args {
		if x.IsNothing() {
			x = f.operand(f.scope.Parameters[i])
		}
		v := f.locals[i]
		if borrowed[i] != nil {
			loans = append(loans, f.borrow(v, borrowed[i], x.Array))
		} else if v.written {
			f.pass.variables.assign(v, x)()
		} else {
			f.pass.variables.setState(v, state{known: &x})
			if x.Number != nil {
				f.Label(x.Number.Value, v.name)
			}
		}
	}
	return loans
}

func (f *function) functionBody(body []*lang.Node) emit.Operand {
	if f.isStd() && !f.factsOf("the call").returnsEarly {
		return f.stdBody(body)
	}
	isReturn := func(n *lang.Node) bool { return n.Kind == lang.Return }
	last := len(body) - 1
	if last >= 0 && isReturn(body[last]) && !slices.ContainsFunc(body[:last], func(n *lang.Node) bool { return resolve.ContainsOwn(n, isReturn) }) {
		f.RefuseUnless(!f.statements(body[:last]))
		f.pass.cursor.statement, f.pass.cursor.exit = body[last], 0
		return f.returned(body[last])
	}
	before := f.pass.variables.mark()
	f.Scope(func(end *nest.Stmt) {
		f.end = end
		if !f.statements(body) {
			f.pass.guards.deoptimise(&Refusal{At: f.At(), Why: "the function may end without a value"})
		}
	})
	f.pass.variables.undo(before)
	return f.results.read(f, f.scope.Node.Text+" returns values of different kinds")
}

func (f *function) returned(n *lang.Node) emit.Operand {
	switch {
	case len(n.Kids) == 0:
		return emit.Operand{}
	case len(n.Kids) == 1 && n.Kids[0].IsSeveral():
		return emit.Operand{Parts: f.operands(n.Kids[0].Kids), Parenthesised: true}
	case len(n.Kids) == 1:
		return f.outcome(n.Kids[0])
	}
	return emit.Operand{Parts: f.operands(n.Kids)}
}

func (f *function) returnStatement(n *lang.Node) {
	if f.depth == 0 {
		f.Unsupported("a return from the function around the loop")
	}
	if f.isStd() && f.end == nil {
		f.returnFromStd(n)
		return
	}
	f.results.assign(f, "result", f.returned(n))
	for _, loop := range f.pass.cursor.loops {
		if loop.function == f {
			loop.serialise("it may return early")
		}
	}
	f.Break(f.end)
}
