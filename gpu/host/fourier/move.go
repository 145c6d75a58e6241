package fourier

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// move is a way to copy between arrays and tiles.
type move struct {
	part   ir.Type // F32 or F64
	layout layout
	// neighbours is set if the lines of each tile lie side by side.
	neighbours      bool
	writes, divides bool
}

// layout says where in memory the imaginary part of a row's element is.
type layout uint8

const (
	interleaved layout = iota // after the real part
	apart                     // gap bytes further
	realOnly
)

// move copies count elements of each line, which are step bytes apart, to or from the listed rows. The table has the address of each lane's line.
// It takes a band of rows from all the tiles before the next, so that lines which lie side by side are read in long runs.
// Imaginary parts are multiplied by sign. To divide is to multiply by high + low. No part that is written is -0.
func (w writer) move(m move) {
	step, band, count := w.word(stepWord), w.word(bandWord), w.word(countWord)
	w.Walk(w.Word(0), count, band, func(first vector.Value) {
		start, end := w.word(rowsWord).Add(first.Times(wordBytes)), w.word(rowsWord).Add(first.Add(band).Min(count).Times(wordBytes))
		table, firstOffset := w.Var(w.word(tableWord)), first.Mul(step)
		w.eachTile(func(tile vector.Value) {
			lines := make([]vector.Value, w.lanes)
			for i := range lines {
				lines[i] = table.Get().Address().Plus(i*wordBytes).Load(vector.Word, 1)
			}
			offset := w.Var(firstOffset)
			w.Walk(start, end, w.Word(wordBytes), func(entry vector.Value) {
				at, row := places{m, lines, offset.Get()}, listedRow(tile, entry)
				w.prefetch(at.further(step.Times(bandRows)))
				if m.writes {
					w.write(at, w.finished(m, w.loadRow(row)))
				} else {
					w.storeRow(row, w.read(at))
				}
				advance(offset, step)
			})
			advance(table, w.Word(w.lanes*wordBytes))
		})
	})
}

func (w writer) finished(m move, x vector.Element) vector.Element {
	zero, sign := x.Re.Const(0), w.Argument(vector.F64, signWord)
	if !m.divides {
		return vector.Element{Re: x.Re.Add(zero), Im: zero.AddProduct(x.Im, sign)}
	}
	high, low := w.Argument(vector.F64, highWord), w.Argument(vector.F64, lowWord)
	return vector.Element{Re: x.Re.FMA(high, zero.AddProduct(x.Re, low)), Im: x.Im.FMA(high.Mul(sign), zero.AddProduct(x.Im, low.Mul(sign)))}
}

// prefetch is for lines that lie side by side, whose rows are too far apart for the processor to foresee.
func (w writer) prefetch(at places) {
	for i := 0; i < w.lanes; i += cacheLineBytes / complexBytes {
		at.lane(i).Prefetch()
		if at.layout == apart {
			at.further(w.word(gapWord)).lane(i).Prefetch()
		}
	}
}

func (w writer) read(at places) (x vector.Element) {
	switch at.layout {
	case interleaved:
		x = at.loadPairs()
	case apart:
		x = vector.Element{Re: at.loadParts(), Im: at.further(w.word(gapWord)).loadParts()}
	case realOnly:
		x.Re = at.loadParts()
		return vector.Element{Re: x.Re, Im: x.Re.Const(0)}
	}
	x.Im = x.Im.TimesSignOf(w.Argument(vector.F64, signWord))
	return x
}

func (w writer) write(at places, x vector.Element) {
	switch at.layout {
	case interleaved:
		at.storePairs(x)
	case apart:
		at.storeParts(x.Re)
		at.further(w.word(gapWord)).storeParts(x.Im)
	case realOnly:
		at.storeParts(x.Re)
	}
}

// places is where the lanes of one row lie in an array.
type places struct {
	move
	lines  []vector.Value
	offset vector.Value
}

func (p places) further(bytes vector.Value) places {
	p.offset = p.lines[0].Builder().Var(p.offset.Add(bytes)).Get() // a sum would be taken apart, and need a register for each line
	return p
}

func (p places) lane(i int) vector.Address { return p.lines[i].Address().At(p.offset, 1) }

func (p places) loadParts() vector.Value {
	part := vector.PartType(p.part)
	if p.neighbours {
		return p.lane(0).Load(part, len(p.lines)).To(vector.F64)
	}
	lanes := make([]vector.Address, len(p.lines))
	for i := range lanes {
		lanes[i] = p.lane(i)
	}
	return vector.Gather(part, lanes).To(vector.F64)
}

func (p places) storeParts(x vector.Value) {
	x = x.To(vector.PartType(p.part))
	if p.neighbours {
		p.lane(0).Store(x)
		return
	}
	for i, lane := range x.Pieces(1) {
		p.lane(i).Store(lane)
	}
}

func (p places) loadPairs() vector.Element {
	if p.neighbours {
		return p.lane(0).LoadElements(p.part.Complex(), len(p.lines)).Convert(p.part.Complex(), ir.C128)
	}
	everyOther := func(first int) vector.Value {
		var pairs []vector.Value
		for i := first; i < len(p.lines); i += 2 {
			pairs = append(pairs, p.lane(i).Load(vector.PartType(p.part), 2))
		}
		return vector.Concat(pairs...).To(vector.F64)
	}
	re, im := vector.TransposePairs(everyOther(0), everyOther(1))
	return vector.Element{Re: re, Im: im}
}

func (p places) storePairs(x vector.Element) {
	if p.neighbours {
		p.lane(0).StoreElements(p.part.Complex(), len(p.lines), x.Convert(ir.C128, p.part.Complex()))
		return
	}
	evens, odds := vector.TransposePairs(x.Re, x.Im)
	for first, pairs := range [2]vector.Value{evens, odds} {
		for i, pair := range pairs.To(vector.PartType(p.part)).Pieces(2) {
			p.lane(first + 2*i).Store(pair)
		}
	}
}
