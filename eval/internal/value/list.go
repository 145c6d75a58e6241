package value

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/kernels/ir"
)

// List is values in order. It changes only while one variable alone refers to it; see Own.
type List struct {
	container  // the items or, if there is a dictionary, their codes
	dictionary *Dictionary
	lent       bool // the room after its values belongs to a longer list
}

// mostItems bounds a list that holds its items one by one. They are in Go's memory, which cannot run out gracefully.
const mostItems = 1 << 24

// CheckListLength refuses a list that would be too long, before it is made.
func CheckListLength(at fault.Site, items int) {
	if items > mostItems {
		at.Fail("this list would pass the limit of %d values", mostItems)
	}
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
func (l *List) Appended(at fault.Site, items ...Value) *List {
	CheckListLength(at, l.Len()+len(items))
	if l.dictionary != nil {
		return NewList(append(l.Items(at), items...))
	}
	longer := &List{container: l.container}
	longer.refs, longer.pinned, longer.prefix = 0, false, l
	if l.lent {
		longer.Values = slices.Clip(longer.Values)
	}
	l.lent, longer.Values = true, slices.Grow(longer.Values, len(items))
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

// Pinned gives the list, marked as one that is handed out again and again.
func (l *List) Pinned() *List {
	l.pinned = true
	return l
}

// Len counts the items.
func (l *List) Len() int {
	if coded, ok := l.Coded(); ok {
		return coded.Codes.Size()
	}
	return len(l.Values)
}

// Items gives them all, which must not be changed.
func (l *List) Items(at fault.Site) []Value {
	if l.dictionary == nil {
		return l.Values
	}
	CheckListLength(at, l.Len())
	return slices.Collect(l.between(at, 0, l.Len()))
}

func (l *List) between(at fault.Site, from, to int) iter.Seq[Value] {
	coded, ok := l.Coded()
	if !ok {
		return slices.Values(l.Values[from:to])
	}
	return func(yield func(Value) bool) {
		for code := range elements(at, coded.Codes, from, to) {
			if !yield(FileText(coded.Words[int(code.Re)])) {
				return
			}
		}
	}
}

// IsText reports whether all items are strings.
func (l *List) IsText() bool { return l.dictionary != nil || l.notStrings == 0 }

// Strings gives the items of a list that IsText.
func (l *List) Strings(at fault.Site) (texts []string) {
	for _, x := range l.Items(at) {
		texts = append(texts, x.Text())
	}
	return texts
}

// Summary counts the items, as in "3 strings".
func (l *List) Summary() string {
	if l.IsText() {
		return fault.Plural(l.Len(), "string")
	}
	return fault.Plural(l.Len(), "value")
}

// notNumbers gives nil unless the list is a column of a text file.
func (l *List) notNumbers() error {
	if l.dictionary == nil {
		return nil
	}
	return l.dictionary.NotNumbers
}

func indexCoded(at fault.Site, coded Coded, s Value) Value {
	picked := IndexArray(at, coded.Codes, []Value{s})
	if picked.Kind != ArrayKind {
		return FileText(coded.Words[int(picked.Re)])
	}
	if picked.Array().Rank() > 1 {
		at.Fail("a list is indexed by a vector, not %s", s.Describe())
	}
	return coded.With(picked.Array()).List()
}

func indexList(at fault.Site, l *List, s Value) Value {
	if coded, ok := l.Coded(); ok {
		return indexCoded(at, coded, s)
	}
	if s.Kind != TupleKind && s.Kind != ArrayKind {
		return l.Values[position(at, s, l.Len())]
	}
	if s.Kind == ArrayKind && l.gainsByCoding(s.Array().Size()) {
		return indexCoded(at, Encode(s.Array().Device(), at, l.Strings(at)), s)
	}
	var picked []Value
	for _, i := range positionsIn(at, l.Len(), s) {
		picked = append(picked, l.Values[i])
	}
	return OfList(NewList(picked))
}

// gainsByCoding reports whether so many picks make a long column of a few strings, as in ["low", "high"][levels].
// A column shows control codes as escapes, so strings that have those stay as they are.
func (l *List) gainsByCoding(picks int) bool {
	const leastPicks = 1 << 12
	return picks >= max(leastPicks, 2*l.Len()) && l.Len() > 0 && l.IsText() &&
		!slices.ContainsFunc(l.Values, func(x Value) bool { return strings.ContainsFunc(x.Text(), unicode.IsControl) })
}

// positionsIn gives the items of a list that a slice, a mask or indices pick. The list is on the host, so these are fetched.
func positionsIn(at fault.Site, length int, selector Value) (picked []int) {
	if selector.Kind == TupleKind {
		r := sliceRange(at, selector, length)
		for i := range r.Count {
			picked = append(picked, r.Start+i*r.Step)
		}
		return picked
	}
	if selector.Array().Type() != ir.Bool {
		CheckListLength(at, selector.Array().Size())
	}
	i := 0
	for item := range Items(at, selector) {
		switch {
		case item.Kind != BoolKind:
			picked = append(picked, position(at, item, length))
		case selector.Array().Size() != length:
			at.Fail("the mask has length %d, and the list %d", selector.Array().Size(), length)
		case item.Re != 0:
			picked = append(picked, i)
		}
		i++
	}
	return picked
}
