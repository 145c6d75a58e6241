package tabular

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/formats/data"
)

// This file knows the rows of totals and means at the end of a table. They are told by their label and by their numbers,
// since a row of data may be called Total too.

// totalsTolerance allows for a total that was taken before its parts were rounded, relative to their sizes.
// A row with no label has only its numbers to show.
const totalsTolerance, unlabelledTolerance = 0.015, 1e-9

type summary uint8

const (
	noSummary summary = iota
	totals
	means
	otherStatistic
)

// summaryOf judges a label by its first word or, for the like of "North total", by its last.
func summaryOf(label []byte) summary {
	const longestWord = len("gesamtergebnis")
	var lower [longestWord]byte
	for len(label) > 0 && (label[len(label)-1] == ':' || label[len(label)-1] == '*') {
		label = bytes.TrimLeft(label[:len(label)-1], "*")
	}
	if n := len(label) - len(" total"); n > 0 && label[n] == ' ' && bytes.EqualFold(label[n:], []byte(" total")) {
		return totals
	}
	length := 0
	for ; length < min(len(label), longestWord) && (label[length]|0x20-'a' < 26 || label[length] >= 0x80); length++ {
		lower[length] = label[length]
		if label[length] < 0x80 {
			lower[length] |= 0x20
		}
	}
	switch string(lower[:length]) {
	case "total", "totals", "subtotal", "sum", "all", "overall", "summe", "gesamt", "gesamtergebnis", "insgesamt", "totale", "totaal", "totalt", "summa", "somme",
		"suma", "razem", "celkem", "Итого", "Всего", "合計", "合计", "总计", "합계":
		return totals
	case "mean", "average", "avg":
		return means
	case "median", "sd", "std", "stdev", "min", "max", "minimum", "maximum", "count":
		return otherStatistic
	}
	return noSummary
}

func isSummaryLabel(label []byte) bool { return summaryOf(label) != noSummary }

// mayBeSummary is also true of the first row that lacks a label. In a table of statistics, it is true of none.
func (r *reader) mayBeSummary(first, label []byte) bool {
	if len(first) == 0 && r.isTable && !r.lacksLabels {
		return true
	}
	return !r.listsStatistics && isSummaryLabel(label)
}

// noteLabel remembers what the label of a row means for the rows of totals.
func (r *reader) noteLabel(l *line) {
	kind := summaryOf(l.label())
	r.lacksLabels, r.listsStatistics = r.lacksLabels || l.kinds[0] == emptyCell, r.listsStatistics || r.seen == 0 && kind != noSummary
	if kind == totals && r.subtotal == nil {
		r.subtotal, r.subtotalRow = l, r.rows
	}
}

// areSummary reports whether the last lines of a file hold the totals or the means of the rows above them, and no more rows.
func (r *reader) areSummary(lines []heldLine) bool {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l heldLine) bool { return l.isFooter })
	if slices.ContainsFunc(lines[1:], func(l heldLine) bool { return !isSummaryLabel(l.label()) }) {
		return false
	}
	first := lines[0].line
	kind := summaryOf(first.label())
	switch {
	case r.filter != nil: // the rows that it dropped were never read, so the label must do
		return (kind == totals || kind == means) && isOnlyLabel(first.label())
	case first.kinds[0] == emptyCell && !first.hasText():
		agreeing, compared := r.compare(first, totals, 0, r.rows, unlabelledTolerance)
		return r.rows > 1 && (compared > 0 || slices.Contains(first.kinds, formulaCell)) && agreeing == compared
	case kind == means:
		agreeing, _ := r.compare(first, means, 0, r.rows, totalsTolerance)
		return r.rows > 1 && agreeing > 0
	case kind != totals:
		return false
	}
	agreeing, compared := r.compare(first, totals, 0, r.rows, totalsTolerance)
	if agreeing == 0 && compared > 0 && isOnlyLabel(first.label()) {
		r.totalsLine = first.number
	}
	return agreeing > 0 || compared == 0 && first.numbers > 0 && isOnlyLabel(first.label())
}

// isOnlyLabel tells "Total" and "Grand total (kg)" from "Total fat" and "All Saints".
func isOnlyLabel(label []byte) bool {
	words := bytes.Fields(bytes.ToLower(label))
	return len(words) == 1 || words[1][0] == '(' || string(words[0]) == "grand"
}

// checkSubtotal refuses a table with a total among its rows: of those above it or, if it comes first, of those below.
// Asking for certain rows shows that the user knows the table.
func (r *reader) checkSubtotal() error {
	if r.subtotal == nil || r.filter != nil || r.options.Rows != nil {
		return nil
	}
	from, to := 0, r.subtotalRow
	if r.subtotalRow == 0 {
		from, to = 1, r.rows
	}
	if agreeing, compared := r.compare(r.subtotal, totals, from, to, totalsTolerance); to-from < 2 || 2*agreeing <= compared {
		return nil
	}
	return fmt.Errorf("line %d: %s is the total of other rows, so each sum would count them twice; leave it out with where=, or give rows=%d to keep it",
		r.subtotal.number, data.Quote(string(r.subtotal.text)), r.seen)
}

// compare counts the numbers of a line that are the totals, or the means, of some rows of their column. Zeros prove nothing.
func (r *reader) compare(l *line, kind summary, from, to int, tolerance float64) (agreeing, compared int) {
	for i, cell := range l.cells[:min(len(l.cells), r.width)] {
		c, format := &r.gathered[i], r.format
		n := format.readIn(c.unit, cell)
		if c.numbers == nil || !r.isTable || !n.kind.isNumber() || n.kind == formulaCell {
			continue
		}
		sum, size, count := c.numbers.sum(from, to)
		if size == 0 && n.real == 0 {
			continue
		}
		if kind == means {
			n.real *= float64(count)
		}
		compared++
		if math.Abs(n.real-sum) <= tolerance*size {
			agreeing++
		}
	}
	return agreeing, compared
}
