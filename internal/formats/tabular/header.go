package tabular

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/formats/data"
)

// This file finds the header: the nearest line above the rows that has words over their numbers, and is no setting, tag or line of units.

// Rising whole numbers in this range are years.
const firstYear, lastYear = 1700, 2200

// findHeader gives the index of a block's header, or -1. The rows are those of the block, and any more of its table.
func (s *sample) findHeader(b block, rows []*line) int {
	header, columns, faulty := -1, typeColumns(rows, b.width), 0
	if len(rows) > 1 && (b.end-b.first > 1 || rows[0].kinds[0] == emptyCell && countsUp(rows[0])) && !rows[0].isAssignment && hasNumbersAsNames(rows[0], rows[1:], b.width) {
		header = b.first
	}
	for i := b.first - 1; i >= 0; i-- {
		l, below := s.lines[i], s.lines[i+1]
		switch {
		case l.isRule:
		case l.isTag || s.isSetting(i, b):
			return header
		case s.mayName(l, below, b, rows, columns):
			if header >= 0 && !s.givesWay(header, i, columns) {
				return header
			}
			header = i
		case l.numbers == 0 && l.fits(b.width) && b.width > 1: // a row whose numbers are all missing
		case header < 0 && faulty == 0 && !l.apart && !below.apart && !l.fits(b.width):
			faulty++ // if there is a header above it
		default:
			return header
		}
	}
	return header
}

// isSetting reports whether a line that would make a poor header is the last of some names and values.
func (s *sample) isSetting(i int, b block) bool {
	if s.lines[i].isAssignment { // alone above one column, "Q1: age" is its name
		return b.width > 1 || i > 0
	}
	if s.isSetOff(i) || !s.lines[i].isLabelled || !s.lines[i-1].isLabelled {
		return false
	}
	isLast := s.lines[i].used < b.width || s.lines[i+1].apart
	return isLast && s.lines[i-1].numbers > 0 || b.width == 1 && endsInNumber(s.lines[i].text) && endsInNumber(s.lines[i-1].text)
}

func endsInNumber(text []byte) bool {
	_, isNumber := readFloat(view(text[bytes.LastIndexAny(text, " \t,;")+1:]))
	return isNumber
}

// mayName reports whether a line could be the header of a block. Names that do not match the columns count too, to be refused,
// unless spaces separate them, which they also do in a title.
func (s *sample) mayName(l, below *line, b block, rows []*line, columns []columnType) bool {
	switch {
	case s.lacksFirstName(l, rows, b.width):
		return true
	case l.numbers > 0 || l.used == 1 && b.width > 1 || bytes.HasPrefix(l.text, []byte("sep=")):
		return false
	case len(l.cells) >= b.width && l.used <= b.cells:
		return namesNumbers(l, columns) || !slices.ContainsFunc(columns, columnType.isNumeric)
	}
	return s.separator != blanks && b.width > 1 && !below.apart && (below == rows[0] || below.fits(b.width))
}

// givesWay reports whether the line that was taken for the header is only the units, or a faulty row, of one above it.
func (s *sample) givesWay(header, above int, columns []columnType) bool {
	lower, upper := s.lines[header], s.lines[above]
	switch {
	case upper.used > len(lower.cells) && lower.fits(len(columns)), upper.filled < lower.filled:
		return false
	case upper.filled > lower.filled:
		return true
	case lower.apart:
		return false
	}
	units, others, words := 0, 0, map[string]bool{}
	for i, cell := range lower.cells[:min(lower.used, len(columns))] {
		initial, _ := utf8.DecodeRune(cell)
		if isKnownUnit(view(cell)) {
			units++
		} else if len(cell) > 0 && !unicode.IsLetter(initial) && initial != '%' {
			others++
		}
		if columns[i].hasNumbers {
			words[string(cell)] = true
		}
	}
	mayBeRow := len(words) < 2 && s.isSetOff(above) && slices.ContainsFunc(columns, func(c columnType) bool { return c.isText })
	// A name such as V is a unit as well, so some units are too few under a sentence or a setting.
	isSentence := bytes.Contains(upper.text, []byte(", ")) && !bytes.Contains(lower.text, []byte(", "))
	isSetting := len(columns) <= 2 && !s.isSetOff(above)
	return mayBeRow || others > 0 || units == lower.filled || units > 0 && !isSentence && !isSetting
}

