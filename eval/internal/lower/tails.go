package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/port"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file lets a loop append to a list or an array. The variable itself is foreign. The new items go to its tail, which
// is a port, and join it all at once: when the program ends or exits, and before a call-out that may look.

const (
	// firstTail is the room in a tail, in elements, until one has been found too short.
	firstTail = 1 << 12
	// lookBack is how many earlier items a tail starts with, if the loop reads items, as in x.append(x[-1] + x[-2]).
	lookBack = 4
)

// tail is the last items of a variable that grows.
type tail struct {
	variable *variable
	at       fault.Site
	// array is the signature of the variable if it is one. A row of the port is then a block of it. It is zero for a list.
	array  signature
	port   *port.Port // nil until an item is written or read
	isRead bool
	// Variables for the number of rows, for that of the rows which the variable has too, and for the index of row 0 in it.
	rows, stored, first nest.Reg
	others              []nest.Reg // variables for the lengths of an array's axes after the first
}

func isGrowable(x value.Value) bool {
	return (x.Kind == value.ListKind && isRecord(x)) || (x.Kind == value.ArrayKind && x.Array().Type() != ir.Bool)
}

// appending is a statement such as l.append(x), l = append(l, x, axis=0) or v = concat(v, x).
type appending struct {
	name     string
	call     *lang.Node
	function string
	item     *lang.Node // nil if the statement is no such thing
	hasAxis  bool
}

func (w *World) appending(n *lang.Node) (a appending) {
	a.call = n
	if n.Kind == lang.Assign && n.Text == "" && len(n.Kids[0].Kids) == 1 && n.Kids[0].Kids[0].Kind == lang.Name {
		a.name, a.call = n.Kids[0].Kids[0].Text, n.Kids[1].Kids[0]
	}
	var b *builtin.Builtin
	var arguments []*lang.Node
	switch {
	case n.Kind == lang.Method && w.writesReceiver(n):
		a.name, b, arguments = n.Kids[0].Text, w.Builtin(n.Text), n.Kids
	case n.Kind == lang.Assign && a.call.Kind == lang.Call && a.call.Kids[0].Kind == lang.Name:
		b, arguments = w.Builtin(a.call.Kids[0].Text), a.call.Kids[1:]
	}
	if len(arguments) == 3 && arguments[2].Kind == lang.Keyword && arguments[2].Text == "axis" && value.Literal(arguments[2].Kids[0]).IsSame(value.Number(0)) {
		a.hasAxis, arguments = true, arguments[:2]
	}
	if b != nil && (b.Name == "append" || b.Name == "concat") && len(arguments) == 2 && arguments[0].Kind == lang.Name && arguments[0].Text == a.name &&
		arguments[1].Kind != lang.Keyword && !lang.IsSpread(arguments[1]) {
		a.function, a.item = b.Name, arguments[1]
	}
	return a
}

// suits reports whether the statement adds one item to a list, or joins something to an array along its first axis.
// The rank of a list is 0.
func (a appending) suits(rank int) bool {
	if rank == 0 {
		return a.function == "append" && !a.hasAxis
	}
	return rank == 1 || a.hasAxis
}

// findGrowing makes foreign the variables from before the loop that it only appends to. It gives all that it appends to.
func (p *pass) findGrowing() map[string]bool {
	appends, others := map[string]bool{}, map[string]bool{}
	var visit func(n *lang.Node)
	visit = func(n *lang.Node) {
		switch a := p.world.appending(n); {
		case a.item != nil:
			appends[a.name] = true
			others[a.name] = others[a.name] || !a.suits(value.RankOf(p.outer.valueOf(p.top.anyVariable(a.name))))
		case n.Kind == lang.Assign:
			for _, target := range n.Kids[0].Kids {
				others[resolve.Root(target)] = true
			}
		case n.Kind == lang.Block || n.Kind == lang.If || n.Kind == lang.Try || n.Kind == lang.For || n.Kind == lang.While:
			for _, kid := range n.Kids {
				visit(kid)
			}
		}
	}
	visit(p.root.Node)
	for name := range p.root.Names.Loop(p.root.Node).Writes.All() {
		if appends[name] && !others[name] && isGrowable(p.outer.valueOf(p.top.anyVariable(name))) {
			p.known.foreign[name] = true
		}
	}
	return appends
}

// tailOf gives nil unless a node names a foreign list or array, which the code under way may use through its tail.
func (f *function) tailOf(n *lang.Node) *tail {
	p := f.pass
	if n.Kind != lang.Name || f.depth > 0 || f.Domain != nil || !p.known.foreign[n.Text] || f.Conservative() {
		return nil
	}
	v := f.anyVariable(n.Text)
	if i := slices.IndexFunc(p.program.tails, func(t *tail) bool { return t.variable == v }); i >= 0 {
		return p.program.tails[i]
	}
	if !isGrowable(p.outer.valueOf(v)) {
		return nil
	}
	return f.newTail(v)
}

