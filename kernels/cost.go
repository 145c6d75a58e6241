package kernels

import "github.com/clrepl/clrepl/internal/ir"

// What an approximated function costs, in simple operations. A processor has vector routines only
// for the common real ones, while a GPU treats them all alike.
const vectorCost, scalarCost = 16, 256

// Cost is about how many simple operations a processor takes for one element of type t.
func (op *Op) Cost(t ir.Type) int64 {
	switch {
	case op.ULP == 0:
		return 1
	case op.common && !t.IsComplex():
		return vectorCost
	}
	return scalarCost
}

// Cost is about how many simple operations the program takes for one element.
func (g *Generator) Cost(p *ir.Program) (total int64) {
	for i := range p.Instrs {
		cost := int64(1)
		switch in := &p.Instrs[i]; in.Kind {
		case ir.Uniform:
			cost = vectorCost
		case ir.Apply:
			cost = g.table.ops[in.Op].Cost(WorkingType(p, in))
		}
		if g.target.GPU {
			cost = min(cost, vectorCost)
		}
		total += cost
	}
	return total
}
