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

func isMoney(cell string) bool {
	u, found := unitOf(cell)
	return found && u.isCurrency()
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
	if start < 0 || start > longestCurrency || strings.HasPrefix(cell, textMark) {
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
	if u == (unit{}) || slices.Contains(f.missingMarks, view(cell)) {
		return f.read(cell)
	}
	bare := u.takenFrom(view(cell))
	n := f.read([]byte(bare))
	if len(bare) == len(cell) && n.kind.isNumber() && n.kind != formulaCell && n.real != 0 && !u.isCurrency() {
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
