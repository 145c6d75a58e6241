package gputest

import (
	"bytes"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Must panics on an error, so that calls can nest.
func Must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// TypeOf is the element type that T holds.
func TypeOf[T ir.Element]() ir.Type {
	var element T
	switch any(element).(type) {
	case uint8:
		return ir.Bool
	case int64:
		return ir.I64
	case float32:
		return ir.F32
	case float64:
		return ir.F64
	case complex64:
		return ir.C64
	}
	return ir.C128
}

// Upload makes a vector, or an array of the given sizes.
func Upload[T ir.Element](d *graph.Device, elements []T, sizes ...int) *graph.Array {
	if sizes == nil {
		sizes = []int{len(elements)}
	}
	return Must(d.Upload(TypeOf[T](), sizes, bytes.NewReader(ir.Bytes(elements))))
}

// Download reads an array whose elements are of type T.
func Download[T ir.Element](a *graph.Array) []T {
	if a.Type() != TypeOf[T]() {
		panic("the array is " + a.Type().String() + ", not " + TypeOf[T]().String())
	}
	var data bytes.Buffer
	if err := a.Download(&data); err != nil {
		panic(err)
	}
	elements := make([]T, a.Size())
	copy(ir.Bytes(elements), data.Bytes())
	return elements
}

// Apply applies an elementwise operation to at least one array.
func Apply(d *graph.Device, code ops.Code, values ...graph.Value) *graph.Array {
	return Must(d.Apply(d.Table().Row(code), values...)).Array
}

// DigitArray has random small whole numbers, whose sums of products are exact in every type.
func DigitArray(d *graph.Device, t ir.Type, sizes ...int) (*graph.Array, []complex128) {
	s := Must(graph.NewShape(sizes))
	random := rand.New(rand.NewPCG(uint64(s.Size()), uint64(sizes[0])))
	values := make([]complex128, s.Size())
	for i := range values {
		values[i] = complex(float64(random.IntN(19)-9), 0)
		if t.IsComplex() {
			values[i] += complex(0, float64(random.IntN(19)-9))
		}
	}
	a := Must(d.Empty(t, s))
	var data []byte
	for _, z := range values {
		element := ir.NewScalar(t, z)
		data = append(data, element.Bytes(t)...)
	}
	if err := d.Engine().Write(a.Buffer(), 0, data); err != nil {
		panic(err)
	}
	return a, values
}

// Widened reads an array of any type without a kernel to convert it.
func Widened(a *graph.Array) []complex128 {
	data, values := Must(a.Peek()), make([]complex128, a.Shape().Size())
	for i := range values {
		var element ir.Scalar
		copy(element.Bytes(a.Type()), data[i*a.Type().Size():])
		values[i] = element.Value(a.Type())
	}
	return values
}

// RoundingsApart is the relative distance of two vectors, in units of the type's epsilon.
func RoundingsApart(got, want []complex128, t ir.Type) float64 {
	var distance, length float64
	for i := range want {
		distance, length = math.Hypot(distance, cmplx.Abs(got[i]-want[i])), math.Hypot(length, cmplx.Abs(want[i]))
	}
	if t.IsDouble() {
		return distance / length / 0x1p-52
	}
	return distance / length / 0x1p-23
}

// TypesOn keeps the types that the device has.
func TypesOn(d *graph.Device, types ...ir.Type) []ir.Type {
	return slices.DeleteFunc(types, func(t ir.Type) bool { return d.CheckType(t) != nil })
}
