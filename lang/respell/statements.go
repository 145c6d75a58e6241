package respell

import (
	"cmp"
	"slices"
	"strings"
)

// This file spells the comments, functions, blocks and assignments that a pattern alone cannot. All text here is folded.

func (r *respeller) comment(m []string) string {
	if pattern(`^(?:matplotlib|time|timeit|load_ext|pip)\b`).MatchString(r.text(m[1])) {
		r.final = "there are no % commands, and pictures show by themselves; at the prompt, :time times a statement"
	}
	return r.hide(firstString, "#"+r.text(m[1]))
}

// dottedName mends my.data <- 1, where R's dot is part of the name.
func (r *respeller) dottedName(m []string) string {
	if r.isData(m[2]) || r.ifAfter("a column", "", m[0]) == "" {
		return m[0]
	}
	return r.ifAfter(usesEquals, m[1]+m[2]+"_"+m[3]+" = ", m[0])
}

func braced(body string) string { return "{ " + cmp.Or(strings.TrimSpace(body), bodyMark) + " }" }

func (r *respeller) matlabFunction(m []string) string {
	results := m[2]
	if strings.HasPrefix(results, "[") {
		results = strings.Join(strings.Fields(strings.ReplaceAll(r.inside(results), ",", " ")), ", ")
	}
	return m[1] + "fn " + m[3] + cmp.Or(m[4], "()") + " " + braced(cmp.Or(m[5], bodyMark)+"; return "+results)
}

// rFunction adds the return that R does without.
func (r *respeller) rFunction(m []string) string {
	switch {
	case m[2] == "{":
		return "fn" + m[1] + " {"
	case !strings.HasPrefix(m[2], "{"):
		return "fn" + m[1] + " = " + m[2]
	}
	statements := strings.Split(r.inside(m[2]), ";")
	if last := &statements[len(statements)-1]; !pattern(`^\s*(?:return|if|for|while|print|cat)\b|<-|[^=<>!]=[^=]|^\s*$`).MatchString(*last) {
		*last = " return " + strings.TrimSpace(*last)
	}
	return "fn" + m[1] + " " + braced(strings.Join(statements, ";"))
}

// forInParentheses mends the loops of R and of C.
func (r *respeller) forInParentheses(m []string) string {
	head := r.inside(m[1])
	if c := pattern(`^(?:NAME\s+)?(NAME)\s*=\s*(SUM)\s*;\s*NAME\s*(<=?)\s*(SUM)\s*;\s*(?:NAME\+\+|\+\+NAME)$`).FindStringSubmatch(head); c != nil {
		return "for " + c[1] + " in range(" + c[2] + ", " + plus(c[4], len(c[3])-1) + ") "
	}
	if m[2] != "" || !pattern(`^NAME(?:\s+in\s|\s*=[^;]*$)`).MatchString(head) {
		return m[0]
	}
	r.fromOne = true
	return "for " + head + " "
}

// matlabBlocks mends if a, b, else, c, end and its kin, on one line.
func matlabBlocks(m []string) string {
	var words []string
	for _, part := range strings.FieldsFunc(pattern(`\s+end\w*$`).ReplaceAllString(m[2], ",end"), func(c rune) bool { return c == ',' || c == ';' }) {
		part = strings.TrimSpace(part)
		switch first, rest, _ := strings.Cut(part+" ", " "); strings.Split(first, "(")[0] {
		case "if", "while", "for", "parallel", "try":
			words = append(words, part+" {")
		case "else", "catch":
			if first == "else" && !strings.HasPrefix(rest, "if") {
				words = append(words, strings.TrimSpace("} else { "+rest)+strings.Repeat(";", min(len(rest), 1)))
			} else {
				words = append(words, "} "+part+" {")
			}
		case "end", "endif", "endfor", "endwhile":
			words = append(words, "}")
		case "":
		default:
			words = append(words, part+";")
		}
	}
	if strings.Contains(m[2], "{") {
		return m[0]
	}
	return m[1] + strings.ReplaceAll(strings.Join(words, " "), "; }", " }")
}

// unbracedBody mends if (a) b else c, where R and C need no braces.
func unbracedBody(m []string) string {
	if first, _, _ := strings.Cut(m[3], " "); slices.Contains([]string{"and", "or", "in", "not"}, first) || !endsWithValue(m[2]) ||
		strings.HasPrefix(m[0], m[1]+m[2]+m[3]) && !strings.HasSuffix(m[2], ")") {
		return m[0]
	}
	if m[4] != "" {
		return m[1] + m[2] + " " + braced(m[3]) + " else " + braced(m[4]) + m[5]
	}
	return m[1] + m[2] + " " + braced(m[3]) + m[5]
}

func (r *respeller) severalTargets(m []string) string {
	targets := strings.Join(strings.Fields(strings.NewReplacer(",", " ", "~", "_").Replace(r.inside(m[2]))), ", ")
	if call := pattern(`^(max|min|sort)(PARENS)\s*$`).FindStringSubmatch(m[3]); call != nil && strings.Count(targets, ",") == 1 {
		m[3] = call[1] + call[2] + ", arg" + call[1] + call[2]
	}
	if call := pattern(`^size(PARENS)\s*$`).FindStringSubmatch(m[3]); call != nil {
		m[3] = "shape" + call[1]
	}
	return m[1] + targets + " = " + m[3]
}
