package cpu

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/vector"
)

// operand is a value in neighbouring iterations of a loop. One that is the same in all of them has one lane. So has an
// affine one, an I64 that changes by a stride from each to the next, and that lane is its first value.
type operand struct {
	vector.Element
	stride vector.Value
}

func plain(x vector.Value) operand { return operand{Element: vector.Element{Re: x}} }

func (x operand) isAffine() bool { return x.stride.Builder() != nil }

func (x operand) isUniform() bool { return x.Lanes() == 1 && !x.isAffine() }

func (x operand) hasStride(stride int64) bool {
	if !x.isAffine() {
		return false
	}
	bits, known := x.stride.Known()
	return known && int64(bits) == stride
}

// iterations writes the work of so many neighbouring iterations at once. Fused programs and nests both go through it.
type iterations struct {
	b     *vector.Builder
	lanes int
}

// counting is the operand that starts at first.
func (it iterations) counting(first, stride vector.Value) operand {
	x := plain(first)
	if bits, known := stride.Known(); it.lanes > 1 && (!known || bits != 0) {
		x.stride = stride
	}
	return x
}

// spread gives an affine operand its lanes.
func (it iterations) spread(x operand) vector.Element {
	switch {
	case x.hasStride(1):
		x.Re = it.b.Ramp(it.lanes).Add(x.Re)
	case x.isAffine():
		x.Re = it.b.Ramp(it.lanes).Mul(x.stride).Add(x.Re)
	}
	return x.Element
}

func (it iterations) apply(op *ops.Op, t ir.Type, args ...operand) operand {
	if x, is := it.affine(op.Code(), args); is {
		return x
	}
	elements := make([]vector.Element, len(args))
	for i, arg := range args {
		elements[i] = it.spread(arg)
	}
	return operand{Element: op.Write(t, elements...)}
}

func (it iterations) affine(code ops.Code, args []operand) (result operand, is bool) {
	x, y := args[0], args[len(args)-1]
	if x.Lanes() > 1 || y.Lanes() > 1 || (!x.isAffine() && !y.isAffine()) {
		return result, false
	}
	stride := func(x operand) vector.Value {
		if x.isAffine() {
			return x.stride
		}
		return it.b.Word(0)
	}
	switch {
	case code == ops.Add:
		return it.counting(x.Re.Add(y.Re), stride(x).Add(stride(y))), true
	case code == ops.Sub:
		return it.counting(x.Re.Sub(y.Re), stride(x).Sub(stride(y))), true
	case code == ops.Mul && !y.isAffine():
		return it.counting(x.Re.Mul(y.Re), x.stride.Mul(y.Re)), true
	case code == ops.Mul && !x.isAffine():
		return it.counting(x.Re.Mul(y.Re), y.stride.Mul(x.Re)), true
	}
	return result, false
}

func (it iterations) convert(x operand, from, to ir.Type) operand {
	if from == to {
		return x
	}
	return operand{Element: it.spread(x).Convert(from, to)}
}

func (it iterations) uniform(t ir.Type, seed, stream vector.Value, position operand) operand {
	s := maths.Stream{Type: vector.PartType(t), Seed: seed, Number: stream}
	if position.hasStride(1) && stream.Lanes() == 1 { // lanes that have drawn unequal counts of numbers share no block
		return plain(s.From(position.Re, it.lanes))
	}
	return plain(s.At(it.spread(position).Re))
}

// addresses gives each lane's.
func (it iterations) addresses(t ir.Type, array vector.Address, position operand) []vector.Address {
	addresses := make([]vector.Address, it.lanes)
	if !position.isAffine() {
		for i, at := range position.Re.Splat(it.lanes).Each() {
			addresses[i] = array.At(at, t.Size())
		}
		return addresses
	}
	step := position.stride.Times(float64(t.Size()))
	addresses[0] = array.At(position.Re, t.Size()).Word().Address()
	for i := 1; i < it.lanes; i++ {
		if i%2 == 1 {
			addresses[i] = addresses[i-1].At(step, 1)
		} else {
			addresses[i] = addresses[i-2].At(step, 2).Word().Address()
		}
	}
	return addresses
}

// goesBackwards reports whether the elements are neighbours that a register can reverse.
func (it iterations) goesBackwards(t ir.Type, position operand) bool {
	return position.hasStride(-1) && t != ir.Bool && it.lanes >= fewLanes
}

func (it iterations) load(t ir.Type, array vector.Address, position operand) operand {
	var x vector.Element
	switch {
	case position.isUniform():
		x = array.At(position.Re, t.Size()).LoadElements(t, 1)
	case position.hasStride(1):
		x = array.At(position.Re, t.Size()).LoadElements(t, it.lanes)
	case it.goesBackwards(t, position):
		x = array.At(position.Re, t.Size()).Plus((1-it.lanes)*t.Size()).LoadElements(t, it.lanes).Map(vector.Value.Reversed)
	default:
		x = vector.GatherElements(t, it.addresses(t, array, position))
	}
	return operand{Element: x}
}

func (it iterations) store(t ir.Type, array vector.Address, position operand, x vector.Element) {
	switch {
	case it.lanes == 1 || position.hasStride(1):
		array.At(position.Re, t.Size()).StoreElements(t, it.lanes, x)
	case it.goesBackwards(t, position):
		array.At(position.Re, t.Size()).Plus((1-it.lanes)*t.Size()).StoreElements(t, it.lanes, x.Splat(it.lanes).Map(vector.Value.Reversed))
	default:
		addresses := it.addresses(t, array, position)
		for i, each := range x.Splat(it.lanes).Each(t) {
			addresses[i].StoreElements(t, 1, each)
		}
	}
}

// storeWhere leaves out the lanes in which a mask is not set.
func (it iterations) storeWhere(mask vector.Value, t ir.Type, array vector.Address, position operand, x vector.Element) {
	wanted := vector.Element{Re: mask}.Splat(it.lanes).Each(ir.Bool)
	addresses := it.addresses(t, array, position)
	for i, each := range x.Splat(it.lanes).Each(t) {
		it.b.If(wanted[i].Re, func() { addresses[i].StoreElements(t, 1, each) })
	}
}
