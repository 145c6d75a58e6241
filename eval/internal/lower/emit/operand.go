package emit

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// Operand is the value of an expression: a number, an array, several parts, or another value that cannot change.
type Operand struct {
	Number *Number
	Array  *Array
	Parts  []Operand // the results of a call, or the start, stop and step of a slice
	Other  value.Value
	// Origin is the number by which the caller knows where a table or a function came from.
	Origin int
}

func (x Operand) IsArray() bool { return x.Array != nil }

// IsNothing reports whether it is no value: an argument that was left out, or a call that gives none.
func (x Operand) IsNothing() bool {
	return x.Number == nil && x.Array == nil && x.Parts == nil && x.Other.Kind <= value.NothingKind
}

// Describe names, for a refusal, what is neither a number nor an array.
func (x Operand) Describe() string {
	if x.Parts != nil {
		return "several values"
	}
	return x.Other.Describe()
}

// AreNumeric reports whether all are numbers or arrays.
func AreNumeric(args []Operand) bool {
	return !slices.ContainsFunc(args, func(x Operand) bool { return x.Number == nil && x.Array == nil })
}

// Literal gives a value that is the same at every entry.
func (e *Numbers) Literal(x value.Value) Operand {
	if !x.IsScalar() {
		return Operand{Other: x}
	}
	t := value.TypeOf(x)
	return Operand{Number: e.NumberOf(e.Scalar(t, ir.NewScalar(t, complex(x.Re, x.Im))))}
}

// Truth gives a condition, and refuses anything but one bool.
func (e *Numbers) Truth(x Operand) nest.Reg {
	e.RefuseUnless(x.Number != nil && e.Type(x.Number.Value) == ir.Bool)
	return x.Number.Value
}

// TypeOf is the type of a number, or of the elements of an array.
func (e *Numbers) TypeOf(x Operand) ir.Type {
	if x.Array != nil {
		return x.Array.Type
	}
	e.RefuseUnless(x.Number != nil)
	return e.Type(x.Number.Value)
}
