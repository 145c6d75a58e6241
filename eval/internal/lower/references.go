package lower

import (
	"iter"
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang/resolve"
)

// reference is a way to a value outside the loop: a variable that the loop's frame sees, or one that a function there
// sees, or an item of a list or a table. A program holds only while each leads to a value like the one that it was lowered for.
type reference struct {
	number  int
	through *reference // the function, the list or the table, if any
	binding resolve.Binding
	global  *value.Value
	key     string // a name in a table, or the index of an item in a list

	// like is all of that value that the program relies on. Of one that is not read, only the function that it may be counts.
	like  signature
	read  bool
	same  *reference // an earlier way to the same variable
	form  *emit.Form // of a list or a table, if the program relies on that
	owned bool       // it is a list or a table in which the loop writes an item
	// isForeign is set if only call-outs use it, so that it may hold anything.
	isForeign bool
	isTraced  bool

	wholeness, whole bool // under map, whether a number is whole decides types
	scalar           nest.Reg
	array            *given
}

type signature struct {
	kind  value.Kind
	typ   ir.Type
	rank  int
	ones  uint // a bit for each axis of length 1
	dense bool
	unit  bool // neighbours on the last axis are neighbours in memory
	code  *value.Code
	text  string
}

// given is the inputs that say where an array from outside lies.
type given struct {
	buffer        *emit.Buffer
	offset        nest.Reg
	dims, strides []nest.Reg
}

func signatureOf(x value.Value, read, written bool) signature {
	switch {
	case x.Kind == value.FunctionKind:
		return signature{kind: x.Kind, code: x.Function().Code, text: x.Function().Name}
	case !read:
		return signature{}
	case x.Kind == value.StringKind:
		return signature{kind: x.Kind, text: x.Text()}
	case x.Kind != value.ArrayKind:
		return signature{kind: x.Kind}
	}
	// An array is dense once it has been computed, or copied to be written.
	layout := x.Array().Layout()
	s := signature{kind: x.Kind, typ: x.Array().Type(), rank: layout.Rank, dense: written || !x.Array().Stored() || layout.Size() == 0 || layout.Contiguous()}
	s.unit = s.dense || layout.Strides[s.rank-1] == 1
	for axis, size := range layout.Dims[:s.rank] {
		if size == 1 {
			s.ones |= 1 << axis
		}
	}
	return s
}

// cell follows a reference, given the cells of those before it. It gives nil if there is no such item.
func (r *reference) cell(f *value.Frame, earlier []*value.Value) *value.Value {
	switch {
	case r.global != nil:
		return r.global
	case r.key != "":
		return itemCell(*earlier[r.through.number], r.key)
	case r.through != nil:
		f = earlier[r.through.number].Function().Parent
	}
	for range r.binding.Depth {
		f = f.Parent
	}
	return &f.Slots[r.binding.Slot]
}

func itemCell(x value.Value, key string) *value.Value {
	i := -1
	if x.Kind == value.TableKind {
		i = x.Table().Find(key)
	} else if x.Kind == value.SparseKind {
		i = slices.Index(value.SparseFields(), key)
	} else if isRecord(x) {
		i, _ = strconv.Atoi(key)
	}
	if i < 0 || i >= len(x.Parts()) {
		return nil
	}
	return &x.Parts()[i]
}

// isRecord reports whether a value is a table, or a list that holds its items one by one.
func isRecord(x value.Value) bool {
	if x.Kind == value.ListKind {
		_, isCoded := x.List().Coded()
		return !isCoded
	}
	return x.Kind == value.TableKind
}

// hasForm is for a value that is known to be of the form's kind.
func hasForm(x value.Value, form *emit.Form) bool {
	return isRecord(x) && len(x.Parts()) == len(form.Keys) && (x.Kind == value.ListKind || slices.Equal(x.Table().Names, form.Keys))
}

