package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/files/data"
)

// layout is where a file's table starts and how it is written.
type layout struct {
	format   numberFormat
	skip     int // lines above the table
	header   bool
	unnamed  int // 1 if the header has no name for the first column
	width    int // 0 if the first record must tell
	optional int // columns at the right that a row may leave out
	columns  []sampledColumn
	bodyLine int      // where the rows start, below any units
	leftOut  []string // for a note
}

// sampledColumn is what the sample shows of a column.
type sampledColumn struct {
	isText, hasNumbers bool
	unit               unit
}

func (l *layout) sampled(index int) sampledColumn {
	if index < len(l.columns) {
		return l.columns[index]
	}
	return sampledColumn{hasNumbers: true}
}

// findLayout studies head, the start of a file, for whatever options leaves open.
func findLayout(head []byte, complete bool, options Options) (layout, error) {
	l := layout{format: numberFormat{missingMarks: options.MissingMarks, missingNumbers: options.MissingNumbers}, skip: options.skipped()}
	split := func(sep separator) *sample {
		format := l.format
		format.separator = sep
		return newSample(head, complete, format, options)
	}
	s, err := findSeparator(split, head, options)
	if err != nil {
		return l, err
	}
	l.format.separator = s.separator
	var body []sampleRow
	if len(s.rows) > 0 {
		if body, err = l.findHeading(s, options); err != nil {
			return l, err
		}
	} else if len(s.above) > 0 {
		l.skip = s.above[len(s.above)-1].line
	}
	if options.Rows != nil {
		body = body[:min(len(body), max(*options.Rows, 1))]
	}
	isText := s.textColumns(body)
	for i := range isText {
		isText[i] = isText[i] || hasManyWords(body, i)
		hasNumber := func(row sampleRow) bool { return i < len(row.kinds) && row.kinds[i].isNumber() }
		column := sampledColumn{isText: isText[i], hasNumbers: !isText[i] && slices.ContainsFunc(body, hasNumber)}
		if column.hasNumbers {
			column.unit = s.units[i]
		}
		l.columns = append(l.columns, column)
	}
	l.columns = append(l.columns, make([]sampledColumn, l.optional)...)
	switch options.Decimal {
	case "":
		l.format.decimal = findDecimal(body, isText, l.format)
	case ".", ",":
		l.format.decimal = options.Decimal[0]
	default:
		return l, fmt.Errorf(`decimal must be "." or ",", found %s`, data.Quote(options.Decimal))
	}
	return l, nil
}

// findHeading settles the titles, the header and its units, and gives the rows below them.
func (l *layout) findHeading(s *sample, options Options) (body []sampleRow, err error) {
	start := 0
	if options.Skip == nil {
		start = s.tableStart()
		// A header that does not fit its table is taken for a title, unless it is one of R's.
		if start > 0 && s.lacksFirstName(s.rows[start-1], s.rows[start:]) {
			start--
		}
	}
	first, body := s.rows[start], s.rows[start+1:]
	if bytes.Count(first.text, []byte{0}) > 1 {
		return nil, errors.New(`found binary data in no format that load knows; for raw numbers give dtype=, and for UTF-16 with no byte order mark, encoding="utf-16le"`)
	}
	if options.Header != nil {
		l.header = *options.Header
	} else if l.header, err = s.isHeader(start); err != nil {
		return nil, err
	}
	l.skip, l.bodyLine = first.line-1, first.line+1
	l.noteAbove(slices.Concat(s.above, s.rows[:start]))
	switch {
	case s.width >= sampleCells:
	case s.fits(first):
		l.width = s.width
	case l.header && s.lacksFirstName(first, body):
		l.width, l.unnamed = s.width, 1
	case l.header && s.separator != blanks && first.used > s.width && s.width > 1 && endsInBlanks(body, s.width):
		l.width, l.optional = first.used, first.used-s.width
	}
	if !l.header {
		return s.rows[start:], nil
	}
	for len(body) > 0 && s.isUnits(body[0], body[1:]) {
		l.leftOut = append(l.leftOut, fmt.Sprintf("the units on line %d", body[0].line))
		l.bodyLine, body = body[0].line+1, body[1:]
	}
	return body, nil
}

// endsInBlanks reports whether the cells beyond a width are mostly left out, and never numbers, as those of a column for remarks are.
func endsInBlanks(rows []sampleRow, width int) bool {
	return !slices.ContainsFunc(rows, func(row sampleRow) bool {
		return slices.ContainsFunc(row.kinds[min(width, len(row.kinds)):], cellKind.isNumber)
	})
}

func (l *layout) noteAbove(rows []sampleRow) {
	rows = slices.DeleteFunc(rows, func(row sampleRow) bool { return row.used == 0 || bytes.HasPrefix(row.text, []byte("sep=")) })
	if len(rows) > 0 {
		l.leftOut = append(l.leftOut, lineRange(rows[0].line, rows[len(rows)-1].line)+" above the table")
	}
}

func lineRange(first, last int) string {
	if first == last {
		return fmt.Sprintf("line %d", first)
	}
	return fmt.Sprintf("lines %d to %d", first, last)
}
