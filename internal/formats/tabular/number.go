package tabular

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// maxExactWhole is where float64 stops holding every whole number.
const maxExactWhole = 1 << 53

// exactDigits is the length of maxExactWhole. A shorter whole number is below it.
const exactDigits = 16

type cellKind uint8

const (
	textCell      cellKind = iota
	emptyCell              // loads as nan
	missingCell            // a mark such as NA; loads as nan
	ambiguousCell          // such as 1,234, while the decimal mark is not known
	wholeCell              // digits alone, within the range of i64
	realCell
	complexCell
	roundCell   // digits alone, beyond i64, that f64 gives back
	idCell      // digits alone, more than i64 or f64 holds
	formulaCell // a sheet's formula that has no value
	measureCell // a number with a unit; only kindOf gives it
)

func (k cellKind) isNumber() bool { return k >= ambiguousCell }

// number is what a cell holds. For a wholeCell, whole is exact where real may not be.
type number struct {
	kind       cellKind
	real, imag float64
	whole      int64
}

// numberFormat is how one file writes its numbers.
type numberFormat struct {
	decimal        byte // '.', ',' or 0 while no cell has shown which
	separator      separator
	missingMarks   []string
	missingNumbers []float64
	met            spellings // the unusual ones that read has taken
}

// read parses a cell. The first that only one decimal mark explains settles that mark.
func (f *numberFormat) read(cell []byte) number {
	if len(cell) == 0 {
		return number{kind: emptyCell, real: math.NaN()}
	}
	missing := number{kind: missingCell, real: math.NaN()}
	if slices.Contains(f.missingMarks, view(cell)) {
		return missing
	}
	n, length := readPlain(cell, f.decimal)
	switch {
	case length == len(cell):
	case isMissingMark(cell):
		return missing
	case view(cell) == uncalculated:
		return number{kind: formulaCell, real: math.NaN()}
	case isSpreadsheetError(view(cell)):
		f.met |= spreadsheetErrors
		return missing
	default:
		n = f.readUsual(cell)
		if n.kind == textCell {
			n = f.readUnusual(view(cell))
		}
	}
	if (n.kind == wholeCell || n.kind == realCell || n.kind == roundCell) && slices.Contains(f.missingNumbers, n.real) {
		return missing
	}
	return n
}

// kindOf judges a cell alone, whatever decimal mark and unit its column has.
func (f numberFormat) kindOf(cell []byte) cellKind {
	f.decimal = 0
	if n, length := readPlain(cell, '.'); length == len(cell) && length > 0 && len(f.missingMarks)+len(f.missingNumbers) == 0 { // nearly always
		return n.kind
	}
	kind := f.read(cell).kind
	if kind != textCell {
		return kind
	}
	u, found := unitOf(view(cell))
	isRemark := cell[0] == '(' && !isKnownUnit(u.String()) // such as (2 rows)
	if found && !isRemark && f.readIn(u, cell).kind.isNumber() {
		return measureCell
	}
	return textCell
}

func (f *numberFormat) readUsual(cell []byte) number {
	if f.decimal != 0 {
		return f.readWith(cell, f.decimal)
	}
	point, comma := f.readWith(cell, '.'), f.readWith(cell, ',')
	switch {
	case !bytes.ContainsAny(cell, ".,") || point.kind == textCell && comma.kind == textCell:
		return point
	case point.kind == textCell:
		f.decimal = ','
		return comma
	case comma.kind == textCell || f.trustsPoint(cell):
		f.decimal = '.'
		return point
	}
	return number{kind: ambiguousCell}
}

// trustsPoint reports whether a cell like 1.234 may be taken at face value when nothing speaks against it.
// Semicolons do: they are the separator of the countries where it means 1234.
func (f *numberFormat) trustsPoint(cell []byte) bool {
	return f.separator != ';' && bytes.IndexByte(cell, ',') < 0
}

// view is a cell as a string, with no copy. It must not outlive the record.
func view(cell []byte) string { return unsafe.String(unsafe.SliceData(cell), len(cell)) }

func isMissingMark(cell []byte) bool {
	text := view(cell)
	return len(text) <= 4 && slices.ContainsFunc([]string{"NA", "N/A", "#N/A", "NaN", "-NaN", "null"},
		func(mark string) bool { return strings.EqualFold(text, mark) })
}

func isInfinity(text string) bool {
	return strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity")
}

