package clgen

import (
	"fmt"
	"math"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// input reads what the host has put in a register.
func (w *nestWriter) input(r nest.Reg) string {
	if _, known := w.inputs[r]; !known {
		w.inputs[r], w.Inputs, w.inputWords = w.inputWords, append(w.Inputs, r), w.inputWords+int(ir.CeilDiv(int64(w.Type(r).Size()), 8))
	}
	return w.fromWords(w.Type(r), "in", w.inputs[r])
}

func (w *nestWriter) operand(r nest.Reg) string {
	if text := w.readableOperand(r); text != "" {
		return text
	}
	switch register := &w.Registers[r]; {
	case register.Role == nest.Constant && register.Type <= ir.I64 && int64(register.Value[0]) != math.MinInt64:
		return fmt.Sprintf("%dL", int64(register.Value[0]))
	case register.Role == nest.Variable || register.Depth > 0:
		return fmt.Sprint("r", r)
	}
	return w.input(r)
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
		return w.worker()
	}
	return args[0]
}

// worker numbers the regions of a scratch buffer, in the order that nest.Plan.Workers gives.
func (w *nestWriter) worker() string {
	own := "get_group_id(0)"
	if w.perWorkItem() {
		own = "get_num_groups(0) + get_global_id(0)"
	}
	switch {
	case !w.isPersistent():
		return own
	case len(w.spreads) == 0:
		return "0"
	}
	return "1 + " + own
}

// fromWords reads an ir.Scalar from an array of longs, and toWords writes one.
func (w *nestWriter) fromWords(t ir.Type, array string, at int) string {
	return w.unpacked(t, fmt.Sprintf("%s[%d]", array, at), fmt.Sprintf("%s[%d]", array, at+1))
}

func (w *nestWriter) toWords(r nest.Reg, array string, at int) {
	for i, word := range packed(w.Type(r), w.operand(r)) {
		w.linef("%s[%d] = %s;", array, at+i, word)
	}
}
