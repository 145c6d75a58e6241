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

// untangle turns the transform z of a real line's pairs into that of the line. Result k is the mean of z[k] and the conjugate of z[-k],
// plus half their difference times the table's weight. Halving comes first, so that nothing overflows where the results fit.
// On conjugates the same step leads back. It pairs count+1 listed rows from both ends.
func (w writer) untangle() {
	rows, count, half := w.word(rowsWord), w.word(countWord), w.Number(vector.F64, 0.5).Splat(w.lanes)
	w.eachTile(func(tile vector.Value) {
		weight, mirror := w.Var(w.word(tableWord)), w.Var(rows.Add(count.Times(wordBytes)))
		w.Walk(rows, rows.Add(count.Shr(1).Plus(1).Times(wordBytes)), w.Word(wordBytes), func(entry vector.Value) {
			low, high := listedRow(tile, entry), listedRow(tile, mirror.Get())
			x, y := w.loadRow(low).Scale(half), w.loadRow(high).Scale(half)
			even := vector.Element{Re: x.Re.Add(y.Re), Im: x.Im.Sub(y.Im)}
			odd := times(vector.Element{Re: x.Re.Sub(y.Re), Im: x.Im.Add(y.Im)}, weight.Get().Address().SplatElement(ir.C128, w.lanes))
			w.storeRow(low, even.Add(odd))
			w.storeRow(high, vector.Element{Re: even.Re.Sub(odd.Re), Im: odd.Im.Sub(even.Im)})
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
