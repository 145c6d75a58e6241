package tabular

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
)

const (
	// BufferBytes makes system calls rare and still fits the cache.
	BufferBytes = 256 << 10
	// searchWindow bounds the search for one kind of line end in a file that uses the other.
	searchWindow = 512
)

// separator is the byte between cells, or one of the two values below.
type separator byte

const (
	blanks      separator = ' '  // any run of spaces and tabs
	noSeparator separator = '\n' // each line is one cell
)

// pads reports whether b is space around a cell.
func (s separator) pads(b byte) bool { return b == ' ' || b == '\t' && s != '\t' }

func (s separator) splits(b byte) bool { return b == byte(s) || s == blanks && b == '\t' }

// records splits text into records: lines, except that a quoted cell may hold line ends.
// It passes over comments and rows with nothing in them. Unlike encoding/csv it takes runs of blanks,
// spaces around quotes and lone carriage returns, and it allocates nothing per row.
type records struct {
	scanner   *bufio.Scanner
	format    numberFormat
	columns   []columnType // once they are known
	named     int          // until then, the columns that the last line of words may name
	consumed  int          // bytes, up to the end of text's line
	isSheet   bool         // each record counts as one line
	skip      int          // lines at the top that are not looked at
	text      []byte
	line      int // where text starts, from 1
	nextLine  int
	spanned   int  // line ends inside text
	apart     bool // an empty row stands between text and the record before
	oneColumn bool
	firstGap  int    // the first empty line that could also be a row of missing cells
	onComment func() // if set, is called with each comment and skipped line in text
}

func newRecords(reader io.Reader, format numberFormat, options Options) *records {
	r := &records{scanner: bufio.NewScanner(fullReader{reader}), format: format, skip: options.skipped(), isSheet: options.isSheet, nextLine: 1}
	r.scanner.Buffer(make([]byte, BufferBytes), int(cmp.Or(options.Limit, math.MaxInt)))
	r.scanner.Split(r.split)
	return r
}

// fullReader fills the buffer on each read, or a long line would be searched again after every small one.
type fullReader struct{ reader io.Reader }

func (f fullReader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = f.reader.Read(p[n:])
		n += more
	}
	return n, err
}

func (r *records) next() bool {
	for r.apart = false; r.scanner.Scan(); {
		r.text, r.line = r.scanner.Bytes(), r.nextLine
		r.nextLine += 1 + r.spanned
		switch {
		case r.line <= r.skip || isComment(r.text, r.format.separator):
			if r.onComment != nil {
				r.onComment()
			}
		case !r.isEmpty(r.text):
			if bytes.IndexByte(r.text, '#') > 0 || r.format.separator == blanks && bytes.IndexByte(r.text, '%') > 0 {
				r.text = r.withoutTrailingComment()
			}
			return true
		default:
			r.apart = true
			if r.firstGap == 0 && (r.oneColumn || r.format.separator != blanks && bytes.IndexByte(r.text, byte(r.format.separator)) >= 0) {
				r.firstGap = r.line
			}
		}
	}
	return false
}

func (r *records) err() error {
	if errors.Is(r.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the memory limit", r.nextLine)
	}
	return r.scanner.Err()
}

func (r *records) cells() cells { return cells{rest: r.text, separator: r.format.separator} }

func (r *records) isEmpty(line []byte) bool {
	const endOfFileMark = 0x1a // DOS programs end a file with it
	for _, b := range line {
		if b != ' ' && b != '\t' && b != byte(r.format.separator) && b != endOfFileMark {
			return false
		}
	}
	return true
}

func (r *records) split(text []byte, atEOF bool) (advance int, record []byte, err error) {
	if len(text) == 0 {
		return 0, nil, nil
	}
	end := lineEnd(text)
	r.spanned = 0
	if line := text[:end]; bytes.IndexByte(line, '"') >= 0 && (r.nextLine > r.skip || r.isSheet) && !isComment(line, r.format.separator) {
		var closed bool
		end, closed = r.quotedEnd(text)
		if !closed && atEOF {
			return 0, nil, fmt.Errorf("line %d: a quote opens and is not closed at the end of a cell: %s", r.nextLine, data.Quote(string(line)))
		}
		if !r.isSheet {
			r.spanned = bytes.Count(text[:end], []byte("\n"))
		}
	}
	switch rest := text[end:]; {
	case len(rest) < len("\r\r\n") && !atEOF: // a line feed may yet follow a carriage return
		return 0, nil, nil
	case len(rest) == 0 || rest[0] == '\n':
		advance = min(end+1, len(text))
	case bytes.HasPrefix(rest, []byte("\r\n")):
		advance = end + 2
	case bytes.HasPrefix(rest, []byte("\r\r\n")): // as Python's csv module writes on Windows, by default
		advance = end + 3
	default:
		advance = end + 1
	}
	r.consumed += advance
	return advance, text[:end], nil
}

