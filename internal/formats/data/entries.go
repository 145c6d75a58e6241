package data

import (
	"bytes"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Entries collects those of a sparse matrix.
type Entries struct {
	Type          ir.Type
	rows, columns []int64
	values        []byte
}

// Add takes a place that is counted from 0, and the bytes of one element.
func (e *Entries) Add(row, column int64, value []byte) {
	e.rows, e.columns, e.values = append(e.rows, row), append(e.columns, column), append(e.values, value...)
}

// Bytes is the memory that a matrix with so many rows and entries takes.
func (e *Entries) Bytes(rows, entries float64) float64 {
	index := float64(ir.I64.Size())
	return rows*index + entries*(2*index+float64(e.Type.Size()))
}

// Matrix gives them as a matrix of some shape.
func (e *Entries) Matrix(shape []int) Column {
	part := func(t ir.Type, elements []byte) Column {
		return Column{Array: Array{Type: t, Shape: []int{len(e.rows)}, Data: bytes.NewReader(elements)}}
	}
	return Column{Kind: Sparse, Array: Array{Shape: shape}, Parts: []Column{part(ir.I64, ir.Bytes(e.rows)), part(ir.I64, ir.Bytes(e.columns)), part(e.Type, e.values)}}
}