func (f *function) newTail(v *variable) *tail {
	p, x := f.pass, f.pass.outer.valueOf(v)
	t := &tail{variable: v, at: f.At(), array: arraySignature(x), rows: f.Result(ir.I64), stored: f.Result(ir.I64), first: f.Result(ir.I64)}
	for range t.array.rank - 1 {
		t.others = append(t.others, f.Result(ir.I64))
	}
	p.program.tails = append(p.program.tails, t)
	return t
}

func arraySignature(x value.Value) signature {
	if x.Kind != value.ArrayKind {
		return signature{}
	}
	return signature{kind: x.Kind, typ: x.Array().Type(), rank: x.Array().Rank()}
}

func (t *tail) isArray() bool { return t.array != signature{} }

// accepts reports whether the variable is of the kind that the program was lowered for.
func (t *tail) accepts(x value.Value) bool { return isGrowable(x) && arraySignature(x) == t.array }

// open gives the tail its port, and refuses items of another kind than that has.
func (t *tail) open(p *pass, like port.Like) {
	if t.port == nil {
		t.port = p.ports.New(like, true)
		p.ports.Keep(t.port)
	}
	p.RefuseUnless(t.port.Matches(&like))
}

func (f *function) counted(variable nest.Reg) nest.Reg {
	count := f.Get(variable)
	f.Assume(count, 0, emit.LargestArray)
	return count
}

// appends lowers a statement that makes a variable longer, without copying it. It reports false for any other.
func (f *function) appends(n *lang.Node) bool {
	p := f.pass
	a := p.world.appending(n)
	if a.item == nil || (n.Kind == lang.Assign && !f.callsBuiltin(a.call, a.function)) {
		return false
	}
	if f.depth > 0 || !p.known.foreign[a.name] {
		return f.extends(a)
	}
	t := f.tailOf(&lang.Node{Kind: lang.Name, Text: a.name})
	if t == nil || !a.suits(t.array.rank) {
		return false
	}
	x := f.operand(a.item)
	if t.isArray() {
		x = emit.Operand{Array: f.asBlock(a, x, t.array.typ, t.array.rank)}
		for axis, size := range t.others {
			f.Guard(f.Op(ops.Equal, f.Get(size), x.Array.Dims[1+axis]))
		}
	}
	p.cursor.serialise("it appends to " + a.name)
	t.add(f, t.rows, x)
	return true
}

// add writes the row that a variable numbers, and moves that on.
func (t *tail) add(f *function, next nest.Reg, x emit.Operand) {
	p := f.pass
	like, leaves := p.ports.LikeOf(x)
	t.open(p, like)
	row := f.counted(next)
	hasRoom, write := p.ports.PrepareWrite(t.port, row, leaves)
	f.ExitUnless(hasRoom, p.guards.ownExit(TailIsFull))
	write()
	f.Set(next, f.Op(ops.Add, row, f.Int(1)))
}

// keepsType reports whether joining something to an array leaves its type as it is.
func (f *function) keepsType(t ir.Type, x emit.Operand) bool {
	both := []emit.Operand{{Array: emit.Generated(t, nil, nil)}, x}
	return emit.AreNumeric(both) && f.pass.operators.WorkingType(f.Row(ops.Add), both) == t
}

// asBlock gives what is joined to an array in the type and the rank of that, which it must not change.
func (f *function) asBlock(how appending, x emit.Operand, t ir.Type, rank int) *emit.Array {
	p := f.pass
	f.RefuseUnless(f.keepsType(t, x))
	var block *emit.Array
	if x.Number != nil {
		block = p.arrays.Filled(p.numbers.As(x.Number, t), []nest.Reg{f.Int(1)})
	} else {
		block = p.arrays.Compact(x)
	}
	if how.function == "append" && !how.hasAxis {
		block = p.arrays.Reshaped(block, []nest.Reg{f.Size(block.Dims)})
	}
	f.RefuseUnless(block.Rank() == rank)
	return p.arrays.Converted(block, t)
}

