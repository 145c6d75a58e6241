package tabular

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/files/data"
)

// A first row of rising whole numbers in this range, beside text, is a header of years.
const firstYear, lastYear = 1700, 2200

// tableStart gives the index of the header or, with no header, of the first row of data. What is above it is a title.
func (s *sample) tableStart() int {
	first := slices.IndexFunc(s.rows, func(row sampleRow) bool {
		isPaddedNote := row.used < s.width && len(row.kinds) > 0 && row.kinds[0] == textCell
		return s.fits(row) && row.hasNumber() && !isPaddedNote
	})
	if first < 0 {
		return max(0, slices.IndexFunc(s.rows, func(row sampleRow) bool { return s.fits(row) && !s.isTitle(row) }))
	}
	if s.table.isHeadless {
		return 0
	}
	if header := s.fullestHeader(first); header >= 0 {
		return header
	}
	// Rows that may be data, and names that do not match the columns, stay in, to be read or refused.
	start := slices.IndexFunc(s.rows, func(row sampleRow) bool {
		return row.mayBeData() || s.fits(row) && !s.isTitle(row)
	})
	if start < 0 || start > first {
		start = first
	}
	if start > 0 && s.separator != blanks {
		if above := s.rows[start-1]; above.used > 1 && above.line == s.rows[start].line-1 && !above.hasNumber() && !s.rows[start].hasText() {
			return start - 1
		}
	}
	return start
}

// isTitle knows a lone text above several columns, and the line "sep=;" that some programs write for Excel.
func (s *sample) isTitle(row sampleRow) bool {
	return row.used == 1 && row.hasText() && (s.width > 1 || bytes.HasPrefix(row.text, []byte("sep=")))
}

// fullestHeader picks, of the rows down to the first with data, the one that names the most columns, or -1.
// Of equals it takes the first, as the others are units, unless an empty line or their words show that to be a title.
func (s *sample) fullestHeader(first int) int {
	isText := s.textColumns(s.rows[first:])
	best := -1
	for i, row := range s.rows[:first+1] {
		if !s.fits(row) || s.isTitle(row) || !namesNumbers(row, isText) || isAssignment(row) {
			continue
		}
		apart := i > 0 && (row.line > s.rows[i-1].line+1 || s.rows[i-1].used == 0)
		if best < 0 || row.filled() > s.rows[best].filled() || !row.hasNumber() && row.filled() == s.rows[best].filled() && (apart || s.outranks(row, best, isText)) {
			best = i
		}
	}
	return best
}

// isAssignment knows a setting such as "Model: plate" or "gain = high", once it is split.
func isAssignment(row sampleRow) bool {
	return row.used > 1 && row.used <= 3 && (string(row.cells[1]) == "=" || bytes.HasSuffix(row.cells[0], []byte(":")) && !bytes.HasSuffix(row.cells[1], []byte(":")))
}

// outranks reports whether a row of words is the header, and not the units or a faulty row of the one above it.
func (s *sample) outranks(row sampleRow, above int, isText []bool) bool {
	names, units, overNumbers := 0, 0, map[string]bool{}
	for i, cell := range row.cells[:row.used] {
		if initial, _ := utf8.DecodeRune(cell); isKnownUnit(view(cell)) {
			units++
		} else if unicode.IsLetter(initial) || initial == '%' {
			names++
		}
		if !isText[i] {
			overNumbers[string(cell)] = true
		}
	}
	isProse := slices.ContainsFunc([]string{", ", ": ", " = "}, func(mark string) bool {
		return bytes.Contains(s.rows[above].text, []byte(mark)) && !bytes.Contains(row.text, []byte(mark))
	})
	isSettings := s.width <= 2 && above > 0 && s.fits(s.rows[above-1])
	mayBeData := slices.Contains(isText, true) && len(overNumbers) < 2
	return names+units == row.used && !mayBeData && (units == 0 || isProse && !isBracketed(view(row.cells[0])) || isSettings && names > 0)
}

// namesNumbers reports whether row has text above a column of numbers.
func namesNumbers(row sampleRow, isText []bool) bool {
	for i, kind := range row.kinds[:min(len(row.kinds), len(isText))] {
		if kind == textCell && !isText[i] {
			return true
		}
	}
	return false
}

func (s *sample) isHeader(start int) (bool, error) {
	first, body := s.rows[start], s.rows[start+1:]
	switch {
	case !first.hasText():
		return len(body) > 0 && isIndexHeader(first), nil
	case !first.hasNumber():
		return true, nil
	case len(body) == 0:
		return false, nil
	case namesNumbers(first, s.textColumns(body)):
		if hasWord(first) {
			return true, nil
		}
	case resembles(first, body):
		return false, nil
	case hasYears(first) || countsColumns(first, body):
		return true, nil
	}
	column := slices.Index(first.kinds, textCell)
	return false, fmt.Errorf("line %d, column %d: %s is not a number but stands beside some, so this row may be names or data; "+
		"give header=true or header=false, or missing= if it marks a missing value", first.line, column+1, data.Quote(string(first.cells[column])))
}

// hasWord tells a name from a spoilt number, such as "?", "#DIV/0!" or "about 1.5".
func hasWord(row sampleRow) bool {
	for i, cell := range row.cells {
		words := bytes.Fields(cell)
		if row.kinds[i] != textCell {
			continue
		}
		initial, _ := utf8.DecodeRune(cell)
		if _, endsInNumber := readFloat(string(words[len(words)-1])); unicode.IsLetter(initial) && !endsInNumber {
			return true
		}
	}
	return false
}

