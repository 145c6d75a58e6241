package clgen

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// The files in math/ and the table's rows are written once for both precisions, in OpenCL C with
// these words, which a unit replaces:
//
//	real, realv     float or double, and a vector of LANES of them
//	cplx, cplxv     structs with members re and im, of real and of realv
//	maskv           what comparing two realv gives; boolv is a bool vector (intN, all bits set for true)
//	longv, ulongv   vectors of 64-bit integers
//	to_X, as_X      convert_X and as_X for those vector types
//	load_lanes, store_lanes        vloadN and vstoreN
//	REAL_MAX, REAL_MIN, REAL_EPSILON
//	LANES, DOUBLE, GPU             numbers, also for #if inside a function
//
// Decimal literals such as 0.5 and 1e-3 take the precision of real. A function starts in the first
// column after an empty line. It gets its precision as a suffix and enters only the kernels that call it.
//
//go:embed math/*.cl
var mathFiles embed.FS

const (
	// Contracting a*b + c would make a result depend on what it was fused with.
	noContraction = "#pragma OPENCL FP_CONTRACT OFF\n"
	enableDoubles = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable"
	notInlined    = "#ifdef __NV_CL_C_VERSION\n#define NOT_INLINED __attribute__((noinline))\n#else\n#define NOT_INLINED\n#endif"
)

// library holds the functions of math/ by name. It does not change, so units may share it.
type library struct {
	functions map[string]string
	token     *regexp.Regexp
}

func newLibrary() *library {
	lib := &library{
		functions: map[string]string{},
		token:     regexp.MustCompile(`//.*|0x[\w.]+(?:[+-]\d+f?)?|\d+\.?\d*(?:e[+-]?\d+)?\w*|\w+`),
	}
	start := regexp.MustCompile(`\n\n\S`)
	name := regexp.MustCompile(`(?m)^\w[^(\n]*?(\w+)\(`)
	paths, _ := fs.Glob(mathFiles, "math/*.cl") // embedded, so these reads cannot fail
	for _, path := range paths {
		data, _ := mathFiles.ReadFile(path)
		text := strings.ReplaceAll(string(data), "\r", "")
		for text != "" {
			end := len(text)
			if next := start.FindStringIndex(text); next != nil {
				end = next[1] - 1
			}
			if match := name.FindStringSubmatch(text[:end]); match != nil {
				lib.functions[match[1]] = strings.TrimSpace(text[:end])
			}
			text = text[end:]
		}
	}
	return lib
}

// Target is what generated source needs to know of a device.
type Target struct {
	Lanes int // elements in a vector: 4 or 8
	Group int // the most work-items in a group, a power of two
	GPU   bool
}

// unit collects the definitions that one kernel needs, each once and after those it calls.
type unit struct {
	lib     *library
	target  Target
	defined map[string]bool
	text    strings.Builder
}

func (u *unit) define(name string, source func() string) string {
	if !u.defined[name] {
		u.defined[name] = true
		text := source()
		u.text.WriteString(text + "\n\n")
	}
	return name
}

// specialise rewrites text for the precision of t, and defines the library functions that it calls.
func (u *unit) specialise(text string, t ir.Type) string {
	t = max(t.Real(), ir.F32)
	return u.lib.token.ReplaceAllStringFunc(text, func(word string) string {
		if source, ok := u.lib.functions[word]; ok {
			return u.define(word+"_"+t.String(), func() string { return u.specialise(source, t) })
		}
		if t == ir.F32 && isDecimalLiteral(word) {
			return word + "f"
		}
		return u.word(word, t)
	})
}

func isDecimalLiteral(word string) bool {
	return strings.Trim(word, "0123456789.e+-") == "" && word[0] != 'e' && strings.ContainsAny(word, ".e")
}

func (u *unit) word(word string, t ir.Type) string {
	pick := func(single, double string) string {
		if t == ir.F64 {
			return double
		}
		return single
	}
	lanes := fmt.Sprint(u.target.Lanes)
	switch word {
	case "real":
		return u.scalarType(t)
	case "realv":
		return u.vectorType(t)
	case "cplx":
		return u.scalarType(t.Complex())
	case "cplxv":
		return u.vectorType(t.Complex())
	case "maskv":
		return pick("int", "long") + lanes
	case "boolv":
		return u.vectorType(ir.Bool)
	case "longv", "ulongv":
		return strings.TrimSuffix(word, "v") + lanes
	case "to_realv", "to_maskv", "to_boolv", "to_longv", "to_ulongv":
		return "convert_" + u.word(word[3:], t)
	case "as_realv", "as_maskv", "as_longv", "as_ulongv":
		return "as_" + u.word(word[3:], t)
	case "load_lanes", "store_lanes":
		return "v" + strings.TrimSuffix(word, "_lanes") + lanes
	case "REAL_MAX", "REAL_MIN", "REAL_EPSILON":
		return pick("FLT", "DBL") + word[4:]
	case "LANES":
		return lanes
	case "DOUBLE":
		return pick("0", "1")
	case "GPU":
		if u.target.GPU {
			return "1"
		}
		return "0"
	}
	return word
}

