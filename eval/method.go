package eval

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/lang"
)

// methodWrites reports whether a Method node stores its result in its receiver.
func (c *compiler) methodWrites(n *lang.Node) bool {
	b := c.in.library.find(n.Text)
	return b != nil && b.method >= inPlace
}

// rootName gives the variable that a target or receiver is, or is a part of, or else "".
func rootName(n *lang.Node) string {
	for n.Kind == lang.Index {
		n = n.Kids[0]
	}
	if n.Kind != lang.Name {
		return ""
	}
	return n.Text
}

// method compiles a method call whose value is wanted.
func (c *compiler) method(n *lang.Node) expression {
	in, b := c.in, c.in.library.find(n.Text)
	if c.methodWrites(n) {
		write := c.place(n)
		return func(f *frame) value {
			base := len(in.stack)
			p := write(f)
			x := in.fetch(&p)
			in.stack = in.stack[:base]
			return x
		}
	}
	s, operands := c.callSite(n, n.Kids), c.operands(n.Kids)
	return func(f *frame) value {
		if b == nil || b.method == notMethod {
			in.failMethod(s.site, n.Text)
		}
		args := in.push(operands, f)
		result := in.callBuiltin(s, b, s.narrow(b, args))
		in.pop(args)
		return result
	}
}

func (in *Interpreter) failMethod(at site, name string) {
	if x := in.globals[name]; in.library.find(name) != nil || x != nil && x.kind == functionKind {
		at.fail("%[1]s is not a method; call it as %[1]s(...)", name)
	}
	var methods []string
	for i := range in.library.rows {
		if b := &in.library.rows[i]; b.method != notMethod {
			methods = append(methods, b.spellings()...)
		}
	}
	at.fail("there is no method %s%s", name, suggest(name, methods))
}

// narrow turns the arguments of v.sum(i, n) into those of sum(v[i:i+n]).
func (s *callSite) narrow(b *builtin, args []value) []value {
	if b.method != reduces {
		return args
	}
	unnamed, own := len(args)-len(s.keywords), b.signature().positional
	required := 0
	for required < own && !b.signature().parameters[required].optional {
		required++
	}
	switch {
	case unnamed == required+2 || unnamed == own+2:
		count := s.count(args[unnamed-1])
		part := s.flatRange(args[0], 0, args[unnamed-2], count)
		return append(append([]value{part}, args[1:unnamed-2]...), args[unnamed:]...)
	case unnamed > own:
		s.fail("v.%[1]s(...) reads all of v, and v.%[1]s(..., i, n) a range; found %s", b.name, plural(unnamed-1, "argument"))
	}
	return args
}

// writingMethod compiles receiver.name(...), which changes the receiver and stands for it.
func (c *compiler) writingMethod(n *lang.Node) locator {
	in, s, b := c.in, c.callSite(n, n.Kids), c.in.library.find(n.Text)
	locate := c.place(n.Kids[0])
	// The first slot is for the receiver's value, which is fetched only if the form reads it.
	operands := c.operands(append([]*lang.Node{nil}, n.Kids[1:]...))
	c.writes++
	return func(f *frame) place {
		p := locate(f)
		if p.variable == nil {
			// Nothing owns a temporary, so it is owned here and then handed back.
			p.cell.keep()
			defer func(cell *value) { in.hold(*cell).release() }(p.cell)
		}
		since := in.graph().Checkpoint()
		args := in.push(operands, f)
		target, result := in.methodResult(s, b, p, args)
		in.write(&target, result, since)
		in.pop(args)
		in.graph().ReleaseSince(since) // or the next link of a chain would find readers, and copy
		return p
	}
}

