package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

const (
	// encodingSampleBytes is as much as the charset package looks at.
	encodingSampleBytes = 1024
	// Past manyCells, the garbage of parsing, which can equal the numbers in size, is given back before arrays are made.
	manyCells = 1 << 22
)

// textReader reads the rows of a table whose layout is known.
type textReader struct {
	layout
	records     *records
	names       []string
	firstLine   int
	filter      *filter
	columns     []*gatherer // for a table; nil where a column has turned out to be text
	notNumbers  []error
	matrix      *gatherer // all cells, where there are no names
	rows        int
	totalsLine  int // of the last row, if it looks like a sum of the others
	gapLine     int // the records' first gap, if a row follows it
	commentLine int // of the first comment inside the table that could be a row
}

func readText(source *bufio.Reader, options Options) (*Contents, error) {
	if known, _ := charset.Lookup(options.Encoding); known == nil && options.Encoding != "" {
		return nil, fmt.Errorf(`unknown encoding %s; try "utf-8", "windows-1252" or "utf-16le"`, quote(options.Encoding))
	}
	start, _ := source.Peek(encodingSampleBytes) // a failure comes again when the stream is read
	encoding, encodingName, certain := charset.DetermineEncoding(start, "text/csv; charset="+options.Encoding)
	decoded := encoding.NewDecoder().Reader(source)

	head, err := io.ReadAll(io.LimitReader(decoded, sampleBytes))
	if err != nil {
		return nil, err
	}
	complete := len(head) < sampleBytes
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	found, err := findLayout(head, complete, options)
	if err != nil {
		return nil, err
	}
	text := io.MultiReader(bytes.NewReader(head), decoded)
	r := &textReader{layout: found, records: newRecords(text, found.format.separator, found.skip)}
	return r.read(options.Where, certain || encodingName == "utf-8")
}

func (r *textReader) read(where string, encodingKnown bool) (*Contents, error) {
	more := r.records.next()
	if more {
		r.prepare(where != "")
	}
	if more && where != "" {
		var err error
		if r.filter, err = newFilter(where, r.names, r.layout, encodingKnown); err != nil {
			return nil, fmt.Errorf("where: %w", err)
		}
	}
	if more && r.header {
		more = r.records.next()
	}
	for ; more; more = r.records.next() {
		r.gapLine = r.records.firstGap
		if err := r.readRow(); err != nil {
			// A failed read ends in half a row, which is not the fault to report.
			if cause := r.records.err(); cause != nil {
				return nil, cause
			}
			return nil, err
		}
	}
	if err := r.records.err(); err != nil {
		return nil, err
	}
	if r.rows*r.width > manyCells {
		debug.FreeOSMemory()
	}
	return r.contents(), nil
}

// prepare learns the columns from the table's first record.
func (r *textReader) prepare(needNames bool) {
	r.firstLine = r.records.line
	if r.width == 0 {
		r.width = max(1, r.usedCells())
	}
	r.records.oneColumn, r.records.onComment = r.width == 1, r.checkComment
	isTable := r.header || slices.Contains(r.isText, true)
	if isTable || needNames {
		r.names = r.readNames()
	}
	if !isTable {
		r.matrix = newGatherer()
		return
	}
	r.notNumbers = make([]error, r.width)
	for range r.width {
		r.columns = append(r.columns, newGatherer())
	}
}

// checkComment remembers a comment such as "# of items,10" that has the table's shape: as many
// cells, and numbers where the table has numbers.
func (r *textReader) checkComment() {
	if r.commentLine > 0 || r.width < 2 || r.usedCells() != r.width {
		return
	}
	walk := r.records.cells()
	first, _ := walk.next()
	if r.format.separator == blanks && len(bytes.Trim(first, "#")) == 0 {
		return // a lone # is no cell
	}
	for i := 1; i < r.width; i++ {
		if cell, _ := walk.next(); !r.isTextColumn(i) && r.format.read(cell).kind == textCell {
			return
		}
	}
	r.commentLine = r.records.line
}

// usedCells counts the record's cells up to the last that is not empty.
func (r *textReader) usedCells() int {
	used, count, walk := 0, 0, r.records.cells()
	for cell, ok := walk.next(); ok; cell, ok = walk.next() {
		if count++; len(cell) > 0 {
			used = count
		}
	}
	return used
}

// readNames gives each column a name of its own: c0, c1 where it has none, and x, x_2 for repeats.
func (r *textReader) readNames() []string {
	names, repeats, walk := make([]string, r.width), map[string]int{}, r.records.cells()
	for i := range names {
		cell, _ := walk.next()
		base := string(cell)
		if !r.header || base == "" {
			base = "c" + strconv.Itoa(i)
		} else if needsTextMark(base) {
			base = strings.TrimPrefix(base, textMark)
		}
		name := base
		for repeats[name] > 0 {
			repeats[base]++
			name = base + "_" + strconv.Itoa(repeats[base])
		}
		repeats[name]++
		names[i] = name
	}
	return names
}

