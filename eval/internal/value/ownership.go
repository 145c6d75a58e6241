package value

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
)

// container is values that are kept as one. The first reference to it keeps them all, and the last
// releases them, so that passing a wide table around costs no more than passing an array.
type container struct {
	Values []Value
	refs   int
	pinned bool  // something refers to it without being counted, so it is never written in place
	prefix *List // owns the first values, if this is a list that Appended made
	census
	deepest int // how many of the values have its depth
}

// census sums up some values, so that questions about them need no search.
type census struct {
	functions, traced int // values that are one, or hold one
	unsealed          int // the same for functions that can see a call which was running when they were made
	notStrings        int
	owners            int // values that can own device memory
	depth             int // of the lists and tables inside one another
	nested            int // values in those, counted once for each way to reach them
}

func censusOf(x Value) (c census) {
	if x.HoldsFunction() {
		c.functions = 1
	}
	if x.HoldsTraced() {
		c.traced = 1
	}
	if x.Kind != StringKind {
		c.notStrings = 1
	}
	if x.Kind >= FunctionKind {
		c.owners = 1
	}
	if x.Kind == ListKind || x.Kind == TableKind || x.Kind == PictureKind {
		inner := x.container()
		c.depth, c.nested, c.unsealed = inner.depth+1, len(inner.Values)+inner.nested, min(inner.unsealed, 1)
	}
	if x.Kind == FunctionKind && x.Function().waitsFor != nil {
		c.unsealed = 1
	}
	return c
}

func (c *container) add(x Value) {
	c.Values = append(c.Values, x)
	c.account(x)
}

func (c *container) account(x Value) {
	if (x.Kind != NumberKind && x.Kind != ArrayKind) || c.depth > 0 {
		c.tally(censusOf(x), 1)
		return
	}
	c.notStrings, c.deepest = c.notStrings+1, c.deepest+1
	if x.Kind == ArrayKind {
		c.owners++
	}
}

// tally adds the census of one value, or with a change of -1 takes that of a former one away.
func (c *container) tally(one census, change int) {
	c.functions += change * one.functions
	c.traced += change * one.traced
	c.unsealed += change * one.unsealed
	c.notStrings += change * one.notStrings
	c.owners += change * one.owners
	c.nested += change * one.nested
	switch {
	case one.depth > c.depth:
		c.depth, c.deepest = one.depth, 1
	case one.depth == c.depth:
		c.deepest += change
	}
	if c.deepest == 0 {
		c.census = census{}
		for _, x := range c.Values {
			c.account(x)
		}
	}
}

// appendOwned appends what a reference to the container keeps.
func (c *container) appendOwned(values []Value) []Value {
	if c.prefix == nil {
		return append(values, c.Values...)
	}
	return append(append(values, OfList(c.prefix)), c.Values[len(c.prefix.Values):]...)
}

// Showing and saving visit every value inside a list or a table, by recursion. Without these limits,
// l = list(l, l) in a loop would make one that takes them for ever.
const maxDepth, maxNested = 1000, 1 << 24

// CheckNesting refuses a list or a table with too much inside it.
func (x Value) CheckNesting() error { return x.container().check() }

func (c census) check() error {
	switch {
	case c.depth >= maxDepth:
		return fmt.Errorf("lists and tables are nested more than %d deep; append(l, x) makes a list longer", maxDepth)
	case c.nested > maxNested:
		return fmt.Errorf("the lists and tables inside hold more than %d values", maxNested)
	}
	return nil
}

// container gives nil for a value that has none.
func (x Value) container() *container {
	switch x.Kind {
	case FunctionKind:
		return &x.Function().captured
	case ListKind:
		return &x.List().container
	case TableKind:
		return &x.Table().container
	case PictureKind:
		return &x.Picture().container
	case SparseKind:
		return &x.Sparse().container
	}
	return nil
}

// Parts gives the values inside a list, table, picture, sparse matrix or tuple.
func (x Value) Parts() []Value {
	switch x.Kind {
	case ListKind, TableKind, PictureKind, SparseKind:
		return x.container().Values
	case TupleKind:
		return x.Tuple()
	}
	return nil
}

