package lower

import (
	"context"
	"slices"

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

// This file lets a loop append to a list or a vector. The variable itself is foreign. The new items go to its tail, which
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
	// vector is the signature of the variable if it is one, whose rows are then vectors of its type. It is zero for a list.
	vector signature
	port   *port.Port // nil until an item is written or read
	isRead bool
	// Variables for the number of rows, for that of the rows which the variable has too, and for the index of row 0 in it.
	rows, stored, first nest.Reg
}

func isGrowable(x value.Value) bool {
	return (x.Kind == value.ListKind && isRecord(x)) || (value.RankOf(x) == 1 && x.Array().Type() != ir.Bool)
}

// appended gives the name and the item of l.append(x) or l = append(l, x). For any other node the item is nil.
func (w *World) appended(n *lang.Node) (name string, item *lang.Node) {
	isAppend := func(name string) bool { return w.Builtin(name) == w.Builtin("append") }
	var arguments []*lang.Node
	switch {
	case n.Kind == lang.Method && isAppend(n.Text):
		name, arguments = n.Kids[0].Text, n.Kids
	case n.Kind == lang.Assign && n.Text == "" && len(n.Kids[0].Kids) == 1 && n.Kids[0].Kids[0].Kind == lang.Name:
		if call := n.Kids[1].Kids[0]; call.Kind == lang.Call && call.Kids[0].Kind == lang.Name && isAppend(call.Kids[0].Text) {
			name, arguments = n.Kids[0].Kids[0].Text, call.Kids[1:]
		}
	}
	if len(arguments) != 2 || arguments[0].Kind != lang.Name || arguments[0].Text != name || arguments[1].Kind == lang.Keyword || lang.IsSpread(arguments[1]) {
		return "", nil
	}
	return name, arguments[1]
}

