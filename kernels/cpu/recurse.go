package cpu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
)

// This file runs a nest.Recursion. A call saves the caller's registers on the thread's own stack.

func compileRecurse(n *nest.Nest, s *nest.Stmt) step {
	f := n.Recursion
	return func(t *thread) *nest.Stmt {
		t.fuel -= int64(len(t.frame))
		if int64(len(t.stack)/len(t.frame)) >= t.frame.Int(n.Limit) || (t.fuel < 0 && t.interrupted()) {
			t.exit = f.Exit
			return n.Root
		}
		top := len(t.stack)
		t.stack = append(t.stack, t.frame...)
		for i, parameter := range f.Parameters {
			t.frame[parameter] = t.stack[top+int(s.Args[i])]
		}
		target := t.function(t)
		result := t.frame[f.Result]
		copy(t.frame, t.stack[top:])
		t.frame[s.Dst], t.stack = result, t.stack[:top]
		return target
	}
}

// function writes the body, which returns to a caller if it has one.
func (f *flat) function(body *nest.Stmt) {
	f.entry, f.ends[body] = f.label(), f.label()
	f.mark(f.entry)
	f.emit(instruction{action: poll, number: f.Recursion.Exit, weight: f.Root.Weight()})
	f.block(body.Body)
	f.mark(f.ends[body])
	f.emit(instruction{action: returnToCaller, args: []nest.Reg{f.Recursion.Result}})
}

// saved lists the registers whose values a call at that instruction must keep.
func (g *generator) saved(at int) (registers []nest.Reg) {
	for r, life := range g.intervals {
		if register := &g.registers[r]; life.weight > 0 && life.first < at && at < life.last && nest.Reg(r) != g.Recursion.Result &&
			(register.Depth > 0 || register.Role == nest.Variable) {
			registers = append(registers, nest.Reg(r))
		}
	}
	return registers
}

func (g *generator) copyValue(like nest.Reg, to, from place) {
	scratch := scratch0
	if g.registers[like].isGeneral() {
		scratch = rax
	}
	if from.memory {
		g.fetch(like, scratch, from)
		from = inRegister(scratch)
	}
	g.put(like, to, from.base)
}

// restoreLiveIns loads the inputs and constants that have a register at an instruction, since other code may have had it.
func (g *generator) restoreLiveIns(at int) {
	g.eachLive(at, func(r nest.Reg) {
		if g.registers[r].Depth == 0 && g.registers[r].Role != nest.Variable {
			g.restore(r)
		}
	})
}

// recurse puts the saved registers on the stack, then the arguments, then the place to return to.
func (g *generator) recurse(at int, in *instruction) {
	f, saved := g.Recursion, g.saved(at)
	slot := func(i int) place { return place{memory: true, base: rcx, index: noIndex, offset: int32(i) * slotBytes} }
	all := slices.Concat(saved, in.args)
	size := int32(len(all)+1) * slotBytes
	g.stackSlots = max(g.stackSlots, len(all)+1)

	g.immediate(subImmediate, home(g.Limit), 1)
	g.jump(ifNegative, g.exits[f.Exit])
	g.general(opLoad, rcx, home(g.top))
	for i, r := range all {
		g.copyValue(r, slot(i), g.at(r))
	}
	for i, parameter := range f.Parameters {
		g.copyValue(parameter, g.at(parameter), slot(len(saved)+i))
	}
	back := g.assembler.label()
	g.bytes(0x48, opAddress, 0x05) // RAX gets the address of a label
	g.int32(0)
	g.jumps[len(g.text)] = back
	g.general(opStore, rax, slot(len(all)))
	g.immediate(addImmediate, home(g.top), size)
	g.restoreLiveIns(slices.IndexFunc(g.code, func(in instruction) bool { return in.action == mark && in.label == g.entry }))
	g.jump(always, g.entry)

	g.assembler.mark(back)
	g.immediate(addImmediate, home(g.Limit), 1)
	g.immediate(subImmediate, home(g.top), size)
	g.general(opLoad, rcx, home(g.top))
	g.copyValue(in.dst, g.at(in.dst), g.at(f.Result))
	for i, r := range saved {
		g.copyValue(r, g.at(r), slot(i))
	}
	g.restoreLiveIns(at)
}

func (g *generator) returnToCaller() {
	const opIndirect, indirectJump = 0xFF, 4
	g.general(opLoad, rcx, home(g.top))
	g.general(opCompare, rcx, home(g.bottom))
	g.skip(ifEqual, func() {
		g.general(opIndirect, indirectJump, place{memory: true, base: rcx, index: noIndex, offset: -slotBytes})
	})
}
