package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/plaintext"
)

// mostChoices is what a screen holds.
const mostChoices = 120

// completer gives the word that ends the text before the cursor, and the choices that start with it.
type completer func(before string) (typed string, choices []string)

func (s *shell) complete(before string) (typed string, choices []string) {
	if isCommand(before) {
		typed, choices = s.commandChoices(strings.TrimLeft(before, " \t"))
	} else {
		typed, choices = s.codeChoices(before)
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, typed) || plaintext.Line(choice) != choice })
	slices.Sort(choices)
	return typed, slices.Compact(choices)
}

func (s *shell) commandChoices(before string) (typed string, choices []string) {
	name, argument, hasArgument := strings.Cut(before, " ")
	if !hasArgument {
		return name, commandNames()
	}
	c, _, _ := parseCommand(name)
	switch argument = strings.TrimLeft(argument, " "); c.takes {
	case takesCode:
		return s.codeChoices(argument)
	case takesPath:
		return pathChoices(strings.TrimLeft(argument, `"'`))
	case takesVariables:
		return lastName(argument), s.variableNames()
	case takesTopic:
		return argument, append(s.builtinNames(false), commandNames()...)
	case takesDevice:
		return argument, []string{"auto", "gpu", "host", "opencl"}
	}
	return "", nil
}

func (s *shell) codeChoices(before string) (typed string, choices []string) {
	place := scanLine(before)
	switch {
	case place.inComment:
		return "", nil
	case place.quote >= 0:
		if table, indexed := strings.CutSuffix(before[:place.quote], "["); indexed && s.columns(lastName(table)) != nil {
			return before[place.quote+1:], s.columns(lastName(table))
		}
		return pathChoices(before[place.quote+1:])
	}
	typed = lastName(before)
	if receiver, dotted := strings.CutSuffix(strings.TrimSuffix(before, typed), "."); dotted {
		return typed, s.memberChoices(lastName(receiver))
	}
	keywords := strings.Fields("and break continue else false fn for if in inf nan not or pi return true while")
	choices = slices.Concat(s.variableNames(), s.builtinNames(false), keywords)
	if len(place.opens) > 0 {
		choices = append(choices, s.keywordChoices(lastName(before[:place.opens[len(place.opens)-1]]))...)
	}
	return typed, choices
}

// linePlace is where the end of a line stands.
type linePlace struct {
	quote     int   // the offset of a quote that is still open, or -1
	opens     []int // of the parentheses that are
	inComment bool
}

func scanLine(line string) linePlace {
	place := linePlace{quote: -1}
	for i := 0; i < len(line) && !place.inComment; i++ {
		switch c := line[i]; {
		case place.quote >= 0 && c == '\\':
			i++
		case place.quote >= 0 && c == line[place.quote]:
			place.quote = -1
		case place.quote >= 0:
		case c == '"' || c == '\'':
			place.quote = i
		case c == '(':
			place.opens = append(place.opens, i)
		case c == ')' && len(place.opens) > 0:
			place.opens = place.opens[:len(place.opens)-1]
		case c == '#':
			place.inComment = true
		}
	}
	return place
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func lastName(text string) string { return text[len(strings.TrimRightFunc(text, isNameRune)):] }

func (s *shell) variableNames() []string {
	var names []string
	for _, v := range s.in.Workspace().Variables() {
		names = append(names, v.Name)
	}
	return names
}

// columns gives nil unless the variable is a table.
func (s *shell) columns(variable string) []string {
	for _, v := range s.in.Workspace().Variables() {
		if v.Name == variable {
			return slices.Clone(v.Columns)
		}
	}
	return nil
}

func (s *shell) builtinNames(methodsOnly bool) []string {
	var names []string
	for _, b := range s.in.Workspace().Builtins() {
		if b.Method || !methodsOnly {
			names = append(names, b.Name)
		}
	}
	return names
}

// memberChoices gives what may follow a dot.
func (s *shell) memberChoices(receiver string) []string {
	if columns := s.columns(receiver); columns != nil {
		return slices.DeleteFunc(columns, func(name string) bool { return lastName(name) != name })
	}
	return s.builtinNames(true)
}

func (s *shell) keywordChoices(function string) []string {
	var choices []string
	for _, b := range s.in.Workspace().Builtins() {
		if b.Name == function {
			for _, keyword := range b.Keywords {
				choices = append(choices, keyword+"=")
			}
		}
	}
	return choices
}

// pathChoices leaves out hidden files until their dot is typed.
func pathChoices(path string) (typed string, choices []string) {
	dir, typed := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, typed) || (typed == "" && name[0] == '.') {
			continue
		}
		if info, err := os.Stat(dir + name); err == nil && info.IsDir() {
			name += "/"
		}
		choices = append(choices, name)
	}
	return typed, choices
}

// commonPrefix stops short of a control character, which a file's name may hold.
func commonPrefix(sorted []string) string {
	if len(sorted) == 0 {
		return ""
	}
	first, last := sorted[0], sorted[len(sorted)-1]
	for i, r := range first {
		if unicode.IsControl(r) || !strings.HasPrefix(last[i:], string(r)) {
			return first[:i]
		}
	}
	return first
}

func inColumns(choices []string, width int) string {
	shown, widest := choices[:min(len(choices), mostChoices)], 0
	for _, choice := range shown {
		widest = max(widest, utf8.RuneCountInString(choice)+2)
	}
	var text strings.Builder
	for row := range slices.Chunk(shown, max(width/widest, 1)) {
		var line string
		for _, choice := range row {
			line += fmt.Sprintf("%-*s", widest, withoutControls(choice))
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	if len(shown) < len(choices) {
		fmt.Fprintf(&text, "... and %d more\n", len(choices)-len(shown))
	}
	return text.String()
}

// withoutControls drops what a terminal or readline would act on, but for newlines and tabs.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
