package lu

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/host"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

type workspace struct{ stop chan struct{} }

func (workspace) Scratch(size int64) (*ir.Buffer, error) { return ir.HostBuffer(size), nil }
func (w workspace) Stop() <-chan struct{}                { return w.stop }

func means() Means { return Means{workspace{}, host.New(ops.NewTable()), 1 << 28} }

// rows is a matrix that is easy to fill.
type rows[T Element] []map[int32]T

func newRows[T Element](n int) rows[T] {
	r := make(rows[T], n)
	for i := range r {
		r[i] = map[int32]T{}
	}
	return r
}

func (r rows[T]) matrix() *Matrix[T] {
	m := &Matrix[T]{Starts: []int64{0}}
	for _, row := range r {
		for _, j := range slices.Sorted(maps.Keys(row)) {
			m.Columns, m.Values = append(m.Columns, j), append(m.Values, row[j])
		}
		m.Starts = append(m.Starts, int64(len(m.Values)))
	}
	return m
}

// grid is the five-point stencil, with that diagonal and the neighbours times scale.
func grid(side int32, diagonal, scale float64, extra int) rows[float64] {
	r := newRows[float64](int(side*side) + extra)
	for i := range side * side {
		r[i][i] = diagonal * scale
		if i%side > 0 {
			r[i][i-1], r[i-1][i] = -scale, -scale
		}
		if i >= side {
			r[i][i-side], r[i-side][i] = -scale, -scale
		}
	}
	return r
}

// solves checks each equation's residual against the size of its terms, for the matrix and its transpose. It gives the entries of the factors.
func solves[T Element](t *testing.T, r rows[T]) (entries int) {
	t.Helper()
	f, err := Factor(r.matrix(), means())
	if err != nil {
		t.Fatal(err)
	}
	for transposed, m := range map[bool]*Matrix[T]{false: r.matrix(), true: r.matrix().transposed()} {
		b := make([]T, len(r))
		for i := range b {
			b[i] = fromReal[T](2 + math.Sin(float64(i)))
		}
		x := slices.Clone(b)
		if err := errors.Join(f.CheckCondition(), f.NewSolver().Solve(x, 1, transposed)); err != nil {
			t.Fatal(err)
		}
		for i := range m.order() {
			columns, values := m.row(i)
			rest, size := b[i], magnitude(b[i])
			for k, j := range columns {
				rest, size = rest-values[k]*x[j], size+magnitude(values[k]*x[j])
			}
			if !(magnitude(rest) <= 1e-9*size) {
				t.Fatalf("equation %d is off by %v of %v; transposed: %v", i, rest, size, transposed)
			}
		}
	}
	for _, s := range f.supernodes {
		entries += len(s.upper) + len(s.lower)
	}
	return entries
}

// A random permutation keeps each matrix regular. The other entries are of many sizes, so that pivots are delayed.
func TestRandomMatricesAreSolved(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 1 + random.IntN(200)
		reals, complexes := newRows[float64](n), newRows[complex128](n)
		set := func(i, j int, size float64) {
			x := size * (1 + random.Float64())
			reals[i][int32(j)], complexes[i][int32(j)] = x, complex(x*random.Float64(), x)
		}
		for range random.IntN(4 * n) {
			i, j := random.IntN(n), random.IntN(n)
			set(i, j, math.Pow(10, -4*random.Float64()))
			if seed%2 == 0 {
				set(j, i, -0.1)
			}
		}
		for i, j := range random.Perm(n) {
			set(i, j, 3)
			if seed%2 == 0 {
				set(j, i, -1)
			}
		}
		solves(t, reals)
		solves(t, complexes)
	}
}

func TestFactorsStaySparse(t *testing.T) {
	const side, n = 100, 100 * 100
	shuffled, order := grid(side, 4, 1, 0), rand.New(rand.NewPCG(1, 1))
	order.Shuffle(n, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	bordered := grid(side, 4, 1e-12, 1)
	for i := range int32(n) {
		bordered[i][n], bordered[n][i] = 1, 1
	}
	// In the natural order the factors would have 200 entries a row.
	for name, r := range map[string]rows[float64]{"definite": grid(side, 4, 1, 0), "indefinite": grid(side, 0.3, 1, 0), "shuffled": shuffled, "bordered": bordered} {
		if entries := solves(t, r); entries > 70*n {
			t.Errorf("%s: the factors have %d entries a row", name, entries/n)
		}
	}
}

// No row has a pivot that passes the threshold, so without a limit all would be delayed into one dense front.
func TestDelaysAreLimited(t *testing.T) {
	const n = 3000
	r := newRows[float64](n + 1)
	for i := range int32(n) {
		r[i][i], r[i][n], r[n][i] = 1e-3, 1, 1
		if i > 0 {
			r[i][i-1], r[i-1][i] = 0, 0
		}
	}
	if entries := solves(t, r); entries > n*n/5 {
		t.Errorf("the factors have %d entries a row", entries/n)
	}
}

func TestFactoringStopsAndKeepsToItsBudget(t *testing.T) {
	poor, stopped := means(), means()
	poor.Budget, stopped.Workspace = 1000, workspace{make(chan struct{})}
	close(stopped.Workspace.(workspace).stop)
	for want, m := range map[error]Means{ir.ErrOutOfMemory: poor, ir.ErrInterrupted: stopped} {
		if _, err := Factor(grid(20, 4, 1, 0).matrix(), m); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
