package tabular

import (
	"slices"
	"strings"
	"unicode"
)

// A tag is a line that opens or closes a section of a file. It is never a header or a row.

const ornaments = "[]<>*=-~$: "

func isSection(word string) bool { return isAmong(word, "header data settings parameters metadata") }

// mayBeName is true of the like of [NaCl], which on the first line is more likely the name of a column.
func mayBeName(tag string) bool {
	inside := strings.Trim(tag, ornaments)
	return len(tag)-len(inside) <= len("[]") && !isSection(strings.ToLower(inside))
}

// isOrnamentedTag knows one phrase between brackets or strokes, unless it is a unit such as [m/s].
func isOrnamentedTag(text string) bool {
	inside := strings.Trim(text, ornaments)
	isEnclosed := inside != "" && !strings.HasPrefix(text, inside) && !strings.HasSuffix(text, inside)
	return isEnclosed && !strings.ContainsAny(inside, "[]<>") && !isKnownUnit(inside) && (text[0] != '[' || !strings.Contains(inside, "."))
}

// isWordedTag knows the like of "End of header", BEGIN_DATA, "Data:" and "(12 rows)".
func isWordedTag(text string) bool {
	const longest = len("end of the header section")
	if len(text) > longest {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ' ' || r == '_' || r == ':' })
	isEdge := func(word string) bool { return isAmong(word, "begin start end") }
	switch {
	case len(words) == 0:
		return false
	case len(words) == 1:
		return text == "BEGIN" || text == "END" || isSection(words[0]) && strings.HasSuffix(text, ":")
	case len(words) == 2 && text[0] == '(':
		return startsAsNumber([]byte(words[0][1:])) && unicode.IsLetter(rune(words[1][0])) && strings.HasSuffix(text, ")")
	case len(words) == 2 && isSection(words[0]):
		return isEdge(words[1])
	}
	return isEdge(words[0]) && isSection(words[len(words)-1]) && !slices.ContainsFunc(words[1:], isEdge)
}
