package gpu

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// orderingCase is a shape and the axis to work along.
type orderingCase struct {
	sizes []int
	axis  int
}

// orderingCases pass the ends of a run, a group, a tile and a host bucket. The short list suits a simulator.
func orderingCases() []orderingCase {
	cases := []orderingCase{{[]int{0, 3}, 0}, {[]int{0, 3}, 1}, {[]int{5, 1}, 1}, {[]int{70, 3}, 0}, {[]int{2, 11, 3, 2}, 1}}
	lengths := []int{0, 1, 7, 257, 4097}
	if !testing.Short() {
		lengths = append(lengths, 2, 33, 2048, 2049, 9001)
		cases = append(cases, []orderingCase{
			{[]int{700, 3}, 1}, {[]int{700, 3}, 0}, {[]int{9, 130}, 1}, {[]int{2, 4099}, 1}, {[]int{2, 150_001}, 1}, {[]int{1100, 67}, 0},
		}...)
	}
	for _, n := range lengths {
		cases = append(cases, orderingCase{[]int{n}, 0})
	}
	return cases
}

// lines gives the row-major positions along each line of the axis.
func (c orderingCase) lines() (size int, lines [][]int) {
	size, inner, length := 1, 1, c.sizes[c.axis]
	for axis, n := range c.sizes {
		size *= n
		if axis > c.axis {
			inner *= n
		}
	}
	for first := range size {
		if first/inner%length == 0 {
			line := make([]int, length)
			for i := range line {
				line[i] = first + i*inner
			}
			lines = append(lines, line)
		}
	}
	return size, lines
}

func drawn[T ir.Element](n int, draw func(*rand.Rand) T) []T {
	random, elements := rand.New(rand.NewPCG(1, uint64(n))), make([]T, n)
	for i := range elements {
		elements[i] = draw(random)
	}
	return elements
}

// checkScan wants elements whose sums or products are exact in any order.
func checkScan[T int64 | float32 | float64 | complex64 | complex128](t *testing.T, d *graph.Device, product bool, draw func(*rand.Rand) T) {
	if d.CheckType(gputest.TypeOf[T]()) != nil {
		return
	}
	combiner := ir.Adding
	if product {
		combiner = ir.Multiplying
	}
	for _, c := range orderingCases() {
		size, lines := c.lines()
		x := drawn(size, draw)
		want := slices.Clone(x)
		for _, line := range lines {
			for i, at := range line[1:] {
				want[at] = want[line[i]] + x[at]
				if product {
					want[at] = want[line[i]] * x[at]
				}
			}
		}
		a := gputest.Upload(d, x, c.sizes...)
		if got := gputest.Download[T](gputest.Must(Scan(a, c.axis, combiner))); !slices.Equal(got, want) || !slices.Equal(gputest.Download[T](a), x) {
			t.Errorf("%s %v, product %v: wrong result, or the source changed", a.Type(), c, product)
		}
		d.ReleaseSince(0)
	}
}

func TestScansMatchALoop(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		checkScan(t, d, false, (*rand.Rand).Int64)
		checkScan(t, d, false, func(r *rand.Rand) float32 { return float32(r.IntN(19) - 9) })
		checkScan(t, d, false, func(r *rand.Rand) complex128 { return complex(float64(r.IntN(99)), float64(r.IntN(9))) })
		checkScan(t, d, true, func(r *rand.Rand) float64 { return float64(r.IntN(2)*2 - 1) })
		checkScan(t, d, true, func(r *rand.Rand) complex64 { return []complex64{1, -1, 1i, -1i}[r.IntN(4)] })
	})
}

func TestCumsumOfFloat32StaysAccurate(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		n := 1<<22 + 5
		if testing.Short() {
			n = 10_000
		}
		x := drawn(n, (*rand.Rand).Float32)
		a, exact := gputest.Upload(d, x), 0.0
		sums := gputest.Download[float32](gputest.Must(Scan(a, 0, ir.Adding)))
		for i, sum := range sums {
			exact += float64(x[i])
			if math.Abs(float64(sum)-exact) > 1e-6*exact {
				t.Fatalf("sum %d is %v, want %v", i, sum, exact)
			}
		}
		if !slices.Equal(sums, gputest.Download[float32](gputest.Must(Scan(a, 0, ir.Adding)))) {
			t.Error("a second run differs")
		}
	})
}

// A later block's own product is infinite here, though no result is.
func TestCumprodOverflowsOnlyInItsResults(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		x := slices.Repeat([]complex64{1e30}, 5000)
		x[0] = 0
		if got := gputest.Download[complex64](gputest.Must(Scan(gputest.Upload(d, x), 0, ir.Multiplying))); slices.ContainsFunc(got, func(z complex64) bool { return z != 0 }) {
			t.Error("a product that starts with 0 is not 0 throughout")
		}
		x = slices.Concat([]complex64{0x1p-120}, slices.Repeat([]complex64{1}, 4095), []complex64{0x1p100, 0x1p100i})
		if got := gputest.Download[complex64](gputest.Must(Scan(gputest.Upload(d, x), 0, ir.Multiplying)))[4097]; got != 0x1p80i {
			t.Errorf("got %v, want 2^80 i", got)
		}
	})
}

