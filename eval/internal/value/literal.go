package value

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/lang"
)

// MakeArray reports whether some items are all numbers, or all arrays of one shape. They may be traced.
func MakeArray(items []Value) bool {
	return !slices.ContainsFunc(items, func(x Value) bool {
		x, first := x.Primal(), items[0].Primal()
		if first.Kind == ArrayKind {
			return x.Kind != ArrayKind || x.Array().Shape() != first.Array().Shape()
		}
		return !x.IsScalar() && !x.IsDeferredNumber()
	})
}

// ArrayOf arranges items that MakeArray in a shape.
func ArrayOf(dev *graph.Device, at fault.Site, shape []int, elements []Value) Value {
	if len(elements) == 0 || elements[0].IsScalar() {
		return uploadNumbers(dev, at, shape, elements)
	}
	return stackArrays(dev, at, shape, elements)
}

// ListOf makes a list, within the limits. It takes over the slice.
func ListOf(at fault.Site, items []Value) Value {
	CheckListLength(at, len(items))
	for i, x := range items {
		items[i] = x.Settled()
	}
	l := OfList(NewList(items))
	at.Check(l.CheckNesting())
	return l
}

// Parenthesised gives the results of return (a, b). Unlike those of return a, b, they may be taken as one value.
func Parenthesised(results []Value) Value {
	x := OfTuple(results)
	x.Re = 1
	return x
}

// IsParenthesised reports whether Parenthesised made the value.
func (x Value) IsParenthesised() bool { return x.Kind == TupleKind && x.Re == 1 }

// LiteralType is the element type for numbers that are written out.
func LiteralType(dev *graph.Device, numbers ...Value) ir.Type {
	switch {
	case slices.ContainsFunc(numbers, func(x Value) bool { return x.Kind == ComplexKind }):
		return dev.DefaultFloat().Complex()
	case len(numbers) == 0, slices.ContainsFunc(numbers, func(x Value) bool { return x.Kind == NumberKind }):
		return dev.DefaultFloat()
	}
	return ir.Bool
}

func uploadNumbers(dev *graph.Device, at fault.Site, shape []int, numbers []Value) Value {
	t := LiteralType(dev, numbers...)
	data := make([]byte, 0, len(numbers)*t.Size())
	for _, x := range numbers {
		element := ir.NewScalar(t, complex(x.Re, x.Im))
		data = append(data, element.Bytes(t)...)
	}
	a, err := dev.Upload(t, shape, bytes.NewReader(data))
	at.Check(err)
	return OfArray(a)
}

// Upload makes a vector from a slice.
func Upload[T goElement](dev *graph.Device, at fault.Site, data []T) Value {
	a, err := dev.Upload(ElementType[T](), []int{len(data)}, bytes.NewReader(BytesOf(data)))
	at.Check(err)
	return OfArray(a)
}

func stackArrays(dev *graph.Device, at fault.Site, shape []int, elements []Value) Value {
	arrays := make([]*graph.Array, len(elements))
	for i, x := range elements {
		arrays[i] = x.Array()
	}
	a, err := gpu.Stack(dev, arrays)
	if err == nil && len(shape) > 1 {
		a, err = a.Reshape(slices.Concat(shape, arrays[0].Sizes())...)
	}
	at.Check(err)
	return OfArray(a)
}

// ElementType gives the element type that T stands for.
func ElementType[T goElement]() ir.Type {
	switch any(*new(T)).(type) {
	case bool:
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

// BytesOf views elements as bytes, without a copy.
func BytesOf[T goElement](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*ElementType[T]().Size())
}

// goElement is the Go form of each element type.
type goElement interface {
	bool | int64 | float32 | float64 | complex64 | complex128
}

// Literal gives the value of a node that is only a number, a bool, a string or "...", and else undefined.
func Literal(n *lang.Node) Value {
	switch n.Kind {
	case lang.Number:
		return Number(n.Value)
	case lang.Imaginary:
		return Complex(complex(0, n.Value))
	case lang.Bool:
		return Bool(n.Value != 0)
	case lang.String:
		return Text(n.Text)
	case lang.Ellipsis:
		return Value{Kind: EllipsisKind}
	case lang.Unary:
		switch operand := n.Kids[0]; {
		case n.Text == "-" && operand.Kind == lang.Number:
			return Number(-operand.Value)
		case n.Text == "-" && operand.Kind == lang.Imaginary:
			return Complex(complex(0, -operand.Value))
		}
	}
	return Value{}
}
