// Package tangent differentiates a nest in forward mode. Beside each register and buffer that depends on the chosen
// inputs, the nest gets a tangent: the derivative of that value in the direction which the inputs' tangents give.
// The package sees only the nest and the table of operations.
package tangent

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Tangents has the tangent of each active register and buffer, which is one that depends on the chosen inputs.
type Tangents struct {
	Registers map[nest.Reg]nest.Reg
	Buffers   map[int]int
}

type transformer struct {
	*nest.Nest
	active    Tangents
	table     *ops.Table
	partials  map[*ops.Op][]partial
	constants map[nest.Register]nest.Reg
	// isLost is set once an active value has gone where no tangent can follow.
	isLost bool

	block []*nest.Stmt // under way
	depth int
}

// Add gives a nest its tangents. If it reports false, the nest has no derivative of this kind, and is of no more use.
func Add(n *nest.Nest, table *ops.Table, inputs []nest.Reg, buffers []int) (Tangents, bool) {
	t := &transformer{
		Nest: n, table: table, partials: map[*ops.Op][]partial{}, constants: map[nest.Register]nest.Reg{},
		active: Tangents{map[nest.Reg]nest.Reg{}, map[int]int{}},
	}
	for _, r := range inputs {
		t.activate(r)
	}
	for _, buffer := range buffers {
		t.activateBuffer(buffer)
	}
	for known := -1; known < t.active.count(); {
		known = t.active.count()
		for s := range nest.All(append(slices.Clip(n.Prologue), n.Root)...) {
			t.propagate(s)
		}
	}
	if t.isLost {
		return t.active, false
	}
	n.Prologue, n.Root.Body = t.transformed(n.Prologue), t.transformed(n.Root.Body)
	for _, r := range slices.Sorted(maps.Keys(t.active.Registers)) {
		if slices.Contains(n.Results, r) {
			n.Results = append(n.Results, t.active.Registers[r])
		}
	}
	n.Finish()
	return t.active, !t.isLost
}

func (t Tangents) count() int { return len(t.Registers) + len(t.Buffers) }

func (t *transformer) add(r nest.Register) nest.Reg {
	t.Registers = append(t.Registers, r)
	return nest.Reg(len(t.Registers) - 1)
}

func (t *transformer) activate(r nest.Reg) {
	if t.active.Registers[r] == 0 {
		t.active.Registers[r] = t.add(t.Registers[r])
		t.isLost = t.isLost || !t.Type(r).IsFloat()
	}
}

func (t *transformer) activateBuffer(i int) {
	if _, isActive := t.active.Buffers[i]; !isActive {
		b := t.Buffers[i]
		t.active.Buffers[i] = len(t.Buffers)
		t.Buffers = append(t.Buffers, nest.Buffer{Type: b.Type, Written: b.Written, Kept: b.Kept, IsTangent: true})
	}
}

func (t *transformer) isActive(r nest.Reg) bool { return t.active.Registers[r] != 0 }

func (t *transformer) propagate(s *nest.Stmt) {
	_, buffersActive := t.active.Buffers[s.Buffer]
	switch {
	case s.Kind == nest.Load && buffersActive:
		t.activate(s.Dst)
	case !slices.ContainsFunc(s.Args, t.isActive) || (s.Kind <= nest.Convert && t.Type(s.Dst) == ir.Bool):
	case s.Kind == nest.Store:
		t.activateBuffer(s.Buffer)
	case s.Kind == nest.Copy || s.Kind == nest.Convert || (s.Kind == nest.Combine && s.Op.Code() == ops.Add):
		t.activate(s.Dst)
	case s.Kind != nest.Apply || !t.Type(s.Dst).IsFloat():
		t.isLost = true
	default:
		for i, d := range t.partialsOf(s.Op) {
			if t.isActive(s.Args[i]) && !d.isZero() {
				t.activate(s.Dst)
			}
		}
	}
}

// transformed puts the tangent of a value after it, and that of a write before it, so that all reads still come first.
func (t *transformer) transformed(block []*nest.Stmt) (result []*nest.Stmt) {
	for _, s := range block {
		s.Body, s.Else = t.transformed(s.Body), t.transformed(s.Else)
		t.block, t.depth = nil, t.Registers[s.Dst].Depth
		t.differentiate(s)
		if s.Kind == nest.Store {
			result = append(append(result, t.block...), s)
		} else {
			result = append(append(result, s), t.block...)
		}
	}
	return result
}

func (t *transformer) differentiate(s *nest.Stmt) {
	twin := &nest.Stmt{Kind: s.Kind, Op: s.Op, Dst: t.active.Registers[s.Dst], Args: slices.Clone(s.Args)}
	buffer, buffersActive := t.active.Buffers[s.Buffer]
	switch {
	case s.Kind == nest.Store && buffersActive:
		twin.Buffer, twin.Args[1] = buffer, t.tangentOf(s.Args[1])
	case twin.Dst == 0:
		return
	case s.Kind == nest.Load:
		twin.Buffer = buffer
	case s.Kind == nest.Apply:
		t.active.Registers[s.Dst] = t.applied(s)
		return
	default:
		twin.Args[0] = t.tangentOf(s.Args[0])
		t.isLost = t.isLost || (s.Kind == nest.Combine && s.Op.Code() != ops.Add)
	}
	t.block = append(t.block, twin)
}

func (t *transformer) tangentOf(r nest.Reg) nest.Reg {
	if t.isActive(r) {
		return t.active.Registers[r]
	}
	return t.constant(t.Type(r), 0)
}

func (t *transformer) constant(typ ir.Type, x float64) nest.Reg {
	key := nest.Register{Type: typ, Role: nest.Constant, Value: ir.NewScalar(typ, complex(x, 0))}
	if t.constants[key] == 0 {
		t.constants[key] = t.add(key)
	}
	return t.constants[key]
}
