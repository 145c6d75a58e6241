package emit

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Subscripts lowers indices, slices, masks and index arrays, with the guards on their bounds.
type Subscripts struct {
	*Builder
	numbers *Numbers
	arrays  *Arrays
}

// NewSubscripts writes with the builder of the arrays.
func NewSubscripts(arrays *Arrays) *Subscripts {
	return &Subscripts{Builder: arrays.Builder, numbers: arrays.numbers, arrays: arrays}
}

// fromEnd resolves an index or a bound. It speculates that one that need not be negative is not.
func (e *Subscripts) fromEnd(x Operand, length nest.Reg) nest.Reg {
	i := e.numbers.WholeNumber(x)
	switch lo, hi := e.Bounds(i); {
	case lo >= 0:
	case hi < 0:
		return e.Op(ops.Add, i, length)
	case e.Conservative():
		return e.Op(ops.Where, e.Op(ops.Less, i, e.Int(0)), e.Op(ops.Add, i, length), i)
	}
	return i
}

// GuardBounds guards that 0 <= i < limit.
func (e *Subscripts) GuardBounds(i, limit nest.Reg) nest.Reg {
	if !e.TrustsIndices && !e.guards.HoistBoundsGuard(i, limit) {
		e.Guard(e.Below(i, limit))
	}
	e.Assume(i, 0, LargestArray+1)
	return i
}

// cutOf resolves a subscript that is a number or a slice.
func (e *Subscripts) cutOf(x Operand, length nest.Reg) Cut {
	if x.Parts == nil {
		i := e.fromEnd(x, length)
		e.OnFailure("index %s is outside length %s", x.Number.Value, length)
		return Cut{First: e.GuardBounds(i, length), Count: e.Int(1), Step: e.Int(1), drops: true}
	}
	one, c := e.Int(1), e.arrays.All(length)
	bound := func(part Operand, ifLeftOut nest.Reg) nest.Reg {
		if part.IsLeftOut() {
			return ifLeftOut
		}
		i := e.fromEnd(part, length)
		e.OnFailure("slice bound %s is outside length %s; bounds are not clamped", part.Number.Value, length)
		return e.GuardBounds(i, e.Op(ops.Add, length, one))
	}
	if !x.Parts[2].IsLeftOut() {
		c.Step = e.numbers.WholeNumber(x.Parts[2])
	}
	stride := c.Step
	var reach nest.Reg
	if _, hi := e.Bounds(c.Step); hi < 0 {
		c.First, stride = e.Op(ops.Minimum, bound(x.Parts[0], length), e.Op(ops.Sub, length, one)), e.Op(ops.Neg, c.Step)
		reach = e.Op(ops.Sub, c.First, bound(x.Parts[1], e.Int(-1)))
	} else {
		c.First = bound(x.Parts[0], c.First)
		reach = e.Op(ops.Sub, bound(x.Parts[1], length), c.First)
	}
	e.GuardBounds(e.Op(ops.Sub, stride, one), e.Int(1<<20))
	c.Count = e.NewLength(e.Steps(e.NotNegative(reach), stride))
	return c
}

// Cuts resolves the subscripts of the leading axes. An index array leaves its axis whole.
func (e *Subscripts) Cuts(a *Array, subscripts []Operand) (cuts []Cut) {
	e.RefuseUnless(len(subscripts) <= a.Rank())
	for axis, x := range subscripts {
		if x.Array != nil {
			cuts = append(cuts, e.arrays.All(a.Dims[axis]))
		} else {
			cuts = append(cuts, e.cutOf(x, a.Dims[axis]))
		}
	}
	return cuts
}

