package resolve

import (
	"maps"

	"github.com/clrepl/clrepl/lang"
)

// lostWrites finds writes to a function's parameters that nothing uses, as in fn act(v) { v.scale(2) }.
// Whoever wrote that expects the caller's array to change.
type lostWrites struct {
	inPlace func(*lang.Node) bool
	last    map[string]*lang.Node // for each parameter, the latest write that no use has followed
	uses    map[string]int        // of each parameter
}

func (f *Function) findLostWrites(inPlace func(*lang.Node) bool) {
	l := lostWrites{inPlace: inPlace, last: map[string]*lang.Node{}, uses: map[string]int{}}
	for _, p := range f.Node.Kids[0].Kids {
		l.uses[p.Text] = 0
	}
	l.visit(f.Node.Kids[1], "")
	for _, p := range f.Node.Kids[0].Kids {
		if write := l.last[p.Text]; write != nil && !f.Captures.Has(p.Text) {
			f.LostWrites = append(f.LostWrites, write)
		}
	}
}

// visit takes a read of the name that the statement writes for no use: v[1] = v[0] only feeds v itself.
func (l *lostWrites) visit(n *lang.Node, written string) {
	switch {
	case n == nil || n.Kind == lang.Function:
	case n.Kind == lang.Name && n.Text != written && l.isParameter(n.Text):
		l.uses[n.Text]++
		delete(l.last, n.Text)
	case n.Kind == lang.Block:
		for _, statement := range n.Kids {
			l.statement(statement)
		}
	default:
		for _, kid := range n.Kids {
			l.visit(kid, written)
		}
	}
}

func (l *lostWrites) statement(n *lang.Node) {
	var target *lang.Node
	switch {
	case n.Kind == lang.Assign && len(n.Kids[0].Kids) == 1:
		target = Variable(n.Kids[0].Kids[0], l.inPlace)
	case l.inPlace(n):
		target = Variable(n, l.inPlace)
	case n.Kind == lang.For || n.Kind == lang.While:
		before := maps.Clone(l.uses)
		l.visit(n, "")
		// The next iteration follows a write, so any use in the loop does.
		maps.DeleteFunc(l.last, func(name string, _ *lang.Node) bool { return l.uses[name] > before[name] })
		return
	}
	if target == nil {
		l.visit(n, "")
		return
	}
	l.visit(n, target.Text)
	if l.isParameter(target.Text) {
		l.last[target.Text] = target
	}
}

func (l *lostWrites) isParameter(name string) bool {
	_, found := l.uses[name]
	return found
}

// Variable gives the Name node of the variable that a target or a chain of in-place methods writes, or nil.
func Variable(n *lang.Node, inPlace func(*lang.Node) bool) *lang.Node {
	for IsPart(n) || inPlace(n) {
		n = n.Kids[0]
	}
	if n.Kind != lang.Name {
		return nil
	}
	return n
}
