package lower

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// This file has what a for goes over, and comprehensions.

func (f *function) callsRange(n *lang.Node) bool {
	return keywordsOf(n.Kids) == nil && f.callsBuiltin(n, "range")
}

func (f *function) wholeRamp(call *lang.Node) intrinsic.Ramp {
	return f.pass.builtins.WholeRamp(f.pass.builtins.Arguments(f.pass.world.Builtin("range"), f.operands(call.Kids[1:]), nil))
}

// sequence gives an array, a list, or for a call of zip or enumerate a record like a value.Zip.
func (f *function) sequence(n *lang.Node) emit.Operand {
	var sequences []emit.Operand
	switch isPlain := len(n.Kids) > 1 && n.Kids[1] != nil && n.Kids[1].Kind != lang.Keyword && !slices.ContainsFunc(n.Kids, lang.IsSpread); {
	case isPlain && f.callsBuiltin(n, "zip") && keywordsOf(n.Kids) == nil:
		for _, argument := range n.Kids[1:] {
			sequences = append(sequences, f.sequence(argument))
		}
	case isPlain && f.callsBuiltin(n, "enumerate") && len(n.Kids) <= 3:
		sequences = []emit.Operand{f.pass.numbers.Literal(value.Number(0)), f.sequence(n.Kids[1])}
		if len(n.Kids) == 3 {
			f.RefuseUnless(n.Kids[2].Kind != lang.Keyword || n.Kids[2].Text == "start")
			sequences[0].Number = f.pass.numbers.Integer(f.pass.numbers.WholeNumber(f.operand(n.Kids[2])))
		}
	default:
		x := f.operand(n)
		if x.Rows != nil {
			return emit.Operand{Array: x.Rows}
		}
		f.RefuseUnless(x.Array != nil || x.Is(value.ListKind))
		return f.pass.outer.opened(x)
	}
	zip := emit.List(sequences)
	zip.Record.Kind, zip.Record.IsZip = value.TableKind, true
	return zip
}

func isZip(x emit.Operand) bool { return x.Record != nil && x.Record.IsZip }

// openedZip gives the record of a value.Zip from outside.
func (f *function) openedZip(x emit.Operand) emit.Operand {
	x = f.pass.outer.opened(x)
	for i, part := range x.Record.Items {
		if part.Is(value.TableKind) {
			x.Record.Items[i] = f.openedZip(part)
		}
	}
	return x
}

func holdsList(sequence emit.Operand) bool {
	return sequence.Is(value.ListKind) || (isZip(sequence) && slices.ContainsFunc(sequence.Record.Items, holdsList))
}

// inArrays gives a sequence with an array in place of each list.
func (f *function) inArrays(sequence emit.Operand) emit.Operand {
	switch {
	case sequence.Is(value.ListKind):
		return emit.Operand{Array: f.stacked(sequence.Record.Items)}
	case isZip(sequence):
		zip := &emit.Record{Form: sequence.Record.Form}
		for _, part := range sequence.Record.Items {
			zip.Items = append(zip.Items, f.inArrays(part))
		}
		return emit.Operand{Record: zip}
	}
	return sequence
}

// itemsIn gives the length of a sequence, and a way to its items. That of a list takes only a constant index.
func (f *function) itemsIn(sequence emit.Operand) (count nest.Reg, next item) {
	switch {
	case sequence.Is(value.ListKind):
		return f.Int(int64(len(sequence.Record.Items))), func(index nest.Reg) emit.Operand {
			i, _ := f.Constant(index)
			return sequence.Record.Items[i[0]]
		}
	case !isZip(sequence):
		a := f.pass.arrays.Compact(sequence)
		return a.Dims[0], f.pass.arrays.ItemsIn(a)
	}
	var parts []item
	for _, part := range sequence.Record.Items {
		if part.Number != nil {
			start := f.pass.numbers.WholeNumber(part)
			parts = append(parts, func(index nest.Reg) emit.Operand {
				return emit.Operand{Number: f.pass.numbers.NumberOf(f.Op(ops.Add, start, index))}
			})
			continue
		}
		length, next := f.itemsIn(part)
		if count != 0 {
			f.OnFailure("zip: the lengths %s and %s differ", count, length)
			f.Guard(f.Op(ops.Equal, count, length))
		}
		if _, isConstant := f.Constant(length); count == 0 || (isConstant && holdsList(part)) {
			f.RefuseUnless(count == 0 || f.Op(ops.Equal, count, length) != f.Bool(false))
			count = length
		}
		parts = append(parts, next)
	}
	return count, func(index nest.Reg) emit.Operand {
		var items []emit.Operand
		for _, next := range parts {
			items = append(items, next(index))
		}
		return emit.List(items)
	}
}

// knownItems gives those of a sequence or of several results, if it is known that there are no more than most.
func (f *function) knownItems(x emit.Operand, most int) (items []emit.Operand, known bool) {
	if x.Parts != nil {
		return x.Parts, true
	}
	if a := x.Array; a != nil && a.Items != nil && a.Type == ir.I64 && f.isStd() { // such as a shape
		for _, item := range a.Items {
			items = append(items, emit.Operand{Number: item})
		}
		return items, len(items) <= most
	}
	count, next := f.itemsIn(f.pass.outer.opened(x))
	return f.writtenOut(count, next, most)
}

func (f *function) writtenOut(count nest.Reg, next item, most int) (items []emit.Operand, known bool) {
	length, isConstant := f.Constant(count)
	if !isConstant || length[0] > uint64(most) {
		return nil, false
	}
	for i := range int64(length[0]) {
		items = append(items, next(f.Int(i)))
	}
	return items, true
}

