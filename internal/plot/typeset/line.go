// Package typeset turns a label into a Line: runs of text, of which those between dollar signs are TeX's maths.
// A Face measures and outlines a line, and gives the part of its font that a PDF needs.
package typeset

import (
	"slices"
	"strings"
	"unicode"
)

// Run is text of one size on one baseline. Its lengths are fractions of the line's size.
type Run struct {
	Text       string
	Size, Rise float64
	Italic     bool
	// Over counts the runs before it that it stands over or under, as the 2 does in x_i^2.
	Over int
}

// Line is a label, ready to be drawn.
type Line struct {
	Runs []Run
	// Plain is the same in Unicode alone, for a terminal.
	Plain string
	// Fault says why something that looks like a formula stays as it was typed.
	Fault error
	// Uncut is the Plain of the line that this one was cut from, if it was.
	Uncut string
}

// mostCharacters is more than a page can show in one line.
const mostCharacters = 1000

// Parse reads a label. Whatever is not a formula stays as it is, such as file_name or "$5 to $10".
func Parse(label string) (line Line) {
	text := []rune(label)
	text = text[:min(len(text), mostCharacters)]
	for len(text) > 0 {
		taken, formula := 1, Line{}
		if text[0] == '$' && !strings.HasSuffix(line.Plain, `\`) {
			taken, formula = formulaAt(text)
		}
		if taken == 1 {
			line.add(Literal(string(text[0])))
		}
		line.add(formula)
		text = text[taken:]
	}
	return line
}

// formulaAt reads from a dollar sign to the next, and gives how many characters that is, or 1 if they hold no formula.
func formulaAt(text []rune) (taken int, formula Line) {
	end := slices.Index(text[1:], '$') + 1
	if end < 2 || (end+1 < len(text) && unicode.IsDigit(text[end+1]) && unicode.IsDigit(text[1])) {
		return 1, Line{}
	}
	source := restoreBackslashes(string(text[1:end]))
	if !looksLikeMaths(source) {
		return 1, Line{}
	}
	formula = parseFormula(source)
	switch {
	case formula.Fault == nil:
		return end + 1, formula
	case strings.Contains(source, `\`):
		return 1, Line{Fault: formula.Fault}
	}
	return 1, Line{}
}

// restoreBackslashes undoes the escapes of a string that was not raw, in which \theta begins with a tab.
func restoreBackslashes(source string) string {
	return strings.NewReplacer("\a", `\a`, "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\v", `\v`).Replace(source)
}

// looksLikeMaths tells a formula from the words between two prices, or between two units.
func looksLikeMaths(source string) bool {
	const longestSymbol = 3 // letters, as in dx or sin
	if strings.Contains(source, `\`) {
		return true
	}
	text := []rune(source)
	first, last := text[0], text[len(text)-1]
	if unicode.IsSpace(first) || strings.ContainsRune(")]/,;:", first) || unicode.IsSpace(last) || strings.ContainsRune("([/,;:-", last) {
		return false
	}
	if strings.Contains(source, "^") || strings.Contains(source, "_{") {
		return true
	}
	words := strings.FieldsFunc(source, func(r rune) bool { return !unicode.IsLetter(r) })
	return (len(words) > 0 || first == '_') && !slices.ContainsFunc(words, func(word string) bool { return len([]rune(word)) > longestSymbol })
}

// Literal is a line with no maths. It keeps control codes from the terminal, and from SVG the characters that XML forbids.
func Literal(text string) Line {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\uFFFE' || r == '\uFFFF' {
			return ' '
		}
		return r
	}, text)
	return Line{Runs: []Run{{Text: text, Size: 1}}, Plain: text}
}

// add joins runs that are alike, so that a word can be searched for in a file.
func (l *Line) add(more Line) {
	l.Plain += more.Plain
	if l.Fault == nil {
		l.Fault = more.Fault
	}
	for _, run := range more.Runs {
		last := len(l.Runs) - 1
		if last >= 0 && run.Over == 0 && l.Runs[last].Size == run.Size && l.Runs[last].Rise == run.Rise && l.Runs[last].Italic == run.Italic {
			l.Runs[last].Text += run.Text
		} else {
			l.Runs = append(l.Runs, run)
		}
	}
}

// Length counts the characters that are drawn.
func (l Line) Length() (count int) {
	for _, run := range l.Runs {
		count += len([]rune(run.Text))
	}
	return count
}

// Cut keeps so many characters, and ends with an ellipsis.
func (l Line) Cut(count int) (short Line) {
	for _, run := range l.Runs {
		text := []rune(run.Text)
		if count <= 0 {
			break
		}
		run.Text, count = string(text[:min(len(text), count)]), count-len(text)
		short.add(Line{Runs: []Run{run}, Plain: run.Text})
	}
	short.add(Literal("…"))
	short.Uncut = l.Plain
	return short
}

// Halves breaks a line at the space that is nearest its middle. One that has none stays whole.
func (l Line) Halves() []Line {
	var characters []Run
	for _, run := range l.Runs {
		for _, r := range run.Text {
			run.Text = string(r)
			characters, run.Over = append(characters, run), 0
		}
	}
	best := -1
	offCentre := func(i int) int { return max(i, len(characters)-i) }
	for i, c := range characters {
		if c.Text == " " && c.Size == 1 && offCentre(i) < offCentre(best) {
			best = i
		}
	}
	if best <= 0 {
		return []Line{l}
	}
	halves := []Line{{Fault: l.Fault}, {}}
	for half, part := range [][]Run{characters[:best], characters[best+1:]} {
		for _, c := range part {
			halves[half].add(Line{Runs: []Run{c}, Plain: c.Text})
		}
	}
	return halves
}
