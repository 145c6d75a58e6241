package value

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
)

// List is values in order. It does not change once it is a value.
type List struct{ container }

// NewList takes over the slice.
func NewList(items []Value) *List {
	return &List{container{Values: items, hasFunction: slices.ContainsFunc(items, Value.HoldsFunction)}}
}

// NewFileList is a list of strings that came from a file.
func NewFileList(texts []string) *List {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = FileText(text)
	}
	return NewList(items)
}

// Strings gives the items, if all are strings.
func (l *List) Strings() (texts []string, ok bool) {
	for _, x := range l.Values {
		if x.Kind != StringKind {
			return nil, false
		}
		texts = append(texts, x.Text())
	}
	return texts, true
}

// Summary counts the items, as in "3 strings".
func (l *List) Summary() string {
	if _, ok := l.Strings(); ok {
		return fault.Plural(len(l.Values), "string")
	}
	return fault.Plural(len(l.Values), "value")
}

func indexList(at fault.Site, list []Value, s Value) Value {
	var picked []Value
	switch s.Kind {
	case TupleKind:
		r := sliceRange(at, s, len(list))
		for i := range r.Count {
			picked = append(picked, list[r.Start+i*r.Step])
		}
	case ArrayKind:
		picked = pickItems(at, list, s)
	default:
		return list[position(at, s, len(list))]
	}
	return OfList(NewList(picked))
}

// pickItems indexes a list by a mask or by indices. The list is on the host, so these are fetched.
func pickItems(at fault.Site, list []Value, selector Value) []Value {
	var picked []Value
	i := 0
	for item := range Items(at, selector) {
		switch {
		case item.Kind != BoolKind:
			picked = append(picked, list[position(at, item, len(list))])
		case selector.Array().Size() != len(list):
			at.Fail("the mask has length %d, and the list %d", selector.Array().Size(), len(list))
		case item.Re != 0:
			picked = append(picked, list[i])
		}
		i++
	}
	return picked
}
