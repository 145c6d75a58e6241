package tabular

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Past manyCells, the garbage of parsing, which can equal the numbers in size, is given back before arrays are made.
const manyCells = 1 << 22

// reader reads the rows of a table whose layout is known.
type reader struct {
	layout
	options   Options
	records   *records
	names     []string
	firstLine int
	filter    *filter
	isTable   bool
	gathered  []column // without names, they all share one gatherer
	seen      int      // rows, with those that the filter drops
	rows      int
	textBytes int64

	// What tells the table's end.
	held                         []heldLine
	headings                     headings
	headerStart                  []byte // what a line starts with if it may repeat the header
	wasApart                     bool   // an empty line stood above the record before
	lacksLabels, listsStatistics bool
	subtotal                     *line // the first row that is called a total
	subtotalRow                  int

	// Lines for notes and errors.
	totalsLine  int // a last row that is called a total, and is none
	gapLine     int // the records' first gap, if a row follows it
	commentLine int // the first comment inside the table that could be a row
	remarkLine  int // the first rule or marked line
}

// column gathers numbers, text, or both while it may turn out to be either.
type column struct {
	columnType
	numbers    *gatherer
	words      *data.Words
	isPlain    bool // it has only numbers, with no unit
	notNumbers error
}

func newReader(text io.Reader, found layout, options Options) *reader {
	r := &reader{layout: found, options: options, records: newRecords(text, found.format, options)}
	r.records.skip, r.records.onComment = found.skip, r.noteComment
	r.headings = headings{above: map[string]bool{}, repeated: map[string]bool{}}
	if r.header != nil && slices.ContainsFunc(r.columns, columnType.isNumeric) && (r.header.hasText() || r.header.kinds[0] == emptyCell || r.unnamed > 0) {
		r.headerStart = r.header.text
		if r.header.numbers > 0 { // another header may have other numbers
			walk := cells{rest: r.header.text, separator: r.format.separator}
			walk.next()
			r.headerStart = r.header.text[:len(r.header.text)-len(walk.rest)]
		}
	}
	return r
}

func (r *reader) wantsRows() bool { return r.options.Rows == nil || r.seen < *r.options.Rows }

func (r *reader) read() (*data.Contents, error) {
	more := r.records.next()
	if more {
		if err := r.prepare(); err != nil {
			return nil, err
		}
	}
	for more && r.records.line < r.bodyLine {
		more = r.records.next()
	}
	for ; more && r.wantsRows(); more = r.records.next() {
		if err := r.readRecord(); err != nil {
			// A failed read ends in half a row, which is not the fault to report.
			return nil, cmp.Or(r.records.err(), err)
		}
	}
	if err := r.records.err(); err != nil && r.wantsRows() {
		return nil, err
	}
	if err := r.readLastRows(); err != nil {
		return nil, err
	}
	if r.rows*r.width > manyCells {
		debug.FreeOSMemory()
	}
	return r.contents(), nil
}

// prepare learns the columns from the table's first record.
func (r *reader) prepare() (err error) {
	r.firstLine = r.records.line
	if r.width == 0 {
		r.width = max(1, r.usedCells())
	}
	r.records.oneColumn, r.records.columns = r.width == 1, make([]columnType, r.width)
	r.isTable = r.header != nil || len(r.options.Text) > 0 || slices.ContainsFunc(r.columns, func(c columnType) bool { return c.isText })
	if r.isTable || r.options.Where != "" {
		r.names = r.readNames()
	}
	r.gathered = make([]column, r.width)
	matrix := newGatherer()
	for i := range r.gathered {
		c := column{columnType: r.typeOf(i), numbers: matrix}
		if r.isTable {
			c.numbers = newGatherer()
			if !c.hasNumbers {
				c.words = &data.Words{}
			}
		}
		c.isPlain = c.words == nil && c.unit == unit{}
		r.gathered[i] = c
	}
	for _, name := range r.options.Text {
		i := slices.Index(r.names, name)
		if i < 0 {
			return fmt.Errorf("text: %w", unknownColumn(name, r.names))
		}
		r.gathered[i] = column{columnType: columnType{isText: true}, words: &data.Words{}}
	}
	for i, c := range r.gathered {
		r.records.columns[i] = c.columnType
	}
	if r.options.Where != "" {
		r.filter, err = newFilter(r.options.Where, r.names, r.gathered)
		if err != nil {
			return fmt.Errorf("where: %w", err)
		}
	}
	return nil
}

// usedCells counts the record's cells up to the last that is not empty.
func (r *reader) usedCells() int {
	used, count, walk := 0, 0, r.records.cells()
	for cell, ok := walk.next(); ok; cell, ok = walk.next() {
		count++
		if len(cell) > 0 {
			used = count
		}
	}
	return used
}

