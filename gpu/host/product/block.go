package product

// tiling is how a block of a product is cut into tiles.
type tiling struct {
	variant       // of any shape
	height, width int64
}

// block is the products of count pairs of matrices, with depth terms in each sum.
type block struct {
	dst                         matrices
	left, right                 panels
	count, rows, columns, depth int64
	accumulates                 bool // the sums are added to dst, or taken from it
}

// The cursors of the routines that multiply. The last is an offset from left, at which to prefetch.
const (
	dstCursor = iota
	leftCursor
	rightCursor
	aheadCursor
)

// Their own words.
const (
	depthWord = iota
	accumulatesWord
	dstRowWord
	dstColumnWord
	leftLineWord
	leftTermWord
	rightStrideWord // the one along which a routine has no vectors
	lastVectorWord
	rightAheadWord
)

// One stream takes about as long to use leastAhead bytes as memory takes to answer. Several that are read side by side
// need only streamsAhead each, and more would fill the queue of misses.
const leastAhead, streamsAhead = 512, 256

// multiply runs one routine for the whole tiles, and others for those at the edges. A result has the same bits in any of them.
func (c core) multiply(t tiling, b *block) {
	var accumulates int64
	if b.accumulates {
		accumulates = 1
	}
	ahead, rightStride := cursor{b.left.ahead(b.rows, t.height, b.depth)}, b.right.term
	if b.left.line > b.left.term { // each tile in a row of them asks for others of the coming rows
		ahead = cursor{max(b.left.panel, leastAhead), 0, 0, b.left.line}
	}
	if t.kind == dotProducts {
		ahead, rightStride = cursor{dotsAhead(b.left.panel)}, b.right.line
	}
	rightAhead := b.right.ahead(b.columns, t.width, b.depth)
	for _, down := range cut(b.rows, t.height) {
		for _, across := range cut(b.columns, t.width) {
			if down.count == 0 || across.count == 0 {
				continue
			}
			v, last := t.variant, int64(0)
			v.rows, v.columns = uint8(down.size), uint8(across.size)
			if t.kind == outerProducts {
				v, last = c.spanning(v, across.size)
			}
			c.run(v, counts{b.count, down.count, across.count}, []cursor{
				dstCursor:   {b.dst.from(0, down.first*t.height, across.first*t.width).at, b.dst.matrix, t.height * b.dst.row, t.width * b.dst.column},
				leftCursor:  {b.left.at + down.first*b.left.panel, b.left.matrix, b.left.panel, 0},
				rightCursor: {b.right.at + across.first*b.right.panel, b.right.matrix, 0, b.right.panel},
				aheadCursor: ahead,
			}, b.depth, accumulates, b.dst.row, b.dst.column, b.left.line, b.left.term, rightStride, last, rightAhead)
		}
	}
}
