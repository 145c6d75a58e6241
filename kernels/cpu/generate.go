package cpu

import (
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	slotBytes = 16
	opReturn  = 0xC3
)

// generator turns instructions into machine code. An instruction's destination never shares a register with another
// of its operands, so it may be written early.
type generator struct {
	assembler
	*flat
	intervals []interval
	holders   [32][]nest.Reg // of each general register and then each vector, in the order of their intervals
	cold      []func()       // code that goes after the rest, out of the loops' way
}

func generate(f *flat, intervals []interval) []byte {
	g := &generator{assembler: assembler{marks: map[int]int{}, jumps: map[int]int{}, labels: f.labels}, flat: f, intervals: intervals}
	g.listHolders()
	g.general(opLoad, fuelRegister, home(f.fuel))
	g.eachLive(0, func(r nest.Reg) {
		if g.registers[r].isLiveIn() {
			g.restore(r)
		}
	})
	end := g.assembler.label()
	for at := range f.code {
		g.instruction(at, &f.code[at], end)
	}
	g.assembler.mark(end)
	g.request(len(f.code)-1, 0)
	for _, write := range g.cold {
		write()
	}
	return g.finish()
}

// home is a register's slot in the frame.
func home(r nest.Reg) place {
	return place{memory: true, base: frameRegister, index: noIndex, offset: int32(r) * slotBytes}
}

// at is where a register's value is.
func (g *generator) at(r nest.Reg) place {
	if int(r) < len(g.intervals) && g.intervals[r].physical != spilled {
		return inRegister(g.intervals[r].physical)
	}
	return home(r)
}

// eachLive visits the registers that have a physical one at an instruction.
func (g *generator) eachLive(at int, visit func(nest.Reg)) {
	var live []nest.Reg
	for _, holders := range g.holders {
		i, found := slices.BinarySearchFunc(holders, at, func(r nest.Reg, at int) int { return g.intervals[r].last - at })
		if found || (i < len(holders) && g.intervals[holders[i]].first <= at) {
			live = append(live, holders[i])
		}
	}
	slices.Sort(live)
	for _, r := range live {
		visit(r)
	}
}

func (g *generator) listHolders() {
	for r, life := range g.intervals {
		if life.physical == spilled {
			continue
		}
		if !g.registers[r].isGeneral() {
			life.physical += len(g.holders) / 2
		}
		g.holders[life.physical] = append(g.holders[life.physical], nest.Reg(r))
	}
	for _, holders := range g.holders {
		slices.SortFunc(holders, func(a, b nest.Reg) int { return g.intervals[a].last - g.intervals[b].last })
	}
}

// fetch copies a value of the same type as like into a physical register, and put copies one out.
func (g *generator) fetch(like nest.Reg, number int, from place) {
	switch r := &g.registers[like]; {
	case from == inRegister(number):
	case r.isGeneral():
		g.general(opLoad, number, from)
	default:
		g.moveVector(r, false, number, from)
	}
}

func (g *generator) put(like nest.Reg, to place, number int) {
	switch r := &g.registers[like]; {
	case !to.memory:
		g.fetch(like, to.base, inRegister(number))
	case r.isGeneral():
		g.general(opStore, number, to)
	default:
		g.moveVector(r, true, number, to)
	}
}

func (g *generator) restore(r nest.Reg) { g.fetch(r, g.intervals[r].physical, home(r)) }

// held gives a register that has r's value: its own, or else the scratch one.
func (g *generator) held(r nest.Reg, scratch int) int {
	if p := g.at(r); !p.memory {
		return p.base
	}
	g.fetch(r, scratch, home(r))
	return scratch
}

// result has write compute a value in its own register, or else in a scratch one.
func (g *generator) result(r nest.Reg, write func(dst int)) {
	dst := scratch0
	if p := g.at(r); !p.memory {
		dst = p.base
	} else if g.registers[r].isGeneral() {
		dst = rax
	}
	write(dst)
	g.put(r, g.at(r), dst)
}

// request returns to Go with a number for slots.request. It saves the live registers first, and restores them when Go
// enters the code again.
func (g *generator) request(at int, number int) {
	g.eachLive(at, func(r nest.Reg) {
		if register := &g.registers[r]; (register.Depth > 0 || register.Role == nest.Variable) && (g.intervals[r].first < at || at == 0) {
			g.put(r, home(r), g.intervals[r].physical)
		}
	})
	g.general(opStore, fuelRegister, home(g.fuel))
	g.set(home(g.slots.request), int32(number))
	g.set(home(g.resume), 0)
	g.patch(len(g.text), len(g.text)+1)
	g.bytes(opReturn)
	g.general(opLoad, fuelRegister, home(g.fuel))
	g.eachLive(at, g.restore)
}