func checkSort[T uint8 | int64 | float32 | float64](t *testing.T, d *graph.Device, cases []orderingCase, draw func(*rand.Rand) T) {
	if d.CheckType(gputest.TypeOf[T]()) != nil {
		return
	}
	for _, c := range cases {
		size, lines := c.lines()
		x := drawn(size, draw)
		want, wantOrder := make([]T, size), make([]int64, size)
		for _, line := range lines {
			from := slices.Clone(line)
			slices.SortFunc(from, func(i, j int) int {
				if math.IsNaN(float64(x[i])) || math.IsNaN(float64(x[j])) {
					return cmp.Or(cmp.Compare(x[j], x[i]), i-j) // Compare puts NaN first
				}
				return cmp.Or(cmp.Compare(x[i], x[j]), i-j)
			})
			for i, at := range line {
				position, _ := slices.BinarySearch(line, from[i])
				want[at], wantOrder[at] = x[from[i]], int64(position)
			}
		}
		a := gputest.Upload(d, x, c.sizes...)
		if !bytes.Equal(ir.Bytes(gputest.Download[T](gputest.Must(Sort(a, c.axis)))), ir.Bytes(want)) {
			t.Errorf("sort of %s %v is wrong", a.Type(), c)
		}
		if !slices.Equal(gputest.Download[int64](gputest.Must(Argsort(a, c.axis))), wantOrder) {
			t.Errorf("argsort of %s %v is wrong", a.Type(), c)
		}
		d.ReleaseSince(0)
	}
}

func awkwardFloat(r *rand.Rand) float64 {
	special := []float64{0, math.NaN(), math.Inf(1), 1, 1e-42, 5e-324, math.MaxFloat64, 1 + r.Float64()*1e-12}
	if i := r.IntN(4 * len(special)); i < len(special) {
		return math.Copysign(special[i], r.NormFloat64())
	}
	return r.NormFloat64()
}

func TestSortIsStableAndKeepsBits(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		gputest.SkipInSample(t, d.Info())
		cases := orderingCases()
		checkSort(t, d, cases, func(r *rand.Rand) float32 { return float32(awkwardFloat(r)) })
		checkSort(t, d, cases, awkwardFloat)
		checkSort(t, d, cases, func(r *rand.Rand) uint8 { return uint8(r.IntN(2)) })
		checkSort(t, d, cases, func(r *rand.Rand) int64 {
			return []int64{math.MinInt64, math.MaxInt64, int64(r.Uint64()) >> r.IntN(64)}[min(r.IntN(20), 2)]
		})
	})
}

func TestHostSortsKeysThatCrowdIntoOneBucket(t *testing.T) {
	d := gputest.OpenHost(t)
	checkSort(t, d, []orderingCase{{[]int{1_200_000}, 0}}, func(r *rand.Rand) int64 {
		if r.IntN(20) == 0 {
			return r.Int64()
		}
		return r.Int64N(1 << 30)
	})
	checkSort(t, d, []orderingCase{{[]int{140_000}, 0}}, func(*rand.Rand) float64 { return math.NaN() })
}

func TestHistogramFollowsItsEdges(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		sizes := [][2]int{{0, 3}, {1, 1}, {257, 10}, {9001, 5000}, {150_001, 7}, {150_001, 3_000_000}}
		if testing.Short() {
			sizes = sizes[:4]
		}
		for _, size := range sizes {
			n, bins := size[0], size[1]
			edges := make([]float32, bins+1)
			for i := range edges {
				edges[i] = float32(3*float64(i)/float64(bins) - 1)
			}
			x := drawn(n, func(r *rand.Rand) float32 {
				edge := edges[r.IntN(bins+1)]
				return []float32{edge, math.Nextafter32(edge, -9), float32(r.NormFloat64()), float32(math.NaN())}[r.IntN(4)]
			})
			want, numbers := make([]int64, bins), make([]int64, n)
			for i, element := range x {
				above, _ := slices.BinarySearch(edges[:bins], math.Nextafter32(element, 9))
				numbers[i] = int64(i%2*(bins+1) - 1)
				if element >= -1 && element <= 2 {
					numbers[i] = int64(above - 1)
					want[above-1]++
				}
			}
			if !slices.Equal(gputest.Download[int64](gputest.Must(Histogram(gputest.Upload(d, x), gputest.Upload(d, edges)))), want) {
				t.Errorf("histogram of %d elements in %d bins is wrong", n, bins)
			}
			if !slices.Equal(gputest.Download[int64](gputest.Must(CountBins(gputest.Upload(d, numbers), bins))), want) {
				t.Errorf("count of %d numbers in %d bins is wrong", n, bins)
			}
			d.ReleaseSince(0)
		}
	})
}

func TestHistogramCountsPast32Bits(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, bins := range []int{1, 5000} {
			counts, zeros := gputest.Upload(d, slices.Repeat([]int64{1<<32 - 5}, bins)), gputest.Upload(d, make([]int64, 9))
			err := d.RunAlgorithm(func(w ir.Workspace) error {
				return d.Engine().Histogram(w, ir.Histogram{
					Counts: counts.Buffer(), Src: zeros.Buffer(), Type: ir.I64, Size: 9, Bins: int64(bins),
				})
			})
			if got := gputest.Download[int64](counts)[0]; err != nil || got != 1<<32+4 {
				t.Errorf("%d bins: got %d and %v, want 2^32 + 4", bins, got, err)
			}
		}
	})
}

func BenchmarkHostOrdering(b *testing.B) {
	d := gputest.OpenHost(b)
	for _, t := range []ir.Type{ir.F32, ir.F64} {
		x := gputest.Must(d.Dense(gputest.Must(d.Uniform(t, graph.ShapeOf(1<<24)))))
		for name, run := range map[string]func(*graph.Array, int) (*graph.Array, error){"sort": Sort, "argsort": Argsort,
			"cumsum": func(a *graph.Array, axis int) (*graph.Array, error) { return Scan(a, axis, ir.Adding) }} {
			b.Run(fmt.Sprint(name, "/", t), func(b *testing.B) {
				for checkpoint := d.Checkpoint(); b.Loop(); d.ReleaseSince(checkpoint) {
					gputest.Must(run(x, 0))
				}
			})
		}
	}
}