// HoldsFunction reports whether the value is a function or has one inside.
func (x Value) HoldsFunction() bool {
	switch x.Kind {
	case ListKind, TableKind, PictureKind:
		return x.container().functions > 0
	case TupleKind:
		return slices.ContainsFunc(x.Tuple(), Value.HoldsFunction)
	}
	return x.Kind == FunctionKind
}

// EachArray visits the arrays that a value consists of, which are not those that its functions see.
func (x Value) EachArray(visit func(*graph.Array)) {
	x = x.Primal()
	if x.Kind == ArrayKind {
		visit(x.Array())
	}
	for _, part := range x.Parts() {
		part.EachArray(visit)
	}
}

// Keep takes a reference to the value.
func (x Value) Keep() {
	if x.Kind >= FunctionKind {
		x.count(1)
	}
}

// Release undoes a Keep.
func (x Value) Release() {
	if x.Kind >= FunctionKind {
		x.count(-1)
	}
}

// count adds a reference or takes one away. It does not recurse, since functions can form a chain of any length.
func (x Value) count(change int) {
	switch {
	case x.Kind == ArrayKind && change > 0:
		(*graph.Array)(x.ref).Keep()
	case x.Kind == ArrayKind:
		(*graph.Array)(x.ref).Release()
	default:
		x.countInside(change)
	}
}

func (x Value) countInside(change int) {
	if c := x.container(); c != nil && (c.refs+change != max(change, 0) || (c.owners == 0 && c.prefix == nil)) {
		c.refs += change
		return
	}
	var room [8]Value
	for pending := room[:0]; ; {
		switch c := x.container(); {
		case x.Kind == ArrayKind && change > 0:
			x.Array().Keep()
		case x.Kind == ArrayKind:
			x.Array().Release()
		case x.Kind == DeferredKind:
			for _, source := range x.deferred().sources {
				pending = append(pending, OfArray(source))
			}
		case x.Kind == TracedKind:
			pending = append(pending, x.Primal())
		case x.Kind == TupleKind:
			pending = append(pending, x.Tuple()...)
		case c != nil:
			c.refs += change
			if c.refs == max(change, 0) {
				pending = c.appendOwned(pending)
			}
		}
		if len(pending) == 0 {
			return
		}
		x, pending = pending[len(pending)-1], pending[:len(pending)-1]
	}
}

// Store puts x in a variable, which owns a reference to what it holds.
func Store(cell *Value, x Value) {
	if x.Kind >= FunctionKind || cell.Kind >= FunctionKind {
		x = x.Lasting()
		x.Keep()
		cell.Release()
	}
	*cell = x
}

// Hold makes x last, unchanged, to the end of the statement, whatever happens to the variable it came from.
func Hold(dev *graph.Device, x Value) Value {
	if x.Kind >= FunctionKind {
		x.hold(dev)
	}
	return x
}

func (x Value) hold(dev *graph.Device) {
	switch {
	case x.Kind == ArrayKind:
		dev.Hold(x.Array())
	case x.Kind == DeferredKind:
		for _, source := range x.deferred().sources {
			dev.Hold(source)
		}
	case x.Kind == TracedKind:
		x.Primal().hold(dev)
	case x.Kind == TupleKind:
		for _, part := range x.Tuple() {
			part.hold(dev)
		}
	case x.Kind > FunctionKind || (x.Kind == FunctionKind && len(x.container().Values) > 0):
		x.Keep()
		dev.Defer(x.Release)
	}
}

// Kept lists an array for each reference that keeping the values takes, through functions too.
func Kept(values ...Value) []*graph.Array {
	var nodes []*graph.Array
	seen := map[*container]bool{}
	for pending := slices.Clone(values); len(pending) > 0; {
		x := pending[len(pending)-1].Primal()
		pending = pending[:len(pending)-1]
		if x.Kind == ArrayKind {
			nodes = append(nodes, x.Array())
		} else if x.Kind == DeferredKind {
			nodes = append(nodes, x.deferred().sources...)
		} else if c := x.container(); c != nil && !seen[c] {
			seen[c], pending = true, c.appendOwned(pending)
		}
	}
	return nodes
}

// Recount is for a list or a table whose items have been replaced in their cells.
func (x Value) Recount() {
	c := x.container()
	c.census, c.deepest = census{}, 0
	for _, item := range c.Values {
		c.account(item)
	}
}
