package lower

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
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

// marker writes the marks of a Marking program, and the comparisons of a Comparing one.
type marker struct {
	*emit.Builder
	arrays  *emit.Arrays
	shadows *shadowMemory
	cursor  *cursor
	known   *knowledge
	program *Program
	root    *Loop
}

// planMarks gives the accesses their roles for the next pass.
func (m *marker) planMarks() {
	if m.known.again { // the accesses may be others then
		return
	}
	roles := map[int]role{}
	m.program.Comparable = true
	for _, out := range m.program.outputs {
		m.planArray(out.variable, roles)
	}
	m.known.again, m.known.roles = !maps.Equal(roles, m.known.roles), roles
}

func (m *marker) planArray(array *variable, roles map[int]role) {
	var writes []int
	onlyWritten := true
	for _, access := range slices.Sorted(maps.Keys(m.program.touches)) {
		if t := m.program.touches[access]; t.array == array {
			onlyWritten = onlyWritten && t.kind == writing
			if t.kind != reading {
				writes = append(writes, access)
			}
		}
	}
	claiming, shared, levels := m.findClaims(array, writes)
	first := m.firstAtEachPosition(claiming)
	if !m.root.NamesOwners && !slices.ContainsFunc(first, func(access int) bool { return m.program.touches[access].repeats }) {
		levels, m.program.MayClaimAgain = 0, m.program.MayClaimAgain || len(first) > 1
	}
	for _, access := range first {
		roles[access] = role{claims: true, levels: levels}
	}
	for _, d := range shared {
		write, t := roles[d.write], m.program.touches[d.write]
		write.marksChange = true
		write.only = len(writes) == 1 && !t.repeats
		read := roles[d.other]
		read.marksRead = true
		roles[d.write], roles[d.other] = write, read
	}
	if len(claiming) == 0 {
		return
	}
	m.known.learn(&m.known.counts)
	m.program.Comparable = m.program.Comparable && onlyWritten
	for _, access := range writes {
		write := roles[access]
		write.compares = true
		roles[access] = write
	}
}

// findClaims sorts an array's unproved dependences. It guesses that a read is the iteration's own if the
// iteration writes the same position, and else that it is shared. ReadsClaim is the other guess.
func (m *marker) findClaims(array *variable, writes []int) (claiming map[int]bool, shared []dependence, levels uint64) {
	claiming = map[int]bool{}
	claim := func(d dependence) { claiming[d.write], claiming[d.other], levels = true, true, levels|1<<d.level }
	for _, d := range m.program.unproved {
		if m.program.touches[d.write].array != array {
			continue
		}
		if slices.ContainsFunc(writes, func(w int) bool { return m.program.touches[w].position == m.program.touches[d.other].position }) {
			claim(d)
		} else {
			shared = append(shared, d)
		}
	}
	if m.root.ReadsClaim && len(claiming) > 0 {
		for _, d := range shared {
			claim(d)
		}
		shared = nil
	}
	return claiming, shared, levels
}

// firstAtEachPosition leaves out an access that always follows another to the same element.
func (m *marker) firstAtEachPosition(accesses map[int]bool) (first []int) {
	for _, access := range slices.Sorted(maps.Keys(accesses)) {
		t := m.program.touches[access]
		if !slices.ContainsFunc(first, func(i int) bool {
			return m.program.touches[i].position == t.position && m.program.touches[i].place == t.place
		}) {
			first = append(first, access)
		}
	}
	return first
}

// beginCount adds the total of the claims, or of the writes that differ.
func (m *marker) beginCount() {
	if m.known.counts {
		m.program.Count = &Total{Code: ops.Add, Buffer: m.arrays.NewScratch(ir.F64, "counts").Index, partial: m.Variable(ir.F64, "count")}
		m.program.Totals = append(m.program.Totals, m.program.Count)
	}
}

func (m *marker) countIf(holds nest.Reg) {
	m.Combine(ops.Add, m.program.Count.partial, m.Convert(holds, ir.F64), m.Real(0))
}

func (m *marker) marksOf(array *variable) *Marks {
	if m.program.Marks[array.name] == nil {
		m.program.Marks[array.name] = &Marks{Array: array.slots[0].buffer.Index}
	}
	return m.program.Marks[array.name]
}

