// Package kernels is the table of elementwise operations, from which a Go program picks the Op to give
// to gpu.Device.Apply. A program that embeds the language needs only package eval.
//
// The table itself is in internal/ops, below the OpenCL C generator that reads it.
package kernels

import (
	"unsafe"

	"github.com/clrepl/clrepl/internal/ops"
)

// Op is one row of the table.
type Op ops.Row[Formula]

// row is the same row as package ops has it. The two types differ only in the name of Formula.
func (op *Op) row() *ops.Op { return (*ops.Op)(unsafe.Pointer(op)) }

// Formula defines an operation by other rows. It is Op applied to Args or, with no Op, the operand numbered Param.
type Formula ops.Tree[Formula]

// Table is every elementwise operation.
type Table ops.Table

// NewTable builds the table.
func NewTable() *Table { return (*Table)(ops.NewTable()) }

// Ops lists the rows in the order of their IDs.
func (t *Table) Ops() []Op {
	rows := (*ops.Table)(t).Ops()
	return unsafe.Slice((*Op)(unsafe.Pointer(&rows[0])), len(rows)) // the same rows that Op points to
}

// Op finds a row by its own name, or gives nil.
func (t *Table) Op(name string) *Op { return (*Op)(unsafe.Pointer((*ops.Table)(t).Op(name))) }