// readPlain is the fast path. It reads the number that starts text, if that is a sign, digits,
// one decimal mark and an exponent, and gives its length, or 0.
func readPlain(text []byte, decimal byte) (n number, length int) {
	const maxDigits = 18 // they fit an int64
	end := 0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		end++
	}
	var significand int64
	start, scale, kind := end, 1.0, wholeCell
	for ; end < len(text) && text[end]-'0' <= 9; end++ {
		significand = significand*10 + int64(text[end]-'0')
	}
	if end+1 < len(text) && text[end] == decimal && decimal != 0 && text[end+1]-'0' <= 9 {
		point := end
		start, kind = start+1, realCell
		for end++; end < len(text) && text[end]-'0' <= 9; end++ {
			significand = significand*10 + int64(text[end]-'0')
		}
		scale = math.Pow10(end - point - 1)
	}
	digits := end - start
	exact := digits <= maxDigits && (kind == wholeCell || significand <= maxExactWhole)
	if end+1 < len(text) && text[end]|0x20 == 'e' {
		for end += 2; end < len(text) && text[end]-'0' <= 9; {
			end++
		}
		exact, kind = false, realCell
	}
	switch {
	case digits == 0 || !exact && (kind == wholeCell || decimal != '.'):
		return n, 0
	case !exact:
		if n, ok := readFloat(view(text[:end])); ok {
			return n, end
		}
		return n, 0
	}
	// Both operands are exact, so the quotient is correctly rounded.
	if text[0] == '-' {
		return number{kind: kind, real: -float64(significand) / scale, whole: -significand}, end
	}
	return number{kind: kind, real: float64(significand) / scale, whole: significand}, end
}

func readFloat(text string) (n number, ok bool) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.IndexByte(text, '_') >= 0 {
		return n, false
	}
	return number{kind: realCell, real: x}, true
}

// readWith reads any spelling of a number that has the given decimal mark.
func (f *numberFormat) readWith(cell []byte, decimal byte) number {
	text := view(cell)
	sign := ""
	for _, prefix := range []string{"-", "+", "\u2212"} {
		if rest, found := strings.CutPrefix(text, prefix); found {
			text = rest
			if prefix != "+" {
				sign = "-"
			}
			break
		}
	}
	if text == "" || strings.ContainsAny(text, "xX_") { // strconv would take hexadecimal
		return number{}
	}
	if last := text[len(text)-1]; decimal == '.' && (last == 'i' || last == 'j' || last == ')') {
		return readComplex(sign + text)
	}
	if text[0]-'0' > 9 && text[0] != decimal && !isInfinity(text) {
		return number{}
	}
	digits, rest := f.joinThousands(text, decimal)
	if decimal == ',' {
		if strings.Contains(rest, ".") || rest == "," {
			return number{}
		}
		rest = strings.Replace(rest, ",", ".", 1)
	}
	rest = fromFortran(digits, rest)
	text = sign + digits + rest
	n, _ := readFloat(text)
	if rest == "" {
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			n.kind, n.whole = wholeCell, whole
		} else if digits != "" && strconv.FormatFloat(math.Abs(n.real), 'f', -1, 64) != strings.TrimLeft(digits, "0") {
			n.kind = idCell
		} else if digits != "" {
			n.kind = roundCell
		}
	}
	return n
}

// joinThousands splits text after its whole part, from which it takes the marks between groups of three digits.
func (f *numberFormat) joinThousands(text string, decimal byte) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	digits = text[:len(text)-len(rest)]
	if digits == "" || len(digits) > 3 || digits[0] == '0' {
		return digits, rest
	}
	for _, mark := range []string{",", ".", " ", "'", "\u2019", "\u00a0", "\u202f", "\u2009"} {
		if mark[0] == decimal || mark == " " && f.separator == ',' || !strings.HasPrefix(rest, mark) {
			continue
		}
		for {
			group, found := strings.CutPrefix(rest, mark)
			after := strings.TrimLeft(group, "0123456789")
			if !found || len(group)-len(after) != 3 {
				break
			}
			digits, rest = digits+group[:3], after
		}
		if strings.ContainsAny(rest, "eED") { // 1,234e5 has a decimal comma
			return "", text
		}
		break
	}
	return digits, rest
}

// readComplex takes 1+2i, and NumPy's (1+2j). Both parts must be there, as 2i alone is more often a label.
func readComplex(text string) number {
	if strings.HasPrefix(text, "(") {
		text = strings.TrimSuffix(text[1:], ")")
	}
	parts := strings.TrimSuffix(strings.TrimSuffix(text, "j"), "i")
	for i := len(parts) - 1; i > 0 && len(parts) < len(text); i-- {
		if (parts[i] == '+' || parts[i] == '-') && parts[i-1]|0x20 != 'e' {
			re, realOK := readFloat(parts[:i])
			im, imagOK := readFloat(strings.TrimPrefix(parts[i:], "+"))
			if realOK && imagOK {
				return number{kind: complexCell, real: re.real, imag: im.real}
			}
			break
		}
	}
	return number{}
}

// readsWith reports whether a cell is no text under that decimal mark.
func (f numberFormat) readsWith(cell []byte, decimal byte) bool {
	f.decimal = decimal
	return f.read(cell).kind != textCell
}