func (r *textReader) readRow() error {
	if r.filter != nil {
		if keep, err := r.keeps(); !keep {
			return err
		}
	}
	r.totalsLine = 0
	walk := r.records.cells()
	for i := range r.width {
		column := r.matrix
		if column == nil {
			column = r.columns[i]
		}
		if column != nil && r.format.decimal != byte(r.format.separator) && len(r.format.missingMarks) == 0 {
			// Most cells are plain numbers, whose end the parser finds without a search for the separator.
			n, length := readPlain(walk.rest, r.format.decimal)
			if length > 0 && !slices.Contains(r.format.missingNumbers, n.real) && walk.skipCell(length) {
				column.add(n)
				continue
			}
		}
		cell, ok := walk.next()
		if !ok {
			return r.widthError(i)
		}
		if i == 0 && isTotalsLabel(cell) {
			r.totalsLine = r.records.line
		}
		if column == nil {
			continue
		}
		switch n := r.format.read(cell); {
		case n.kind != textCell && n.kind != ambiguousCell:
			column.add(n)
		case r.matrix != nil || n.kind == ambiguousCell && !r.isTextColumn(i):
			return r.cellError(i, cell, n.kind)
		default:
			r.columns[i], r.notNumbers[i] = nil, r.cellError(i, cell, n.kind)
		}
	}
	r.rows++
	return r.checkRowEnd(walk)
}

func (r *textReader) checkRowEnd(walk cells) error {
	for cell, ok := walk.next(); ok; cell, ok = walk.next() {
		if len(cell) > 0 {
			return r.widthError(r.usedCells())
		}
	}
	return nil
}

// keeps hands the filter the cells that it uses, and asks it.
func (r *textReader) keeps() (bool, error) {
	walk := r.records.cells()
	for i := range r.width {
		cell, ok := walk.next()
		switch {
		case !ok:
			return false, r.widthError(i)
		case !r.filter.uses[i]:
		case r.isTextColumn(i):
			r.filter.row[r.names[i]] = string(cell)
		default:
			n := r.format.read(cell)
			if n.kind == textCell || n.kind == ambiguousCell || n.kind == complexCell {
				return false, r.cellError(i, cell, n.kind)
			}
			r.filter.setNumber(r.names[i], n)
		}
	}
	if err := r.checkRowEnd(walk); err != nil {
		return false, err
	}
	keep, err := r.filter.run()
	if err != nil {
		return false, fmt.Errorf("line %d: where: %w", r.records.line, err)
	}
	return keep, nil
}

func isTotalsLabel(cell []byte) bool {
	if len(cell) == 0 || cell[0] < 'A' {
		return false
	}
	return slices.ContainsFunc([]string{"total", "totals", "total:", "grand total", "sum"},
		func(label string) bool { return strings.EqualFold(view(cell), label) })
}

func (r *textReader) widthError(found int) error {
	return fmt.Errorf("line %d, column %d: found %d cells in %s, want %d as on line %d; mend the row, or give sep= or skip= if the table was misjudged",
		r.records.line, min(found, r.width)+1, found, quote(string(r.records.text)), r.width, r.firstLine)
}

func (r *textReader) cellError(index int, cell []byte, kind cellKind) error {
	place := fmt.Sprintf("line %d, column %d", r.records.line, index+1)
	if r.header {
		place += " (" + strings.Trim(quote(r.names[index]), `"`) + ")"
	}
	text := quote(string(cell))
	problem := "is not a number; mend it or, if it marks a missing value, give missing=" + text
	switch {
	case kind == ambiguousCell:
		problem = `is ambiguous; give decimal="," or decimal="." to say which is the decimal mark`
	case kind == complexCell:
		problem = "is complex, and where= compares only real numbers and text"
	case r.format.readWith(cell, ',').kind != textCell:
		problem = `is not a number where the decimal mark is a point; mend it, or give decimal=","`
	case r.format.readWith(cell, '.').kind != textCell:
		problem = `is not a number where the decimal mark is a comma; mend it, or give decimal="."`
	case r.isTextColumn(index):
		problem = "is not a number; a text column can choose rows with where=, and missing= names a mark for no value"
	case r.rows == 0:
		problem += fmt.Sprintf(", and if the numbers start below it, skip=%d", r.records.line)
	}
	return errors.New(place + ": " + text + " " + problem)
}

func (r *textReader) contents() *Contents {
	contents := &Contents{IsText: true, IsTable: r.columns != nil}
	if r.totalsLine > 0 {
		contents.Notes = append(contents.Notes, fmt.Sprintf("line %d looks like a row of totals, and is kept; where= can leave it out", r.totalsLine))
	}
	if r.gapLine > 0 {
		contents.Notes = append(contents.Notes, fmt.Sprintf("empty rows are left out, the first on line %d; write NA where a value is missing", r.gapLine))
	}
	if r.commentLine > 0 {
		contents.Notes = append(contents.Notes, fmt.Sprintf("line %d is left out as a comment, though it has the shape of a row; if it is one, put its first cell in quotes", r.commentLine))
	}
	add := func(name string, numbers *gatherer, shape ...int) {
		contents.Columns = append(contents.Columns, Column{Name: name, Array: numbers.array(shape...)})
		if numbers.rounded {
			note := "whole numbers above 2^53 are rounded, as they stand among cells that are missing or not whole"
			if name != "" {
				note = "in " + quote(name) + ", " + note
			}
			contents.Notes = append(contents.Notes, note)
		}
	}
	switch {
	case contents.IsTable:
		for i, column := range r.columns {
			if column != nil {
				add(r.names[i], column, r.rows)
			} else {
				text := Column{Name: r.names[i], Array: Array{Shape: []int{r.rows}}, NotNumbers: r.notNumbers[i]}
				contents.Columns = append(contents.Columns, text)
			}
		}
	case r.matrix == nil:
		contents.Notes = append(contents.Notes, "there are no rows")
		add("", newGatherer(), 0)
	case r.width == 1 || r.rows == 1 && r.filter == nil: // a filter must not change the number of dimensions
		add("", r.matrix, r.rows*r.width)
	default:
		add("", r.matrix, r.rows, r.width)
	}
	return contents
}
