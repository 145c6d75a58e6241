package tabular

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clrepl/clrepl/internal/files/data"
	"github.com/clrepl/clrepl/internal/ir"
)

// Sheet chooses a worksheet by its name or, if that is empty, by its number from 0.
type Sheet struct {
	Name   string
	Number int
}

// The size of a worksheet.
const mostRows, mostColumns = 1 << 20, 1 << 14

// workbook is what the cells of an .xlsx file refer to.
type workbook struct {
	archive *zip.Reader
	limit   data.Limit
	strings []string
	isDate  []bool // by style
	epoch   time.Time
}

// richText is a string, whole or in runs of one font. Its phonetic hints are left out.
type richText struct {
	Whole string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string { return t.Whole + strings.Join(t.Runs, "") }

type sheetRow struct {
	Number int `xml:"r,attr"`
	Cells  []struct {
		Place  string   `xml:"r,attr"`
		Type   string   `xml:"t,attr"`
		Style  int      `xml:"s,attr"`
		Value  string   `xml:"v"`
		Inline richText `xml:"is"`
	} `xml:"c"`
}

// WorkbookEntry is in every .xlsx archive.
const WorkbookEntry = "xl/workbook.xml"

// ReadWorkbook reads a worksheet as Read would its CSV. Without a sheet it takes the first that is not hidden.
func ReadWorkbook(ctx context.Context, archive *zip.Reader, sheet *Sheet, options Options) (*data.Contents, error) {
	if options.Separator+options.Decimal+options.Encoding != "" {
		return nil, errors.New("this is a spreadsheet, and sep, decimal and encoding are for text")
	}
	w := &workbook{archive: archive, limit: options.Limit, epoch: time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)}
	entry, note, err := w.open(ctx, sheet)
	if err != nil {
		return nil, err
	}
	text, err := w.asCSV(ctx, entry)
	if err != nil {
		return nil, err
	}
	options.Separator, options.Decimal, options.Encoding = ",", ".", "utf-8"
	contents, err := Read(bufio.NewReader(text), options)
	if err == nil && note != "" {
		contents.Notef("%s", note)
	}
	return contents, err
}

// eachElement decodes each XML element of that name in an entry, or in none if the name of the entry is empty.
func eachElement[T sheetRow | richText | sheetList | relationship | styleSheet](ctx context.Context, w *workbook, entry, name string, visit func(*T) error) error {
	if entry == "" {
		return nil
	}
	i := slices.IndexFunc(w.archive.File, func(file *zip.File) bool { return strings.EqualFold(file.Name, entry) })
	if i < 0 {
		return fmt.Errorf("the spreadsheet is damaged: it lacks %s", data.Quote(entry))
	}
	if err := w.limit.Check(float64(w.archive.File[i].UncompressedSize64)); err != nil {
		return err
	}
	stream, err := w.archive.File[i].Open()
	for decoder := xml.NewDecoder(stream); err == nil && ctx.Err() == nil; {
		var token xml.Token
		if token, err = decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
			element := new(T)
			if err = decoder.DecodeElement(element, &start); err == nil {
				if err := visit(element); err != nil {
					return err
				}
			}
		}
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("the spreadsheet is damaged, in %s: %w", data.Quote(entry), err))
}