// readNames gives each column a name of its own: c0, c1 where it has none, and x, x_2 for repeats.
func (r *reader) readNames() []string {
	names, repeats, walk := make([]string, r.width), map[string]int{}, r.records.cells()
	for i := range names {
		var base string
		if i >= r.unnamed {
			cell, _ := walk.next()
			base, _ = withoutFormula(string(cell))
		}
		if r.header == nil || base == "" || base == uncalculated {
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

func (r *reader) readRow() error {
	r.seen, r.gapLine = r.seen+1, r.records.firstGap
	if r.filter != nil {
		if keep, err := r.keeps(); !keep {
			return err
		}
	}
	walk, fast := r.records.cells(), r.format.decimal != byte(r.format.separator) && len(r.format.missingMarks) == 0
	for i := range r.gathered {
		c := &r.gathered[i]
		if fast && c.isPlain {
			// Most cells are plain numbers, whose end the parser finds without a search for the separator.
			n, length := readPlain(walk.rest, r.format.decimal)
			isExact := n.kind == realCell || length < exactDigits
			if length > 0 && isExact && !slices.Contains(r.format.missingNumbers, n.real) && walk.skipCell(length) {
				c.numbers.add(n)
				continue
			}
		}
		cell, ok := walk.next()
		if !ok && i < r.width-r.optional {
			return r.widthError(i)
		}
		if err := r.addCell(i, cell); err != nil {
			return err
		}
		fast = fast && r.format.decimal != byte(r.format.separator)
	}
	r.rows++
	// Single precision is the least that the numbers will take.
	if need := int64(r.rows*r.width*ir.F32.Size()) + r.textBytes; need > int64(r.options.Limit) && r.options.Limit > 0 {
		return fmt.Errorf("line %d: %w; rows= or where= reads a part", r.records.line, r.options.Limit.Check(float64(need)))
	}
	return r.checkRowEnd(walk)
}

func (r *reader) addCell(index int, cell []byte) error {
	c := &r.gathered[index]
	n := number{}
	if c.numbers != nil {
		n = r.number(c, cell)
	}
	isID := c.numbers != nil && !c.hasFractions && (c.numbers.wouldRound(n) || n.kind == textCell && isCode(view(cell)) && !c.numbers.fractions)
	switch {
	case view(cell) == uncalculated:
		return r.spoil(index, r.cellError(index, cell, formulaCell))
	case isID && r.isTable:
		if c.words == nil {
			c.words = c.numbers.asWords()
			r.textBytes += c.words.Bytes()
		}
		c.numbers, c.isPlain, c.notNumbers = nil, false, r.cellError(index, cell, idCell)
	case isID && n.kind == idCell:
		return r.cellError(index, cell, idCell)
	case c.numbers == nil:
	case n.kind != textCell && n.kind != ambiguousCell:
		c.numbers.add(n)
		if c.words != nil && !c.isText && n.kind.isNumber() {
			c.words, c.isPlain = nil, true
		}
	case !r.isTable || n.kind == ambiguousCell && !c.isText:
		return r.cellError(index, cell, n.kind)
	default:
		c.numbers, c.isPlain, c.notNumbers = nil, false, r.cellError(index, cell, n.kind)
	}
	if c.words != nil {
		r.textBytes -= c.words.Bytes()
		c.words.Add(textOf(cell))
		r.textBytes += c.words.Bytes()
	}
	return nil
}

// spoil makes a column of a table unreadable, even as text. The other columns still load.
func (r *reader) spoil(index int, cause error) error {
	c := &r.gathered[index]
	if !r.isTable {
		return cause
	}
	if c.numbers != nil || c.words != nil {
		c.numbers, c.words, c.isPlain, c.notNumbers = nil, nil, false, cause
	}
	return nil
}

func (r *reader) number(c *column, cell []byte) number {
	if c.unit != (unit{}) {
		return r.format.readIn(c.unit, cell)
	}
	if c.isText { // its spellings get no note
		defer func(met spellings) { r.format.met = met }(r.format.met)
	}
	return r.format.read(cell)
}

// textOf takes off what only keeps a spreadsheet from reading a cell as a number or a formula.
func textOf(cell []byte) []byte {
	if inside, found := withoutFormula(view(cell)); found {
		return []byte(inside)
	}
	if bytes.HasPrefix(cell, []byte(textMark)) && cellNeedsMark(view(cell)) {
		return cell[len(textMark):]
	}
	return cell
}

func (r *reader) checkRowEnd(walk cells) error {
	for cell, ok := walk.next(); ok; cell, ok = walk.next() {
		if len(cell) > 0 {
			return r.widthError(r.usedCells())
		}
	}
	return nil
}

// keeps hands the filter the cells that it uses, and asks it.
func (r *reader) keeps() (bool, error) {
	walk := r.records.cells()
	for i := range r.width {
		cell, ok := walk.next()
		switch {
		case !ok && i < r.width-r.optional:
			return false, r.widthError(i)
		case !r.filter.uses[i]:
		case r.filter.isText[i]:
			r.filter.row[r.names[i]] = string(textOf(cell))
		default:
			n := r.number(&r.gathered[i], cell)
			if n.kind == textCell || n.kind == ambiguousCell || n.kind == complexCell || n.kind == formulaCell {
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
