package clgen

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Cost is about how many simple operations the program takes for one element.
func (g *Generator) Cost(p *ir.Program) (total int64) {
	for i := range p.Instrs {
		cost := int64(1)
		switch in := &p.Instrs[i]; in.Kind {
		case ir.Uniform:
			cost = ops.VectorCost
		case ir.Apply:
			cost = g.table.Ops()[in.Op].Cost(ops.WorkingType(p, in))
		}
		if g.target.GPU {
			cost = min(cost, ops.VectorCost)
		}
		total += cost
	}
	return total
}