// Expand puts slices in place of None and "...", and gives the array an axis for each None; see value.Expand.
func (e *Subscripts) Expand(a *Array, subscripts []Operand) (*Array, []Operand) {
	covers := slices.Repeat([]int{1}, len(subscripts))
	for i, x := range subscripts {
		switch {
		case x.Is(value.NoneKind):
			covers[i] = value.NewAxis
		case x.Is(value.EllipsisKind):
			covers[i] = value.OtherAxes
		case x.Array != nil && x.Array.Type == ir.Bool:
			covers[i] = x.Array.Rank()
		}
	}
	expansion, err := value.ExpandCovers(a.Rank(), covers)
	e.RefuseUnless(err == nil)
	plain := slices.Repeat([]Operand{{Parts: make([]Operand, 3)}}, len(expansion.Subscripts))
	for i, written := range expansion.Subscripts {
		if written >= 0 {
			plain[i] = subscripts[written]
		}
	}
	if slices.Contains(expansion.Axes, value.NewAxis) {
		a = e.arrays.Permuted(a, expansion.Axes)
	}
	for axis, x := range plain {
		if mask := x.Array; mask != nil && mask.Type == ir.Bool && mask.Rank() == 1 && a.Rank() > 1 && axis < a.Rank() {
			plain[axis].Array = e.picked(e.arrays.Compact(x), a.Dims[axis])
		}
	}
	return a, plain
}

// Index reads part of an array.
func (e *Subscripts) Index(a *Array, subscripts []Operand) Operand {
	a, subscripts = e.Expand(a, subscripts)
	if slices.ContainsFunc(subscripts, Operand.IsArray) {
		return Operand{Array: e.Selected(a, subscripts)}
	}
	cuts := e.Cuts(a, subscripts)
	if items, known := e.itemsOf(a, cuts[0]); known && cuts[0].drops {
		return Operand{Number: items[0]}
	} else if known {
		return Operand{Array: e.arrays.VectorOf(a.Type, items)}
	}
	if a.Last != nil && cuts[0].drops && e.isMinusOne(subscripts[0]) {
		a, cuts[0].First = a.Last, e.Int(0)
	}
	if len(cuts) == 1 && cuts[0] == e.arrays.All(a.Dims[0]) {
		return Operand{Array: a}
	}
	return e.arrays.PartOf(e.arrays.Sliced(a, cuts))
}

func (e *Subscripts) isMinusOne(x Operand) bool { return e.numbers.WholeNumber(x) == e.Int(-1) }

func (e *Subscripts) itemsOf(a *Array, c Cut) (items []*Number, known bool) {
	var numbers [3]int
	for i, r := range []nest.Reg{c.First, c.Count, c.Step} {
		x, constant := e.Constant(r)
		numbers[i] = int(x[0])
		if !constant || a.Items == nil {
			return nil, false
		}
	}
	for i := range numbers[1] {
		at := numbers[0] + i*numbers[2]
		e.RefuseUnless(at >= 0 && at < len(a.Items))
		items = append(items, a.Items[at])
	}
	return items, true
}

// Unpack takes apart several results, the record of a list, or an array along its first axis.
func (e *Subscripts) Unpack(x Operand, count int) []Operand {
	if x.Record != nil && x.Is(value.ListKind) {
		x.Parts = x.Record.Items
	}
	if x.Parts != nil {
		e.RefuseUnless(len(x.Parts) == count)
		return x.Parts
	}
	a := e.arrays.Compact(x)
	e.Guard(e.Op(ops.Equal, a.Dims[0], e.Int(int64(count))))
	values := make([]Operand, count)
	for i := range values {
		values[i] = e.Index(a, []Operand{{Number: e.numbers.Integer(e.Int(int64(i)))}})
	}
	return values
}

// FlatRange is count elements in row-major order.
func (e *Subscripts) FlatRange(x, start, count Operand) *Array {
	a := e.arrays.Compact(x)
	a = e.arrays.Reshaped(a, []nest.Reg{e.Size(a.Dims)})
	first, length, limit := e.numbers.WholeNumber(start), e.numbers.WholeNumber(count), e.Op(ops.Add, a.Dims[0], e.Int(1))
	e.GuardBounds(e.Op(ops.Add, e.GuardBounds(first, limit), e.GuardBounds(length, limit)), limit)
	return e.arrays.Sliced(a, []Cut{{First: first, Count: e.NewLength(length), Step: e.Int(1)}})
}
