package fourier

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

// cachedBytes of tiles stay in the first cache beside their tables.
const cachedBytes = 20 << 10

// panel is the tiles that one worker has in hand.
type panel struct {
	frame              machine.Frame
	memory             machine.Frame // for its alignment
	values             []float64     // the tiles, in that memory
	lanes, rows, tiles int
	addresses          []int64   // of each lane's line
	factors            []float64 // the table for turn
	_                  [64]byte  // two workers share no line of the cache
}

// span is some tiles of a panel, or the same block of each.
type span struct{ first, tiles int64 }

// shape makes room for tiles with any contents.
func (p *panel) shape(lanes, rows, tiles int) {
	p.lanes, p.rows, p.tiles = lanes, rows, tiles
	p.values = ir.Elements[float64](p.memory.Bytes(tiles * rows * p.rowBytes()))
}

func (p *panel) rowBytes() int { return p.lanes * complexBytes }

func (p *panel) tile(i int) []float64 { return p.values[i*p.rows*2*p.lanes:][:p.rows*2*p.lanes] }

func (p *panel) row(tile, k int) []float64 { return p.values[(tile*p.rows+k)*2*p.lanes:][:2*p.lanes] }

func (p *panel) all() span { return span{machine.Address(&p.frame, p.values), int64(p.tiles)} }

func (p *panel) call(r *routine, s span, a *arguments) {
	tileBytes := int64(p.rows * p.rowBytes())
	a[firstTileWord], a[tileBytesWord], a[tilesEndWord] = s.first, tileBytes, s.first+s.tiles*tileBytes
	*(*arguments)(p.frame.Words(frameWords)) = *a
	r.code().Run(&p.frame)
}

// transform takes the elements in order, and leaves the results in the line's resultRows.
func (p *panel) transform(l *line) {
	if l.chirp != nil {
		for tile := range p.tiles {
			clear(p.tile(tile)[l.length*2*p.lanes:])
		}
	}
	p.inParts(p.all(), func(s span) {
		if l.chirp == nil {
			p.split(s, l.levels)
			return
		}
		p.multiply(l.chirp.multiply, s, l.chirp.before)
		p.convolve(s, l.levels, l.chirp.multiply, l.chirp.filter)
		p.multiply(l.chirp.multiply, s, l.chirp.after)
	})
}

// inParts takes as many tiles at a time as the cache holds.
func (p *panel) inParts(s span, work func(span)) {
	tileBytes := int64(p.rows * p.rowBytes())
	for done, most := int64(0), max(cachedBytes/tileBytes, 1); done < s.tiles; done += most {
		work(span{s.first + done*tileBytes, min(most, s.tiles-done)})
	}
}

// split runs levels on a block. One that is too large for the cache is finished part by part after its first level.
func (p *panel) split(s span, levels []level) {
	if len(levels) == 0 {
		return
	}
	top := &levels[0]
	rows := top.radix * top.gap
	if rows*p.rowBytes() <= cachedBytes {
		for i := range levels {
			p.join(levels[i].split, s, &levels[i], rows)
		}
		return
	}
	p.join(top.split, s, top, rows)
	for part := range top.radix {
		p.split(p.below(s, part*top.gap), levels[1:])
	}
}

// convolve splits a block, multiplies it by the filter, and merges it again.
func (p *panel) convolve(s span, levels []level, multiply *routine, filter []complex128) {
	if len(filter)*p.rowBytes() <= cachedBytes {
		p.split(s, levels)
		p.multiply(multiply, s, filter)
		for i := len(levels) - 1; i >= 0; i-- {
			p.join(levels[i].merge, s, &levels[i], len(filter))
		}
		return
	}
	top := &levels[0]
	p.join(top.split, s, top, len(filter))
	for row := 0; row < len(filter); row += top.gap {
		p.convolve(p.below(s, row), levels[1:], multiply, filter[row:][:top.gap])
	}
	p.join(top.merge, s, top, len(filter))
}

func (p *panel) below(s span, rows int) span {
	return span{s.first + int64(rows*p.rowBytes()), s.tiles}
}

func (p *panel) join(r *routine, s span, l *level, rows int) {
	p.call(r, s, &arguments{countWord: int64(rows * p.rowBytes()), gapWord: int64(l.gap * p.rowBytes()), tableWord: machine.Address(&p.frame, l.twiddles)})
}

func (p *panel) multiply(r *routine, s span, factors []complex128) {
	p.call(r, s, &arguments{countWord: int64(len(factors) * p.rowBytes()), tableWord: machine.Address(&p.frame, factors)})
}

// turn multiplies each of the first count rows by the root whose steps are the row's number times the column of the lane's line.
func (p *panel) turn(r *routine, roots *unitRoots, count int, line position) {
	band := int(math.Sqrt(float64(count)))
	tableRows := band + (count+band-1)/band
	p.factors = resized(p.factors, p.tiles*tableRows*2*p.lanes)
	for tile := range p.tiles {
		for lane := range p.lanes {
			at := tile*tableRows*2*p.lanes + lane
			for k := 0; k < band; k, at = k+1, at+2*p.lanes {
				root := roots.lessOne(k * line.column)
				p.factors[at], p.factors[at+p.lanes] = real(root), imag(root)
			}
			for k := 0; k < count; k, at = k+band, at+2*p.lanes {
				root := roots.at(k * line.column)
				p.factors[at], p.factors[at+p.lanes] = real(root), imag(root)
			}
			line.next()
		}
	}
	p.call(r, p.all(), &arguments{countWord: int64(count * p.rowBytes()), bandWord: int64(band * p.rowBytes()), tableWord: machine.Address(&p.frame, p.factors)})
}

func resized[T int64 | float64](s []T, length int) []T {
	if cap(s) < length {
		return make([]T, length)
	}
	return s[:length]
}
