package value

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Dictionary is the different strings of a coded list. It may hold some that the list lacks.
type Dictionary struct {
	Words      []string // ascending, so that codes compare as their words do
	NotNumbers error    // for a column of a text file, names its first cell that is not a number
}

// Coded is strings as an i64 vector of places in a dictionary. So they are compared, sorted and grouped on the device.
type Coded struct {
	*Dictionary
	Codes *graph.Array
}

// List makes the value.
func (c Coded) List() Value {
	l := &List{dictionary: c.Dictionary}
	l.add(OfArray(c.Codes))
	return OfList(l)
}

// With gives other codes in the same dictionary.
func (c Coded) With(codes *graph.Array) Coded { return Coded{c.Dictionary, codes} }

// Coded reports false for a list that holds its items one by one.
func (l *List) Coded() (Coded, bool) {
	if l.dictionary == nil {
		return Coded{}, false
	}
	return Coded{l.dictionary, l.Values[0].Array()}, true
}

// Encode codes strings.
func Encode(dev *graph.Device, at fault.Site, texts []string) Coded {
	words := slices.Compact(slices.Sorted(slices.Values(texts)))
	codes := make([]int64, len(texts))
	for i, text := range texts {
		place, _ := slices.BinarySearch(words, text)
		codes[i] = int64(place)
	}
	return Coded{&Dictionary{Words: words}, Upload(dev, at, codes).Array()}
}

// AsCoded codes any list of strings, and reports false for another value.
func AsCoded(dev *graph.Device, at fault.Site, x Value) (Coded, bool) {
	if x.Kind != ListKind || !x.List().IsText() {
		return Coded{}, false
	}
	if coded, ok := x.List().Coded(); ok {
		return coded, true
	}
	return Encode(dev, at, x.List().Strings(at)), true
}

// Look gives, for each string, the element of a vector that has one for each word.
func (c Coded) Look(dev *graph.Device, at fault.Site, byWord *graph.Array) *graph.Array {
	if c.Codes.Size() == 0 {
		return IndexArray(at, byWord, []Value{OfArray(c.Codes)}).Array()
	}
	found, err := dev.Gather(byWord, c.Codes)
	at.Check(err)
	return found
}

// Replaced puts a string in the place of each word.
func (c Coded) Replaced(dev *graph.Device, at fault.Site, byWord []string) Coded {
	replacements := Encode(dev, at, byWord)
	return replacements.With(c.Look(dev, at, replacements.Codes))
}

// Used drops from the dictionary the words that the list lacks, as it may after rows are chosen.
func (c Coded) Used(dev *graph.Device, at fault.Site) Coded {
	codes, err := gpu.Unique(c.Codes)
	at.Check(err)
	dictionary, places := &Dictionary{}, make([]int64, len(c.Words))
	for code := range Items(at, OfArray(codes)) {
		places[int(code.Re)], dictionary.Words = int64(len(dictionary.Words)), append(dictionary.Words, c.Words[int(code.Re)])
	}
	if len(dictionary.Words) == len(c.Words) {
		return c
	}
	return Coded{dictionary, c.Look(dev, at, Upload(dev, at, places).Array())}
}

// Together gives lists one dictionary, so that their codes can be compared or joined.
func Together(dev *graph.Device, at fault.Site, lists ...Coded) []Coded {
	if !slices.ContainsFunc(lists, func(c Coded) bool { return c.Dictionary != lists[0].Dictionary }) {
		return lists
	}
	var words []string
	for _, c := range lists {
		words = append(words, c.Words...)
	}
	all, start := Encode(dev, at, words), 0
	together := make([]Coded, len(lists))
	for i, c := range lists {
		places, err := all.Codes.Slice(graph.Range{Start: start, Count: len(c.Words), Step: 1})
		at.Check(err)
		together[i], start = all.With(c.Look(dev, at, places)), start+len(c.Words)
	}
	return together
}

// CompareText applies a comparison to lists of strings, or to one and a string. It reports false for other operands.
func CompareText(dev *graph.Device, at fault.Site, op *ops.Op, x, y Value) (Value, bool) {
	a, aIsList := AsCoded(dev, at, x)
	b, bIsList := AsCoded(dev, at, y)
	switch {
	case aIsList && bIsList:
		both := Together(dev, at, a, b)
		return Apply(dev, at, op, OfArray(both[0].Codes), OfArray(both[1].Codes)), true
	case aIsList && y.Kind == StringKind:
		doubled, place := a.against(dev, at, y.Text())
		return Apply(dev, at, op, doubled, place), true
	case bIsList && x.Kind == StringKind:
		doubled, place := b.against(dev, at, x.Text())
		return Apply(dev, at, op, place, doubled), true
	}
	return Value{}, false
}

// against doubles the codes, which leaves a whole number between each two for a string that is not in the dictionary.
func (c Coded) against(dev *graph.Device, at fault.Site, text string) (doubled, place Value) {
	i, found := slices.BinarySearch(c.Words, text)
	place = Number(float64(2 * i))
	if !found {
		place.Re--
	}
	codes := OfArray(c.Codes)
	return Apply(dev, at, dev.Table().Row(ops.Add), codes, codes), place
}
