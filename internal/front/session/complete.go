package session

import (
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/internal/front/assist"
	"github.com/clrepl/clrepl/lang"
)

// Complete takes an entry up to the cursor. It gives the word that ends there, and the choices that start with it.
func (s *Session) Complete(before string) (typed string, texts []string) {
	var choices []assist.Choice
	if code, command := splitAtCursor(before); command != "" {
		typed, choices = s.commandChoices(command)
	} else {
		typed, choices = s.cursorBetween(code, "").Complete()
	}
	for _, choice := range assist.Matching(typed, choices) {
		texts = append(texts, choice.Text)
	}
	return typed, texts
}

// Inspect takes an entry on each side of the cursor. It describes the name there, or else the function whose call it is in.
// It gives "" if there is nothing to say.
func (s *Session) Inspect(before, after string) string {
	code, command := splitAtCursor(before)
	if c, _, err := parseCommand(command + after[:lang.WordLength(after)]); err == nil && len(strings.Fields(command)) == 1 {
		return aligned([][]string{{c.usage(), c.help}})
	}
	return s.cursorBetween(code, after).Inspect()
}

func (s *Session) cursorBetween(before, after string) *assist.Cursor {
	w := s.in.Workspace()
	around := assist.Surroundings{Builtins: w.Builtins(), Read: assist.ReadFile, Workspace: &w}
	return around.At(assist.NewOutline(&lang.Source{Text: before + after}), len(before))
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

func (s *Session) commandChoices(before string) (typed string, choices []assist.Choice) {
	name, argument, hasArgument := strings.Cut(before, " ")
	if !hasArgument {
		return name, assist.Choices(assist.Keyword, commandNames())
	}
	c, _, _ := parseCommand(name)
	argument = strings.TrimLeft(argument, " ")
	switch c.takes {
	case takesPath:
		return assist.PathChoices("", strings.TrimLeft(argument, `"'`))
	case takesVariables:
		return assist.LastName(argument), assist.Choices(assist.Variable, s.in.Workspace().Names())
	case takesTopic:
		return argument, assist.Choices(assist.Keyword, append(s.in.Workspace().Builtins().Names(), commandNames()...))
	case takesDevice:
		return argument, assist.Choices(assist.Keyword, []string{"auto", "gpu", "host", "opencl"})
	}
	return "", nil
}
