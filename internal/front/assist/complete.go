package assist

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/highlight"
)

// Choice is a way to complete what is being typed.
type Choice struct {
	Text string
	Kind ChoiceKind

	defined *definition // if it is a function of the source or of a module
}

// ChoiceKind says what a Choice names.
type ChoiceKind uint8

// The kinds of Choice.
const (
	Variable ChoiceKind = iota
	Function
	Method
	Field
	Argument // its name, with the =
	Keyword
	Constant
	File
	Folder
)

// Complete gives the word that ends at the cursor, and in order the choices that start with it.
func (c *Cursor) Complete() (typed string, choices []Choice) {
	switch {
	case c.inComment():
	case c.inString():
		typed, choices = c.stringChoices()
	default:
		typed = LastName(c.source.Text[:c.offset])
		choices = c.codeChoices(typed)
	}
	return typed, Matching(typed, choices)
}

// Explain describes a choice that is a function or a method, in a line each. Of any other it says nothing.
func (c *Cursor) Explain(choice Choice) (usage, summary string) {
	switch b := c.Builtins.Find(choice.Text); {
	case choice.defined != nil:
		return choice.defined.signature().String(), choice.defined.summary()
	case choice.Kind == Function:
		return b.Function.String(), b.Summary
	case choice.Kind == Method:
		return b.Methods[0].String(), b.Summary
	}
	return "", ""
}

// Matching sorts the choices that start with what is typed, and keeps the first of those that are spelled alike.
// It drops any that has a control code.
func Matching(typed string, choices []Choice) []Choice {
	choices = slices.DeleteFunc(choices, func(c Choice) bool { return !strings.HasPrefix(c.Text, typed) || plaintext.Line(c.Text) != c.Text })
	slices.SortStableFunc(choices, func(a, b Choice) int { return strings.Compare(a.Text, b.Text) })
	return slices.CompactFunc(choices, func(a, b Choice) bool { return a.Text == b.Text })
}

// Choices makes some of one kind.
func Choices(kind ChoiceKind, texts []string) []Choice {
	choices := make([]Choice, len(texts))
	for i, text := range texts {
		choices[i] = Choice{Text: text, Kind: kind}
	}
	return choices
}

func (c *Cursor) stringChoices() (typed string, choices []Choice) {
	before := strings.TrimPrefix(c.source.Text[c.token(c.last).offset:c.offset], "r")
	if lang.OpeningQuote(before) == "" { // it is a part of an f-string
		return "", nil
	}
	typed = before[len(lang.OpeningQuote(before)):]
	if fields, isTable := c.fieldChoices(c.last-2, typed); isTable && c.text(c.last-1) == "[" {
		return typed, fields
	}
	return PathChoices(c.source.Folder, typed)
}

func (c *Cursor) codeChoices(typed string) []Choice {
	previous := c.lastBefore(c.offset - len(typed))
	if c.text(previous) == "." {
		return c.memberChoices(previous-1, typed)
	}
	var choices []Choice
	for names, seesLater := range c.scopes(c.Outline, c.last) {
		choices = append(choices, c.definedChoices(names, Variable, typed, seesLater)...)
	}
	if c.Workspace != nil {
		choices = append(choices, Choices(Variable, c.Workspace.Names())...)
	}
	return slices.Concat(choices, Choices(Function, c.Builtins.Names()), c.argumentChoices(previous),
		Choices(Keyword, highlight.Keywords()), Choices(Constant, append(highlight.Constants(), "args", "script_dir")))
}

// definedChoices leaves out the definition that is being typed.
func (c *Cursor) definedChoices(names namespace, kind ChoiceKind, typed string, seesLater bool) (choices []Choice) {
	for name, definitions := range names {
		if !strings.HasPrefix(name, typed) {
			continue
		}
		switch d := choose(definitions, c.Outline, c.last, seesLater); {
		case d == nil, len(definitions) == 1 && d.outline == c.Outline && d.token == c.word():
		case d.function != nil:
			choices = append(choices, Choice{Text: name, Kind: Function, defined: d})
		default:
			choices = append(choices, Choice{Text: name, Kind: kind})
		}
	}
	return choices
}

// memberChoices gives what may follow a dot, after the value that ends with a token.
func (c *Cursor) memberChoices(receiver int, typed string) []Choice {
	if fields, isTable := c.fieldChoices(receiver, typed); isTable {
		return slices.DeleteFunc(fields, func(field Choice) bool { return LastName(field.Text) != field.Text })
	}
	if c.token(receiver).kind == numberToken && typed == "" { // it is a decimal point
		return nil
	}
	methods := slices.DeleteFunc(c.Builtins.Names(), func(name string) bool { return c.Builtins.Find(name).Methods == nil })
	return append(Choices(Method, methods), Choices(Field, c.Builtins.Properties())...)
}

// fieldChoices is for a table or a module that ends with a token, such as t or p.inner.
func (c *Cursor) fieldChoices(last int, typed string) (choices []Choice, isTable bool) {
	members := c.resolver().members(c.Outline, last)
	var columns []string
	if c.Workspace != nil {
		path := c.path(last)
		columns = c.Workspace.Columns(path[0], path[1:]...)
	}
	return append(c.definedChoices(members, Field, typed, true), Choices(Field, columns)...), members != nil || columns != nil
}

// argumentChoices gives the keywords of the call under way, if an argument starts after a token.
func (c *Cursor) argumentChoices(previous int) (choices []Choice) {
	t := c.token(previous)
	if t.level.part != arguments || t.text != "(" && t.text != "," {
		return nil
	}
	equals := "="
	if c.isKeyword(c.word()) { // it is there already
		equals = ""
	}
	for _, keyword := range c.keywordsOf(t.level.opener - 1) {
		choices = append(choices, Choice{Text: keyword + equals, Kind: Argument})
	}
	return choices
}

// keywordsOf is for the function that a token names. A definition in the source is newer than one that has run.
func (c *Cursor) keywordsOf(name int) []string {
	if c.Workspace != nil && c.meaning(name) == nil {
		path := c.path(name)
		if keywords := c.Workspace.Keywords(path[0], path[1:]...); keywords != nil {
			return keywords
		}
	}
	if call := c.callee(name); call != nil {
		return call.Forms[0].Keywords()
	}
	return nil
}

// PathChoices completes the last part of a path, which may start from a folder. It leaves out hidden files until their dot is typed.
func PathChoices(from, path string) (typed string, choices []Choice) {
	folder, typed := filepath.Split(path)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(from, folder)
	}
	entries, _ := os.ReadDir(filepath.Clean(folder))
	for _, entry := range entries {
		choice := Choice{Text: entry.Name(), Kind: File}
		if !strings.HasPrefix(choice.Text, typed) || (typed == "" && choice.Text[0] == '.') {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, choice.Text)); err == nil && info.IsDir() {
			choice = Choice{Text: choice.Text + "/", Kind: Folder}
		}
		choices = append(choices, choice)
	}
	return typed, choices
}
