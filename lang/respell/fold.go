package respell

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/lang"
)

// Folding hides each string, and all that stands in each pair of brackets, behind one character,
// so that a pattern sees one level of the line at a time.

// place is where in a line some text stands.
type place uint8

const (
	inStatements place = 1 << iota
	inParentheses
	inArray
	inSubscripts
	anywhere = inStatements | inParentheses | inArray | inSubscripts
)

// pattern compiles a regular expression in which some words in capitals stand for parts of a folded line.
func pattern(text string) *regexp.Regexp {
	for _, word := range [][2]string{
		{"START", `(^\s*|[;}]\s*)`},
		{"PRODUCT", `(?:-?VALUE(?:\s*(?:\*\*|[*/%@^])\s*VALUE)*)`},
		{"SUM", `(?:-?VALUE(?:\s*(?:\*\*|[-+*/^])\s*-?VALUE)*)`},
		{"POWER", `(?:-?VALUE(?:\s*(?:\*\*|\^)\s*VALUE)?)`},
		{"VALUE", `(?:(?:NUMBER|NAME|STRING|PARENS|BRACKETS)(?:PARENS|BRACKETS|\.NAME)*)`},
		{"NUMBER", `(?:(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?[ij]?)`},
		{"NAME", `(?:[LETTERS_][LETTERS\d_]*)`},
		{"LETTERS", `A-Za-z\x{C0}-\x{1FFF}`}, // far quicker to compile than all of Unicode's
		{"STRING", `[\x{E000}-\x{EFFF}]`},
		{"PARENS", `(?:\(INSIDE\))`}, {"BRACKETS", `(?:\[INSIDE\])`}, {"BRACES", `(?:\{INSIDE\})`},
		{"INSIDE", `[\x{F0000}-\x{F0FFF}]`},
	} {
		text = strings.ReplaceAll(text, word[0], word[1])
	}
	return regexp.MustCompile(text)
}

// placeAfter says what stands in the bracket that some folded text ends with.
func placeAfter(text string) place {
	switch {
	case strings.HasSuffix(text, "{"):
		return inStatements
	case strings.HasSuffix(text, "("):
		return inParentheses
	case endsWithValue(strings.TrimSuffix(text, "[")):
		return inSubscripts
	}
	return inArray
}

func endsWithValue(text string) bool {
	return len(strings.TrimRightFunc(text, func(c rune) bool {
		return unicode.In(c, unicode.Letter, unicode.Digit, unicode.Co) || strings.ContainsRune("_)]'", c)
	})) < len(text)
}

// fold hides strings and the insides of brackets, and drops a comment. A bracket without a partner stays as it is.
func (r *respeller) fold(text string) string {
	var folded string
	var open []int
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '#':
			return strings.TrimSpace(folded)
		case c == '%' && len(open) == 0 && startsComment(folded, text[i:]):
			return folded + commentMark + r.hide(firstString, strings.TrimLeft(text[i:], "%"))
		case c == '"', c == '\'' && !isTranspose(folded):
			size := stringLength(text[i:])
			prefix := folded[len(strings.TrimRightFunc(folded, unicode.IsLetter)):]
			if prefix != "f" && prefix != "r" {
				prefix = ""
			}
			folded = strings.TrimSuffix(folded, prefix) + r.hide(firstString, prefix+text[i:i+size])
			i += size - 1
		case strings.IndexByte("([{", c) >= 0:
			folded += string(c)
			open = append(open, len(folded))
		case strings.IndexByte(")]}", c) >= 0 && len(open) > 0:
			start := open[len(open)-1]
			if inside := []rune(folded[start:]); len(inside) != 1 || inside[0] < firstInside || !unicode.Is(unicode.Co, inside[0]) {
				folded = folded[:start] + r.hide(firstInside, string(inside))
			}
			folded, open = folded+string(c), open[:len(open)-1]
		default:
			folded += text[i : i+1]
		}
	}
	return folded
}

func (r *respeller) hide(first rune, piece string) string {
	r.pieces = append(r.pieces, piece)
	return string(first + rune(len(r.pieces)-1))
}

// inside gives what a folded pair of brackets holds, itself folded.
func (r *respeller) inside(brackets string) string {
	return strings.TrimSpace(r.pieces[[]rune(brackets)[1]-firstInside])
}

func (r *respeller) text(folded string) string { return r.pieces[[]rune(folded)[0]-firstString] }

func (r *respeller) arguments(parentheses string) (list []string) {
	for argument := range strings.SplitSeq(r.inside(parentheses), ",") {
		list = append(list, strings.TrimSpace(argument))
	}
	return slices.DeleteFunc(list, func(argument string) bool { return argument == "" })
}

func isTranspose(before string) bool {
	word := before[len(strings.TrimRightFunc(before, unicode.IsLetter)):]
	last, _ := utf8.DecodeLastRuneInString(before)
	return word != "f" && word != "r" && !unicode.Is(unicode.Co, last) && (endsWithValue(before) || strings.HasSuffix(before, "."))
}

// stringLength measures the string that a text starts with. One that is not closed takes all of it.
func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return len(text)
}

// startsComment tells MATLAB's comment from a remainder: no value stands before it, or two words follow.
func startsComment(before, text string) bool {
	before = strings.TrimSpace(before)
	words := strings.Fields(strings.TrimPrefix(text, "%"))
	isWord := func(word string) bool { return lang.WordLength(word) > 0 && !lang.IsReserved(word) }
	return before == "" || strings.HasSuffix(before, ";") || before == "end" || before == "else" ||
		len(words) > 1 && lang.WordLength(words[0]) == len(words[0]) && isWord(words[0]) && isWord(words[1])
}

func asOperand(text string) string {
	if pattern(`^VALUE$`).MatchString(text) {
		return text
	}
	return "(" + text + ")"
}
