package lir

import (
	"math"
	"math/bits"
	"slices"
)

// Machine is what allocation needs to know of an instruction set.
type Machine struct {
	Words, Vectors uint32 // a bit for each register that it may use
	// AddsInPlace is set if MulAdd and MulSub on vectors can only overwrite their addend.
	AddsInPlace bool
}

// Spilled is the Physical of a register that stays at its home throughout.
const Spilled = -1

// allocator gives out physical registers by priority: first to the values with the most uses for the length of their interval.
type allocator struct {
	*Function
	Machine
	intervals []interval
	physical  []int8
	// taken has a bit for each word register, and above those for each vector register. Each instruction has two
	// entries: for when it reads, and for when it writes.
	taken    []uint64
	partners [][2]Reg          // registers with which each had best share its place
	preloads map[int32][]Instr // what goes before a LoopBegin
}

// spareRegisters are what preloading usually adds.
const spareRegisters = 32

// Allocate leaves the function as it is.
func (f *Function) Allocate(m Machine) *Allocation {
	own := *f
	own.Registers = append(make([]Register, 0, len(f.Registers)+spareRegisters), f.Registers...)
	if m.Words != 0 {
		own.Code = slices.Clone(f.Code)
	}
	a := &allocator{Function: &own, Machine: m, physical: slices.Repeat([]int8{Spilled}, len(f.Registers)+spareRegisters)[:len(f.Registers)]}
	var loops []*loop
	a.intervals, loops = f.liveness()
	if m.Words != 0 {
		a.taken, a.preloads = make([]uint64, 2*len(f.Code)), map[int32][]Instr{}
		a.findPartners()
		for _, r := range a.byPriority() {
			a.place(r)
		}
		for _, l := range loops {
			if l.innermost && f.StackBytes == 0 { // a recursive call comes back into the middle of a loop
				a.preload(l)
			}
		}
	}
	return a.finish()
}

func (a *allocator) findPartners() {
	a.partners = make([][2]Reg, len(a.Registers), cap(a.Registers))
	for at := range a.Code {
		in := &a.Code[at]
		source := in.Args[0]
		if in.Op == LoadLane || ((in.Op == MulAdd || in.Op == MulSub) && (a.AddsInPlace || !a.Registers[in.Args[2]].InPool())) {
			source = in.Args[2]
		} else if in.Op == Select {
			source = in.Args[3]
		}
		if in.Dst != 0 && a.Registers[source].IsWord == a.Registers[in.Dst].IsWord {
			a.partners[in.Dst][0], a.partners[source][1] = source, in.Dst
		}
	}
}

// byPriority leaves out constants, and arguments that no loop reads, since an operand in memory costs little.
func (a *allocator) byPriority() []Reg {
	hotBefore := make([]int32, len(a.Code)+1)
	for at := range a.Code {
		hotBefore[at+1] = hotBefore[at]
		if !a.Code[at].Cold {
			hotBefore[at+1]++
		}
	}
	keys := make([]uint64, 0, len(a.Registers))
	for r, life := range a.intervals {
		if register := &a.Registers[r]; life.weight > 0 && !register.InPool() && (register.Role < Constant || life.weight >= loopWeight) {
			density := life.weight / float32(math.Sqrt(float64(1+hotBefore[life.last]-hotBefore[life.first])))
			keys = append(keys, uint64(^math.Float32bits(density))<<32|uint64(r))
		}
	}
	return sorted(keys)
}

// sorted gives the registers that the lower halves of the keys name, in the order of the keys.
func sorted(keys []uint64) []Reg {
	slices.Sort(keys)
	order := make([]Reg, len(keys))
	for i, key := range keys {
		order[i] = Reg(uint32(key))
	}
	return order
}

// span gives a register's entries of taken. A result may have the register of an operand that is read for the last time.
func (a *allocator) span(r Reg) []uint64 {
	life := a.intervals[r]
	first, last, final := 2*life.first, 2*life.last, &a.Code[life.last]
	if a.Code[life.first].Dst == r {
		first++
	}
	if final.Dst == r || (a.AddsInPlace && (final.Op == MulAdd || final.Op == MulSub) && final.Lanes > 1 && final.Args[2] != r) {
		last++
	}
	return a.taken[first : last+1]
}

func (a *allocator) place(r Reg) {
	free, shift, span := uint64(a.Vectors)<<32, 32, a.span(r)
	if a.Registers[r].IsWord {
		free, shift = uint64(a.Words), 0
	}
	for _, busy := range span {
		free &^= busy
		if free == 0 {
			return
		}
	}
	chosen := free & -free
	for _, partner := range a.partners[r] {
		if at := a.physical[partner]; at != Spilled && free>>(int(at)+shift)&1 != 0 {
			chosen = 1 << (int(at) + shift)
			break
		}
	}
	a.physical[r] = int8(bits.TrailingZeros64(chosen) - shift)
	for i := range span {
		span[i] |= chosen
	}
}

// SmallWord bounds the constants that every instruction set has room for in an instruction.
const SmallWord = 1 << 12

// preload gives the registers that are still free in a loop to the spilled values that it only reads.
func (a *allocator) preload(l *loop) {
	body, reads := a.Code[l.begin:l.end], map[Reg]int{}
	var candidates []Reg
	for at := range body {
		in := &body[at]
		for i, arg := range in.Args {
			r := &a.Registers[arg]
			immediate := r.Role == Constant && ((r.IsWord && r.Bits+SmallWord < 2*SmallWord) || (in.Op >= Shl && in.Op <= Sar && i == 1))
			if arg == 0 || in.Cold || immediate || a.physical[arg] != Spilled || r.Role == Shared || a.intervals[arg].first >= l.begin {
				continue
			}
			if reads[arg] == 0 {
				candidates = append(candidates, arg)
			}
			reads[arg]++
		}
	}
	for at := range body {
		delete(reads, body[at].Dst)
	}
	slices.SortStableFunc(candidates, func(x, y Reg) int { return reads[y] - reads[x] })
	copies := map[Reg]Reg{}
	for _, r := range candidates {
		if reads[r] == 0 {
			break
		}
		old := a.Registers[r]
		own := a.NewRegister(Register{IsWord: old.IsWord, Bytes: max(old.Bytes, old.leastBytes())})
		a.intervals, a.physical, a.partners = append(a.intervals, interval{l.begin, l.end, 1}), append(a.physical, Spilled), append(a.partners, [2]Reg{})
		a.place(own)
		if a.physical[own] == Spilled {
			a.intervals[own].weight = 0
			continue
		}
		move := old.access(Move, 0, r, 0)
		move.Dst, copies[r] = own, own
		a.preloads[l.begin] = append(a.preloads[l.begin], move)
	}
	for at := range body {
		for i, arg := range body[at].Args {
			if own, is := copies[arg]; is && (body[at].Op < Shl || body[at].Op > Sar || i == 0) {
				body[at].Args[i] = own
			}
		}
	}
}
