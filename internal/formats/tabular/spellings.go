package tabular

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// spellings is a set of the unusual ways to write a cell.
type spellings uint8

const (
	spreadsheetErrors spellings = 1 << iota
	accountants
	formulas
	fullWidth
)

// notes says what was done about each.
func (s spellings) notes() (notes []string) {
	for i, note := range []string{
		"read errors such as #DIV/0! as missing", "read numbers such as (3.5) or 3.5- as negative",
		`took the ="" off numbers, whose leading zeros text= keeps`, "read full-width digits",
	} {
		if s&(1<<i) != 0 {
			notes = append(notes, note)
		}
	}
	return notes
}

// isSpreadsheetError knows #DIV/0!, #NAME? and their kin in other languages, and LibreOffice's Err:502.
func isSpreadsheetError(cell string) bool {
	if code, found := strings.CutPrefix(cell, "Err:"); found {
		return len(code) == 3 && strings.Trim(code, digitSet) == ""
	}
	return len(cell) > 3 && len(cell) < 16 && cell[0] == '#' && strings.ContainsAny(cell[len(cell)-1:], "!?") &&
		!strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLower(r) || r == ' ' })
}

const digitSet = "0123456789"

func isDigit(b byte) bool { return b-'0' <= 9 }

// fromFortran rewrites what follows a number's whole digits, for 1.5D+03, and for 0.25-100, where the exponent has crowded out its letter.
func fromFortran(digits, rest string) string {
	exponent := strings.TrimLeft(strings.TrimPrefix(rest, "."), digitSet)
	fraction := rest[:len(rest)-len(exponent)]
	switch {
	case len(exponent) < 2:
	case exponent[0]|0x20 == 'd' && (fraction != "" || !isDigit(exponent[1])):
		return fraction + "e" + exponent[1:]
	case len(digits) <= 1 && len(fraction) > 1 && len(exponent) == 4 && strings.ContainsAny(exponent[:1], "+-") && strings.ContainsAny(exponent[1:2], "123"):
		return fraction + "e" + exponent
	}
	return rest
}

// withoutFormula opens ="00123", which exports write so that a spreadsheet keeps the zeros.
func withoutFormula(cell string) (inside string, found bool) {
	if len(cell) >= 3 && strings.HasPrefix(cell, `="`) && strings.IndexByte(cell[2:], '"') == len(cell)-3 {
		return cell[2 : len(cell)-1], true
	}
	return cell, false
}

// isCode knows digits that are marked as text, such as '007.
func isCode(cell string) bool {
	return strings.HasPrefix(cell, textMark) && startsAsNumber([]byte(cell)) && cellNeedsMark(cell)
}

// withoutNegation takes off the brackets of (3.5), or the sign of 3.5-.
func withoutNegation(cell string) (inside string, found bool) {
	if len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' {
		return cell[1 : len(cell)-1], true
	}
	return strings.CutSuffix(cell, "-")
}

func (f *numberFormat) readUnusual(cell string) number {
	var met spellings
	if inside, found := withoutFormula(cell); found {
		cell, met = inside, formulas
		if cell == "" {
			return f.read(nil)
		}
	}
	if first, _ := utf8.DecodeRuneInString(cell); width.LookupRune(first).Kind() == width.EastAsianFullwidth {
		cell, met = width.Fold.String(cell), met|fullWidth
	}
	inside, negated := withoutNegation(cell)
	if negated && inside != "" && !strings.ContainsAny(inside[:1], "+-") {
		cell, met = "-"+inside, met|accountants
	}
	if met == 0 {
		return number{}
	}
	n := f.readUsual([]byte(cell))
	if n.kind != textCell {
		f.met |= met
	}
	return n
}

// ReadNumber reads one number as a cell of a file, with any currency or unit. decimal is '.' or ','. A missing one is NaN.
func ReadNumber(text string, decimal byte) (z complex128, ok bool) {
	format, cell := numberFormat{decimal: decimal}, trimSpace([]byte(text))
	n := format.read(cell)
	if unit, found := unitOf(view(cell)); n.kind == textCell && found {
		n = format.readIn(unit, cell)
	}
	return complex(n.real, n.imag), n.kind != textCell
}

// IsMissing reports whether a cell is empty, or one of the usual marks for no value.
func IsMissing(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || isMissingMark([]byte(text)) || isSpreadsheetError(text)
}
