package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/internal/front/assist"
)

// argumentKind says how a command's argument is read and completed.
type argumentKind uint8

const (
	takesNothing argumentKind = iota
	takesCode
	takesPath
	takesVariables
	takesTopic
	takesDevice
	takesNumber
)

// command is a line that starts with a colon.
type command struct {
	name     string
	argument string // as help shows it; in brackets if it may be left out
	takes    argumentKind
	help     string
	run      func(s *Session, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{":help", "[NAME]", takesTopic, "this list; a function or a topic; or a search for a word", (*Session).help},
		{":tour", "[STEP]", takesNumber, "a ten-minute lesson, one step for each Enter", (*Session).startTour},
		{":vars", "", takesNothing, "the variables: type, shape, bytes, stored or pending", (*Session).listVariables},
		{":mem", "", takesNothing, "the device's memory", (*Session).showMemory},
		{":clear", "[NAME...]", takesVariables, "forgets those variables, or all", (*Session).forget},
		{":time", "EXPR", takesCode, "the first run, then the median of repeats", (*Session).time},
		{":profile", "CODE", takesCode, "runs it, or a .clv file, and lists the lines by time", (*Session).profile},
		{":explain", "EXPR", takesCode, "its kernels and their bytes, or how a loop runs", (*Session).explain},
		{":source", "EXPR", takesCode, "its tree, graphs and OpenCL C; or a function's code", (*Session).showSource},
		{":debug", "[CALL]", takesNumber, "after an error, looks at the failing function's variables", (*Session).debug},
		{":edit", "[NAME]", takesVariables, "opens a function, or the last input, in $EDITOR", (*Session).edit},
		{":devices", "", takesNothing, "lists the devices", (*Session).listDevices},
		{":device", "[D]", takesDevice, "moves all variables to another device", (*Session).changeDevice},
		{":run", "FILE", takesPath, "runs a script here", (*Session).runFile},
		{":save", "FILE", takesPath, "writes variables and functions to an .npz file", (*Session).save},
		{":restore", "FILE", takesPath, "reads them back", (*Session).restore},
		{":quit", "", takesNothing, "leaves, as Ctrl-D does", (*Session).quit},
	}
}

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

func (c command) usage() string { return strings.TrimSpace(c.name + " " + c.argument) }

func parseCommand(text string) (c command, argument string, err error) {
	name := strings.TrimSpace(text)
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, argument = name[:end], strings.TrimSpace(name[end:])
	}
	switch name {
	case ":h", ":?":
		name = ":help"
	case ":q", ":exit":
		name = ":quit"
	}
	hint, distance := ":help lists them", 3 // more edits than a typo has
	for _, c := range commands() {
		switch d := levenshtein.ComputeDistance(name, c.name); {
		case d == 0:
			return c, argument, nil
		case len(name) > 1 && distance > 0 && strings.HasPrefix(c.name, name):
			hint, distance = "did you mean "+c.name+"?", 0
		case d < distance:
			hint, distance = "did you mean "+c.name+"?", d
		}
	}
	return command{}, "", fmt.Errorf("there is no command %.40s; %s", name, hint)
}

func (s *Session) runCommand(ctx context.Context, text string) error {
	c, argument, err := parseCommand(text)
	if err != nil {
		return err
	}
	if c.takes == takesCode {
		s.skip(strings.TrimSuffix(strings.TrimRightFunc(text, unicode.IsSpace), argument))
	} else {
		argument = plainArgument(argument)
	}
	switch {
	case s.InDebug() && !slices.Contains([]string{":help", ":vars", ":mem", ":profile", ":debug", ":quit"}, c.name):
		return fmt.Errorf("%s does not work under :debug; :quit leaves that", c.name)
	case argument != "" && c.takes == takesNothing:
		return fmt.Errorf("%s takes no argument, found %.40q", c.name, argument)
	case argument == "" && c.argument != "" && c.argument[0] != '[':
		return fmt.Errorf("%s needs an argument: %s", c.name, c.usage())
	}
	return c.run(s, ctx, argument)
}

// plainArgument drops the quotes around an argument, or else a comment after it.
func plainArgument(argument string) string {
	if argument != "" && (argument[0] == '"' || argument[0] == '\'') {
		inside, _, _ := strings.Cut(argument[1:], argument[:1])
		return inside
	}
	argument, _, _ = strings.Cut(" "+argument, " #")
	return strings.TrimSpace(argument)
}

// bareCommand turns what people type at other prompts into a command, unless it names a variable.
func (s *Session) bareCommand(text string) string {
	switch word := strings.TrimSpace(text); {
	case strings.HasPrefix(word, "?"):
		return ":help " + word[1:]
	case len(word) > 1 && word == assist.LastName(word[:len(word)-1])+"?":
		return ":help " + word[:len(word)-1]
	case word != "help" && word != "exit" && word != "quit", s.in.Workspace().Has(word):
		return text
	case word == "help":
		return ":help"
	}
	return ":quit"
}

const keysHelp = `
Tab completes. Up, Down and Ctrl-R find earlier entries. Alt-Enter adds a line.
Ctrl-C clears the line, or stops what is running and keeps the variables.
`

func (s *Session) help(ctx context.Context, topic string) error {
	named := slices.Contains(commandNames(), ":"+topic) && !slices.Contains(s.in.Workspace().Builtins().Names(), topic)
	if named {
		topic = ":" + topic
	}
	switch {
	case topic == "":
		s.listCommands(commands()...)
		if s.Wrap != nil {
			fmt.Fprint(s.out, keysHelp)
		}
		fmt.Fprintln(s.out)
		return s.in.Workspace().Enter(ctx, "help()")
	case isCommand(topic):
		c, _, err := parseCommand(topic)
		if err == nil {
			s.listCommands(c)
		}
		return err
	}
	err := s.in.Workspace().Enter(ctx, "help("+strconv.Quote(strings.TrimSuffix(topic, "()"))+")")
	return cmp.Or(errors.Unwrap(err), err) // without the line of code, which would only repeat the topic
}

func (s *Session) listCommands(list ...command) {
	var rows [][]string
	for _, c := range list {
		rows = append(rows, []string{c.usage(), c.help})
	}
	fmt.Fprint(s.out, aligned(rows))
}

// aligned lays rows out in columns.
func aligned(rows [][]string) string {
	var table, text strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	columns.Flush()
	for line := range strings.Lines(table.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}

func (s *Session) explain(ctx context.Context, code string) error {
	return s.atOrigin().Explain(ctx, code, false)
}

func (s *Session) showSource(ctx context.Context, code string) error {
	return s.atOrigin().Explain(ctx, code, true)
}

func (s *Session) runFile(ctx context.Context, path string) error { return s.in.RunFile(ctx, path) }

// quit leaves :debug or the tour first, as the user's own variables are waiting behind it.
func (s *Session) quit(context.Context, string) error {
	if s.InDebug() {
		s.in.Workspace().PostMortem.Leave()
		return nil
	}
	if s.tour != nil {
		s.endTour()
		return nil
	}
	return &eval.ExitError{}
}
