package tabular

import (
	"bytes"
	"slices"
)

const (
	// sampleBytes is how much of a file is studied to find its layout.
	sampleBytes = 1 << 20
	// sampleRows is enough to outnumber any title, and quick to split in every way. While lines look like settings, the sample grows to longestSample.
	sampleRows, longestSample = 200, 2000
)

// sample is the start of a file, split at one separator.
type sample struct {
	separator  separator
	lines      []*line
	comments   []*line // the marked lines that are no rows
	endsInLine bool    // no line end closes the last line, which may so have been cut short
	isCut      bool    // the last line goes on beyond the sample
}

// newSample splits head, which is the whole file if complete is set.
func newSample(head []byte, complete bool, format numberFormat, options Options) *sample {
	s := &sample{separator: format.separator, endsInLine: !bytes.HasSuffix(head, []byte("\n")) && !bytes.HasSuffix(head, []byte("\r"))}
	reader, widest := newRecords(bytes.NewReader(head), format, options), 0
	for rows := 0; rows < sampleRows && len(s.lines) < longestSample && reader.next(); {
		l := newLine(reader, format)
		if reader.consumed == len(head) && !complete {
			// Half a row would mislead, unless it is all that there is to see of the table.
			s.isCut = len(l.cells) > widest
			if !s.isCut {
				break
			}
		}
		s.lines, widest = append(s.lines, l), max(widest, len(l.cells))
		if l.isNames() && l.mark(s.separator) == 0 {
			reader.named = l.used
		}
		if !mayBeSetting(l.text) {
			rows++
		}
	}
	s.dropComments()
	for i, l := range s.lines {
		if l.isNames() && s.separator != blanks {
			padRemarks(l, s.lines[i+1:])
		}
	}
	return s
}

// padRemarks gives one shape to the rows under a header that stop short of its last columns, if those hold no numbers.
func padRemarks(header *line, below []*line) {
	shortest, lastNumber, end := header.used, 0, 0
	for ; end < len(below) && below[end].isRow() && !below[end].apart && len(below[end].cells) > 1; end++ {
		for i, kind := range below[end].kinds {
			if kind.isNumber() {
				lastNumber = max(lastNumber, i)
			}
		}
		shortest = min(shortest, len(below[end].cells))
	}
	rows := below[:end]
	if lastNumber >= shortest || !slices.ContainsFunc(rows, func(l *line) bool { return l.used > shortest }) {
		return
	}
	for _, l := range rows {
		l.lacking = max(0, header.used-len(l.cells))
		l.cells, l.kinds = append(l.cells, make([][]byte, l.lacking)...), append(l.kinds, slices.Repeat([]cellKind{emptyCell}, l.lacking)...)
	}
}

// mayBeSetting is true of a line that starts with a word, and has too few marks between cells to hold more than a value or two.
func mayBeSetting(text []byte) bool {
	marks := bytes.Count(text, []byte(",")) + bytes.Count(text, []byte(";")) + bytes.Count(text, []byte("\t"))
	return marks <= 2 && !startsAsNumber(bytes.TrimLeft(text, ` "`))
}

// dropComments sets aside the marked lines, but for those that may be rows with a label, or the header.
func (s *sample) dropComments() {
	labelledAt := map[int]bool{} // for each width, whether all rows start with text
	for _, l := range s.lines {
		all, seen := labelledAt[len(l.cells)]
		if l.isRow() && l.mark(s.separator) == 0 {
			labelledAt[len(l.cells)] = l.kinds[0] == textCell && (all || !seen)
		}
	}
	firstPlain := slices.IndexFunc(s.lines, func(l *line) bool { return l.mark(s.separator) == 0 })
	var kept []*line
	for i, l := range s.lines {
		mark := l.mark(s.separator)
		isRow := mark != 0 && l.isRow() && !l.isAssignment && (labelledAt[len(l.cells)] || len(labelledAt) == 0) && (s.separator != blanks || !l.isSpaced())
		isAboveWords := i < firstPlain && !s.lines[firstPlain].isRow()
		if mark == 0 || isRow && !isAboveWords || len(kept) == 0 && s.isMarkedHeader(i) {
			kept = append(kept, l)
			continue
		}
		s.comments = append(s.comments, l)
		if i+1 < len(s.lines) && l.apart {
			s.lines[i+1].apart = true
		}
	}
	s.lines = kept
}

// isMarkedHeader knows a header such as "% fat,salt" or "#id,name". Above nothing but numbers, # always starts a comment.
func (s *sample) isMarkedHeader(i int) bool {
	l := s.lines[i]
	if i+1 == len(s.lines) || l.numbers > 0 || l.isAssignment || s.separator == blanks && i > 0 || l.isSpaced() && (i > 0 || s.separator == blanks || l.used == 1) {
		return false
	}
	below := s.lines[i+1]
	isData := below.mark(s.separator) == 0 && below.isRow() && below.fits(l.used)
	return isData && (l.mark(s.separator) != '#' || slices.Contains(below.kinds, textCell))
}
