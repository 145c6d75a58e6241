package order

import (
	"math/bits"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// tallestLeaf rows are sorted in registers, of which every target has enough for that.
	tallestLeaf = 8
	// mostStages of a merge are done in one pass, on tallestLeaf rows at a time.
	mostStages = 3
	// cachedBytes of a tile stay in the first cache from one pass to the next.
	cachedBytes = 1 << 14
	// An integer of modestBits with modestBias added has the bits of a positive float64 in the same order. The minimum
	// and maximum of those are one instruction each, where integers also need a comparison and a choice.
	modestBits, modestBias = 62, 1<<61 + 1<<52
)

// network is Batcher's bitonic sort for one type. It works on a tile, whose rows are vectors, and sorts runs of rows
// in each lane by itself. That takes only minima and maxima: no branch depends on the elements, and no lane moves.
type network struct {
	lanes, rowBytes int
	greatest        uint64   // the bits of an element that sorts last
	bias            uint64   // is added to an element on its way into a tile
	unbiased        *network // takes over from a biased one when an integer is not modest

	sortLeaves, mergeLeaves [tallestLeaf + 1]*machine.Lazy // by height
	mergeSorted, mergeOn    [mostStages + 1]*machine.Lazy  // by stages
	mergeLanes              []*machine.Lazy                // by round

	columns, longRows, shortRows mover
	storeLanes                   *machine.Lazy
}

// mover takes lines into a tile and out of it.
type mover struct{ load, store *machine.Lazy }

// networkFor gives nil where no network serves.
func (e *Engine) networkFor(t ir.Type) *network {
	switch {
	case e.networks[t] != nil || t == ir.Bool || !e.usesNetworks:
	case t == ir.I64:
		n := e.newNetwork(vector.F64, modestBias)
		n.greatest, n.unbiased = 1<<(modestBits-1)-1, e.newNetwork(vector.I64, 0)
		e.networks[t] = n
	default:
		e.networks[t] = e.newNetwork(vector.PartType(t), 0)
	}
	return e.networks[t]
}

func (e *Engine) newNetwork(t vector.Type, bias uint64) *network {
	routine := func(write func(w tileWriter)) *machine.Lazy {
		return e.routine(func(b *vector.Builder) { write(tileWriter{b, t, b.Lanes(t), bias}) })
	}
	moverFor := func(way func(tileWriter) passage) mover {
		return mover{routine(func(w tileWriter) { w.load(way(w)) }), routine(func(w tileWriter) { w.store(way(w)) })}
	}
	n := &network{
		lanes: e.vectorBytes / t.Size(), rowBytes: e.vectorBytes, greatest: greatestBits(t), bias: bias,
		columns: moverFor(tileWriter.columns), longRows: moverFor(tileWriter.longRows), shortRows: moverFor(tileWriter.shortRows),
		storeLanes: routine(tileWriter.storeLanes),
	}
	for height := 1; height <= tallestLeaf; height++ {
		n.sortLeaves[height] = routine(func(w tileWriter) { w.eachLeaf(height, sortAny) })
		n.mergeLeaves[height] = routine(func(w tileWriter) { w.eachLeaf(height, sortBitonic) })
	}
	for stages := 1; stages <= mostStages; stages++ {
		n.mergeSorted[stages] = routine(func(w tileWriter) { w.mergePass(stages, true) })
		n.mergeOn[stages] = routine(func(w tileWriter) { w.mergePass(stages, false) })
	}
	for round := range bits.Len(uint(n.lanes)) {
		n.mergeLanes = append(n.mergeLanes, routine(func(w tileWriter) { w.mergeLanes(round) }))
	}
	return n
}

// tile is rows in a worker's memory.
type tile struct {
	*network
	core        *core
	start, rows int // start is an address
}

// runFor rounds a number of rows up to a leaf's height times a power of two, which adds less than a quarter.
func runFor(rows int) int {
	doublings := doublingsIn(rows)
	return ceilDiv(rows, 1<<doublings) << doublings
}

// doublingsIn is how many merges lead from a leaf to a run.
func doublingsIn(run int) int { return bits.Len(uint(run-1) / tallestLeaf) }

func (t tile) pass(routine *machine.Lazy, run int) {
	t.core.run(routine, t.rows*t.lanes, t.start, t.start+t.rows*t.rowBytes, run*t.rowBytes)
}

// inPieces visits as many whole runs at a time as the cache holds, and at least one.
func (t tile) inPieces(run int, visit func(piece tile)) {
	if t.rows*t.rowBytes <= cachedBytes {
		visit(t)
		return
	}
	rows := max(cachedBytes/(run*t.rowBytes), 1) * run
	for at := 0; at < t.rows; at += rows {
		visit(tile{t.network, t.core, t.start + at*t.rowBytes, min(rows, t.rows-at)})
	}
}

// sortRuns sorts each lane of each run.
func (t tile) sortRuns(run int) {
	t.inPieces(run, func(piece tile) {
		if run <= tallestLeaf {
			piece.pass(t.sortLeaves[run], run)
			return
		}
		piece.sortRuns(run / 2)
		stages := min(doublingsIn(run), mostStages)
		piece.pass(t.mergeSorted[stages], run)
		piece.sortBitonicRuns(run >> stages)
	})
}

// sortBitonicRuns is sortRuns for runs that rise and then fall, or would if they were rotated.
func (t tile) sortBitonicRuns(run int) {
	t.inPieces(run, func(piece tile) {
		if run <= tallestLeaf {
			piece.pass(t.mergeLeaves[run], run)
			return
		}
		stages := min(doublingsIn(run), mostStages)
		piece.pass(t.mergeOn[stages], run)
		piece.sortBitonicRuns(run >> stages)
	})
}

// sortWhole sorts all the elements: the least go down the first lane, and so on. The rows are one run, and even in number.
func (t tile) sortWhole() {
	t.pass(t.mergeLanes[0], t.rows)
	t.sortRuns(t.rows)
	for _, round := range t.mergeLanes[1:] {
		t.pass(round, t.rows)
		t.sortBitonicRuns(t.rows)
	}
}
