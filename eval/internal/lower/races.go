package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// A RaceChecking program runs in order, and notes for each element of an array with unproved dependences who has used it. A clock ticks at
// the start of each parallel loop, and of each of its iterations. An earlier use is another iteration's if, for some
// loop under way, it came after the loop began and before the present iteration did.

func (u use) String() string {
	return [...]string{reading: "reads", writing: "writes", combining: "combines into", changing: "changes"}[u.kind]
}

// A record is the time of a use, and the counters of up to namedLevels loops.
const namedLevels, recordWords = 2, 3

type races struct {
	clock   nest.Reg
	levels  []level
	records map[arrayUse]int // the buffer with a record for each element
}

type arrayUse struct {
	array *variable
	use
}

// level is a parallel loop around the statement.
type level struct {
	name                      string
	counter                   nest.Reg
	loopStart, iterationStart nest.Reg
}

func (l *lowerer) newRaces() *races {
	return &races{clock: l.Variable(ir.F64, "clock"), records: map[arrayUse]int{}}
}

func (l *lowerer) tick() nest.Reg {
	now := l.Op(ops.Add, l.Get(l.kernel.races.clock), l.Real(1))
	l.Set(l.kernel.races.clock, now)
	return now
}

// watchLoop comes before a parallel loop. It gives what comes at the start of each iteration, and after the loop.
func (l *lowerer) watchLoop(loop *scriptLoop) (begin func(x operand), end func()) {
	if l.kernel == nil || l.kernel.races == nil || !l.isChecked(loop) {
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

// watch comes before a use of an element. A read races with another iteration's change, and a write with another's
// write of a different value.
func (l *lowerer) watch(t *touch) {
	array := t.array
	if !array.unproved {
		return
	}
	if !slices.Contains(array.uses, t.use) {
		array.uses, l.again = append(array.uses, t.use), true
	}
	yes, change := l.Bool(true), use{kind: changing}
	if t.kind == reading {
		l.forbid(t, change, yes)
		l.record(t, t.use, yes)
		return
	}
	differs := l.differs(t)
	for _, earlier := range array.uses {
		switch {
		case earlier.kind == reading: // had this come before another's write of the same value, it would be the change
			changes := l.Op(ops.Or, differs, l.usedByAnother(t, change))
			l.forbid(t, earlier, changes)
			l.record(t, change, changes)
		case earlier != t.use:
			l.forbid(t, earlier, yes)
		case t.kind == writing:
			l.forbid(t, earlier, differs)
		}
	}
	l.record(t, t.use, yes)
}

// word gives the place of one word of an element's record.
func (l *lowerer) word(t *touch, u use, i int) (buffer int, position nest.Reg) {
	records, key := l.kernel.races.records, arrayUse{t.array, u}
	if records[key] == 0 {
		records[key] = l.shadow(t.array, ir.F64, recordWords)
	}
	return records[key], l.Op(ops.Add, l.Op(ops.Mul, l.elementTouched(t), l.Int(recordWords)), l.Int(int64(i)))
}

func (l *lowerer) usedByAnother(t *touch, u use) nest.Reg {
	then, meets := l.Load(l.word(t, u, 0)), l.Bool(false)
	for _, level := range l.kernel.races.levels {
		meets = l.Op(ops.Or, meets, l.Op(ops.And, l.Op(ops.GreaterEqual, then, level.loopStart), l.Op(ops.Less, then, level.iterationStart)))
	}
	return meets
}

func (r *races) named() []level { return r.levels[:min(len(r.levels), namedLevels)] }

// record notes a use. One by another iteration stays, as it may still meet this one's write.
func (l *lowerer) record(t *touch, u use, holds nest.Reg) {
	l.If(l.Op(ops.And, holds, l.Op(ops.Not, l.usedByAnother(t, u))), func() {
		words := []nest.Reg{l.Get(l.kernel.races.clock)}
		for _, level := range l.kernel.races.named() {
			words = append(words, level.counter)
		}
		for i, x := range words {
			buffer, position := l.word(t, u, i)
			l.Store(buffer, position, x)
		}
	}, func() {})
}

// forbid leaves with a race if something holds, and another iteration has made that use of the element.
func (l *lowerer) forbid(t *touch, earlier use, holds nest.Reg) {
	c, named := &message{values: []nest.Reg{l.elementTouched(t)}}, l.kernel.races.named()
	for i, level := range named {
		c.values = append(c.values, level.counter, l.Load(l.word(t, earlier, 1+i)))
	}
	l.reportRace(c, t.array, named, t.use, earlier)
	l.Check(l.Op(ops.Not, l.Op(ops.And, holds, l.usedByAnother(t, earlier))), l.exit())
	l.site.exit = 0
}

func (l *lowerer) reportRace(c *message, array *variable, levels []level, now, earlier use) {
	var names []string
	for _, level := range levels {
		names = append(names, level.name)
	}
	fault, shown := l.diagnose(c), l.kernel.shown
	name, dims := array.name, array.reference.array.dims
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
