package lower

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file inlines the functions of std. To the script, a call of one is a single operation: it is part of the statement
// that makes it, and that is what a guard or a refusal names.
//
// Such a function writes nothing outside itself, and most of its conditions are on ranks, types and options, which are
// known here. So its variables stay expressions where they can, and it costs no more than the same code in one statement.

// stdCall is the outermost call of a function of std that is under way.
type stdCall struct {
	*facts
	node         *lang.Node
	caller       *function
	branches     int  // around it
	hasRarePaths bool // that are being lowered
}

// isStd reports whether the frame is that of an inlined function of std.
func (f *function) isStd() bool { return f.depth > 0 && f.module.IsStd() }

func (f *function) trustsIndices() bool {
	b := f.pass.world.Context.Library.Named(f.scope.Node.Text)
	return b != nil && b.Written != nil && b.Written.TrustsIndices
}

func (f *function) callWritten(b *builtin.Builtin, args []emit.Operand, keywords []string) emit.Operand {
	call := f.Node
	if f.pass.cursor.std == nil {
		defer f.beginStdCall(call, b.Name)()
	}
	for i, x := range args {
		if x.Array != nil && (i > 0 || !b.Masks) {
			args[i].Array = f.pass.arrays.Compact(x)
		}
	}
	bound := f.pass.builtins.Arguments(b, args, keywords)
	for _, r := range b.Requirements() {
		if x := bound.Values[r.Parameter]; !x.IsNothing() {
			if r.Kind.TakesVector() {
				x = f.asVector(x, false)
			}
			bound.Values[r.Parameter] = f.pass.builtins.Meet(r.Kind, x)
		}
	}
	if b.TakesOnly(builtin.Each) && slices.ContainsFunc(bound.Values, emit.Operand.IsArray) {
		return f.callOnEachElement(b, bound.Values)
	}
	fn := f.pass.world.Context.Library.FunctionOf(b)
	if fn.Code.Variadic {
		bound.Values = append(bound.Values, emit.List(bound.Rest))
	}
	x := f.inlineBound(emit.Operand{Other: value.OfFunction(fn)}, call, bound.Values)
	if n := f.pass.cursor.statement; b.Written.MayGiveFirst && (n.Kind != lang.Assign || n.Kids[1].Kids[0] != call || len(n.Kids[0].Kids) != len(x.Parts)) {
		return x.Parts[0]
	}
	return x
}

// callOnEachElement applies a function of numbers to arrays, by a loop that is written in std.
func (f *function) callOnEachElement(b *builtin.Builtin, args []emit.Operand) emit.Operand {
	fn, draws := emit.Operand{Other: value.OfFunction(&value.Function{Name: b.Name})}, f.pass.streams.sites
	given := slices.DeleteFunc(slices.Clone(args), emit.Operand.IsNothing)
	result := f.callWritten(f.pass.world.Context.Library.Named("_for_each_element"), slices.Insert(given, 0, fn), nil)
	if f.pass.streams.sites > draws && !f.InKernel { // map gives each element a stream of its own, and so other numbers
		f.Unsupported("an array of draws by rejection")
	}
	return result
}

// beginStdCall gives what must be deferred until the call ends.
func (f *function) beginStdCall(node *lang.Node, name string) (end func()) {
	at, conditional := f.pass.cursor, f.pass.cursor.conditional
	call := &stdCall{facts: f.called(node).factsOf("the call"), node: node, caller: f, branches: at.branches}
	at.std, f.Inside = call, &emit.StdCall{At: f.At(), Name: name}
	return func() {
		at.std, f.Inside, at.conditional = nil, nil, conditional
		thrown := recover()
		if why, isRefusal := thrown.(*Refusal); isRefusal && !why.IsEarly && call.hasRarePaths && !f.pass.known.again {
			f.pass.known.learn(&call.speculates)
		}
		if thrown != nil {
			panic(thrown)
		}
	}
}

// caller is the code around a call, as a primitive's loop form sees it.
type caller struct {
	*streams
	at *cursor
}

func (c caller) CallFunction(fn emit.Operand, args []emit.Operand) emit.Operand {
	f := c.at.function
	if callee := f.pass.outer.calleeOf(fn); callee.builtin != nil {
		return f.callBuiltin(callee.builtin, args, nil)
	}
	return f.inline(fn, f.Node, args, nil)
}

