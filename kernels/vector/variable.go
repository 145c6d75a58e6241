package vector

import "github.com/clrepl/clrepl/kernels/lir"

// Var carries a value out of a block, or from one iteration to the next.
type Var struct{ value Value }

// Var makes one with the type and the lanes of its first value.
func (b *Builder) Var(first Value) Var {
	v := b.Unset(first)
	v.Set(first)
	return v
}

// Unset makes one that is set later, before it is read and inside no loop that it must outlast an iteration of.
func (b *Builder) Unset(like Value) Var {
	v := Var{b.newValue(like.typ, like.Lanes())}
	v.value.isMask = like.isMask
	for i := range v.value.parts {
		v.value.parts[i] = b.register(registerFor(lir.Variable, like.typ, v.value.partLanes()), b.current)
	}
	return v
}

// Shared is a variable with one lane, which Go finds in a word of the frame.
func (b *Builder) Shared(t Type, word int) Var {
	return Var{b.repeated(t, 1, b.inFrame(lir.Shared, t, word))}
}

// AsMask is for a Shared word that is 0 or 1.
func (v Var) AsMask() Var { return Var{v.value.AsMask()} }

// Global marks a variable that a recursive call may change.
func (v Var) Global() Var {
	for _, part := range v.value.parts {
		v.value.b.f.Registers[part].Global = true
	}
	return v
}

// IsZero reports whether this is the zero Var, which is none.
func (v Var) IsZero() bool { return v.value.b == nil }

// Get gives the value that it has now.
func (v Var) Get() Value {
	b := v.value.b
	x := b.newValue(v.value.typ, v.value.Lanes())
	for i, part := range v.value.parts {
		x.parts[i] = b.compute(lir.Instr{Op: lir.Move, Type: x.typ, Lanes: uint16(x.partLanes()), Args: [4]lir.Reg{part}})
	}
	x.isMask = v.value.isMask
	return x
}

// Set writes it.
func (v Var) Set(x Value) {
	switch t := v.value.typ; {
	case v.value.isMask:
		x = x.maskAs(t)
	case t == Word:
		x = x.AsWord()
	case x.typ == Word:
		x = x.As(I64)
	}
	for i, part := range x.Splat(v.value.Lanes()).parts {
		x.b.emit(lir.Instr{Op: lir.Move, Type: x.typ, Lanes: uint16(v.value.partLanes()), Dst: v.value.parts[i], Args: [4]lir.Reg{part}})
	}
}

// Patch gives the usual values, with others in their place where a mask is set. Those are computed only if it is set in some
// lane, and Rare is for a mask that seldom is. The functions must give no more lanes than the mask and the usual values have.
func Patch(usual []Value, mask Value, rare bool, others func() []Value) []Value {
	if bits, is := mask.Known(); is && bits != 0 {
		return others()
	} else if is {
		return usual
	}
	b, lanes, variables := mask.b, mask.Lanes(), make([]Var, len(usual))
	for _, x := range usual {
		lanes = max(lanes, x.Lanes())
	}
	for i, x := range usual {
		variables[i] = b.Var(x.Splat(lanes))
	}
	write := b.If
	if rare {
		write = b.Rarely
	}
	write(mask, func() {
		for i, other := range others() {
			if mask.lanes > 1 {
				other = mask.Select(other, variables[i].Get())
			}
			variables[i].Set(other)
		}
	})
	results := make([]Value, len(usual))
	for i, v := range variables {
		results[i] = v.Get()
	}
	return results
}

// Unless is Patch for one value, and Except for one whose mask is seldom set.
func (x Value) Unless(mask Value, other func() Value) Value { return x.patch(mask, false, other) }

func (x Value) Except(mask Value, other func() Value) Value { return x.patch(mask, true, other) }

func (x Value) patch(mask Value, rare bool, other func() Value) Value {
	return Patch([]Value{x}, mask, rare, func() []Value { return []Value{other()} })[0]
}
