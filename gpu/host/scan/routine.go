package scan

import (
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

// The words of a routine's frame. The totals before and its own have a plane of one word a column for each of their values.
// A routine is given several lines only if each is one part.
const (
	srcWord = iota
	dstWord
	beforeWord
	ownWord
	columnsWord
	rowBytesWord
	bandBytesWord
	partBytesWord
	allBytesWord
	frameWords
)

const wordBytes = 8

// stage is what a routine does with a part. All but carrying leave the part's total as their own.
type stage uint8

const (
	starting   stage = iota // gives the results of a first part
	continuing              // gives those of a later one
	carrying                // combines the total before into its own
	totalling               // gives no results
	stages
)

type routineKey struct {
	operation
	stage stage
}

func (s *Scanner) routine(key routineKey) *machine.Routine {
	if s.routines[key] == nil {
		w := writer{vector.NewBuilder(s.vectorBytes, frameWords), key}
		if key.stage == carrying {
			w.carry()
		} else {
			w.scan()
		}
		s.routines[key] = s.target.Compile(w.Finish())
	}
	return s.routines[key]
}

// writer writes one routine.
type writer struct {
	*vector.Builder
	routineKey
}

func (w writer) word(number int) vector.Value { return w.Argument(vector.Word, number) }

// eachColumns takes as many as it can at a time: a line of the cache, unless their totals would need too many registers.
func (w writer) eachColumns(body func(column vector.Value, lanes int)) {
	const lineLanes = 8
	widest := lineLanes
	if w.planes() > 1 {
		widest = min(w.Lanes(vector.F64), lineLanes)
	}
	column := w.Var(w.Word(0))
	for _, lanes := range []int{widest, 2, 1} {
		w.Advance(column, w.word(columnsWord), lanes, func(column vector.Value) { body(column, lanes) })
	}
}

func (w writer) scan() {
	partBytes, bandBytes := w.word(partBytesWord), w.word(bandBytesWord)
	w.Walk(w.Word(0), w.word(allBytesWord), partBytes, func(line vector.Value) {
		end := line.Add(partBytes)
		w.Walk(line, end, bandBytes, func(band vector.Value) {
			bandEnd := band.Add(bandBytes).Min(end)
			w.eachColumns(func(column vector.Value, lanes int) {
				earlier := w.variables(w.identity(w.Builder, lanes))
				w.If(band.NotEqual(line), func() { earlier.set(w.load(ownWord, column, lanes)) })
				w.store(column, lanes, w.scanBand(earlier.get(), band, bandEnd, column, lanes))
			})
		})
	})
}

// scanBand goes down some columns from their part's total so far, and gives the new one.
func (w writer) scanBand(earlier total, start, end, column vector.Value, lanes int) total {
	first, inPart := earlier, func(running total) total { return running }
	if w.restarts() {
		first, inPart = w.identity(w.Builder, lanes), func(running total) total { return w.combine(earlier, running) }
	}
	var before total
	if w.stage == continuing {
		before = w.load(beforeWord, column, lanes)
	}
	running, size := w.variables(first), w.element.Size()
	src, dst := w.word(srcWord).Address().At(column, size).Word(), w.word(dstWord).Address().At(column, size).Word()
	w.Walk(start, end, w.word(rowBytesWord), func(row vector.Value) {
		running.set(w.combine(running.get(), w.totalOf(src.Address().At(row, 1).LoadElements(w.element, lanes))))
		if w.stage == totalling {
			return
		}
		result := inPart(running.get())
		if w.stage == continuing {
			result = w.combine(before, result)
		}
		dst.Address().At(row, 1).StoreElements(w.element, lanes, w.elementOf(result))
	})
	return inPart(running.get())
}

func (w writer) carry() {
	w.eachColumns(func(column vector.Value, lanes int) {
		w.store(column, lanes, w.combine(w.load(beforeWord, column, lanes), w.load(ownWord, column, lanes)))
	})
}

func (w writer) plane(word, plane int, column vector.Value) vector.Address {
	return w.word(word).Add(w.word(columnsWord).Times(float64(plane*wordBytes))).Address().At(column, wordBytes)
}

func (w writer) load(word int, column vector.Value, lanes int) total {
	t := make(total, w.planes())
	for i := range t {
		t[i] = w.plane(word, i, column).LoadElements(w.wide().Real(), lanes).Re
	}
	return t
}

func (w writer) store(column vector.Value, lanes int, t total) {
	for i, value := range t {
		w.plane(ownWord, i, column).Store(value.Splat(lanes))
	}
}

// variables holds a total.
type variables []vector.Var

func (w writer) variables(first total) variables {
	v := make(variables, len(first))
	for i, value := range first {
		v[i] = w.Var(value)
	}
	return v
}

func (v variables) get() total {
	t := make(total, len(v))
	for i := range v {
		t[i] = v[i].Get()
	}
	return t
}

func (v variables) set(t total) {
	for i := range v {
		v[i].Set(t[i])
	}
}
