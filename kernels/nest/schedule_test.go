package nest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// walk is the position start + perStep*step + perRow*i + perColumn*j in one of two arrays.
type walk struct {
	array                             int
	start, perStep, perRow, perColumn int64
}

// sweep copies rows by columns elements. It is one loop if it has 0 columns.
type sweep struct {
	rows, columns int64
	to, from      walk
	short         bool // one group does it
}

type sweeps struct {
	*nesttest.Builder
	arrays  [2]int
	spreads map[*nest.Stmt]nest.Spread
	step    nest.Reg
}

// newSweeps gives a loop of some steps, with its schedule.
func newSweeps(steps float64, body func(*sweeps)) (*nest.Nest, *nest.Plan) {
	b := &sweeps{Builder: nesttest.NewBuilder(), spreads: map[*nest.Stmt]nest.Spread{}}
	b.arrays = [2]int{b.Array(ir.I64, "x"), b.Array(ir.I64, "y")}
	b.For(nest.Serial, "step", "steps", func(step nest.Reg) {
		b.step = step
		body(b)
	})
	n := b.Finish()
	return n, &nest.Plan{Spreads: b.spreads, Schedule: n.Estimate(sizes{"steps": steps}.Frame(n), 0).Schedule(n.Root, b.spreads)}
}

func (b *sweeps) element(s sweep, i, j nest.Reg) {
	position := func(w walk) nest.Reg {
		total := b.Op(ops.Add, b.Int(w.start), b.Op(ops.Mul, b.step, b.Int(w.perStep)))
		return b.Op(ops.Add, total, b.Op(ops.Add, b.Op(ops.Mul, i, b.Int(w.perRow)), b.Op(ops.Mul, j, b.Int(w.perColumn))))
	}
	b.Store(b.arrays[s.to.array], position(s.to), b.Load(b.arrays[s.from.array], position(s.from)))
}

func (b *sweeps) add(s sweep) {
	var inner []*nest.Stmt
	outer := b.Loop(nest.AnyOrder, b.Int(0), b.Int(s.rows), func(row *nest.Stmt) {
		if s.columns == 0 {
			b.element(s, row.Dst, b.Int(0))
			return
		}
		inner = append(inner, b.Loop(nest.AnyOrder, b.Int(0), b.Int(s.columns), func(column *nest.Stmt) { b.element(s, row.Dst, column.Dst) }))
	})
	b.spreads[outer] = nest.Spread{Loops: append([]*nest.Stmt{outer}, inner...), Wide: !s.short}
}

func TestWhereGroupsWaitForEachOther(t *testing.T) {
	const x, y = 0, 1 // both of 100 by 100
	whole := func(array int) walk { return walk{array, 0, 0, 100, 1} }
	flat := func(array int) walk { return walk{array, 0, 0, 1, 0} }
	column := func(array int, first int64) walk { return walk{array, first, 1, 100, 0} }
	edge := func(start, stride, length int64) sweep {
		return sweep{rows: length, to: walk{x, start, 0, stride, 0}, from: walk{y, start, 0, stride, 0}, short: true}
	}
	for _, c := range []struct {
		name             string
		sweeps           []sweep
		barriers, owners int
	}{
		{"each item keeps its element", []sweep{{100, 100, whole(y), whole(x), false}, {100, 100, whole(x), whole(y), false}}, 0, 0},
		{"also if one loop is flat", []sweep{{100, 100, whole(y), whole(x), false}, {1e4, 0, flat(x), flat(y), false}}, 0, 0},
		{"a transpose", []sweep{{100, 100, whole(y), whole(x), false}, {100, 100, whole(x), walk{y, 0, 0, 1, 100}, false}}, 2, 0},
		{"a neighbour", []sweep{{9999, 0, flat(y), walk{x, 1, 0, 1, 0}, false}, {9999, 0, flat(x), flat(y), false}}, 2, 0},
		{"rows of another length", []sweep{{100, 100, whole(y), whole(x), false}, {100, 99, whole(x), whole(y), false}}, 2, 0},
		{"a recurrence along each row", []sweep{{100, 0, column(x, 1), column(x, 0), false}}, 0, 0},
		{"one that leaves its row", []sweep{{99, 0, column(x, 60), column(x, 0), false}}, 1, 0},
		{"edges beside the inside", []sweep{{98, 98, walk{x, 101, 0, 100, 1}, whole(y), false}, edge(0, 100, 100), edge(99, 100, 100)}, 0, 2},
		{"edges that share corners", []sweep{edge(0, 1, 100), edge(9900, 1, 100), edge(0, 100, 100)}, 0, 1},
		{"edges that all groups write", []sweep{edge(0, 100, 100), edge(99, 100, 100), {100, 100, walk{y, 1e4, 0, 100, 1}, whole(x), false}}, 1, 0},
		{"edges over the whole", []sweep{{100, 100, whole(x), whole(y), false}, edge(0, 100, 100), edge(99, 100, 100)}, 2, 2},
	} {
		_, p := newSweeps(50, func(b *sweeps) {
			for _, s := range c.sweeps {
				b.add(s)
			}
		})
		owners := map[int]bool{}
		for _, owner := range p.Schedule.Owners {
			owners[owner] = true
		}
		if len(p.Schedule.Barriers) != c.barriers || len(owners) != c.owners {
			t.Errorf("%s: %d barriers and %d owners, want %d and %d", c.name, len(p.Schedule.Barriers), len(owners), c.barriers, c.owners)
		}
	}
}

