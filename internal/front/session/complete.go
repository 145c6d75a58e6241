package session

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/highlight"
)

// Complete takes an entry up to the cursor. It gives the word that ends there, and the choices that start with it.
func (s *Session) Complete(before string) (typed string, choices []string) {
	if code, command := splitAtCursor(before); command != "" {
		typed, choices = s.commandChoices(command)
	} else {
		typed, choices = s.codeChoices(code)
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, typed) || plaintext.Line(choice) != choice })
	slices.Sort(choices)
	return typed, slices.Compact(choices)
}

// splitAtCursor gives the code in an entry's text before the cursor, and the command that the cursor is in, unless it is in code.
func splitAtCursor(before string) (code, command string) {
	parts := splitEntry(before + " ") // so that an empty last line is a part
	for _, part := range parts[:len(parts)-1] {
		if !isAside(part) {
			code += part
		}
	}
	last := strings.TrimSuffix(parts[len(parts)-1], " ")
	if !isCommand(last) {
		return code + last, ""
	}
	command = strings.TrimLeftFunc(last, unicode.IsSpace)
	if c, _, _ := parseCommand(command); c.takes == takesCode && len(command) > len(c.name) {
		return code + command[len(c.name):], ""
	}
	return code, command
}

func (s *Session) commandChoices(before string) (typed string, choices []string) {
	name, argument, hasArgument := strings.Cut(before, " ")
	if !hasArgument {
		return name, commandNames()
	}
	c, _, _ := parseCommand(name)
	argument = strings.TrimLeft(argument, " ")
	switch c.takes {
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
	above := outlineOf(before)
	switch {
	case above.inComment:
		return "", nil
	case above.quote >= 0 && lastName(before[:above.quote]) == "f":
		if open := strings.LastIndexAny(before, "{}"); open > above.quote && before[open] == '{' {
			return s.codeChoices(before[:above.quote-1] + " " + before[open+1:])
		}
		return "", nil
	case above.quote >= 0:
		if table, indexed := strings.CutSuffix(before[:above.quote], "["); indexed && s.columns(above, table) != nil {
			return before[above.quote+1:], s.columns(above, table)
		}
		return pathChoices(before[above.quote+1:])
	}
	typed = lastName(before)
	if receiver, dotted := strings.CutSuffix(strings.TrimSuffix(before, typed), "."); dotted {
		return typed, s.memberChoices(above, receiver)
	}
	choices = slices.Concat(above.names(), s.variableNames(), s.builtinNames(false), highlight.Keywords(), highlight.Constants())
	if calls := above.openCalls(); len(calls) > 0 {
		choices = append(choices, s.keywordChoices(above, before[:calls[0]])...)
	}
	return typed, choices
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func lastName(text string) string { return text[len(strings.TrimRightFunc(text, isNameRune)):] }

// Inspect takes an entry on each side of the cursor. It describes the name there, or else the function whose call it is in.
// It gives "" if there is nothing to say.
func (s *Session) Inspect(before, after string) string {
	rest := after[:len(after)-len(strings.TrimLeftFunc(after, isNameRune))]
	code, command := splitAtCursor(before)
	if c, _, err := parseCommand(command + rest); err == nil && len(strings.Fields(command)) == 1 {
		return aligned([][]string{{c.usage(), c.help}})
	}
	above, atCursor := outlineOf(code), lastName(before)+rest
	names := []string{atCursor}
	for _, open := range above.openCalls() {
		names = append(names, lastName(code[:open]))
	}
	for _, name := range names {
		d, page := above.find(name), s.in.Workspace().Describe(name)
		switch {
		case d != nil && d.heading != "":
			return d.heading + "\n" + lang.CommentAbove(code[:d.offset])
		case page != "" && (d == nil || !d.isLocal):
			return page
		}
	}
	if d := above.find(atCursor); d != nil { // it has no value until its line has run
		lineBefore, lineAfter := lang.Position{Source: &lang.Source{Text: code + after}, Offset: d.offset}.SplitLine()
		return strings.TrimSpace(lineBefore+lineAfter) + "\n"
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
func (s *Session) columns(above *outline, text string) []string {
	path := lastPath(text)
	if d := above.find(path[0]); d != nil && len(path) == 1 && d.columns != nil {
		return slices.Concat(d.columns, s.in.Workspace().Columns(path[0]))
	}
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
func (s *Session) memberChoices(above *outline, receiver string) []string {
	if columns := s.columns(above, receiver); columns != nil {
		return slices.DeleteFunc(columns, func(name string) bool { return lastName(name) != name })
	}
	return append(s.builtinNames(true), s.in.Workspace().Properties()...)
}

// keywordChoices is for the function that a text ends with.
func (s *Session) keywordChoices(above *outline, text string) (choices []string) {
	path := lastPath(text)
	keywords := s.in.Workspace().Keywords(path[0], path[1:]...)
	for _, b := range s.in.Workspace().Builtins() {
		if b.Name == lastName(text) && keywords == nil {
			keywords = b.Keywords
		}
	}
	if d := above.find(lastName(text)); d != nil && d.heading != "" {
		keywords = d.keywords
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
