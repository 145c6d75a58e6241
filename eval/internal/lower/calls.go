package lower

import (
	"fmt"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// activation is the loop's own frame, or one call that is written out in its place.
type activation struct {
	*callFacts
	caller   *activation
	depth    int
	scope    *resolve.Function
	names    *resolve.Names
	source   *lang.Source
	function *reference
	locals   []*variable
	borrowed []*variable // in the statement under way
	// A function that returns from several places leaves its results in variables, and goes to the end of a scope.
	results []*variable
	end     *nest.Stmt
}

// callFacts is what lasts of an activation from one pass to the next.
type callFacts struct {
	facts map[string]*facts
	calls map[*lang.Node]*callFacts
}

func (i *callFacts) factsOf(name string) *facts {
	if i.facts == nil {
		i.facts = map[string]*facts{}
	}
	if i.facts[name] == nil {
		i.facts[name] = &facts{}
	}
	return i.facts[name]
}

func (i *callFacts) called(at *lang.Node) *callFacts {
	if i.calls == nil {
		i.calls = map[*lang.Node]*callFacts{}
	}
	if i.calls[at] == nil {
		i.calls[at] = &callFacts{}
	}
	return i.calls[at]
}

// callee is a built-in, or else a function of the script.
type callee struct {
	builtin *library.Builtin
	operand
}

func (l *lowerer) calleeOf(x operand) callee {
	l.refuseUnless(x.other.Kind == value.FunctionKind)
	if fn := x.other.Function(); fn.Code == nil {
		return callee{builtin: l.Builtin(fn.Name)}
	}
	return callee{operand: x}
}

// callee finds the nearest variable of that name that is a function, else a built-in.
func (l *lowerer) callee(n *lang.Node) callee {
	if n.Kind != lang.Name {
		return l.calleeOf(l.operand(n))
	}
	for v := range l.visible(n.Text) {
		if known := l.states[v].known; v.reference == nil && known != nil && known.other.Kind == value.FunctionKind {
			return l.calleeOf(*known)
		} else if v.reference != nil && l.valueOf(v).Kind == value.FunctionKind {
			l.refuseUnless(!v.written)
			return l.calleeOf(l.outside(v))
		}
	}
	b := l.Builtin(n.Text)
	if b == nil {
		l.refuse("%s is not a function", n.Text)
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

func (l *lowerer) call(fn callee, n *lang.Node, arguments []*lang.Node) operand {
	if fn.builtin == nil {
		return l.inline(fn.operand, n, l.operands(arguments), keywordsOf(arguments))
	}
	if fn.builtin.Op == nil && l.lowering(fn.builtin.Name) == nil { // before its arguments, which may be refused too
		l.unsupported(fn.builtin.Name)
	}
	return l.callBuiltin(fn.builtin, l.operands(arguments), keywordsOf(arguments))
}

func (l *lowerer) readingMethod(n *lang.Node) operand {
	if l.writesReceiver(n) {
		return l.methodOfTemporary(n)
	}
	receiver, b := l.operand(n.Kids[0]), l.Builtin(n.Text)
	if receiver.other.Kind == value.TableKind {
		return l.call(l.calleeOf(l.field(receiver, n.Text)), n, n.Kids[1:])
	}
	l.refuseUnless(b != nil && b.Method != library.NotMethod)
	args, keywords := append([]operand{receiver}, l.operands(n.Kids[1:])...), keywordsOf(n.Kids[1:])
	if unnamed := len(args) - len(keywords); b.Method == library.Reduces && unnamed > b.Signature().Positional {
		l.refuseUnless(unnamed == 3 && b.Name != "quantile")
		args = slices.Replace(args, 0, 3, operand{array: l.flatRange(receiver, args[1], args[2])})
	}
	return l.callBuiltin(b, args, keywords)
}

// methodOfTemporary lowers the likes of a.copy().sqrt(), where nothing can see the receiver change.
func (l *lowerer) methodOfTemporary(n *lang.Node) operand {
	if kind := n.Kids[0].Kind; kind == lang.Name || kind == lang.Index || kind == lang.Field {
		l.unsupported("a method that writes, inside an expression,")
	}
	receiver := l.operand(n.Kids[0])
	result, ranged := l.methodResult(n, func() operand { return receiver })
	l.refuseUnless(ranged == nil)
	return result
}

// bind puts each argument in its parameter's place, and gives those that have none.
func (l *lowerer) bind(s *value.Signature, args []operand, keywords []string) (bound, rest []operand) {
	unnamed := len(args) - len(keywords)
	l.refuseUnless(unnamed <= s.Positional || s.Variadic)
	bound = make([]operand, len(s.Parameters))
	rest = args[copy(bound[:s.Positional], args[:unnamed]):unnamed]
	for k, name := range keywords {
		i := s.Index(name)
		l.refuseUnless(i >= 0 && bound[i].isNothing())
		bound[i] = args[unnamed+k]
	}
	for i, p := range s.Parameters {
		if bound[i].isNothing() {
			l.refuseUnless(p.Optional)
			bound[i] = l.constant(p.Fallback)
		}
	}
	return bound, rest
}

// inline writes out a call. A function can write no variable outside it, so a call that deoptimises has changed nothing,
// and the interpreter does its whole statement again.
func (l *lowerer) inline(fn operand, call *lang.Node, args []operand, keywords []string) operand {
	code := fn.other.Function().Code
	args, _ = l.bind(&code.Signature, args, keywords)
	for f := l.frame; f != nil; f = f.caller {
		if f.scope == code.Scope && code == l.recursive {
			return l.recurse(args)
		} else if f.scope == code.Scope && f.depth > 0 {
			l.unsupported("recursion")
		}
	}
	body := code.Scope.Node.Kids[1].Kids
	for i, x := range args {
		if x.array != nil && (len(body) > 1 || (len(body) == 1 && body[0].Kind != lang.Return)) && l.domain == nil && x.array.cost > 1 {
			args[i].array = l.stored(l.array(x))
		}
	}
	caller, site, borrowed := l.frame, l.site, l.borrowArguments(call, code.Scope, args)
	l.frame = &activation{
		callFacts: caller.called(call), caller: caller, depth: caller.depth + 1,
		scope: code.Scope, names: code.Scope.Names, source: code.Source, function: fn.reference,
	}
	loans := l.enterCall(args, borrowed)
	result := l.functionBody(body)
	for _, giveBack := range loans {
		giveBack()
	}
	for _, v := range l.frame.locals {
		delete(l.states, v)
	}
	l.frame, l.site = caller, site
	return result
}

func (l *lowerer) enterCall(args []operand, borrowed []*variable) (loans []func()) {
	f := l.frame
	for name := range f.scope.Locals.All() {
		v := &variable{name: name, frame: f}
		f.locals = append(f.locals, v)
		if f.scope.Writes.Has(name) || f.factsOf(name).partlyWritten {
			l.writable(v)
			if v.flagRead {
				l.Set(v.flag, l.Int(-1)) // it still has the slot from the call before
			}
		}
	}
	for i, x := range args {
		if x.isNothing() {
			x = l.operand(f.scope.Node.Kids[0].Kids[i])
		}
		v := f.locals[i]
		if borrowed[i] != nil {
			loans = append(loans, l.borrow(v, borrowed[i], x.array))
		} else if v.written {
			l.assign(v, x)()
		} else {
			l.states[v] = (state{known: &x})
			if x.number != nil {
				l.Label(x.number.value, v.name)
			}
		}
	}
	return loans
}

func (l *lowerer) functionBody(body []*lang.Node) operand {
	isReturn := func(n *lang.Node) bool { return n.Kind == lang.Return }
	last := len(body) - 1
	if last >= 0 && isReturn(body[last]) && !slices.ContainsFunc(body[:last], func(n *lang.Node) bool { return resolve.Contains(n, isReturn) }) {
		l.refuseUnless(!l.statements(body[:last]))
		l.site.statement, l.site.exit = body[last], 0
		return l.returned(body[last])
	}
	f := l.frame
	before := maps.Clone(l.states)
	l.Scope(func(end *nest.Stmt) {
		f.end = end
		if !l.statements(body) {
			l.deoptimise(&Refusal{At: l.at(), Why: "the function may end without a value"})
		}
	})
	l.states = before
	l.refuseUnless(len(f.results) > 0)
	var results []operand
	for _, v := range f.results {
		l.unify(v)
		if v.polymorphic {
			l.refuse("%s returns values of different kinds", f.scope.Node.Text)
		}
		results = append(results, l.contents(v, v.latest))
	}
	if len(results) == 1 {
		return results[0]
	}
	return operand{parts: results}
}

func (l *lowerer) returned(n *lang.Node) operand {
	switch len(n.Kids) {
	case 0:
		return operand{}
	case 1:
		return l.outcome(n.Kids[0])
	}
	return operand{parts: l.operands(n.Kids)}
}

func (l *lowerer) returnStatement(n *lang.Node) {
	f := l.frame
	if f.depth == 0 {
		l.unsupported("a return from the function around the loop")
	}
	x := l.returned(n)
	values := x.parts
	if values == nil {
		values = []operand{x}
	}
	l.refuseUnless(f.results == nil || len(f.results) == len(values))
	for i, x := range values {
		if i == len(f.results) {
			f.results = append(f.results, &variable{name: fmt.Sprint("result ", i+1), frame: f})
			l.writable(f.results[i])
		}
		l.assign(f.results[i], x)()
	}
	for _, loop := range l.loops {
		if loop.frame == f {
			loop.serialise("it may return early")
		}
	}
	l.Break(f.end)
}
