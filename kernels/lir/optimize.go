package lir

import "slices"

// Optimize comes once, before Allocate.
func (f *Function) Optimize() {
	f.fuseComparisons()
	f.dropDeadCode()
	f.forwardCopies()
	f.assignInPlace()
	f.expandPushes()
}

// endsBlock reports whether control may enter or leave at an instruction.
func (op Op) endsBlock() bool { return op >= Label }

func (f *Function) countReads() []int32 {
	reads := make([]int32, len(f.Registers))
	for at := range f.Code {
		for _, arg := range f.Code[at].Args {
			reads[arg]++
		}
	}
	return reads
}

// fuseComparisons has a Branch or a Select make its own comparison, so that the result needs no register.
func (f *Function) fuseComparisons() {
	reads, definition, blockStart := f.countReads(), make([]int32, len(f.Registers)), int32(0)
	for at := range f.Code {
		in := &f.Code[at]
		if (in.Op == Branch || in.Op == Select) && in.Cond == IsSet && definition[in.Args[0]] > blockStart {
			test := &f.Code[definition[in.Args[0]]]
			if test.Lanes == in.Lanes && test.Type.Size() == in.From.Size() && (test.From == Word || reads[test.Dst] == 1) {
				in.Cond, in.From, in.Args[0], in.Args[1] = test.Cond, test.From, test.Args[0], test.Args[1]
			}
		}
		switch in.Op {
		case Compare:
			definition[in.Dst] = int32(at)
		case Label:
			blockStart = int32(at)
		}
	}
}

func (f *Function) dropDeadCode() {
	reads, kept := f.countReads(), len(f.Code)
	for at := len(f.Code) - 1; at >= 0; at-- {
		in := &f.Code[at]
		if in.Op.OnlyComputes() && reads[in.Dst] == 0 && f.Registers[in.Dst].Role != Shared {
			for _, arg := range in.Args {
				reads[arg]--
			}
			continue
		}
		kept--
		f.Code[kept] = *in
	}
	f.Code = f.Code[kept:]
}

// nextAssignments gives, for each Move, the next instruction that may change the variable that it reads or writes.
func (f *Function) nextAssignments() (ofSource, ofDst []int32) {
	end := int32(len(f.Code))
	ofSource, ofDst = make([]int32, end), make([]int32, end)
	next, nextSignal := slices.Repeat([]int32{end}, len(f.Registers)), end
	change := func(r Reg) int32 {
		if f.Registers[r].Role == Shared || f.Registers[r].Global {
			return min(next[r], nextSignal)
		}
		return next[r]
	}
	for at := end - 1; at >= 0; at-- {
		in := &f.Code[at]
		if in.Op == Move {
			ofSource[at], ofDst[at] = change(in.Args[0]), change(in.Dst)
		} else if in.Op == Push || (in.Op == Yield && f.Requests[in.Imm].Work == nil) {
			nextSignal = at
		}
		next[in.Dst] = at
	}
	return ofSource, ofDst
}

// rewrite renames the operands of each instruction, and then drops it if visit says so. It is given the old position and the new.
func (f *Function) rewrite(names []Reg, visit func(in *Instr, at, to int32) (drop bool)) {
	kept := int32(0)
	for at := range int32(len(f.Code)) {
		in := &f.Code[at]
		for i, arg := range in.Args {
			if names[arg] != 0 {
				in.Args[i] = names[arg]
			}
		}
		if !visit(in, at, kept) {
			f.Code[kept] = *in
			kept++
		}
	}
	f.Code = f.Code[:kept]
}

// forwardCopies reads a variable in place of its copy, if it does not change while the copy is needed.
func (f *Function) forwardCopies() {
	intervals, _ := f.liveness()
	changes, _ := f.nextAssignments()
	names := make([]Reg, len(f.Registers))
	f.rewrite(names, func(in *Instr, at, _ int32) bool {
		if in.Op != Move || f.Registers[in.Dst].Role != Temporary || changes[at] < intervals[in.Dst].last {
			return false
		}
		names[in.Dst] = in.Args[0]
		return true
	})
}

// assignInPlace computes a variable's next value in the variable itself, if the old one is not needed in between.
func (f *Function) assignInPlace() {
	intervals, _ := f.liveness()
	_, changes := f.nextAssignments()
	names, definition, touched := make([]Reg, len(f.Registers)), make([]int32, len(f.Registers)), make([]int32, len(f.Registers))
	blockStart := int32(0)
	f.rewrite(names, func(in *Instr, at, to int32) bool {
		if value, variable := in.Args[0], in.Dst; in.Op == Move && f.Registers[variable].isMutable() && f.Registers[value].Role == Temporary {
			// Only this Move may have read the value so far, or the other readers would keep its old name.
			from := definition[value]
			if from > blockStart && touched[variable] <= from && touched[value] == from && changes[at] >= intervals[value].last &&
				f.Registers[value].Bytes == max(f.Registers[variable].Bytes, f.Registers[value].leastBytes()) {
				f.Code[from].Dst, names[value], touched[variable] = variable, variable, to
				return true
			}
		}
		if in.Op.endsBlock() {
			blockStart = to
		}
		definition[in.Dst], touched[in.Dst] = to, to
		for _, arg := range in.Args {
			touched[arg] = to
		}
		return false
	})
}

// LeastVector is the bytes of the smallest vector register.
const LeastVector = 16

func (r *Register) leastBytes() int16 {
	if r.IsWord {
		return 0
	}
	return LeastVector
}

// expandPushes turns each Push and Pop into stores and loads. What is set before the outermost loop and only read
// inside it keeps its place, and needs neither.
func (f *Function) expandPushes() {
	if !slices.ContainsFunc(f.Code, func(in Instr) bool { return in.Op == Push }) {
		return
	}
	intervals, loops := f.liveness()
	var code []Instr
	var saved []Instr
	var size int64
	for at, in := range f.Code {
		stack := in.Args[0]
		switch in.Op {
		case Push:
			pop := int32(at + slices.IndexFunc(f.Code[at:], func(in Instr) bool { return in.Op == Pop }))
			saved, size = nil, 0
			for r, life := range intervals {
				if register := &f.Registers[r]; life.weight > 0 && life.first < int32(at) && life.last > pop && !register.Global &&
					(register.isMutable() || life.first > loops[0].begin) {
					saved = append(saved, register.access(Store, Reg(r), stack, size))
					size += max(int64(register.Bytes), 8)
				}
			}
			f.StackBytes = max(f.StackBytes, int(size), 1)
			code = append(append(code, saved...), Instr{Op: Address, Lanes: 1, Dst: stack, Args: [4]Reg{stack}, Imm: size})
		case Pop:
			code = append(code, Instr{Op: Address, Lanes: 1, Dst: stack, Args: [4]Reg{stack}, Imm: -size})
			for _, store := range saved {
				store.Op, store.Dst, store.Args[2] = Load, store.Args[2], 0
				code = append(code, store)
			}
		default:
			code = append(code, in)
		}
	}
	f.Code = code
}

// access moves the whole of a register to or from memory.
func (r *Register) access(op Op, name, base Reg, offset int64) Instr {
	in := Instr{Op: op, Lanes: 1, Args: [4]Reg{base, 0, name}, Imm: offset}
	if !r.IsWord {
		in.Type, in.Lanes = F32, uint16(int(r.Bytes)/F32.Size())
	}
	return in
}
