package resolve

import (
	"iter"
	"slices"
)

// Usage is what a statement, a loop's iteration or a function's body does with names. Apart from
// Captures, it leaves out the bodies of the functions that are defined there.
type Usage struct {
	Reads    Set
	Calls    Set  // the Reads that are called
	Writes   Set  // assigned, or changed in place
	LiveIn   Set  // the Reads that may see the value from before
	Carried  Set  // of a loop: the Writes that the next iteration may read
	Captures Set  // what the functions defined here take from around them
	Defines  bool // there is such a function
}

// region is code whose Usage is being gathered.
type region struct {
	*Usage
	replaced Set // assigned on every path from the region's start to the node being visited
}

func newRegion(usage *Usage) *region { return &region{Usage: usage} }

func (r *region) read(name string) {
	r.Reads.add(name)
	if !r.replaced.Has(name) {
		r.LiveIn.add(name)
	}
}

// fewNames are quicker to look through than to index, and most sets have no more.
const fewNames = 8

// Set is names in the order in which they were first met.
type Set struct {
	names []string
	index map[string]int // nil while there are few
}

// Len is the number of names.
func (s *Set) Len() int { return len(s.names) }

// All yields the names in order.
func (s *Set) All() iter.Seq[string] { return slices.Values(s.names) }

// Index gives the place of a name in the order.
func (s *Set) Index(name string) (index int, found bool) {
	if s.index == nil {
		index = slices.Index(s.names, name)
		return max(index, 0), index >= 0
	}
	index, found = s.index[name]
	return index, found
}

// Has reports whether the name is in the set.
func (s *Set) Has(name string) bool {
	_, found := s.Index(name)
	return found
}

func (s *Set) add(name string) {
	if s.Has(name) {
		return
	}
	s.names = append(s.names, name)
	if s.index == nil && len(s.names) > fewNames {
		s.index = map[string]int{}
	}
	for i := len(s.index); s.index != nil && i < len(s.names); i++ {
		s.index[s.names[i]] = i
	}
}

func (s *Set) truncate(length int) {
	for _, name := range s.names[length:] {
		delete(s.index, name)
	}
	s.names = s.names[:length]
}
