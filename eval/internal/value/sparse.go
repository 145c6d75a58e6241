package value

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/sparse"
)

// Sparse is a matrix in compressed rows or columns. Its operations are functions of std, which read its fields. It never changes.
type Sparse struct {
	container
	// Factors are shared with its transpose, and with the copies that MapParts makes, which have the same elements.
	Factors *sparse.Factors
}

// The fields of a sparse matrix, in the order of SparseFields.
const (
	sparseData = iota
	sparseIndices
	sparseIndptr
	sparseFormat
	sparseRows
	sparseColumns
)

// SparseFields names them. The first four are SciPy's.
func SparseFields() []string {
	return []string{"data", "indices", "indptr", "format", "rows", "columns"}
}

// OfSparse takes the fields in order, and trusts them.
func OfSparse(fields []Value, factors *sparse.Factors) Value {
	s := &Sparse{Factors: factors}
	for _, x := range fields {
		s.add(x)
	}
	return Value{Kind: SparseKind, ref: unsafe.Pointer(s)}
}

// Sparse gives the contents.
func (x Value) Sparse() *Sparse { return (*Sparse)(x.pointer(SparseKind)) }

// Field gives an undefined value for a name that is none of the fields.
func (s *Sparse) Field(name string) Value {
	if i := slices.Index(SparseFields(), name); i >= 0 {
		return s.Values[i]
	}
	return Value{}
}

func (s *Sparse) array(field int) *graph.Array { return s.Values[field].Primal().Array() }

// IsByColumns reports whether it is stored as the compressed rows of its transpose.
func (s *Sparse) IsByColumns() bool { return s.Values[sparseFormat].Text() == "csc" }

// Sizes gives the numbers of rows and columns.
func (s *Sparse) Sizes() []int {
	return []int{int(s.Values[sparseRows].Re), int(s.Values[sparseColumns].Re)}
}

// Stored gives the compressed rows, which are those of the transpose if IsByColumns.
func (s *Sparse) Stored() sparse.Matrix {
	across := sparseColumns
	if s.IsByColumns() {
		across = sparseRows
	}
	return sparse.Matrix{Values: s.array(sparseData), Indices: s.array(sparseIndices), Starts: s.array(sparseIndptr), Columns: int64(s.Values[across].Re)}
}

// Summary gives shape, type and count, as in "3x3 f64, 5 entries".
func (s *Sparse) Summary() string {
	data, noun := s.array(sparseData), "entries"
	if data.Size() == 1 {
		noun = "entry"
	}
	return fmt.Sprintf("%dx%d %s, %d %s", s.Sizes()[0], s.Sizes()[1], data.Type(), data.Size(), noun)
}

// sparseText lists the entries in the order that they are stored, or only the first and last if there are many.
func (p Printer) sparseText(s *Sparse) string {
	const mostListed = 20
	m, lines := s.Stored(), []string{"sparse " + s.Summary()}
	count := m.Values.Size()
	for k := 0; k < count; k++ {
		if count > mostListed && k == endLength {
			lines, k = append(lines, "..."), count-endLength
		}
		i := sort.Search(m.Starts.Size()-1, func(row int) bool { return wholeAt(p.At, m.Starts, row+1) > k })
		j := wholeAt(p.At, m.Indices, k)
		if s.IsByColumns() {
			i, j = j, i
		}
		data, err := m.Values.Peek(graph.Range{Start: k, Count: 1, Step: 1})
		p.At.Check(err)
		lines = append(lines, fmt.Sprintf("[%d, %d]  %s", i, j, p.element(ElementAt(data, m.Values.Type(), 0), m.Values.Type())))
	}
	return strings.Join(lines, "\n  ")
}

func wholeAt(at fault.Site, a *graph.Array, i int) int {
	element, err := a.Element(i)
	at.Check(err)
	return int(real(element.Value))
}
