package emit

import (
	"fmt"
	"math"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/nest"
	"github.com/clrepl/clrepl/internal/ops"
)

// This file writes a nest's values. They are single elements, and a bool is an int that is 0 or 1.

func (w *nestWriter) elementType(t ir.Type) string {
	if t == ir.Bool {
		return "uchar"
	}
	return w.scalarType(t)
}

// input reads what the host has put in a register.
func (w *nestWriter) input(r nest.Reg) string {
	if _, known := w.inputs[r]; !known {
		w.inputs[r], w.Inputs = len(w.Inputs), append(w.Inputs, r)
	}
	return w.fromWords(w.Type(r), "in", 2*w.inputs[r])
}

func (w *nestWriter) operand(r nest.Reg) string {
	switch register := &w.Registers[r]; {
	case register.Role == nest.Constant && register.Type <= ir.I64 && int64(register.Value[0]) != math.MinInt64:
		return fmt.Sprintf("%dL", int64(register.Value[0]))
	case register.Role == nest.Variable || register.Depth > 0:
		return fmt.Sprint("r", r)
	}
	return w.input(r)
}

// fromWords reads an ir.Scalar from an array of longs, and toWords writes one.
func (w *nestWriter) fromWords(t ir.Type, array string, at int) string {
	word := fmt.Sprintf("%s[%d]", array, at)
	switch t {
	case ir.F32:
		return fmt.Sprintf("as_float2(%s).x", word)
	case ir.F64:
		return fmt.Sprintf("as_%s(%s)", w.scalarType(t), word)
	case ir.C64:
		return fmt.Sprintf("(%s){as_float2(%s).x, as_float2(%[2]s).y}", w.scalarType(t), word)
	case ir.C128:
		return fmt.Sprintf("(%s){as_double(%s), as_double(%s[%d])}", w.scalarType(t), word, array, at+1)
	}
	return word
}

func (w *nestWriter) toWords(r nest.Reg, array string, at int) {
	w.linef("%s[%d] = %s;", array, at, strings.ReplaceAll([...]string{"@", "@", "as_uint(@)", "as_long(@)", "as_long((float2)(@.re, @.im))", "as_long(@.re)"}[w.Type(r)], "@", w.operand(r)))
	if w.Type(r) == ir.C128 {
		w.linef("%s[%d] = as_long(%s.im);", array, at+1, w.operand(r))
	}
}

// computed is the right side for a statement that sets a register.
func (w *nestWriter) computed(s *nest.Stmt) string {
	args := make([]string, len(s.Args))
	for i, arg := range s.Args {
		args[i] = w.operand(arg)
	}
	switch s.Kind {
	case nest.Apply:
		return w.applied(s.Op, w.WorkingType(s), args...)
	case nest.Combine:
		return w.applied(s.Op, w.Type(s.Dst), w.operand(s.Dst), args[0])
	case nest.Convert:
		return w.converted(args[0], w.Type(s.Args[0]), w.Type(s.Dst))
	case nest.Below:
		return fmt.Sprintf("(ulong)%s < (ulong)%s", args[0], args[1])
	case nest.Uniform:
		return fmt.Sprintf("%s(%s)", w.specialise("uniform_one", w.Type(s.Dst)), strings.Join(args, ", "))
	case nest.Load:
		return fmt.Sprintf("b%d[%s]", s.Buffer, args[0])
	case nest.Worker:
		if w.byItems() {
			return "get_num_groups(0) + get_global_id(0)"
		}
		return "get_group_id(0)"
	}
	return args[0]
}

// applied writes the commonest operations as C has them. Any other goes through its vector form, with the same value in
// every lane, which a compiler reduces to one.
func (w *nestWriter) applied(op *ops.Op, t ir.Type, args ...string) string {
	arithmetic := map[ops.Code]string{ops.Add: "+", ops.Sub: "-", ops.Mul: "*", ops.Div: "/"}[op.Code()]
	other := map[ops.Code]string{
		ops.Less: "<", ops.LessEqual: "<=", ops.Greater: ">", ops.GreaterEqual: ">=", ops.Equal: "==", ops.NotEqual: "!=",
		ops.And: "&", ops.Or: "|", ops.BitAnd: "&", ops.BitOr: "|", ops.BitXor: "^",
	}[op.Code()]
	switch {
	case op.Code() == ops.Where:
		return fmt.Sprintf("%s ? %s : %s", args[0], args[1], args[2])
	case op.Code() == ops.Not:
		return "!" + args[0]
	case t == ir.I64 && arithmetic != "": // so that it wraps
		return fmt.Sprintf("(long)((ulong)%s %s (ulong)%s)", args[0], arithmetic, args[1])
	case !t.IsComplex() && arithmetic+other != "":
		return fmt.Sprintf("%s %s %s", args[0], arithmetic+other, args[1])
	}
	name := w.define(fmt.Sprintf("single_%s_%s", op.Name, t), func() string {
		function, result := w.operation(op, t), op.ResultType(t)
		operands := []string{"x", "y", "z"}[:len(args)]
		body := fmt.Sprintf("return one_%s_%s(%s)%s;", op.Name, t, strings.Join(operands, ", "), lowBit(result))
		if _, lanewise := op.OpenCL(t); !lanewise {
			for i, operand := range operands {
				operands[i] = w.inEveryLane(operand, op.OperandType(i, t))
			}
			body = w.firstLane(fmt.Sprintf("%s(%s)", function, strings.Join(operands, ", ")), result)
		}
		return fmt.Sprintf("%s single_%s_%s(%s) {\n  %s\n}", w.scalarType(result), op.Name, t, parameters(op, t, w.scalarType), body)
	})
	return fmt.Sprintf("%s(%s)", name, strings.Join(args, ", "))
}

func (w *nestWriter) converted(x string, from, to ir.Type) string {
	if !from.IsComplex() && (to.IsFloat() || from == ir.Bool) && !to.IsComplex() {
		return fmt.Sprintf("(%s)%s", w.scalarType(to), x)
	}
	name := fmt.Sprintf("%s_to_%s", from, to)
	w.define(name, func() string {
		body := fmt.Sprintf("const %s xs = %s;\n  ", w.vectorType(from), w.inEveryLane("x", from)) + w.firstLane(w.convert("xs", from, to), to)
		return fmt.Sprintf("%s %s(%s x) {\n  %s\n}", w.scalarType(to), name, w.scalarType(from), body)
	})
	return fmt.Sprintf("%s(%s)", name, x)
}

func (w *nestWriter) inEveryLane(x string, t ir.Type) string {
	switch {
	case t.IsComplex():
		return fmt.Sprintf("(%s){(%s)(%s.re), (%[2]s)(%[3]s.im)}", w.vectorType(t), w.vectorType(t.Real()), x)
	case t == ir.Bool:
		x = "-" + x
	}
	return fmt.Sprintf("(%s)(%s)", w.vectorType(t), x)
}

// firstLane is the statements that return one lane of a vector.
func (w *nestWriter) firstLane(vector string, t ir.Type) string {
	result := "r.s0" + lowBit(t)
	if t.IsComplex() {
		result = fmt.Sprintf("(%s){r.re.s0, r.im.s0}", w.scalarType(t))
	}
	return fmt.Sprintf("const %s r = %s;\n  return %s;", w.vectorType(t), vector, result)
}

func lowBit(t ir.Type) string {
	if t == ir.Bool {
		return " & 1"
	}
	return ""
}
