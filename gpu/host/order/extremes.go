package order

import (
	"bytes"
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// A task of a search has from some microseconds' worth of elements to about a millisecond's. Between those there
	// are searchTasks, which keeps many cores busy and leaves few partial results.
	leastSearchTask, largestSearchTask, searchTasks = 1 << 16, 1 << 20, 128
	// widestStrip columns keep their candidates in the first cache.
	widestStrip = 1 << 10
	// shortestPart of a line makes the choice among its parts cost little beside searching them.
	shortestPart = 1 << 8
)

// searcher has the routines that find one kind of extreme in one type.
type searcher struct {
	lanes int
	// across has a line in each lane. The others spread one over the lanes, from neighbouring elements or from any.
	across, along, alongStrided, alongShort *machine.Lazy
}

func (e *Engine) searcherFor(t ir.Type, combiner ir.Combiner) *searcher {
	kept := &e.searchers[t][combiner-ir.Least]
	if *kept != nil {
		return *kept
	}
	lanes := e.vectorBytes / comparedAs(t).Size()
	routine := func(lanes int, write func(w searchWriter)) *machine.Lazy {
		return e.routine(func(b *vector.Builder) { write(searchWriter{b, t, lanes, combiner}) })
	}
	*kept = &searcher{
		lanes:        lanes,
		across:       routine(lanes, searchWriter.across),
		along:        routine(lanes, func(w searchWriter) { w.along(w.Word(1)) }),
		alongStrided: routine(lanes, func(w searchWriter) { w.along(word(w.Builder, innerArgument)) }),
		alongShort:   routine(1, func(w searchWriter) { w.along(word(w.Builder, innerArgument)) }),
	}
	return *kept
}

// search is one call of FindExtremes. Long lines are cut into parts, which are searched by themselves.
type search struct {
	*searcher
	t                    ir.Type
	combiner             ir.Combiner
	src                  []byte
	outer, length, inner int
	partLength           int
	places               []int64 // [parts][outer][inner], each counted from the start of its part
}

// FindExtremes is as in ir.AxisOrdering.
func (e *Engine) FindExtremes(w ir.Workspace, job ir.Extremes) error {
	s := &search{
		searcher: e.searcherFor(job.Type, job.Combiner), t: job.Type, combiner: job.Combiner,
		src: job.Src.Host[int(job.Offset)*job.Type.Size():], outer: int(job.Outer), length: int(job.Length), inner: int(job.Inner),
	}
	taskSize := min(max(s.outer*s.length*s.inner/searchTasks, leastSearchTask), largestSearchTask)
	columns := strips{lines: s.inner, width: widestStrip, lanes: min(s.lanes, s.inner)}
	width := min(s.inner, widestStrip)
	s.partLength = min(max(taskSize/width, shortestPart), s.length)
	parts, across, slabsEach := ceilDiv(s.length, s.partLength), columns.count(), max(taskSize/(s.length*width), 1)

	dst := ir.Elements[int64](job.Dst.Host)[:s.outer*s.inner]
	s.places = dst
	if parts > 1 {
		buffer, err := w.Scratch(int64(parts * len(dst) * ir.I64.Size()))
		if err != nil {
			return err
		}
		s.places = ir.Elements[int64](buffer.Host)[:parts*len(dst)]
	}
	err := e.parallel(ceilDiv(s.outer, slabsEach)*parts*across, w.Stop(), func(worker, task int) {
		slab := task / across / parts * slabsEach
		from, to := columns.bounds(task % across)
		s.inPart(&e.cores[worker], task/across%parts, slab, min(slabsEach, s.outer-slab), from, to)
	})
	if err == nil && parts > 1 {
		[...]func(*search, []int64){chooseParts[uint8], chooseParts[int64], chooseParts[float32], chooseParts[float64]}[s.t](s, dst)
	}
	return err
}

// inPart searches one part of some columns, in some slabs of [length][inner].
func (s *search) inPart(c *core, part, slab, slabs, from, to int) {
	n := min(s.partLength, s.length-part*s.partLength)
	src := s.src[((slab*s.length+part*s.partLength)*s.inner+from)*s.t.Size():]
	dst := s.places[(part*s.outer+slab)*s.inner+from:]
	if s.t == ir.Bool && s.inner == 1 { // the first that is true, or false, ends the search
		for i := range slabs {
			dst[i] = int64(max(bytes.IndexByte(src[i*s.length:][:n], byte(s.combiner-ir.Least)), 0))
		}
		return
	}
	routine, room := s.alongStrided, []byte(nil)
	switch {
	case to-from >= s.lanes:
		routine, room = s.across, c.room(2*(to-from+s.lanes)*comparedAs(s.t).Size())
	case n < 2*s.lanes:
		routine = s.alongShort
	case s.inner == 1:
		routine = s.along
	}
	c.run(routine, slabs*n*(to-from), address(c, dst), address(c, src), slabs, s.length*s.inner, n, s.inner, to-from, address(c, room))
}

// chooseParts takes, for each line, the best of the elements that its parts have found.
func chooseParts[T uint8 | int64 | float32 | float64](s *search, dst []int64) {
	src := ir.Elements[T](s.src)
	for line := range dst {
		elements := src[line/s.inner*s.length*s.inner+line%s.inner:]
		place := int(s.places[line])
		best := elements[place*s.inner]
		for at, start := line+len(dst), s.partLength; start < s.length && !isNaN(best); at, start = at+len(dst), start+s.partLength {
			other := start + int(s.places[at])
			if x := elements[other*s.inner]; isNaN(x) || (x != best && (x < best) == (s.combiner == ir.Least)) {
				best, place = x, other
			}
		}
		dst[line] = int64(place)
	}
}

func isNaN[T uint8 | int64 | float32 | float64](x T) bool { return math.IsNaN(float64(x)) }
