package tabular

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// A line that starts with "# " or "##" is a comment, and records passes over it. A line that starts with # and no space,
// or with another language's mark, is marked: it is a comment unless it is a row of a table whose first column is text.

// isComment knows the lines that no table has as a row.
func isComment(text []byte, sep separator) bool {
	for len(text) > 0 && sep.pads(text[0]) {
		text = text[1:]
	}
	if len(text) == 0 || text[0] != '#' {
		return false
	}
	rest := bytes.TrimLeft(text, "#")
	return len(rest) == 0 || sep.pads(rest[0]) || !sep.splits(rest[0]) && text[1] == '#'
}

// mark gives the sign that may make a comment of the line, or 0.
func (l *line) mark(sep separator) byte {
	text := bytes.TrimLeft(l.text, " ")
	if len(l.kinds) == 0 || l.kinds[0] != textCell {
		return 0
	}
	switch name := bytes.TrimLeft(l.cells[0], "#"); {
	case text[0] == '#': // a column may be called #, and #NV is #N/A in another language
		isCapitals := !bytes.ContainsFunc(name, func(r rune) bool { return !unicode.IsUpper(r) && r != '/' })
		isMissing := string(name) == "NV" || bytes.Contains(name, []byte("/"))
		isCell := l.used > 1 && isCapitals && (isMissing || sep != blanks && (l.numbers == 0 || len(name) == 0))
		if !isCell {
			return '#'
		}
	case strings.IndexByte("%@!;", text[0]) >= 0, bytes.HasPrefix(text, []byte("//")):
		return text[0]
	}
	return 0
}

// isSpaced reports whether a marked line has space after its mark.
func (l *line) isSpaced() bool {
	words := bytes.Fields(l.text)
	return len(words) > 0 && len(bytes.Trim(words[0], "#%@!;/")) == 0
}

// isNumberOrColour knows text such as #12 and #ff0000.
func isNumberOrColour(cell []byte) bool {
	digits, found := strings.CutPrefix(view(cell), "#")
	if !found || digits == "" || strings.Trim(digits, digitSet+"abcdefABCDEF") != "" {
		return false
	}
	return strings.Trim(digits, digitSet) == "" || len(digits) == 6 || len(digits) == 8 || len(digits) == 3 && strings.ContainsAny(digits, digitSet)
}

// withoutTrailingComment cuts a record at a mark that follows a number and a space or a separator. Text may hold any mark,
// and a cell such as #tag is taken for text if the header has a name for it.
func (r *records) withoutTrailingComment() []byte {
	text, format, columns := r.text, r.format, r.columns
	walk, afterNumber := cells{rest: text, separator: format.separator}, false
	for column := 0; ; column++ {
		start := len(text) - len(walk.rest)
		isQuoted := bytes.HasPrefix(bytes.TrimLeft(walk.rest, " \t"), []byte(`"`))
		cell, ok := walk.next()
		if !ok {
			return text
		}
		isText := isQuoted || column < len(columns) && !columns[column].hasNumbers
		isBeyond := columns != nil && column >= len(columns)
		before, after, hasMark := bytes.Cut(cell, []byte("#"))
		isSpaced := hasMark && len(before) > 0 && (before[len(before)-1] <= ' ' || bytes.HasPrefix(after, []byte(" ")))
		switch {
		case format.separator == blanks && column > 1 && !isQuoted && view(cell) == "#" && len(walk.rest) > 0:
			return text[:start-1]
		case isText, column < r.named && len(before) == 0 && len(after) > 0, column+1 < r.named && format.separator != blanks:
		case column > 0 && (isBeyond || afterNumber) && startsComment(cell, walk.rest, format.separator, isBeyond):
			return text[:start-1]
		case isSpaced && isValue(format.kindOf(trimSpace(before))):
			return text[:start+bytes.IndexByte(text[start:], '#')]
		}
		afterNumber = columns == nil && isValue(format.kindOf(cell))
	}
}

func isValue(kind cellKind) bool { return kind.isNumber() || kind == missingCell }

// startsComment judges a cell that comes after a row's numbers. Until the table's width is known, #N/A and the % of "12 %" are cells.
func startsComment(cell, rest []byte, sep separator, isBeyond bool) bool {
	switch {
	case len(cell) == 0:
		return false
	case cell[0] == '#':
		return isBeyond || len(cell) == 1 || cell[1] == ' ' || sep == blanks && !isNumberOrColour(cell) && bytes.ContainsFunc(cell, unicode.IsLower)
	}
	first := bytes.TrimLeft(slices.Concat(cell[1:], rest), " \t")
	return sep == blanks && cell[0] == '%' && (isBeyond || len(first) > 0 && unicode.IsLetter(rune(first[0])))
}

// commentKey gives the word that a comment starts with, such as "title" for "##TITLE= dark".
func commentKey(text []byte) string {
	rest := bytes.TrimLeft(text, "#%@!;/$ \t")
	return strings.ToLower(string(rest[:len(rest)-len(bytes.TrimLeftFunc(rest, unicode.IsLetter))]))
}

// headings tells, by the comments between rows, where a file of several blocks starts its next one: they repeat the comments above the table.
type headings struct {
	above    map[string]bool
	repeated map[string]bool // since the last row
	hasEnd   bool            // one of them says that the table ends
	line     int             // of the first of those
	text     string
}

func (h *headings) add(number int, text []byte, isAbove bool) {
	switch key := commentKey(text); {
	case key == "":
	case isAbove:
		h.above[key] = true
	case key == "end":
		h.hasEnd = true
	case h.above[key]:
		if len(h.repeated) == 0 {
			h.line, h.text = number, string(text)
		}
		h.repeated[key] = true
	}
}

// startsTable wants two repeated words, or one and a break, since remarks may start alike by chance.
func (h *headings) startsTable(apart bool) bool {
	return len(h.repeated) > 1 || len(h.repeated) == 1 && (apart || h.hasEnd)
}
