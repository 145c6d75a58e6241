package tabular

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/formats/data"
)

// This file finds where the table ends. Lines that are unlike its rows are held back. If rows follow, those lines head a second table
// or are faulty rows, and both are errors. If the file ends, they are left out, but for any that may be a faulty row.

// longestFooter is in lines.
const longestFooter = 1000

// heldLine is a line that may not be a row.
type heldLine struct {
	*line
	isSetOff bool // an empty line or a footer stands between it and the rows
	isFooter bool // it can be no row, even a faulty one
}

// readRecord reads a row, or holds it back, or passes over a comment.
func (r *reader) readRecord() error {
	if len(r.held) == 0 && len(r.headings.repeated) == 0 && !r.headings.hasEnd && r.startsAsRow() {
		return r.readRow()
	}
	l := heldLine{line: newLine(r.records, r.format), isSetOff: r.records.apart}
	if r.isComment(l.line) || l.isRule && r.seen == 0 {
		r.noteComment()
		if l.isRow() || l.mark(r.format.separator) != '#' {
			r.remarkLine = cmp.Or(r.remarkLine, l.number)
		}
		return nil
	}
	if len(r.held) > 0 {
		last := r.held[len(r.held)-1]
		l.isSetOff = l.apart || last.isSetOff || last.isFooter
	}
	belongs := r.belongs(l.line)
	l.isFooter = r.isFooter(l, belongs)
	if err := r.checkSecondTable(l, belongs); err != nil {
		return err
	}
	r.held = append(r.held, l)
	isLastWanted := r.options.Rows != nil && r.seen+len(r.held) >= *r.options.Rows && belongs
	mayEnd := l.isFooter || !belongs || r.repeatsHeader(l) || r.mayBeSummary(l.cells[0], l.label())
	if mayEnd && r.seen > 0 && len(r.held) < longestFooter && !isLastWanted {
		return nil
	}
	return r.readHeld(len(r.held))
}

// readHeld takes the first of the held lines for rows after all.
func (r *reader) readHeld(count int) error {
	for _, l := range r.held[:count] {
		if !r.wantsRows() {
			break
		}
		r.records.text, r.records.line = l.text, l.number
		r.noteLabel(l.line)
		if err := r.readRow(); err != nil {
			return err
		}
	}
	r.held = r.held[count:]
	return nil
}

// readLastRows leaves held only the totals and the footer.
func (r *reader) readLastRows() error {
	for slices.ContainsFunc(r.held, func(l heldLine) bool { return !l.isFooter }) {
		if r.areSummary(r.held) {
			break
		}
		if err := r.readHeld(1); err != nil {
			return err
		}
	}
	return r.checkSubtotal()
}

// startsAsRow is the quick test that most rows pass: the first filled column of numbers starts with one, and the label is an ordinary one.
func (r *reader) startsAsRow() bool {
	afterGap := r.records.apart && !r.wasApart // where every row has an empty line above it, that means nothing
	r.wasApart = r.records.apart
	if afterGap || r.headerStart != nil && bytes.HasPrefix(r.records.text, r.headerStart) {
		return false
	}
	walk, isBlanks := r.records.cells(), r.format.separator == blanks
	var label []byte
	for i := range r.gathered {
		hasNumbers := r.gathered[i].hasNumbers
		if hasNumbers && startsWithDigits(walk.rest) {
			// Spaces also split a sentence, which may have a number in it.
			return i == 0 || !isBlanks || !startsWithSign(label) && i+walk.count() == r.width
		}
		cell, ok := walk.next()
		if !ok || hasNumbers && len(cell) > 0 && !isMissingMark(cell) {
			return false
		}
		if (i == 0 || !hasNumbers) && len(label) == 0 {
			label = cell
			if r.mayBeSummary(cell, cell) || len(cell) > 0 && cell[0] == '#' && !r.hashRows {
				return false
			}
		}
	}
	return !startsWithSign(label) && walk.count() == 0
}

func startsWithDigits(text []byte) bool {
	for _, b := range text {
		if b != ' ' && b != '"' && b != '-' && b != '+' && b != '.' {
			return isDigit(b)
		}
	}
	return false
}

// startsWithSign is true of whatever may be a comment, a rule or a tag.
func startsWithSign(cell []byte) bool {
	initial, size := utf8.DecodeRune(cell)
	return size > 0 && !unicode.IsLetter(initial) && !unicode.IsDigit(initial)
}

// isComment decides about a marked line.
func (r *reader) isComment(l *line) bool {
	mark := l.mark(r.format.separator)
	mayBeRow := !r.gathered[0].hasNumbers && l.fits(r.width) && (r.format.separator != blanks || !l.isSpaced())
	return mark != 0 && (!mayBeRow || mark == '#' && !r.hashRows && !isNumberOrColour(l.cells[0]))
}

