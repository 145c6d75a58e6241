package order

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

type workspace struct{}

func (workspace) Scratch(size int64) (*ir.Buffer, error) { return ir.HostBuffer(size), nil }

func (workspace) Stop() <-chan struct{} { return nil }

// eachEngine tries this processor's targets, and the interpreter with the smallest and the largest registers.
func eachEngine(t *testing.T, test func(t *testing.T, e *Engine)) {
	room := ir.HostBuffer(1 << 21).Host
	try := func(target machine.Target, vectorBytes int, usesNetworks bool) {
		e := New(target, Workers{
			Count: 2,
			Parallel: func(count int64, _ <-chan struct{}, task func(int, int64)) error {
				for index := count - 1; index >= 0; index-- {
					task(int(index%2), index)
				}
				return nil
			},
			Reserve: func(_, size int) []byte { return room[:size] },
		})
		e.vectorBytes, e.usesNetworks = vectorBytes, usesNetworks
		t.Run(fmt.Sprint(target, vectorBytes, usesNetworks), func(t *testing.T) { test(t, e) })
	}
	for _, target := range machine.Available()[1:] {
		try(target, target.VectorBytes(), true)
	}
	try(machine.Portable, 16, true)
	try(machine.Portable, 64, true)
	try(machine.Portable, 64, false)
}

type realElement interface {
	uint8 | int64 | float32 | float64
}

// shape is [outer][length][inner].
type shape struct{ outer, length, inner int }

func (s shape) size() int { return s.outer * s.length * s.inner }

// place is where an element of a line is.
func (s shape) place(line, i int) int { return (line/s.inner*s.length+i)*s.inner + line%s.inner }

// shapes pass the ends of a vector, a leaf, a batch and a task. The interpreter is spared the large ones.
func shapes(e *Engine) (all []shape) {
	for length := 1; length <= 18; length++ {
		all = append(all, shape{1, length, 1}, shape{19, length, 1}, shape{2, length, 17})
	}
	all = append(all, []shape{{1, 25, 1}, {1, 100, 1}, {2, 777, 1}, {33, 70, 1}, {700, 3, 1}, {2, 150, 3}, {1, 70, 37}, {50, 3, 16}, {1, 2, 1100}}...)
	if e.target != machine.Portable {
		all = append(all, []shape{
			{17, longestInLane, 1}, {2, 5000, 1}, {2, longestUnshared + 9, 1}, {1, radixPiece + 5000, 1}, {1, 1100, 67}, {2, 30_000, 3}, {1, 300, widestStrip + 1},
		}...)
	}
	return all
}

func awkwardFloat(r *rand.Rand) float64 {
	special := []float64{0, math.NaN(), math.Inf(1), 1, 1e-42, 5e-324, math.MaxFloat64, 1 + r.Float64()*1e-12}
	if i := r.IntN(4 * len(special)); i < len(special) {
		return math.Copysign(special[i], r.NormFloat64())
	}
	return r.NormFloat64()
}

func awkwardInteger(r *rand.Rand) int64 {
	return []int64{math.MinInt64, math.MaxInt64, int64(r.Uint64()) >> r.IntN(64)}[min(r.IntN(20), 2)]
}

// sample is an array to test on.
type sample[T realElement] struct {
	shape
	t        ir.Type
	elements []T
}

func draw[T realElement](t ir.Type, s shape, next func(*rand.Rand) T) sample[T] {
	random, elements := rand.New(rand.NewPCG(1, uint64(s.size()))), make([]T, s.size())
	for i := range elements {
		elements[i] = next(random)
	}
	return sample[T]{s, t, elements}
}

type checker interface {
	checkSort(t *testing.T, e *Engine)
	checkExtremes(t *testing.T, e *Engine)
}

func eachSample(t *testing.T, check func(c checker, t *testing.T, e *Engine)) {
	eachEngine(t, func(t *testing.T, e *Engine) {
		for _, s := range shapes(e) {
			for _, c := range []checker{
				draw(ir.F64, s, awkwardFloat),
				draw(ir.F64, s, (*rand.Rand).NormFloat64),
				draw(ir.F32, s, func(r *rand.Rand) float32 { return float32(awkwardFloat(r)) }),
				draw(ir.F32, s, func(r *rand.Rand) float32 { return float32(r.IntN(s.length)) }),
				draw(ir.I64, s, awkwardInteger),
				draw(ir.I64, s, func(r *rand.Rand) int64 { return r.Int64N(201) - 100 }),
				draw(ir.I64, s, func(r *rand.Rand) int64 { // about the ends of those that are compared as floats
					return int64(1-2*r.IntN(2))<<(modestBits-1)*min(r.Int64N(3), 1) + r.Int64N(2) - 1
				}),
				draw(ir.I64, s, func(r *rand.Rand) int64 { return int64(r.Uint64()) >> (64 - modestBits) }),
				draw(ir.Bool, s, func(r *rand.Rand) uint8 { return uint8(1 - min(r.IntN(s.length+1), 1)) }),
			} {
				check(c, t, e)
			}
		}
	})
}

func buffer[T ir.Element](elements []T) *ir.Buffer { return &ir.Buffer{Host: ir.Bytes(elements)} }

