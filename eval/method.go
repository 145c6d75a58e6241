package eval

import (
	"fmt"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/hint"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
)

// writesReceiver reports whether a node is a method call that stores its result in its receiver.
func (in *Interpreter) writesReceiver(n *lang.Node) bool { return in.context.Library.WritesReceiver(n) }

// method compiles a method call whose value is wanted.
func (c *compiler) method(n *lang.Node) expression {
	in, b := c.in, c.in.context.Library.Find(n.Text)
	if c.in.writesReceiver(n) {
		write := c.place(n)
		return func(f *value.Frame) value.Value {
			base := len(in.run.stack)
			p := write(f)
			x := in.fetch(&p)
			in.run.stack = in.run.stack[:base]
			return x
		}
	}
	c.noteMember(n)
	s, operands := c.callSite(n, n.Kids), c.operands(n.Kids)
	return func(f *value.Frame) value.Value {
		var result value.Value
		args := in.run.pushArguments(s, operands, f)
		if field := args[0].FunctionField(n.Text); field != nil {
			result = in.call(s, in.calleeOf(field), args[1:], in.device().Checkpoint())
		} else if b != nil && b.Op != nil { // a.copy(): values never share, so any is its own copy
			result = args[0]
		} else if b != nil && b.Method != builtin.NotMethod {
			result = in.callBuiltin(s, b, in.narrow(s, b, args))
		} else if args[0].Kind == value.TableKind && b == nil && fault.MemberHint(n.Text) == "" {
			s.Fail("%s", hint.NotCallable(args[0].Table().Column(s.Site, n.Text)))
		} else {
			s.Fail("%s", in.hints(c.module).NoMethod(s.Site, n.Kids[0].Text, n.Text))
		}
		in.run.pop(args)
		return result
	}
}

// narrow turns the arguments of v.sum(i, n) into those of sum(v[i:i+n]).
func (in *Interpreter) narrow(s *callSite, b *builtin.Builtin, args []value.Value) []value.Value {
	if b.Method != builtin.Reduces {
		return args
	}
	unnamed, own := len(args)-len(s.Keywords), b.Signature().Positional
	switch {
	case b.ReadsRange(unnamed):
		count := s.count(args[unnamed-1])
		part := in.flatRange(s, args[0], 0, args[unnamed-2], count)
		return append(append([]value.Value{part}, args[1:unnamed-2]...), args[unnamed:]...)
	case unnamed == own+1 && args[own].Kind == value.NumberKind && args[0].Kind == value.ArrayKind && args[0].Array().Rank() > 1:
		s.Fail("%[1]s takes an axis by its name; write %[2]s.%[1]s(axis=%[3]g)", b.Name, s.argumentName(0), args[own].Re)
	case unnamed > own:
		b.FailReading(s.Site, unnamed)
	}
	return args
}

// writingMethod compiles receiver.name(...), which changes the receiver and stands for it.
func (c *compiler) writingMethod(n *lang.Node) locator {
	in, s, b := c.in, c.callSite(n, n.Kids), c.in.context.Library.Find(n.Text)
	c.noteMember(n)
	locate := c.place(n.Kids[0])
	// The first slot is for the receiver's value, which is fetched only if the form reads it.
	operands := c.operands(append([]*lang.Node{nil}, n.Kids[1:]...))
	c.writes++
	return func(f *value.Frame) place {
		p := locate(f)
		if p.variable == nil {
			// Nothing owns a temporary, so it is owned here and then handed back.
			p.cell.Keep()
			defer func(cell *value.Value) { value.Hold(in.context.Device, *cell).Release() }(p.cell)
		}
		since := in.device().Checkpoint()
		args := in.run.pushArguments(s, operands, f)
		if field := p.peek().FunctionField(n.Text); field != nil && p.isWhole() { // a module may have its own add or sort
			result := in.call(s, in.calleeOf(field), args[1:], since).Settled()
			in.run.pop(args)
			return place{cell: &result, step: value.Part{At: s.Site}}
		}
		target, result := in.methodResult(s, b, p, args)
		if s.isTrapped && (!target.isWhole() || target.path != nil) {
			in.context.Trap.Use(result)
		}
		in.write(&target, result, since)
		in.run.pop(args)
		in.device().ReleaseSince(since) // or the next link of a chain would find readers, and copy
		return p
	}
}

