package value

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Index reads part of a value. Each subscript is a number, an array, a string, or a tuple for a slice. See Expand for None and "...".
func Index(dev *graph.Device, at fault.Site, x Value, subscripts []Value) Value {
	switch {
	case x.Kind == ArrayKind:
		return IndexArray(at, x.Array(), subscripts)
	case x.Kind != TableKind && x.Kind != ListKind && x.Kind != StringKind:
		at.Fail("%s cannot be indexed", x.Describe())
	case len(subscripts) == 2 && x.IsText(): // some strings, and some characters of each
		return MapText(dev, at, indexList(at, x.List(), subscripts[0]), func(word Value) Value { return indexText(at, word, subscripts[1]) })
	case len(subscripts) > 1:
		at.Fail("%s takes one subscript, not %d", x.Describe(), len(subscripts))
	case x.Kind == StringKind:
		return indexText(at, x, subscripts[0])
	case x.Kind == TableKind:
		return indexTable(dev, at, x.Table(), subscripts[0])
	}
	return indexList(at, x.List(), subscripts[0])
}

// IndexArray is Index for an array.
func IndexArray(at fault.Site, a *graph.Array, subscripts []Value) Value {
	if i, single := ElementIndex(at, a, subscripts); single {
		element, err := a.Element(i)
		at.Check(err)
		return fromNumber(element)
	}
	if CountArrays(subscripts) > 0 {
		return readSelection(at, a, subscripts)
	}
	part, err := a.Slice(RangesOf(at, a, subscripts)...)
	at.Check(err)
	return OfArray(part)
}

// ElementIndex gives the row-major number of an element, if the subscripts pick just one.
func ElementIndex(at fault.Site, a *graph.Array, subscripts []Value) (index int, single bool) {
	if len(subscripts) > a.Rank() {
		at.Fail("%d subscripts for %s, which has %s", len(subscripts), OfArray(a).Describe(), fault.Plural(a.Rank(), "dimension"))
	}
	if len(subscripts) < a.Rank() || !AllIndices(subscripts) {
		return 0, false
	}
	for axis, x := range subscripts {
		index = index*a.Dim(axis) + position(at, x, a.Dim(axis))
	}
	return index, true
}

// NeedsExpanding reports whether a subscript is None or "...".
func NeedsExpanding(subscripts []Value) bool {
	for i := range subscripts {
		if kind := subscripts[i].Kind; kind == NoneKind || kind == EllipsisKind {
			return true
		}
	}
	return false
}

// NewAxis is the cover of None, and OtherAxes that of "...". Any other subscript's is the number of axes that it picks from.
const NewAxis, OtherAxes = -1, -2

// Expansion is subscripts without None and "...", for an array that has been given an axis for each None.
type Expansion struct {
	Axes       []int // for each axis of that array, the one that it was before, or NewAxis
	Subscripts []int // for each, its place among those that were written, or -1 if it takes all of an axis
}

// ExpandCovers works out the expansion for an array of some rank, from the cover of each subscript.
func ExpandCovers(rank int, covers []int) (e Expansion, err error) {
	free, left := rank, graph.Axes(rank)
	for _, count := range covers {
		free -= max(count, 0)
	}
	if free < 0 {
		return e, fmt.Errorf("the subscripts cover %d axes, and there are %d", rank-free, rank)
	}
	for i, count := range covers {
		switch {
		case count == NewAxis:
			e.Axes, e.Subscripts = append(e.Axes, NewAxis), append(e.Subscripts, -1)
			continue
		case count == OtherAxes && slices.Contains(covers[:i], OtherAxes):
			return e, errors.New("only one subscript can be ...") //nolint:staticcheck // the dots are the subscript, not punctuation
		case count == OtherAxes:
			count, e.Subscripts = free, append(e.Subscripts, slices.Repeat([]int{-1}, free)...)
		default:
			e.Subscripts = append(e.Subscripts, i)
		}
		e.Axes, left = append(e.Axes, left[:count]...), left[count:]
	}
	e.Axes = append(e.Axes, left...)
	return e, nil
}

