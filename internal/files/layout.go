package files

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// A first row of rising whole numbers in this range, beside text, is a header of years.
const firstYear, lastYear = 1700, 2200

// layout is where a file's table starts and how it is written.
type layout struct {
	format numberFormat
	skip   int // lines above the table
	header bool
	width  int    // 0 if the first record must tell
	isText []bool // for the sampled columns
}

func (l layout) isTextColumn(index int) bool { return index < len(l.isText) && l.isText[index] }

// findLayout studies head, the start of a file, for whatever options leaves open.
func findLayout(head []byte, complete bool, options Options) (layout, error) {
	l := layout{format: numberFormat{missingMarks: options.MissingMarks, missingNumbers: options.MissingNumbers}}
	if options.Skip != nil {
		l.skip = *options.Skip
	}
	split := func(sep separator) *sample {
		format := l.format
		format.separator = sep
		return newSample(head, complete, format, l.skip)
	}
	s, err := findSeparator(split, options)
	if err != nil {
		return l, err
	}
	l.format.separator = s.separator
	var body []sampleRow
	if len(s.rows) > 0 {
		start := 0
		if options.Skip == nil {
			start = s.tableStart()
		}
		first := s.rows[start]
		if bytes.Count(first.text, []byte{0}) > 1 {
			return l, errors.New(`found binary data, want text or a NumPy file; for UTF-16 with no byte order mark, give encoding="utf-16le"`)
		}
		if options.Header != nil {
			l.header = *options.Header
		} else if l.header, err = s.isHeader(start); err != nil {
			return l, err
		}
		l.skip, body = first.line-1, s.rows[start:]
		if s.fits(first) && s.width < sampleCells {
			l.width = s.width
		}
		if l.header {
			body = body[1:]
		}
	}
	l.isText = s.textColumns(body)
	switch options.Decimal {
	case "":
		l.format.decimal = findDecimal(body, l.isText, l.format)
	case ".", ",":
		l.format.decimal = options.Decimal[0]
	default:
		return l, fmt.Errorf(`decimal must be "." or ",", found %s`, quote(options.Decimal))
	}
	return l, nil
}

func findSeparator(split func(separator) *sample, options Options) (*sample, error) {
	if options.Separator != "" {
		sep, err := parseSeparator(options.Separator)
		return split(sep), err
	}
	s := chooseSeparator(split)
	if s.separator != ',' {
		return s, nil
	}
	// Lines such as 1,5 may be one column with decimal commas, or with commas between thousands.
	start := s.tableStart()
	format := numberFormat{missingMarks: options.MissingMarks, separator: ','}
	titled, allGrouped, padded := start > 0 && len(s.rows[start-1].cells) == 1, true, false
	var example sampleRow
	for _, row := range s.rows[start:] {
		format.decimal = 0
		kind := format.read(trimSpace(row.text)).kind
		if kind == textCell || len(row.cells) > 2 {
			return s, nil
		}
		if len(row.cells) == 2 {
			allGrouped = allGrouped && kind == ambiguousCell
			padded = padded || len(row.cells[1]) > 1 && row.cells[1][0] == '0'
			if example.line == 0 {
				example = row
			}
		}
	}
	switch {
	case example.line == 0:
	case options.Decimal == "," || options.Decimal == "." && allGrouped:
		return split(noSeparator), nil
	case options.Decimal == "" && (titled || allGrouped || padded || s.agreeing < len(s.rows)-start):
		hint := `give sep="," for two columns, or decimal="," for a decimal comma`
		if allGrouped {
			hint += `, or decimal="." for a comma between thousands`
		}
		return nil, fmt.Errorf("line %d, column 1: %s is ambiguous; %s", example.line, quote(string(example.text)), hint)
	}
	return s, nil
}

// tableStart gives the index of the header or, with no header, of the first row of data. What is above it is a title.
func (s *sample) tableStart() int {
	data := slices.IndexFunc(s.rows, func(row sampleRow) bool {
		isPaddedNote := row.used < s.width && len(row.kinds) > 0 && row.kinds[0] == textCell
		return s.fits(row) && row.hasNumber() && !isPaddedNote
	})
	if data < 0 {
		return max(0, slices.IndexFunc(s.rows, func(row sampleRow) bool { return s.fits(row) && !s.isTitle(row) }))
	}
	if header := s.fullestHeader(data); header >= 0 {
		return header
	}
	// Rows that may be data, and names that do not match the columns, stay in, to be read or refused.
	start := slices.IndexFunc(s.rows, func(row sampleRow) bool {
		return row.mayBeData() || s.fits(row) && !s.isTitle(row)
	})
	if start < 0 || start > data {
		start = data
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
// Of equals it takes the first, unless an empty line sets that apart as a title.
func (s *sample) fullestHeader(data int) int {
	isText := s.textColumns(s.rows[data:])
	best := -1
	for i, row := range s.rows[:data+1] {
		if !s.fits(row) || s.isTitle(row) || !namesNumbers(row, isText) {
			continue
		}
		apart := i > 0 && (row.line > s.rows[i-1].line+1 || s.rows[i-1].used == 0) && !row.hasNumber()
		if best < 0 || row.filled() > s.rows[best].filled() || apart && row.filled() == s.rows[best].filled() {
			best = i
		}
	}
	return best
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
	case hasYears(first):
		return true, nil
	}
	column := slices.Index(first.kinds, textCell)
	return false, fmt.Errorf("line %d, column %d: %s is not a number but stands beside some, so this row may be names or data; "+
		"give header=true or header=false, or missing= if it marks a missing value", first.line, column+1, quote(string(first.cells[column])))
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
