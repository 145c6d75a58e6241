// Package value is what programs compute: the kinds of Value, who owns their arrays, how they are indexed
// and shown, and the Variables and Frames that hold them. It may use a device. It never evaluates a
// tree, and knows no built-in.
package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Kind says what a Value is.
type Kind uint8

// The kinds from FunctionKind on can own device memory.
const (
	UndefinedKind Kind = iota // a variable without a value, or an argument left out
	NothingKind               // what print gives
	NoneKind
	EllipsisKind // "..." as a subscript
	NumberKind
	BoolKind
	ComplexKind
	StringKind
	UnreadableKind // a column of numbers with a cell that is none; it stands only inside a table
	FunctionKind
	DeferredKind // not worked out yet; see deferred
	TracedKind   // a number or an array that is being differentiated; see Traced
	ArrayKind
	ListKind
	TableKind
	PictureKind
	SparseKind
	TupleKind // several results of a call, or the start, stop and step of a slice
)

// Value is anything the language computes. At four words it is the largest struct that Go keeps in
// registers, which is why ref is a bare pointer and not an interface; kind says what it points to.
type Value struct {
	Kind   Kind
	Re, Im float64 // a bool has Re 0 or 1, and so has a tuple: see Parenthesised. A string has Re 1 if it holds control codes from a file, and its Origin in Im
	ref    unsafe.Pointer
}

// Nothing and the functions after it each make a value of one kind.
func Nothing() Value               { return Value{Kind: NothingKind} }
func None() Value                  { return Value{Kind: NoneKind} }
func Number(x float64) Value       { return Value{Kind: NumberKind, Re: x} }
func Complex(z complex128) Value   { return Value{Kind: ComplexKind, Re: real(z), Im: imag(z)} }
func Text(s string) Value          { return Value{Kind: StringKind, ref: unsafe.Pointer(&text{bytes: s})} }
func OfList(l *List) Value         { return Value{Kind: ListKind, ref: unsafe.Pointer(l)} }
func OfFunction(f *Function) Value { return Value{Kind: FunctionKind, ref: unsafe.Pointer(f)} }
func OfArray(a *graph.Array) Value { return Value{Kind: ArrayKind, ref: unsafe.Pointer(a)} }
func OfTable(t *Table) Value       { return Value{Kind: TableKind, ref: unsafe.Pointer(t)} }
func OfTuple(t []Value) Value      { return Value{Kind: TupleKind, ref: unsafe.Pointer(&t)} }

// Bool makes a bool.
func Bool(b bool) Value {
	if b {
		return Value{Kind: BoolKind, Re: 1}
	}
	return Value{Kind: BoolKind}
}

// Text and the methods after it each give the contents of one kind, and panic on any other.
func (x Value) Text() string        { return x.text().bytes }
func (x Value) List() *List         { return (*List)(x.pointer(ListKind)) }
func (x Value) Function() *Function { return (*Function)(x.pointer(FunctionKind)) }
func (x Value) Array() *graph.Array { return (*graph.Array)(x.pointer(ArrayKind)) }
func (x Value) Table() *Table       { return (*Table)(x.pointer(TableKind)) }
func (x Value) Tuple() []Value      { return *(*[]Value)(x.pointer(TupleKind)) }

// pointer turns a mistaken kind into a panic that the interpreter reports, rather than a wild read.
func (x Value) pointer(k Kind) unsafe.Pointer {
	if x.Kind != k {
		panic("a value is not of the kind expected")
	}
	return x.ref
}

// IsReal is true of numbers and bools, IsScalar of complex numbers too, and IsNumeric of arrays too.
func (x Value) IsReal() bool    { return x.Kind == NumberKind || x.Kind == BoolKind }
func (x Value) IsScalar() bool  { return x.IsReal() || x.Kind == ComplexKind }
func (x Value) IsNumeric() bool { return x.IsScalar() || x.Kind == ArrayKind }

