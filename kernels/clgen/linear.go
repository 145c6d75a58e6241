package clgen

import (
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Define is a number that a kernel's source takes as a macro.
type Define struct {
	Name  string
	Value int64
}

// Linear gives the source of one of the linear algorithms for elements of type t.
//
// The name is that of a file in linear/, and one such as fft_mixed also gets what fft.cl shares. It has one
// kernel, named linear, for groups of GROUP = SIDE*SIDE work-items, whose first argument is the number of the
// launch's first group. These names are defined before it:
//
//	element          what a buffer holds; ulong for i64, so that it wraps
//	real, real4      a part of an element, and a vector of four
//	WHOLE, COMPLEX   1 or 0
//	LITERAL(x)       a decimal literal in the precision of real
//	MATRICES(a)      the parameters for the offset and the three strides of an ir.Matrices
//	POSITION(a, matrix, row, column)   where an element of those lies
func Linear(name string, t ir.Type, defines ...Define) string {
	literal := "x##f"
	if t.IsDouble() {
		literal = "x"
	}
	definitions := defineType("element", t) + defineType("real", t.Real()) + "typedef " + wrappingType(t.Real()) + "4 real4;\n" +
		"#define LITERAL(x) " + literal + "\n" + defineSwitch("WHOLE", t == ir.I64) + defineSwitch("COMPLEX", t.IsComplex()) +
		"#define MATRICES(a) long a##_offset, long a##_step, long a##_rows, long a##_columns\n" +
		"#define POSITION(a, matrix, row, column) (a##_offset + (matrix) * a##_step + (row) * a##_rows + (column) * a##_columns)\n"
	for _, define := range defines {
		definitions += defineNumber(define.Name, define.Value)
	}
	files := []string{"linear/" + name + ".cl"}
	if family, _, found := strings.Cut(name, "_"); found {
		files = []string{"linear/" + family + ".cl", files[0]}
	}
	return handWritten(t, definitions, files...)
}