// noteComment takes what it must from a comment, or from a line above the table.
func (r *reader) noteComment() {
	text := r.records.text
	if r.records.line <= r.options.skipped() || bytes.IndexAny(bytes.TrimSpace(text), "#%@!;/") != 0 {
		return
	}
	r.headings.add(r.records.line, text, r.seen == 0)
	if r.commentLine == 0 && r.width > 1 && r.gathered != nil && !r.gathered[0].hasNumbers && isComment(text, r.format.separator) && r.format.separator != blanks {
		if l := newLine(r.records, r.format); l.isRow() && r.belongs(l) {
			r.commentLine = l.number
		}
	}
}

// belongs reports whether a line has the table's width, and no text where that has numbers.
func (r *reader) belongs(l *line) bool {
	for i, kind := range l.kinds[:min(len(l.kinds), r.width)] {
		if c := &r.gathered[i]; c.hasNumbers && (kind == textCell || kind == measureCell && c.unit == unit{}) {
			return false
		}
	}
	return len(l.cells) >= r.width-r.optional && l.used <= r.width
}

// isFooter leaves to the table whatever may be a row of it that is faulty or cut short.
func (r *reader) isFooter(l heldLine, belongs bool) bool {
	startsWithNumbers := r.gathered[0].hasNumbers
	switch {
	case l.isRule, l.isTag && !belongs:
		return true
	case belongs:
		isPadded := l.used == 1 && r.width > 1 && l.hasText() // as a spreadsheet writes a remark
		return l.isSetOff && (isPadded || l.isRemark() && !r.hasRemarks) && slices.ContainsFunc(r.columns, columnType.isNumeric)
	case !l.isLabelled: // a numbered note
		return l.isSetOff && l.hasLetters() && len(l.cells) != r.width && l.numbers <= 1 && l.used > 2
	case l.isSetOff, startsWithNumbers && isSummaryLabel(l.label()):
		return true
	case r.width == 1:
		word := strings.ToLower(string(l.cells[0]))
		return strings.Contains(word, " ") || strings.Contains(word, "end") || word == "eof"
	case startsWithNumbers:
		return !l.fits(r.width) || l.numbers == 0 || l.isAssignment
	}
	isSentence := bytes.ContainsAny(l.text, " :<>([*") || !bytes.ContainsFunc(l.text, unicode.IsLower)
	return isSentence && (len(l.cells) == 1 || r.format.separator == blanks && l.used > r.width && l.numbers == 0)
}

// repeatsHeader knows the header itself and, if that has numbers, one like it.
func (r *reader) repeatsHeader(l heldLine) bool {
	switch {
	case r.headerStart == nil:
		return false
	case r.header.numbers == 0:
		return bytes.Equal(l.text, r.header.text)
	case l.has(0, r.header.cells[0]) && l.kinds[0] != emptyCell:
		return true
	}
	return (l.isSetOff || l.kinds[0] == emptyCell) && countsUp(l.line) || bytes.Equal(l.text, r.header.text)
}

// checkSecondTable fails if a line with numbers stands under what starts a table.
func (r *reader) checkSecondTable(l heldLine, belongs bool) error {
	if !l.isRow() || r.seen == 0 {
		return nil
	}
	number, text := r.headings.line, r.headings.text
	if start := r.secondStart(l, belongs); start != nil {
		number, text = start.number, string(start.text)
	} else if !r.headings.startsTable(l.apart && r.header == nil) || l.isFooter {
		clear(r.headings.repeated)
		r.headings.hasEnd = false
		return nil
	}
	return fmt.Errorf("line %d: a second table starts at %s; give rows=%d to read the first, or skip=%d to read this one", number, data.Quote(text), r.seen, number-1)
}

// secondStart gives the first line of the table that a row belongs to, if that is not the one under way.
func (r *reader) secondStart(row heldLine, belongs bool) *line {
	held := slices.DeleteFunc(slices.Clone(r.held[max(0, len(r.held)-4):]), func(l heldLine) bool { return l.isRule && !l.isSetOff })
	if len(held) == 0 {
		return nil
	}
	isNames := func(l heldLine) bool {
		return l.isNames() && l.isLabelled && !l.isRule && len(l.cells) >= row.used && l.used <= len(row.cells) &&
			(l.used > 1 || l.apart && row.used == 1)
	}
	above := len(held) - 1
	for above > 0 && !held[above].apart && (held[above].isRule || isNames(held[above])) && isNames(held[above-1]) { // units, or a rule
		above--
	}
	switch l, isSetting := held[above], row.isLabelled && row.used == 2 && !belongs; {
	case r.repeatsHeader(l), l.isSetOff && len(l.cells) == len(row.cells) && l.numbers > 1 && countsUp(l.line):
		return l.line
	case isNames(l) && !isSetting && (l.isSetOff || r.gathered[0].hasNumbers && !l.has(1, l.cells[0])):
		return l.line
	case row.isLabelled || row.isFooter || !row.isSetOff:
		return nil
	case l.isRow() && len(l.cells) == len(row.cells) && (l.isLabelled || !l.fits(r.width)) && l.isSetOff:
		return l.line
	case l.isFooter && (l.isSetOff || l.isTag):
		return row.line
	}
	return nil
}
