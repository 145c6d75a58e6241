package clgen

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file gives the source for single elements, where a bool is an int that is 0 or 1.

func (u *unit) elementType(t ir.Type) string {
	if t == ir.Bool {
		return "uchar"
	}
	return u.scalarType(t)
}

// applied writes the commonest operations as C has them. Any other goes through its vector form, with the same value in
// every lane, which a compiler reduces to one.
func (u *unit) applied(op *ops.Op, t ir.Type, args ...string) string {
	arithmetic := map[ops.Code]string{ops.Add: "+", ops.Sub: "-", ops.Mul: "*", ops.Div: "/"}[op.Code()]
	other := map[ops.Code]string{
		ops.Less: "<", ops.LessEqual: "<=", ops.Greater: ">", ops.GreaterEqual: ">=", ops.Equal: "==", ops.NotEqual: "!=",
		ops.And: "&", ops.Or: "|", ops.BitAnd: "&", ops.BitOr: "|", ops.BitXor: "^",
	}[op.Code()]
	switch {
	case op.Code() == ops.Where:
		return fmt.Sprintf("%s ? %s : %s", args[0], args[1], args[2])
	case op.Code() == ops.Sqrt && t.IsFloat():
		return "sqrt(" + args[0] + ")"
	case op.Code() == ops.Not:
		return "!" + args[0]
	case t == ir.I64 && arithmetic != "": // so that it wraps
		return fmt.Sprintf("%s(%s, %s)", u.define(op.Name+"_i64", func() string {
			return fmt.Sprintf("long %s_i64(long x, long y) { return (ulong)x %s (ulong)y; }", op.Name, arithmetic)
		}), args[0], args[1])
	case !t.IsComplex() && arithmetic+other != "":
		return fmt.Sprintf("%s %s %s", args[0], arithmetic+other, args[1])
	}
	name := u.define(fmt.Sprintf("single_%s_%s", op.Name, t), func() string {
		function, result := u.operation(op, t), op.ResultType(t)
		operands := []string{"x", "y", "z"}[:len(args)]
		body := fmt.Sprintf("return one_%s_%s(%s)%s;", op.Name, t, strings.Join(operands, ", "), lowBit(result))
		if _, lanewise := op.OpenCL(t); !lanewise {
			for i, operand := range operands {
				operands[i] = u.inEveryLane(operand, op.OperandType(i, t))
			}
			body = u.firstLane(fmt.Sprintf("%s(%s)", function, strings.Join(operands, ", ")), result)
		}
		if symbol := map[ops.Code]string{ops.FloorDiv: "/", ops.Mod: "%"}[op.Code()]; symbol != "" && t == ir.I64 { // far faster on a GPU
			body = fmt.Sprintf("if (((x | y) >> 32) == 0 && y != 0) return (uint)x %s (uint)y;\n  %s", symbol, body)
		}
		return fmt.Sprintf("%s single_%s_%s(%s) {\n  %s\n}", u.scalarType(result), op.Name, t, parameters(op, t, u.scalarType), body)
	})
	return fmt.Sprintf("%s(%s)", name, strings.Join(args, ", "))
}

func (u *unit) converted(x string, from, to ir.Type) string {
	if from == ir.Bool && to.IsFloat() { // a GPU converts far more slowly than it chooses
		return fmt.Sprintf("(%s ? (%s)1 : 0)", x, u.scalarType(to))
	}
	if !from.IsComplex() && (to.IsFloat() || from == ir.Bool) && !to.IsComplex() {
		return fmt.Sprintf("(%s)%s", u.scalarType(to), x)
	}
	name := fmt.Sprintf("%s_to_%s", from, to)
	u.define(name, func() string {
		body := fmt.Sprintf("const %s xs = %s;\n  ", u.vectorType(from), u.inEveryLane("x", from)) + u.firstLane(u.convert("xs", from, to), to)
		return fmt.Sprintf("%s %s(%s x) {\n  %s\n}", u.scalarType(to), name, u.scalarType(from), body)
	})
	return fmt.Sprintf("%s(%s)", name, x)
}

func (u *unit) inEveryLane(x string, t ir.Type) string {
	switch {
	case t.IsComplex():
		return fmt.Sprintf("(%s){(%s)(%s.re), (%[2]s)(%[3]s.im)}", u.vectorType(t), u.vectorType(t.Real()), x)
	case t == ir.Bool:
		x = "-" + x
	}
	return fmt.Sprintf("(%s)(%s)", u.vectorType(t), x)
}

// firstLane is the statements that return one lane of a vector.
func (u *unit) firstLane(vector string, t ir.Type) string {
	result := "r.s0" + lowBit(t)
	if t.IsComplex() {
		result = fmt.Sprintf("(%s){r.re.s0, r.im.s0}", u.scalarType(t))
	}
	return fmt.Sprintf("const %s r = %s;\n  return %s;", u.vectorType(t), vector, result)
}

func lowBit(t ir.Type) string {
	if t == ir.Bool {
		return " & 1"
	}
	return ""
}

// unpacked makes an element of the words of an ir.Scalar, and packed gives those.
func (u *unit) unpacked(t ir.Type, first, second string) string {
	switch t {
	case ir.F32:
		return fmt.Sprintf("as_float2(%s).x", first)
	case ir.F64:
		return fmt.Sprintf("as_%s(%s)", u.scalarType(t), first)
	case ir.C64:
		return fmt.Sprintf("(%s){as_float2(%s).x, as_float2(%[2]s).y}", u.scalarType(t), first)
	case ir.C128:
		return fmt.Sprintf("(%s){as_double(%s), as_double(%s)}", u.scalarType(t), first, second)
	}
	return first
}

func packed(t ir.Type, x string) []string {
	words := [...]string{"@", "@", "as_uint(@)", "as_long(@)", "as_long((float2)(@.re, @.im))", "as_long(@.re)\nas_long(@.im)"}[t]
	return strings.Split(strings.ReplaceAll(words, "@", x), "\n")
}
