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
	case place.quote >= 0 && lastName(before[:place.quote]) == "f":
		if open := strings.LastIndexAny(before, "{}"); open > place.quote && before[open] == '{' {
			return s.codeChoices(before[open+1:])
		}
		return "", nil
	case place.quote >= 0:
		if table, indexed := strings.CutSuffix(before[:place.quote], "["); indexed && s.columns(table) != nil {
			return before[place.quote+1:], s.columns(table)
		}
		return pathChoices(before[place.quote+1:])
	}
	typed = lastName(before)
	if receiver, dotted := strings.CutSuffix(strings.TrimSuffix(before, typed), "."); dotted {
		return typed, s.memberChoices(receiver)
	}
	choices = slices.Concat(s.variableNames(), s.builtinNames(false), highlight.Keywords(), highlight.Constants())
	if len(place.opens) > 0 {
		choices = append(choices, s.keywordChoices(before[:place.opens[len(place.opens)-1]])...)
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

// lastPath gives the names, with dots between them, that end a text.
func lastPath(text string) []string {
	return strings.Split(text[len(strings.TrimRightFunc(text, func(r rune) bool { return isNameRune(r) || r == '.' })):], ".")
}

// columns gives nil unless the text ends with a table, such as t or p.inner.
func (s *Session) columns(text string) []string {
	path := lastPath(text)
	return s.in.Workspace().Columns(path[0], path[1:]...)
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
	return append(s.builtinNames(true), s.in.Workspace().Properties()...)
}

// keywordChoices is for the function that a text ends with.
func (s *Session) keywordChoices(text string) (choices []string) {
	path := lastPath(text)
	keywords := s.in.Workspace().Keywords(path[0], path[1:]...)
	for _, b := range s.in.Workspace().Builtins() {
		if b.Name == lastName(text) && keywords == nil {
			keywords = b.Keywords
		}
	}
	for _, keyword := range keywords {
		choices = append(choices, keyword+"=")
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