// match takes an item apart, and appends a value for each name of the pattern.
func (f *function) match(pattern *lang.Node, item emit.Operand, values []emit.Operand) []emit.Operand {
	if pattern.Kind == lang.Name {
		return append(values, item)
	}
	for i, part := range f.pass.subscripts.Unpack(f.pass.outer.opened(item), len(pattern.Kids)) {
		values = f.match(pattern.Kids[i], part, values)
	}
	return values
}

// collection is a comprehension under way. A short one is written out, so that its items stay in registers, and under
// map it fuses. Any other is loops that fill a collector.
type collection struct {
	*facts
	items     []emit.Operand
	collector *emit.Collector
	tail      *tail      // in place of that, if it is the root
	row       nest.Reg   // a variable for the next row of the tail
	trips     []nest.Reg // of the clauses under way
	place     nest.Place // of the whole comprehension
}

func (f *function) comprehension(n *lang.Node) emit.Operand {
	c := &collection{facts: f.factsOf(fmt.Sprint("the comprehension at ", n.Offset)), place: f.Here()}
	if c.isLooped {
		c.collector = f.pass.operators.NewCollector()
	}
	count := f.clause(n, c)
	f.Node = n
	if !c.isLooped {
		return f.pass.operators.Brackets(c.items)
	}
	if last := n.Kids[1].Kids[1].Kids[0]; last.Kind != lang.Return || last.Kids[0].IsSpliced() {
		count = 0
	}
	return emit.Operand{Array: c.collector.Result(count)}
}

// needLoops starts again, unless the comprehension is being lowered as loops.
func (c *collection) needLoops() {
	if !c.isLooped {
		c.isLooped = true
		panic(restart{})
	}
}

// clause lowers one "for", and gives its number of turns.
func (f *function) clause(n *lang.Node, c *collection) (count nest.Reg) {
	var next item
	most := MostUnrolled
	if f.callsRange(n.Kids[0]) {
		r := f.wholeRamp(n.Kids[0])
		count, next = r.Count, func(index nest.Reg) emit.Operand {
			return emit.Operand{Number: f.pass.numbers.Integer(f.pass.builtins.Element(r, index))}
		}
	} else {
		sequence := f.sequence(n.Kids[0])
		count, next = f.itemsIn(sequence)
		if holdsList(sequence) {
			most = mostItems
		}
	}
	each := f.closure(n.Kids[1])
	c.trips = append(c.trips, count)
	defer func() { c.trips = c.trips[:len(c.trips)-1] }()
	if !c.isLooped || most == mostItems {
		if items, known := f.writtenOut(count, next, most); known {
			for _, item := range items {
				f.turn(n, each, c, item)
			}
			return count
		}
	}
	c.needLoops()
	before := f.pass.variables.mark()
	f.Loop(nest.Serial, f.Int(0), count, func(loop *nest.Stmt) {
		loop.Exit = f.pass.guards.exit()
		f.turn(n, each, c, next(loop.Dst))
		loop.Steps = arraySteps // about what a call takes the interpreter
	})
	f.pass.variables.undo(before)
	return count
}

// collect lowers what a clause returns: an item, or the next clause.
func (f *function) collect(n *lang.Node) {
	c := f.collection
	if n.IsSpliced() {
		f.clause(n, c)
		return
	}
	if f.Here() != c.place || len(c.items) == emit.LongestLiteral { // a condition decides whether it is there
		c.needLoops()
	}
	x := f.operand(n)
	switch {
	case c.tail != nil:
		c.tail.add(f, c.row, x)
	case c.isLooped:
		c.collector.Add(x, c.trips)
	default:
		c.items = append(c.items, x)
	}
}

// comprehensionRoot lowers a comprehension by itself. Its items go to the tail of the entry's list, and count once their
// turn has ended, since the interpreter can go on only from the start of one.
func (p *pass) comprehensionRoot() {
	n, f := p.root.Node, p.top
	p.cursor.site = site{statement: n, path: []*lang.Node{n}}
	p.declareRange()
	p.declareStreams()
	list := p.outer.follow(reference{global: p.root.Collected}, "the comprehension")
	list.reference.isForeign = true
	c, loop := &collection{facts: &facts{isLooped: true}, tail: f.newTail(list), row: p.Variable(ir.I64, "row")}, f.newLoop(n)
	p.program.counter = loop.index
	p.beginStreams(p.Initialize)
	next, each := p.rootItem(), f.closure(n.Kids[1])
	p.Loop(nest.Serial, p.program.From, p.program.To, func(s *nest.Stmt) {
		loop.stmt, p.cursor.loops = s, []*scriptLoop{loop}
		s.Exit = p.guards.exit()
		p.Set(loop.index, s.Dst)
		p.Set(c.row, p.Get(c.tail.rows))
		p.beginStatement()
		f.turn(n, each, c, next(s.Dst))
		p.Set(c.tail.rows, p.Get(c.row))
		s.Steps += arraySteps
	})
	p.gatherResults()
}

// turn lowers the clause of a comprehension for one item.
func (f *function) turn(n *lang.Node, each emit.Operand, c *collection, item emit.Operand) {
	f.within(each, n, f.match(n.Pattern(), item, nil), func(inner *function) {
		inner.collection = c
		inner.statements(n.Kids[1].Kids[1].Kids)
	})
}