// readsTail lowers len(l) and l[i] for a variable that has a tail. It reports false for any other node.
func (f *function) readsTail(n *lang.Node) (x emit.Operand, reads bool) {
	var t *tail
	switch {
	case len(n.Kids) != 2 || len(f.pass.known.foreign) == 0:
	case n.Kind == lang.Index && n.Kids[1].Kind != lang.Slice:
		t = f.tailOf(n.Kids[0])
	case n.Kind == lang.Call && f.callsBuiltin(n, "len"):
		t = f.tailOf(n.Kids[1])
	}
	if t == nil {
		return x, false
	}
	p := f.pass
	if t.isArray() { // a row of the port must then be one of the array
		like := port.Like{Kind: value.ArrayKind, Type: t.array.typ, Shape: p.outer.valueOf(t.variable).Array().Shape()}
		like.Shape.Dims[0] = 1
		t.open(p, like)
		f.RefuseUnless(t.port.Shape.Dims[0] == 1)
	}
	first, rows := f.counted(t.first), f.counted(t.rows)
	if n.Kind == lang.Call {
		return p.builtins.Integer(f.Op(ops.Add, first, rows)), true
	}
	if t.port == nil {
		items := p.outer.valueOf(t.variable).Parts()
		f.RefuseUnless(len(items) > 0)
		like, fits := port.LikeOf(items[len(items)-1])
		f.RefuseUnless(fits)
		t.open(p, like)
	}
	i := p.numbers.WholeNumber(f.operand(n.Kids[1]))
	row := f.Op(ops.Where, f.Op(ops.Less, i, f.Int(0)), f.Op(ops.Add, i, rows), f.Op(ops.Sub, i, first))
	f.Guard(f.Below(row, rows))
	t.isRead, x = true, p.ports.Read(t.port, row)
	if t.isArray() {
		return f.index(x, []emit.Operand{p.builtins.Integer(f.Int(0))}), true
	}
	return x, true
}

// ready sizes the port, and gives an estimate the shapes of the items that are read.
func (t *tail) ready(b *Binding) {
	if t.port == nil {
		return
	}
	room, x := int64(firstTail)<<b.loop.TailGrowth, b.held(b.cell(t.variable))
	last, fits := port.LikeOf(x)
	if items := x.Parts(); len(items) > 0 {
		last, fits = port.LikeOf(items[len(items)-1].Plain())
	} else {
		last.Shape.Dims[0] = 1
	}
	if fits && t.port.Expect(b.Frame, &last) {
		room = max(room, 2*int64(t.lookBack(b))*last.Size())
	}
	t.port.Reserve(b.Frame, room)
}

// reset makes the tail stand for the variable as it is now.
func (t *tail) reset(b *Binding) {
	x := b.held(b.cell(t.variable))
	if !t.accepts(x) {
		return
	}
	for axis, size := range t.others {
		b.Frame.SetInt(size, x.Array().Dims()[1+axis])
	}
	length, rows := value.CountItems(t.at, x), 0
	for i := max(length-t.lookBack(b), 0); i < length && t.isRead; i++ {
		rows++
		if !t.port.Put(t.at, &b.Memory, int64(rows-1), t.item(b, x, i)) {
			rows = 0
		}
	}
	b.Frame.SetInt(t.rows, int64(rows))
	b.Frame.SetInt(t.stored, int64(rows))
	b.Frame.SetInt(t.first, int64(length-rows))
}

// lookBack reaches further once the program has filled a tail, since a queue is read far from its end.
func (t *tail) lookBack(b *Binding) int {
	if !t.isRead || (t.isArray() && !b.Device.IsHost()) { // there each item is a transfer
		return lookBack
	}
	return lookBack << (2 * min(b.loop.TailGrowth, 4))
}

func (t *tail) item(b *Binding, x value.Value, i int) value.Value {
	if !t.isArray() {
		return x.Parts()[i]
	}
	element, err := x.Array().Slice(graph.Range{Start: i, Count: 1, Step: 1})
	t.at.Check(err)
	return value.OfArray(b.Device.Hold(element))
}

// flush appends the rows that the variable lacks.
func (t *tail) flush(b *Binding) {
	from, to, cell := b.Frame.Int(t.stored), b.Frame.Int(t.rows), b.cell(t.variable)
	if from == to {
		return
	}
	defer b.Device.ReleaseSince(b.Device.Checkpoint())
	b.Frame.SetInt(t.stored, to)
	if b.Function != nil || cell.Kind == value.TracedKind {
		t.flushTraced(b, cell, to)
		return
	}
	if !t.isArray() {
		longer := value.OfList(cell.List().Appended(t.at, t.port.Rows(t.at, &b.Memory, from, to)...))
		t.at.Check(longer.CheckNesting())
		value.Store(cell, longer)
		return
	}
	longer, err := gpu.Extend(b.Device, []graph.Value{cell.Operand(), t.port.Block(t.at, &b.Memory, from, to).Operand()}, 0)
	t.at.Check(err)
	value.Store(cell, value.OfArray(longer))
}
