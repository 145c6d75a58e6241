package eval

import (
	"slices"

	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ops"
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
	counter  string
	assigned []string
	called   []string
	callees  []func(*frame) bool // whether a called name still means the built-in
}

// repetition gives nil for any other loop.
func (c *compiler) repetition(n *lang.Node, l *loop) *repetition {
	r := &repetition{loop: l, counter: n.Text}
	for _, statement := range n.Kids[1].Kids {
		if statement.Kind != lang.Assign || len(statement.Kids[0].Kids) != len(statement.Kids[1].Kids) {
			return nil
		}
		for i, target := range statement.Kids[0].Kids {
			if target.Kind != lang.Name || target.Text == r.counter || !r.admits(c, statement.Kids[1].Kids[i]) {
				return nil
			}
			r.assigned = append(r.assigned, target.Text)
		}
	}
	if len(l.carried) == 0 || slices.ContainsFunc(r.called, func(name string) bool { return slices.Contains(r.assigned, name) }) {
		return nil
	}
	return r
}

// admits reports whether an expression is elementwise and leaves the counter alone.
func (r *repetition) admits(c *compiler, n *lang.Node) bool {
	operands := n.Kids
	switch n.Kind {
	case lang.Number, lang.Imaginary, lang.Bool, lang.Unary:
	case lang.Name:
		return n.Text != r.counter
	case lang.Binary:
		if n.Text == "@" {
			return false
		}
	case lang.Call:
		name, b := n.Kids[0], c.in.library.find(n.Kids[0].Text)
		if operands = n.Kids[1:]; name.Kind != lang.Name || b == nil || !b.isElementwise(len(operands)) {
			return false
		}
		callee := c.callee(name)
		r.called, r.callees = append(r.called, name.Text), append(r.callees, func(f *frame) bool { return callee(f).builtin == b })
	default:
		return false
	}
	return !slices.ContainsFunc(operands, func(operand *lang.Node) bool { return !r.admits(c, operand) })
}

func (b *builtin) isElementwise(arguments int) bool {
	return b.op != nil || b.converts || (b.pairwise != ops.None && arguments == 2)
}

// run does some or all of a loop's iterations, and says how many. The variables that are not carried
// lag behind after a launch, so nothing listens for Ctrl-C until another iteration has set them.
func (r *repetition) run(f *frame, counts ramp, counter *value) (done int) {
	if counts.count < fewestRepeats || slices.ContainsFunc(r.callees, func(intact func(*frame) bool) bool { return !intact(f) }) {
		return 0
	}
	for misses := 0; done < counts.count-1 && misses < repeatAttempts; {
		store(counter, number(counts.element(done)))
		rounds := r.advance(f, counts.count-1-done)
		if done += rounds; rounds == 1 {
			misses++
		}
	}
	if done == counts.count-1 {
		store(counter, number(counts.element(done)))
		r.body(f)
		done++
	}
	return done
}

// advance does at least one iteration, and at most so many.
func (r *repetition) advance(f *frame, most int) int {
	g, carried := r.in.graph(), r.carriedArrays(f, nil)
	if len(carried) < len(r.carried) {
		r.body(f)
		return 1
	}
	defer g.ReleaseSince(g.Checkpoint())
	assign := func(arrays []*graph.Node) {
		for i, v := range r.carried {
			store(v.cell(f), nodeValue(arrays[i]))
		}
	}
	results, rounds, err := g.Repeat(carried, most, func(starts []*graph.Node) []*graph.Node {
		assign(starts)
		r.body(f)
		return r.carriedArrays(f, nil)
	})
	if r.at.check(err); len(results) == len(carried) {
		assign(results)
	}
	return rounds
}
