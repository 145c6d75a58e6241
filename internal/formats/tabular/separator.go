package tabular

import (
	"bytes"
	"fmt"

	"github.com/clrepl/clrepl/internal/formats/data"
)

// This file chooses the separator. The sample is split in each usual way, and the way that explains most lines wins.

func findSeparator(head []byte, options Options, split func(separator) table) (table, error) {
	if options.Separator != "" {
		sep, err := parseSeparator(options.Separator)
		if err != nil {
			return table{}, err
		}
		return split(sep), nil
	}
	var best *candidate
	for _, sep := range []separator{'\t', ';', ',', '|', blanks} {
		if sep != blanks && bytes.IndexByte(head, byte(sep)) < 0 {
			continue
		}
		if c := newCandidate(split(sep)); c.splits() && (best == nil || c.beats(best)) {
			best = c
		}
	}
	if best != nil && best.separator == ',' {
		isOneColumn, err := best.hasCommasInNumbers(options)
		if !isOneColumn {
			return best.table, err
		}
		return split(noSeparator), nil
	}
	if best != nil && best.separator != blanks {
		return best.table, nil
	}
	single := newCandidate(split(noSeparator))
	if best == nil || single.beatsBlanks(best) {
		return single.table, nil
	}
	return best.table, nil
}

// candidate is the table that one separator gives, and how well.
type candidate struct {
	table
	rows      int     // lines of the table's width that hold numbers
	explained int     // all lines of that width, less the others among them
	numeric   float64 // the share of numbers among the filled cells of the rows
	lastLine  int     // of that width
}

func newCandidate(t table) *candidate {
	c := &candidate{table: t}
	numbers, filled, misfits := 0, 0, 0
	for i, l := range t.lines[t.top : t.first+len(t.body)] {
		isHeader := i == 0 && t.header >= 0
		if !l.fits(t.width) && (!isHeader || t.separator == blanks && l.used != t.width-1 || l.used == 1 && t.separator != blanks) {
			misfits++
			continue
		}
		c.explained, c.lastLine, misfits = c.explained+1-misfits, l.number, 0
		if l.isRow() && !isHeader {
			c.rows, numbers, filled = c.rows+1, numbers+l.numbers, filled+l.filled
		}
	}
	c.numeric = float64(numbers) / float64(max(filled, 1))
	return c
}

// splits reports whether the separator does any work in the table. In text alone, spaces must split every line alike.
func (c *candidate) splits() bool {
	return c.cells > 1 && (c.rows > 0 || c.separator != blanks || c.explained == len(c.lines))
}

// isSettingsOf reports whether this table is only the settings of the other, which are written in another way.
func (c *candidate) isSettingsOf(other *candidate) bool {
	return other.rows > 1 && c.lastLine < other.lines[other.top].number && (c.rows == 0 || c.block.isSettingsOf(other.block))
}

func (c *candidate) beats(other *candidate) bool {
	switch {
	case other.isSettingsOf(c):
		return true
	case c.isSettingsOf(other):
		return false
	case c.separator == blanks && c.numeric < other.numeric && other.explained > 1: // spaces also stand inside names and dates
		return false
	case c.explained != other.explained:
		return c.explained > other.explained
	}
	return c.numeric > other.numeric
}

// beatsBlanks reports whether the spaces stand inside the cells of one column, as in "1 234" or, under one name, "5 kg".
func (c *candidate) beatsBlanks(spaced *candidate) bool {
	if c.rows == 0 || c.lastLine < spaced.lines[spaced.top].number {
		return false
	}
	hasUnit := typeColumns(c.body, 1)[0].unit != unit{}
	return c.rows > spaced.rows || hasUnit && c.header >= 0 && spaced.header < 0 && c.rows == spaced.rows
}

// hasCommasInNumbers decides whether lines such as 1,5 are one column, with decimal commas or with commas between thousands.
func (c *candidate) hasCommasInNumbers(options Options) (bool, error) {
	format := numberFormat{missingMarks: options.MissingMarks, separator: ','}
	start := c.top
	for start > 0 && c.lines[start-1].isRow() && !c.lines[start-1].isLabelled { // whole numbers have no comma
		start--
	}
	if c.lines[start].numbers == 0 && len(c.lines[start].cells) == 1 {
		start++
	}
	lines := c.lines[start : c.first+len(c.body)]
	titled, allGrouped, padded, priced := start > 0 && len(c.lines[start-1].cells) == 1 && !c.lines[start-1].isTag && !c.lines[start-1].isAssignment, true, false, false
	var example *line
	for _, l := range lines {
		whole := trimSpace(l.text)
		money, hasUnit := unitOf(view(whole))
		isPrice := hasUnit && money.before != ""
		if isPrice {
			whole = []byte(money.takenFrom(view(whole)))
		}
		format.decimal = 0
		kind := format.read(whole).kind
		if kind == textCell || len(l.cells) > 2 {
			return false, nil
		}
		if len(l.cells) == 2 {
			allGrouped, priced = allGrouped && kind == ambiguousCell, priced || isPrice
			padded = padded || len(l.cells[1]) > 1 && l.cells[1][0] == '0'
			if example == nil {
				example = l
			}
		}
	}
	isRagged := count(lines, func(l *line) bool { return len(l.cells) == 1 }) > 0
	switch {
	case example == nil:
	case options.Decimal == "," || options.Decimal == "." && allGrouped || priced && titled:
		return true, nil
	case options.Decimal == "" && (titled || priced || allGrouped || padded || isRagged):
		hint := `give sep="," for two columns, or decimal="," for a decimal comma`
		if allGrouped {
			hint += `, or decimal="." for a comma between thousands`
		}
		return false, fmt.Errorf("line %d, column 1: %s is ambiguous; %s", example.number, data.Quote(string(example.text)), hint)
	}
	return false, nil
}
