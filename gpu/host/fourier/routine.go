package fourier

import (
	"sync"

	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

const wordBytes, complexBytes = 8, 16

// The words of a routine's frame. Each routine goes through all the tiles that the first three describe, and says which others it reads.
const (
	firstTileWord = iota
	tileBytesWord
	tilesEndWord
	countWord
	stepWord
	tableWord
	rowsWord
	gapWord
	bandWord
	signWord
	highWord
	lowWord
	frameWords
)

// arguments are those words.
type arguments [frameWords]int64

// routineKey says all that a routine's code depends on. There are a few dozen.
type routineKey struct {
	job         job
	butterflies butterflies
	move        move
}

type job uint8

const (
	joining job = iota
	moving
	multiplying
	untangling
	turning
)

// routine is compiled by the first worker to run it.
type routine struct{ code func() *machine.Routine }

func (t *Transformer) routine(key routineKey) *routine {
	if t.routines[key] == nil {
		t.routines[key] = &routine{sync.OnceValue(func() *machine.Routine { return t.compile(key) })}
	}
	return t.routines[key]
}

func (t *Transformer) compile(key routineKey) *machine.Routine {
	w := writer{vector.NewBuilder(t.vectorBytes, frameWords), t.lanes}
	switch key.job {
	case joining:
		w.join(key.butterflies)
	case moving:
		w.move(key.move)
	case multiplying:
		w.multiply()
	case untangling:
		w.untangle()
	case turning:
		w.turn()
	}
	return t.target.Compile(w.Finish())
}

// writer writes one routine.
type writer struct {
	*vector.Builder
	lanes int
}

func (w writer) word(number int) vector.Value { return w.Argument(vector.Word, number) }

func (w writer) rowBytes() int { return w.lanes * complexBytes }

func advance(v vector.Var, step vector.Value) { v.Set(v.Get().Add(step)) }

func (w writer) eachTile(body func(tile vector.Value)) {
	w.Walk(w.word(firstTileWord), w.word(tilesEndWord), w.word(tileBytesWord), body)
}

// eachRow goes through the rows in so many bytes.
func (w writer) eachRow(start, bytes vector.Value, body func(row vector.Value)) {
	w.Walk(start, start.Add(bytes), w.Word(w.rowBytes()), body)
}

func (w writer) loadRow(at vector.Address) vector.Element {
	return vector.Element{Re: at.Load(vector.F64, w.lanes), Im: at.Plus(w.rowBytes()/2).Load(vector.F64, w.lanes)}
}

func (w writer) storeRow(at vector.Address, x vector.Element) { at.Store(x.Re, x.Im) }

// listedRow is the row whose offset in the tile is at an address.
func listedRow(tile, entry vector.Value) vector.Address {
	return tile.Address().At(entry.Address().Load(vector.Word, 1), 1)
}

// times is the complex product, with fewer roundings than Element.Mul.
func times(x, y vector.Element) vector.Element {
	return vector.Element{Re: x.Re.Mul(y.Re).SubProduct(x.Im, y.Im), Im: x.Im.Mul(y.Re).AddProduct(x.Re, y.Im)}
}
