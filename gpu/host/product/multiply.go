package product

import "github.com/clrepl/clrepl/kernels/ir"

const (
	// A panel of the right operand has at most panelBytes, so that it leaves the left one in the first-level cache.
	panelBytes = 32 << 10
	// mostDepth terms are added in a row, which bounds the rounding error.
	mostDepth = 256
	// An operand that is read in place from long rows is read leastDepth of those at a time, as streams that a processor can follow.
	leastDepth = 8
	// The right operand is read in place if at most fewTiles read each panel. So is the left one.
	fewTiles = 4
	// packedTiles rows of tiles of the left operand are packed at a time.
	packedTiles = 8
	// Dot products repay adding up their lanes from shortestDot terms on with a vector, and from longDot vectors with a matrix.
	shortestDot, longDot = 8, 24
	// With more than fewDots rows and columns, outer products repay transposing the right operand.
	fewDots = 24
)

// plan is how a product is done. Only the kind of its tiles and its depth have an effect on the result, and those do not
// depend on the number of cores.
//
// A task makes one block. It goes through the terms, depth at a time, and keeps that part of the right operand in the
// second-level cache while each panel of the left one meets all of it.
type plan struct {
	tiling
	grid
	dst, left, right matrices
	// Each of the products is one of the runs of a sum of terms.
	products, rows, columns, terms, run, runs int64
	depth                                     int64
	packsLeft, packsRight, lower              bool
	leftRoom                                  int64 // where the packed left operand starts in a task's memory
}

// Multiply gives jobs to be done one after another, for so many cores.
func (r *Routines) Multiply(m ir.MatrixProduct, cores int) []Job {
	p := r.plan(m)
	symmetric := !m.Subtracts && !m.Lower && p.kind == outerProducts && p.rows > 2*mirroredBand && p.rows*p.rows*p.run >= symmetricFrom && isGram(m.Left, m.Right)
	p.lower = p.lower || symmetric
	p.grid = r.gridFor(p, int64(cores))
	jobs := []Job{{Tasks: ir.CeilDiv(p.products, p.group) * p.down * p.across, routines: r, room: p.layOutRoom(), do: p.do}}
	if symmetric {
		jobs = append(jobs, r.mirror(p))
	}
	return jobs
}

func (r *Routines) plan(m ir.MatrixProduct) *plan {
	p := &plan{
		dst: matricesOf(m.Dst), left: matricesOf(m.Left), right: matricesOf(m.Right), lower: m.Lower,
		products: m.Dst.Batch, rows: m.Dst.Rows, columns: m.Dst.Columns, terms: m.Left.Columns, run: m.Run, runs: m.Parts(),
	}
	p.variant = variant{typ: m.Dst.Type, subtracts: m.Subtracts, conjugateLeft: m.Left.Conjugated, conjugateRight: m.Right.Conjugated}
	size, least, most := int64(p.typ.Size()), min(p.rows, p.columns), max(p.rows, p.columns)
	thin := least <= dotRows || most <= fewDots
	if p.left.column == size && p.right.row == size && ((least == 1 && p.run >= shortestDot) || (thin && p.run*size >= longDot*r.vectorBytes)) {
		r.planDots(p)
	} else {
		r.planOuterProducts(p)
	}
	p.depth = min(p.depth, p.run)
	return p
}

// exchange turns to the transposed product.
func (p *plan) exchange() {
	p.dst, p.left, p.right = p.dst.transposed(), p.right.transposed(), p.left.transposed()
	p.rows, p.columns, p.conjugateLeft, p.conjugateRight, p.lower = p.columns, p.rows, p.conjugateRight, p.conjugateLeft, false
}

func (r *Routines) planDots(p *plan) {
	if p.rows < p.columns {
		p.exchange()
	}
	p.tiling = r.dotTiling(p.variant, p.rows, p.columns)
	bytes := 4 * mostDepth * r.vectorBytes // each lane adds only its share
	if p.columns > p.width {
		bytes = panelBytes / 2 / dotRows
	}
	p.depth = bytes / int64(p.typ.Size())
}

