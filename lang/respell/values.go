package respell

import (
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

// This file spells the strings, arrays, dicts and operators that a pattern alone cannot. All text here is folded.

func (r *respeller) tripleQuotes(m []string) string {
	var text string
	for _, piece := range m[0] {
		text += r.text(string(piece))
	}
	if !strings.HasPrefix(text, "'''") {
		return m[0]
	}
	return r.hide(firstString, strings.ReplaceAll(text, "'''", `"""`))
}

func (r *respeller) doubledQuote(m []string) string {
	left, right := r.text(m[1]), r.text(m[2])
	if left == "''" && strings.HasPrefix(right, "'") {
		r.final = `a long string stands between """ and """`
	}
	if len(left) <= 2 || left[0] != right[0] {
		return m[0]
	}
	return r.hide(firstString, left[:len(left)-1]+`\`+right)
}

// formatMethod mends "{} of {:.2f}".format(a, b), if each argument is one plain value.
func (r *respeller) formatMethod(m []string) string {
	arguments, next := r.arguments(m[2]), 0
	text := pattern(`\{\d*[:}]`).ReplaceAllStringFunc(r.text(m[1]), func(hole string) string {
		if n, err := strconv.Atoi(hole[1 : len(hole)-1]); err == nil {
			next = n
		}
		next++
		if next > len(arguments) {
			return hole
		}
		return "{" + r.respell(arguments[next-1], inParentheses) + hole[len(hole)-1:]
	})
	return r.hide(firstString, "f"+text)
}

// floorDivision leaves x = 1 // two words to the lexer, which says that it may be meant as a comment.
func floorDivision(m []string) string {
	if word := strings.TrimSpace(m[3]); word != "" && !lang.IsReserved(word) {
		return m[0]
	}
	return "floor(" + m[1] + " / " + m[2] + ")" + m[3]
}

// braces mends Python's dict and set, and MATLAB's cell array.
func (r *respeller) braces(m []string) string {
	inside := r.inside(m[3])
	switch {
	case strings.Contains(inside, " for "):
		r.final = "only brackets hold a comprehension, as in [2 * i for i in range(3)]; fill a table in a loop, with t[name] = value"
	case pattern(`(?:^|,)\s*NUMBER\s*:`).MatchString(inside):
		r.final = dictIsATable
	case inside != "" && !strings.Contains(inside, ":"):
		return m[1] + m[2] + "[" + inside + "]"
	}
	return m[1] + m[2] + "table(" + pattern(`(?:STRING|NAME)\s*:\s*`).ReplaceAllStringFunc(inside, func(key string) string {
		key = strings.TrimRight(key, ": ")
		if lang.WordLength(key) == 0 {
			key = strings.Trim(r.text(key), `"'`)
		}
		if lang.WordLength(key) < len(key) {
			r.final = dictIsATable
		}
		return key + "="
	}) + ")"
}

func (r *respeller) pipeline(m []string) string {
	stages := pattern(`\s*(?:%>%|\|>)\s*`).Split(m[0], -1)
	text := stages[0]
	for _, stage := range stages[1:] {
		name := stage[:lang.WordLength(stage)]
		if arguments := stage[len(name):]; arguments != "" && r.inside(arguments) != "" {
			text += ", " + r.inside(arguments)
		}
		text = name + "(" + text + ")"
	}
	return text
}

// matlabArray mends [1 2; 3 4], and [u v], which joins.
func (r *respeller) matlabArray(m []string) string {
	inside := strings.TrimSuffix(r.inside(m[2]), ";")
	if !pattern(`;|VALUE'?\s+(?:NUMBER|NAME|STRING|PARENS|BRACKETS)|NUMBER\s+-NUMBER\s+-NUMBER`).MatchString(inside) || pattern(`\b(?:for|if|in|is|and|or|not|fn|lambda)\b`).MatchString(inside) {
		return m[0]
	}
	gap := pattern(`([LETTERS\d_)\]'.]|STRING)\s+(-?(?:[LETTERS\d_(\[.]|STRING))`)
	rows, widest := strings.Split(inside, ";"), 0
	for i, row := range rows {
		rows[i] = gap.ReplaceAllString(gap.ReplaceAllString(strings.TrimSpace(row), "$1, $2"), "$1, $2") // twice, as matches overlap
		widest = max(widest, strings.Count(rows[i], ",")+1)
	}
	if pattern(`^NAME'?(?:[\s;,]+NAME'?)+$`).MatchString(inside) {
		r.remark = "  # matrices join by concat(a, b, axis=0), and columns by stack(u, v, axis=1)"
	}
	switch {
	case widest == 1:
		return m[1] + "[" + strings.Join(rows, ", ") + "]"
	case len(rows) > 1:
		return m[1] + "[[" + strings.Join(rows, "], [") + "]]"
	case pattern(`STRING`).MatchString(rows[0]):
		return m[1] + strings.ReplaceAll(rows[0], ",", " +")
	}
	return m[1] + joined(rows[0])
}

// joined gives the vector of some items, of which a variable may be a vector itself.
func joined(items string) string {
	if pattern(`(?:^|,)\s*(?:BRACKETS|SUM:|(?:c|range|zeros|ones)PARENS|[a-z]\w*\s*(?:,|$))`).MatchString(pattern(`\b(?:pi|nan|inf|true|false)\b`).ReplaceAllString(items, "0")) {
		return "concat(" + items + ")"
	}
	return "[" + items + "]"
}

// combined mends R's c(1, 2), NumPy's array([1, 2]) and Python's list(range(3)).
func (r *respeller) combined(m []string) string {
	inside := r.inside(m[3])
	switch typed := pattern(`^(BRACKETS)\s*,\s*dtype\s*=\s*([\w.]+)$`).FindStringSubmatch(inside); {
	case m[2] == "array" && typed != nil:
		return r.unlessOwn(m[2], m[1]+strings.TrimPrefix(typed[2], "np.")+"("+typed[1]+")", m[0])
	case m[2] == "array" && !pattern(`^BRACKETS$`).MatchString(inside), m[2] == "list" && !pattern(`^(?:range|map|zip|enumerate)PARENS$`).MatchString(inside):
		return m[0]
	case m[2] != "c":
		return r.unlessOwn(m[2], m[1]+inside, m[0])
	case pattern(`^NAME\s*=`).MatchString(inside):
		return r.unlessOwn(m[2], m[1]+"table("+inside+")", m[0])
	default:
		return r.unlessOwn(m[2], m[1]+joined(inside), m[0])
	}
}
