package product

import "github.com/clrepl/clrepl/kernels/ir"

// The product of a matrix with its own transpose is symmetric, so only its lower half is computed.
const (
	// From symmetricFrom multiply-adds on, that saves more than the second job costs.
	symmetricFrom = 1 << 19
	// A lower product fills whole squares of mirroredBand along its diagonal, which leaves only rectangles to mirror.
	mirroredBand = 8
)

// isGram reports whether one operand is the other's transpose.
func isGram(left, right ir.Matrices) bool { return left.Transposed() == right }

// mirror copies each product's lower half to its upper half. A task fills a square: what lies on the diagonal band by band.
func (r *Routines) mirror(p *plan) Job {
	squares := ir.CeilDiv(p.rows, transposedRows)
	return Job{Tasks: p.products * squares * squares, routines: r, do: func(c core, task int64) {
		product, top, left := task/squares/squares, task/squares%squares*transposedRows, task%squares*transposedRows
		fill := func(top, bottom, left, right int64) {
			c.transpose(p.typ, p.dst.from(product, top, left), p.dst.from(product, left, top), 1, right-left, bottom-top)
		}
		right := min(left+transposedRows, p.rows)
		if top < left {
			fill(top, top+transposedRows, left, right)
		} else if top == left {
			for end := top + mirroredBand; end < right; end += mirroredBand {
				fill(end-mirroredBand, end, end, right)
			}
		}
	}}
}
