package cpu

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// lanes is the elements in a vector register, whatever their type.
const lanes = 4

// action is what an instruction does.
type action uint8

// Those up to reduce only compute dst.
const (
	apply     action = iota
	convert          // from typ
	below            // as in package nest
	move             // a copy
	address          // args[0] plus args[1] elements
	load             // from the address args[0], at the element args[1]
	loadLanes        // the same, with args[2] elements from one lane to the next
	splat            // a number into every lane
	reduce           // the lanes into a number, by code
	store            // args[2], like load
	mark             // the label
	jump             // to the label
	branch           // to the label, if test on args gives sense
	leave            // by the exit that number gives
	spend            // takes args[0] from the fuel
	poll             // takes weight from the fuel, and returns to Go if that is used up
	callOut          // has Go run the step with that number
	recurse          // as in package nest
	returnToCaller
)

// instruction is one step of a nest without structure, on any number of registers.
type instruction struct {
	action action
	test   action // of a branch: apply, below, or move for a bool as it is
	code   ops.Code
	typ    ir.Type
	wide   bool
	dst    nest.Reg
	args   []nest.Reg
	label  int
	sense  bool
	number int
	weight int64
	depth  int // of loops
}

type register struct {
	nest.Register
	wide bool // it holds lanes, and takes this slot of the frame and the next
}

// flat is a nest as a list of instructions.
type flat struct {
	*nest.Nest
	slots
	registers         []register
	code              []instruction
	callOuts          []step
	labels            int
	depth             int
	entry, stackSlots int // of a recursion: its label, and what a call puts on the stack at most
	ends              map[*nest.Stmt]int
	exits             map[int]int // the label of each
	constants         map[register]nest.Reg
	// pointers has, for a load or a store in the loop under way, the address and the index that stand for its position.
	pointers map[*nest.Stmt][2]nest.Reg
}

func flatten(n *nest.Nest) *flat {
	f := &flat{Nest: n, ends: map[*nest.Stmt]int{}, exits: map[int]int{}, constants: map[register]nest.Reg{}, pointers: map[*nest.Stmt][2]nest.Reg{}}
	for _, r := range n.Registers {
		f.registers = append(f.registers, register{Register: r})
	}
	input := func() nest.Reg { return f.add(register{Register: nest.Register{Type: ir.I64, Role: nest.Input}}) }
	f.slots = slots{request: input(), exit: input(), resume: input(), fuel: input(), worker: input(), top: input(), bottom: input()}
	for range n.Buffers {
		f.buffers = append(f.buffers, input())
	}
	f.statement(n.Root)
	f.emit(instruction{action: leave, number: nest.Finished})
	for _, exit := range slices.Sorted(maps.Keys(f.exits)) {
		f.mark(f.exits[exit])
		f.emit(instruction{action: leave, number: exit})
	}
	f.peephole()
	return f
}

func (f *flat) add(r register) nest.Reg {
	f.registers = append(f.registers, r)
	if r.wide {
		f.registers = append(f.registers, r)
		return nest.Reg(len(f.registers) - 2)
	}
	return nest.Reg(len(f.registers) - 1)
}

func (f *flat) temporary(t ir.Type, wide bool) nest.Reg {
	return f.add(register{nest.Register{Type: t, Depth: 1}, wide})
}

// constant repeats a pattern of 16 bytes, if it is wide.
func (f *flat) constant(t ir.Type, wide bool, x ir.Scalar) nest.Reg {
	key := register{nest.Register{Type: t, Role: nest.Constant, Value: x}, wide}
	if f.constants[key] == 0 {
		f.constants[key] = f.add(key)
	}
	return f.constants[key]
}

func (f *flat) integer(x int64) nest.Reg { return f.constant(ir.I64, false, ir.Scalar{uint64(x)}) }

func (f *flat) emit(in instruction) nest.Reg {
	in.depth = f.depth
	f.code = append(f.code, in)
	return in.dst
}

func (f *flat) label() int {
	f.labels++
	return f.labels
}

func (f *flat) mark(label int) { f.emit(instruction{action: mark, label: label}) }

func (f *flat) onInts(code ops.Code, dst, x, y nest.Reg) nest.Reg {
	return f.emit(instruction{action: apply, code: code, typ: ir.I64, dst: cmp.Or(dst, f.temporary(ir.I64, false)), args: []nest.Reg{x, y}})
}

