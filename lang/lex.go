package lang

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

type tokenKind uint8

const (
	endToken tokenKind = iota
	newlineToken
	numberToken
	stringToken
	templateToken // the start of an f-string, whose text is its opening quote; the parser reads the rest
	nameToken
	symbolToken // an operator, a bracket or a reserved word
	badToken    // text that is none of these; see parser.next
)

type token struct {
	kind        tokenKind
	offset      int
	text        string // as written; for a string, its value
	spaceBefore bool
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// endsOperand reports whether a binary operator could follow the token.
func (t token) endsOperand() bool {
	switch t.kind {
	case numberToken, stringToken, templateToken, nameToken:
		return true
	}
	return t.is(")") || t.is("]") || t.is("true") || t.is("false")
}

func (t token) String() string {
	switch t.kind {
	case endToken:
		return "the end of the input"
	case newlineToken:
		return "the end of the line"
	case stringToken, templateToken:
		return "a string"
	}
	return fmt.Sprintf("'%.40s'", t.text)
}

// lexer cuts a Source into tokens, one at a time. It reports a fault by panicking with an *Error.
type lexer struct {
	source   *Source
	offset   int // of the first byte after token
	brackets int // open ( and [, inside which a newline is only space
	token    token
	passed   *[]Token // if not nil, gets each token that the lexer leaves
}

func (l *lexer) fail(offset int, format string, args ...any) {
	panic(&Error{Position: Position{l.source, offset}, Message: fmt.Sprintf(format, args...)})
}

func (l *lexer) rest() string { return l.source.Text[l.offset:] }

// next moves on by one token, and gives the one it leaves.
func (l *lexer) next() token {
	left, end := l.token, l.offset
	if l.passed != nil {
		l.record()
	}
	l.skipSpace()
	start := l.offset
	kind, text := l.scan()
	l.token = token{kind: kind, offset: start, text: text, spaceBefore: start > end}
	return left
}

func (l *lexer) skipSpace() {
	for rest := l.rest(); rest != ""; rest = l.rest() {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case startsWithLineEnd(rest) && l.brackets == 0:
			return
		case unicode.IsSpace(r):
			l.offset += size
		case r == '#', strings.HasPrefix(rest, "//") && !l.token.endsOperand():
			l.offset += len(FirstLine(rest))
		default:
			return
		}
	}
}

func (l *lexer) take(size int) string {
	l.offset += size
	return l.source.Text[l.offset-size : l.offset]
}

func (l *lexer) scan() (tokenKind, string) {
	rest := l.rest()
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return endToken, ""
	case startsWithLineEnd(rest):
		return newlineToken, l.take(1)
	case digitAt(rest, 0), first == '.' && digitAt(rest, 1):
		return numberToken, l.scanNumber()
	case OpeningQuote(rest) != "":
		return stringToken, l.scanString(false)
	case first == 'r' && OpeningQuote(rest[1:]) != "":
		l.offset++
		return stringToken, l.scanString(true)
	case first == 'f' && OpeningQuote(rest[1:]) != "":
		l.offset++
		return templateToken, l.take(len(OpeningQuote(rest[1:])))
	case first == '_', unicode.IsLetter(first):
		word := l.take(WordLength(rest))
		if IsReserved(word) {
			return symbolToken, word
		}
		return nameToken, word
	}
	return symbolToken, l.scanSymbol()
}

// IsReserved reports whether a word cannot be a name.
func IsReserved(word string) bool {
	switch word {
	case "and", "or", "not", "true", "false", "if", "else", "while", "for", "in", "break", "continue", "fn", "return":
		return true
	}
	return false
}

func digitAt(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

// WordLength counts the bytes of the letters, digits and underscores that a text starts with.
func WordLength(text string) int {
	for i, r := range text {
		if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return i
		}
	}
	return len(text)
}

