package value

import (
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

// Expand puts slices in place of None and "...", for an array of some sizes. They pick from that array once it has the
// sizes that Expand gives, with a 1 for each None.
func Expand(at fault.Site, sizes []int, subscripts []Value) (wider []int, plain []Value) {
	covers := func(x Value) int {
		switch x := x.Primal(); {
		case x.Kind == NoneKind || x.Kind == EllipsisKind:
			return 0
		case x.Kind == ArrayKind && x.Array().Type() == ir.Bool:
			return x.Array().Rank()
		}
		return 1
	}
	free := len(sizes)
	for _, x := range subscripts {
		free -= covers(x)
	}
	if free < 0 {
		at.Fail("the subscripts cover %d axes, and there are %d", len(sizes)-free, len(sizes))
	}
	all, hasEllipsis := OfTuple([]Value{Nothing(), Nothing(), Nothing()}), false
	for _, x := range subscripts {
		axes := covers(x)
		switch {
		case x.Kind == NoneKind:
			wider, plain = append(wider, 1), append(plain, all)
		case x.Kind == EllipsisKind && hasEllipsis:
			at.Fail("only one subscript can be ...")
		case x.Kind == EllipsisKind:
			axes, hasEllipsis, plain = free, true, append(plain, slices.Repeat([]Value{all}, free)...)
		default:
			plain = append(plain, x)
		}
		wider, sizes = append(wider, sizes[:axes]...), sizes[axes:]
	}
	return append(wider, sizes...), plain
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
	parts, step := slice.Tuple(), 1
	if !isLeftOut(parts[2]) {
		step = WholeNumber(at, "the step of a slice", parts[2])
		if step == 0 {
			at.Fail("the step of a slice cannot be 0")
		}
	}
	var start, count int
	if step > 0 {
		start = sliceBound(at, parts[0], length, 0)
		count = (sliceBound(at, parts[1], length, length) - start + step - 1) / step
	} else {
		start = min(sliceBound(at, parts[0], length, length), length-1)
		count = (start - sliceBound(at, parts[1], length, -1) - step - 1) / -step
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
