package value

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
)

// This file writes lists and tables. They are copied on write: one changes in place only while one variable alone refers to it.

// Own gives a variable a list or a table that nothing else can see change.
func Own(at fault.Site, cell *Value) {
	c := cell.container()
	switch {
	case c.isExclusive() && cell.Kind == TableKind:
	case c.isExclusive() && cell.List().dictionary == nil:
		c.prefix, cell.List().lent = nil, false // it takes over what the shorter lists have kept
	case cell.Kind == ListKind:
		Store(cell, OfList(NewList(slices.Clone(cell.List().Items(at)))))
	default:
		own := cell.MapParts(func(_ string, x Value) Value { return x })
		own.Table().IsReport = cell.Table().IsReport
		Store(cell, own)
	}
}

func (c *container) isExclusive() bool {
	for c.refs == 1 && !c.pinned && c.prefix != nil {
		c = &c.prefix.container
	}
	return c.refs == 1 && !c.pinned
}

// PicksItem reports whether the part is one item of a list, or one column of a table.
func (p *Part) PicksItem(of Value) bool {
	return (of.Kind == ListKind || of.Kind == TableKind) && len(p.Subscripts) == 1 && AllIndices(p.Subscripts)
}

// Item gives the item that the part picks. It is undefined for a name that a table lacks.
func (p *Part) Item(of Value) Value {
	if name := p.Subscripts[0]; of.Kind == TableKind && name.Kind == StringKind {
		if i := of.Table().Find(name.Text()); i >= 0 {
			return of.Table().Values[i]
		}
		return Value{}
	}
	return Index(nil, p.At, of, p.Subscripts)
}

// Update lets change write an item of a variable, as if that were a variable itself. Each step of the path picks an item.
// The last may name a new column; a column that is left undefined is removed, and must be the last of its table.
func Update(cell *Value, path []Part, change func(item *Value)) {
	if len(path) == 0 {
		change(cell)
		return
	}
	at, key := path[0].At, path[0].Subscripts[0]
	Own(at, cell)
	c := cell.container()
	var i int
	if cell.Kind == TableKind && key.Kind == StringKind {
		if cell.Table().Find(key.Text()) < 0 {
			CheckListLength(at, len(c.Values)+1)
			cell.Table().Add(key.Text(), Value{})
		}
		i = cell.Table().Find(key.Text())
	} else {
		i = position(at, key, len(c.Values))
	}
	before := censusOf(c.Values[i])
	defer func() {
		if c.Values[i].Kind == UndefinedKind {
			cell.Table().dropLast()
		} else {
			c.account(c.Values[i])
		}
		c.tally(before, -1)
	}()
	Update(&c.Values[i], path[1:], change)
}

func (t *Table) dropLast() {
	last := len(t.Names) - 1
	delete(t.index, t.Names[last])
	t.Names, t.Values, t.nameList = t.Names[:last], t.Values[:last], nil
}

// CheckRoomFor refuses a write that would put too much inside a list or a table. The item is to lie so many levels down, in place of old.
func (x Value) CheckRoomFor(item, old Value, levels int) error {
	one := censusOf(item)
	return census{depth: levels - 1 + one.depth, nested: x.container().nested + one.nested - censusOf(old).nested}.check()
}

// JoinTables gives the columns of some tables, where a later one replaces an earlier one of its name. If the first table is
// a variable's that is not needed again, it may be changed and given back.
func JoinTables(tables []Value, mayChangeFirst bool) (Value, error) {
	if len(tables) == 1 && !mayChangeFirst {
		return tables[0], tables[0].CheckNesting()
	}
	added := &Table{}
	for _, x := range tables[1:] {
		for i, name := range x.Table().Names {
			added.Add(name, x.Table().Values[i])
		}
	}
	OfTable(added).Keep() // it may hold the first table itself
	defer OfTable(added).Release()
	first := tables[0].Table()
	if mayChangeFirst && first.isExclusive() && (census{depth: added.depth, nested: first.nested + added.nested}).check() == nil {
		first.IsReport = false
		for i, name := range added.Names {
			Update(&tables[0], []Part{{Subscripts: []Value{Text(name)}}}, func(item *Value) { Store(item, added.Values[i]) })
		}
		return tables[0], nil
	}
	latest, joined := map[string]Value{}, &Table{}
	for _, t := range []*Table{first, added} {
		for i, name := range t.Names {
			latest[name] = t.Values[i]
		}
	}
	for _, name := range slices.Concat(first.Names, added.Names) {
		if joined.Find(name) < 0 {
			joined.Add(name, latest[name])
		}
	}
	return OfTable(joined), joined.check()
}

// writeItems writes the items of a list that a slice, a mask or indices pick: each from a list or an array, or all from one value.
func (p *Part) writeItems(list, x Value) Value {
	if len(p.Subscripts) != 1 || NeedsExpanding(p.Subscripts) {
		p.At.Fail("%s is written by one index, slice or mask", list.Describe())
	}
	if coded, isCoded := list.List().Coded(); isCoded && (x.Kind == StringKind || x.IsText()) {
		return p.writeCodes(list, coded, x)
	}
	positions := positionsIn(p.At, list.List().Len(), p.Subscripts[0])
	items := []Value{x}
	if count, several := x.Length(); several && count != len(positions) {
		p.At.Fail("%s cannot go into %s; a write never changes the length of a list", x.Describe(), fault.Plural(len(positions), "place"))
	} else if several {
		items = slices.Collect(Items(p.At, x))
	}
	written := slices.Clone(list.List().Items(p.At))
	for k, i := range positions {
		written[i] = items[k%len(items)]
	}
	Store(&list, ListOf(p.At, written))
	return list
}

// writeCodes keeps a column of text on the device.
func (p *Part) writeCodes(list Value, coded Coded, x Value) Value {
	dev := coded.Codes.Device()
	words, several := AsCoded(dev, p.At, x)
	if !several {
		words = Encode(dev, p.At, []string{x.Text()})
	}
	both := Together(dev, p.At, coded, words)
	codes, source := OfArray(both[0].Codes), OfArray(both[1].Codes)
	if !several {
		source = IndexArray(p.At, both[1].Codes, []Value{Number(0)})
	}
	codes.Keep()
	defer func() { codes.Release() }()
	codes = p.Write(codes, source, dev.Checkpoint())
	Store(&list, both[0].With(codes.Array()).List())
	return list
}
