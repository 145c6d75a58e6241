package kernels

import (
	"embed"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
)

// Each file in linear/ has one kernel, named linear, for groups of GROUP = SIDE*SIDE work-items. Its first
// argument is the number of the launch's first group. These names are defined before it:
//
//	element          what a buffer holds; ulong for i64, so that it wraps
//	real, real4      a part of an element, and a vector of four
//	WHOLE, COMPLEX   1 or 0
//	LITERAL(x)       a decimal literal in the precision of real
//
//go:embed linear/*.cl
var linearFiles embed.FS

// Define is a number that a kernel's source takes as a macro.
type Define struct {
	Name  string
	Value int64
}

// Linear gives the source of one of the linear algorithms for elements of type t.
func Linear(name string, t ir.Type, defines ...Define) string {
	var text strings.Builder
	part, element, literal := "float", "real", "x##f"
	switch t.Real() {
	case ir.Bool:
		part = "uchar"
	case ir.I64:
		part = "ulong"
	case ir.F64:
		part, literal = "double", "x"
		text.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
	}
	if t.IsComplex() {
		element = part + "2"
	}
	text.WriteString("#pragma OPENCL FP_CONTRACT OFF\n")
	fmt.Fprintf(&text, "typedef %s real;\ntypedef %[1]s4 real4;\ntypedef %s element;\n#define LITERAL(x) %s\n", part, element, literal)
	var whole int64
	if t == ir.I64 {
		whole = 1
	}
	for _, define := range append(defines, Define{"WHOLE", whole}, Define{"COMPLEX", int64(partsOf(t) - 1)}) {
		fmt.Fprintf(&text, "#define %s %d\n", define.Name, define.Value)
	}
	body, _ := linearFiles.ReadFile("linear/" + name + ".cl") // a wrong name fails the build of the kernel
	text.Write(body)
	return text.String()
}
