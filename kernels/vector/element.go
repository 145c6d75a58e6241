package vector

import "github.com/clrepl/clrepl/kernels/ir"

// Element is lanes of one of the arrays' types. A Bool is a mask, an I64 with one lane is a word, and only a complex type has Im.
type Element struct{ Re, Im Value }

// PartType is the type of an element's lanes in memory.
func PartType(t ir.Type) Type { return [...]Type{I8, I64, F32, F64}[t.Real()] }

func scalarType(t ir.Type) Type {
	if t <= ir.I64 {
		return Word
	}
	return PartType(t)
}

// Parts lists Re, and Im if there is one.
func (x Element) Parts() []Value {
	if x.Im.b == nil {
		return []Value{x.Re}
	}
	return []Value{x.Re, x.Im}
}

// ElementOf undoes Parts.
func ElementOf(parts []Value) Element {
	if len(parts) == 1 {
		return Element{Re: parts[0]}
	}
	return Element{parts[0], parts[1]}
}

// Map applies a function to each part, and Pair to each part and that of y.
func (x Element) Map(f func(Value) Value) Element {
	x.Re = f(x.Re)
	if x.Im.b != nil {
		x.Im = f(x.Im)
	}
	return x
}

func (x Element) Pair(y Element, f func(x, y Value) Value) Element {
	x.Re = f(x.Re, y.Re)
	if x.Im.b != nil {
		x.Im = f(x.Im, y.Im)
	}
	return x
}

// Lanes counts them.
func (x Element) Lanes() int { return max(x.Re.Lanes(), x.Im.Lanes()) }

// Splat gives so many lanes to each part that has one.
func (x Element) Splat(lanes int) Element {
	return x.Map(func(part Value) Value { return part.Splat(lanes) })
}

func (x Element) Add(y Element) Element { return x.Pair(y, Value.Add) }

func (x Element) Sub(y Element) Element { return x.Pair(y, Value.Sub) }

// Mul rounds each product of parts, as a device does.
func (x Element) Mul(y Element) Element {
	if x.Im.b == nil {
		return Element{Re: x.Re.Mul(y.Re)}
	}
	return Element{x.Re.Mul(y.Re).Sub(x.Im.Mul(y.Im)), x.Re.Mul(y.Im).Add(x.Im.Mul(y.Re))}
}

// AddProduct is x + y*z, rounded as suits the target.
func (x Element) AddProduct(y, z Element) Element {
	if x.Im.b == nil {
		return Element{Re: x.Re.AddProduct(y.Re, z.Re)}
	}
	return Element{x.Re.AddProduct(y.Re, z.Re).SubProduct(y.Im, z.Im), x.Im.AddProduct(y.Re, z.Im).AddProduct(y.Im, z.Re)}
}

// Scale multiplies each part.
func (x Element) Scale(factor Value) Element {
	return x.Map(func(part Value) Value { return part.Mul(factor) })
}

// Conj leaves a real element as it is.
func (x Element) Conj() Element {
	if x.Im.b != nil {
		x.Im = x.Im.Neg()
	}
	return x
}

// TimesI and OverI turn by a quarter.
func (x Element) TimesI() Element { return Element{x.Im.Neg(), x.Re} }

func (x Element) OverI() Element { return Element{x.Im, x.Re.Neg()} }

// Where gives y where a mask is set, and x elsewhere.
func (x Element) Where(mask Value, y Element) Element { return y.Pair(x, mask.Select) }

// Unless and Except are as for a Value.
func (x Element) Unless(mask Value, other func() Element) Element { return x.patch(mask, false, other) }

func (x Element) Except(mask Value, other func() Element) Element { return x.patch(mask, true, other) }

func (x Element) patch(mask Value, rare bool, other func() Element) Element {
	return ElementOf(Patch(x.Parts(), mask, rare, func() []Value { return other().Parts() }))
}

// Convert is as in package ops: a complex element goes only to a complex one or a Bool.
func (x Element) Convert(from, to ir.Type) Element {
	switch {
	case from == to:
		return x
	case to == ir.Bool && from.IsComplex():
		return Element{Re: x.Re.Is(0).Not().Or(x.Im.Is(0).Not())}
	case to == ir.Bool:
		return Element{Re: x.Re.Is(0).Not()}
	case from == ir.Bool && x.Lanes() == 1:
		x.Re = x.Re.Count(scalarType(to))
	case from == ir.Bool:
		x.Re = x.Re.Count(PartType(to))
	default:
		x = x.Map(func(part Value) Value { return part.To(PartType(to)) })
	}
	if to.IsComplex() && !from.IsComplex() {
		x.Im = x.Re.Const(0)
	}
	return x
}

// Scalar gives a constant.
func (b *Builder) Scalar(t ir.Type, x ir.Scalar) Element {
	switch t {
	case ir.Bool:
		return Element{Re: b.Bool(x[0] != 0)}
	case ir.C64:
		return Element{b.Pattern(F32, x[0]), b.Pattern(F32, x[0]>>32)}
	case ir.C128:
		return Element{b.Pattern(F64, x[0]), b.Pattern(F64, x[1])}
	}
	return Element{Re: b.Pattern(scalarType(t), x[0])}
}

