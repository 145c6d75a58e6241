package lu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

// needsMatching reports whether the diagonal has gaps, in a pattern that is far from symmetric. Where it is nearly
// symmetric, as with constraints, a permutation would only add fill, and pivoting bridges the gaps.
func (m *Matrix[T]) needsMatching() bool {
	inGaps, unmirrored := 0, 0
	for i := range m.order() {
		if m.at(i, i) != 0 {
			continue
		}
		columns, _ := m.row(i)
		for _, j := range columns {
			inGaps++
			if m.at(j, i) == 0 {
				unmirrored++
			}
		}
	}
	return 4*unmirrored > inGaps
}

// match gives each column a row of its own that has an entry in it, by augmenting paths with a look ahead
// (Duff, On algorithms for obtaining a maximum transversal, 1981). A row first takes its largest entry that is free.
func (m *Matrix[T]) match(stop <-chan struct{}) (rowOf []int32, err error) {
	n := m.order()
	rowOf = slices.Repeat([]int32{none}, int(n))
	var unmatched []int32
	for i := range n {
		if j := m.largestFree(i, rowOf); j != none {
			rowOf[j] = i
		} else {
			unmatched = append(unmatched, i)
		}
	}
	// The searches of one phase share their marks, so that a phase reads each entry once (Pothen and Fan, 1990).
	visited := make([]bool, n)
	for len(unmatched) > 0 {
		if ir.Stopped(stop) {
			return nil, ir.ErrInterrupted
		}
		clear(visited)
		before := len(unmatched)
		unmatched = slices.DeleteFunc(unmatched, func(i int32) bool { return m.augment(i, rowOf, visited) })
		if len(unmatched) == before {
			return nil, &SingularError{Rank: int(n) - before, Order: int(n)}
		}
	}
	return rowOf, nil
}

func (m *Matrix[T]) largestFree(i int32, rowOf []int32) int32 {
	best, most := int32(none), 0.0
	columns, values := m.row(i)
	for k, j := range columns {
		if size := magnitude(values[k]); rowOf[j] == none && size > most {
			best, most = j, size
		}
	}
	return best
}

// augment searches depth first for a path to a free column, and shifts the rows along it.
func (m *Matrix[T]) augment(start int32, rowOf []int32, visited []bool) bool {
	type step struct {
		row   int32
		tried int // entries of the row, of which the last leads to the next step
	}
	for path := []step{{row: start}}; len(path) > 0; {
		last := &path[len(path)-1]
		if last.tried == 0 {
			if free := m.largestFree(last.row, rowOf); free != none {
				rowOf[free] = last.row
				for _, s := range path[:len(path)-1] {
					columns, _ := m.row(s.row)
					rowOf[columns[s.tried-1]] = s.row
				}
				return true
			}
		}
		columns, values := m.row(last.row)
		if last.tried == len(columns) {
			path = path[:len(path)-1]
			continue
		}
		j, isEntry := columns[last.tried], values[last.tried] != 0
		last.tried++
		if isEntry && !visited[j] {
			visited[j], path = true, append(path, step{row: rowOf[j]})
		}
	}
	return false
}
