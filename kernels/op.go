// Package kernels says what is computed: the table of elementwise operations (Table, Op), the
// OpenCL C library behind its rows, and the generator that turns a fused program into a kernel.
// It serves package gpu; a program that embeds clrepl needs only package eval.
package kernels

import "github.com/clrepl/clrepl/internal/ir"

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

	result  resultRule
	selects bool // the first operand is a bool, whatever the type of the others
	common  bool // the bytecode kernel has it

	boolean, integer, real, complex form
}

// Block applies an operation to whole slices of elements, passed as their bytes. Operands beyond
// the operation's count are nil. dst may be the very memory of an operand.
type Block func(dst, x, y, z []byte)

// form is an operation on one kind of element. Bools and integers use only the double Block.
type form struct {
	// cl is an OpenCL C expression in x, y and z, in the dialect that library.go describes.
	cl string
	// lanewise says that cl takes single elements and not vectors.
	lanewise       bool
	single, double Block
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

func (op *Op) has(t ir.Type) bool { return op.form(t).cl != "" }

// Block is the Go form of the operation on operands of type t.
func (op *Op) Block(t ir.Type) Block {
	if t.Real() == ir.F32 {
		return op.form(t).single
	}
	return op.form(t).double
}

// Formula is Op applied to Args. With no Op it is a leaf: the operand numbered Param.
type Formula struct {
	Op    string
	Args  []*Formula
	Param int
}

func param(i int) *Formula { return &Formula{Param: i} }

func call(op string, args ...*Formula) *Formula { return &Formula{Op: op, Args: args} }

// Table is every elementwise operation.
type Table struct {
	ops    []Op
	byName map[string]*Op
}

// NewTable builds the table.
func NewTable() *Table {
	t := &Table{ops: rows()}
	t.byName = make(map[string]*Op, len(t.ops))
	for i := range t.ops {
		op := &t.ops[i]
		op.ID = ir.OpID(i)
		t.byName[op.Name] = op
	}
	return t
}

// Ops lists the rows in the order of their IDs.
func (t *Table) Ops() []Op { return t.ops }

// Op finds a row by its own name, or gives nil.
func (t *Table) Op(name string) *Op { return t.byName[name] }
