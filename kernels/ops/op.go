// Package ops is the table of elementwise operations (Table, Op). A row gives an operation's type rule,
// its OpenCL C, its code for the processor, its derivative and its help line. The package knows nothing of arrays, graphs or devices.
package ops

import (
	"cmp"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Op is one row of the table. The function, its method forms, fusion, help and the reference
// page all derive from it.
type Op struct {
	ID       ir.OpID
	Name     string
	Aliases  []string
	Params   []string
	Defaults []float64 // of the last parameters
	Group    string
	Help     string
	Example  string // one expression
	// Operator marks a row that is spelled only as an operator, such as "less" for <.
	Operator bool
	// ULP bounds the error of the real form; 0 means exact or correctly rounded.
	ULP int
	// Formula, when set, defines the operation by other rows, and it has no forms of its own.
	Formula *Formula

	code    Code
	result  resultRule
	selects bool // the first operand is a bool, whatever the type of the others
	common  bool // the bytecode kernel has it

	boolean, integer, real, complex         form
	derivatives                             string // see Op.Derivatives
	complexDerivatives, conjugateDerivative string
	numbers                                 *onNumbers
}

// form is an operation on one kind of element.
type form struct {
	// cl is an OpenCL C expression in x, y and z, in the dialect that package clgen describes.
	cl string
	// lanewise says that cl takes single elements and not vectors.
	lanewise bool
	// write is the processor's form, for both precisions.
	write func(x, y, z element) element
}

func (op *Op) form(t ir.Type) *form {
	switch {
	case t == ir.Bool:
		return &op.boolean
	case t == ir.I64:
		return &op.integer
	case t.IsFloat():
		return &op.real
	}
	return &op.complex
}

// Has reports whether the operation has a form for type t.
func (op *Op) Has(t ir.Type) bool { return op.form(t).cl != "" }

// TakesIntegers reports whether the operation has a meaning only for whole numbers.
func (op *Op) TakesIntegers() bool { return op.Has(ir.I64) && !op.Has(ir.F64) }

// Code is the name of the row in Go.
func (op *Op) Code() Code { return op.code }

// Common reports whether the operation is among the frequent ones, which the bytecode kernel has.
func (op *Op) Common() bool { return op.common }

// Derivatives is the derivative of the real form by each operand, as clrepl expressions with "; " between. They name the
// operands as Params does and the result r, and may call digamma. A derivative that is a bool selects: where it is
// false, the operand has no say. Brackets hold factors that multiply a cotangent in turn, where their own product
// could vanish. A row has derivatives unless it has a Formula or gives only bools and integers.
func (op *Op) Derivatives() string { return op.derivatives }

// ComplexDerivatives is Derivatives for the complex form. A function of one operand that is not holomorphic may also
// have a derivative by the conjugate of that.
func (op *Op) ComplexDerivatives() (derivatives, byConjugate string) {
	return cmp.Or(op.complexDerivatives, op.derivatives), op.conjugateDerivative
}

// OpenCL is the operation on type t as an expression in x, y and z. A lanewise one takes single elements, not vectors.
func (op *Op) OpenCL(t ir.Type) (expression string, lanewise bool) {
	return op.form(t).cl, op.form(t).lanewise
}

// Formula is Op applied to Args. With no Op it is a leaf: the operand numbered Param.
type Formula struct {
	Op    string
	Args  []*Formula
	Param int

	code Code // of Op, which NewTable spells out
}

func param(i int) *Formula { return &Formula{Param: i} }

func call(code Code, args ...*Formula) *Formula { return &Formula{code: code, Args: args} }

// Table is every elementwise operation.
type Table struct {
	ops    []Op
	byName map[string]*Op
	byCode [codeCount]*Op
}

// NewTable builds the table.
func NewTable() *Table {
	t := &Table{ops: rows()}
	t.byName = make(map[string]*Op, len(t.ops))
	numbers := make([]onNumbers, len(t.ops))
	for i := range t.ops {
		op := &t.ops[i]
		op.ID, op.numbers = ir.OpID(i), &numbers[i]
		t.byName[op.Name], t.byCode[op.code] = op, op
	}
	t.byCode[None] = nil
	for i := range t.ops {
		t.spell(t.ops[i].Formula)
	}
	return t
}

func (t *Table) spell(f *Formula) {
	if f == nil || f.code == None {
		return
	}
	f.Op = t.Row(f.code).Name
	for _, arg := range f.Args {
		t.spell(arg)
	}
}

// Row gives the row with a code, or nil for None.
func (t *Table) Row(code Code) *Op { return t.byCode[code] }

// Ops lists the rows in the order of their IDs.
func (t *Table) Ops() []Op { return t.ops }

// Op finds a row by its own name, or gives nil.
func (t *Table) Op(name string) *Op { return t.byName[name] }