// Expand puts slices in place of None and "...", for an array of some sizes. They pick from that array once it has the
// sizes that Expand gives, with a 1 for each None.
func Expand(at fault.Site, sizes []int, subscripts []Value) (wider []int, plain []Value) {
	covers := slices.Repeat([]int{1}, len(subscripts))
	for i, x := range subscripts {
		switch x := x.Primal(); {
		case x.Kind == NoneKind:
			covers[i] = NewAxis
		case x.Kind == EllipsisKind:
			covers[i] = OtherAxes
		case x.Kind == ArrayKind && x.Array().Type() == ir.Bool:
			covers[i] = x.Array().Rank()
		}
	}
	e, err := ExpandCovers(len(sizes), covers)
	at.Check(err)
	wider = slices.Repeat([]int{1}, len(e.Axes))
	for i, axis := range e.Axes {
		if axis != NewAxis {
			wider[i] = sizes[axis]
		}
	}
	plain = slices.Repeat([]Value{OfTuple([]Value{Nothing(), Nothing(), Nothing()})}, len(e.Subscripts))
	for i, written := range e.Subscripts {
		if written >= 0 {
			plain[i] = subscripts[written]
		}
	}
	return wider, plain
}

// AllIndices reports whether no subscript is a slice, an array, None or "...".
func AllIndices(subscripts []Value) bool {
	return !slices.ContainsFunc(subscripts, func(x Value) bool {
		return x.Kind == ArrayKind || x.Kind == TupleKind || x.Kind == NoneKind || x.Kind == EllipsisKind
	})
}

// isLeftOut is true of a bound of a slice that is missing, or None.
func isLeftOut(x Value) bool { return x.Kind == NothingKind || x.Kind == NoneKind }

// RangesOf resolves indices and slices.
func RangesOf(at fault.Site, a *graph.Array, subscripts []Value) []graph.Range {
	ranges := make([]graph.Range, len(subscripts))
	for axis, x := range subscripts {
		ranges[axis] = axisRange(at, x, a.Dim(axis))
	}
	return ranges
}

func axisRange(at fault.Site, x Value, length int) graph.Range {
	if x.Kind == TupleKind {
		return sliceRange(at, x, length)
	}
	return graph.Range{Start: position(at, x, length), Count: 1, Step: 1, Drop: true}
}

// position resolves an index, which counts from the end if it is negative.
func position(at fault.Site, x Value, length int) int {
	i := WholeNumber(at, "an index", x)
	if i < -length || i >= length {
		at.Fail("index %d is outside length %d", i, length)
	}
	if i < 0 {
		return i + length
	}
	return i
}

// sliceRange resolves a slice.
func sliceRange(at fault.Site, slice Value, length int) graph.Range {
	parts := slice.Tuple()
	return SliceRange(at, parts[0], parts[1], parts[2], length)
}

// SliceRange resolves from:to:by for an axis of some length.
func SliceRange(at fault.Site, from, to, by Value, length int) graph.Range {
	step := 1
	if !isLeftOut(by) {
		step = WholeNumber(at, "the step of a slice", by)
		if step == 0 {
			at.Fail("the step of a slice cannot be 0")
		}
	}
	var start, count int
	if step > 0 {
		start = sliceBound(at, from, length, 0)
		count = (sliceBound(at, to, length, length) - start + step - 1) / step
	} else {
		start = min(sliceBound(at, from, length, length), length-1)
		count = (start - sliceBound(at, to, length, -1) - step - 1) / -step
	}
	switch {
	case count <= 0:
		return graph.Range{Step: 1}
	case count == 1:
		step = 1 // a huge step would overflow a stride
	}
	return graph.Range{Start: start, Count: count, Step: step}
}

func sliceBound(at fault.Site, x Value, length, ifLeftOut int) int {
	if isLeftOut(x) {
		return ifLeftOut
	}
	i := WholeNumber(at, "a slice bound", x)
	if i < -length || i > length {
		at.Fail("slice bound %d is outside length %d; bounds are not clamped", i, length)
	}
	if i < 0 {
		return i + length
	}
	return i
}

// WholeBound is the size from which not every whole number is a float64.
const WholeBound = 1 << 53

// WholeNumber gives x as a size or an index; what names it in an error.
func WholeNumber(at fault.Site, what string, x Value) int {
	n := int(x.Re)
	if x.Kind != NumberKind || float64(n) != x.Re || math.Abs(x.Re) > WholeBound {
		if x.Kind == NumberKind && math.Abs(x.Re) > WholeBound {
			at.Fail("%s is too large: %s", what, RealText(x.Re, DefaultDigits, 64))
		}
		at.Fail("%s must be a whole number, not %s", what, x.Describe())
	}
	return n
}

// CountArrays counts the values that are arrays.
func CountArrays(values []Value) int {
	count := 0
	for _, x := range values {
		if x.Primal().Kind == ArrayKind {
			count++
		}
	}
	return count
}
