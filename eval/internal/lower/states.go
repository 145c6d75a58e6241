package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file follows what is known of the variables through branches and loops. Each change goes on a trail, by which it
// can be undone, so that a branch costs time only for the variables that it touches.

// state is what is known of a variable at the statement under way.
type state struct {
	slot  *slot // nil if that is not certain
	known *emit.Operand
	form  *emit.Form // if it holds a list or a table of the loop's own making
}

// change is a variable with a state that it had.
type change struct {
	variable *variable
	state    state
}

func (vs *variables) setState(v *variable, next state) {
	if v.state != next {
		vs.trail, v.state = append(vs.trail, change{v, v.state}), next
	}
}

// mark gives a point that undo can go back to.
func (vs *variables) mark() int { return len(vs.trail) }

// undo gives the states that the variables which it has changed had until now.
func (vs *variables) undo(mark int) (undone map[*variable]state) {
	undone = make(map[*variable]state, len(vs.trail)-mark)
	for _, c := range slices.Backward(vs.trail[mark:]) {
		if _, isNoted := undone[c.variable]; !isNoted {
			undone[c.variable] = c.variable.state
		}
		c.variable.state = c.state
	}
	vs.trail = vs.trail[:mark]
	return undone
}

// branch lowers both ways of a condition. Each says whether it ends in a jump, and so does branch.
func (vs *variables) branch(holds nest.Reg, then, otherwise func() bool) (jumps bool) {
	ways := []func() bool{otherwise, then}
	if x, constant := vs.Constant(holds); constant {
		return ways[x[0]]()
	}
	start, conditional := vs.mark(), vs.cursor.conditional
	var ends []map[*variable]state
	way := func(lower func() bool) func() {
		return func() {
			vs.cursor.conditional = true
			jumps := lower()
			end := vs.undo(start)
			if !jumps {
				ends = append(ends, end)
			}
		}
	}
	vs.cursor.branches++
	vs.If(holds, way(then), way(otherwise))
	vs.cursor.branches--
	vs.cursor.conditional = conditional
	if len(ends) == 0 {
		return true
	}
	first, last := ends[0], ends[len(ends)-1]
	for v := range last {
		if _, isChanged := first[v]; !isChanged {
			first[v] = v.state
		}
	}
	for v, one := range first {
		other, isChanged := last[v]
		if !isChanged {
			other = v.state
		}
		vs.setState(v, vs.joined(v.state, one, other))
	}
	return false
}

// joined is what is known after a branch, from the state before it and those at the ends of its ways.
func (vs *variables) joined(before, one, other state) state {
	if (one.known != before.known || other.known != before.known) && !vs.isSameFixed(one.known, other.known) {
		one.known = nil
	}
	if one.slot != other.slot {
		one.slot = nil
	}
	if !one.form.Equal(other.form) {
		one.form = nil
	}
	return one
}
