package value

import (
	"slices"
	"strconv"
	"unsafe"
)

// A running call owns its variables. When it ends, each function that it returns takes over those that
// it can see, directly or through other functions. Variables that no function names are freed at once.
// Functions that see one another are taken over as a whole, so references never form a cycle.

// Seal gives x with each function in it owning what it can see of finished calls.
func Seal(x Value) Value {
	switch {
	case x.Kind == FunctionKind && x.Function().needsSealing():
		return OfFunction(x.Function().sealed())
	case x.Kind == FunctionKind || !x.HoldsFunction() || (x.Kind != TupleKind && x.container().unsealed == 0):
		return x
	}
	return x.MapParts(func(_ string, part Value) Value { return Seal(part) })
}

// MapParts gives a list, table, picture, sparse matrix or tuple with each part changed, and any other value as it is.
// A part's name is that of its column, or its index.
func (x Value) MapParts(change func(name string, part Value) Value) Value {
	if x.Kind == TableKind {
		t := &Table{}
		for i, name := range x.Table().Names {
			t.Add(name, change(name, x.Table().Values[i]))
		}
		return OfTable(t)
	}
	parts := slices.Clone(x.Parts())
	for i, part := range parts {
		parts[i] = change(strconv.Itoa(i), part)
	}
	switch x.Kind {
	case ListKind:
		if coded, ok := x.List().Coded(); ok {
			return coded.With(parts[0].Array()).List()
		}
		return OfList(NewList(parts))
	case PictureKind:
		return x.Picture().With(parts)
	case SparseKind:
		return OfSparse(parts, x.Sparse().Factors)
	case TupleKind:
		x.ref = unsafe.Pointer(&parts)
	}
	return x
}

func (fn *Function) needsSealing() bool { return fn.waitsFor != nil && fn.waitsFor.Finished }

// sealed does not look into a function that owns all it needs already. So wrapping a long chain of
// functions in one more takes one step.
func (fn *Function) sealed() *Function {
	sealed := &Function{Name: fn.Name, Code: fn.Code, Parent: fn.Parent, Derivative: fn.Derivative}
	waitFor := func(f *Frame) {
		if f != nil && (sealed.waitsFor == nil || f.Depth > sealed.waitsFor.Depth) {
			sealed.waitsFor = f
		}
	}
	seen := map[*Value]bool{}
	for pending := []Value{OfFunction(fn)}; len(pending) > 0; {
		x := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch {
		case x.Kind == FunctionKind && x.Function().needsSealing():
			x.Function().eachVisible(func(f *Frame, _ string, cell *Value) {
				if !f.Finished {
					waitFor(f)
				} else if !seen[cell] {
					seen[cell], pending = true, append(pending, *cell)
				}
			})
		case x.Kind == FunctionKind:
			waitFor(x.Function().waitsFor)
			if len(x.container().Values) > 0 {
				sealed.captured.add(x)
			}
		case x.HoldsFunction():
			x.container().pinned = true // only its parts are kept
			pending = append(pending, x.Parts()...)
		case x.Kind >= TracedKind:
			sealed.captured.add(x)
		}
	}
	return sealed
}

// eachVisible visits the variables of calls around the function that its body names.
func (fn *Function) eachVisible(visit func(f *Frame, name string, cell *Value)) {
	fn = fn.Root()
	for f := fn.Parent; f != nil; f = f.Parent {
		for name := range fn.Code.Scope.Free.All() {
			if slot, local := f.Code.Scope.Locals.Index(name); local {
				visit(f, name, &f.Slots[slot])
			}
		}
	}
}

// Captures finds the variables of finished calls that functions can see. The zero value is ready.
type Captures struct {
	seen map[*Value]bool
	// Modules has those that the functions belong to. Visit goes on through their variables.
	Modules []*Module
}

// Visit visits each such variable that can be reached from x, unless an earlier Visit did.
func (c *Captures) Visit(x Value, visit func(f *Frame, name string, cell *Value)) {
	if c.seen == nil {
		c.seen = map[*Value]bool{}
	}
	for pending := []Value{x}; len(pending) > 0; {
		x, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if !x.HoldsFunction() {
			continue
		}
		if x.Kind != FunctionKind {
			pending = append(pending, x.Parts()...)
			continue
		}
		if code := x.Function().Root().Code; code != nil && code.Module != nil && !slices.Contains(c.Modules, code.Module) {
			c.Modules, pending = append(c.Modules, code.Module), append(pending, code.Module.Table().Values...)
		}
		x.Function().eachVisible(func(f *Frame, name string, cell *Value) {
			if !c.seen[cell] && cell.Kind != UndefinedKind {
				c.seen[cell], pending = true, append(pending, *cell)
				visit(f, name, cell)
			}
		})
	}
}

// SealRebuilt is Seal for a value that was restored or moved, in which no function owns anything yet.
// It seals the variables that x can see too, the farthest first, so that each link of a chain takes one step.
func (c *Captures) SealRebuilt(x Value) Value {
	var cells []*Value
	c.Visit(x, func(_ *Frame, _ string, cell *Value) { cells = append(cells, cell) })
	for _, cell := range slices.Backward(cells) {
		*cell = Seal(*cell)
	}
	return Seal(x)
}

// Snapshot gives a function that sees the variables around it as they are now, each after a change, however long it is kept.
func Snapshot(fn *Function, change func(Value) Value) Value {
	copies := map[*Frame]*Frame{}
	var frame func(f *Frame) *Frame
	frame = func(f *Frame) *Frame {
		if f != nil && copies[f] == nil {
			copies[f] = &Frame{Slots: make([]Value, len(f.Slots)), Parent: frame(f.Parent), Code: f.Code, Depth: f.Depth, Finished: true}
		}
		return copies[f]
	}
	copied := map[*Value]bool{}
	var snapshot func(_ string, x Value) Value
	snapshot = func(_ string, x Value) Value {
		switch {
		case !x.HoldsFunction():
			return x
		case x.Kind != FunctionKind:
			return x.MapParts(snapshot)
		case x.Function().Derivative != nil:
			d := *x.Function().Derivative
			d.Of = snapshot("", OfFunction(d.Of)).Function()
			return OfFunction(d.Derived(x.Function().Name))
		case x.Function().Parent == nil:
			return x
		}
		x.Function().eachVisible(func(f *Frame, name string, cell *Value) {
			if !copied[cell] {
				slot, _ := f.Code.Scope.Locals.Index(name)
				copied[cell] = true
				frame(f).Slots[slot] = snapshot("", change(*cell))
			}
		})
		return OfFunction(x.Function().Code.DefinedIn(frame(x.Function().Parent)))
	}
	return Seal(snapshot("", OfFunction(fn)))
}
