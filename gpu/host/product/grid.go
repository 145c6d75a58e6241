package product

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// A block of the right operand has bytesPerRegister for each vector register: half of the second-level cache, or
	// less, of the processors that have 16 and of those that have 32.
	bytesPerRegister = 16 << 10
	// A core fetches about bytesPerCycle from beyond its own caches.
	bytesPerCycle = 8
	// Each core gets up to mostRounds tasks of roundCycles or more, so that the others can make up for a slow one.
	mostRounds, roundCycles = 4, 1 << 21
)

// grid cuts each product into down times across blocks, or else gives a task a group of whole products.
type grid struct{ down, across, group int64 }

// cycles estimates the time of a block: two multiply-adds of vectors in a cycle, and each element fetched once.
// Packing moves it again.
func (r *Routines) cycles(p *plan, rows, columns, depth int64) int64 {
	size := int64(p.typ.Size())
	vectors := rows * ir.CeilDiv(columns*size, r.vectorBytes) * depth
	if p.kind == dotProducts {
		vectors = rows * columns * ir.CeilDiv(depth*size, r.vectorBytes)
	}
	if p.typ == ir.I64 {
		vectors *= 4
	}
	moved := rows*depth + depth*columns + rows*columns
	if p.packsLeft {
		moved += rows * depth
	}
	if p.packsRight {
		moved += depth * columns
	}
	return vectors*partsOf(p.typ)/2 + ir.CeilDiv(moved*size, bytesPerCycle)
}

// gridFor finds the blocks with which so many cores end soonest.
func (r *Routines) gridFor(p *plan, cores int64) grid {
	each := r.cycles(p, p.rows, p.columns, p.run)
	if each < 2*leastTask {
		if p.runs > 1 {
			return grid{1, 1, 1}
		}
		return grid{1, 1, min(p.products, 2*leastTask/each)}
	}
	total := p.products * each
	cores = min(cores, total/leastTask)
	rounds := min(ir.CeilDiv(total/cores, roundCycles), mostRounds, cores*cores)
	if p.lower && cores > 1 { // its blocks take unequal times
		rounds *= 2
	}
	rowTiles, columnTiles := ir.CeilDiv(p.rows, p.height), ir.CeilDiv(p.columns, p.width)
	fewest := ir.CeilDiv(columnTiles, max(r.registers*bytesPerRegister/(p.width*p.depth*int64(p.typ.Size())), 1))
	best, soonest := grid{}, int64(math.MaxInt64)
	for across := fewest; across <= min(columnTiles, fewest+rounds*cores); across++ {
		columns, strips := largestShare(p.columns, p.width, across), p.products*across
		down := ir.CeilDiv(r.cycles(p, p.rows, columns, p.depth), longestCall)
		down = min(max(down, max(rounds, ir.CeilDiv(strips*down, cores))*cores/strips), rowTiles)
		end := ir.CeilDiv(strips*down, cores) * r.cycles(p, largestShare(p.rows, p.height, down), columns, p.run)
		if end < soonest {
			best, soonest = grid{down, across, 1}, end
		}
	}
	return best
}

// share gives the bounds of one of count shares of a side, which are as nearly equal as whole tiles allow.
func share(side, tile, count, i int64) (start, end int64) {
	tiles := ir.CeilDiv(side, tile)
	return i * tiles / count * tile, min((i+1)*tiles/count*tile, side)
}

func largestShare(side, tile, count int64) int64 {
	return min(ir.CeilDiv(ir.CeilDiv(side, tile), count)*tile, side)
}
