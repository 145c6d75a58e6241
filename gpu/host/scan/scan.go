// Package scan is the host's running sums, products and extremes. Neighbouring columns go down together, in the lanes of a register.
//
// A line is cut into parts by the shape alone. A result is the total of the parts before, combined with that of its own part so far.
// A part's last result is then exactly the total that the next starts from, so sums of positive values cannot go down where two meet.
// The bits are the same whether one core takes a line's parts in turn, or many share them.
package scan

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

const (
	// taskElements take some ten microseconds. A part has about so many, but at least fewestPartRows, so that there are few totals.
	taskElements, fewestPartRows = 1 << 14, 512
	// A band is the rows that some columns go down before the next columns do. Rows of wideFrom elements have bands of wideBand,
	// which stay in the cache even if their length is a power of two. A sum starts again in each band, which bounds its rounding error.
	wideFrom, wideBand, narrowBand = 16, 8, 64
	// A strip is the columns of a task. Memory is slow to deliver less than narrowestStrip from each row.
	// The totals of widestStrip stay in the first cache, and a part of usualStrip takes well under a millisecond.
	narrowestStrip, usualStrip, widestStrip = 64, 512, 2048
	// stripUnit elements fill whole lines of the cache.
	stripUnit = 16
)

// Scanner keeps the routines so far. One goroutine uses it at a time.
type Scanner struct {
	target      machine.Target
	vectorBytes int
	workers     []worker
	routines    map[routineKey]*machine.Routine
}

type worker struct {
	frame  machine.Frame
	totals []int64
	_      [64]byte // two workers share no line of the cache
}

// Parallel runs the tasks from 0 up to count, and tells each which worker it is on.
type Parallel func(count int64, stop <-chan struct{}, task func(worker int, index int64)) error

// New compiles nothing yet.
func New(target machine.Target, workers int) *Scanner {
	return &Scanner{target, target.VectorBytes(), make([]worker, workers), map[routineKey]*machine.Routine{}}
}

// job is a scan as it is cut up.
type job struct {
	ir.Scan
	partRows, parts int64
	width, strips   int64
	totalsWords     int64 // of a strip
	routines        [stages]*machine.Routine
}

// piece is a part of a strip, in some lines that follow each other.
type piece struct{ line, lines, strip, part int64 }

// Scan may leave results out once stop is closed.
func (s *Scanner) Scan(request ir.Scan, stop <-chan struct{}, parallel Parallel) error {
	if request.Combiner == ir.Adding && request.Type.IsComplex() {
		request.Type, request.Inner = request.Type.Real(), 2*request.Inner
	}
	if request.Length == 1 { // the lines are then as good as neighbouring columns
		request.Outer, request.Inner = 1, request.Outer*request.Inner
	}
	j := &job{Scan: request, partRows: max(taskElements/request.Inner, fewestPartRows)}
	j.parts = ir.CeilDiv(j.Length, j.partRows)
	workers := min(int64(len(s.workers)), ir.CeilDiv(j.Outer*j.Length*j.Inner, 2*taskElements))
	// Sharing a line's parts takes a second pass, which pays only if half of the cores would be idle.
	if j.parts > 1 && 2*j.Outer*max(j.Inner/narrowestStrip, 1) <= workers {
		s.prepare(j, 1, totalling)
		return s.shareParts(j, stop, parallel)
	}
	last := carrying
	if j.parts == 1 {
		last = starting
	}
	s.prepare(j, ir.CeilDiv(workers, j.Outer), last)
	return s.partsInTurn(j, stop, parallel)
}

// prepare cuts the rows into a multiple of so many strips, as far as they allow, and finds the routines up to a stage.
func (s *Scanner) prepare(j *job, multiple int64, last stage) {
	widest := min(max(taskElements/j.Length, usualStrip), widestStrip)
	strips := min(ir.CeilDiv(j.Inner, widest*multiple)*multiple, max(j.Inner/narrowestStrip, 1))
	j.width = min(ir.CeilDiv(j.Inner, strips*stripUnit)*stripUnit, j.Inner)
	j.strips = ir.CeilDiv(j.Inner, j.width)
	op := operation{j.Type, j.Combiner}
	j.totalsWords = int64(op.planes()) * j.width
	for stage := range last + 1 {
		j.routines[stage] = s.routine(routineKey{op, stage})
	}
}