func (g *generator) instruction(at int, in *instruction, end int) {
	switch in.action {
	case apply:
		if g.registers[in.dst].isGeneral() && isComparison(in.code) {
			g.truthOf(in, apply)
		} else if in.typ <= ir.I64 && !in.wide {
			g.result(in.dst, func(dst int) { g.applyToInts(in, dst) })
		} else {
			g.result(in.dst, func(dst int) { g.applyToVectors(in, dst) })
		}
	case below:
		g.truthOf(in, below)
	case convert:
		g.result(in.dst, func(dst int) { g.convert(in, dst) })
	case move:
		if from := g.at(in.args[0]); !from.memory {
			g.put(in.dst, g.at(in.dst), from.base)
		} else {
			g.result(in.dst, func(dst int) { g.fetch(in.dst, dst, from) })
		}
	case address, load, loadLanes, store:
		g.memory(in)
	case splat:
		g.result(in.dst, func(dst int) { g.splat(in, dst) })
	case reduce:
		g.reduce(in)
	case mark:
		g.assembler.mark(in.label)
	case jump:
		g.jump(always, in.label)
	case branch:
		condition := g.test(in, in.test)
		if !in.sense {
			condition ^= 1
		}
		g.jump(condition, in.label)
	case leave:
		g.set(home(g.exit), int32(in.number))
		g.jump(always, end)
	case spend:
		g.general(opSub, fuelRegister, g.at(in.args[0]))
	case poll:
		empty, back := g.assembler.label(), g.assembler.label()
		g.immediate(subImmediate, inRegister(fuelRegister), int32(in.weight))
		g.jump(ifNegative, empty)
		g.assembler.mark(back)
		g.cold = append(g.cold, func() {
			g.assembler.mark(empty)
			g.request(at, -in.number)
			g.jump(always, back)
		})
	case recurse:
		g.recurse(at, in)
	case returnToCaller:
		g.returnToCaller()
	case callOut:
		g.request(at, in.number)
	}
}

// test sets the flags, and gives the condition under which it holds.
func (g *generator) test(in *instruction, kind action) int {
	switch {
	case kind == move:
		g.immediate(compareImmediate, g.at(in.args[0]), 0)
		return ifNotEqual
	case in.typ > ir.I64:
		return g.compareFloats(in)
	}
	g.general(opCompare, g.held(in.args[0], rax), g.at(in.args[1]))
	if kind == below {
		return ifBelow
	}
	return map[ops.Code]int{
		ops.Less: ifLess, ops.LessEqual: ifNotGreater, ops.Greater: ifGreater, ops.GreaterEqual: ifNotLess, ops.Equal: ifEqual, ops.NotEqual: ifNotEqual,
	}[in.code]
}

func (g *generator) truthOf(in *instruction, kind action) {
	g.result(in.dst, func(dst int) { g.setIf(g.test(in, kind), dst) })
}

func (g *generator) setIf(condition, dst int) {
	g.withREX(0x40, opSetIf|condition, 0, inRegister(rax))
	g.general(opLoadByte, dst, inRegister(rax))
}

// element is the memory at an index from an address. It may take RCX and RDX.
func (g *generator) element(t ir.Type, pointer, index nest.Reg) place {
	p := place{memory: true, base: g.held(pointer, rcx), index: g.held(index, rdx), scale: bits.TrailingZeros(uint(t.Size()))}
	if t == ir.C128 { // a scale goes up to 8
		g.general(opAddress, rdx, place{memory: true, base: p.index, index: p.index})
		p.index, p.scale = rdx, p.scale-1
	}
	return p
}

func (g *generator) memory(in *instruction) {
	p := g.element(in.typ, in.args[0], in.args[1])
	switch {
	case in.action == address:
		g.result(in.dst, func(dst int) { g.general(opAddress, dst, p) })
	case in.action == loadLanes:
		g.result(in.dst, func(dst int) { g.loadLanes(in, p, dst) })
	case in.action == load && in.typ == ir.Bool:
		g.result(in.dst, func(dst int) { g.general(opLoadByte, dst, p) })
	case in.action == load:
		g.result(in.dst, func(dst int) { g.fetch(in.dst, dst, p) })
	case in.typ == ir.Bool:
		g.withREX(0x40, opStoreByte, g.held(in.args[2], rax), p)
	case g.registers[in.args[2]].isGeneral():
		g.put(in.args[2], p, g.held(in.args[2], rax))
	default:
		g.put(in.args[2], p, g.held(in.args[2], scratch0))
	}
}