func lineEnd(text []byte) int {
	for start := 0; start < len(text); start += searchWindow {
		window := text[start:min(len(text), start+searchWindow)]
		feed := bytes.IndexByte(window, '\n')
		if feed >= 0 {
			window = window[:feed]
		}
		if carriage := bytes.IndexByte(window, '\r'); carriage >= 0 {
			return start + carriage
		}
		if feed >= 0 {
			return start + feed
		}
	}
	return len(text)
}

// quotedEnd finds the first line end outside quotes. A quote counts only at the start of a cell.
func (r *records) quotedEnd(text []byte) (end int, closed bool) {
	atCellStart := true
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\n' || b == '\r':
			return i, true
		case b == '"' && atCellStart:
			length := quotedLength(text[i:])
			if length < 0 {
				return len(text), false
			}
			cell := text[i : i+length]
			i += length - 1
			// Two stray quotes must not swallow the rows between them.
			if i+1 < len(text) && lineEnd(cell) < length && !r.endsCell(text[i+1]) {
				return len(text), false
			}
			atCellStart = false
		case r.format.separator.splits(b):
			atCellStart = true
		case !r.format.separator.pads(b):
			atCellStart = false
		}
	}
	return len(text), true
}

func (r *records) endsCell(b byte) bool {
	return b == '\n' || b == '\r' || r.format.separator.splits(b) || r.format.separator.pads(b)
}

// quotedLength is the length of the quoted string that starts text, or -1 if it is not closed.
func quotedLength(text []byte) int {
	for end := 1; ; end++ {
		next := bytes.IndexByte(text[end:], '"')
		if next < 0 {
			return -1
		}
		end += next + 1
		if end == len(text) || text[end] != '"' {
			return end
		}
	}
}

// cells walks over one record. A cell is valid until the next record is read.
type cells struct {
	rest      []byte
	separator separator
	done      bool
}

// next gives a cell without its quotes and the space around it.
func (c *cells) next() (cell []byte, ok bool) {
	text := c.rest
	for len(text) > 0 && c.separator.pads(text[0]) {
		text = text[1:]
	}
	if c.done || len(text) == 0 && c.separator == blanks {
		return nil, false
	}
	quoted := 0
	if len(text) > 0 && text[0] == '"' {
		quoted = max(0, quotedLength(text))
	}
	end := quoted
	if c.separator == blanks {
		for end < len(text) && text[end] != ' ' && text[end] != '\t' {
			end++
		}
	} else if next := bytes.IndexByte(text[end:], byte(c.separator)); next >= 0 {
		end += next
	} else {
		end = len(text)
	}
	c.rest, c.done = text[min(end+1, len(text)):], end == len(text)
	cell = trimSpace(text[:end])
	if quoted > 0 && len(cell) == quoted {
		cell = trimSpace(cell[1 : quoted-1])
		if bytes.IndexByte(cell, '"') >= 0 {
			cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
		}
	}
	return cell, true
}

// count uses up the cells that are left.
func (c *cells) count() (n int) {
	for _, ok := c.next(); ok; _, ok = c.next() {
		n++
	}
	return n
}

// skipCell passes over the next cell if that ends after length bytes.
func (c *cells) skipCell(length int) bool {
	switch {
	case length == len(c.rest):
		c.rest, c.done = nil, true
	case c.separator.splits(c.rest[length]):
		c.rest = c.rest[length+1:]
	default:
		return false
	}
	return true
}

func trimSpace(cell []byte) []byte {
	if n := len(cell); n > 0 && cell[0] > ' ' && cell[0] < 0x80 && cell[n-1] > ' ' && cell[n-1] < 0x80 {
		return cell
	}
	return bytes.TrimSpace(cell)
}

func parseSeparator(text string) (separator, error) {
	switch {
	case text == `\t` || text == "tab":
		return '\t', nil
	case len(text) != 1 || strings.ContainsAny(text, "\"\r\n.+-eE0123456789"):
		return 0, errors.New(`sep must be one character, such as ",", ";", "\t" or " ", found ` + data.Quote(text))
	}
	return separator(text[0]), nil
}
