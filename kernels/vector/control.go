package vector

import "github.com/clrepl/clrepl/kernels/lir"

// Label is a place to jump to.
type Label int64

// Label gives a new one.
func (b *Builder) Label() Label {
	b.f.Labels++
	return Label(b.f.Labels - 1)
}

// Mark puts a label here. What a jump to it passes over must lie in a Block, or in one of the other constructs.
func (b *Builder) Mark(l Label) { b.emit(lir.Instr{Op: lir.Label, Imm: int64(l)}) }

// Jump goes to a label.
func (b *Builder) Jump(l Label) { b.emit(lir.Instr{Op: lir.Jump, Imm: int64(l)}) }

// JumpIf goes to a label if a mask is set in some lane, and JumpUnless if in none.
func (b *Builder) JumpIf(mask Value, l Label) { b.branch(mask, true, l) }

func (b *Builder) JumpUnless(mask Value, l Label) { b.branch(mask, false, l) }

func (b *Builder) branch(mask Value, sense bool, l Label) {
	mask = mask.anyPart()
	if bits, is := mask.Known(); !is {
		b.emit(lir.Instr{Op: lir.Branch, Cond: lir.IsSet, From: mask.typ, Lanes: uint16(mask.lanes), Sense: sense, Args: [4]lir.Reg{mask.parts[0]}, Imm: int64(l)})
	} else if (bits != 0) == sense {
		b.Jump(l)
	}
}

// Block writes code that a jump to its end can leave. As in all these constructs, a Value that is made inside it is of no use afterwards.
func (b *Builder) Block(fill func(end Label)) {
	end := b.Label()
	b.place(b.inside(block{}, func() { fill(end) }))
	b.Mark(end)
}

// If writes code that runs if a mask is set in some lane.
func (b *Builder) If(mask Value, then func()) { b.IfElse(mask, then, nil) }

// IfElse runs the second function's code, if there is one, where If would run none.
func (b *Builder) IfElse(mask Value, then, otherwise func()) {
	if bits, is := mask.Known(); is {
		if bits != 0 {
			then()
		} else if otherwise != nil {
			otherwise()
		}
		return
	}
	first, second, other, end := b.inside(block{conditional: true}, then), list{}, b.Label(), b.Label()
	if otherwise != nil {
		second = b.inside(block{conditional: true}, otherwise)
	}
	b.JumpUnless(mask, other)
	b.place(first)
	if second != (list{}) {
		b.Jump(end)
	}
	b.Mark(other)
	if second != (list{}) {
		b.place(second)
		b.Mark(end)
	}
}

// Rarely is If for code that seldom runs, which is kept out of the way.
func (b *Builder) Rarely(mask Value, then func()) {
	if _, is := mask.Known(); is || b.current.cold {
		b.If(mask, then)
		return
	}
	start, back := b.Label(), b.Label()
	b.JumpIf(mask, start)
	b.place(b.inside(block{conditional: true, cold: true}, func() {
		b.Mark(start)
		then()
		b.Jump(back)
	}))
	b.Mark(back)
}

// Repeat writes a loop that runs once, and again as long as the mask that its body gives is set in some lane.
func (b *Builder) Repeat(body func() (again Value)) {
	top := b.Label()
	b.place(b.inside(block{repeats: true}, func() {
		b.emit(lir.Instr{Op: lir.LoopBegin})
		b.Mark(top)
		b.JumpIf(body(), top)
		b.emit(lir.Instr{Op: lir.LoopEnd})
	}))
}

// While writes its condition twice, so that an iteration has one jump.
func (b *Builder) While(condition func() Value, body func()) {
	first := condition()
	if bits, is := first.Known(); is && bits == 0 {
		return
	}
	b.Block(func(end Label) {
		b.JumpUnless(first, end)
		b.Repeat(func() Value {
			body()
			return condition()
		})
	})
}

// Advance adds a step to a counter for as long as a whole step fits before the end, and runs the body before each.
func (b *Builder) Advance(counter Var, end Value, step int, body func(i Value)) {
	limit := end.Plus(float64(1 - step))
	b.While(func() Value { return counter.Get().Less(limit) }, func() {
		i := counter.Get()
		body(i)
		counter.Set(i.Plus(float64(step)))
	})
}

// Range runs the body for each word from 0 up to an end.
func (b *Builder) Range(end Value, body func(i Value)) { b.Advance(b.Var(b.Word(0)), end, 1, body) }

// Signal returns to the routine's caller, which may have it go on.
func (b *Builder) Signal(signal int) { b.yield(lir.Request{Signal: signal}) }

func (b *Builder) yield(r lir.Request) {
	b.emit(lir.Instr{Op: lir.Yield, Imm: int64(len(b.f.Requests))})
	b.f.Requests = append(b.f.Requests, r)
}

// Preserving writes a recursive call, after which all but the Global variables are as before. The function must be the
// body of a loop, and stack a Global variable with the address of free memory.
func (b *Builder) Preserving(stack Var, call func()) {
	b.emit(lir.Instr{Op: lir.Push, Args: [4]lir.Reg{stack.value.parts[0]}})
	b.Block(func(Label) { call() })
	b.emit(lir.Instr{Op: lir.Pop, Args: [4]lir.Reg{stack.value.parts[0]}})
}
