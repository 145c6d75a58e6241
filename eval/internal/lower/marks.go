package lower

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// A Marking program runs side by side, like a Plain one, and marks the elements that its accesses with unproved dependences touch.
// It needs no atomic operation, and misses no race, but it may suspect one where there is none.
//
//   - A write claims its element, and claims are counted. Two iterations that claim one element leave more claims than marks.
//   - A read marks its element as read, and a write that could meet it marks its own as changed. No element may have both marks.
//
// A Comparing program clears iterations that write the same value. It runs on the results, and counts the writes that differ from those.

// role is what an access does besides its work.
type role struct {
	claims, marksRead, marksChange, compares bool
	// levels has a bit for each loop whose counter tells iterations apart. It is set if an iteration is likely to claim an
	// element again, so that the mark must name its owner. That takes eight bytes in place of one.
	levels uint64
	// only is set if nothing else writes the element, so that a write of the value that is there can go unmarked.
	only bool
}

// Marks are the buffers with a mark for each element of an outer array. Those that it does not need are 0.
type Marks struct {
	Array                  int // its own
	Claimed, Read, Changed int
}

// planMarks gives the accesses their roles for the next pass.
func (l *lowerer) planMarks() {
	if l.again { // the accesses may be others then
		return
	}
	roles := map[int]role{}
	l.Comparable = true
	for _, out := range l.outputs {
		l.planArray(out.variable, roles)
	}
	l.again, l.known.roles = !maps.Equal(roles, l.known.roles), roles
}

func (l *lowerer) planArray(array *variable, roles map[int]role) {
	var writes []int
	onlyWritten := true
	for access := range l.accesses {
		if t := l.touches[access]; t != nil && t.array == array {
			onlyWritten = onlyWritten && t.kind == writing
			if t.kind != reading {
				writes = append(writes, access)
			}
		}
	}
	claiming, shared, levels := l.findClaims(array, writes)
	first := l.firstAtEachPosition(claiming)
	if !l.loop.NamesOwners && !slices.ContainsFunc(first, func(access int) bool { return l.touches[access].repeats }) {
		levels, l.MayClaimAgain = 0, l.MayClaimAgain || len(first) > 1
	}
	for _, access := range first {
		roles[access] = role{claims: true, levels: levels}
	}
	for _, d := range shared {
		write, t := roles[d.write], l.touches[d.write]
		write.marksChange = true
		write.only = len(writes) == 1 && !t.repeats
		read := roles[d.other]
		read.marksRead = true
		roles[d.write], roles[d.other] = write, read
	}
	if len(claiming) == 0 {
		return
	}
	l.learn(&l.known.counts)
	l.Comparable = l.Comparable && onlyWritten
	for _, access := range writes {
		write := roles[access]
		write.compares = true
		roles[access] = write
	}
}

// findClaims sorts an array's unproved dependences. It guesses that a read is the iteration's own if the iteration writes the same
// position, and else that it is shared. ReadsClaim is the other guess.
func (l *lowerer) findClaims(array *variable, writes []int) (claiming map[int]bool, shared []dependence, levels uint64) {
	claiming = map[int]bool{}
	claim := func(d dependence) { claiming[d.write], claiming[d.other], levels = true, true, levels|1<<d.level }
	for _, d := range l.unproved {
		if l.touches[d.write].array != array {
			continue
		}
		if slices.ContainsFunc(writes, func(w int) bool { return l.touches[w].position == l.touches[d.other].position }) {
			claim(d)
		} else {
			shared = append(shared, d)
		}
	}
	if l.loop.ReadsClaim && len(claiming) > 0 {
		for _, d := range shared {
			claim(d)
		}
		shared = nil
	}
	return claiming, shared, levels
}

// firstAtEachPosition leaves out an access that always follows another to the same element.
func (l *lowerer) firstAtEachPosition(accesses map[int]bool) (first []int) {
	for _, access := range slices.Sorted(maps.Keys(accesses)) {
		t := l.touches[access]
		if !slices.ContainsFunc(first, func(i int) bool { return l.touches[i].position == t.position && l.touches[i].place == t.place }) {
			first = append(first, access)
		}
	}
	return first
}

// beginCount adds the total of the claims, or of the writes that differ.
func (l *lowerer) beginCount() {
	if l.known.counts {
		l.Count = &Total{Code: ops.Add, Buffer: l.newScratch(ir.F64, "counts").index, partial: l.Variable(ir.F64, "count")}
		l.Totals = append(l.Totals, l.Count)
	}
}

