package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file has the values that are neither numbers nor arrays. A program holds none of them as it runs. A list or a table
// is taken apart into a variable for each item, which compilers call scalar replacement, so its form must be known at
// each statement. A string, a function or None must be known itself, and is called fixed. Only whether a variable holds None can wait for the run.

// root gives the variable of the script that v is, or is an item of.
func (v *variable) root() *variable {
	for v.parent != nil {
		v = v.parent
	}
	return v
}

// withFields lists the variable and those of its items, at any depth.
func (v *variable) withFields() []*variable {
	all := []*variable{v}
	for _, field := range v.fields {
		all = append(all, field.withFields()...)
	}
	return all
}

// field finds or makes the variable of an item.
func (vs *variables) field(v *variable, key string) *variable {
	if i := slices.IndexFunc(v.fields, func(field *variable) bool { return field.key == key }); i >= 0 {
		return v.fields[i]
	}
	field := &variable{name: v.name + "." + key, function: v.function}
	if v.reference != nil {
		v.reference.read, v.reference.like = true, signatureOf(vs.outer.valueOf(v), true, false)
		field = vs.outer.follow(reference{through: v.reference, key: key}, field.name)
	} else {
		vs.writable(field)
	}
	if v.reference == nil || v.reference.owned { // otherwise another list or table may share it
		field.parent, field.key, v.fields = v, key, append(v.fields, field)
	}
	return field
}

// isOuterRecord reports whether a variable holds a list or a table from before the loop, which it keeps throughout.
func (vs *variables) isOuterRecord(v *variable) bool {
	return v.reference != nil && !v.written && isRecord(vs.outer.valueOf(v))
}

// formOf gives nil unless a variable is known to hold a list or a table.
func (vs *variables) formOf(v *variable) *emit.Form {
	if vs.isOuterRecord(v) {
		return vs.outer.formOf(v.reference)
	}
	return v.state.form
}

func (vs *variables) readRecord(v *variable) emit.Operand {
	record := &emit.Record{Form: *vs.formOf(v)}
	for _, key := range record.Keys {
		record.Items = append(record.Items, vs.read(vs.field(v, key)))
	}
	return emit.Operand{Record: record}
}

// changedItems lists what a loop writes of a variable from outside: the variable itself, or some of its items.
func (vs *variables) changedItems(v *variable) (leaves []*variable) {
	x := vs.outer.valueOf(v)
	switch {
	case isRecord(x) && !v.function.factsOf(v.name).grows:
	case v.parent == nil || x.Primal().IsNumeric():
		return []*variable{v}
	default: // a fixed item can only be given the value that it has
		return nil
	}
	for _, key := range v.function.factsOf(v.name).changedKeys {
		if itemCell(x, key) == nil {
			vs.Refuse("%s has nothing called %s yet", v.name, key)
		}
		value.Own(vs.At(), vs.program.cells[v.reference.number])
		v.reference.owned = true
		leaves = append(leaves, vs.changedItems(vs.field(v, key))...)
	}
	return leaves
}

// noteChanged learns that an item of a variable from outside is written, and reports whether that is new.
func (vs *variables) noteChanged(v *variable, key string) bool {
	known := &v.function.factsOf(v.name).changedKeys
	if v.reference == nil || slices.Contains(*known, key) {
		return false
	}
	*known = append(*known, key)
	return true
}

// variableOf gives the variable that a node names: one of the script, or an item of one. For any other node it gives nil.
// If the item is to be written, it may be new to its table.
func (f *function) variableOf(n *lang.Node, writes bool) *variable {
	if n.Kind == lang.Name {
		if bindings := f.scope.Bind(n.Text); writes && len(bindings) > 0 && bindings[0].Tentative {
			f.refuseOuterWrite()
		}
		return f.variable(n.Text)
	}
	if !resolve.IsPart(n) {
		return nil
	}
	vs, v := f.pass.variables, f.variableOf(n.Kids[0], writes)
	var kind value.Kind
	switch {
	case v == nil:
		return nil
	case v.state.form != nil:
		kind = v.state.form.Kind
	case vs.isOuterRecord(v) && (writes || v.reference.owned):
		kind = f.pass.outer.valueOf(v).Kind
	default:
		return nil
	}
	subscript := emit.Operand{Other: value.Text(n.Text)}
	if n.Kind == lang.Index {
		if len(n.Kids) > 2 || resolve.Contains(n.Kids[1], isCall) { // it is lowered again if it picks no item, and a call may draw
			return nil
		}
		subscript = f.operand(n.Kids[1])
	}
	key := f.keyOf(subscript, kind, func() *emit.Form { return vs.formOf(v) })
	switch form := v.state.form; {
	case key == "":
		return nil
	case writes && vs.noteChanged(v, key):
		panic(restart{})
	case form != nil && !writes:
		f.RefuseUnless(slices.Contains(form.Keys, key))
	}
	return vs.field(v, key)
}

