package lu

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/dustin/go-humanize"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	epsilon = 0x1p-52
	// A solution is refined until its backward error is goodError, for at most mostRefinements steps. Above worstError it is refused.
	goodError, worstError, mostRefinements = 8 * epsilon, 0x1p10 * epsilon, 10
)

// Means is what a factorisation works with.
type Means struct {
	ir.Workspace
	// Engine multiplies matrices that lie in the processor's memory.
	Engine ir.Linear
	// Budget is the most bytes that the factors may take.
	Budget int64
}

func (m Means) checkRoom(bytes int64) error {
	if bytes > m.Budget {
		return fmt.Errorf("%w: the factors need at least %s, and the limit is %s; cg and gmres need no factors", ir.ErrOutOfMemory, humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(m.Budget)))
	}
	return nil
}

// SingularError is that of a matrix whose elimination ran out of pivots.
type SingularError struct{ Rank, Order int }

func (e *SingularError) Error() string {
	return fmt.Sprintf("the matrix is singular: only %d of its %d rows have a pivot", e.Rank, e.Order)
}

// Factors solves systems with one matrix. Any number of goroutines may use it.
type Factors[T Element] struct {
	// matrix is the scaled one, in which column j has been moved to columnAt[j].
	matrix, transpose *Matrix[T]
	ofRows, ofColumns []float64
	columnAt          []int32
	supernodes        []supernode[T]
	largestFront      int
	norms             [2]float64 // of the matrix and its transpose: the greatest sum of a row's magnitudes
	condition         float64
}

// Factor takes over a matrix of at least one row, whose entries are finite.
func Factor[T Element](m *Matrix[T], means Means) (*Factors[T], error) {
	f := &Factors[T]{matrix: m}
	f.ofRows, f.ofColumns = m.equilibrate()
	if err := f.fillDiagonal(means.Stop()); err != nil {
		return nil, err
	}
	f.norms = [2]float64{f.matrix.norm(), f.transpose.norm()}
	t, err := eliminationTree(symmetricPattern(f.matrix, f.transpose), means.Stop())
	if err != nil {
		return nil, err
	}
	if err := means.checkRoom(int64(min(t.entries()*float64(typeOf[T]().Size()), 1<<62))); err != nil {
		return nil, err
	}
	// Pivots that were forced on a front are nearly always harmless. If a trial shows otherwise, it is done again without.
	for _, limitsDelays := range []bool{true, false} {
		supernodes, forced, err := factorTree(f.matrix, f.transpose, t, means, limitsDelays)
		var singular *SingularError
		if err != nil && (!forced || !errors.As(err, &singular)) {
			return nil, err
		}
		if err == nil && (f.try(supernodes) || !forced) {
			break
		}
	}
	return f, nil
}

func (f *Factors[T]) fillDiagonal(stop <-chan struct{}) (err error) {
	m := f.matrix
	if m.needsMatching() {
		f.columnAt, err = m.match(stop)
		if err != nil {
			return err
		}
		for k, j := range m.Columns {
			m.Columns[k] = f.columnAt[j]
		}
	} else {
		f.columnAt = make([]int32, m.order())
		for j := range f.columnAt {
			f.columnAt[j] = int32(j)
		}
	}
	f.transpose = m.transposed()
	return nil
}

func (m *Matrix[T]) norm() (most float64) {
	for i := range m.order() {
		_, values := m.row(i)
		total := 0.0
		for _, x := range values {
			total += magnitude(x)
		}
		most = max(most, total)
	}
	return most
}

// try adopts the factors, and reports whether they solve a random system well. One more step of inverse iteration turns
// that solution toward the direction that the matrix shrinks most, which gives a lower bound on the condition number.
func (f *Factors[T]) try(supernodes []supernode[T]) bool {
	f.supernodes = supernodes
	for _, s := range supernodes {
		f.largestFront = max(f.largestFront, len(s.rows))
	}
	s, random := f.NewSolver(), rand.New(rand.NewPCG(1, 1))
	for i := range s.b {
		s.b[i] = fromReal[T](random.Float64() - 0.5)
	}
	backwardError := s.refine(false)
	size := largest(s.x)
	for i, x := range s.x {
		s.residual[i] = conjugate(x)
	}
	s.substitute(s.step, true)
	f.condition = f.norms[1] * largest(s.step) / size
	return backwardError <= worstError && f.CheckCondition() == nil
}

// CheckCondition refuses a matrix that is singular to working precision.
func (f *Factors[T]) CheckCondition() error {
	if f.condition < 0.5/epsilon {
		return nil
	}
	condition := f.condition
	if math.IsNaN(condition) {
		condition = math.Inf(1)
	}
	return fmt.Errorf("the matrix is singular to working precision: its condition number is at least %.2g; check=false gives the numbers anyway", condition)
}

// Solver has the vectors that one goroutine works in.
type Solver[T Element] struct {
	*Factors[T]
	b, x, residual, step, room []T
}

// NewSolver gives one for these factors.
func (f *Factors[T]) NewSolver() *Solver[T] {
	vector := func() []T { return make([]T, f.matrix.order()) }
	return &Solver[T]{f, vector(), vector(), vector(), vector(), make([]T, f.largestFront)}
}

// Solve replaces every stride-th element of b by the solution with the matrix, or with its transpose.
// If that is not accurate it says so, and gives it all the same.
func (s *Solver[T]) Solve(b []T, stride int, transposed bool) error {
	for i, at := range s.columnAt {
		if transposed {
			s.b[at] = b[i*stride] * fromReal[T](s.ofColumns[i])
		} else {
			s.b[i] = b[i*stride] * fromReal[T](s.ofRows[i])
		}
	}
	backwardError := s.refine(transposed)
	for i, at := range s.columnAt {
		if transposed {
			b[i*stride] = s.x[i] * fromReal[T](s.ofRows[i])
		} else {
			b[i*stride] = s.x[at] * fromReal[T](s.ofColumns[i])
		}
	}
	if backwardError > worstError {
		return fmt.Errorf("the elimination was unstable, and the relative residual came down only to %.2g", backwardError)
	}
	return nil
}

// substitute solves for the residual, and overwrites that.
func (s *Solver[T]) substitute(x []T, transposed bool) {
	if transposed {
		substituteTransposed(s.supernodes, x, s.residual, s.room)
	} else {
		substitute(s.supernodes, x, s.residual, s.room)
	}
}

// refine finds x for the scaled b, and gives its normwise backward error. That is NaN if b is not finite.
func (s *Solver[T]) refine(transposed bool) (backwardError float64) {
	m, norm := s.matrix, s.norms[0]
	if transposed {
		m, norm = s.transpose, s.norms[1]
	}
	copy(s.residual, s.b)
	s.substitute(s.x, transposed)
	for step, before := 0, math.Inf(1); ; step, before = step+1, backwardError {
		for i := range m.order() {
			columns, values := m.row(i)
			rest := s.b[i]
			for k, j := range columns {
				rest -= values[k] * s.x[j]
			}
			s.residual[i] = rest
		}
		backwardError = largest(s.residual) / (norm*largest(s.x) + largest(s.b) + 0x1p-1022)
		if !(backwardError > goodError && backwardError < before/2) || step == mostRefinements {
			return backwardError
		}
		s.substitute(s.step, transposed)
		subtractMultiple(s.x, -1, s.step)
	}
}
