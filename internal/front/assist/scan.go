package assist

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/lang"
)

// This file cuts text into tokens. The parser's lexer stops at the first fault, and this takes any text.

const tripleQuote = `"""`

type tokenKind uint8

const (
	symbolToken tokenKind = iota // an operator, a bracket, a reserved word, or "\n" for any line end
	nameToken
	numberToken
	stringToken     // with its quotes; of an f-string, the part after its last hole
	openStringToken // one that lacks its closing quote, or the part of an f-string before a hole
	holeStartToken  // the { in an f-string
	holeEndToken    // has no text: the } belongs to the part of the string that follows
)

type token struct {
	text   string
	offset int
	kind   tokenKind
	level  *level // the innermost that is open after it
}

func (t token) end() int { return t.offset + len(t.text) }

func (t token) isString() bool { return t.kind == stringToken || t.kind == openStringToken }

// endsOperand reports whether a binary operator could follow the token.
func (t token) endsOperand() bool {
	return t.kind == nameToken || t.kind == numberToken || t.isString() || t.text == ")" || t.text == "]" || t.text == "true" || t.text == "false"
}

// hole is the code in the braces of an f-string.
type hole struct {
	quote    string // of the f-string
	brackets int    // that are open in the hole
}

type scanner struct {
	text   string
	offset int
	tokens []token
	holes  []hole // that are open
}

// scan leaves out spaces and comments.
func scan(text string) []token {
	s := &scanner{text: text, tokens: make([]token, 0, len(text)/3)}
	for s.offset < len(text) {
		s.next()
	}
	return s.tokens
}

func (s *scanner) take(kind tokenKind, size int) {
	s.tokens = append(s.tokens, token{text: s.text[s.offset : s.offset+size], offset: s.offset, kind: kind})
	s.offset += size
}

func (s *scanner) next() {
	rest := s.text[s.offset:]
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case s.endsHole(first):
		quote := s.holes[len(s.holes)-1].quote
		s.holes = s.holes[:len(s.holes)-1]
		s.take(holeEndToken, 0)
		s.takeString("f", quote, 0)
	case first == '\n', first == '\r' && !strings.HasPrefix(rest, "\r\n"):
		s.take(symbolToken, 1)
		s.tokens[len(s.tokens)-1].text = "\n"
	case unicode.IsSpace(first), first == '\uFEFF':
		s.offset += size
	case first == '#', strings.HasPrefix(rest, "//") && (len(s.tokens) == 0 || !s.tokens[len(s.tokens)-1].endsOperand()):
		s.offset += len(lang.FirstLine(rest))
	case lang.OpeningQuote(rest) != "":
		s.takeString("", lang.OpeningQuote(rest), len(lang.OpeningQuote(rest)))
	case (first == 'r' || first == 'f') && lang.OpeningQuote(rest[1:]) != "":
		s.takeString(rest[:1], lang.OpeningQuote(rest[1:]), 1+len(lang.OpeningQuote(rest[1:])))
	case isNameRune(first):
		s.takeWord(rest[:lang.WordLength(rest)])
	default:
		s.takeSymbol(rest, size)
	}
}

func (s *scanner) endsHole(next rune) bool {
	if len(s.holes) == 0 {
		return false
	}
	h := s.holes[len(s.holes)-1]
	return next == '}' || next == ':' && h.brackets <= 0 || (next == '\n' || next == '\r') && h.quote != tripleQuote
}

func (s *scanner) takeWord(word string) {
	switch {
	case '0' <= word[0] && word[0] <= '9':
		s.take(numberToken, len(word))
	case lang.IsReserved(word):
		s.take(symbolToken, len(word))
	default:
		s.take(nameToken, len(word))
	}
}

func (s *scanner) takeSymbol(rest string, size int) {
	switch {
	case strings.HasPrefix(rest, "..."):
		size = 3
	case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest[1:], "=") && strings.Contains("=!<>+-*/", rest[:1]):
		size = 2
	case len(s.holes) == 0:
	case rest[0] == '(' || rest[0] == '[':
		s.holes[len(s.holes)-1].brackets++
	case rest[0] == ')' || rest[0] == ']':
		s.holes[len(s.holes)-1].brackets--
	}
	s.take(symbolToken, size)
}

// takeString reads a string, or an f-string as far as its next hole. Its first size bytes are known to belong to it.
func (s *scanner) takeString(prefix, quote string, size int) {
	for {
		switch rest := s.text[s.offset+size:]; {
		case rest == "", quote != tripleQuote && (rest[0] == '\n' || rest[0] == '\r'):
			s.take(openStringToken, size)
			return
		case strings.HasPrefix(rest, quote):
			s.take(stringToken, size+len(quote))
			return
		case prefix == "f" && strings.HasPrefix(rest, "{{"):
			size += 2
		case prefix == "f" && rest[0] == '{':
			s.take(openStringToken, size)
			s.take(holeStartToken, 1)
			s.holes = append(s.holes, hole{quote: quote})
			return
		case prefix != "r" && quote != tripleQuote && (strings.HasPrefix(rest, `\\`) || rest[0] == '\\' && lang.OpeningQuote(rest[1:]) != ""):
			size += 2
		default:
			size++
		}
	}
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// LastName gives the letters, digits and underscores that a text ends with.
func LastName(text string) string { return text[len(strings.TrimRightFunc(text, isNameRune)):] }