// environment finds the values outside the loop, and makes inputs of those that it reads.
type environment struct {
	*emit.Builder
	numbers *emit.Numbers
	arrays  *emit.Arrays
	world   *World
	entry   *Entry
	program *Program
	top     *function // to which its variables belong

	variables map[*value.Value]*variable // by their cells
}

// follow gives the variable that a reference leads to.
func (env *environment) follow(r reference, name string) *variable {
	cell := r.cell(env.entry.Frame, env.program.cells)
	env.RefuseUnless(cell != nil)
	value.Settle(cell)
	v := env.variables[cell]
	if v != nil && (r.global != nil || (v.reference.through == r.through && v.reference.binding == r.binding)) {
		return v
	}
	r.number, r.like = len(env.program.references), signatureOf(*cell, false, false)
	env.program.references, env.program.cells = append(env.program.references, &r), append(env.program.cells, cell)
	if v != nil {
		r.same = v.reference
		return v
	}
	env.variables[cell] = &variable{name: name, reference: &r, function: env.top}
	return env.variables[cell]
}

func (env *environment) valueOf(v *variable) value.Value {
	return env.program.held(env.program.cells[v.reference.number])
}

// visible yields the variables of that name, from the nearest to the global one, and whether each is tentative.
func (f *function) visible(name string) iter.Seq2[*variable, bool] {
	return func(yield func(v *variable, tentative bool) bool) {
		for v, tentative := range f.visibleOrForeign(name) {
			if v.reference != nil && v.reference.isForeign {
				f.Unsupported(name + ", which the interpreter changes,")
			}
			if !yield(v, tentative) {
				return
			}
		}
	}
}

func (f *function) visibleOrForeign(name string) iter.Seq2[*variable, bool] {
	return func(yield func(v *variable, tentative bool) bool) {
		if f.private[name] != nil && !yield(f.private[name], false) {
			return
		}
		for _, binding := range f.scope.Bind(name) {
			var v *variable
			switch {
			case f.depth == 0:
				v = f.pass.outer.follow(reference{binding: binding}, name)
			case binding.Depth == 0:
				v = f.locals[binding.Slot]
			case f.enclosing != nil:
				continue
			default:
				v = f.pass.outer.follow(reference{through: f.reference, binding: resolve.Binding{Depth: binding.Depth - 1, Slot: binding.Slot}}, name)
			}
			if !yield(v, binding.Tentative) {
				return
			}
		}
		if f.enclosing != nil {
			f.enclosing.visibleOrForeign(name)(yield)
			return
		}
		if f.isStd() { // it has no globals
			return
		}
		yield(f.pass.outer.follow(reference{global: f.pass.world.Vars.Of(f.module).Cell(name)}, name), false)
	}
}

// variable gives the nearest of that name. In std there may be none.
func (f *function) variable(name string) *variable {
	skipped := false
	for v, tentative := range f.visible(name) {
		// In lib.add(x, y), the name only looks as if it were written.
		switch {
		case tentative && (v.reference == nil || f.pass.outer.valueOf(v).Kind == value.UndefinedKind):
			skipped = true
			continue
		case tentative, skipped && (v.reference == nil || f.pass.outer.valueOf(v).Kind != value.TableKind):
			f.refuseOuterWrite()
		}
		return v
	}
	return nil
}

func (f *function) refuseOuterWrite() {
	f.Unsupported("a write to a variable that the function does not assign")
}

