package value

import (
	"slices"
	"unsafe"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

// deferred is a value that has not been worked out, as that may never be needed: a number that lies on the device
// or has not been added up, what a mask picks, or the old value of a variable.
//
// It stands only in a variable, or on its way to arithmetic, a reduction or a write. Everything else gets it Settled.
type deferred struct {
	at      fault.Site
	form    deferredForm
	sources []*graph.Array // what it keeps alive
	known   *Value

	// Of a number.
	op       *ops.Op // nil if it is its one source
	operands []Value
	steps    int
	work     func() Value // of one that is put off
}

type deferredForm uint8

const (
	awaitedNumber deferredForm = iota
	putOffNumber
	pickedElements
	oldArray
)

func (d *deferred) value() Value { return Value{Kind: DeferredKind, ref: unsafe.Pointer(d)} }

func (x Value) deferred() *deferred { return (*deferred)(x.pointer(DeferredKind)) }

// isPending reports whether a value has that form, and has not been settled.
func (x Value) isPending(form deferredForm) bool {
	return x.Kind == DeferredKind && x.deferred().form == form && x.deferred().known == nil
}

// Settled works out a deferred value. Any other it gives as it is.
func (x Value) Settled() Value {
	if x.Kind != DeferredKind {
		return x
	}
	return x.deferred().settle()
}

// Settle does the same in a variable.
func Settle(cell *Value) {
	if cell.Kind == DeferredKind {
		Store(cell, cell.Settled())
	}
}

func (d *deferred) settle() Value {
	if d.known != nil {
		return *d.known
	}
	var x Value
	switch first := d.sources[0]; {
	case d.form == putOffNumber:
		defer first.Device().ReleaseSince(first.Device().Checkpoint())
		x = d.work().Settled()
	case d.form == oldArray:
		d.at.Check(first.Restore())
		x = OfArray(first)
	case d.form == pickedElements:
		// It is not remembered, since the result is a temporary.
		return readSelection(d.at, first, []Value{OfArray(d.sources[1])})
	case d.op == nil:
		element, err := first.Element(0)
		d.at.Check(err)
		x = Number(real(element.Value))
	default:
		x = Apply(first.Device(), d.at, d.op, settled(d.operands)...)
	}
	d.known = &x
	return x
}

func settled(values []Value) []Value {
	values = slices.Clone(values)
	for i, x := range values {
		values[i] = x.Settled()
	}
	return values
}

// SetAside makes the array in a variable cheap to keep while its buffer is written, for a variable that will probably be
// replaced before it is read. See graph.Array.Snapshot.
func SetAside(at fault.Site, cell *Value, reserve bool) {
	dev := cell.Array().Device()
	defer dev.ReleaseSince(dev.Checkpoint())
	if snapshot := cell.Array().Snapshot(reserve); snapshot != nil {
		Store(cell, (&deferred{at: at, form: oldArray, sources: []*graph.Array{snapshot}}).value())
	}
}

// applyDeferred is Apply where an operand is deferred.
func applyDeferred(dev *graph.Device, at fault.Site, op *ops.Op, operands []Value) Value {
	if result, done := applyToPicked(dev, at, op, operands); done {
		return result
	}
	if result, done := applyToPutOff(dev, at, op, operands); done {
		return result
	}
	for i, x := range operands {
		if !x.IsAwaited() {
			operands[i] = x.Settled()
		}
	}
	return applyAwaited(dev, at, op, operands)
}

// DeferIndex is Index, except that it puts off reading a real element from the device, and picking by a mask.
func DeferIndex(dev *graph.Device, at fault.Site, x Value, subscripts []Value) Value {
	if x.Kind != ArrayKind {
		return Index(dev, at, x, subscripts)
	}
	if mask := WholeMask(x.Array(), subscripts); mask != nil {
		return pick(at, x.Array(), mask)
	}
	if x.Array().Type().IsFloat() && x.Array().Stored() && Defers(dev) {
		if i, single := ElementIndex(at, x.Array(), subscripts); single {
			element, err := x.Array().CopyElement(i)
			at.Check(err)
			return Defer(at, element)
		}
	}
	return IndexArray(at, x.Array(), subscripts)
}
