package files

import (
	"bytes"
	"slices"
	"unicode"
)

const (
	// sampleBytes is how much of a file is studied to find its layout.
	sampleBytes = 1 << 20
	// sampleRows is enough to outnumber any title, and quick to split in every way.
	sampleRows = 200
	// sampleCells is how much of a very long line is studied. All longer lines count as equally wide.
	sampleCells = 1000
)

// sampleRow is one of a file's first records.
type sampleRow struct {
	line  int
	text  []byte
	cells [][]byte
	kinds []cellKind
	used  int // cells up to the last that is not empty
}

func (r sampleRow) hasNumber() bool { return slices.ContainsFunc(r.kinds, cellKind.isNumber) }

func (r sampleRow) hasText() bool { return slices.Contains(r.kinds, textCell) }

// mayBeData is true of a row with digits and no words, however badly it splits.
func (r sampleRow) mayBeData() bool {
	return !r.hasText() || bytes.ContainsAny(r.text, "0123456789") && !bytes.ContainsFunc(r.text, unicode.IsLetter)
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
	rows      []sampleRow
	width     int     // of the table, less empty columns at the right
	agreeing  int     // rows that are as wide as the table
	numeric   float64 // the share of numbers among the cells of those that have any
}

// newSample splits head, which is the whole file if complete is set.
func newSample(head []byte, complete bool, format numberFormat, skip int) *sample {
	s := &sample{separator: format.separator}
	reader := newRecords(bytes.NewReader(head), format.separator, skip)
	for len(s.rows) < sampleRows && reader.next() {
		row := sampleRow{line: reader.line, text: bytes.Clone(reader.text)}
		walk := cells{rest: row.text, separator: format.separator}
		for cell, ok := walk.next(); ok && len(row.cells) < sampleCells; cell, ok = walk.next() {
			format.decimal = 0 // each cell is judged alone
			row.cells, row.kinds = append(row.cells, cell), append(row.kinds, format.read(cell).kind)
			if len(cell) > 0 {
				row.used = len(row.cells)
			}
		}
		s.rows = append(s.rows, row)
	}
	if last := len(s.rows) - 1; !complete && last > 0 && len(s.rows[last].cells) < sampleCells {
		s.rows = s.rows[:last] // it may be cut short
	}
	s.measure()
	return s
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
			filled += row.filled()
			for _, kind := range row.kinds {
				if kind.isNumber() {
					numbers++
				}
			}
		}
	}
	s.numeric = float64(numbers) / float64(max(filled, 1))
}

func (s *sample) fits(row sampleRow) bool { return len(row.cells) >= s.width && row.used <= s.width }

// splits reports whether the separator does any work in the table.
func (s *sample) splits() bool {
	return slices.ContainsFunc(s.rows, func(row sampleRow) bool {
		return s.fits(row) && len(row.cells) > 1 && (row.hasNumber() || s.numeric == 0)
	})
}

// chooseSeparator splits the sample in each usual way, and keeps the one that gives the most regular table.
func chooseSeparator(split func(separator) *sample) *sample {
	var best *sample
	for _, candidate := range []separator{'\t', ';', ',', '|'} {
		if s := split(candidate); s.splits() && (best == nil || s.beats(best)) {
			best = s
		}
	}
	spaced, single := split(blanks), split(noSeparator)
	unsplit := 0
	for _, row := range spaced.rows {
		if len(row.cells) == 1 {
			unsplit++
		}
	}
	// Spaces also stand inside names and dates, so they need more in their favour than the others.
	switch {
	case best != nil && best.numeric > 0:
		noWorse := spaced.agreeing >= best.agreeing && spaced.numeric >= best.numeric
		if spaced.splits() && noWorse && (spaced.agreeing > best.agreeing || spaced.numeric > best.numeric) {
			return spaced
		}
		return best
	case spaced.splits() && spaced.numeric > 0 && (spaced.agreeing > unsplit || spaced.agreeing == unsplit && spaced.numeric == 1) &&
		(best == nil || spaced.agreeing >= best.agreeing):
		return spaced
	case best != nil && single.numeric == 0:
		return best
	case spaced.splits() && spaced.agreeing == len(spaced.rows) && single.numeric == 0:
		return spaced
	}
	return single
}

func (s *sample) beats(other *sample) bool {
	if (s.numeric > 0) != (other.numeric > 0) {
		return s.numeric > 0
	}
	return s.agreeing > other.agreeing
}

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

// findDecimal lets the cells that only one decimal mark explains vote. It gives 0 if none does.
func findDecimal(rows []sampleRow, isText []bool, format numberFormat) byte {
	points, commas, trusted := 0, 0, false
	for _, row := range rows {
		for i, cell := range row.cells {
			if i >= len(isText) || isText[i] || !row.kinds[i].isNumber() {
				continue
			}
			switch {
			case format.readWith(cell, ',').kind == textCell:
				points++
			case format.readWith(cell, '.').kind == textCell:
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