func (l *lowerer) countIf(holds nest.Reg) {
	l.Combine(ops.Add, l.Count.partial, l.Convert(holds, ir.F64), l.Real(0))
}

func (l *lowerer) marksOf(array *variable) *Marks {
	if l.Marks[array.name] == nil {
		l.Marks[array.name] = &Marks{Array: array.slots[0].buffer.index}
	}
	return l.Marks[array.name]
}

// shadow adds a buffer that has some words for each element of an outer array, and starts as zeros.
func (l *lowerer) shadow(array *variable, t ir.Type, words int64) int {
	index := l.newScratch(t, "marks of "+array.name).index
	b := &l.Builder.Nest.Buffers[index]
	b.Sizes, b.Shared, b.Zeroed = []nest.Reg{l.Op(ops.Mul, l.size(array.reference.array.dims), l.Int(words))}, true, true
	return index
}

// elementTouched is the number of the element that is touched.
func (l *lowerer) elementTouched(t *touch) nest.Reg {
	return l.Op(ops.Sub, t.position, t.array.reference.array.offset)
}

func (l *lowerer) mark(t *touch, r role) {
	buffer := func(index *int, typ ir.Type) int {
		if *index == 0 {
			*index = l.shadow(t.array, typ, 1)
			l.Builder.Nest.Buffers[*index].Kept = true
		}
		return *index
	}
	marks, element, yes := l.marksOf(t.array), l.elementTouched(t), l.Bool(true)
	switch {
	case r.claims && r.levels == 0:
		l.StoreApart(buffer(&marks.Claimed, ir.Bool), element, yes)
		l.countIf(yes)
	case r.claims:
		owners, iteration := buffer(&marks.Claimed, ir.I64), l.iterationNumber(r.levels)
		l.countIf(l.Op(ops.NotEqual, l.Load(owners, element), iteration))
		l.StoreApart(owners, element, iteration)
	}
	if r.marksRead {
		l.StoreApart(buffer(&marks.Read, ir.Bool), element, yes)
	}
	if r.marksChange && r.only {
		l.StoreApart(buffer(&marks.Changed, ir.Bool), element, l.differs(t))
	} else if r.marksChange {
		l.StoreApart(buffer(&marks.Changed, ir.Bool), element, yes)
	}
}

// iterationNumber is not 0, and differs between the iterations of some loops. For several loops it is a hash of their counters.
func (l *lowerer) iterationNumber(levels uint64) nest.Reg {
	const multiplier = 0x5851f42d4c957f2d // Knuth's, whose multiples stay far apart modulo 2^64
	number := l.Int(0)
	for level, loop := range l.loops {
		if levels&(1<<level) != 0 && l.isChecked(loop) {
			number = l.Op(ops.Add, l.Op(ops.Mul, number, l.Int(multiplier)), l.Op(ops.Add, loop.counter, l.Int(1)))
		}
	}
	return number
}

// compare takes the place of a write, and reports whether it has.
func (l *lowerer) compare(t *touch, r role) bool {
	if r.compares {
		l.Builder.Nest.Buffers[l.marksOf(t.array).Array].Owned = false // it is only read, and needs no copy
		l.countIf(l.differs(t))
	}
	return r.compares
}

// differs reports whether a write alters its element. A NaN is the same as any other, and 0 differs from -0.
func (l *lowerer) differs(t *touch) nest.Reg {
	var differ func(x, y nest.Reg) nest.Reg
	differ = func(x, y nest.Reg) nest.Reg {
		switch typ := l.Type(x); {
		case typ.IsComplex():
			return l.Op(ops.Or, differ(l.Op(ops.Real, x), l.Op(ops.Real, y)), differ(l.Op(ops.Imag, x), l.Op(ops.Imag, y)))
		case typ.IsFloat():
			one := l.Convert(l.Real(1), typ)
			apart := l.Op(ops.Or, l.Op(ops.NotEqual, x, y), l.Op(ops.NotEqual, l.Op(ops.Copysign, one, x), l.Op(ops.Copysign, one, y)))
			return l.Op(ops.And, apart, l.Op(ops.Or, l.Op(ops.Equal, x, x), l.Op(ops.Equal, y, y)))
		}
		return l.Op(ops.NotEqual, l.Convert(x, ir.I64), l.Convert(y, ir.I64))
	}
	return differ(l.Load(t.array.slots[0].buffer.index, t.position), t.value)
}