// namesNumbers reports whether a line has text above a column of numbers.
func namesNumbers(l *line, columns []columnType) bool {
	for i, kind := range l.kinds[:min(len(l.kinds), len(columns))] {
		if kind == textCell && columns[i].hasNumbers {
			return true
		}
	}
	return false
}

// hasNumbersAsNames knows a header such as "nm,400,500" by its word over numbers, and one such as ",1,2,3" by its numbers, which label the columns.
func hasNumbersAsNames(first *line, below []*line, width int) bool {
	columns := typeColumns(below, width)
	isBracketed := func(cell []byte) bool {
		return len(cell) > 2 && cell[0] == '(' && len(bytes.Trim(cell, "()"+digitSet)) == 0
	}
	if !slices.ContainsFunc(first.cells, func(cell []byte) bool { return !isBracketed(cell) }) {
		return true
	}
	for i, cell := range first.cells[:min(len(first.cells), width)] {
		hasUnit := first.kinds[i] == measureCell && columns[i].unit == unit{} && !isMoney(view(cell))
		if columns[i].hasNumbers && (hasUnit || first.kinds[i] == textCell && isName(cell)) {
			return true
		}
	}
	hasCorner := first.kinds[0] == emptyCell
	switch {
	case resembles(first, below):
		return false
	case first.hasText():
		return countsUp(first) || risesAlone(first, below)
	case hasCorner && slices.ContainsFunc(columns, func(c columnType) bool { return c.isText }):
		return countsUp(first) || first.numbers > 1 && isMonotonic(first.values())
	}
	return hasCorner && countsUp(first) && !countsUp(below[0])
}

// isName tells a name from a spoilt number, such as "?" or "about 1.5".
func isName(cell []byte) bool {
	initial, _ := utf8.DecodeRune(cell)
	return unicode.IsLetter(initial) && !endsInNumber(cell)
}

// resembles reports whether a text of first comes again below it, or is a date, a time or a code.
func resembles(first *line, below []*line) bool {
	for i, cell := range first.cells {
		repeats := func(l *line) bool { return l.has(i, cell) && !bytes.Equal(l.text, first.text) }
		if first.kinds[i] == textCell && (startsAsNumber(cell) || slices.ContainsFunc(below, repeats)) || first.kinds[i] == idCell {
			return true
		}
	}
	return false
}

// countsUp knows the numbers of columns, 0, 1 or 1, 2, 3 and so on, and rising years.
func countsUp(l *line) bool {
	values := l.values()
	counts, areYears := len(values) > 0 && (values[0] == 0 && (len(values) > 2 || !l.hasText()) || values[0] == 1 && len(values) > 2), len(values) > 0
	for i, x := range values {
		counts = counts && x == values[0]+float64(i)
		areYears = areYears && x == math.Trunc(x) && firstYear <= x && x <= lastYear && (i == 0 || x > values[i-1])
	}
	return (counts || areYears) && !slices.Contains(l.kinds, realCell)
}

func isMonotonic(values []float64) bool {
	isFalling := slices.IsSortedFunc(values, func(a, b float64) int { return int(math.Copysign(1, b-a)) })
	return (slices.IsSorted(values) || isFalling) && len(slices.Compact(slices.Clone(values))) == len(values)
}