// scalarType names one element in a register.
func (u *unit) scalarType(t ir.Type) string {
	if t.IsComplex() {
		return u.pair(t.String(), u.scalarType(t.Real()))
	}
	u.enable(t)
	return [...]string{"int", "long", "float", "double"}[t]
}

// vectorType names a vector of elements in registers.
func (u *unit) vectorType(t ir.Type) string {
	if t.IsComplex() {
		return u.pair(t.String()+"v", u.vectorType(t.Real()))
	}
	return fmt.Sprint(u.scalarType(t), u.target.Lanes)
}

func (u *unit) pair(name, part string) string {
	return u.define(name, func() string { return fmt.Sprintf("typedef struct { %s re, im; } %s;", part, name) })
}

func (u *unit) enable(t ir.Type) {
	if t == ir.F64 {
		u.define("cl_khr_fp64", func() string { return enableDoubles })
	}
}

// operation defines the vector function of a row that works in type t, and gives its name.
func (u *unit) operation(op *ops.Op, t ir.Type) string {
	name := fmt.Sprintf("op_%s_%s", op.Name, t)
	return u.define(name, func() string {
		expression, lanewise := op.OpenCL(t)
		result, body := op.ResultType(t), u.specialise(expression, t)
		switch {
		case lanewise:
			body = u.laneLoop(op, t, body)
		case result == ir.Bool:
			body = fmt.Sprintf("return convert_%s(%s);", u.vectorType(ir.Bool), body)
		default:
			body = "return " + body + ";"
		}
		return fmt.Sprintf("%s %s(%s) {\n  %s\n}", u.vectorType(result), name, parameters(op, t, u.vectorType), body)
	})
}

func parameters(op *ops.Op, t ir.Type, typeName func(ir.Type) string) string {
	list := make([]string, len(op.Params))
	for i := range list {
		list[i] = typeName(op.OperandType(i, t)) + " " + "xyz"[i:i+1]
	}
	return strings.Join(list, ", ")
}

// laneLoop is the body of a vector function that applies a scalar expression to each lane.
func (u *unit) laneLoop(op *ops.Op, t ir.Type, expression string) string {
	result := op.ResultType(t)
	if result == ir.Bool {
		expression = "(" + expression + ") ? -1 : 0"
	}
	scalar := fmt.Sprintf("one_%s_%s", op.Name, t)
	u.define(scalar, func() string {
		return fmt.Sprintf("%s %s(%s) {\n  return %s;\n}", u.scalarType(result), scalar, parameters(op, t, u.scalarType), expression)
	})
	if u.target.GPU && t.IsComplex() {
		scalar = u.called(scalar, op, t)
	}
	member := func(name string, t ir.Type) string {
		return fmt.Sprintf("union { %s all; %s lane[%d]; } %s", u.vectorType(t), u.scalarType(t.Real()), u.target.Lanes*partsOf(t), name)
	}
	var lines, args []string
	for i := range op.Params {
		name, operand := "xyz"[i:i+1], op.OperandType(i, t)
		lines = append(lines, fmt.Sprintf("%s = {%s};", member(name+"s", operand), name))
		if operand.IsComplex() {
			args = append(args, fmt.Sprintf("(%s){%[2]ss.lane[k], %[2]ss.lane[k + %d]}", u.scalarType(operand), name, u.target.Lanes))
		} else {
			args = append(args, name+"s.lane[k]")
		}
	}
	keep := "rs.lane[k] = r;"
	if result.IsComplex() {
		keep = fmt.Sprintf("rs.lane[k] = r.re; rs.lane[k + %d] = r.im;", u.target.Lanes)
	}
	lines = append(lines, member("rs", result)+";",
		fmt.Sprintf("for (int k = 0; k < %d; k++) {", u.target.Lanes),
		fmt.Sprintf("  %s r = %s(%s);", u.scalarType(result), scalar, strings.Join(args, ", ")),
		"  "+keep, "}", "return rs.all;")
	return strings.Join(lines, "\n  ")
}

// called wraps a long scalar function so that all lanes share one copy of it. A copy for each takes NVIDIA's compiler over twice as long.
func (u *unit) called(function string, op *ops.Op, t ir.Type) string {
	return u.define("called_"+function, func() string {
		u.define("NOT_INLINED", func() string { return notInlined })
		return fmt.Sprintf("NOT_INLINED %s called_%s(%s) {\n  return %[2]s(%[4]s);\n}",
			u.scalarType(op.ResultType(t)), function, parameters(op, t, u.scalarType), strings.Join([]string{"x", "y", "z"}[:len(op.Params)], ", "))
	})
}

func partsOf(t ir.Type) int {
	if t.IsComplex() {
		return 2
	}
	return 1
}
