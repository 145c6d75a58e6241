package fourier

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// This file has the routines that multiply rows outside a butterfly.

// multiply multiplies each row in the first count bytes of a tile by its number in the table.
func (w writer) multiply() {
	w.eachTile(func(tile vector.Value) {
		factor := w.Var(w.word(tableWord))
		w.eachRow(tile, w.word(countWord), func(row vector.Value) {
			w.storeRow(row.Address(), times(w.loadRow(row.Address()), factor.Get().Address().SplatElement(ir.C128, w.lanes)))
			advance(factor, w.Word(complexBytes))
		})
	})
}

// untangle turns the transform z of a real line's pairs into that of the line. Result k lies between the conjugate of z[-k]
// and z[k], at the table's weight of the way. On conjugates the same step leads back. It pairs count+1 listed rows from both ends.
func (w writer) untangle() {
	rows, count := w.word(rowsWord), w.word(countWord)
	w.eachTile(func(tile vector.Value) {
		weight, mirror := w.Var(w.word(tableWord)), w.Var(rows.Add(count.Times(wordBytes)))
		w.Walk(rows, rows.Add(count.Shr(1).Plus(1).Times(wordBytes)), w.Word(wordBytes), func(entry vector.Value) {
			low, high := listedRow(tile, entry), listedRow(tile, mirror.Get())
			x, y := w.loadRow(low), w.loadRow(high)
			way := times(vector.Element{Re: x.Re.Sub(y.Re), Im: x.Im.Add(y.Im)}, weight.Get().Address().SplatElement(ir.C128, w.lanes))
			w.storeRow(low, vector.Element{Re: y.Re.Add(way.Re), Im: way.Im.Sub(y.Im)})
			w.storeRow(high, vector.Element{Re: x.Re.Sub(way.Re), Im: way.Im.Sub(x.Im)})
			advance(weight, w.Word(complexBytes))
			advance(mirror, w.Word(-wordBytes))
		})
	})
}

// turn gives the first count bytes of a tile the twiddle factors between two passes, which differ from lane to lane.
// For each tile the table has rows of two kinds: a band's worth with the factors of the first band, less 1, and then the first factor of each band.
func (w writer) turn() {
	table, band := w.Var(w.word(tableWord)), w.word(bandWord)
	w.eachTile(func(tile vector.Value) {
		firstBand, end := table.Get(), tile.Add(w.word(countWord))
		advance(table, band)
		w.Walk(tile, end, band, func(start vector.Value) {
			coarse, fine := w.loadRow(table.Get().Address()), w.Var(firstBand)
			w.eachRow(start, band.Min(end.Sub(start)), func(row vector.Value) {
				x := times(w.loadRow(row.Address()), coarse)
				w.storeRow(row.Address(), x.Add(times(x, w.loadRow(fine.Get().Address()))))
				advance(fine, w.Word(w.rowBytes()))
			})
			advance(table, w.Word(w.rowBytes()))
		})
	})
}
