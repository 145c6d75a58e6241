package tabular

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/internal/files/data"
)

// This file finds where the table ends. Rows that are unlike its own are held back. They are a footer if nothing like a table
// comes after them, and else a second table's header, or faulty rows.

// longestFooter is in rows.
const longestFooter = 1000

// readRecord reads a row, or holds it back, or passes over a remark.
func (r *reader) readRecord() error {
	if len(r.outside) == 0 && r.startsAsRow() {
		return r.readRow()
	}
	row := r.present()
	belongs := r.belongs(row)
	switch {
	case r.isRemark(row, belongs):
		r.remarkLine = cmp.Or(r.remarkLine, row.line)
		return nil
	case r.followsHeader(row):
		header := r.outside[len(r.outside)-1]
		return fmt.Errorf("line %d: a second table starts at %s; give rows=%d to read the first, or skip=%d to read this one",
			header.line, data.Quote(string(header.text)), r.seen, header.line-1)
	case r.seen > 0 && len(r.outside) < longestFooter && r.mayBeFooter(row, belongs):
		r.outside = append(r.outside, row)
		return nil
	}
	for _, held := range append(r.outside, row) {
		r.records.text, r.records.line = held.text, held.line
		if err := r.readRow(); err != nil {
			return err
		}
	}
	r.outside = nil
	return nil
}

// isRemark knows a rule under the header, and a line with a comment's mark that cannot be a row.
func (r *reader) isRemark(row sampleRow, belongs bool) bool {
	if row.isMarked() {
		return !belongs && (r.gathered[0].hasNumbers || !row.fits(r.width)) || r.format.separator == blanks && len(row.cells[0]) == 1
	}
	return row.isRule() && r.seen == 0 || len(row.cells) == 1 && r.width > 1 && row.label() == wordLabel && row.cells[0][0] == '#'
}

// startsAsRow is the quick test that most rows pass: the first column of numbers starts with one.
func (r *reader) startsAsRow() bool {
	walk := r.records.cells()
	for i := range r.gathered {
		if r.gathered[i].hasNumbers {
			rest := walk.rest
			for len(rest) > 0 && (rest[0] == ' ' || rest[0] == '"' || rest[0] == '-' || rest[0] == '+' || rest[0] == '.') {
				rest = rest[1:]
			}
			return len(rest) > 0 && isDigit(rest[0]) && (i == 0 || r.format.separator != blanks && !r.records.apart)
		}
		walk.next()
	}
	return false
}

// present gives the record under way, with its cells judged as their columns are read.
func (r *reader) present() sampleRow {
	row := newSampleRow(r.records, r.format, false)
	for i, cell := range row.cells[:min(len(row.cells), r.width)] {
		if format, u := r.format, r.gathered[i].unit; u != (unit{}) {
			row.kinds[i] = format.readIn(u, cell).kind
		}
	}
	return row
}

// belongs reports whether a row has the table's width, and no text where that has numbers.
func (r *reader) belongs(row sampleRow) bool {
	for i, kind := range row.kinds[:min(len(row.kinds), r.width)] {
		if kind == textCell && r.gathered[i].hasNumbers {
			return false
		}
	}
	return len(row.cells) >= min(r.width-r.optional, sampleCells) && row.used <= r.width
}

// followsHeader reports whether a row has numbers, under a row of names that has been held back.
func (r *reader) followsHeader(row sampleRow) bool {
	if len(r.outside) == 0 {
		return false
	}
	header := r.outside[len(r.outside)-1]
	isSetting := row.label() == wordLabel && row.used == 2 && !r.belongs(row)
	isLoneWord := header.used == 1 && !header.apart
	return row.hasNumber() && !header.hasNumber() && len(header.cells) >= row.used && header.used <= len(row.cells) && (header.used > 1 || row.used == 1) &&
		!isSetting && !isLoneWord && !header.isRule() && !isAssignment(header) && header.label() == wordLabel
}

// mayBeFooter leaves to the table whatever may be a row of it that is faulty or cut short.
func (r *reader) mayBeFooter(row sampleRow, belongs bool) bool {
	isSetOff, first := row.apart || len(r.outside) > 0, &r.gathered[0]
	switch {
	case row.isRule():
		return true
	case belongs: // a spreadsheet pads a remark to the table's width
		return isSetOff && row.used == 1 && r.width > 1 && row.hasText() && slices.ContainsFunc(r.gathered, func(c column) bool { return c.hasNumbers })
	case row.used == r.width && isTotalsLabel(row.cells[0]) && row.hasNumber():
		return false
	case row.label() != wordLabel:
		return isSetOff && row.hasText() && len(row.cells) != r.width && (row.label() == noLabel || first.hasNumbers) && row.numbers() <= 1 && row.used > 2
	case isSetOff:
		return true
	case r.width == 1:
		word := strings.ToLower(string(row.cells[0]))
		return strings.Contains(word, " ") || strings.Contains(word, "end") || word == "eof"
	case first.hasNumbers:
		return !row.fits(r.width) || !row.hasNumber() || isAssignment(row)
	}
	isSentence := bytes.ContainsAny(row.text, " :<>([*") || !bytes.ContainsFunc(row.text, unicode.IsLower)
	return isSentence && (len(row.cells) == 1 || r.format.separator == blanks && row.used > r.width && !row.hasNumber())
}