func nanLast[T realElement](x, y T) int {
	if isNaN(x) || isNaN(y) {
		return cmp.Compare(y, x) // Compare puts NaN first
	}
	return cmp.Compare(x, y)
}

func (s sample[T]) checkSort(t *testing.T, e *Engine) {
	job := ir.Sort{Src: buffer(s.elements), Type: s.t, Rows: int64(s.outer * s.inner), Length: int64(s.length), Inner: int64(s.inner)}
	if s.inner > 1 && !e.SortsColumns(job) {
		return
	}
	want, wantPositions := make([]T, s.size()), make([]int64, s.size())
	for line := range s.outer * s.inner {
		from := make([]int, s.length)
		for i := range from {
			from[i] = i
		}
		slices.SortFunc(from, func(i, j int) int {
			return cmp.Or(nanLast(s.elements[s.place(line, i)], s.elements[s.place(line, j)]), i-j)
		})
		for i, position := range from {
			want[s.place(line, i)], wantPositions[s.place(line, i)] = s.elements[s.place(line, position)], int64(position)
		}
	}
	got, positions := make([]T, s.size()), make([]int64, s.size())
	job.Dst = buffer(got)
	if err := e.Sort(workspace{}, job); err != nil || !bytes.Equal(ir.Bytes(got), ir.Bytes(want)) {
		t.Errorf("sort of %s %v is wrong (%v)", s.t, s.shape, err)
	}
	if s.inner > 1 {
		return
	}
	clear(got)
	first, last := (s.length-1)/2, s.length/2
	job.Wanted = &[2]int64{int64(first), int64(last)}
	if err := e.Sort(workspace{}, job); err != nil || !bytes.Equal(ir.Bytes(got[first:last+1]), ir.Bytes(want[first:last+1])) {
		t.Errorf("the middle of %s %v is wrong (%v)", s.t, s.shape, err)
	}
	job.Dst, job.Positions, job.Wanted = buffer(positions), true, nil
	if err := e.Sort(workspace{}, job); err != nil || !slices.Equal(positions, wantPositions) {
		t.Errorf("argsort of %s %v is wrong (%v)", s.t, s.shape, err)
	}
}

func TestSortIsStableAndKeepsBits(t *testing.T) { eachSample(t, checker.checkSort) }

func (s sample[T]) checkExtremes(t *testing.T, e *Engine) {
	for _, combiner := range []ir.Combiner{ir.Least, ir.Greatest} {
		want, got := make([]int64, s.outer*s.inner), make([]int64, s.outer*s.inner)
		for line := range want {
			best := s.elements[s.place(line, 0)]
			for i := 1; i < s.length && !isNaN(best); i++ {
				if x := s.elements[s.place(line, i)]; isNaN(x) || (combiner == ir.Least && x < best) || (combiner == ir.Greatest && x > best) {
					best, want[line] = x, int64(i)
				}
			}
		}
		err := e.FindExtremes(workspace{}, ir.Extremes{
			Dst: buffer(got), Src: buffer(append([]T{1}, s.elements...)), Offset: 1, Type: s.t, Combiner: combiner,
			Outer: int64(s.outer), Length: int64(s.length), Inner: int64(s.inner),
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("extreme %d of %s %v is wrong (%v)", combiner, s.t, s.shape, err)
		}
	}
}

func TestExtremesAreTheFirst(t *testing.T) { eachSample(t, checker.checkExtremes) }

func checkBins[T float32 | float64](t *testing.T, e *Engine, elementType ir.Type, lo, hi float64, bins int) {
	edges := make([]T, bins+1)
	for i := range edges {
		share := float64(i) / float64(bins)
		edges[i] = T(lo*(1-share) + hi*share)
	}
	slices.Sort(edges)
	x := draw(elementType, shape{1, 999, 1}, func(r *rand.Rand) T {
		share := 1.4*r.Float64() - 0.2
		return []T{T(awkwardFloat(r)), T(lo*(1-share) + hi*share), edges[r.IntN(len(edges))] * T(1+r.NormFloat64()*1e-16)}[r.IntN(3)]
	}).elements
	find := e.BinFinder(ir.Histogram{Src: buffer(x), Type: elementType, Size: int64(len(x)), Bins: int64(bins), Edges: buffer(edges)})
	for i, got := range find(0, make([]int64, len(x)), 0) {
		want := outside
		for bin, edge := range edges[:bins] {
			if edge <= x[i] && x[i] <= edges[bins] {
				want = bin
			}
		}
		if got != int64(want) {
			t.Fatalf("with %d bins from %v to %v, %v is in bin %d, not %d", bins, lo, hi, x[i], want, got)
		}
	}
}

func TestBinsFollowTheEdges(t *testing.T) {
	eachEngine(t, func(t *testing.T, e *Engine) {
		for _, limits := range [][2]float64{{0, 1}, {-0.3, 0.7}, {1e6, 1e6 + 1}, {1, 1}, {0, 1e-42}} {
			for _, bins := range []int{1, 10, 333} {
				checkBins[float32](t, e, ir.F32, limits[0], limits[1], bins)
				checkBins[float64](t, e, ir.F64, limits[0], limits[1], bins)
			}
		}
		checkBins[float64](t, e, ir.F64, -1e308, 1e308, 7)
		checkBins[float64](t, e, ir.F64, 0, 1e-320, 7)
	})
}
