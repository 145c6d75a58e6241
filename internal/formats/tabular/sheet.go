package tabular

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// The size of a worksheet.
const mostRows, mostColumns = 1 << 20, 1 << 14

// uncalculated stands in a sheet's CSV for a formula that has no value. No XML text holds this code.
const uncalculated = "\x1e"

// sheetPart is a row, a span of columns or a merged range.
type sheetPart struct {
	Number int         `xml:"r,attr"`
	Cells  []sheetCell `xml:"c"`
	Hidden bool        `xml:"hidden,attr"`
	First  int         `xml:"min,attr"`
	Last   int         `xml:"max,attr"`
	Range  string      `xml:"ref,attr"`
}

type sheetCell struct {
	Place   string    `xml:"r,attr"`
	Type    string    `xml:"t,attr"`
	Style   int       `xml:"s,attr"`
	Formula *struct{} `xml:"f"`
	Value   *string   `xml:"v"`
	Inline  richText  `xml:"is"`
}

// place counts from 0.
type place struct{ row, column int }

// sheet is the cells of a worksheet, each written as in a CSV file.
type sheet struct {
	*workbook
	rows          [][]string
	left, right   int // the columns in use
	bytes         int
	mergedCells   int
	zeroFormulas  []place
	isCalculated  bool // some formula has a value other than 0
	hiddenRows    []int
	hiddenColumns []sheetPart
}

func (w *workbook) readSheet(ctx context.Context, entry string) (*sheet, error) {
	s := &sheet{workbook: w, left: mostColumns}
	err := w.walk(ctx, entry, func(decoder *xml.Decoder, start *xml.StartElement) error {
		name := start.Name.Local
		if name != "row" && name != "col" && name != "mergeCell" {
			return nil
		}
		var part sheetPart
		if err := decoder.DecodeElement(&part, start); err != nil {
			return damagedIn(entry, err)
		}
		switch {
		case name == "row":
			return s.addRow(part)
		case name == "mergeCell": // these come after the rows
			return s.merge(part.Range)
		case part.Hidden:
			s.hiddenColumns = append(s.hiddenColumns, part)
		}
		return nil
	})
	return s, err
}

func (s *sheet) addRow(row sheetPart) error {
	number := cmp.Or(row.Number, len(s.rows)+1)
	if number <= len(s.rows) || number > mostRows {
		return fmt.Errorf("the spreadsheet is damaged: row %d comes after row %d", number, len(s.rows))
	}
	s.rows = append(s.rows, make([][]string, number-len(s.rows))...)
	column := -1
	for _, cell := range row.Cells {
		text, err := s.cellText(cell)
		column = max(placeOf(cell.Place).column, column+1)
		if err != nil || column >= mostColumns {
			return fmt.Errorf("the spreadsheet is damaged at the cell %s", data.Quote(cell.Place))
		}
		if cell.Formula != nil && *cmp.Or(cell.Value, new("")) == "0" {
			s.zeroFormulas = append(s.zeroFormulas, place{number - 1, column})
		} else if cell.Formula != nil && text != uncalculated {
			s.isCalculated = true
		}
		s.set(place{number - 1, column}, text)
	}
	if row.Hidden && len(s.rows[number-1]) > 0 {
		s.hiddenRows = append(s.hiddenRows, number)
	}
	return s.checkSize()
}

func (s *sheet) checkSize() error {
	return s.limit.Check(float64(s.bytes) + float64(len(s.rows))*float64(s.right*ir.F64.Size()))
}

func (s *sheet) set(at place, text string) {
	if text == "" {
		return
	}
	row := s.rows[at.row]
	row = append(row, make([]string, max(0, at.column+1-len(row)))...)
	row[at.column], s.rows[at.row] = text, row
	s.left, s.right, s.bytes = min(s.left, at.column), max(s.right, at.column+1), s.bytes+len(text)
}

// merge gives the value of a merged range to each of its cells. A title, which has its row to itself, stays one cell wide,
// and a row with no cell of its own, such as the lower half of a tall header, stays empty.
func (s *sheet) merge(corners string) error {
	start, end, _ := strings.Cut(corners, ":")
	first, last := placeOf(start), placeOf(cmp.Or(end, start))
	if first.row < 0 || first.column < 0 || first.row >= len(s.rows) || first.column >= len(s.rows[first.row]) {
		return nil
	}
	top := s.rows[first.row]
	last = place{min(last.row, len(s.rows)-1), min(last.column, s.right-1)}
	if len(top) == first.column+1 && strings.Join(top[:first.column], "") == "" {
		last.column = first.column
	}
	s.mergedCells += max(0, last.row-first.row+1) * max(0, last.column-first.column+1)
	if s.mergedCells > len(s.rows)*s.right {
		return errors.New("the spreadsheet is damaged: its merged cells overlap")
	}
	for row := first.row; row <= last.row; row++ {
		for column := first.column; column <= last.column && len(s.rows[row]) > 0; column++ {
			s.set(place{row, column}, top[first.column])
		}
	}
	return s.checkSize()
}

