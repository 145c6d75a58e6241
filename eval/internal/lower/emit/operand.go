package emit

import (
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// Operand is the value of an expression: a number, an array, several parts, a record, or another value that cannot change.
type Operand struct {
	Number *Number
	Array  *Array
	Parts  []Operand // the results of a call, or the start, stop and step of a slice
	Record *Record
	Rows   *Array // a list of any length, whose items are the rows of this
	Other  value.Value
	// Origin is the number by which the caller knows where a list, a table or a function came from.
	Origin int
	// Parenthesised is set if the Parts may also be taken as one value; see value.Parenthesised.
	Parenthesised bool
}

// Record is a list or a table whose items are known one by one.
type Record struct {
	Form
	Items []Operand
}

// Form is what a record is, apart from the values of its items.
type Form struct {
	Kind  value.Kind // ListKind or TableKind
	Keys  []string   // the names in a table, or the indices of a list
	IsZip bool       // see value.Zip
}

// Equal reports whether two forms are the same. Either may be nil.
func (f *Form) Equal(other *Form) bool {
	return f == other || (f != nil && other != nil && f.Kind == other.Kind && f.IsZip == other.IsZip && slices.Equal(f.Keys, other.Keys))
}

// ListForm is that of a list with so many items.
func ListForm(length int) Form {
	form := Form{Kind: value.ListKind}
	for i := range length {
		form.Keys = append(form.Keys, strconv.Itoa(i))
	}
	return form
}

// List makes a record of some items.
func List(items []Operand) Operand { return Operand{Record: &Record{ListForm(len(items)), items}} }

// Is reports whether it is a value of a kind other than a number or an array, whether that is a record or not.
func (x Operand) Is(kind value.Kind) bool {
	return x.Other.Kind == kind || (x.Record != nil && x.Record.Kind == kind)
}

// IsLeftOut reports whether a bound or an option is missing, or None.
func (x Operand) IsLeftOut() bool { return x.IsNothing() || x.Is(value.NoneKind) }

func (x Operand) IsArray() bool { return x.Array != nil }

// IsNothing reports whether it is no value: an argument that was left out, or a call that gives none.
func (x Operand) IsNothing() bool {
	return x.Number == nil && x.Array == nil && x.Parts == nil && x.Record == nil && x.Rows == nil && x.Other.Kind <= value.NothingKind
}

// Describe names, for a refusal, what is neither a number nor an array.
func (x Operand) Describe() string {
	switch {
	case x.Parts != nil:
		return "several values"
	case x.Is(value.ListKind), x.Rows != nil:
		return "a list"
	case x.Is(value.TableKind):
		return "a table"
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