func (r *Routines) planOuterProducts(p *plan) {
	size := int64(p.typ.Size())
	// A vector can stand on either side. It goes where the matrix need not be packed.
	if (p.columns == 1 && p.left.row == size && p.dst.row == size) || (p.rows == 1 && p.right.column != size) {
		p.exchange()
	}
	p.tiling = r.outerTiling(p.variant, p.rows, p.columns)
	depth := min(mostDepth, panelBytes/(p.width*size))
	// inPlace is the depth over which an operand with this stride stays close together.
	inPlace := func(stride, tiles int64) int64 {
		return max(panelBytes/max(stride, -stride, 1), leastDepth*tiles)
	}
	down, across := ir.CeilDiv(p.rows, p.height), ir.CeilDiv(p.columns, p.width)
	p.packsRight = p.right.column != size || (down > fewTiles && p.right.row != p.width*size)
	p.packsLeft = across > fewTiles && inPlace(p.left.column, 1) < min(depth, p.run)
	if !p.packsLeft {
		depth = min(depth, inPlace(p.left.column, across))
	}
	if !p.packsRight {
		depth = min(depth, inPlace(p.right.row, down))
	}
	p.depth = evenly(p.run, depth)
}

// strip is the rows of a block that are done at a time.
func (p *plan) strip() int64 {
	if p.packsLeft {
		return min(p.rows, packedTiles*p.height)
	}
	return p.rows
}

// layOutRoom gives the bytes that a task packs.
func (p *plan) layOutRoom() int64 {
	if p.packsRight {
		p.leftRoom = roundUp(p.group*packed(p.typ, 0, largestShare(p.columns, p.width, p.across), p.depth, p.width).matrix, cacheLine)
	}
	if p.packsLeft {
		return p.leftRoom + p.group*packed(p.typ, 0, p.strip(), p.depth, p.height).matrix
	}
	return p.leftRoom
}

// needed is how many of the columns from left up to right matter above some row, in whole tiles.
func (p *plan) needed(left, right, bottom int64) int64 {
	if !p.lower {
		return right - left
	}
	return min(right-left, roundUp(max(roundUp(bottom, mirroredBand)-left, 0), p.width))
}

func (p *plan) do(c core, task int64) {
	product := task / p.across / p.down * p.group
	top, bottom := share(p.rows, p.height, p.down, task/p.across%p.down)
	left, right := share(p.columns, p.width, p.across, task%p.across)
	matrix, start, columns := product/p.runs, product%p.runs*p.run, p.needed(left, right, bottom)
	b := block{count: min(p.group, p.products-product)}
	for term, end := start, min(start+p.run, p.terms); term < end && columns > 0 && !ir.Stopped(c.stop); term += p.depth {
		b.depth, b.accumulates = min(p.depth, end-term), p.subtracts || term > start
		y := p.right.from(matrix, term, left).transposed()
		if p.packsRight {
			b.right = c.pack(p.typ, c.room, y, b.count, columns, b.depth, p.width)
		} else {
			b.right = y.inPanels(p.width)
		}
		for row := top; row < bottom; row += p.strip() {
			x, end := p.left.from(matrix, row, term), min(row+p.strip(), bottom)
			b.dst, b.left = p.dst.from(product, row, left), x.inPanels(p.height)
			if p.packsLeft && p.needed(left, right, end) > 0 {
				b.left = c.pack(p.typ, c.room+p.leftRoom, x, b.count, end-row, b.depth, p.height)
			}
			p.multiplyStrip(c, b, row, end, left, right)
		}
	}
}

// multiplyStrip follows the diagonal of a lower product in steps, each of which has enough work to repay a call.
func (p *plan) multiplyStrip(c core, b block, top, bottom, left, right int64) {
	step := ir.CeilDiv(mostDepth/2, b.depth)
	for row := top; row < bottom; row += b.rows {
		b.rows, b.columns = bottom-row, p.needed(left, right, min(row+step*p.height, bottom))
		if b.columns < right-left {
			b.rows = min(b.rows, step*p.height)
			b.columns = p.needed(left, right, row+b.rows)
		}
		c.multiply(p.tiling, &b)
		b.dst, b.left.at = b.dst.from(0, b.rows, 0), b.left.at+step*b.left.panel
	}
}
