package order

import "github.com/clrepl/clrepl/kernels/machine"

// batch is lines that are sorted together, one in each lane. Each of its slabs has at least as many as there are lanes.
type batch struct {
	slabs, lines, length           int
	slabStride, lineStride, stride int
}

// sortBatch keeps the zeros and NaNs as they were. If there are any, dst and src must differ.
func sortBatch[K sortKey](n *network, c *core, dst, src []K, b batch) {
	run, groups := runFor(b.length), b.slabs*ceilDiv(b.lines, n.lanes)
	tileBytes := groups * run * n.rowBytes
	room := c.room(tileBytes + 8*groups)
	starts := keysOf[uint64](room[tileBytes:])[:0]
	for slab := range b.slabs {
		for line := 0; line < b.lines; line += n.lanes { // the last group may overlap the one before
			starts = append(starts, uint64(slab*b.slabStride+min(line, b.lines-n.lanes)*b.lineStride))
		}
	}
	t := tile{n, c, address(c, room), groups * run}
	move := func(routine *machine.Lazy, array []K) int64 {
		return c.run(routine, t.rows*n.lanes, t.start, run*n.rowBytes, address(c, array), address(c, starts), groups, b.length, b.stride, b.lineStride)
	}
	way := n.shortRows
	if b.lineStride == 1 {
		way = n.columns
	} else if b.length >= n.lanes {
		way = n.longRows
	}
	lossy := move(way.load, src) != 0
	if lossy && n.unbiased != nil {
		sortBatch(n.unbiased, c, dst, src, b)
		return
	}
	t.sortRuns(run)
	move(way.store, dst)
	for slab := 0; lossy && slab < b.slabs; slab++ {
		for line := range b.lines {
			start := slab*b.slabStride + line*b.lineStride
			restore(dst[start:], src[start:], b.length, b.stride)
		}
	}
}

// sortLine spreads one line over all the lanes. It reports whether the line needs restore.
func sortLine[K sortKey](n *network, c *core, dst, src []K) (lossy bool) {
	rows := runFor(max(2*ceilDiv(len(src), 2*n.lanes), n.lanes))
	tileBytes := rows * n.rowBytes
	room := c.room(tileBytes + 8)
	elements, starts := keysOf[K](room[:tileBytes]), keysOf[uint64](room[tileBytes:])
	fill(elements[copy(elements, src):], K(n.greatest))
	starts[0] = 0
	t := tile{n, c, address(c, room), rows}
	lossy = c.run(n.columns.load, len(elements), t.start, tileBytes, t.start, address(c, starts), 1, rows, n.lanes) != 0
	if lossy && n.unbiased != nil {
		return sortLine(n.unbiased, c, dst, src)
	}
	t.sortWhole()
	c.run(n.storeLanes, len(elements), t.start, rows, address(c, dst), len(dst))
	for at := max(len(dst)-n.lanes+1, 0); at < len(dst); at++ {
		dst[at] = elements[at%rows*n.lanes+at/rows] - K(n.bias)
	}
	return lossy
}

// sortRows sorts rows of some length that lie one after another. As for sortBatch, dst may be src only without -0 and NaN.
func sortRows[K sortKey](n *network, c *core, dst, src []K, length int) {
	if rows := len(src) / length; rows >= n.lanes && length <= longestInLane {
		sortBatch(n, c, dst, src, batch{slabs: 1, lines: rows, length: length, lineStride: length, stride: 1})
		return
	}
	for at := 0; at < len(src); at += length {
		if sorted, row := dst[at:at+length], src[at:at+length]; sortLine(n, c, sorted, row) {
			restore(sorted, row, length, 1)
		}
	}
}
