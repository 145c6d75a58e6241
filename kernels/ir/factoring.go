package ir

import "math"

// Factoring is the steps of matrix factorisations that are not products, from which package blocked builds
// the whole. They work in place, on every matrix of a batch, in a real or complex type. None is empty.
//
// A reflector is I - u*u', where u' is the adjoint and u'*u is 2, or else u is 0. The steps that make reflectors
// or rotations need finite elements, of which the largest is about 1.
type Factoring interface {
	// Eliminate does Gaussian elimination in a panel: width columns from the given one, from the diagonal down. It
	// leaves the multipliers below the diagonal. To find large pivots it exchanges whole rows, and it may negate
	// rows, so that the determinant stays the same. A zero pivot gives multipliers of 0.
	Eliminate(w Workspace, a Matrices, column, width int64) error
	// Substitute overwrites b with the solution of l*x = b. It reads the lower triangle of l, and takes the diagonal
	// as 1 if that is unit. Dividing by a zero on the diagonal gives 0.
	Substitute(w Workspace, l, b Matrices, unit bool) error
	// LargestSubstituted is the most rows that Substitute should get with right-hand sides like these: a panel's width,
	// or more. The host takes any number, and so can stand in for another engine.
	LargestSubstituted(b Matrices) int64
	// Cholesky factors the lower triangle of a, which is at most a panel wide, unless the engine is Direct. If that is not positive definite,
	// it leaves an element on the diagonal that is not positive. It may leave any values above the diagonal.
	Cholesky(w Workspace, a Matrices) error
	// Reflect makes a panel upper triangular by reflectors, and leaves any values below its diagonal. It writes each
	// reflector's vector to a column of u, from the diagonal down.
	Reflect(w Workspace, a, u Matrices) error
	// Tridiagonalize reduces a dense Hermitian a, which it spoils, by reflectors on both sides. It writes their
	// vectors to the rows of u, right of the diagonal, where u is dense and starts as zeros. bands is a dense [2][n]
	// for each matrix, and gets the diagonal, and then the band below it and a 0.
	Tridiagonalize(w Workspace, a, u, bands Matrices) error
	// Diagonalize finds the eigenvalues of a dense Hermitian a, by rotations. It writes them in ascending order to
	// values, a dense real row for each matrix, and the eigenvectors to the columns of vectors, which is dense.
	Diagonalize(w Workspace, a, vectors, values Matrices) error
	// LargestDiagonalized is the order up to which Diagonalize is the fastest way. The host takes any order, and so can
	// stand in for another engine.
	LargestDiagonalized(t Type) int64
	// SolveSecular finds the roots.
	SolveSecular(w Workspace, s Secular) error
}

// Direct is an engine with fast cores, and results that cost nothing to wait for. It can do long chains of small steps, and look
// at matrices to find that they need none of the care that unusual ones do. The rows of all the matrices are dense.
type Direct interface {
	// LargestWhole is the order up to which Eliminate and Cholesky should take a matrix as one panel.
	LargestWhole(t Type) int64
	// Decompose writes the singular values of a square a in descending order, and their vectors to the columns of u and v, as Diagonalize does.
	Decompose(w Workspace, a, u, values, v Matrices) error
	// Orthogonalize is the QR factorisation of small matrices, at any scale. It makes as many columns upper triangular as r has rows, with a real
	// diagonal. It leaves a, which may have any strides, as it is. q may be empty. Unless a is finite, r is not.
	Orthogonalize(w Workspace, a, q, r Matrices) error
	// Normalize divides each dense matrix, which should fit in the cache, by a power of two that brings its largest element to about 1, and writes
	// that to the real units. It reports whether all are finite.
	Normalize(w Workspace, a, units Matrices) (bool, error)
	// Measure gives the sum of the squared magnitudes in one small matrix, and whether its diagonal has a zero.
	Measure(a Matrices) (squares float64, hasZeroPivot bool)
	// Mirror reports whether each element is the conjugate of its mirror image, to half of the digits of the diagonal in its row
	// and its column. If so, it has made that exact above the diagonal. If not, it spoils the matrices.
	Mirror(w Workspace, a Matrices) (bool, error)
	// KeepLower reports whether the diagonal is finite and positive. If so, it has cleared all that is above.
	KeepLower(w Workspace, a Matrices) (bool, error)
}

// PanelWidth is the most columns that the steps of Factoring take at a time. A row then fills 64 of a GPU's registers at most.
func PanelWidth(t Type) int64 { return min(32, 256/int64(t.Size())) }

// Negligible is the sum of squares below which the part of a column that a reflector would clear is taken as zero
// already. A smaller one would have lost digits to underflow.
func Negligible(t Type) float64 {
	if t.IsDouble() {
		return 0x1p-900
	}
	return 0x1p-76
}

// Settled is the square below which Diagonalize leaves an element, however small those on the diagonal are. That is far
// below rounding, and still the element's cube does not underflow.
func Settled(t Type) float64 { return max(Negligible(t), 0x1p-208) }

// JacobiSweeps bounds the passes of Diagonalize over a matrix. Most need fewer than ten, and singular ones twice that.
const JacobiSweeps = 60

// Epsilon is the distance from 1 to the next number of a real or complex type.
func Epsilon(t Type) float64 {
	if t.IsDouble() {
		return 0x1p-52
	}
	return 0x1p-23
}

// Secular asks for the roots of 1 + sum(Weights[i] / (pole i - x)), for each row of a real [Rows][Length]. They are the
// eigenvalues of a diagonal matrix plus one of rank one. Weights are positive. Pole i is Poles[i] + i*PoleSpacing, where
// Poles ascend, and the two parts are never added, so that equal Poles stay apart.
//
// Root j lies above pole j, and below the next. It is given as the index of the nearer of them, in Origins, which is I64,
// and its distance from that, in Offsets. So its distance from every pole can be found without cancellation.
type Secular struct {
	Origins, Offsets, Poles, Weights *Buffer
	Type                             Type
	Rows, Length                     int64
}

// PoleSpacing is far below the rounding of poles of about 1.
func PoleSpacing(t Type) float64 {
	if t.IsDouble() {
		return 0x1p-80
	}
	return 0x1p-36
}

// SecularSteps bounds the steps towards one root. It is enough for bisection alone.
const SecularSteps = 140

// Roundings is what rounding may leave of the function at a root, in units of Epsilon times the sum of the terms' magnitudes.
func (s *Secular) Roundings() int64 { return 2 + int64(math.Sqrt(float64(s.Length)))/4 }