func (m *marker) mark(t *touch, r role) {
	buffer := func(index *int, typ ir.Type) int {
		if *index == 0 {
			*index = m.shadows.newBuffer(t.array, typ, 1)
			m.Nest.Buffers[*index].Kept = true
		}
		return *index
	}
	marks, element, yes := m.marksOf(t.array), m.shadows.elementTouched(t), m.Bool(true)
	switch {
	case r.claims && r.levels == 0:
		m.StoreNoAlias(buffer(&marks.Claimed, ir.Bool), element, yes)
		m.countIf(yes)
	case r.claims:
		owners, iteration := buffer(&marks.Claimed, ir.I64), m.iterationNumber(r.levels)
		m.countIf(m.Op(ops.NotEqual, m.Load(owners, element), iteration))
		m.StoreNoAlias(owners, element, iteration)
	}
	if r.marksRead {
		m.StoreNoAlias(buffer(&marks.Read, ir.Bool), element, yes)
	}
	if r.marksChange && r.only {
		m.StoreNoAlias(buffer(&marks.Changed, ir.Bool), element, m.shadows.differs(t))
	} else if r.marksChange {
		m.StoreNoAlias(buffer(&marks.Changed, ir.Bool), element, yes)
	}
}

// iterationNumber is not 0, and differs between the iterations of some loops. For several loops it is a hash of their counters.
func (m *marker) iterationNumber(levels uint64) nest.Reg {
	const multiplier = 0x5851f42d4c957f2d // Knuth's, whose multiples stay far apart modulo 2^64
	number := m.Int(0)
	for level, loop := range m.cursor.loops {
		if levels&(1<<level) != 0 && m.cursor.isChecked(loop) {
			number = m.Op(ops.Add, m.Op(ops.Mul, number, m.Int(multiplier)), m.Op(ops.Add, loop.counter, m.Int(1)))
		}
	}
	return number
}

// compare takes the place of a write, and reports whether it has.
func (m *marker) compare(t *touch, r role) bool {
	if r.compares {
		m.Nest.Buffers[m.marksOf(t.array).Array].Owned = false // it is only read, and needs no copy
		m.countIf(m.shadows.differs(t))
	}
	return r.compares
}

// shadowMemory keeps words beside each element of an outer array, for the marker and the race detector.
type shadowMemory struct {
	*emit.Builder
	arrays *emit.Arrays
}

// newBuffer adds a buffer that has some words for each element of an outer array, and starts as zeros.
func (s *shadowMemory) newBuffer(array *variable, t ir.Type, words int64) int {
	index := s.arrays.NewScratch(t, "marks of "+array.name).Index
	b := &s.Nest.Buffers[index]
	b.Sizes, b.Shared, b.Zeroed = []nest.Reg{s.Op(ops.Mul, s.Size(array.reference.array.dims), s.Int(words))}, true, true
	return index
}

// elementTouched is the number of the element that is touched.
func (s *shadowMemory) elementTouched(t *touch) nest.Reg {
	return s.Op(ops.Sub, t.position, t.array.reference.array.offset)
}

// differs reports whether a write alters its element. A NaN is the same as any other, and 0 differs from -0.
func (s *shadowMemory) differs(t *touch) nest.Reg {
	var differ func(x, y nest.Reg) nest.Reg
	differ = func(x, y nest.Reg) nest.Reg {
		switch typ := s.Type(x); {
		case typ.IsComplex():
			return s.Op(ops.Or, differ(s.Op(ops.Real, x), s.Op(ops.Real, y)), differ(s.Op(ops.Imag, x), s.Op(ops.Imag, y)))
		case typ.IsFloat():
			one := s.Convert(s.Real(1), typ)
			apart := s.Op(ops.Or, s.Op(ops.NotEqual, x, y), s.Op(ops.NotEqual, s.Op(ops.Copysign, one, x), s.Op(ops.Copysign, one, y)))
			return s.Op(ops.And, apart, s.Op(ops.Or, s.Op(ops.Equal, x, x), s.Op(ops.Equal, y, y)))
		}
		return s.Op(ops.NotEqual, s.Convert(x, ir.I64), s.Convert(y, ir.I64))
	}
	return differ(s.Load(t.array.slots[0].buffer.Index, t.position), t.value)
}
