package sparse

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/host"
	"github.com/clrepl/clrepl/gpu/sparse/lu"
	"github.com/clrepl/clrepl/internal/sys/crew"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Factors are those of one matrix. They are in double precision and in the processor's memory, whatever the device is.
// The zero value is ready: Solve computes them when they are first needed.
type Factors struct {
	real    solvers[float64]
	complex solvers[complex128]
}

// solvers has one for each core that has needed it.
type solvers[T lu.Element] struct {
	factors *lu.Factors[T]
	ofCore  []*lu.Solver[T]
}

// Solve solves with a square matrix, or its transpose, for each column of the matrix b. That is not empty, and has a float
// type that can hold the solution. Unless check is set, a singular matrix gives what the elimination does, or NaN.
func (f *Factors) Solve(m Matrix, b *graph.Array, transposed, check bool) (*graph.Array, error) {
	if m.Values.Type().IsComplex() {
		return f.complex.solve(m, b, transposed, check)
	}
	return f.real.solve(m, b, transposed, check)
}

func (s *solvers[T]) solve(m Matrix, b *graph.Array, transposed, check bool) (*graph.Array, error) {
	dev := b.Device()
	if s.factors == nil {
		var singular *lu.SingularError
		if err := s.factor(m); err != nil && (check || !errors.As(err, &singular)) {
			return nil, err
		}
	}
	if s.factors == nil {
		return dev.Constant(b.Type(), b.Shape(), ir.NewScalar(b.Type(), complex(math.NaN(), math.NaN()))), nil
	}
	if err := s.factors.CheckCondition(); err != nil && check {
		return nil, err
	}
	// To a real matrix, the parts of a complex column are two columns.
	x, err := download[T](b)
	if err != nil {
		return nil, err
	}
	width := len(x) / b.Dim(0)
	failures := make([]error, width)
	s.ofCore = append(s.ofCore, make([]*lu.Solver[T], max(dev.Crew().Size()-len(s.ofCore), 0))...)
	err = dev.Crew().Run(int64(width), dev.Interrupted(), func(core int, column int64) {
		if s.ofCore[core] == nil {
			s.ofCore[core] = s.factors.NewSolver()
		}
		failures[column] = s.ofCore[core].Solve(x[column:], width, transposed)
	})
	if errors.Is(err, crew.ErrStopped) {
		return nil, ir.ErrInterrupted
	}
	if err := cmp.Or(failures...); err != nil && check {
		return nil, err
	}
	solution := ir.Bytes(x)
	if !b.Type().IsDouble() {
		solution = ir.Bytes(converted[float32](ir.Elements[float64](solution)))
	}
	return dev.Upload(b.Type(), b.Sizes(), bytes.NewReader(solution))
}

// factor leaves no factors if an entry is not finite.
func (s *solvers[T]) factor(m Matrix) error {
	dev := m.Values.Device()
	values, err := download[T](m.Values)
	if err != nil || slices.ContainsFunc(values, func(x T) bool { return x*0 != 0 }) {
		return err
	}
	starts, err := elements[int64](m.Starts)
	if err != nil {
		return err
	}
	columns, err := elements[int64](m.Indices)
	if err != nil {
		return err
	}
	engine, isHost := dev.RealEngine().(*host.Engine)
	means := lu.Means{Engine: engine, Budget: dev.Budget()}
	if !isHost {
		means = lu.Means{Engine: host.NewWith(dev.Table(), dev.Crew()), Budget: host.Describe().Memory}
	}
	return dev.RunAlgorithm(func(w ir.Workspace) (err error) {
		means.Workspace = w
		s.factors, err = lu.Factor(&lu.Matrix[T]{Starts: starts, Columns: converted[int32](columns), Values: values}, means)
		return err
	})
}

func elements[T ir.Element](a *graph.Array) ([]T, error) {
	room := ir.HostBuffer(a.Bytes()).Host
	return ir.Elements[T](room), a.Download(bytes.NewBuffer(room[:0]))
}

// download gives an array of floats in double precision.
func download[T lu.Element](a *graph.Array) ([]T, error) {
	if a.Type().IsDouble() {
		return elements[T](a)
	}
	parts, err := elements[float32](a)
	return ir.Elements[T](ir.Bytes(converted[float64](parts))), err
}

func converted[To, From int32 | int64 | float32 | float64](from []From) []To {
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = To(x)
	}
	return to
}
