package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/lang"
)

const (
	// fewestRepeats is the shortest loop that is worth a kernel of its own.
	fewestRepeats = 8
	// repeatAttempts lets the first iterations turn numbers into arrays, and widen types and shapes.
	repeatAttempts = 4
)

// repetition is a counted loop whose body does nothing but assign elementwise expressions that do
// not use the counter. Each iteration is then the same function of the carried arrays, which the
// device can apply many times in one kernel.
type repetition struct {
	*loop
	callees []func(*value.Frame) bool // whether a called name still means the built-in
}

// repetition gives nil for any other loop.
func (c *compiler) repetition(n *lang.Node, l *loop) *repetition {
	r, usage := &repetition{loop: l}, c.names.Loop(n)
	if len(l.carried) == 0 || usage.Reads.Has(n.Text) || usage.Writes.Has(n.Text) || slices.ContainsFunc(slices.Collect(usage.Calls.All()), usage.Writes.Has) {
		return nil
	}
	for _, statement := range n.Kids[1].Kids {
		if statement.Kind != lang.Assign || len(statement.Kids[0].Kids) != len(statement.Kids[1].Kids) {
			return nil
		}
		for i, target := range statement.Kids[0].Kids {
			if target.Kind != lang.Name || !r.admits(c, statement.Kids[1].Kids[i]) {
				return nil
			}
		}
	}
	return r
}

// admits reports whether an expression is elementwise.
func (r *repetition) admits(c *compiler, n *lang.Node) bool {
	operands := n.Kids
	switch n.Kind {
	case lang.Number, lang.Imaginary, lang.Bool, lang.Unary, lang.Name:
	case lang.Binary:
		if n.Text == "@" {
			return false
		}
	case lang.Call:
		name, b := n.Kids[0], c.in.context.Library.Find(n.Kids[0].Text)
		if operands = n.Kids[1:]; name.Kind != lang.Name || b == nil || !b.IsElementwise(len(operands)) {
			return false
		}
		callee := c.callee(name)
		r.callees = append(r.callees, func(f *value.Frame) bool { return callee(f).builtin == b })
	default:
		return false
	}
	return !slices.ContainsFunc(operands, func(operand *lang.Node) bool { return !r.admits(c, operand) })
}

// run does some or all of a loop's iterations, and says how many. The variables that are not carried
// lag behind after a launch, so nothing listens for Ctrl-C until another iteration has set them.
func (r *repetition) run(f *value.Frame, counts library.Ramp, counter *value.Value) (done int) {
	if counts.Count < fewestRepeats || slices.ContainsFunc(r.callees, func(intact func(*value.Frame) bool) bool { return !intact(f) }) {
		return 0
	}
	for misses := 0; done < counts.Count-1 && misses < repeatAttempts; {
		value.Store(counter, value.Number(counts.Element(done)))
		rounds := r.advance(f, counts.Count-1-done)
		if done += rounds; rounds == 1 {
			misses++
		}
	}
	if done == counts.Count-1 {
		value.Store(counter, value.Number(counts.Element(done)))
		r.body(f)
		done++
	}
	return done
}

// advance does at least one iteration, and at most so many.
func (r *repetition) advance(f *value.Frame, most int) int {
	g, carried := r.in.graph(), r.carriedArrays(f, nil)
	if len(carried) < len(r.carried) {
		r.body(f)
		return 1
	}
	defer g.ReleaseSince(g.Checkpoint())
	assign := func(arrays []*graph.Node) {
		for i, v := range r.carried {
			value.Store(v.cell(f), value.OfNode(arrays[i]))
		}
	}
	results, rounds, err := g.Repeat(carried, most, func(starts []*graph.Node) []*graph.Node {
		assign(starts)
		r.body(f)
		return r.carriedArrays(f, nil)
	})
	if r.at.Check(err); len(results) == len(carried) {
		assign(results)
	}
	return rounds
}
