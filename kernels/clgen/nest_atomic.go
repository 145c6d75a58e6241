package clgen

import (
	"fmt"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// accumulate writes an atomic Scope. Complex values are only added, so each part goes by itself.
func (w *nestWriter) accumulate(s *nest.Stmt) {
	t, condition := w.Buffers[s.Buffer].Type, ""
	if !w.perWorkItem() {
		w.barrierBefore(hazards{s.Buffer: writtenByAll})
		condition = "if (lane == 0) "
	}
	parts := []string{""}
	if t.IsComplex() {
		parts = []string{".re", ".im"}
	}
	for i, part := range parts {
		w.linef("%s%s((global %s *)(b%d + %s) + %d, %s%s, %s%[8]s);", condition, w.atomic(s, t.Real()), w.scalarType(t.Real()),
			s.Buffer, w.operand(s.Args[0]), i, w.operand(s.Args[1]), part, w.operand(s.Args[2]))
	}
}

// atomic defines an atomic combination by two exchanges: one swaps the element for the identity, and the other puts the
// combination back. If the second finds another work-item's value there, it repeats with that. So work-items that
// contend merge their values, where compare-and-swap would have all but one start again.
func (w *nestWriter) atomic(s *nest.Stmt, t ir.Type) string {
	name, word, exchange := fmt.Sprintf("atomically_%s_%s", s.Op.Name, t), "int", "atomic_xchg"
	if t != ir.F32 {
		word, exchange = "long", "atom_xchg"
		w.define("cl_khr_int64_base_atomics", func() string { return "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable" })
	}
	return w.define(name, func() string {
		if t == ir.I64 && s.Op.Code() == ops.Add {
			return fmt.Sprintf("void %s(global long *element, long x, long identity) {\n  if (x) atom_add(element, x);\n}", name)
		}
		return fmt.Sprintf(`void %[1]s(global %[2]s *element, %[2]s x, %[2]s identity) {
  volatile global %[3]s *p = (global %[3]s *)element;
  while (as_%[3]s(x) != as_%[3]s(identity)) {
    const %[2]s old = as_%[2]s(%[4]s(p, as_%[3]s(identity)));
    x = as_%[2]s(%[4]s(p, as_%[3]s(%[5]s)));
  }
}`, name, w.scalarType(t), word, exchange, w.applied(s.Op, t, "old", "x"))
	})
}
