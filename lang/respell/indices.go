package respell

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

// This file spells ranges and subscripts that count from 1. All text here is folded.

// plus adds a whole number to an expression, and works out what it can.
func plus(text string, n int) string {
	text = strings.TrimSpace(text)
	if whole, err := strconv.Atoi(text); err == nil {
		return strconv.Itoa(whole + n)
	}
	if m := pattern(`^(.*[^-+*/^e\s])\s*([-+])\s*(\d{1,9})$`).FindStringSubmatch(text); m != nil {
		last, _ := strconv.Atoi(m[2] + m[3])
		text, n = m[1], n+last
	}
	switch {
	case n > 0:
		return text + " + " + strconv.Itoa(n)
	case n < 0:
		return text + " - " + strconv.Itoa(-n)
	}
	return text
}

// inclusiveRange spells first:last, or first:step:last.
func inclusiveRange(first, second, third string) string {
	step, last := second, third
	if third == "" {
		from, notFrom := strconv.Atoi(first)
		if to, notTo := strconv.Atoi(second); notFrom != nil || notTo != nil || from <= to {
			return "range(" + first + ", " + plus(second, 1) + ")"
		}
		step, last = "-1", second // as in R
	}
	direction, margin := 1, " + 1e-9"
	if strings.HasPrefix(step, "-") {
		direction, margin = -1, " - 1e-9"
	}
	stop := last + margin
	if _, err := strconv.Atoi(step); err == nil && !strings.Contains(first+last, ".") {
		stop = plus(last, direction)
	}
	return "range(" + first + ", " + stop + ", " + step + ")"
}

// calledIndex mends MATLAB's x(1) and x{1}.
func (r *respeller) calledIndex(m []string) string {
	name, inside, assigned := m[1], r.inside(m[2]), m[3]
	onlyAnIndex := pattern(`(?:^|[,:])\s*end\b|(?:^|,)\s*:\s*(?:,|$)`).MatchString(inside)
	isBlock := strings.HasPrefix(m[2], "{") && !pattern(`^(?:\d+|end|[LETTERS])$`).MatchString(inside)
	switch {
	case lang.IsReserved(name), inside == "", isBlock:
		return m[0]
	case !onlyAnIndex && (!r.isData(name) || r.IsBuiltin(name)) && (assigned == "" || !r.fromOne && !startsWithDigit(inside)):
		return m[0]
	case assigned != "" && strings.ReplaceAll(inside, " ", "") == "end+1":
		return name + ".append(" + strings.TrimLeft(assigned, " =") + ")"
	case pattern(`^\s*=\s*BRACKETS$`).MatchString(assigned) && r.inside(strings.TrimLeft(assigned, " =")) == "":
		r.final = "assigning [] removes nothing; keep the rest, as in x = concat(x[:i], x[i+1:]) or x = x[x != 0]"
	case r.countsFromZero(inside[:lang.WordLength(inside)]):
		return name + "[" + r.mended(inside) + "]" + assigned
	case inside == ":" && assigned == "":
		return "reshape(" + name + ".T, -1)"
	}
	return name + "[" + r.mended(fromZero(inside)) + "]" + assigned
}

// mended marks subscripts that count from 0 already, by folding them as a string.
func (r *respeller) mended(subscripts string) string {
	return r.hide(firstString, r.respell(subscripts, inSubscripts))
}

// rIndex mends x[1] and x[[1]] in a line that has shown that it counts from 1.
func (r *respeller) rIndex(m []string) string {
	inside := r.inside(m[2])
	r.fromOne = r.fromOne || pattern(`^cPARENS$`).MatchString(inside) && !r.isOwn("c")
	switch {
	case !r.fromOne:
		return m[0]
	case inside == "-1":
		return m[1] + "[" + r.mended("1:") + "]"
	case strings.HasPrefix(inside, "-"):
		r.remark = "  # a negative index counts from the end, and drops nothing"
		return m[0]
	}
	if pattern(`^BRACKETS$`).MatchString(inside) {
		inside = r.inside(inside)
	}
	if moved := fromZero(inside); moved != inside {
		return m[1] + "[" + r.mended(moved) + "]"
	}
	return m[0]
}

// fromZero spells subscripts that count from 1 and include their stop.
func fromZero(subscripts string) string {
	one := func(index string) string {
		if back, isFromEnd := strings.CutPrefix(strings.ReplaceAll(index, " ", ""), "end"); isFromEnd && lang.WordLength(back) == 0 {
			if n, err := strconv.Atoi(cmp.Or(back, "0")); err == nil {
				return strconv.Itoa(n - 1)
			}
			return back + " - 1"
		}
		return plus(index, -1)
	}
	parts := strings.Split(subscripts, ",")
	for i, part := range parts {
		part = strings.TrimSpace(part)
		switch bounds := strings.Split(strings.ReplaceAll(part, " ", ""), ":"); {
		case part == "" || part == ":":
			part = ":"
		case pattern(`[<>=!~&|]|^STRING$|^is|mask`).MatchString(part):
		case len(bounds) == 1:
			part = one(part)
		case len(bounds) == 3 && strings.HasPrefix(bounds[1], "-"):
			part = strings.TrimSuffix(one(bounds[0]), "-1") + ":" + strings.TrimPrefix(plus(bounds[2], -2), "-1") + ":" + bounds[1]
		default:
			stop := strings.TrimPrefix(bounds[len(bounds)-1], "end")
			part = strings.Join(append([]string{strings.TrimPrefix(one(bounds[0]), "0"), stop}, bounds[1:len(bounds)-1]...), ":")
		}
		parts[i] = part
	}
	return strings.Join(parts, ", ")
}

// countsFromZero reports whether a name is the variable of a loop over range(n) or range(0, n).
func (r *respeller) countsFromZero(name string) bool {
	return name != "" && pattern(`\bfor\s+`+regexp.QuoteMeta(name)+`\s+in\s+range\((?:0,|[^,\n{]*\)\s*[{:])`).MatchString(r.earlier)
}

func startsWithDigit(text string) bool { return strings.IndexAny(text, "0123456789") == 0 }
