package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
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

// raceDetector writes the records and the guards of a RaceChecking program.
type raceDetector struct {
	*emit.Builder
	shadows *shadowMemory
	guards  *guards
	cursor  *cursor
	known   *knowledge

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

func (d *raceDetector) tick() nest.Reg {
	now := d.Op(ops.Add, d.Get(d.clock), d.Real(1))
	d.Set(d.clock, now)
	return now
}

// watchLoop comes before a parallel loop. It gives what comes at the start of each iteration, and after the loop.
// A nil detector watches nothing.
func (d *raceDetector) watchLoop(loop *scriptLoop) (begin func(x emit.Operand), end func()) {
	if d == nil || !d.cursor.isChecked(loop) {
		return func(emit.Operand) {}, func() {}
	}
	start := d.Real(1)
	if len(d.levels) > 0 {
		start = d.tick()
	}
	return func(x emit.Operand) {
		name, counter := "row", d.Convert(loop.counter, ir.F64)
		if x.Number != nil && d.Type(x.Number.Value) == ir.F64 && loop.syntax.Text != "" {
			name, counter = loop.syntax.Text, x.Number.Value
		}
		d.levels = append(d.levels, level{name, counter, start, d.tick()})
	}, func() { d.levels = d.levels[:len(d.levels)-1] }
}

// watch comes before a use of an element. A read races with another iteration's change, and a write with another's
// write of a different value.
func (d *raceDetector) watch(t *touch) {
	array := t.array
	if !array.unproved {
		return
	}
	if !slices.Contains(array.uses, t.use) {
		array.uses, d.known.again = append(array.uses, t.use), true
	}
	yes, change := d.Bool(true), use{kind: changing}
	if t.kind == reading {
		d.forbid(t, change, yes)
		d.record(t, t.use, yes)
		return
	}
	differs := d.shadows.differs(t)
	for _, earlier := range array.uses {
		switch {
		case earlier.kind == reading: // had this come before another's write of the same value, it would be the change
			changes := d.Op(ops.Or, differs, d.usedByAnother(t, change))
			d.forbid(t, earlier, changes)
			d.record(t, change, changes)
		case earlier != t.use:
			d.forbid(t, earlier, yes)
		case t.kind == writing:
			d.forbid(t, earlier, differs)
		}
	}
	d.record(t, t.use, yes)
}

// word gives the place of one word of an element's record.
func (d *raceDetector) word(t *touch, u use, i int) (buffer int, position nest.Reg) {
	records, key := d.records, arrayUse{t.array, u}
	if records[key] == 0 {
		records[key] = d.shadows.newBuffer(t.array, ir.F64, recordWords)
	}
	return records[key], d.Op(ops.Add, d.Op(ops.Mul, d.shadows.elementTouched(t), d.Int(recordWords)), d.Int(int64(i)))
}

func (d *raceDetector) usedByAnother(t *touch, u use) nest.Reg {
	then, meets := d.Load(d.word(t, u, 0)), d.Bool(false)
	for _, level := range d.levels {
		meets = d.Op(ops.Or, meets, d.Op(ops.And, d.Op(ops.GreaterEqual, then, level.loopStart), d.Op(ops.Less, then, level.iterationStart)))
	}
	return meets
}

func (d *raceDetector) named() []level { return d.levels[:min(len(d.levels), namedLevels)] }

// Record notes a use. One by another iteration stays, as it may still meet this one's write.
func (d *raceDetector) record(t *touch, u use, holds nest.Reg) {
	d.If(d.Op(ops.And, holds, d.Op(ops.Not, d.usedByAnother(t, u))), func() {
		words := []nest.Reg{d.Get(d.clock)}
		for _, level := range d.named() {
			words = append(words, level.counter)
		}
		for i, x := range words {
			buffer, position := d.word(t, u, i)
			d.Store(buffer, position, x)
		}
	}, func() {})
}

// forbid leaves with a race if something holds, and another iteration has made that use of the element.
func (d *raceDetector) forbid(t *touch, earlier use, holds nest.Reg) {
	c, named := &emit.Message{Values: []nest.Reg{d.shadows.elementTouched(t)}}, d.named()
	for i, level := range named {
		c.Values = append(c.Values, level.counter, d.Load(d.word(t, earlier, 1+i)))
	}
	d.reportRace(c, t.array, named, t.use, earlier)
	d.ExitUnless(d.Op(ops.Not, d.Op(ops.And, holds, d.usedByAnother(t, earlier))), d.guards.exit())
	d.cursor.exit = 0
}

func (d *raceDetector) reportRace(c *emit.Message, array *variable, levels []level, now, earlier use) {
	var names []string
	for _, level := range levels {
		names = append(names, level.name)
	}
	fault, shown := d.guards.diagnose(c), d.guards.shown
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
