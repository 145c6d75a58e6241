package value

import (
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// itemsPerFetch is how many elements of a vector a loop reads back at a time: enough to hide the
// cost of a transfer, and little to waste if the loop ends early.
const itemsPerFetch = 4096

// CountItems counts what Items gives, or says why a value has none.
func CountItems(at fault.Site, x Value) int {
	switch x.Kind {
	case ListKind:
		return x.List().Len()
	case ArrayKind:
		return x.Array().Dim(0)
	case StringKind:
		return x.Characters()
	case NumberKind:
		at.Fail("a loop goes over a vector or a list, not %s; write range(%s)", x.Describe(), RealText(x.Re, ExactDigits, 64))
	case TableKind:
		if t := x.Table(); t.IsZip {
			return CountItems(at, t.Values[len(t.Values)-1].Primal())
		}
		at.Fail("a loop goes over a vector or a list, not a table; write names(t), or pick a column")
	}
	at.Fail("a loop goes over a vector or a list, not %s", x.Describe())
	return 0
}

// Items gives the items of a list, the characters of a string, the elements of a vector, or the rows of any other array.
func Items(at fault.Site, x Value) iter.Seq[Value] { return ItemsFrom(at, x, 0, CountItems(at, x)) }

// ItemsFrom gives those from one up to another.
func ItemsFrom(at fault.Site, x Value, from, to int) iter.Seq[Value] {
	switch {
	case x.Kind == TableKind:
		return zippedItems(at, x.Table().Values, from, to)
	case x.Kind == ListKind:
		return x.List().between(at, from, to)
	case x.Kind == ArrayKind && x.Array().Rank() == 1:
		return elements(at, x.Array(), from, to)
	}
	return func(yield func(Value) bool) {
		for i := from; i < to; i++ {
			if !yield(Index(nil, at, x, []Value{Number(float64(i))})) {
				return
			}
		}
	}
}

// Zip gives something for a loop to go over, whose items are lists of one item from each of the sequences. It stands for the
// result of zip or enumerate, and a script never sees it. A sequence that is a number counts from that; the last is none.
func Zip(sequences []Value) Value {
	t := &Table{IsZip: true}
	for i, x := range sequences {
		t.Add(strconv.Itoa(i), x)
	}
	return OfTable(t)
}

func zippedItems(at fault.Site, sequences []Value, from, to int) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		fetched := make([][]Value, len(sequences))
		for i := from; i < to; i++ {
			items := make([]Value, len(sequences))
			for k, x := range sequences {
				switch {
				case len(fetched[k]) > 0:
				case x.Kind == NumberKind:
					items[k] = Number(x.Re + float64(i))
					continue
				case hasRows(x): // a row is a temporary, which may not outlast its iteration
					fetched[k] = slices.Collect(ItemsFrom(at, x, i, i+1))
				default:
					fetched[k] = slices.Collect(ItemsFrom(at, x, i, min(i+itemsPerFetch, to)))
				}
				items[k], fetched[k] = fetched[k][0], fetched[k][1:]
			}
			if !yield(OfList(NewList(items))) {
				return
			}
		}
	}
}

func hasRows(x Value) bool {
	return (x.Kind == ArrayKind && x.Array().Rank() > 1) || (x.Kind == TableKind && slices.ContainsFunc(x.Parts(), hasRows))
}

func elements(at fault.Site, vector *graph.Array, from, to int) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		t := vector.Type()
		for start := from; start < to; start += itemsPerFetch {
			count := min(itemsPerFetch, to-start)
			data, err := vector.Peek(graph.Range{Start: start, Count: count, Step: 1})
			at.Check(err)
			for i := range count {
				item := graph.Number{Type: t, Value: ElementAt(data, t, i).Value(t)}
				if t == ir.I64 && math.Abs(real(item.Value)) >= WholeBound {
					item, err = vector.Element(start + i) // which refuses to round
					at.Check(err)
				}
				if !yield(fromNumber(item)) {
					return
				}
			}
		}
	}
}

// Unpack takes apart the results of a call, or the items of an array or list.
func Unpack(at fault.Site, x Value, want int) []Value {
	var count int
	switch x.Kind {
	case TupleKind:
		count = len(x.Tuple())
	case ArrayKind:
		count = x.Array().Dim(0)
	case ListKind:
		count = x.List().Len()
	default:
		at.Fail("the counts must match: %d on the left of =, and %s on the right", want, x.Describe())
	}
	if count != want {
		at.Fail("the counts must match: %d on the left of = and %d on the right", want, count)
	}
	if x.Kind == TupleKind {
		return x.Tuple()
	}
	if x.Kind == ListKind {
		return x.List().Items(at)
	}
	values := make([]Value, 0, count)
	for item := range Items(at, x) {
		values = append(values, item)
	}
	return values
}