func isCall(n *lang.Node) bool { return n.Kind == lang.Call || n.Kind == lang.Method }

// keyOf gives "" unless a subscript is known to pick one item of a list or a table.
func (f *function) keyOf(subscript emit.Operand, kind value.Kind, form func() *emit.Form) string {
	if subscript.Is(value.StringKind) && kind == value.TableKind {
		return subscript.Other.Text()
	}
	if subscript.Number == nil {
		return ""
	}
	x, isConstant := f.Constant(f.pass.numbers.WholeNumber(subscript))
	if !isConstant {
		return ""
	}
	i, keys := int(x[0]), form().Keys
	f.RefuseUnless(i >= -len(keys) && i < len(keys))
	return keys[(i+len(keys))%len(keys)]
}

// item lowers a subscript of a list or a table.
func (f *function) item(x, subscript emit.Operand) emit.Operand {
	if x.Record == nil && subscript.Is(value.StringKind) && x.Is(value.TableKind) {
		return f.pass.outer.field(x, subscript.Other.Text())
	}
	record := f.pass.outer.opened(x).Record
	if key := f.keyOf(subscript, record.Kind, func() *emit.Form { return &record.Form }); key != "" {
		f.RefuseUnless(slices.Contains(record.Keys, key))
		return record.Items[slices.Index(record.Keys, key)]
	}
	if record.Kind != value.ListKind || subscript.Array != nil {
		f.Refuse("rows of a table, or items picked by an array, cannot be compiled")
	}
	if subscript.Parts == nil { // which item it is only the run can tell, so they must be alike
		return f.pass.subscripts.Index(f.stacked(record.Items), []emit.Operand{subscript})
	}
	places := make([]*emit.Number, len(record.Items))
	for i := range places {
		places[i] = f.pass.numbers.Integer(f.Int(int64(i)))
	}
	picked := f.pass.subscripts.Index(f.pass.arrays.VectorOf(ir.I64, places), []emit.Operand{subscript}).Array.Items
	f.RefuseUnless(picked != nil)
	var items []emit.Operand
	for _, place := range picked {
		items = append(items, f.item(emit.Operand{Record: record}, emit.Operand{Number: place}))
	}
	return emit.List(items)
}

// stacked makes an array whose rows are the items of a list, without changing the type of any.
func (f *function) stacked(items []emit.Operand) *emit.Array {
	numbers := f.pass.numbers
	if len(items) == 0 || len(items) > emit.LongestLiteral || !emit.AreNumeric(items) || slices.ContainsFunc(items, func(x emit.Operand) bool {
		return x.IsArray() != items[0].IsArray() || numbers.TypeOf(x) != numbers.TypeOf(items[0])
	}) {
		f.NeedConstant("this list cannot be compiled, as its items differ in kind")
	}
	if items[0].IsArray() {
		if !f.InKernel { // copying them all would cost more than the interpreter does
			f.NeedConstant("a list cannot be compiled")
		}
		return f.pass.arrays.Stacked(items, 0)
	}
	var scalars []*emit.Number
	for _, x := range items {
		scalars = append(scalars, x.Number)
	}
	return f.pass.arrays.VectorOf(numbers.TypeOf(items[0]), scalars)
}

// makesRecords reports whether recordCall lowers a built-in.
func makesRecords(b *builtin.Builtin) bool {
	return b.Name == "list" || b.Name == "table" || b.Name == "append" || b.Name == "_join_lists"
}

func (f *function) recordCall(b *builtin.Builtin, args []emit.Operand, keywords []string) emit.Operand {
	isList := func(x emit.Operand) bool { return x.Is(value.ListKind) }
	switch {
	case b.Name == "table":
		return f.table(args, keywords)
	case b.Name == "append" && len(args) > 1 && !isList(args[0]):
		return f.callWritten(b.Extension, args, keywords)
	}
	f.RefuseUnless(keywords == nil)
	switch {
	case b.Name == "list":
		return emit.List(args)
	case b.Name == "append":
		f.RefuseUnless(len(args) > 1)
		return emit.List(slices.Concat(f.pass.outer.opened(args[0]).Record.Items, args[1:]))
	case len(args) == 1: // a list of arrays to join, or else refused there
		return emit.Operand{Other: value.None()}
	}
	var items []emit.Operand
	for _, x := range args {
		f.RefuseUnless(isList(x))
		items = append(items, f.pass.outer.opened(x).Record.Items...)
	}
	return emit.List(items)
}