// findGrowing makes foreign the variables from before the loop that it only appends to.
func (p *pass) findGrowing() {
	appends, others := map[string]bool{}, map[string]bool{}
	var visit func(n *lang.Node)
	visit = func(n *lang.Node) {
		switch name, item := p.world.appended(n); {
		case item != nil:
			appends[name] = true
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
}

// tailOf gives nil unless a node names a foreign list or vector, which the code under way may use through its tail.
func (f *function) tailOf(n *lang.Node) *tail {
	p := f.pass
	if n.Kind != lang.Name || f.depth > 0 || f.Domain != nil || !p.known.foreign[n.Text] || f.Conservative() {
		return nil
	}
	v := f.anyVariable(n.Text)
	if i := slices.IndexFunc(p.program.tails, func(t *tail) bool { return t.variable == v }); i >= 0 {
		return p.program.tails[i]
	}
	x := p.outer.valueOf(v)
	if !isGrowable(x) {
		return nil
	}
	t := &tail{variable: v, at: f.At(), vector: vectorSignature(x), rows: f.Result(ir.I64), stored: f.Result(ir.I64), first: f.Result(ir.I64)}
	p.program.tails = append(p.program.tails, t)
	return t
}

func vectorSignature(x value.Value) signature {
	if x.Kind != value.ArrayKind {
		return signature{}
	}
	return signature{kind: x.Kind, typ: x.Array().Type()}
}

func (t *tail) isVector() bool { return t.vector != signature{} }

// accepts reports whether the variable is of the kind that the program was lowered for.
func (t *tail) accepts(x value.Value) bool { return isGrowable(x) && vectorSignature(x) == t.vector }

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

// appends lowers a statement that adds an item to a tail. It reports false for any other.
func (f *function) appends(n *lang.Node) bool {
	p := f.pass
	name, item := p.world.appended(n)
	if item == nil || (n.Kind == lang.Assign && !f.callsBuiltin(n.Kids[1].Kids[0], "append")) {
		return false
	}
	t := f.tailOf(&lang.Node{Kind: lang.Name, Text: name})
	if t == nil {
		return false
	}
	x := f.operand(item)
	if t.isVector() {
		x = f.asElements(x, t.vector.typ)
	}
	like, leaves := p.ports.LikeOf(x)
	t.open(p, like)
	p.cursor.serialise("it appends to " + name)
	row := f.counted(t.rows)
	hasRoom, write := p.ports.PrepareWrite(t.port, row, leaves)
	exit := p.guards.ownExit()
	p.program.Exits[exit].IsFull = true
	f.ExitUnless(hasRoom, exit)
	write()
	f.Set(t.rows, f.Op(ops.Add, row, f.Int(1)))
	return true
}

// asElements gives what is appended to a vector as a vector of its type, which it must not change.
func (f *function) asElements(x emit.Operand, t ir.Type) emit.Operand {
	p := f.pass
	f.RefuseUnless(emit.AreNumeric([]emit.Operand{x}))
	own := emit.Operand{Array: emit.Generated(t, nil, nil)}
	f.RefuseUnless(p.operators.WorkingType(f.Row(ops.Add), []emit.Operand{own, x}) == t)
	if x.Number != nil {
		return emit.Operand{Array: p.arrays.Filled(p.numbers.As(x.Number, t), []nest.Reg{f.Int(1)})}
	}
	a := p.arrays.Compact(x)
	return emit.Operand{Array: p.arrays.Converted(p.arrays.Reshaped(a, []nest.Reg{f.Size(a.Dims)}), t)}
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
	if t.isVector() { // a row is then one element
		t.open(p, port.Like{Kind: value.ArrayKind, Type: t.vector.typ, Shape: graph.ShapeOf(1)})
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
	if t.isVector() {
		return f.index(x, []emit.Operand{p.builtins.Integer(f.Int(0))}), true
	}
	return x, true
}

// ready sizes the port, and gives an estimate the shapes of the items that are read.
func (t *tail) ready(b *Binding) {
	if t.port == nil {
		return
	}
	room, items := int64(firstTail)<<b.loop.TailGrowth, b.cell(t.variable).Parts()
	if len(items) > 0 {
		last, fits := port.LikeOf(items[len(items)-1])
		if fits && t.port.Expect(b.Frame, &last) {
			room = max(room, 2*lookBack*last.Size())
		}
	}
	t.port.Reserve(b.Frame, room)
}

// reset makes the tail stand for the variable as it is now.
func (t *tail) reset(b *Binding) {
	x := *b.cell(t.variable)
	if !t.accepts(x) {
		return
	}
	length, rows := value.CountItems(t.at, x), 0
	for i := max(length-lookBack, 0); i < length && t.isRead; i++ {
		rows++
		if !t.port.Put(t.at, &b.Memory, int64(rows-1), t.item(b, x, i)) {
			rows = 0
		}
	}
	b.Frame.SetInt(t.rows, int64(rows))
	b.Frame.SetInt(t.stored, int64(rows))
	b.Frame.SetInt(t.first, int64(length-rows))
}

func (t *tail) item(b *Binding, x value.Value, i int) value.Value {
	if !t.isVector() {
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
	b.Device.SetContext(context.Background()) // the items of finished iterations must not be lost to Ctrl-C
	defer b.Device.SetContext(b.world.Context.Program.RunContext())
	defer b.Device.ReleaseSince(b.Device.Checkpoint())
	b.Frame.SetInt(t.stored, to)
	if !t.isVector() {
		longer := value.OfList(cell.List().Appended(t.at, t.port.Rows(t.at, &b.Memory, from, to)...))
		t.at.Check(longer.CheckNesting())
		value.Store(cell, longer)
		return
	}
	longer, err := gpu.Extend(b.Device, []graph.Value{cell.Operand(), t.port.Block(t.at, &b.Memory, from, to).Operand()}, 0)
	t.at.Check(err)
	value.Store(cell, value.OfArray(longer))
}
