package value

import (
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plaintext"
)

// shortText is the bytes up to which copying or counting a string costs less than remembering anything about it.
const shortText = 64

// text is the contents of a string.
type text struct {
	bytes string
	long  *longText // made on first use
}

// longText keeps the loops that grow a string, or walk along one, from taking quadratic time.
type longText struct {
	room   *textRoom // that the bytes lie in, if Concatenated made them
	start  int       // of the bytes there
	length int       // in characters, or 0 if they have not been counted
	starts []int32   // of each character, and the end; only if some are not ASCII
}

// textRoom is memory that strings share. The bytes between from and to never change, and no string has any others.
type textRoom struct {
	bytes    []byte
	from, to int
}

func (x Value) text() *text { return (*text)(x.pointer(StringKind)) }

// FileText makes a string that came from a file. It keeps every byte, but is shown with its control codes escaped.
func FileText(s string) Value {
	x := Text(s)
	if plaintext.Lines(s) != s {
		x.Re = 1
	}
	return x
}

// TextFrom makes a string out of others. It is shown as they are shown, and has the latest of their origins.
func TextFrom(s string, sources ...Value) Value {
	x := Text(s)
	if slices.ContainsFunc(sources, Value.HasFileCodes) {
		x = FileText(s)
	}
	for _, source := range sources {
		x.Im = max(x.Im, float64(source.Origin()))
	}
	return x
}

// CheckStringSize stops s += s in a loop before it takes all the memory, which Go cannot survive.
func CheckStringSize(at fault.Site, bytes int) {
	const most = 256 << 20
	if bytes > most {
		at.Fail("this string would pass the limit of %d MiB", most>>20)
	}
}

// HasFileCodes reports whether a string holds control codes from a file.
func (x Value) HasFileCodes() bool { return x.Kind == StringKind && x.Re != 0 }

// Concatenated joins two strings. It writes the shorter beside the longer, if there is room that nothing has taken.
func Concatenated(at fault.Site, x, y Value) Value {
	first, second := x.text(), y.text()
	size := len(first.bytes) + len(second.bytes)
	CheckStringSize(at, size)
	var joined Value
	if size <= shortText {
		joined = Text(first.bytes + second.bytes)
	} else {
		long := sideBySide(first, second)
		joined = Text(unsafe.String(&long.room.bytes[long.start], size))
		joined.text().long = long
		if (first.isCounted() || second.isCounted()) && (second.bytes == "" || utf8.RuneStart(second.bytes[0])) {
			long.length = first.length() + second.length()
		}
	}
	joined.Re, joined.Im = max(x.Re, y.Re), max(x.Im, y.Im)
	return joined
}

// sideBySide gives a place where the bytes of two strings follow each other.
func sideBySide(first, second *text) *longText {
	longer, prepends := first.long, len(second.bytes) > len(first.bytes)
	if prepends {
		longer = second.long
	}
	size := len(first.bytes) + len(second.bytes)
	var spareInFront, spareBehind int
	if longer != nil && longer.room != nil { // it has grown before, and may go on
		switch r := longer.room; {
		case prepends && longer.start == r.from && len(first.bytes) <= r.from:
			r.from -= copy(r.bytes[r.from-len(first.bytes):], first.bytes)
			return &longText{room: r, start: r.from}
		case !prepends && longer.start+len(first.bytes) == r.to && len(second.bytes) <= len(r.bytes)-r.to:
			r.to += copy(r.bytes[r.to:], second.bytes)
			return &longText{room: r, start: longer.start}
		case prepends || r.from > 0:
			spareInFront = size / 2
		}
		spareBehind = size / 2
	}
	r := &textRoom{bytes: make([]byte, spareInFront+size+spareBehind), from: spareInFront, to: spareInFront + size}
	copy(r.bytes[r.from:], first.bytes)
	copy(r.bytes[r.from+len(first.bytes):], second.bytes)
	return &longText{room: r, start: r.from}
}

func (t *text) isCounted() bool { return t.long != nil && t.long.length > 0 }

// Characters is the length of a string.
func (x Value) Characters() int { return x.text().length() }

func (t *text) length() int {
	if len(t.bytes) <= shortText {
		return utf8.RuneCountInString(t.bytes)
	}
	if t.long == nil {
		t.long = &longText{}
	}
	if t.long.length == 0 {
		t.long.length = utf8.RuneCountInString(t.bytes)
	}
	return t.long.length
}

// characters gives those that a range picks.
func (t *text) characters(r graph.Range) string {
	start := func(i int) int { return i }
	if t.length() < len(t.bytes) {
		starts := t.characterStarts()
		start = func(i int) int { return int(starts[i]) }
	}
	if r.Step == 1 {
		return t.bytes[start(r.Start):start(r.Start+r.Count)]
	}
	var picked strings.Builder
	for k := range r.Count {
		i := r.Start + k*r.Step
		picked.WriteString(t.bytes[start(i):start(i+1)])
	}
	return picked.String()
}

func (t *text) characterStarts() (starts []int32) {
	if t.long != nil && t.long.starts != nil {
		return t.long.starts
	}
	for i := range t.bytes {
		starts = append(starts, int32(i))
	}
	starts = append(starts, int32(len(t.bytes)))
	if t.long != nil {
		t.long.starts = starts
	}
	return starts
}

// indexText gives a character or a slice of a string. The bounds of a slice are clamped, since the strings of a column differ in length.
func indexText(at fault.Site, x, subscript Value) Value {
	length := x.Characters()
	if subscript.Kind == TupleKind {
		bounds := slices.Clone(subscript.Tuple())
		backward := bounds[2].Re < 0
		for i, bound := range bounds[:2] {
			if bound.Kind != NumberKind {
				continue
			}
			switch n := WholeNumber(at, "a slice bound", bound); {
			case n < -length && backward && i == 0:
				return TextFrom("", x)
			case n < -length && backward:
				bounds[i] = None()
			default:
				bounds[i] = Number(float64(min(max(n, -length), length)))
			}
		}
		subscript = OfTuple(bounds)
	}
	return TextFrom(x.text().characters(axisRange(at, subscript, length)), x)
}

// MapText applies a function to a string, or to each of a list of them. It is applied once to each different word of a column.
func MapText(dev *graph.Device, at fault.Site, x Value, change func(Value) Value) Value {
	if x.Kind == StringKind {
		return change(x)
	}
	bytes := 0
	limited := func(word Value) Value {
		changed := change(word)
		bytes += max(len(changed.Text())-len(word.Text()), 0) // the words of a list count their growth together
		CheckStringSize(at, bytes)
		return changed
	}
	coded, isCoded := x.List().Coded()
	if !isCoded {
		return x.MapParts(func(_ string, word Value) Value { return limited(word) })
	}
	coded = coded.Used(dev, at)
	words := make([]string, len(coded.Words))
	for i, word := range coded.Words {
		words[i] = limited(Text(word)).Text()
	}
	return coded.Replaced(dev, at, words).List()
}

// IsText reports whether a value is a list of strings.
func (x Value) IsText() bool { return x.Kind == ListKind && x.List().IsText() }
