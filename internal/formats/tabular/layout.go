package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/formats/data"
)

// layout is where a file's table starts and how it is written.
type layout struct {
	format     numberFormat
	skip       int   // lines above the table
	header     *line // or nil
	unnamed    int   // 1 if the header has no name for the first column
	width      int   // 0 if the first record must tell
	optional   int   // columns at the right that a row may leave out
	columns    []columnType
	hashRows   bool     // most rows start with #, so it starts no comment
	hasRemarks bool     // the first row looks like a remark, so others may
	bodyLine   int      // where the rows start, below any units
	leftOut    []string // for a note
}

// typeOf also answers for a column that lies beyond the sample.
func (l *layout) typeOf(index int) columnType {
	if index < len(l.columns) {
		return l.columns[index]
	}
	return columnType{hasNumbers: l.header == nil}
}

// findLayout studies head, the start of a file, for whatever options leaves open.
func findLayout(head []byte, complete bool, options Options) (layout, error) {
	l := layout{format: numberFormat{missingMarks: options.MissingMarks, missingNumbers: options.MissingNumbers}, skip: options.skipped()}
	if options.Decimal != "" && options.Decimal != "." && options.Decimal != "," {
		return l, fmt.Errorf(`decimal must be "." or ",", found %s`, data.Quote(options.Decimal))
	}
	t, err := findSeparator(head, options, func(sep separator) table {
		format := l.format
		format.separator = sep
		return newSample(head, complete, format, options).findTable(options.Skip != nil)
	})
	if err != nil {
		return l, err
	}
	l.format.separator = t.separator
	var rows []*line
	if len(t.body) > 0 {
		rows, err = l.settleHeading(t, options)
		if err != nil {
			return l, err
		}
	} else if len(t.comments) > 0 {
		l.skip = t.comments[len(t.comments)-1].number
	}
	if options.Rows != nil {
		rows = rows[:min(len(rows), max(*options.Rows, 1))]
	}
	// A line that is far too short is a remark or a faulty row.
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *line) bool { return row.isRule || len(row.cells) < l.width-l.optional })
	l.columns = typeColumns(rows, max(l.width, t.width))
	if l.header == nil && l.width == 1 && len(rows) > 0 && rows[0].isRow() && slices.ContainsFunc(rows, hasSeveralWords) {
		l.columns[0] = columnType{hasNumbers: true, unit: l.columns[0].unit} // rows of unequal length are faulty, and no column of text
	}
	l.format.decimal = findDecimal(rows, l.columns, l.format)
	if options.Decimal != "" {
		l.format.decimal = options.Decimal[0]
	}
	isHashed := func(row *line) bool {
		return row.number >= l.bodyLine && row.mark(t.separator) == '#' && row.fits(t.width)
	}
	l.hashRows = !l.typeOf(0).hasNumbers && count(t.comments, isHashed)+2*count(rows, isHashed) > len(rows)
	l.hasRemarks = len(rows) > 0 && rows[0].isRemark()
	return l, nil
}

func hasSeveralWords(l *line) bool { return l.hasText() && len(bytes.Fields(l.text)) > 1 }

// settleHeading settles the header, its units and the table's width, and gives the rows below them.
func (l *layout) settleHeading(t table, options Options) (rows []*line, err error) {
	first, rows := t.lines[t.top], t.lines[t.top+1:t.first+len(t.body)]
	if bytes.Count(first.text, []byte{0}) > 1 {
		return nil, errors.New(`found binary data in no format that load knows; for raw numbers give dtype=, and for UTF-16 with no byte order mark, encoding="utf-16le"`)
	}
	l.skip, l.bodyLine = first.number-1, first.number
	l.noteAbove(slices.Concat(t.comments, t.lines[:t.top]), t.separator)
	switch {
	case options.Header != nil && *options.Header, options.Header == nil && t.header >= 0:
		l.header, l.bodyLine = first, first.number+1
	case options.Header == nil:
		if err := checkIsData(first, rows, t.width); err != nil {
			return nil, err
		}
	}
	if !t.isCut {
		l.settleWidth(t, first)
	}
	if l.header == nil {
		return append([]*line{first}, rows...), nil
	}
	for len(rows) > 0 && isUnits(rows[0], rows[1:], t.width) && !rows[0].isRule {
		l.leftOut = append(l.leftOut, fmt.Sprintf("the units on line %d", rows[0].number))
		l.bodyLine, rows = rows[0].number+1, rows[1:]
	}
	return rows, nil
}

// settleWidth lets rows lack the header's last columns if those hold no numbers, as a column for remarks does.
func (l *layout) settleWidth(t table, first *line) {
	switch {
	case l.header != nil && t.lacksFirstName(first, t.body, t.width):
		l.width, l.unnamed = t.width, 1
	case first.fits(t.width):
		l.width = t.width
	default:
		l.width = max(first.used, 1)
	}
	if l.header == nil || t.separator == blanks {
		return
	}
	shortest := l.width
	for i, row := range t.body {
		mayBeCut := t.endsInLine && i > 0 && i == len(t.body)-1
		if row.isRow() && len(row.cells) > 1 && !mayBeCut {
			shortest = min(shortest, len(row.cells)-row.lacking)
		}
	}
	hasNumbersBeyond := func(row *line) bool {
		return row != first && slices.ContainsFunc(row.kinds[min(shortest, len(row.kinds)):], cellKind.isNumber)
	}
	if !slices.ContainsFunc(t.body, hasNumbersBeyond) {
		l.optional = l.width - shortest
	}
}

func (l *layout) noteAbove(lines []*line, sep separator) {
	var numbers []int
	for _, above := range lines {
		isQuiet := above.used == 0 || above.mark(sep) == '#' || bytes.HasPrefix(above.text, []byte("sep="))
		if above.number <= l.skip && !isQuiet {
			numbers = append(numbers, above.number)
		}
	}
	if len(numbers) > 0 {
		l.leftOut = append(l.leftOut, lineRange(slices.Min(numbers), slices.Max(numbers))+" above the table")
	}
}

func lineRange(first, last int) string {
	if first == last {
		return fmt.Sprintf("line %d", first)
	}
	return fmt.Sprintf("lines %d to %d", first, last)
}