func (f *function) table(args []emit.Operand, keywords []string) emit.Operand {
	t, unnamed := &emit.Record{Form: emit.Form{Kind: value.TableKind}}, len(args)-len(keywords)
	add := func(names []string, items []emit.Operand) {
		for i, name := range names {
			if known := slices.Index(t.Keys, name); known >= 0 {
				t.Items[known] = items[i]
			} else {
				t.Keys, t.Items = append(t.Keys, name), append(t.Items, items[i])
			}
		}
	}
	for _, x := range args[:unnamed] {
		f.RefuseUnless(x.Is(value.TableKind))
		other := f.pass.outer.opened(x).Record
		add(other.Keys, other.Items)
	}
	add(keywords, args[unnamed:])
	return emit.Operand{Record: t}
}

// assignOther is assign for what is neither a number nor an array.
func (vs *variables) assignOther(v *variable, x emit.Operand) (write func()) {
	if x.Parts != nil || x.IsNothing() {
		vs.Unsupported("a variable that is given " + x.Describe())
	}
	if x.Record == nil && !isRecord(x.Other) {
		return vs.become(v, state{known: &x})
	}
	record := vs.outer.opened(x).Record
	writes := []func(){vs.become(v, state{form: &record.Form})}
	learnt := false
	for _, key := range record.Keys {
		learnt = vs.noteChanged(v, key) || learnt
	}
	if learnt {
		panic(restart{})
	}
	var written []*emit.Buffer
	for i, key := range record.Keys {
		field := vs.field(v, key)
		writes = append(writes, vs.assign(field, vs.detached(record.Items[i], written)))
		written = append(written, field.buffers()...)
	}
	return func() {
		for _, write := range writes {
			write()
		}
	}
}

// become gives what makes a variable hold a fixed value, or a record of some form.
func (vs *variables) become(v *variable, next state) (write func()) {
	vs.requireChangeable(v, next)
	if v.reference != nil && (next.form != nil || !v.written) { // it is what it was
		return func() {}
	}
	if next.known != nil && next.known.Origin < 0 && v.function.depth == 0 && !vs.InKernel && !vs.isDefinedAtTop(*next.known) {
		vs.Unsupported("a function that outlasts the call that made it")
	}
	vs.known.learn(&v.isFixed)
	if !slices.ContainsFunc(v.given, func(old state) bool { return vs.isAlike(old, next) }) {
		v.given = append(v.given, next)
	}
	flag := int64(holdsOther)
	if next.known != nil && next.known.Is(value.NoneKind) {
		flag = holdsNone
		vs.known.learn(&v.mayBeNone)
	}
	return func() {
		vs.Set(v.flag, vs.Int(flag))
		vs.setState(v, next)
		vs.cursor.noteAssigned(v)
	}
}

// noneTest lowers x == None or x != None where only the run can tell. It gives 0 for any other node.
func (f *function) noneTest(n *lang.Node) nest.Reg {
	if (n.Text != "==" && n.Text != "!=") || n.Kids[0].Kind != lang.Name || n.Kids[1].Kind != lang.Name {
		return 0
	}
	v := f.variable(n.Kids[0].Text)
	if v == nil || !v.written || !v.mayBeNone || v.state != (state{}) || !f.operand(n.Kids[1]).Is(value.NoneKind) {
		return 0
	}
	f.pass.variables.noteRead(v)
	f.pass.known.learn(&v.flagRead)
	flag := f.Get(v.flag)
	f.OnFailure(v.name + " has no value here")
	f.Guard(f.Op(ops.NotEqual, flag, f.Int(holdsNothing)))
	return f.Op(value.OperatorCode(n.Text), flag, f.Int(holdsNone))
}

// requireChangeable refuses to give a variable a value of another form where the program cannot follow that. The zero
// state stands for any number or array.
func (vs *variables) requireChangeable(v *variable, next state) {
	now := v.state
	switch {
	case vs.isOuterRecord(v):
		now = state{form: vs.formOf(v)}
	case v.reference != nil && !v.written: // a fixed item
		now = state{known: new(vs.outer.outside(v))}
	case v.reference != nil && next.form != nil: // it can be lowered once the interpreter has given it that form
		vs.Refuse("%s is not a list or a table yet", v.name)
	case v.reference != nil && next.known != nil: // a result can say so only if it is always the same function
		if !next.known.Is(value.FunctionKind) || vs.InKernel || vs.Domain != nil || v.loaded || (len(v.given) > 0 && !vs.isAlike(v.given[0], next)) {
			vs.Unsupported("a variable that is given " + next.known.Describe())
		}
		return
	case vs.frozen[v] == 0:
		return
	}
	if !vs.isAlike(now, next) {
		vs.Refuse("%s changes its kind, or the number or names of its items, from one iteration to the next", v.name)
	}
}

