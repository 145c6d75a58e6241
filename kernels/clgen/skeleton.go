// Package clgen writes OpenCL C. A Generator, made for a Target, turns an ir.Program into a fused kernel, whose numbers
// Arguments packs, and a planned nest into a NestKernel. Bytecode is the prebuilt kernel that interprets a program while
// its own is being built. The hand-written algorithms are in ordering/ and linear/, and get their sizes filled in here.
// The package only makes text: it never sees a driver, a buffer or a graph.
package clgen

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// KernelName is the entry point of every generated source.
const KernelName = "fused"

// Generator writes OpenCL C for one kind of device. Several goroutines may use it.
type Generator struct {
	table  *ops.Table
	lib    *library
	target Target
}

// NewGenerator prepares the library.
func NewGenerator(table *ops.Table, target Target) *Generator {
	return &Generator{table: table, lib: newLibrary(), target: target}
}

// skeleton writes the loops of a kernel around a body that computes one chunk: a vector of
// neighbouring elements. bytecode.cl must add in the same order.
//
// The body sees chunk; the coordinates i0, i1, ... of its row; and whole, true if it moves in one piece.
type skeleton struct {
	unit
	table   *ops.Table
	program *ir.Program
	code    strings.Builder
	depth   int
}

func (g *Generator) skeleton(p *ir.Program) *skeleton {
	return &skeleton{unit: unit{lib: g.lib, target: g.target, defined: map[string]bool{}}, table: g.table, program: p}
}

func (s *skeleton) line(text string) {
	if strings.HasPrefix(text, "}") {
		s.depth--
	}
	s.code.WriteString(strings.Repeat("  ", s.depth) + text + "\n")
	if strings.HasSuffix(text, "{") {
		s.depth++
	}
}

func word(index int) string { return fmt.Sprintf("w[%d]", index) }

func dim(axis int) string { return word(wordDims + axis) }

func (s *skeleton) source() string {
	return noContraction + "\n" + s.text.String() + s.code.String()
}

// coordinates declares the coordinates of axes from to to-1 that a row-major number stands for.
func (s *skeleton) coordinates(typeName, number string, from, to int) {
	for axis := to - 1; axis > from; axis-- {
		s.line(fmt.Sprintf("%s q%d = %s / %s, i%[2]d = %[3]s - q%[2]d * %[4]s;", typeName, axis, number, dim(axis)))
		number = fmt.Sprint("q", axis)
	}
	if from < to {
		s.line(fmt.Sprintf("%s i%d = %s;", typeName, from, number))
	}
}

func (s *skeleton) laneNumbers(t ir.Type) string {
	return fmt.Sprintf("(%s)(%s)", s.vectorType(t), strings.Join(s.eachLane(func(k int) string { return fmt.Sprint(k) }), ", "))
}

func (s *skeleton) whole() {
	if s.program.Framed {
		s.lanesInBox()
	} else {
		s.line(fmt.Sprintf("bool whole = chunk < %s;", word(wordWhole)))
	}
}

// wholeColumn declares where a whole chunk starts.
func (s *skeleton) wholeColumn() { s.line(fmt.Sprintf("long column = chunk * %d;", s.target.Lanes)) }

// lanes declares the column of each lane of any chunk, in columns, and its distance from the first lane's, in apart.
// Lanes past the end are not live, and repeat the first. A whole chunk does not need this arithmetic.
func (s *skeleton) lanes() {
	intv, longv := s.vectorType(ir.Bool), s.vectorType(ir.I64)
	if s.program.Framed {
		s.line(fmt.Sprintf("long column = chunk * %d + from;", s.target.Lanes))
		s.line(fmt.Sprintf("%s apart = %s, live = apart < to - from;", intv, s.laneNumbers(ir.Bool)))
	} else {
		s.line(fmt.Sprintf("long column = chunk * %s;", word(wordPitch)))
		s.line(fmt.Sprintf("%s apart = %s * (int)%s;", intv, s.laneNumbers(ir.Bool), word(wordStep)))
		s.line(fmt.Sprintf("%s live = apart < (int)min(%s - column, (long)INT_MAX);", intv, s.dimProduct(s.columnAxis(), s.program.Rank)))
	}
	s.line("apart &= live;")
	s.line(fmt.Sprintf("%s columns = column + convert_%[1]s(apart);", longv))
}

// columnAxis is the first of the axes that columns run through. An inner reduction takes all that
// it combines as one run, which keeps the order of a sum the same however its input is laid out.
func (s *skeleton) columnAxis() int {
	if s.program.Sink == ir.ReduceInner {
		return s.program.Kept
	}
	return s.program.Rank - 1
}

func (s *skeleton) item() {
	s.line(fmt.Sprintf("long item = %s + get_global_id(0);", word(wordFirst)))
	s.line(fmt.Sprintf("if (item >= %s) return;", word(wordItems)))
}

// rowAndChunk splits a number into a chunk and the coordinates of its row, from an axis on.
func (s *skeleton) rowAndChunk(number string, from int) {
	inner := s.program.Rank - 1
	if from == inner {
		s.line(fmt.Sprintf("long row = 0, chunk = %s;", number))
	} else {
		s.line(fmt.Sprintf("long row = mul_hi((ulong)%s, (ulong)%s), chunk = %[1]s - row * %[3]s;", number, word(wordInverse), word(wordChunks)))
		s.line(fmt.Sprintf("if (chunk >= %s) row++, chunk -= %[1]s;", word(wordChunks)))
		s.coordinates("long", "row", from, inner)
	}
	s.whole()
}

