package value

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
)

// List is values in order. It does not change once it is a value.
type List struct {
	container
	lent bool // the room after its values belongs to a longer list
}

// NewList takes over the slice.
func NewList(items []Value) *List {
	l := &List{container: container{Values: slices.Clip(items)}}
	for _, x := range items {
		l.account(x)
	}
	return l
}

// Appended gives a longer list. It shares the first values, so a list that grows in a loop is not copied each time.
func (l *List) Appended(items ...Value) *List {
	longer := &List{container: l.container}
	if longer.refs, longer.prefix = 0, l; l.lent {
		longer.Values = slices.Clip(longer.Values)
	}
	l.lent = true
	for _, x := range items {
		longer.add(x)
	}
	return longer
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
