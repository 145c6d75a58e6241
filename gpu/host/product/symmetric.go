package product

import "github.com/clrepl/clrepl/kernels/ir"

// The product of a matrix with its own transpose is symmetric, so only its lower half is computed.
const (
	// From symmetricFrom rows on, that saves more than the second job costs.
	symmetricFrom = 96
	// A lower product fills whole squares of mirroredBand along its diagonal, which leaves only rectangles to mirror.
	mirroredBand = 16
)

// isGram reports whether one operand is the other's transpose.
func isGram(left, right ir.Matrices) bool { return left.Transposed() == right }

// mirror copies each product's lower half to its upper half. A task fills a band of rows.
func (r *Routines) mirror(p *plan) Job {
	bands := ir.CeilDiv(p.rows, mirroredBand) - 1
	return Job{Tasks: p.products * bands, routines: r, do: func(c core, task int64) {
		product, top := task/bands, task%bands*mirroredBand
		end := top + mirroredBand
		c.transpose(p.typ, p.dst.from(product, top, end), p.dst.from(product, end, top), 1, p.rows-end, mirroredBand)
	}}
}