func (vs *variables) isDefinedAtTop(fn emit.Operand) bool {
	return vs.outer.top.pass.frames[-1-fn.Origin].depth == 0
}

func (vs *variables) isAlike(a, b state) bool {
	return (a.form != nil && a.form.Equal(b.form)) || vs.isSameFixed(a.known, b.known)
}

func (vs *variables) isSameFixed(a, b *emit.Operand) bool {
	switch {
	case a == nil || b == nil || a.Other.Kind != b.Other.Kind || a.Other.Kind == value.UndefinedKind:
		return false
	case a.Is(value.StringKind):
		return a.Other.Text() == b.Other.Text()
	case a.Is(value.FunctionKind) && a.Other.Function().IsBuiltin():
		return b.Other.Function().IsBuiltin() && a.Other.Function().Name == b.Other.Function().Name
	}
	return a.Is(value.NoneKind) || (a.Origin == b.Origin && a.Other.SharesWith(b.Other))
}

// freeze is forgetVariable for a variable that may hold a record or a fixed value. If a block reads that before it
// assigns it, it stays known, and no assignment may change it. freeze appends those for which that is so.
func (vs *variables) freeze(v *variable, assigned, liveIn bool, frozen []*variable) []*variable {
	now := v.state
	isFixed := now.form != nil || (now.known != nil && now.known.Other.Kind != value.UndefinedKind)
	switch {
	case isFixed && (!liveIn || (assigned && v.parent == nil && now.form == nil && now.known.Is(value.NoneKind))): // its flag tells None apart
		vs.setState(v, state{})
		return frozen
	case isFixed:
		vs.frozen[v]++
		frozen = append(frozen, v)
	default:
		vs.forgetVariable(v, assigned)
	}
	for _, field := range v.fields {
		frozen = vs.freeze(field, true, liveIn, frozen)
	}
	return frozen
}

// buffers lists those in which a variable and its items keep arrays.
func (v *variable) buffers() (buffers []*emit.Buffer) {
	for _, each := range v.withFields() {
		for _, s := range each.slots {
			buffers = append(buffers, s.buffer)
		}
	}
	return buffers
}

// detached copies the arrays of a value that read a buffer which is written before the value is used.
func (vs *variables) detached(x emit.Operand, written []*emit.Buffer) emit.Operand {
	if x.Record != nil {
		record := *x.Record
		record.Items = slices.Clone(record.Items)
		for i, item := range record.Items {
			record.Items[i] = vs.detached(item, written)
		}
		x.Record = &record
	}
	if x.Rows != nil {
		x.Rows = vs.detached(emit.Operand{Array: x.Rows}, written).Array
	}
	if a := x.Array; a != nil && vs.Domain == nil && slices.ContainsFunc(written, func(b *emit.Buffer) bool { return a.Uses(b) || (a.Mask != nil && a.Mask.Uses(b)) }) {
		x.Array = vs.arrays.Copied(vs.arrays.Compact(x))
	}
	return x
}

// merged reads a variable that every path has just assigned, such as a function's result. It reports false if they have
// given it values of different kinds.
func (vs *variables) merged(v *variable) (x emit.Operand, alike bool) {
	switch {
	case len(v.given) == 0:
		if v.polymorphic && v.generalise() {
			panic(restart{within: v.function})
		}
		vs.unify(v)
		return vs.contents(v, v.latest), !v.polymorphic
	case len(v.given) > 1 || v.latest != nil:
		return x, false
	case v.given[0].form == nil:
		return *v.given[0].known, true
	}
	x.Record = &emit.Record{Form: *v.given[0].form}
	for _, key := range x.Record.Keys {
		item, alike := vs.merged(vs.field(v, key))
		if !alike {
			return x, false
		}
		x.Record.Items = append(x.Record.Items, item)
	}
	return x, true
}

// addItem gives what makes a table hold an item that it may lack, once that has been assigned.
func (vs *variables) addItem(item *variable) (write func()) {
	table := item.parent
	if table == nil || table.reference != nil || slices.Contains(table.state.form.Keys, item.key) {
		return func() {}
	}
	form := *table.state.form
	form.Keys = append(slices.Clip(form.Keys), item.key)
	return vs.become(table, state{form: &form})
}
