package nest_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// subscripts builds indices from text, inside these loops. The one under test is that over i.
//
//	for t in range(steps) { for i in range(n) { for j in range(m) { k = table[j]; ... } } }
type subscripts struct {
	*nesttest.Builder
	names map[string]nest.Reg
	loop  *nest.Stmt
}

func inLoops(body func(s *subscripts)) *subscripts {
	b := nesttest.NewBuilder()
	s := &subscripts{Builder: b, names: map[string]nest.Reg{"n": b.Size("n"), "w": b.Size("w")}}
	table := b.Array(ir.I64, "table")
	b.For(nest.Serial, "t", "steps", func(t nest.Reg) {
		s.loop = b.For(nest.Serial, "i", "n", func(i nest.Reg) {
			b.For(nest.Serial, "j", "m", func(j nest.Reg) {
				s.names["t"], s.names["i"], s.names["j"], s.names["k"] = t, i, j, b.Load(table, j)
				body(s)
			})
		})
	})
	return s
}

// index reads a sum of products, such as "2*i + -1".
func (s *subscripts) index(text string) nest.Reg {
	sum := s.Int(0)
	for term := range strings.SplitSeq(strings.ReplaceAll(text, " ", ""), "+") {
		product := s.Int(1)
		for factor := range strings.SplitSeq(term, "*") {
			r, named := s.names[factor]
			if !named {
				number, err := strconv.ParseInt(factor, 10, 64)
				if err != nil {
					panic(err)
				}
				r = s.Int(number)
			}
			product = s.Op(ops.Mul, product, r)
		}
		sum = s.Op(ops.Add, sum, product)
	}
	return sum
}

// access reads a box, such as "i, 0..n". A range includes both ends, and "" is anywhere.
func (s *subscripts) access(text string, writes bool) nest.Access {
	a := nest.Access{Writes: writes}
	for _, axis := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		ends := strings.Split(axis, "..")
		a.Box = append(a.Box, s.Span(s.index(ends[0]), s.index(ends[len(ends)-1])))
	}
	return a
}

const dependent, independent = true, false

func TestDependenceForAnySizes(t *testing.T) {
	for _, c := range []struct {
		write, read string
		want        bool
	}{
		{"i", "i", independent},
		{"i", "i + 1", dependent},
		{"i + 1", "i", dependent},
		{"0", "0", dependent},
		{"i", "0", dependent},
		{"i + 1", "0", independent}, // counters are never negative
		{"i", "", dependent},
		{"i", "k", dependent},
		{"k", "k", dependent},
		{"2*i", "2*i + 1", independent},
		{"2*i", "2*i + 2", dependent},
		{"n + -1*i", "n + -1*i", independent},
		{"n + -1*i", "n + -1*i + -1", dependent},
		{"i + t", "i + t", independent}, // t is the same in both iterations
		{"i + j", "i + j", dependent},   // and j is not
		{"4*i..4*i + 3", "4*i..4*i + 3", independent},
		{"4*i..4*i + 3", "4*i..4*i + 4", dependent},
		{"i, j", "i, j + 1", independent},
		{"j, i", "0..n, i", independent},
		{"i, j", "j, i", dependent},
		{"t + 1, i", "t, i + 1", independent},
		{"t, i", "t, i + 1", dependent},
		{"i*w + j", "i*w + j", dependent}, // it turns on the sizes
	} {
		var accesses []nest.Access
		s := inLoops(func(s *subscripts) { accesses = []nest.Access{s.access(c.write, true), s.access(c.read, false)} })
		if _, got := s.Dependence(s.loop, accesses); got != c.want {
			t.Errorf("x[%s] = x[%s]: dependent is %t, want %t", c.write, c.read, got, c.want)
		}
	}
}

func TestADependenceNeedsAWriteToTheSameBuffer(t *testing.T) {
	var write, read nest.Access
	s := inLoops(func(s *subscripts) { write, read = s.access("i", true), s.access("i + 1", false) })
	write.Buffer, read.Buffer = 1, 2
	if _, found := s.Dependence(s.loop, []nest.Access{write, read}); found {
		t.Error("two buffers conflict")
	}
	write.Buffer = 2
	if buffer, found := s.Dependence(s.loop, []nest.Access{write, read}); !found || buffer != 2 {
		t.Errorf("got buffer %d, %t; want a conflict in 2", buffer, found)
	}
	write.Writes = false
	if _, found := s.Dependence(s.loop, []nest.Access{write, read}); found {
		t.Error("two reads conflict")
	}
}

func TestBoxesApartInOneIteration(t *testing.T) {
	for _, c := range []struct {
		x, y  string
		apart bool
	}{
		{"i", "i + 1", true},
		{"i", "i", false},
		{"0..i", "i + 1..n", true},
		{"0..i", "i..n", false},
		{"i + 1, 0..n", "i, 0..n", true},
		{"i", "j", false},
		{"i", "", false},
	} {
		inLoops(func(s *subscripts) {
			if got := s.Disjoint(s.access(c.x, true), s.access(c.y, false)); got != c.apart {
				t.Errorf("x[%s] and x[%s]: apart is %t, want %t", c.x, c.y, got, c.apart)
			}
		})
	}
}

func TestDependenceForTheSizesOfARun(t *testing.T) {
	for _, c := range []struct {
		write, read string
		sizes       sizes
		want        bool
	}{
		{"i*w + j", "i*w + j", sizes{"n": 10, "m": 8, "w": 8}, independent},
		{"i*w + j", "i*w + j", sizes{"n": 10, "m": 9, "w": 8}, dependent},
		{"j*w + i", "j*w + i", sizes{"n": 8, "m": 10, "w": 8}, independent},
		{"j*w + i", "j*w + i", sizes{"n": 9, "m": 10, "w": 8}, dependent},
		{"i", "i + w", sizes{"n": 10, "m": 1, "w": 10}, independent},
		{"i", "i + w", sizes{"n": 10, "m": 1, "w": 9}, dependent},
		{"i", "k", sizes{"n": 2, "m": 1}, dependent},
		{"i", "k", sizes{"n": 1, "m": 1}, independent},
	} {
		var write, read nest.Reg
		s := inLoops(func(s *subscripts) {
			x := s.Array(ir.F64, "x")
			write, read = s.index(c.write), s.index(c.read)
			s.Store(x, write, s.Load(x, read))
		})
		n := s.Finish()
		if got := n.Positions(c.sizes.Frame(n), n.Root.Dst, 1).MayDepend(s.loop.Dst, write, read); got != c.want {
			t.Errorf("x[%s] = x[%s] with %v: dependent is %t, want %t", c.write, c.read, c.sizes, got, c.want)
		}
	}
}