// isIndexHeader knows the row ",0,1,2" that pandas writes above unnamed columns.
func isIndexHeader(row sampleRow) bool {
	for i, cell := range row.cells {
		if i == 0 && len(cell) > 0 || i > 0 && string(cell) != strconv.Itoa(i-1) {
			return false
		}
	}
	return len(row.cells) > 1
}

// resembles reports whether a text of first comes again below it, or is a date or a time.
func resembles(first sampleRow, body []sampleRow) bool {
	for i, cell := range first.cells {
		if first.kinds[i] != textCell {
			continue
		}
		repeats := func(row sampleRow) bool { return i < len(row.cells) && bytes.Equal(row.cells[i], cell) }
		if cell[0]-'0' <= 9 || slices.ContainsFunc(body, repeats) {
			return true
		}
	}
	return false
}

func hasYears(row sampleRow) bool {
	previous := firstYear - 1
	for i, cell := range row.cells {
		if row.kinds[i].isNumber() {
			year, err := strconv.Atoi(string(cell))
			if err != nil || year <= previous || year > lastYear {
				return false
			}
			previous = year
		}
	}
	return true
}

// countsColumns knows a header such as "team 0 1 2 3", whose numbers rise, in a way that those of no row below do.
func countsColumns(first sampleRow, body []sampleRow) bool {
	// Few numbers may rise by chance, so they must do it by equal steps.
	const fewest, many = 3, 8
	rises := func(row sampleRow, evenly bool) bool {
		var numbers []float64
		for i, cell := range row.cells {
			if n, ok := readFloat(string(cell)); ok && row.kinds[i].isNumber() {
				numbers = append(numbers, n.real)
			}
		}
		for i := 1; i < len(numbers); i++ {
			step := numbers[i] - numbers[i-1]
			if step <= 0 || evenly && math.Abs(step/(numbers[1]-numbers[0])-1) > 1e-6 {
				return false
			}
		}
		return len(numbers) >= fewest && (evenly || len(numbers) >= many)
	}
	return slices.ContainsFunc([]bool{true, false}, func(evenly bool) bool {
		alike := len(slices.DeleteFunc(slices.Clone(body), func(row sampleRow) bool { return !rises(row, evenly) }))
		return rises(first, evenly) && 10*alike < len(body)
	})
}

// lacksFirstName knows R's tables, whose header leaves out the column of row names. Those differ from each other.
func (s *sample) lacksFirstName(header sampleRow, body []sampleRow) bool {
	if len(body) == 0 || header.used != s.width-1 || header.filled() != header.used || header.hasNumber() || body[0].apart || isAssignment(header) {
		return false
	}
	isQuoted := func(row sampleRow) bool { return bytes.HasPrefix(bytes.TrimSpace(row.text), []byte(`"`)) }
	seen := map[string]bool{}
	for i, row := range body {
		if !s.fits(row) {
			continue
		}
		name := string(row.cells[0])
		// Bare numbers could also be a column under a title, or the half of a number before a decimal comma.
		counted := name == strconv.Itoa(i+1) && header.used > 1 && s.separator != blanks && s.separator != ','
		if seen[name] || !counted && (!isQuoted(row) || !isQuoted(header)) && (row.label() != wordLabel || header.used == 1) {
			return false
		}
		seen[name] = true
	}
	return s.fits(body[0]) && body[0].hasNumber()
}

// isUnits knows a row of units under the header, and tells it from a first row with faulty cells.
func (s *sample) isUnits(row sampleRow, below []sampleRow) bool {
	below = slices.DeleteFunc(slices.Clone(below), func(other sampleRow) bool { return !other.hasNumber() || !s.fits(other) })
	if len(below) == 0 || row.hasNumber() || !row.hasText() || row.used > s.width {
		return false
	}
	isText := s.textColumns(below)
	var overNumbers []string
	overWords, dashes := false, 0
	for i, cell := range row.cells[:row.used] {
		switch {
		case row.kinds[i] != textCell:
		case string(cell) == "-" && !isText[i]: // no dimension, unless it marks missing values below
			if !slices.ContainsFunc(below, func(other sampleRow) bool { return bytes.Equal(other.cells[i], cell) }) {
				dashes++
			}
		case !bytes.ContainsFunc(cell, unicode.IsLetter) && labelOf(cell, textCell) == wordLabel && !isKnownUnit(view(cell)):
		case slices.ContainsFunc(below, func(other sampleRow) bool { return bytes.Equal(other.cells[i], cell) }):
			return false
		case isBracketed(view(cell)):
			overNumbers = append(overNumbers, view(cell))
		case !isText[i]:
			overNumbers = append(overNumbers, view(cell))
		case labelOf(cell, textCell) == digitLabel:
			return false
		case labelOf(below[0].cells[i], below[0].kinds[i]) == digitLabel && bytes.ContainsAny(below[0].cells[i], "-/:"): // such as UTC above dates
			overNumbers = append(overNumbers, "()")
		default:
			overWords = true
		}
	}
	isWord := func(cell string) bool { return labelOf([]byte(cell), textCell) == wordLabel }
	return dashes > 1 && dashes == row.filled() || slices.ContainsFunc(overNumbers, isKnownUnit) || s.width > 1 && s.fits(row) &&
		slices.ContainsFunc(overNumbers, isWord) && (!overWords || len(slices.Compact(overNumbers)) > 1)
}