// risesAlone reports whether the numbers of a line rise in a way that those of hardly any row below it do.
func risesAlone(first *line, below []*line) bool {
	// Few numbers may rise by chance, so they must do it by equal steps.
	const fewest, many = 3, 8
	rises := func(l *line, evenly bool) bool {
		values := l.values()
		for i := 1; i < len(values); i++ {
			step := values[i] - values[i-1]
			if step <= 0 || evenly && math.Abs(step/(values[1]-values[0])-1) > 1e-6 {
				return false
			}
		}
		return len(values) >= fewest && (evenly || len(values) >= many)
	}
	return slices.ContainsFunc([]bool{true, false}, func(evenly bool) bool {
		return rises(first, evenly) && 10*count(below, func(l *line) bool { return rises(l, evenly) }) < len(below)
	})
}

func count(lines []*line, holds func(*line) bool) (n int) {
	for _, l := range lines {
		if holds(l) {
			n++
		}
	}
	return n
}

// checkIsData refuses a first row with text and numbers that could as well be a header.
func checkIsData(first *line, below []*line, width int) error {
	column := slices.Index(first.kinds, textCell)
	if column < 0 || len(below) == 0 || resembles(first, below) && !namesNumbers(first, typeColumns(below, width)) {
		return nil
	}
	return fmt.Errorf("line %d, column %d: %s is not a number but stands beside some, so this row may be names or data; "+
		"give header=true or header=false, or missing= if it marks a missing value", first.number, column+1, data.Quote(string(first.cells[column])))
}

// lacksFirstName knows a header that leaves out the column of row names, as R's does. Those names differ from each other.
func (s *sample) lacksFirstName(header *line, rows []*line, width int) bool {
	if header.used != width-1 || header.filled != header.used || header.isAssignment || rows[0].apart {
		return false
	}
	if header.numbers > 0 && (header.numbers < header.used || !countsUp(header) || !rows[0].isLabelled) {
		return false
	}
	isQuoted := func(l *line) bool { return bytes.HasPrefix(bytes.TrimSpace(l.text), []byte(`"`)) }
	seen := map[string]bool{}
	for i, l := range rows {
		name := string(l.cells[0])
		// Bare numbers could also be a column under a title, or the half of a number before a decimal comma.
		counted := name == strconv.Itoa(i+1) && header.used > 1 && s.separator != blanks && s.separator != ','
		if l.fits(width) && (seen[name] || !counted && (!isQuoted(l) || !isQuoted(header)) && (!l.isLabelled || header.used == 1)) {
			return false
		}
		seen[name] = true
	}
	return true
}

// isUnits knows a line of units under the header, and tells it from a first row with faulty cells: its words come in no row below.
func isUnits(l *line, below []*line, width int) bool {
	below = slices.DeleteFunc(slices.Clone(below), func(other *line) bool { return !other.isRow() || !other.fits(width) })
	if len(below) == 0 || l.numbers > 0 || !l.hasText() || l.used > width {
		return false
	}
	columns, known, overText, overNumbers := typeColumns(below, width), false, false, map[string]bool{}
	for i, cell := range l.cells[:l.used] {
		isDate := startsAsNumber(below[0].cells[i]) && bytes.ContainsAny(below[0].cells[i], "-/:") // with the like of UTC above it
		switch word := view(cell); {
		case l.kinds[i] != textCell:
		case slices.ContainsFunc(below, func(other *line) bool { return other.has(i, cell) }) && (word == "-" || l.hasLetters()):
			return false
		case isBracketed(word) || !columns[i].isText && isKnownUnit(word):
			known = true
		case startsAsNumber(cell):
			return false
		case columns[i].isText:
			known, overText = known || isDate, overText || !isDate
		case word == "-" || strings.ContainsFunc(word, unicode.IsLetter):
			overNumbers[word] = true
		}
	}
	return known || width > 1 && l.fits(width) && (len(overNumbers) > 1 || len(overNumbers) == 1 && !overText && (l.filled > 1 || l.hasLetters()))
}
