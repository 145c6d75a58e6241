package derive

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
)

// outline says where the statements of a normal nest stand.
type outline struct {
	*normal
	active *Activity
	// top is the loop of which each iteration goes forward and then backward: the main loop if it has items, else the root.
	top        *nest.Stmt
	definition []*nest.Stmt // of each Value
	parent     map[*nest.Stmt]*nest.Stmt
	// first and last number a statement and the last one inside it, in the order written.
	first, last map[*nest.Stmt]int
	writers     map[int][]*nest.Stmt // by buffer
}

func newOutline(n *normal) *outline {
	o := &outline{
		normal: n, active: n.active(), top: n.Nest.Root, definition: make([]*nest.Stmt, len(n.Nest.Registers)),
		parent: map[*nest.Stmt]*nest.Stmt{}, first: map[*nest.Stmt]int{}, last: map[*nest.Stmt]int{}, writers: map[int][]*nest.Stmt{},
	}
	if n.hasItems {
		o.top = n.main()
	}
	o.add(append(slices.Clip(n.Nest.Prologue), n.Nest.Root), nil)
	return o
}

func (o *outline) add(block []*nest.Stmt, parent *nest.Stmt) {
	for _, s := range block {
		o.parent[s], o.first[s] = parent, len(o.first)
		if o.Nest.Registers[s.Dst].Role == nest.Value {
			o.definition[s.Dst] = s
		}
		if writes(s) {
			o.writers[s.Buffer] = append(o.writers[s.Buffer], s)
		} else {
			o.add(slices.Concat(s.Body, s.Else), s)
		}
		o.last[s] = len(o.first) - 1
	}
}

// isWithin is true of a statement and itself.
func (o *outline) isWithin(s, outer *nest.Stmt) bool {
	return s != nil && o.first[outer] <= o.first[s] && o.first[s] <= o.last[outer]
}

// isAtHand reports whether the reverse sweep can use the forward sweep's own register, or has a counter of its own.
func (o *outline) isAtHand(r nest.Reg) bool {
	s := o.definition[r]
	return s == nil || s.Kind == nest.Loop || o.parent[s] == o.top || !o.isWithin(s, o.top)
}

// loopsAround lists those that contain a statement and lie strictly inside another, from the outermost.
func (o *outline) loopsAround(s, inside *nest.Stmt) (loops []*nest.Stmt) {
	for s = o.parent[s]; s != inside; s = o.parent[s] {
		if s.Kind == nest.Loop {
			loops = append(loops, s)
		}
	}
	slices.Reverse(loops)
	return loops
}

// isConditional reports whether a branch lies between a statement and a loop around it.
func (o *outline) isConditional(s, loop *nest.Stmt) bool {
	return s != loop && (s.Kind == nest.If || o.isConditional(o.parent[s], loop))
}

func (o *outline) isPerItem(buffer int) bool {
	return o.Nest.Buffers[buffer].Capacity != 0 && !o.Nest.Buffers[buffer].Shared
}