// outside gives the value that a variable has when the loop starts.
func (env *environment) outside(v *variable) emit.Operand {
	r, x := v.reference, env.valueOf(v)
	r.read, r.like, r.isTraced = true, signatureOf(x, true, v.written), env.program.cells[r.number].Kind == value.TracedKind
	switch x.Kind {
	case value.UndefinedKind:
		x = env.world.Predefined(env.top.module, v.name)
		if r.global == nil || (!x.IsReal() && x.Kind != value.FunctionKind && x.Kind != value.NoneKind) || v.written {
			env.Refuse("%s has no value yet", v.name)
		}
		return env.numbers.Literal(x)
	case value.NumberKind, value.BoolKind, value.ComplexKind:
		if r.scalar == 0 {
			r.scalar, r.wholeness, r.whole = env.Input(value.TypeOf(x), v.name), env.Maps && !r.isTraced, emit.IsWhole(x.Re)
		}
		if r.isTraced { // its integer form would have no tangent
			return emit.Operand{Number: env.numbers.NumberOf(r.scalar)}
		}
		return emit.Operand{Number: env.numbers.GivenNumber(r.scalar, x)}
	case value.ArrayKind:
		if r.array == nil {
			r.array = env.givenArray(v, r.like)
		}
		return emit.Operand{Array: env.arrays.Whole(r.array.buffer, r.array.offset, r.array.dims, r.array.strides)}
	case value.PictureKind:
		env.Refuse("a picture cannot be compiled")
	}
	return emit.Operand{Other: x, Origin: r.number}
}

func (env *environment) givenArray(v *variable, like signature) *given {
	g := &given{buffer: env.arrays.NewBuffer(like.typ, v.name), offset: env.Input(ir.I64, "")}
	g.buffer.Given, g.buffer.Changes, g.buffer.Depth = true, v.written, v.function.depth
	env.Nest.Buffers[g.buffer.Index].Owned = v.written
	for axis := range like.rank {
		size, stride := env.Int(1), env.Int(1)
		if like.ones&(1<<axis) == 0 {
			size = env.Input(ir.I64, "")
			env.Promise(size, 0, emit.LargestArray)
		}
		if !like.dense && (axis < like.rank-1 || !like.unit) {
			stride = env.Input(ir.I64, "")
		}
		g.dims = append(g.dims, size)
		if !like.dense {
			g.strides = append(g.strides, stride)
		}
	}
	g.buffer.Dims = g.dims
	return g
}

func (env *environment) sourceValue() emit.Operand {
	v := env.follow(reference{global: &env.program.sourceCell}, "the loop's source")
	env.program.source, env.program.cells[v.reference.number] = v.reference, &env.entry.Array
	return env.outside(v)
}

// field gives an item of a list or a table from outside.
func (env *environment) field(table emit.Operand, name string) emit.Operand {
	env.RefuseUnless((isRecord(table.Other) || table.Other.Kind == value.SparseKind) && name != "")
	x := env.outside(env.follow(reference{through: env.program.references[table.Origin], key: name}, name))
	env.RefuseUnless(x.Other.Kind != value.UnreadableKind)
	return x
}

// formOf makes the program rely on the form of a list or a table.
func (env *environment) formOf(r *reference) *emit.Form {
	x := *env.program.cells[r.number]
	if !isRecord(x) || len(x.Parts()) > mostItems {
		env.Refuse("%s cannot be compiled", x.Describe())
	}
	if r.form == nil {
		r.form = new(emit.ListForm(len(x.Parts())))
		if x.Kind == value.TableKind {
			r.form = &emit.Form{Kind: x.Kind, Keys: slices.Clone(x.Table().Names), IsZip: x.Table().IsZip}
		}
	}
	r.read, r.like = true, signatureOf(x, true, false)
	return r.form
}

// opened gives a list or a table from outside as a record, and any other operand as it is.
func (env *environment) opened(x emit.Operand) emit.Operand {
	if x.Other.Kind != value.ListKind && x.Other.Kind != value.TableKind {
		return x
	}
	record := &emit.Record{Form: *env.formOf(env.program.references[x.Origin])}
	for _, key := range record.Keys {
		record.Items = append(record.Items, env.field(x, key))
	}
	return emit.Operand{Record: record}
}

func (env *environment) calleeOf(x emit.Operand) callee {
	env.RefuseUnless(x.Other.Kind == value.FunctionKind)
	if fn := x.Other.Function(); fn.Code == nil {
		return callee{builtin: env.world.Context.Library.Named(fn.Name)}
	}
	return callee{Operand: x}
}
