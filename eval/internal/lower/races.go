package lower

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/nest"
	"github.com/clrepl/clrepl/internal/ops"
)

// A Checking program runs in order, and notes for each element of an outer array who has used it. A clock ticks at
// the start of each parallel loop, and of each of its iterations. An earlier use is a race if, for some loop under way,
// it came after the loop began and before the present iteration did.

type use int

const (
	reading use = iota
	writing
	combining
	useCount
)

func (u use) String() string { return [...]string{"reads", "writes", "combines into"}[u] }

// A record is the time of a use, and the counters of up to namedLevels loops.
const namedLevels, recordWords = 2, 3

type races struct {
	clock   nest.Reg
	levels  []level
	records map[*buffer]int // the buffer that has them, for each element and kind of use
}

// level is a parallel loop around the statement.
type level struct {
	name                      string
	counter                   nest.Reg
	loopStart, iterationStart nest.Reg
}

func (l *lowerer) newRaces() *races {
	return &races{clock: l.Variable(ir.F64, "clock"), records: map[*buffer]int{}}
}

func (l *lowerer) tick() nest.Reg {
	now := l.Op(ops.Add, l.Get(l.kernel.races.clock), l.Real(1))
	l.Set(l.kernel.races.clock, now)
	return now
}

// watchLoop comes before a parallel loop. It gives what comes at the start of each iteration, and after the loop.
func (l *lowerer) watchLoop(loop *scriptLoop) (begin func(x operand), end func()) {
	if l.kernel == nil || l.kernel.races == nil || loop.node.Value == 0 {
		return func(operand) {}, func() {}
	}
	r, start := l.kernel.races, l.Real(1)
	if len(r.levels) > 0 {
		start = l.tick()
	}
	return func(x operand) {
		name, counter := "row", l.Convert(loop.counter, ir.F64)
		if x.number != nil && l.Type(x.number.value) == ir.F64 {
			name, counter = loop.node.Text, x.number.value
		}
		r.levels = append(r.levels, level{name, counter, start, l.tick()})
	}, func() { r.levels = r.levels[:len(r.levels)-1] }
}

// watch comes before a use of an element.
func (l *lowerer) watch(b *buffer, position nest.Reg, how use) {
	if l.kernel == nil || l.kernel.races == nil || !b.given || !b.changes {
		return
	}
	r, array := l.kernel.races, l.givenAs(b)
	if _, known := r.records[b]; !known {
		r.records[b] = l.newScratch(ir.F64, "").index
		records := &l.Builder.Nest.Buffers[r.records[b]]
		records.Sizes, records.Shared, records.Zeroed = []nest.Reg{l.Op(ops.Mul, l.size(array.dims), l.Int(int64(useCount*recordWords)))}, true, true
	}
	element, named := l.Op(ops.Sub, position, array.offset), r.levels[:min(len(r.levels), namedLevels)]
	word := func(u use, i int) nest.Reg {
		return l.Op(ops.Add, l.Op(ops.Mul, element, l.Int(int64(useCount*recordWords))), l.Int(int64(int(u)*recordWords+i)))
	}
	for earlier := range useCount {
		then, meets := l.Load(r.records[b], word(earlier, 0)), l.Bool(false)
		for _, level := range r.levels {
			meets = l.Op(ops.Or, meets, l.Op(ops.And, l.Op(ops.GreaterEqual, then, level.loopStart), l.Op(ops.Less, then, level.iterationStart)))
		}
		if earlier != how || how == writing {
			c := &complaint{values: []nest.Reg{element}}
			for i, level := range named {
				c.values = append(c.values, level.counter, l.Load(r.records[b], word(earlier, 1+i)))
			}
			l.reportRace(c, b, named, how, earlier)
			l.Check(l.Op(ops.Not, meets), l.exit())
		}
		if earlier == how { // a use by another iteration stays, as it may still meet this one's write
			l.If(meets, func() {}, func() {
				l.Store(r.records[b], word(how, 0), l.Get(r.clock))
				for i, level := range named {
					l.Store(r.records[b], word(how, 1+i), level.counter)
				}
			})
		}
	}
	l.site.exit = 0
}

func (l *lowerer) givenAs(b *buffer) *given {
	for _, r := range l.references {
		if r.array != nil && r.array.buffer == b {
			return r.array
		}
	}
	return nil
}

func (l *lowerer) reportRace(c *complaint, b *buffer, levels []level, now, earlier use) {
	var names []string
	for _, level := range levels {
		names = append(names, level.name)
	}
	fault, shown := l.diagnose(c), l.kernel.shown
	name, dims := l.Builder.Nest.Buffers[b.index].Name, l.givenAs(b).dims
	fault.Race, fault.Describe = true, func(f nest.Frame) string {
		number := func(i int) float64 { return real(f[shown[i]].Value(ir.F64)) }
		iteration := func(which int) string {
			var parts []string
			for i, name := range names {
				parts = append(parts, fmt.Sprintf("%s = %.17g", name, number(1+2*i+which)))
			}
			return strings.Join(parts, ", ")
		}
		index := make([]string, len(dims))
		for axis, rest := len(dims)-1, int64(number(0)); axis >= 0; axis-- {
			index[axis], rest = fmt.Sprint(rest%f.Int(dims[axis])), rest/f.Int(dims[axis])
		}
		return fmt.Sprintf("the iteration with %s %s %s[%s], which the one with %s %s", iteration(0), now, name, strings.Join(index, ", "), iteration(1), earlier)
	}
}

// store writes an element of a script's array.
func (l *lowerer) store(b *buffer, position, x nest.Reg) {
	l.watch(b, position, writing)
	l.Store(b.index, position, x)
}
