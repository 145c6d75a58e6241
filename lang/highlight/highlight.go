// Package highlight colours source text, at the prompt and through a TextMate grammar. Unlike package lang, it takes
// text that is half typed or wrong.
package highlight

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Class is a kind of token, named by its TextMate scope.
type Class string

// The classes.
const (
	Comment  Class = "comment.line"
	String   Class = "string.quoted"
	Number   Class = "constant.numeric"
	Keyword  Class = "keyword.control"
	Constant Class = "constant.language"
	Call     Class = "entity.name.function"
	Command  Class = "keyword.other"
)

// reserved lists the reserved words but for true and false.
func reserved() []string {
	return strings.Fields("and break continue else fn for if in not or return while")
}

// Keywords lists those, and the names that are keywords only before a for or a block.
func Keywords() []string { return append(reserved(), "catch", "parallel", "try") }

// Constants lists the names of values that are predefined.
func Constants() []string { return strings.Fields("False None True false inf nan pi true") }

// These patterns mean the same to Go and to TextMate.
const (
	number      = `(?:0[xX][0-9a-fA-F_]+|0[bB][01_]+|(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?[ij]?)`
	shortString = `\br"[^"\n]*"?|\br'[^'\n]*'?|(?:\bf)?"(?:[^"\\\n]|\\.)*"?|(?:\bf)?'(?:[^'\\\n]|\\.)*'?`
	unchecked   = `\bunchecked[ \t]+parallel[ \t]+for\b`
	beforeBlock = `\btry[ \t]*\{|\bcatch(?:[ \t]+` + name + `)?[ \t]*\{`
	name        = `[\p{L}_][\p{L}\p{N}_]*`
)

// Strings is the pattern of a string of any kind, which need not be closed.
const Strings = `(?s:[fr]?""".*?(?:"""|\z))|` + shortString

// Highlight gives the text with each token of a class replaced. It paints each line of a long string apart.
func Highlight(text string, paint func(class Class, token string) string) string {
	tokens := regexp.MustCompile(`(?m)^[ \t]*:[a-z]+|#.*|(?:^|[;{][ \t]*)//.*|` + Strings + "|" + unchecked + "|" + beforeBlock + "|" + name + `(?:[ \t]+for\b|\()?|` + number)
	return tokens.ReplaceAllStringFunc(text, func(token string) string {
		word, rest := token, ""
		if end := strings.IndexAny(token, "({ \t"); end >= 0 {
			word, rest = token[:end], token[end:]
		}
		first, _ := utf8.DecodeRuneInString(token)
		switch {
		case strings.ContainsAny(token[:min(len(token), 2)], `"'`) && first != '#':
			lines := strings.Split(token, "\n")
			for i, line := range lines {
				lines[i] = paint(String, line)
			}
			return strings.Join(lines, "\n")
		case first == '#':
			return paint(Comment, token)
		case strings.Contains(token, "//"):
			start := strings.Index(token, "//")
			return token[:start] + paint(Comment, token[start:])
		case strings.HasPrefix(strings.TrimSpace(token), ":"):
			return paint(Command, token)
		case first == '.' || unicode.IsDigit(first):
			return paint(Number, token)
		case word == "unchecked" && strings.Contains(rest, "parallel"):
			return paint(Keyword, token)
		case slices.Contains(reserved(), word), word == "parallel" && strings.HasSuffix(rest, "for"), strings.HasSuffix(rest, "{"):
			word = paint(Keyword, word)
		case slices.Contains(Constants(), word):
			word = paint(Constant, word)
		case rest == "(":
			word = paint(Call, word)
		}
		if space, isLoop := strings.CutSuffix(rest, "for"); isLoop {
			rest = space + paint(Keyword, "for")
		}
		return word + rest
	})
}