// raceFinder follows a nest, and notes who has touched each element since the last barrier. Every item of a wide
// loop counts as a group of its own.
type raceFinder struct {
	*nest.Plan
	nest             *nest.Nest
	frame            nest.Frame
	readers, writers map[[2]int64][]string
	race             string
}

// block gives the target of a Break that has left it.
func (r *raceFinder) block(block []*nest.Stmt, group string) *nest.Stmt {
	for _, s := range block {
		if r.Schedule.Barriers[s] {
			clear(r.readers)
			clear(r.writers)
		}
		group := group
		if owner, has := r.Schedule.Owners[s]; has {
			group = fmt.Sprint("owner ", owner)
		}
		if target := r.statement(s, group); target != nil && (target != s || s.Kind == nest.Break) {
			return target
		}
	}
	return nil
}

func (r *raceFinder) statement(s *nest.Stmt, group string) (broken *nest.Stmt) {
	switch s.Kind {
	case nest.Load, nest.Store:
		r.touch(s, group)
	case nest.Break:
		return s.Target
	case nest.Scope:
		return r.block(s.Body, group)
	case nest.If:
		return r.block([][]*nest.Stmt{s.Else, s.Body}[r.frame.Int(s.Args[0])], group)
	case nest.Loop:
		for i := int64(0); i < r.frame.Int(s.Args[1]) && broken == nil; i++ {
			r.frame.SetInt(s.Dst, i)
			broken = r.block(s.Body, r.groupOf(s, group))
		}
	default:
		r.nest.Evaluate(s, r.frame)
	}
	return broken
}

func (r *raceFinder) groupOf(loop *nest.Stmt, outside string) string {
	for _, spread := range r.Spreads {
		if spread.Wide && loop == spread.Loops[len(spread.Loops)-1] {
			item := int64(0)
			for _, l := range spread.Loops {
				item = item*r.frame.Int(l.Args[1]) + r.frame.Int(l.Dst)
			}
			return fmt.Sprint("item ", item)
		}
	}
	return outside
}

func (r *raceFinder) touch(s *nest.Stmt, group string) {
	element := [2]int64{int64(s.Buffer), r.frame.Int(s.Args[0])}
	others, touched := r.writers[element], r.readers
	if s.Kind == nest.Store {
		others, touched = slices.Concat(others, r.readers[element]), r.writers
	}
	races := func(other string) bool {
		if other == "all" { // a group may read what it has written itself, but a slower one may not yet have done so
			return s.Kind == nest.Store
		}
		return other != group
	}
	if i := slices.IndexFunc(others, races); i >= 0 {
		r.race = fmt.Sprintf("%s and %s touch %v", others[i], group, element)
	}
	touched[element] = append(touched[element], group)
}

func randomSweeps(random *rand.Rand, b *sweeps, depth int) {
	sometimes := func() nest.Reg { return b.Op(ops.Less, b.step, b.Int(random.Int64N(4))) }
	inside := func() { randomSweeps(random, b, depth+1) }
	for range 1 + random.IntN(3) {
		// No sweep reads the array that it writes, or writes an element twice.
		to := random.IntN(2)
		pick := func(array int) walk {
			strides := [][2]int64{{3, 1}, {3, 1}, {3, 1}, {1, 3}, {6, 2}, {-3, -1}, {12, 4}}[random.IntN(7)]
			return walk{array, []int64{0, 0, 0, 1, 3, 40}[random.IntN(6)], []int64{0, 0, 0, 1, 9}[random.IntN(5)], strides[0], strides[1]}
		}
		s := sweep{1 + random.Int64N(3), []int64{0, 2, 3, 3}[random.IntN(4)], pick(to), pick(1 - to), random.IntN(4) == 0}
		switch choice := random.IntN(12); {
		case choice == 0:
			b.element(s, b.Int(0), b.Int(0))
		case choice > 4 || depth == 2:
			b.add(s)
		case choice == 1:
			b.If(sometimes(), inside, inside)
		case choice == 2:
			b.Loop(nest.Serial, b.Int(0), b.step, func(loop *nest.Stmt) {
				outer := b.step
				b.step = loop.Dst
				inside()
				b.step = outer
			})
		default:
			leaves := func(target *nest.Stmt) {
				inside()
				b.If(sometimes(), func() { b.Break(target) }, func() {})
				inside()
			}
			if choice == 3 {
				b.Scope(leaves)
			} else {
				b.Loop(nest.Serial, b.Int(0), b.Int(2), leaves)
			}
		}
	}
}

func TestAScheduleLeavesNoRace(t *testing.T) {
	const steps = 4
	for seed := range uint64(5000) {
		n, p := newSweeps(steps, func(b *sweeps) { randomSweeps(rand.New(rand.NewPCG(seed, 1)), b, 0) })
		r := &raceFinder{Plan: p, nest: n, frame: sizes{"steps": steps}.Frame(n), readers: map[[2]int64][]string{}, writers: map[[2]int64][]string{}}
		r.block([]*nest.Stmt{n.Root}, "all")
		if r.race != "" {
			t.Fatalf("seed %d: %s in\n%s", seed, r.race, n)
		}
	}
}
