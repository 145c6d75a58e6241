package respell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

// This file puts our functions in place of other languages', and leaves the script's own names alone. All text here is folded.

// assigns reports whether the script gives the name a value that matches the pattern, on this line or an earlier one.
func (r *respeller) assigns(name, value string) bool {
	return pattern(`(?m)(?:^|[;{,])\s*` + regexp.QuoteMeta(name) + `\s*(?:=|<-)\s*` + value).MatchString(r.earlier)
}

func (r *respeller) isData(name string) bool {
	return r.IsData(name) || r.assigns(name, `[^=]`) && !r.assigns(name, `(?:fn\b|function\b|lambda\b|grad\b|[@\\]|NAME\s*(?:;|$))`)
}

// isOwn reports whether the script has a meaning of its own for a name.
func (r *respeller) isOwn(name string) bool {
	return r.assigns(name, `[^=]`) || pattern(`\b(?:fn|def|function)\s+`+regexp.QuoteMeta(name)+`\(`).MatchString(r.earlier)
}

func (r *respeller) unlessOwn(name, written, found string) string {
	if r.IsData(name) || r.isOwn(name) {
		return found
	}
	r.replaced = append(r.replaced, name)
	return written
}

// foreignName mends TRUE, length(x) and is.na(x).
func (r *respeller) foreignName(m []string) string {
	before, name, parentheses, after := m[1], m[2], m[3], m[4]
	first, _, _ := strings.Cut(name, ".")
	if before == "." || strings.TrimSpace(after) == "=" || r.IsBuiltin(name) {
		return m[0]
	}
	code := ""
	if parentheses != "" {
		code = r.call(name, r.arguments(parentheses))
	} else if i := slices.IndexFunc(r.Foreign(name), func(s Spelling) bool { return s.Parameters == nil }); i >= 0 {
		code = r.Foreign(name)[i].Code
	}
	if code == "" {
		return m[0]
	}
	return r.unlessOwn(first, before+r.operand(code)+after, m[0])
}

// foreignMethod mends x.flatten() and m.transpose(), which are functions here.
func (r *respeller) foreignMethod(m []string) string {
	receiver, name := m[1], m[2]
	if r.IsMethod(name) || lang.WordLength(receiver) == len(receiver) && !r.isData(receiver) {
		return m[0]
	}
	arguments := append([]string{receiver}, r.arguments(m[3])...)
	code := r.call("."+name, arguments)
	if code == "" && r.IsBuiltin(name) && !pattern(`^STRING$`).MatchString(receiver) {
		code = name + "(" + strings.Join(arguments, ", ") + ")"
	}
	if code == "" {
		return m[0]
	}
	r.replaced = append(r.replaced, name)
	return r.operand(code)
}

// operand puts code in parentheses if it has operators, and marks them, to be dropped if it turns out to stand alone.
func (r *respeller) operand(code string) string {
	if pattern(`^VALUE$`).MatchString(r.fold(code)) {
		return code
	}
	return addedMark + "(" + code + ")"
}

// call fills in the spelling of a foreign function that fits some arguments, or gives "".
func (r *respeller) call(name string, arguments []string) string {
	for _, s := range slices.Backward(r.Foreign(name)) {
		values := map[string]string{}
		for i, parameter := range s.Parameters[:min(len(s.Parameters), len(arguments))] {
			given := pattern(`^(?:(NAME)\s*=\s*)?([^=].*)$`).FindStringSubmatch(arguments[i])
			keyword := parameter[:strings.Index(parameter, "=")+1]
			if given == nil || given[1] != strings.TrimSuffix(keyword, "=") || parameter[0] == '"' && !pattern(`^STRING$`).MatchString(given[2]) {
				break
			}
			values[strings.Trim(parameter[len(keyword):], `"`)] = given[2]
		}
		takesAll := slices.Equal(s.Parameters, []string{"..."})
		if !takesAll && (s.Parameters == nil || len(values) != len(s.Parameters) || len(values) != len(arguments)) {
			continue
		}
		if s.Remark != "" {
			r.remark = "  # " + s.Remark
		}
		if takesAll {
			return strings.ReplaceAll(s.Code, "...", strings.Join(arguments, ", "))
		}
		return filledIn(s.Code, values)
	}
	return ""
}

// filledIn puts values for names in some code, in parentheses unless they stand as arguments.
func filledIn(code string, values map[string]string) string {
	filled, done := "", 0
	for _, at := range pattern(`"[^"]*"|\.?NAME`).FindAllStringIndex(code, -1) {
		value, isParameter := values[code[at[0]:at[1]]]
		if !isParameter {
			continue
		}
		if n := pattern(`^ ([-+]) 1(?:[,)\]]|$)`).FindStringSubmatch(code[at[1]:]); n != nil && pattern(`(?:[(\[]|, )$`).MatchString(code[:at[0]]) && pattern(`^SUM$`).MatchString(value) {
			step, _ := strconv.Atoi(n[1] + "1")
			value, at[1] = plus(value, step), at[1]+len(" + 1")
		} else if !pattern(`(?:^|[(\[=]|, )$`).MatchString(code[:at[0]]) || strings.IndexAny(code[at[1]:]+",", ",)]") != 0 {
			value = asOperand(value)
		}
		filled, done = filled+code[done:at[0]]+value, at[1]
	}
	return filled + code[done:]
}