// Describe says what a value is, for an error message.
func (x Value) Describe() string {
	switch x.Kind {
	case NoneKind:
		return "None"
	case EllipsisKind:
		return "..."
	case NumberKind:
		return "the number " + RealText(x.Re, ExactDigits, 64)
	case BoolKind:
		return "the bool " + strconv.FormatBool(x.Re != 0)
	case ComplexKind:
		return "a complex number"
	case StringKind:
		return fmt.Sprintf("the string %.40q", x.Text())
	case ListKind:
		if why := x.List().notNumbers(); why != nil {
			return fmt.Sprintf("a column of text (%v)", why)
		}
		return "a list of " + x.List().Summary()
	case FunctionKind:
		return x.Function().Describe()
	case ArrayKind:
		return fmt.Sprintf("an array (%s)", ArraySummary(x.Array()))
	case TableKind:
		return "a table"
	case PictureKind:
		return "a picture"
	case SparseKind:
		return fmt.Sprintf("a sparse matrix (%s)", x.Sparse().Summary())
	case TracedKind:
		return x.Plain().Describe() + " that is being differentiated"
	}
	return "no value"
}

// ArraySummary gives shape and type, as in "2x3 f64".
func ArraySummary(a *graph.Array) string {
	var sizes []string
	for _, size := range a.Sizes() {
		sizes = append(sizes, strconv.Itoa(size))
	}
	return strings.Join(sizes, "x") + " " + a.Type().String()
}

// Operand gives a number or an array in the device's terms.
func (x Value) Operand() graph.Value {
	switch x.Kind {
	case NumberKind:
		return graph.Real(x.Re)
	case BoolKind:
		return graph.Value{Number: graph.Number{Type: ir.Bool, Value: complex(x.Re, 0)}}
	case ComplexKind:
		return graph.Value{Number: graph.Number{Type: ir.C128, Value: complex(x.Re, x.Im)}}
	}
	return graph.Of(x.Array())
}

// FromDevice is the inverse of Operand.
func FromDevice(v graph.Value) Value {
	if v.Array != nil {
		return OfArray(v.Array)
	}
	return fromNumber(v.Number)
}

// OfScalar gives an element of some type as a number or a bool.
func OfScalar(t ir.Type, x ir.Scalar) Value {
	return fromNumber(graph.Number{Type: t, Value: x.Value(t)})
}

func fromNumber(n graph.Number) Value {
	switch {
	case n.Type == ir.Bool:
		return Bool(n.Value != 0)
	case n.Type.IsComplex():
		return Complex(n.Value)
	}
	return Number(real(n.Value))
}

// ElementAt gives element i of an array's bytes.
func ElementAt(data []byte, t ir.Type, i int) (element ir.Scalar) {
	copy(element.Bytes(t), data[i*t.Size():])
	return element
}

// TypeOf gives the element type of a number or an array.
func TypeOf(x Value) ir.Type {
	if x.Kind == ArrayKind {
		return x.Array().Type()
	}
	return x.Operand().Type
}

// SharesWith reports whether two values are the very same array or table, or both plain numbers.
func (x Value) SharesWith(y Value) bool { return x.ref == y.ref }

// Distinct gives a number that SharesWith tells from all but its own copies. Any other value is so already.
func (x Value) Distinct() Value {
	if x.IsScalar() {
		x.ref = unsafe.Pointer(new(byte))
	}
	return x
}

// IsSame reports whether two values are one and the same, bit for bit.
func (x Value) IsSame(y Value) bool {
	return x.Kind == y.Kind && x.ref == y.ref && math.Float64bits(x.Re) == math.Float64bits(y.Re) && math.Float64bits(x.Im) == math.Float64bits(y.Im)
}

// RankOf gives the number of axes of an array, and 0 for any other value.
func RankOf(x Value) int {
	if x.Kind != ArrayKind {
		return 0
	}
	return x.Array().Rank()
}