func (s *skeleton) dimProduct(from, to int) string {
	factors := []string{"1"}
	for axis := from; axis < to; axis++ {
		factors = append(factors, dim(axis))
	}
	return strings.Join(factors[min(1, to-from):], " * ")
}

// mapLoop gives each work-item one chunk.
func (s *skeleton) mapLoop(body func()) {
	s.item()
	s.rowAndChunk("item", 0)
	body()
}

// reduction is what a reducing loop needs besides its body.
type reduction struct {
	typ               ir.Type
	identity, results string
}

func (s *skeleton) combiner(t ir.Type) string {
	return s.operation(&s.table.Ops()[s.program.Combine], t)
}

// outerLoop gives each work-item one chunk of columns, and every parts-th row.
func (s *skeleton) outerLoop(r reduction, body func() string) {
	rank := s.program.Rank
	s.item()
	s.line(fmt.Sprintf("long each = %s * %s, part = item / each, rest = item - part * each;", s.dimProduct(1, rank-1), word(wordChunks)))
	s.rowAndChunk("rest", 1)
	s.line(fmt.Sprintf("%s total = %s;", s.vectorType(r.typ), r.identity))
	s.line(fmt.Sprintf("for (long i0 = part; i0 < %s; i0 += %s) {", dim(0), word(wordParts)))
	s.line(fmt.Sprintf("total = %s(total, %s);", s.combiner(r.typ), body()))
	s.line("}")
	s.lanes()
	s.line(fmt.Sprintf("%s(%s, part * %s + row * %s + columns, live, total);", s.scatter(r.typ), r.results, s.dimProduct(1, rank), dim(rank-1)))
}

// innerLoop gives each team of work-items one part of a result, and ends in a tree over its lanes and then its members.
// A group has one team or several. A team beyond the last has nothing to add, but must reach the barriers.
func (s *skeleton) innerLoop(r reduction, body func() string) {
	p, vector, combine := s.program, s.vectorType(r.typ), s.combiner(r.typ)
	if s.target.Group > 1 {
		s.line(fmt.Sprintf("local %s tree[%d];", s.scalarType(r.typ), s.target.Group))
		s.line(fmt.Sprintf("const int id = get_local_id(0), size = 1 << %s, self = id & (size - 1);", word(wordTeam)))
	} else {
		s.line("const int size = 1, self = 0;")
	}
	s.line(fmt.Sprintf("long team = %s + (get_global_id(0) >> %s), part = team;", word(wordFirst), word(wordTeam)))
	if p.Kept > 0 {
		s.line(fmt.Sprintf("long kept = %s == 1 ? team : team / %[1]s;", word(wordParts)))
		s.line(fmt.Sprintf("part -= kept * %s;", word(wordParts)))
		s.coordinates("long", "kept", 0, p.Kept)
	}
	s.line(fmt.Sprintf("%s identity = %s, total = identity;", vector, r.identity))
	s.line(fmt.Sprintf("long end = team < %s ? min((part + 1) * %s, %s) : 0;", word(wordItems), word(wordSpan), word(wordChunks)))
	s.line(fmt.Sprintf("for (long chunk = part * %s + self; chunk < end; chunk += size) {", word(wordSpan)))
	s.whole()
	s.line(fmt.Sprintf("%s value = %s;", vector, body()))
	s.line("if (!whole) {")
	s.lanes()
	s.line(fmt.Sprintf("value = %s;", s.padded(r.typ, "value", "identity")))
	s.line("}")
	s.line(fmt.Sprintf("total = %s(total, value);", combine))
	s.line("}")
	for distance := s.target.Lanes / 2; distance > 0; distance /= 2 {
		swizzle := ".s" + strings.Join(s.eachLane(func(k int) string { return fmt.Sprint(k ^ distance) }), "")
		s.line(fmt.Sprintf("total = %s(total, %s);", combine, s.byParts(r.typ, func(part string) string { return "total" + part + swizzle })))
	}
	if s.target.Group > 1 {
		s.treeOverTeam(r.typ, combine)
	}
	s.line(fmt.Sprintf("if (self != 0 || team >= %s) return;", word(wordItems)))
	s.line(fmt.Sprintf("%s(%s, (%s)(team), %s == 0, total);", s.scatter(r.typ), r.results, s.vectorType(ir.I64), s.laneNumbers(ir.Bool)))
}

// treeOverTeam leaves the team's total in the first lane of its first member. The other lanes are not used again.
func (s *skeleton) treeOverTeam(t ir.Type, combine string) {
	own := "tree[id] = total.s0"
	if t.IsComplex() {
		own = "tree[id].re = total.re.s0, tree[id].im = total.im.s0"
	}
	other := s.byParts(t, func(part string) string {
		return fmt.Sprintf("(%s)(tree[id + half_size]%s)", s.vectorType(t.Real()), part)
	})
	s.line("for (int half_size = size / 2; half_size > 0; half_size /= 2) {")
	s.line(fmt.Sprintf("if (self >= half_size && self < 2 * half_size) %s;", own))
	s.line("barrier(CLK_LOCAL_MEM_FENCE);")
	s.line(fmt.Sprintf("if (self < half_size) total = %s(total, %s);", combine, other))
	s.line("}")
}
