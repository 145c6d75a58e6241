package tabular

import (
	"bytes"
	"slices"
	"unicode"
)

const (
	// sampleBytes is how much of a file is studied to find its layout.
	sampleBytes = 1 << 20
	// sampleRows is enough to outnumber any title, and quick to split in every way. While rows look like settings, the sample grows to longestSample.
	sampleRows, longestSample = 200, 2000
	// sampleCells is how much of a very long line is studied. All longer lines count as equally wide.
	sampleCells = 1000
)

// sampleRow is one of a file's first records.
type sampleRow struct {
	line  int
	text  []byte
	cells [][]byte
	kinds []cellKind
	used  int  // cells up to the last that is not empty
	apart bool // an empty row stands above it
}

// newSampleRow copies the present record. In what may be a header, a cell such as (1) counts as text.
func newSampleRow(r *records, format numberFormat, mayBeHeader bool) sampleRow {
	row := sampleRow{line: r.line, text: bytes.Clone(r.text), apart: r.apart}
	room := min(bytes.Count(row.text, []byte{byte(format.separator)})+1, sampleCells)
	row.cells, row.kinds = make([][]byte, 0, room), make([]cellKind, 0, room)
	walk := cells{rest: row.text, separator: format.separator}
	for cell, ok := walk.next(); ok && len(row.cells) < sampleCells; cell, ok = walk.next() {
		format.decimal, format.met = 0, 0 // each cell is judged alone
		kind := format.read(cell).kind
		if mayBeHeader && format.met == accountants && len(bytes.Trim(cell, "()"+digitSet)) == 0 {
			kind = textCell
		}
		row.cells, row.kinds = append(row.cells, cell), append(row.kinds, kind)
		if len(cell) > 0 {
			row.used = len(row.cells)
		}
	}
	return row
}

func (r sampleRow) fits(width int) bool { return len(r.cells) >= width && r.used <= width }

// isRule knows a line such as ----+----.
func (r sampleRow) isRule() bool {
	isStroke := func(cell []byte) bool { return len(cell) > 1 }
	return r.hasText() && len(bytes.Trim(r.text, "-=_+|:,;\" \t\u2500\u2550\u253c")) == 0 && slices.ContainsFunc(r.cells, isStroke)
}

// isMarked knows a line that starts with % or @, which is a comment unless it has the shape of a row.
func (r sampleRow) isMarked() bool {
	text := bytes.TrimSpace(r.text)
	return len(text) > 0 && (text[0] == '%' || text[0] == '@')
}

// label says what a row starts with.
type label uint8

const (
	noLabel    label = iota // a number, or nothing
	wordLabel               // as a setting or a footer has
	digitLabel              // text that starts like a number: a date, a code, or a number with a slip in it
)

func labelOf(cell []byte, kind cellKind) label {
	if kind != textCell {
		return noLabel
	}
	if rest := bytes.TrimLeft(cell, "+-."); len(rest) > 0 && isDigit(rest[0]) {
		return digitLabel
	}
	return wordLabel
}

func (r sampleRow) label() label {
	if len(r.cells) == 0 {
		return noLabel
	}
	return labelOf(r.cells[0], r.kinds[0])
}

func (r sampleRow) hasNumber() bool { return slices.ContainsFunc(r.kinds, cellKind.isNumber) }

func (r sampleRow) hasText() bool { return slices.Contains(r.kinds, textCell) }

// mayBeData is true of a row with digits and no words, however badly it splits.
func (r sampleRow) mayBeData() bool {
	return !r.hasText() || bytes.ContainsAny(r.text, "0123456789") && !bytes.ContainsFunc(r.text, unicode.IsLetter)
}

func (r sampleRow) numbers() int {
	count := 0
	for _, kind := range r.kinds {
		if kind.isNumber() {
			count++
		}
	}
	return count
}

func (r sampleRow) filled() int {
	count := 0
	for _, kind := range r.kinds {
		if kind != emptyCell {
			count++
		}
	}
	return count
}

// sample is the start of a file, split at one separator.
type sample struct {
	separator separator
	rows      []sampleRow // once the table is found, they start at its heading
	above     []sampleRow // what is left out before them
	units     []unit      // by column
	table     block       // the first of the table's blocks
	width     int         // of the table, less empty columns at the right
	agreeing  int         // rows that are as wide as the table
	numeric   float64     // the share of numbers among the cells of those that have any
}

// newSample splits head, which is the whole file if complete is set.
func newSample(head []byte, complete bool, format numberFormat, options Options) *sample {
	s := &sample{separator: format.separator}
	reader := newRecords(bytes.NewReader(head), format.separator, options.skipped(), 0)
	for others := 0; others < sampleRows && len(s.rows) < longestSample && reader.next(); {
		s.rows = append(s.rows, newSampleRow(reader, format, len(s.rows) == 0))
		if !mayBeSetting(reader.text) {
			others++
		}
	}
	if last := len(s.rows) - 1; !complete && last > 0 && len(s.rows[last].cells) < sampleCells {
		s.rows = s.rows[:last] // it may be cut short
	}
	s.dropRemarks()
	s.findUnits(format)
	s.narrowToTable(options.Skip != nil)
	s.measure()
	return s
}