// methodResult is the method rule. It picks a form by the number of arguments, and gives what is to be
// written, and where. args starts with a free slot for the receiver.
func (in *Interpreter) methodResult(s *callSite, b *builtin, receiver place, args []value) (place, value) {
	parameters := b.signature().parameters
	k, given := len(parameters), len(args)-1
	switch {
	case b.method == inPlace, len(s.keywords) > 0, given == k-1, given < k-1 && parameters[given+1].optional:
		args[0] = in.fetch(&receiver)
		return receiver, in.callBuiltin(s, b, args)
	case given == k && countArrays(args[1:]) > 0:
		return receiver, in.applyRow(s.site, b, args[1:])
	case given > k && given == k-1+countArrays(args[1:k])+2:
		return in.rangedResult(s, b, receiver, args, 0)
	case given > k+2 && given == k+countArrays(args[1:k+1])+2:
		return in.rangedResult(s, b, receiver, args, 1)
	}
	if receiver.cell.kind == undefinedKind {
		s.fail("%s is not defined, and a method creates its receiver only from an array; the function is %s(...)", s.argumentName(0), b.name)
	}
	s.fail("these arguments fit no form of %s: %s. Only an array operand has a start index, and sources must include an array",
		b.name, strings.Join(methodForms(b), ", "))
	return place{}, value{}
}

// rangedResult does a ranged form, whose operands begin at args[first].
func (in *Interpreter) rangedResult(s *callSite, b *builtin, receiver place, args []value, first int) (place, value) {
	end := first + len(b.signature().parameters)
	starts, start, count := args[end:len(args)-2], args[len(args)-2], s.count(args[len(args)-1])
	args[0] = in.fetch(&receiver)
	target := receiver.within(step{at: s.site, run: &graph.Range{Start: s.rangeStart(args[0], 0, start, count), Count: count}})
	if first == 0 {
		args[0] = s.flatRange(args[0], 0, start, count)
	}
	for i := 1; i < end; i++ {
		if args[i].kind == arrayKind {
			args[i], starts = s.flatRange(args[i], i, starts[0], count), starts[1:]
		}
	}
	return target, in.applyRow(s.site, b, args[first:end])
}

// flatRange gives count elements of x in row-major order; x is the argument numbered argument.
func (s *callSite) flatRange(x value, argument int, start value, count int) value {
	first := s.rangeStart(x, argument, start, count)
	flat, err := x.array().Reshape(x.array().Size())
	s.check(err)
	part, err := flat.Slice(gpu.Range{Start: first, Count: count, Step: 1})
	s.check(err)
	return arrayValue(part)
}

func countArrays(values []value) int {
	count := 0
	for _, x := range values {
		if x.kind == arrayKind {
			count++
		}
	}
	return count
}

func (s *callSite) count(x value) int {
	count := s.whole("the count", x)
	if count < 0 {
		s.fail("the count of a range must not be negative, found %d", count)
	}
	return count
}

// rangeStart checks that count elements from start lie within x, which is the argument numbered argument.
func (s *callSite) rangeStart(x value, argument int, start value, count int) int {
	if x.kind != arrayKind {
		s.fail("a range needs an array, and %s is %s", s.argumentName(argument), x.describe())
	}
	first, length := s.whole("the start of a range", start), x.array().Size()
	if first < 0 || first+count > length {
		s.fail("the range %d to %d (start %d, count %d) is outside %s, which has length %d",
			first, first+count, first, count, s.argumentName(argument), length)
	}
	return first
}

func (s *callSite) argumentName(i int) string {
	n := s.nodes[i]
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

// methodForms spells out the four forms of an elementwise function, for array operands.
func methodForms(b *builtin) []string {
	operands := b.signature().parameterNames()
	var forms []string
	for _, ranged := range []bool{false, true} {
		for _, listed := range [][]string{operands[1:], operands} {
			arguments := append([]string{}, listed...)
			if ranged {
				for _, operand := range listed {
					if operand != "s" { // by convention a number
						arguments = append(arguments, operand+"i")
					}
				}
				arguments = append(arguments, "i", "n")
			}
			forms = append(forms, fmt.Sprintf("v.%s(%s)", b.name, strings.Join(arguments, ", ")))
		}
	}
	return forms
}