// digitsEnd skips digits from i on, with single underscores between them.
func digitsEnd(text string, i int) int {
	for digitAt(text, i) {
		i++
		if strings.HasPrefix(text[i:], "_") && digitAt(text, i+1) {
			i++
		}
	}
	return i
}

// exponentEnd skips an exponent at i, if there is one.
func exponentEnd(text string, i int) int {
	if i+1 >= len(text) || text[i] != 'e' && text[i] != 'E' {
		return i
	}
	digits := i + 1
	if text[digits] == '+' || text[digits] == '-' {
		digits++
	}
	if !digitAt(text, digits) {
		return i
	}
	return digitsEnd(text, digits)
}

// hasBase reports whether a number is written in hexadecimal or binary.
func hasBase(text string) bool {
	return len(text) > 1 && text[0] == '0' && strings.ContainsRune("xXbB", rune(text[1]))
}

// number = digits ["." [digits]] [exponent] ["i" | "j"] | "." digits [exponent] ["i" | "j"] | ("0x" | "0b") digits
func (l *lexer) scanNumber() string {
	rest := l.rest()
	if hasBase(rest) {
		return l.take(WordLength(rest))
	}
	end := digitsEnd(rest, 0)
	if strings.HasPrefix(rest[end:], ".") && !strings.HasPrefix(rest[end:], "...") {
		// In 2.scale(3) the point starts a method.
		if digitAt(rest, end+1) || exponentEnd(rest, end+1) > end+1 || WordLength(rest[end+1:]) == 0 {
			end = digitsEnd(rest, end+1)
		}
	}
	end = exponentEnd(rest, end)
	switch suffix := rest[end : end+WordLength(rest[end:])]; suffix {
	case "":
	case "i", "j":
		end++
	default:
		l.fail(l.offset, "%.40s is not a number; numbers look like 2.5e-3 or 1_000, and a product needs *", rest[:end+len(suffix)])
	}
	return l.take(end)
}

// bitsValue refuses a pattern of bits that a number would round, since it would be another pattern.
func (l *lexer) bitsValue(t token) float64 {
	n, err := strconv.ParseInt(t.text, 0, 64)
	switch x := float64(n); {
	case errors.Is(err, strconv.ErrSyntax):
		l.fail(t.offset, "%.40s is not a number; hexadecimal looks like 0xFF, and binary like 0b101", t.text)
	case err != nil || x >= 1<<63 || int64(x) != n:
		l.fail(t.offset, "%.70s has more bits than a number holds; join its halves in an i64 array, with shift_left and bit_or", t.text)
	}
	return float64(n)
}

func (l *lexer) numberValue(t token) float64 {
	if hasBase(t.text) {
		return l.bitsValue(t)
	}
	value, err := strconv.ParseFloat(strings.TrimRight(t.text, "ij"), 64)
	if errors.Is(err, strconv.ErrRange) {
		l.fail(t.offset, "%.40s is too large for a number, which ends near 1.8e308; infinity is inf", t.text)
	}
	return value
}

func (l *lexer) scanSymbol() string {
	rest := l.rest()
	if strings.HasPrefix(rest, "...") {
		return l.take(3)
	}
	switch pair := rest[:min(2, len(rest))]; pair {
	case "==", "!=", "<=", ">=", "&&", "||", "**", "+=", "-=", "*=", "/=":
		return l.take(2)
	case "//":
		l.fail(l.offset, "there is no // operator; write floor(a / b) to divide, idiv(a, b) for integers, or # to start a comment here")
	}
	switch rest[0] {
	case '(', '[':
		l.brackets++
	case ')', ']':
		l.brackets = max(l.brackets-1, 0)
	case '+', '-', '*', '/', '%', '@', '^', '<', '>', '=', '!', '&', '|', '{', '}', ',', ';', ':', '.':
	default:
		r, _ := utf8.DecodeRuneInString(rest)
		l.fail(l.offset, "unexpected character %q", r)
	}
	return l.take(1)
}