func (s *Scanner) partsInTurn(j *job, stop <-chan struct{}, parallel Parallel) error {
	linesEach := int64(1)
	if j.parts == 1 {
		linesEach = max(taskElements/(j.Length*j.width), 1)
	}
	return parallel(ir.CeilDiv(j.Outer, linesEach)*j.strips, stop, func(worker int, task int64) {
		w, line := &s.workers[worker], task/j.strips*linesEach
		before, own := w.twoTotals(j.totalsWords)
		p := piece{line: line, lines: min(linesEach, j.Outer-line), strip: task % j.strips}
		w.run(j, starting, p, nil, before)
		for p.part = 1; p.part < j.parts && !ir.Stopped(stop); p.part++ {
			w.run(j, continuing, p, before, own)
			w.run(j, carrying, p, before, own)
			before, own = own, before
		}
	})
}

// shareParts totals the parts, scans the totals, and then scans each part.
func (s *Scanner) shareParts(j *job, stop <-chan struct{}, parallel Parallel) error {
	count := j.Outer * j.strips * j.parts
	all := make([]int64, count*j.totalsWords)
	totals := func(task int64) []int64 { return all[task*j.totalsWords:][:j.totalsWords] }
	pieceOf := func(task int64) piece {
		return piece{line: task / j.parts / j.strips, lines: 1, strip: task / j.parts % j.strips, part: task % j.parts}
	}
	err := parallel(count, stop, func(worker int, task int64) {
		w := &s.workers[worker]
		own, _ := w.twoTotals(j.totalsWords)
		w.run(j, totalling, pieceOf(task), nil, own)
		copy(totals(task), own)
	})
	if err != nil {
		return err
	}
	for task := range count {
		if task%j.parts > 0 {
			s.workers[0].run(j, carrying, pieceOf(task), totals(task-1), totals(task))
		}
	}
	return parallel(count, stop, func(worker int, task int64) {
		w := &s.workers[worker]
		own, _ := w.twoTotals(j.totalsWords)
		if task%j.parts == 0 {
			w.run(j, starting, pieceOf(task), nil, own)
		} else {
			w.run(j, continuing, pieceOf(task), totals(task-1), own)
		}
	})
}

// twoTotals leaves a line of the cache free after them, since they are written all the time.
func (w *worker) twoTotals(words int64) (first, second []int64) {
	const spare = 16
	if int64(len(w.totals)) < 2*words+spare {
		w.totals = make([]int64, 2*words+spare)
	}
	return w.totals[:words], w.totals[words : 2*words]
}

func (w *worker) run(j *job, stage stage, p piece, before, own []int64) {
	size, row, column := int64(j.Type.Size()), p.part*j.partRows, p.strip*j.width
	rowBytes, band := j.Inner*size, int64(narrowBand)
	if j.Inner >= wideFrom {
		band = wideBand
	}
	start, partBytes := (p.line*j.Length+row)*rowBytes+column*size, min(j.partRows, j.Length-row)*rowBytes
	*(*[frameWords]int64)(w.frame.Words(frameWords)) = [frameWords]int64{
		srcWord: machine.Address(&w.frame, j.Src.Host[start:]), dstWord: machine.Address(&w.frame, j.Dst.Host[start:]),
		beforeWord: machine.Address(&w.frame, before), ownWord: machine.Address(&w.frame, own),
		columnsWord: min(j.width, j.Inner-column), rowBytesWord: rowBytes, bandBytesWord: band * rowBytes, partBytesWord: partBytes, allBytesWord: p.lines * partBytes,
	}
	j.routines[stage].Run(&w.frame)
}