// mayBeSetting is true of a line that starts with a word, and has too few marks between cells to hold more than a value or two.
func mayBeSetting(line []byte) bool {
	marks := bytes.Count(line, []byte(",")) + bytes.Count(line, []byte(";")) + bytes.Count(line, []byte("\t"))
	return marks <= 2 && labelOf(bytes.TrimLeft(line, ` "`), textCell) == wordLabel
}

// dropRemarks leaves out rules, and the marked lines at the top. The last of those stays if it may be a header, as "% fat,protein" may.
func (s *sample) dropRemarks() {
	marked := 0
	for marked < len(s.rows) && s.rows[marked].isMarked() {
		marked++
	}
	isSpaced := func(row sampleRow) bool { return len(bytes.Trim(bytes.Fields(row.text)[0], "%@")) == 0 }
	if slices.ContainsFunc(s.rows[:marked], isSpaced) {
		if last := s.rows[marked-1]; s.separator != blanks && last.used > 1 && !last.hasNumber() && (marked == 1 || !isSpaced(last)) {
			marked--
		}
		s.above, s.rows = s.rows[:marked:marked], s.rows[marked:]
	}
	for i := 1; i < len(s.rows); i++ {
		s.rows[i].apart = s.rows[i].apart || s.rows[i-1].isRule() && s.rows[i-1].apart
	}
	s.rows = slices.DeleteFunc(s.rows, sampleRow.isRule)
}

// measure takes the commonest width among the rows that hold numbers, or among all if none does.
func (s *sample) measure() {
	counts := map[int]int{}
	for _, row := range s.rows {
		counts[len(row.cells)]++
	}
	anyNumber := slices.ContainsFunc(s.rows, sampleRow.hasNumber)
	common := 1
	for _, row := range s.rows {
		width := len(row.cells)
		if width > 1 && (row.hasNumber() || !anyNumber) && (common == 1 || counts[width] > counts[common]) {
			common = width
		}
	}
	s.width = 1
	for _, row := range s.rows {
		if len(row.cells) == common {
			s.width = max(s.width, row.used)
		}
	}
	numbers, filled := 0, 0
	for _, row := range s.rows {
		if s.fits(row) && (common == 1 || len(row.cells) > 1) {
			if s.agreeing++; !row.hasNumber() {
				continue
			}
			filled, numbers = filled+row.filled(), numbers+row.numbers()
		}
	}
	s.numeric = float64(numbers) / float64(max(filled, 1))
}

func (s *sample) fits(row sampleRow) bool { return row.fits(s.width) }

// textColumns marks the columns in which rows hold more text than numbers.
func (s *sample) textColumns(rows []sampleRow) []bool {
	balance := make([]int, s.width)
	for _, row := range rows {
		for i, kind := range row.kinds[:min(s.width, len(row.kinds))] {
			if kind == textCell {
				balance[i]++
			} else if kind.isNumber() {
				balance[i]--
			}
		}
	}
	isText := make([]bool, s.width)
	for i := range isText {
		isText[i] = balance[i] > 0
	}
	return isText
}

// hasManyWords reports whether a column with more numbers than text is text all the same, as one of ticket numbers is.
// Marks for a missing value, and slips, are fewer or all alike.
func hasManyWords(rows []sampleRow, column int) bool {
	words, numbers := map[string]bool{}, 0
	for _, row := range rows {
		if column < len(row.kinds) && row.kinds[column] == textCell {
			words[string(row.cells[column])] = true
		} else if column < len(row.kinds) && row.kinds[column].isNumber() {
			numbers++
		}
	}
	return len(words) >= 3 && 10*len(words) > numbers
}

// findDecimal lets the cells that only one decimal mark explains vote. It gives 0 if none does.
func findDecimal(rows []sampleRow, isText []bool, format numberFormat) byte {
	points, commas, trusted := 0, 0, false
	for _, row := range rows {
		for i, cell := range row.cells {
			if i >= len(isText) || isText[i] || !row.kinds[i].isNumber() {
				continue
			}
			switch {
			case !format.readsWith(cell, ','):
				points++
			case !format.readsWith(cell, '.'):
				commas++
			case bytes.IndexByte(cell, '.') >= 0:
				trusted = trusted || format.trustsPoint(cell)
			}
		}
	}
	hasComma := func(row sampleRow) bool { return slices.Contains(row.kinds, ambiguousCell) }
	switch {
	case commas > points:
		return ','
	case points > 0 || trusted && (format.separator == ',' || !slices.ContainsFunc(rows, hasComma)):
		return '.'
	}
	return 0
}