// methodResult is the method rule. It picks a form by the number of arguments, and gives what is to be
// written, and where. args starts with a free slot for the receiver.
func (in *Interpreter) methodResult(s *callSite, b *builtin.Builtin, receiver place, args []value.Value) (place, value.Value) {
	k, given := len(b.Signature().Parameters), len(args)-1
	switch {
	case b.IsInPlace(given, len(s.Keywords)), b.AreOptions(args[1:]):
		if receiver.isWhole() || b.Op == nil {
			args[0] = in.fetch(&receiver)
			return receiver, in.callBuiltin(s, b, args).Settled()
		}
		args[0] = in.fetchDeferred(&receiver)
		return receiver, in.callBuiltin(s, b, args)
	case given == k && value.CountArrays(args[1:]) > 0:
		if v := receiver.variable; v != nil && receiver.cell.Kind == value.UndefinedKind && fault.IsArrayModule(v.name) {
			in.failUndefined(s.Site, v)
		}
		return receiver, in.applyRow(s, b, args[1:])
	case given > k && given == k-1+value.CountArrays(args[1:k])+2:
		return in.rangedResult(s, b, receiver, args, 0)
	case given > k+2 && given == k+value.CountArrays(args[1:k+1])+2:
		return in.rangedResult(s, b, receiver, args, 1)
	}
	if v := receiver.variable; v != nil && receiver.cell.Kind == value.UndefinedKind && fault.DottedHint(v.name, v.member, true) != "" {
		in.failUndefined(s.Site, v)
	}
	if receiver.cell.Kind == value.UndefinedKind {
		s.Fail("%s is not defined, and a method creates its receiver only from an array; the function is %s(...)", s.argumentName(0), b.Name)
	}
	b.FailForms(s.Site)
	return place{}, value.Value{}
}

// rangedResult does a ranged form, whose operands begin at args[first].
func (in *Interpreter) rangedResult(s *callSite, b *builtin.Builtin, receiver place, args []value.Value, first int) (place, value.Value) {
	end := first + len(b.Signature().Parameters)
	starts, start, count := args[end:len(args)-2], args[len(args)-2], s.count(args[len(args)-1])
	args[0] = in.fetch(&receiver)
	target := receiver.within(value.Part{At: s.Site, Run: &graph.Range{Start: s.rangeStart(args[0], 0, start, count), Count: count}})
	if first == 0 {
		args[0] = in.flatRange(s, args[0], 0, start, count)
	}
	for i := 1; i < end; i++ {
		if args[i].Primal().Kind == value.ArrayKind {
			args[i], starts = in.flatRange(s, args[i], i, starts[0], count), starts[1:]
		}
	}
	return target, in.applyRow(s, b, args[first:end])
}

// flatRange gives count elements of x in row-major order; x is the argument numbered argument.
func (in *Interpreter) flatRange(s *callSite, x value.Value, argument int, start value.Value, count int) value.Value {
	return in.tracer.Read(x, &value.Part{At: s.Site, Run: &graph.Range{Start: s.rangeStart(x, argument, start, count), Count: count}})
}

func (s *callSite) count(x value.Value) int {
	count := value.WholeNumber(s.Site, "the count", x)
	if count < 0 {
		s.Fail("the count of a range must not be negative, found %d", count)
	}
	return count
}

// rangeStart checks that count elements from start lie within x, which is the argument numbered argument.
func (s *callSite) rangeStart(x value.Value, argument int, start value.Value, count int) int {
	x = x.Primal()
	if x.Kind != value.ArrayKind {
		s.Fail("a range needs an array, and %s is %s", s.argumentName(argument), x.Describe())
	}
	first, length := value.WholeNumber(s.Site, "the start of a range", start), x.Array().Size()
	if first < 0 || first+count > length {
		s.Fail("the range %d to %d (start %d, count %d) is outside %s, which has length %d",
			first, first+count, first, count, s.argumentName(argument), length)
	}
	return first
}

func (s *callSite) argumentName(i int) string {
	n := s.nodes[min(i, len(s.nodes)-1)] // a spread may have made more arguments
	for i == 0 && n.Kind == lang.Method {
		n = n.Kids[0]
	}
	switch {
	case n.Kind == lang.Name:
		return n.Text
	case n.Kind == lang.Index && n.Kids[0].Kind == lang.Name:
		return "this part of " + n.Kids[0].Text
	case i == 0:
		return "the receiver"
	}
	return fmt.Sprintf("argument %d", i)
}
