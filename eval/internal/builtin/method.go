package builtin

import (
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/lang"
)

// This file has what the number of a method's arguments says of its form.

// WritesReceiver reports whether a node is a method call that stores its result in its receiver.
func (l *Library) WritesReceiver(n *lang.Node) bool {
	return n.Kind == lang.Method && l.Find(n.Text).WritesReceiver(len(n.Kids)-1)
}

// IsInPlace reports whether a method that writes is v = name(v, ...), whatever its arguments hold. The keywords are among those given.
func (b *Builtin) IsInPlace(given, keywords int) bool {
	parameters := b.Signature().Parameters
	others := len(parameters) - 1
	return b.Method == InPlace || keywords > 0 || given == others || given < others && parameters[given+1].Optional
}

// MayHaveSourcesOrRange reports whether one of the other forms of an elementwise method takes so many arguments.
// The longest has each operand with its start, and then the start in the receiver and the count.
func (b *Builtin) MayHaveSourcesOrRange(given int) bool {
	operands := len(b.Signature().Parameters)
	return operands <= given && given <= 2*operands+2
}

// FailForms refuses the arguments of an elementwise method.
func (b *Builtin) FailForms(at fault.Site) {
	at.Fail("these arguments fit no form of %s: %s. Only an array operand has a start index, and sources must include an array",
		b.Name, strings.Join(MethodForms(b), ", "))
}

// ReadsRange reports whether a reduction's method ends with a start and a count. The receiver is among its unnamed arguments.
func (b *Builtin) ReadsRange(unnamed int) bool {
	s, required := b.Signature(), 0
	for required < s.Positional && !s.Parameters[required].Optional {
		required++
	}
	return unnamed == required+2 || unnamed == s.Positional+2
}

// FailReading refuses a reduction's method that has too many arguments, and no range.
func (b *Builtin) FailReading(at fault.Site, unnamed int) {
	hint := func() string { return fault.CountHint(b.Name, unnamed) }
	at.FailWithHint(hint, "v.%[1]s(...) reads all of v, and v.%[1]s(..., i, n) a range; found %s", b.Name, fault.Plural(unnamed-1, "argument"))
}