func (f *flat) branchIfLess(x, y nest.Reg, sense bool, label int) {
	f.emit(instruction{action: branch, test: apply, code: ops.Less, typ: ir.I64, args: []nest.Reg{x, y}, sense: sense, label: label})
}

func (f *flat) block(block []*nest.Stmt) {
	for _, s := range block {
		f.statement(s)
	}
}

func (f *flat) statement(s *nest.Stmt) {
	switch s.Kind {
	case nest.Guard:
		f.exits[s.Exit] = cmp.Or(f.exits[s.Exit], f.label())
		f.emit(instruction{action: branch, test: move, args: s.Args, label: f.exits[s.Exit]})
	case nest.If:
		if f.canIfConvert(s) {
			f.ifConvert(s)
			return
		}
		otherwise, end := f.label(), f.label()
		f.emit(instruction{action: branch, test: move, args: s.Args, label: otherwise})
		f.block(s.Body)
		if len(s.Else) > 0 {
			f.emit(instruction{action: jump, label: end})
		}
		f.mark(otherwise)
		f.block(s.Else)
		f.mark(end)
	case nest.Break:
		f.emit(instruction{action: jump, label: f.ends[s.Target]})
	case nest.Recurse:
		f.exits[f.Recursion.Exit] = cmp.Or(f.exits[f.Recursion.Exit], f.label())
		f.emit(instruction{action: recurse, dst: s.Dst, args: s.Args})
	case nest.Scope:
		if f.Recursion != nil && s == f.Recursion.Body {
			f.function(s)
			return
		}
		f.ends[s] = f.label()
		f.block(s.Body)
		f.mark(f.ends[s])
	case nest.Loop:
		f.ends[s] = f.label()
		f.loop(s)
		f.mark(f.ends[s])
	default:
		if in, native := f.translate(s); native {
			f.emit(in)
		} else {
			f.callOut(s, compileEffect(f.Nest, s))
		}
	}
}

// translate takes a statement without a block, and says whether there is machine code for it.
func (f *flat) translate(s *nest.Stmt) (in instruction, native bool) {
	in = instruction{dst: s.Dst, args: s.Args, typ: f.Type(s.Dst)}
	switch s.Kind {
	case nest.Apply, nest.Combine:
		in.code, in.typ = s.Op.Code(), f.WorkingType(s)
		if s.Kind == nest.Combine {
			in.args = []nest.Reg{s.Dst, s.Args[0]}
		}
		return in, hasInstruction(in.code, in.typ, false)
	case nest.Convert:
		in.action, in.typ = convert, f.Type(s.Args[0])
		return in, hasConversion(in.typ, f.Type(s.Dst), false)
	case nest.Below:
		in.action, in.typ = below, ir.I64
	case nest.Copy:
		in.action = move
	case nest.Worker:
		in.action, in.args = move, []nest.Reg{f.worker}
	case nest.Load, nest.Store:
		place, known := f.pointers[s]
		if !known {
			place = [2]nest.Reg{f.buffers[s.Buffer], s.Args[0]}
		}
		in.action, in.typ, in.args = load, f.Buffers[s.Buffer].Type, append(place[:], s.Args[1:]...)
		if s.Kind == nest.Store {
			in.action = store
		}
	}
	return in, s.Kind != nest.Uniform && s.Kind != nest.Call
}

// callOut has Go run a statement, which reads its operands from the frame and writes its results there.
func (f *flat) callOut(s *nest.Stmt, run step) {
	const weight = 100
	f.callOuts = append(f.callOuts, run)
	in := instruction{action: callOut, number: len(f.callOuts)}
	if s.Kind != nest.Loop {
		in.dst = s.Dst
	}
	own := map[nest.Reg]bool{}
	for inner := range nest.All(s) {
		own[inner.Dst] = inner.Kind != nest.Combine
		if inner.Kind == nest.Combine {
			in.args = append(in.args, inner.Dst)
		}
		in.args = append(in.args, slices.DeleteFunc(slices.Clone(inner.Args), func(r nest.Reg) bool { return own[r] })...)
	}
	f.emit(in)
	f.emit(instruction{action: spend, args: []nest.Reg{f.integer(weight)}})
}

