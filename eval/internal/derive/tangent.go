package derive

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Tangent is a function that also computes derivatives in some directions. Its Outputs are the tangents of the first
// function's, one direction after another. Its Inputs are those of the first function, and then their tangents.
// What has no tangent has the zero Slot.
func (f *Function) Tangent(directions int, isCareful bool) *Function {
	return f.withTangents(newTangents(newCopier(f.Nest, f.Nest, f.Table), f, f.active(), directions, isCareful))
}

// Runnable gives the nest without the values that are there only for their derivatives.
func (f *Function) Runnable() *nest.Nest {
	if !slices.ContainsFunc(append(slices.Clip(f.Nest.Prologue), f.Nest.Root), func(s *nest.Stmt) bool { return contains(s, isGraft) }) {
		return f.Nest
	}
	t := newTangents(newCopier(f.Nest, f.Nest, f.Table), f, f.active(), 0, false)
	t.dropsGrafts = true
	return f.withTangents(t).Nest
}

func (f *Function) withTangents(t *tangents) *Function {
	c, result, directions := t.copier, *f, len(t.registers)
	result.Twins = map[int]int{}
	maps.Copy(result.Twins, f.Twins)
	for r, register := range f.Nest.Registers {
		for d := 0; d < directions && t.active.registers[r] && register.Role != nest.Value; d++ {
			t.registers[d][nest.Reg(r)] = t.twinRegister(register)
		}
	}
	for i, buffer := range f.Nest.Buffers {
		for d := 0; d < directions && t.active.buffers[i]; d++ {
			t.buffers[d][i] = c.Buffer(c.Nest.Buffers[i])
			twin := &c.Nest.Buffers[t.buffers[d][i]]
			// All of a buffer that is kept is looked at, to see whether it is finite.
			twin.Name, twin.Zeroed, result.Twins[t.buffers[d][i]] = "d"+buffer.Name, buffer.Kept && (!buffer.Shared || !f.Nest.Root.Parallel()), i
		}
	}
	c.each = t.statement
	c.block(append(slices.Clip(f.Nest.Prologue), f.Nest.Root))
	for _, r := range f.Nest.Requires {
		c.Require(c.reg(r.Holds), r.Exit)
	}
	c.Nest.Results, c.Nest.Speculative = t.withTwins(f.Nest.Results), f.Nest.Speculative
	result.Nest, result.Inputs, result.Outputs = c.finish(), slices.Concat(f.Inputs, t.slots(f.Inputs)), t.slots(f.Outputs)
	return &result
}

// tangents copies statements, and writes their tangents after them.
type tangents struct {
	*copier
	chain  chainRule
	active *Activity
	// By direction, the tangents of the source's registers and buffers. A value that lacks one has a structural zero.
	registers []map[nest.Reg]nest.Reg
	buffers   []map[int]int
}

func newTangents(c *copier, f *Function, active *Activity, directions int, isCareful bool) *tangents {
	t := &tangents{copier: c, chain: chainRule{c.Builder, f, active, isCareful}, active: active}
	for range directions {
		t.registers, t.buffers = append(t.registers, map[nest.Reg]nest.Reg{}), append(t.buffers, map[int]int{})
	}
	return t
}

func (t *tangents) twinRegister(of nest.Register) nest.Reg {
	if of.Role == nest.Input {
		return t.Input(of.Type, "d"+of.Name)
	}
	return t.Variable(of.Type, "d"+of.Name)
}

func (t *tangents) slots(of []Slot) (twins []Slot) {
	for d := range t.registers {
		for _, s := range of {
			twin := Slot{Reg: t.registers[d][s.Reg]}
			if s.IsBuffer && t.active.Has(s) {
				twin = InBuffer(t.buffers[d][s.Buffer])
			}
			twins = append(twins, twin)
		}
	}
	return twins
}

func (t *tangents) withTwins(variables []nest.Reg) []nest.Reg {
	all := slices.Clone(variables)
	for _, of := range t.registers {
		for _, r := range variables {
			if of[r] != 0 {
				all = append(all, of[r])
			}
		}
	}
	return all
}

func (t *tangents) statement(s *nest.Stmt) {
	t.plain(s)
	for _, out := range s.LiveOuts {
		t.copies[s].LiveOuts = append(t.copies[s].LiveOuts, nest.LiveOut{Flag: out.Flag, Vars: t.withTwins(out.Vars)})
	}
	for d := 0; d < len(t.registers) && t.active.touches(s); d++ {
		t.differentiate(s, t.registers[d], t.buffers[d][s.Buffer])
	}
}

func (t *tangents) differentiate(s *nest.Stmt, of map[nest.Reg]nest.Reg, buffer int) {
	orZero := func(r nest.Reg) nest.Reg { return cmp.Or(of[r], t.chain.zero(t.source.Type(r))) }
	switch {
	case s.Kind == nest.Store:
		t.Store(buffer, t.reg(s.Args[0]), orZero(s.Args[1]))
	case s.IsAtomic():
		t.Accumulate(ops.Add, buffer, t.reg(s.Args[0]), orZero(s.Args[1]), t.chain.zero(t.source.Type(s.Args[1])))
	case s.Kind == nest.Combine:
		t.Combine(ops.Add, of[s.Dst], orZero(s.Args[0]), t.chain.zero(t.source.Type(s.Dst)))
	case isSet(t.source, s):
		t.Set(of[s.Dst], orZero(s.Args[0]))
	case isGet(t.source, s):
		of[s.Dst] = t.Get(of[s.Args[0]])
	case s.Kind == nest.Load:
		of[s.Dst] = t.Load(buffer, t.reg(s.Args[0]))
	default:
		for _, i := range t.chain.f.differentiable(s) {
			if g := of[s.Args[i]]; g != 0 {
				of[s.Dst] = t.chain.sum(of[s.Dst], link{t.chain, s, i, t.reg, false}.times(g))
			}
		}
	}
}