func (c caller) CallSmallForm(name string, args ...emit.Operand) emit.Operand {
	at, f := c.at, c.at.function
	b := f.pass.world.Context.Library.Named(name)
	if at.smallForm != nil {
		return f.callWritten(b, args, nil)
	}
	call, primitive := f.Node, strings.TrimPrefix(name, "_small_")
	if at.std != nil {
		call = at.std.node
	} else {
		defer f.beginStdCall(call, primitive)()
	}
	if f.pass.root.Unsuited[call] {
		f.Unsupported(primitive)
	}
	if !f.pass.root.IsHot {
		panic(&Refusal{At: f.At(), Why: "it is too short to repay compiling " + f.Inside.Name, IsEarly: true})
	}
	if slices.Contains([]string{"qr", "eigh", "svd", "distinct"}, primitive) { // their steps leave out what is zero or equal
		f.HasNoDerivative(0, "there is no derivative through "+f.Inside.Name+" inside a map or a parallel for")
	}
	at.smallForm, at.exit = call, 0
	x := f.callWritten(b, args, nil)
	at.smallForm, at.exit = nil, 0
	return x
}

func (c caller) Speculates() bool {
	call := c.at.std
	if !c.Conservative() || (call != nil && call.speculates) {
		return true
	}
	if call != nil {
		call.hasRarePaths = true
	}
	return false
}

// stdBody lowers the body of a function that returns in one place, once the conditions that are known have been taken.
func (f *function) stdBody(body []*lang.Node) emit.Operand {
	f.entry = f.Here()
	if !f.statements(body) {
		return emit.Operand{}
	}
	f.RefuseUnless(f.result != nil)
	return *f.result
}

func (f *function) returnFromStd(n *lang.Node) {
	if f.Here() != f.entry {
		f.factsOf("the call").returnsEarly = true
		panic(restart{within: f})
	}
	f.result = new(f.returned(n))
}

// staysExpression reports whether a variable can be given a value without storing it. A read that then finds no
// expression, after a branch or in a loop, starts again with a slot.
func (vs *variables) staysExpression(v *variable, x emit.Operand) bool {
	// In a loop a slot costs a number nothing. An array that has one must keep it, as that is what is read after the loop.
	hasSlot := x.Number != nil || (v.latest != nil && v.function.isStd())
	if hasSlot && len(vs.cursor.loops) > 0 && vs.cursor.innermost().function == v.function {
		return false
	}
	if !v.function.isStd() {
		return vs.staysSelection(v, x)
	}
	return !v.needsSlot && !v.partlyWritten && slices.Contains(v.function.locals, v) &&
		x.Parts == nil && !x.IsNothing() && !readsSlotAt(x, v.function.depth)
}

func requireSlots(variables ...*variable) {
	var owner *function
	for _, v := range variables {
		if v.wasExpression {
			v.needsSlot, owner = true, v.function
		}
	}
	if owner != nil {
		panic(restart{within: owner})
	}
}

// readsSlotAt reports whether a value reads an array that a call at some depth may yet write over.
func readsSlotAt(x emit.Operand, depth int) bool {
	if x.Record != nil {
		return slices.ContainsFunc(x.Record.Items, func(item emit.Operand) bool { return readsSlotAt(item, depth) })
	}
	return x.Array != nil && slices.ContainsFunc(slices.Concat(x.Array.Aligned, x.Array.Moved), func(read *emit.Array) bool {
		return read.View.Buffer.Changes && read.View.Buffer.Depth == depth
	})
}

// knownTurns gives the items of a for loop of std, if it is short enough to be written out.
func (f *function) knownTurns(loop *lang.Node) (items []emit.Operand, known bool) {
	switch source := loop.Kids[0]; {
	case !f.isStd() || loop.Kind != lang.For || resolve.IsParallel(loop) || resolve.ContainsOwn(loop, isLoopJump) || resolve.ContainsOwn(loop, WritesElements):
		return nil, false
	case f.callsRange(source):
		r := f.wholeRamp(source)
		return f.writtenOut(r.Count, func(index nest.Reg) emit.Operand { return f.pass.builtins.Integer(f.pass.builtins.Element(r, index)) }, MostUnrolled)
	}
	sequence := f.sequence(loop.Kids[0])
	if !sequence.Is(value.ListKind) || readsSlotAt(sequence, f.depth) {
		return nil, false
	}
	return sequence.Record.Items, true
}

// WritesElements reports whether a statement assigns to a part of a variable.
func WritesElements(n *lang.Node) bool {
	return n.Kind == lang.Assign && slices.ContainsFunc(n.Kids[0].Kids, resolve.IsPart)
}

// guardAgainst lowers if fails { error(...) } in std as a guard. It reports false for any other branch.
func (f *function) guardAgainst(fails nest.Reg, block *lang.Node) bool {
	if !f.isStd() || len(block.Kids) != 1 || !f.callsBuiltin(block.Kids[0], "error") {
		return false
	}
	f.RefuseUnless(fails != f.Bool(true))
	if f.InKernel && fails != f.Bool(false) {
		message := f.message(block.Kids[0].Kids[1])
		f.OnFailure(message.Format, message.Values...)
	}
	f.Guard(f.Op(ops.Not, fails))
	return true
}
