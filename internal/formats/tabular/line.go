package tabular

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// line is a record that is kept, with the kind of each cell. The rules for finding the table see only this.
type line struct {
	number  int
	text    []byte
	cells   [][]byte
	kinds   []cellKind
	used    int  // cells up to the last that is not empty
	filled  int  // cells that are not empty
	numbers int  // cells that are numbers, with or without a unit
	lacking int  // empty cells at the right that the text leaves out
	apart   bool // an empty row stands above it

	isLabelled   bool // its first filled cell is a word, as in a setting or a footer
	isAssignment bool // "gain: 2" or "mode = fast"
	isRule       bool // ----+----
	isTag        bool // [Data] or <<END>>, which opens or closes a section
}

// newLine copies the present record.
func newLine(r *records, format numberFormat) *line {
	l := &line{number: r.line, text: bytes.Clone(r.text), apart: r.apart}
	room := bytes.Count(l.text, []byte{byte(format.separator)}) + 1
	l.cells, l.kinds = make([][]byte, 0, room), make([]cellKind, 0, room)
	walk := cells{rest: l.text, separator: format.separator}
	for cell, ok := walk.next(); ok; cell, ok = walk.next() {
		kind := format.kindOf(cell)
		l.cells, l.kinds = append(l.cells, cell), append(l.kinds, kind)
		if kind.isNumber() {
			l.numbers++
		}
		if kind != emptyCell {
			l.isLabelled = l.isLabelled || l.filled == 0 && kind == textCell && !startsAsNumber(cell)
			l.used, l.filled = len(l.cells), l.filled+1
		}
	}
	if l.isLabelled {
		l.classify(format.separator)
	}
	return l
}

func (l *line) classify(sep separator) {
	hasStroke := slices.ContainsFunc(l.cells, func(cell []byte) bool { return len(cell) > 1 })
	l.isRule = hasStroke && len(bytes.Trim(l.text, "-=_+|:,;\" \t\u2500\u2550\u253c")) == 0
	first := view(l.cells[0])
	if sep == blanks || l.used == 1 {
		unquoted, _, _ := strings.Cut(strings.Trim(view(l.text), " \t"+string(rune(sep))), `"`)
		signs := strings.Count(unquoted, ": ") + strings.Count(unquoted, ":\t") + strings.Count(unquoted, "=")
		isLabel := l.numbers > 0 && strings.Contains(strings.TrimSuffix(first, "="), "=") // as in the row "T=300 1.5"
		l.isTag = !l.isRule && isOrnamentedTag(unquoted) || l.numbers == 0 && isWordedTag(unquoted)
		l.isTag = l.isTag && (l.number > 1 || !mayBeName(unquoted))
		l.isAssignment = signs == 1 && !isLabel && !strings.HasPrefix(first, textMark)
		return
	}
	l.isAssignment = l.used <= 3 && (view(l.cells[1]) == "=" || strings.HasSuffix(first, ":") && !bytes.HasSuffix(l.cells[1], []byte(":")))
}

// startsAsNumber is also true of a date, a code, or a number with a slip in it.
func startsAsNumber(cell []byte) bool {
	rest := bytes.TrimLeft(cell, "+-."+textMark)
	return len(rest) > 0 && isDigit(rest[0])
}

// isRow reports whether the line holds numbers, and so may be a row of a table.
func (l *line) isRow() bool { return l.numbers > 0 && !l.isTag }

// isNames reports whether the line holds only words, and so may be a header.
func (l *line) isNames() bool { return l.numbers == 0 && !l.isAssignment && !l.isTag }

// isRemark knows "Checksum:,17" and "Source: a survey, 2020", which have the shape of a row by chance.
func (l *line) isRemark() bool {
	return l.isAssignment || bytes.Contains(l.label(), []byte(": ")) && bytes.Contains(l.text, []byte(", "))
}

func (l *line) fits(width int) bool { return len(l.cells) >= width && l.used <= width }

func (l *line) hasText() bool { return slices.Contains(l.kinds, textCell) }

func (l *line) hasLetters() bool { return l.hasText() && bytes.ContainsFunc(l.text, unicode.IsLetter) }

// label is the first cell that is not empty.
func (l *line) label() []byte {
	for _, cell := range l.cells {
		if len(cell) > 0 {
			return cell
		}
	}
	return nil
}

// has reports whether the line has a certain cell in a column.
func (l *line) has(column int, cell []byte) bool {
	return column < len(l.cells) && bytes.Equal(l.cells[column], cell)
}

// values gives the cells that are plain numbers.
func (l *line) values() (values []float64) {
	for i, cell := range l.cells {
		if l.kinds[i].isNumber() {
			z, _ := ReadNumber(strings.Replace(view(cell), ",", ".", 1), '.')
			values = append(values, real(z))
		}
	}
	return values
}
