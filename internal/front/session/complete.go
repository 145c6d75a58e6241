package session

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang/highlight"
)

// Complete gives the word that ends a line before the cursor, and the choices that start with it.
func (s *Session) Complete(before string) (typed string, choices []string) {
	if isCommand(before) {
		typed, choices = s.commandChoices(strings.TrimLeft(before, " \t"))
	} else {
		typed, choices = s.codeChoices(before)
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, typed) || plaintext.Line(choice) != choice })
	slices.Sort(choices)
	return typed, slices.Compact(choices)
}

func (s *Session) commandChoices(before string) (typed string, choices []string) {
	name, argument, hasArgument := strings.Cut(before, " ")
	if !hasArgument {
		return name, commandNames()
	}
	c, _, _ := parseCommand(name)
	argument = strings.TrimLeft(argument, " ")
	switch c.takes {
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

func (s *Session) codeChoices(before string) (typed string, choices []string) {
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
	choices = slices.Concat(s.variableNames(), s.builtinNames(false), highlight.Keywords(), highlight.Constants())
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

// Inspect describes the name at the cursor, or else the function whose call it is in. It gives "" if there is nothing to say.
func (s *Session) Inspect(before, after string) string {
	rest := after[:len(after)-len(strings.TrimLeftFunc(after, isNameRune))]
	names := []string{lastName(before) + rest}
	for _, open := range slices.Backward(scanLine(before).opens) {
		names = append(names, lastName(before[:open]))
	}
	if c, _, err := parseCommand(before + rest); err == nil && len(strings.Fields(before)) == 1 {
		return aligned([][]string{{c.usage(), c.help}})
	}
	for _, name := range names {
		if page := s.in.Workspace().Describe(name); page != "" {
			return page
		}
	}
	return ""
}

func (s *Session) variableNames() []string {
	var names []string
	for _, v := range s.in.Workspace().Variables() {
		names = append(names, v.Name)
	}
	return names
}

// columns gives nil unless the variable is a table.
func (s *Session) columns(variable string) []string {
	for _, v := range s.in.Workspace().Variables() {
		if v.Name == variable {
			return slices.Clone(v.Columns)
		}
	}
	return nil
}

func (s *Session) builtinNames(methodsOnly bool) []string {
	var names []string
	for _, b := range s.in.Workspace().Builtins() {
		if b.Method || !methodsOnly {
			names = append(names, b.Name)
		}
	}
	return names
}

// memberChoices gives what may follow a dot.
func (s *Session) memberChoices(receiver string) []string {
	if columns := s.columns(receiver); columns != nil {
		return slices.DeleteFunc(columns, func(name string) bool { return lastName(name) != name })
	}
	return s.builtinNames(true)
}

func (s *Session) keywordChoices(function string) []string {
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