// ElementArgument is an ir.Scalar that starts at a word of the frame.
func (b *Builder) ElementArgument(t ir.Type, word int) Element {
	return b.elementInFrame(t, word, func(t Type, word int) Value { return b.Argument(t, word) })
}

func (b *Builder) elementInFrame(t ir.Type, word int, part func(t Type, word int) Value) Element {
	x := Element{Re: part(scalarType(t), word)}
	x.Re.isMask = t == ir.Bool
	if t.IsComplex() {
		x.Im = part(scalarType(t), word)
		b.f.Registers[x.Im.parts[0]].Home += int32(t.Real().Size())
	}
	return x
}

// ElementVar is a variable for each part.
type ElementVar struct{ Re, Im Var }

// ElementVar, UnsetElement and SharedElement are Var, Unset and Shared.
func (b *Builder) ElementVar(first Element) ElementVar {
	v := b.UnsetElement(first)
	v.Set(first)
	return v
}

func (b *Builder) UnsetElement(like Element) ElementVar {
	like = like.Splat(like.Lanes()).Map(func(part Value) Value { return b.Unset(part).value })
	return ElementVar{Var{like.Re}, Var{like.Im}}
}

func (b *Builder) SharedElement(t ir.Type, word int) ElementVar {
	x := b.elementInFrame(t, word, func(t Type, word int) Value { return b.Shared(t, word).value })
	return ElementVar{Var{x.Re}, Var{x.Im}}
}

func (v ElementVar) Get() Element {
	return Element{v.Re.value, v.Im.value}.Map(func(part Value) Value { return Var{part}.Get() })
}

func (v ElementVar) Set(x Element) {
	v.Re.Set(x.Re)
	if !v.Im.IsZero() {
		v.Im.Set(x.Im)
	}
}

// Global is as for a Var.
func (v ElementVar) Global() ElementVar {
	v.Re.Global()
	v.Im.Global()
	return v
}

// fromBytes makes a mask of bools as they lie in memory.
func fromBytes(x Value) Value { return x.Neg().AsMask() }

// LoadElements reads neighbouring elements.
func (a Address) LoadElements(t ir.Type, lanes int) Element {
	switch {
	case t == ir.Bool && lanes == 1:
		return Element{Re: a.loadByte().AsMask()}
	case t == ir.Bool:
		return Element{Re: fromBytes(a.Load(I8, lanes))}
	case lanes == 1 && t.IsComplex():
		return Element{a.Load(PartType(t), 1), a.Plus(t.Size()/2).Load(PartType(t), 1)}
	case lanes == 1:
		return Element{Re: a.Load(scalarType(t), 1)}
	case t.IsComplex():
		re, im := a.Load(PartType(t), 2*lanes).Unzip()
		return Element{re, im}
	}
	return Element{Re: a.Load(PartType(t), lanes)}
}

// SplatElement reads one element into all lanes.
func (a Address) SplatElement(t ir.Type, lanes int) Element {
	x := Element{Re: a.LoadSplat(PartType(t), lanes)}
	if t.IsComplex() {
		x.Im = a.Plus(t.Size()/2).LoadSplat(PartType(t), lanes)
	}
	return x
}

// GatherElements reads one from each address.
func GatherElements(t ir.Type, from []Address) Element {
	switch {
	case len(from) == 1:
		return from[0].LoadElements(t, 1)
	case t == ir.Bool:
		return Element{Re: fromBytes(Gather(I8, from))}
	case !t.IsComplex():
		return Element{Re: Gather(PartType(t), from)}
	}
	pairs := make([]Value, len(from))
	for i, a := range from {
		pairs[i] = a.Load(PartType(t), 2)
	}
	re, im := Concat(pairs...).Unzip()
	return Element{re, im}
}

// InMemory gives the values whose lanes, one after another, are so many elements as they lie in memory.
func (x Element) InMemory(t ir.Type, lanes int) []Value {
	x = x.Splat(lanes)
	switch {
	case t == ir.Bool:
		return []Value{x.Re.Count(I8)}
	case t.IsComplex() && lanes > 1:
		return Zip(x.Re, x.Im)
	}
	return x.Parts()
}

// StoreElements writes neighbouring elements.
func (a Address) StoreElements(t ir.Type, lanes int, x Element) {
	if t == ir.Bool && lanes == 1 {
		a.storeByte(x.Re.maskAs(Word))
	} else {
		a.Store(x.InMemory(t, lanes)...)
	}
}

// Each gives the lanes one by one.
func (x Element) Each(t ir.Type) []Element {
	elements := make([]Element, x.Lanes())
	x = x.Splat(len(elements))
	if t == ir.Bool && len(elements) > 1 {
		x.Re = x.Re.Count(I64)
	}
	for i, part := range x.Re.Each() {
		part.isMask = t == ir.Bool
		elements[i].Re = part
	}
	if t.IsComplex() {
		for i, part := range x.Im.Each() {
			elements[i].Im = part
		}
	}
	return elements
}

// Reduce is as for a Value.
func (x Element) Reduce(combine func(x, y Element) Element) Element {
	for x = x.Splat(x.Lanes()); x.Lanes() > 1; {
		var high Element
		x.Re, high.Re = x.Re.Halves()
		if x.Im.b != nil {
			x.Im, high.Im = x.Im.Halves()
		}
		x = combine(x, high)
	}
	return x.Map(Value.AsWord)
}
