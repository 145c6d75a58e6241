package tabular

import (
	"archive/zip"
	"bufio"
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
	"strings"
	"time"

	"github.com/clrepl/clrepl/internal/formats/data"
)

// Sheet chooses a worksheet by its name or, if that is empty, by its number from 0.
type Sheet struct {
	Name   string
	Number int
}

// workbook is what the cells of an .xlsx file refer to.
type workbook struct {
	archive *zip.Reader
	limit   data.Limit
	strings []string
	isDate  []bool // by style
	epoch   time.Time
	isStale bool // its writer asks for every formula to be calculated when it is opened
}

// richText is a string, whole or in runs of one font. Its phonetic hints are left out.
type richText struct {
	Whole string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string { return t.Whole + strings.Join(t.Runs, "") }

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
	cells, err := w.readSheet(ctx, entry)
	if err != nil {
		return nil, err
	}
	options.Separator, options.Decimal, options.Encoding, options.isSheet = ",", ".", "utf-8", true
	contents, err := Read(bufio.NewReader(cells.asCSV()), options)
	if err != nil {
		return nil, err
	}
	if note != "" {
		contents.Notef("%s", note)
	}
	if hidden := cells.hidden(); hidden != "" {
		contents.Notef("the sheet hides %s, which load reads too", hidden)
	}
	return contents, nil
}

// eachElement decodes each XML element of that name in an entry.
func eachElement[T richText | sheetList | relationship | styleSheet](ctx context.Context, w *workbook, entry, name string, visit func(*T)) error {
	return w.walk(ctx, entry, func(decoder *xml.Decoder, start *xml.StartElement) error {
		if start.Name.Local != name {
			return nil
		}
		element := new(T)
		if err := decoder.DecodeElement(element, start); err != nil {
			return damagedIn(entry, err)
		}
		visit(element)
		return nil
	})
}

func damagedIn(entry string, err error) error {
	return fmt.Errorf("the spreadsheet is damaged, in %s: %w", data.Quote(entry), err)
}

// walk visits the start of each XML element in an entry, or in none if the name of the entry is empty.
func (w *workbook) walk(ctx context.Context, entry string, visit func(*xml.Decoder, *xml.StartElement) error) error {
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
		token, err = decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if start, ok := token.(xml.StartElement); ok {
			if err := visit(decoder, &start); err != nil {
				return err
			}
		}
	}
	return cmp.Or(ctx.Err(), damagedIn(entry, err))
}

type sheetList struct {
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		OnLoad bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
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
		eachElement(ctx, w, WorkbookEntry, "workbook", func(found *sheetList) { list = *found }),
		eachElement(ctx, w, "xl/_rels/workbook.xml.rels", "Relationship", func(r *relationship) {
			target, fromRoot := strings.CutPrefix(r.Target, "/")
			if !fromRoot {
				target = path.Join("xl", target)
			}
			byID[r.ID], byType[path.Base(r.Type)] = target, target
		}),
		eachElement(ctx, w, byType["styles"], "styleSheet", func(styles *styleSheet) { w.isDate = styles.dates() }),
		eachElement(ctx, w, byType["sharedStrings"], "si", func(text *richText) { w.strings = append(w.strings, text.String()) }))
	if err != nil {
		return "", "", err
	}
	w.isStale = list.Calculation.OnLoad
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
