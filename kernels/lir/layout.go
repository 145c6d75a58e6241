package lir

import (
	"encoding/binary"
	"slices"
)

// Alignment is that of a frame and of a pool: a line of the cache, and the widest register.
const Alignment = 64

// Allocation is a function that is ready to be encoded. Its Code has the cold instructions last, and saves and restores
// registers where Go takes over. Each register that needs a Home in the frame has one.
type Allocation struct {
	*Function
	Physical   []int8
	FrameBytes int
	// Pool has the constants, as far as they have been asked for.
	Pool   []byte
	pooled map[string]int32
	// SpillsVectors is set if a value that the code computes has found no vector register.
	SpillsVectors bool
}

// Constant gives the offset of some bytes in the pool, which is a multiple of their length.
func (a *Allocation) Constant(bytes []byte) int32 {
	offset, known := a.pooled[string(bytes)]
	if !known {
		a.Pool = append(a.Pool, make([]byte, -len(a.Pool)&(min(len(bytes), Alignment)-1))...)
		offset = int32(len(a.Pool))
		a.Pool, a.pooled[string(bytes)] = append(a.Pool, bytes...), offset
	}
	return offset
}

// Home gives a register's offset in the frame, or in the pool.
func (a *Allocation) Home(name Reg) int32 {
	r := &a.Registers[name]
	if r.InPool() && r.Home < 0 {
		bytes := make([]byte, 0, Alignment)
		for i := range uint64(r.Bytes / 8) {
			if r.Role == Constant {
				i = r.Bits
			}
			bytes = binary.LittleEndian.AppendUint64(bytes, i)
		}
		r.Home = a.Constant(bytes)
	}
	return r.Home
}

func (a *allocator) finish() *Allocation {
	result := &Allocation{Function: a.Function, Physical: a.physical, pooled: map[string]int32{}}
	needsHome := make([]bool, len(a.Registers))
	keys := make([]uint64, 0, len(a.intervals))
	for r, life := range a.intervals {
		register := &a.Registers[r]
		if register.InPool() {
			register.Home = -1
		} else if life.weight > 0 {
			keys, needsHome[r] = append(keys, uint64(life.first)<<32|uint64(r)), a.physical[r] == Spilled
			result.SpillsVectors = result.SpillsVectors || (needsHome[r] && !register.IsWord && register.Role < Constant)
		}
	}
	byStart := sorted(keys)
	a.Code = a.finalCode(byStart, needsHome)
	result.FrameBytes = a.assignHomes(byStart, needsHome)
	return result
}

// finalCode notes the registers that it saves as needing a home.
func (a *allocator) finalCode(byStart []Reg, needsHome []bool) []Instr {
	hot, cold := make([]Instr, 0, len(a.Code)+2*spareRegisters), []Instr(nil)
	var holders [64]Reg // the latest of each physical register
	for at := range int32(len(a.Code)) {
		in, code := &a.Code[at], &hot
		if in.Cold {
			code = &cold
		}
		for ; len(byStart) > 0 && a.intervals[byStart[0]].first <= at; byStart = byStart[1:] {
			if r := byStart[0]; a.physical[r] != Spilled && a.Registers[r].IsWord {
				holders[a.physical[r]] = r
			} else if a.physical[r] != Spilled {
				holders[32+a.physical[r]] = r
			}
		}
		eachLive := func(op Op, wanted func(Role) bool) {
			for _, r := range holders {
				if r != 0 && a.intervals[r].last >= at && wanted(a.Registers[r].Role) {
					*code, needsHome[r] = append(*code, Instr{Op: op, Args: [4]Reg{r}}), true
				}
			}
		}
		switch {
		case at == 0:
			eachLive(Restore, func(Role) bool { return true })
		case in.Op == Return || in.Op == Yield:
			eachLive(Save, func(role Role) bool { return role != Argument })
		case in.Op == LoopBegin:
			*code = append(*code, a.preloads[at]...)
		}
		*code = append(*code, *in)
		if in.Op == Yield {
			eachLive(Restore, func(Role) bool { return true })
		}
	}
	return append(hot, cold...)
}

// assignHomes lets registers of one size share a slot where their intervals do not meet. It gives the size of the frame.
func (a *allocator) assignHomes(byStart []Reg, needsHome []bool) int {
	// Looking at every slot would take long in a huge function, and the latest ones are the likeliest to be in the cache.
	const searched = 64
	size, slots := a.Reserved, map[int16][]Reg{}
	for _, r := range byStart {
		register := &a.Registers[r]
		if !needsHome[r] || register.Role >= Constant {
			continue
		}
		holders := slots[register.Bytes]
		holders = holders[max(len(holders)-searched, 0):]
		if i := slices.IndexFunc(holders, func(old Reg) bool { return a.intervals[old].last < a.intervals[r].first }); i >= 0 {
			register.Home, holders[i] = a.Registers[holders[i]].Home, r
			continue
		}
		size += -size & (min(int(register.Bytes), Alignment) - 1)
		register.Home, slots[register.Bytes] = int32(size), append(holders, r)
		size += int(register.Bytes)
	}
	return size + Alignment // an argument of one lane may be read as a whole register
}

// Code is a function in a processor's instructions. It is entered with the frame's address in a register, and returns
// the number of a Request, or Done.
type Code struct {
	Text    []byte
	Resumes []int // where it goes on after each Request
	// Instructions counts them, and Constants is where those start in the Text.
	Instructions, Constants int
	FrameBytes              int
}

// Done is what the code returns at its end.
const Done = -1