func (f *flat) loop(s *nest.Stmt) {
	// blocksFrom elements repay the calls that running a block at a time takes.
	const blocksFrom = 64
	from, to, innermost := s.Args[0], s.Args[1], !nest.Has(s.Body, nest.Loop)
	f.branchIfLess(from, to, false, f.ends[s])
	if !s.OfScript() {
		f.emit(instruction{action: spend, args: []nest.Reg{f.onInts(ops.Mul, 0, to, f.integer(s.Weight()))}})
	}
	var vector *vectorLoop
	if innermost && s.Order == nest.AnyOrder {
		vector = f.vectorize(s)
		native := !slices.ContainsFunc(s.Body, func(inner *nest.Stmt) bool { _, ok := f.translate(inner); return !ok })
		// The routines for blocks have nothing faster for complex numbers, or for a gather.
		if vector == nil && (!native || f.hasBlockVectors(s)) && canRunInBlocks(f.Nest, s) {
			short := f.label()
			if native {
				f.branchIfLess(to, f.integer(blocksFrom), true, short)
			}
			f.callOut(s, compileBlocks(f.Nest, s))
			if !native {
				return
			}
			f.emit(instruction{action: jump, label: f.ends[s]})
			f.mark(short)
		}
	}
	if innermost && f.Recursion == nil {
		f.hoistAddresses(s)
	}
	f.emit(instruction{action: move, typ: ir.I64, dst: s.Dst, args: []nest.Reg{from}})
	if vector != nil {
		vector.emit()
		f.branchIfLess(s.Dst, to, false, f.ends[s])
	}
	f.counted(s.Dst, to, 1, vector == nil, func() {
		if s.OfScript() {
			f.emit(instruction{action: poll, number: s.Exit, weight: s.Weight()})
		}
		f.block(s.Body)
	})
}

func (f *flat) hasBlockVectors(s *nest.Stmt) bool {
	return slices.ContainsFunc(s.Body, func(inner *nest.Stmt) bool {
		return inner.Kind == nest.Apply && f.WorkingType(inner).IsFloat() && len(s.Body) > 8
	})
}

// counted writes a loop that runs at least once. The registers of a hot one get priority in allocation.
func (f *flat) counted(counter, end nest.Reg, step int64, hot bool, body func()) {
	top := f.label()
	defer func(depth int) { f.depth = depth }(f.depth)
	if hot {
		f.depth++
	}
	f.mark(top)
	body()
	f.onInts(ops.Add, counter, counter, f.integer(step))
	f.branchIfLess(counter, end, true, top)
}

// hoistAddresses adds the part of each position that the loop does not change to the buffer's address, once.
func (f *flat) hoistAddresses(loop *nest.Stmt) {
	sums, made := map[nest.Reg]*nest.Stmt{}, map[[2]nest.Reg]nest.Reg{}
	for s := range nest.All(loop.Body...) {
		if s.Kind == nest.Apply && s.Op.Code() == ops.Add {
			sums[s.Dst] = s
		}
		if (s.Kind != nest.Load && s.Kind != nest.Store) || sums[s.Args[0]] == nil {
			continue
		}
		if terms := sums[s.Args[0]].Args; f.Registers[terms[0]].Depth < f.Registers[loop.Dst].Depth {
			key := [2]nest.Reg{f.buffers[s.Buffer], terms[0]}
			if made[key] == 0 {
				made[key] = f.emit(instruction{action: address, typ: f.Buffers[s.Buffer].Type, dst: f.temporary(ir.I64, false), args: key[:]})
			}
			f.pointers[s] = [2]nest.Reg{made[key], terms[1]}
		}
	}
}

// peephole drops dead values, and fuses each comparison with the branch that is its only reader.
func (f *flat) peephole() {
	reads := make([]int, len(f.registers))
	for _, in := range f.code {
		for _, arg := range in.args {
			reads[arg]++
		}
	}
	var kept []instruction
	for _, in := range slices.Backward(f.code) {
		var next *instruction
		if len(kept) > 0 {
			next = &kept[len(kept)-1]
		}
		switch {
		case in.action <= reduce && reads[in.dst] == 0 && f.registers[in.dst].Role == nest.Value:
			for _, arg := range in.args {
				reads[arg]--
			}
		case (in.action == below || (in.action == apply && isComparison(in.code))) && reads[in.dst] == 1 &&
			next.action == branch && next.test == move && next.args[0] == in.dst:
			next.test, next.code, next.typ, next.args = in.action, in.code, in.typ, in.args
		default:
			kept = append(kept, in)
		}
	}
	slices.Reverse(kept)
	f.code = kept
}
