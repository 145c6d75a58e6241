package cpu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// variation is how the registers of a loop differ from one iteration to the next.
type variation struct {
	varies map[nest.Reg]bool
	// affine marks the integers that change by a constant stride from one iteration to the next.
	affine map[nest.Reg]bool
	// unitStride marks those whose stride is 1.
	unitStride map[nest.Reg]bool
}

func variationOf(n *nest.Nest, loop *nest.Stmt) variation {
	counter := func() map[nest.Reg]bool { return map[nest.Reg]bool{loop.Dst: true} }
	v := variation{counter(), counter(), counter()}
	for known := 0; known < len(v.varies); {
		known = len(v.varies)
		for s := range nest.All(loop.Body...) {
			if s.Kind <= nest.Worker && slices.ContainsFunc(s.Args, func(r nest.Reg) bool { return v.varies[r] }) {
				v.varies[s.Dst] = true
			}
		}
	}
	for s := range nest.All(loop.Body...) {
		if s.Kind != nest.Apply || n.Type(s.Dst) != ir.I64 || len(s.Args) != 2 || !v.varies[s.Dst] {
			continue
		}
		x, y, code := s.Args[0], s.Args[1], s.Op.Code()
		one := (v.affine[x] && !v.varies[y]) || (v.affine[y] && !v.varies[x])
		v.affine[s.Dst] = (code == ops.Mul && one) || ((code == ops.Add || code == ops.Sub) && (one || (v.affine[x] && v.affine[y])))
		v.unitStride[s.Dst] = one && ((code == ops.Add && (v.unitStride[x] || v.unitStride[y])) || (code == ops.Sub && v.unitStride[x]))
	}
	return v
}
