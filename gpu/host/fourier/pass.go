package fourier

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

const (
	// Lines that lie side by side are taken wideBytes at a time, which memory delivers about as fast as a long run.
	// A panel is made narrower to stay within mostPanelBytes, but not below a line of the cache.
	wideBytes, mostPanelBytes, cacheLineBytes = 512, 512 << 10, 64
	// It is also made narrower until each worker has panelsEach, so that all end at about the same time.
	panelsEach = 4
	// bandRows of such lines stay in the first cache even if their distance is a power of two.
	bandRows = 8
	// A task has at least taskElements, which take some microseconds. Fewer than sharedFrom in all do not repay waking a core.
	taskElements, sharedFrom = 1 << 11, 1 << 13
)

// pass transforms columns lines for each line of the job.
type pass struct {
	length, columns int
	isReal, toReal  bool // the samples are real, and they are the results
	reads, writes   []run
	roots           *unitRoots // if the rows that are read need twiddle factors
	divisor         float64    // of the results, or 0

	// The rest is for prepare to fill in.
	line                         *line
	turn, untangle               *routine // nil if not needed
	lines, panelLines, taskLines int
}

func (t *Transformer) run(p *pass, memory *buffers, stop <-chan struct{}, parallel Parallel) error {
	return parallel(ir.CeilDiv(int64(p.lines), int64(p.taskLines)), stop, func(worker int, task int64) {
		own, start, inner := &t.panels[worker], int(task)*p.taskLines, p.reads[0].inner
		for first := start; first < min(start+p.taskLines, p.lines); first += p.panelLines {
			own.shape(t.lanes, p.line.padded+1, t.tiles(min(p.panelLines, p.lines-first)))
			p.work(own, memory, position{first / inner / p.columns, first / inner % p.columns, first % inner, p.columns, inner, p.lines - first - 1})
		}
	})
}

// prepare finds the tables and routines, which the workers only read, and cuts the lines into tasks.
func (t *Transformer) prepare(p *pass) {
	p.line = t.line(complexLength(p.length, p.isReal))
	p.lines = p.reads[0].outer * p.columns * p.reads[0].inner
	p.panelLines = t.lanes * t.panelTiles(p)
	p.taskLines = p.panelLines * max(taskElements/(p.panelLines*p.line.padded), 1)
	if p.lines*p.line.padded < sharedFrom {
		p.taskLines = p.lines
	}
	if p.line.length < p.length {
		p.line.makeWeights()
		p.untangle = t.routine(routineKey{job: untangling})
	}
	if p.roots != nil {
		p.turn = t.routine(routineKey{job: turning})
	}
	for side, runs := range [2][]run{p.reads, p.writes} {
		for i := range runs {
			r := &runs[i]
			m := move{part: r.element.Real(), layout: r.layout, writes: side == 1, divides: side == 1 && p.divisor != 0}
			r.scattered = t.routine(routineKey{job: moving, move: m})
			m.neighbours = true
			r.neighbours = t.routine(routineKey{job: moving, move: m})
		}
	}
}

// panelTiles may depend on the number of workers, since each lane is computed by itself.
func (t *Transformer) panelTiles(p *pass) int {
	tileBytes := (p.line.padded + 1) * t.rowBytes()
	tiles := max(cachedBytes/tileBytes, 1)
	if p.columns == 1 && p.reads[0].inner == 1 {
		return tiles
	}
	size := min(p.reads[0].element.Size(), p.writes[0].element.Size())
	wide := min(t.tiles(wideBytes/size), mostPanelBytes/tileBytes, t.tiles(p.lines)/(panelsEach*len(t.panels)))
	least := t.tiles(cacheLineBytes / size)
	return max(tiles/least, wide/least, 1) * least
}

// work takes a panel of lines from a position on.
func (p *pass) work(own *panel, memory *buffers, first position) {
	count := 0
	for i := range p.reads {
		own.move(&p.reads[i], memory, first, p.line.inOrder, &arguments{})
		count += p.reads[i].count
	}
	if p.turn != nil {
		own.turn(p.turn, p.roots, count, first)
	}
	switch {
	case p.toReal:
		own.transformToReal(p.line, p.untangle)
	case p.isReal:
		own.transformReal(p.line, p.untangle)
	default:
		own.transform(p.line)
	}
	var a arguments
	if p.divisor != 0 {
		a[highWord], a[lowWord] = reciprocal(p.divisor)
	}
	for i := range p.writes {
		own.move(&p.writes[i], memory, first, p.line.resultRows, &a)
	}
}

// reciprocal gives two words whose sum is so near 1/x that a product with it rounds as a quotient does. Both are positive, which keeps an infinity.
func reciprocal(x float64) (high, low int64) {
	below := math.Nextafter(1/x, 0)
	return wordOf(below), wordOf(math.FMA(-below, x, 1) / x)
}

func wordOf(x float64) int64 { return int64(math.Float64bits(x)) }

// move reads or writes a run.
func (p *panel) move(r *run, memory *buffers, first position, rows []int64, a *arguments) {
	if r.count == 0 {
		return
	}
	p.addresses = resized(p.addresses, p.tiles*p.lanes)
	code := r.scattered
	if r.locate(p.addresses, machine.Address(&p.frame, memory[r.buffer]), first) {
		code = r.neighbours
	}
	a[tableWord], a[rowsWord] = machine.Address(&p.frame, p.addresses), machine.Address(&p.frame, rows[r.first:])
	a[countWord], a[stepWord], a[gapWord] = int64(r.count), int64(r.step*r.stride()), int64(r.gap*r.stride())
	a[bandWord], a[signWord] = int64(r.count), wordOf(1)
	if max(r.step, -r.step)*r.stride() > cacheLineBytes {
		a[bandWord] = bandRows
	}
	if r.conjugates {
		a[signWord] = wordOf(-1)
	}
	p.call(code, p.all(), a)
}