type sheetList struct {
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// open reads the strings and styles, and gives the entry of the sheet.
func (w *workbook) open(ctx context.Context, sheet *Sheet) (entry, note string, err error) {
	byID, byType := map[string]string{}, map[string]string{}
	var list sheetList
	err = cmp.Or(
		eachElement(ctx, w, WorkbookEntry, "workbook", func(found *sheetList) error { list = *found; return nil }),
		eachElement(ctx, w, "xl/_rels/workbook.xml.rels", "Relationship", func(r *relationship) error {
			target, fromRoot := strings.CutPrefix(r.Target, "/")
			if !fromRoot {
				target = path.Join("xl", target)
			}
			byID[r.ID], byType[path.Base(r.Type)] = target, target
			return nil
		}),
		eachElement(ctx, w, byType["styles"], "styleSheet", func(styles *styleSheet) error { w.isDate = styles.dates(); return nil }),
		eachElement(ctx, w, byType["sharedStrings"], "si", func(text *richText) error { w.strings = append(w.strings, text.String()); return nil }))
	if err != nil {
		return "", "", err
	}
	if list.Properties.From1904 {
		w.epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	var names []string
	chosen := -1
	for i, each := range list.Sheets {
		names = append(names, each.Name)
		if chosen < 0 && (sheet == nil && !strings.HasSuffix(each.State, "idden") || sheet != nil && (sheet.Name == each.Name || sheet.Name == "" && sheet.Number == i)) {
			chosen = i
		}
	}
	if chosen < 0 || byID[list.Sheets[chosen].ID] == "" {
		return "", "", fmt.Errorf("there is no such sheet; sheet= takes a number from 0, or one of %s", quoteAll(names))
	}
	if sheet == nil && len(names) > 1 {
		note = fmt.Sprintf("read the sheet %s; sheet= chooses among %s", data.Quote(names[chosen]), quoteAll(names))
	}
	return byID[list.Sheets[chosen].ID], note, nil
}

type styleSheet struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// dates marks the styles that show a number as a date or a time of day.
func (s *styleSheet) dates() (isDate []bool) {
	literal, own := regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]]*\]`), map[int]bool{}
	for _, format := range s.Formats {
		isDuration := strings.HasPrefix(strings.ToLower(format.Code), "[h")
		own[format.ID] = !isDuration && strings.ContainsAny(literal.ReplaceAllString(format.Code, ""), "dmyhsDMYHS")
	}
	for _, style := range s.Styles {
		id := style.Format
		date, isOwn := own[id]
		// The standard numbers its built-in formats; those from 27 and 50 are East Asian dates.
		isDate = append(isDate, date || !isOwn && (14 <= id && id <= 22 || 27 <= id && id <= 36 || 50 <= id && id <= 58))
	}
	return isDate
}

// asCSV keeps each row on the line of its number, and leaves out the empty columns at the left.
func (w *workbook) asCSV(ctx context.Context, entry string) (io.Reader, error) {
	var rows [][]string
	left, right, size := mostColumns, 0, 0
	err := eachElement(ctx, w, entry, "row", func(row *sheetRow) error {
		number := cmp.Or(row.Number, len(rows)+1)
		if number <= len(rows) || number > mostRows {
			return fmt.Errorf("the spreadsheet is damaged: row %d comes after row %d", number, len(rows))
		}
		var cells []string
		column := -1
		for _, cell := range row.Cells {
			text, err := w.cellText(cell.Type, cell.Style, cell.Value+cell.Inline.String())
			if column = max(columnOf(cell.Place), column+1); err != nil || column >= mostColumns {
				return fmt.Errorf("the spreadsheet is damaged at the cell %s", data.Quote(cell.Place))
			}
			if text != "" {
				cells = append(append(cells, make([]string, column-len(cells))...), text)
				left, right, size = min(left, column), max(right, column+1), size+len(text)
			}
		}
		rows = append(append(rows, make([][]string, number-1-len(rows))...), cells)
		return w.limit.Check(float64(size) + float64(len(rows))*float64(right*ir.F64.Size()))
	})
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	for _, cells := range rows {
		if len(cells) > 0 {
			text.WriteString(strings.Join(cells[left:], ",") + strings.Repeat(",", right-len(cells)))
		}
		text.WriteByte('\n')
	}
	return &text, nil
}

// columnOf gives 27 for AB7, and -1 for no letters.
func columnOf(place string) int {
	column := 0
	for _, letter := range strings.TrimRight(place, digitSet) {
		column = min(26*column+int(letter-'A')+1, mostColumns+1)
	}
	return column - 1
}

func (w *workbook) cellText(kind string, style int, value string) (string, error) {
	switch {
	case value == "":
		return "", nil
	case kind == "s":
		i, err := strconv.Atoi(value)
		if err != nil || i < 0 || i >= len(w.strings) {
			return "", strconv.ErrRange
		}
		if value = w.strings[i]; value == "" {
			return "", nil
		}
	case kind == "b":
		return map[bool]string{true: "TRUE", false: "FALSE"}[value != "0"], nil
	case kind == "n" || kind == "":
		days, err := strconv.ParseFloat(value, 64)
		if err == nil && style >= 0 && style < len(w.isDate) && w.isDate[style] && days >= 0 && days < 3e6 {
			value = w.dateText(days)
		}
		return value, err
	}
	return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`, nil
}

func (w *workbook) dateText(days float64) string {
	whole, fraction := math.Modf(days)
	if whole < 61 && w.epoch.Year() < 1900 { // spreadsheets count a 29 February 1900 that never was
		whole++
	}
	moment := w.epoch.AddDate(0, 0, int(whole)).Add(time.Duration(fraction * float64(24*time.Hour))).Round(time.Millisecond)
	switch {
	case days < 1:
		return moment.Format("15:04:05.999")
	case fraction == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format("2006-01-02 15:04:05.999")
}
