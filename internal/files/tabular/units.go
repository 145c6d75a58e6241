package tabular

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unit is what stands around each number of a column: a currency, a percent sign or a unit of measure.
type unit struct{ before, after string }

func (u unit) String() string { return strings.TrimSpace(u.before + " " + u.after) }

func (u unit) isCurrency() bool { return isCurrency(cmp.Or(u.before, u.after)) }

func isCurrency(text string) bool {
	const codes = "USD EUR GBP JPY CHF CAD AUD NZD CNY INR BRL MXN SEK NOK DKK PLN CZK RUB ZAR KRW kr kr. Fr. Rs Rs. zł Kč"
	return isAmong(text, codes) || utf8.RuneCountInString(text) <= 4 && strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
}

func isAmong(word, words string) bool {
	if word == "" || !strings.Contains(words, word) { // which is quick, and mostly enough
		return false
	}
	return slices.Contains(strings.Fields(words), word)
}

// isKnownUnit tells a unit from a name or a label. It need not know them all.
func isKnownUnit(text string) bool {
	const (
		symbols  = "m g s A K mol Hz N Pa J W V F Ω ohm Ohm T L l eV bar rad B b Wh Ah S M cd lx"
		prefixes = "T G M k h d c m u µ μ n p f Ki Mi Gi"
		words    = "C h hr min sec seconds hours minutes days weeks months years yr deg degree degc degf celsius kelvin meter metre gram kilogram volt amp " +
			"in inch ft feet mi mile lb oz mph kph knot psi atm torr rpm bpm ppm ppb db dbm au a.u. counts cps percent pct px kcal cal unitless none"
	)
	if isBracketed(text) || isCurrency(text) || strings.HasSuffix(text, "%") || strings.ContainsAny(text, "‰°℃^²³") || isAmong(text, symbols) {
		return true
	}
	if top, _, found := strings.Cut(text, "/"); found {
		return top == "" || top == "1" || isKnownUnit(top)
	}
	for length := 1; length <= 2 && length < len(text); length++ {
		if isAmong(text[length:], symbols) && isAmong(text[:length], prefixes) {
			return true
		}
	}
	lower := strings.ToLower(text)
	return isAmong(text, words) || isAmong(lower, words) || isAmong(strings.TrimSuffix(lower, "s"), words)
}

func isBracketed(text string) bool {
	return len(text) >= 2 && isAmong(text[:1]+text[len(text)-1:], "() [] {}")
}

// unitOf finds what stands around the number in a cell such as -$1,200.50, 12% or 3.5 kg.
func unitOf(cell string) (u unit, found bool) {
	cell, _ = withoutNegation(cell)
	start := strings.IndexAny(cell, digitSet)
	const longestCurrency = len("-(US$ -.")
	if start < 0 || start > longestCurrency {
		return u, false
	}
	u.before = strings.Trim(cell[:start], signSet+"(.,"+spaceSet)
	rest := strings.TrimLeft(cell[start:], digitSet+".,'’"+spaceSet)
	if len(rest) > 1 && rest[0]|0x20 == 'e' && strings.ContainsAny(rest[1:2], digitSet+"+-") {
		rest = strings.TrimLeft(rest[2:], digitSet+spaceSet)
	}
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(cell, rest))
	u.after = strings.TrimPrefix(rest, ")")
	switch initial, _ := utf8.DecodeRuneInString(u.after); {
	case u.before != "":
		return u, u.after == "" && isCurrency(u.before)
	case u.after == "" || strings.ContainsAny(u.after, spaceSet) || isBracketed(u.after) || initial == '/':
		return u, false
	case unicode.IsSpace(last) && unicode.IsLetter(initial):
		const clockAndCalendar = "am pm jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august september october november december"
		return u, !isAmong(strings.ToLower(u.after), clockAndCalendar) && !IsMissing(u.after) && !strings.ContainsAny(u.after[len(u.after)-1:], "0456789")
	}
	// One capital on a number is more often a label, as in 3A, or a multiplier, as in 5K and 2M.
	return u, isKnownUnit(u.after) && (len(u.after) > 1 || !unicode.IsUpper(rune(u.after[0])) || isAmong(u.after, "V W"))
}

const signSet, spaceSet = "+-\u2212", " \u00a0\u202f\u2009"

// readIn reads a cell of a column that has a unit. Only zero, or money, may leave it out.
func (f *numberFormat) readIn(u unit, cell []byte) number {
	if slices.Contains(f.missingMarks, view(cell)) {
		return f.read(cell)
	}
	bare := u.takenFrom(view(cell))
	n := f.read([]byte(bare))
	if len(bare) == len(cell) && n.kind.isNumber() && n.real != 0 && !u.isCurrency() {
		return number{}
	}
	return n
}

// takenFrom gives the cell without the unit, and keeps its sign or brackets.
func (u unit) takenFrom(cell string) string {
	if before, after, found := strings.Cut(cell, u.before); found && u.before != "" {
		return before + strings.TrimLeft(after, spaceSet)
	}
	inside := strings.TrimRight(cell, ")-")
	if bare, found := strings.CutSuffix(inside, u.after); found && u.after != "" {
		return strings.TrimRight(bare, spaceSet) + cell[len(inside):]
	}
	return cell
}

// findUnits marks as numbers the cells of each column in which most have one unit.
func (s *sample) findUnits(format numberFormat) {
	for _, row := range s.rows {
		for column := len(s.units); column < len(row.cells); column++ {
			u, top := s.commonUnit(column)
			// A whole line is more likely a number and a word, each in its own column.
			if s.units = append(s.units, unit{}); u != (unit{}) && (s.separator != noSeparator || top <= 1) {
				s.setUnit(column, u, s.rows[top:], format)
			}
		}
	}
}

// commonUnit counts from the bottom up to each header, so that settings above it have no say. It gives the first row that it counted.
func (s *sample) commonUnit(column int) (common unit, top int) {
	var last unit
	with, without, best := 0, 0, 0
	for i := len(s.rows) - 1; i >= -1; i-- {
		kind, u, found := textCell, unit{}, false
		if i >= 0 && column >= len(s.rows[i].cells) {
			continue
		}
		if i >= 0 {
			if kind = s.rows[i].kinds[column]; kind == textCell {
				u, found = unitOf(view(s.rows[i].cells[column]))
			}
		}
		switch {
		case found:
			with, last = with+1, u
		case kind.isNumber():
			without++
		case kind == textCell:
			lead := with - without
			if last.isCurrency() && i >= 0 { // accounts often show it in their first row alone
				lead = with
			}
			if lead > best {
				common, top, best = last, i+1, lead
			}
			with = max(with-1, 0)
		}
	}
	return common, top
}

// setUnit leaves a column as text if it has several units.
func (s *sample) setUnit(column int, u unit, rows []sampleRow, format numberFormat) {
	kinds := make([]cellKind, len(rows))
	for i, row := range rows {
		if column < len(row.cells) {
			format.decimal = 0
			kinds[i] = format.readIn(u, row.cells[column]).kind
			if _, another := unitOf(view(row.cells[column])); another && kinds[i] == textCell {
				return
			}
		}
	}
	for i, row := range rows {
		if column < len(row.cells) && row.kinds[column] == textCell && kinds[i].isNumber() {
			row.kinds[column] = kinds[i]
			row.cells[column] = []byte(u.takenFrom(view(row.cells[column])))
		}
	}
	s.units[column] = u
}