// placeOf gives row 6 and column 27 for AB7, and -1 for a part that is missing.
func placeOf(name string) place {
	letters := strings.TrimRight(name, digitSet)
	row, _ := strconv.Atoi(name[len(letters):])
	column := 0
	for _, letter := range letters {
		column = min(26*column+int(letter-'A')+1, mostColumns+1)
	}
	return place{row - 1, column - 1}
}

func columnName(column int) string {
	if column < 26 {
		return string(rune('A' + column))
	}
	return columnName(column/26-1) + columnName(column%26)
}

func (w *workbook) cellText(cell sheetCell) (string, error) {
	value := *cmp.Or(cell.Value, new("")) + cell.Inline.String()
	switch {
	case value == "" && cell.Formula != nil && (cell.Type != "str" || cell.Value == nil): // a formula may give empty text
		return uncalculated, nil
	case value == "":
		return "", nil
	case cell.Type == "s":
		i, err := strconv.Atoi(value)
		if err != nil || i < 0 || i >= len(w.strings) {
			return "", strconv.ErrRange
		}
		value = w.strings[i]
		if value == "" {
			return "", nil
		}
	case cell.Type == "b":
		return map[bool]string{true: "TRUE", false: "FALSE"}[value != "0"], nil
	case cell.Type == "n" || cell.Type == "":
		days, err := strconv.ParseFloat(value, 64)
		if err == nil && cell.Style >= 0 && cell.Style < len(w.isDate) && w.isDate[cell.Style] && days >= 0 && days < 3e6 {
			value = w.dateText(days)
		}
		return value, err
	}
	value = unescaped(value)
	if looksLikeCode(value) {
		value = textMark + value
	}
	return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`, nil
}

// looksLikeCode tells text that a number would spoil, such as 00123, +4930123 or 12E3, from a number that is merely stored as text.
func looksLikeCode(text string) bool {
	rest := strings.TrimLeft(text, digitSet)
	hasZeros := len(text) > 1 && text[0] == '0' && isDigit(text[1])
	isPhone := len(text) > 7 && text[0] == '+' && strings.Trim(text[1:], digitSet) == ""
	hasLetter := rest != text && len(rest) > 1 && strings.Trim(rest, digitSet) == "E"
	return (hasZeros || isPhone || hasLetter || rest == "" && len(text) >= exactDigits) && cellNeedsMark(text)
}

// unescaped replaces the like of _x000D_, which is how a sheet writes the codes that XML cannot hold.
func unescaped(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	const escapeLength = len("_x000D_")
	written := utf16.Encode([]rune(text))
	var units []uint16
	for i := 0; i < len(written); i++ {
		unit := written[i]
		if unit == '_' && i+escapeLength <= len(written) && written[i+1] == 'x' && written[i+escapeLength-1] == '_' {
			if code, err := strconv.ParseUint(string(utf16.Decode(written[i+2:i+escapeLength-1])), 16, 16); err == nil {
				unit, i = uint16(code), i+escapeLength-1
			}
		}
		units = append(units, unit)
	}
	return string(utf16.Decode(units))
}

// asCSV keeps each row on the line of its number, and leaves out the empty columns at the left.
func (s *sheet) asCSV() io.Reader {
	if s.isStale && !s.isCalculated { // some libraries store 0 as the value of every formula
		for _, at := range s.zeroFormulas {
			s.set(at, uncalculated)
		}
	}
	var text bytes.Buffer
	for _, cells := range s.rows {
		if len(cells) > 0 {
			text.WriteString(strings.Join(cells[s.left:], ",") + strings.Repeat(",", s.right-len(cells)))
		}
		text.WriteByte('\n')
	}
	return &text
}

// hidden names the hidden rows and columns that hold cells, or gives "".
func (s *sheet) hidden() string {
	var rows, columns, parts []string
	for _, number := range s.hiddenRows {
		rows = append(rows, strconv.Itoa(number))
	}
	for column := s.left; column < s.right; column++ {
		isHidden := slices.ContainsFunc(s.hiddenColumns, func(span sheetPart) bool { return span.First <= column+1 && column < span.Last })
		if isHidden && slices.ContainsFunc(s.rows, func(cells []string) bool { return column < len(cells) && cells[column] != "" }) {
			columns = append(columns, columnName(column))
		}
	}
	const listed = 5
	for i, names := range [][]string{rows, columns} {
		switch kind := []string{"row", "column"}[i]; {
		case len(names) == 1:
			parts = append(parts, kind+" "+names[0])
		case len(names) > listed:
			parts = append(parts, fmt.Sprintf("%d %ss (%s, ...)", len(names), kind, strings.Join(names[:listed], ", ")))
		case len(names) > 1:
			parts = append(parts, kind+"s "+strings.Join(names, ", "))
		}
	}
	return strings.Join(parts, " and ")
}
