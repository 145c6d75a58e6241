package eval

import (
	"fmt"
	"slices"
	"strings"
)

// helpWidth fits the narrowest usual terminal.
const helpWidth = 80

func help(c *call) value {
	var page string
	switch x := c.arg("name"); x.kind {
	case undefinedKind:
		page = c.in.library.overview()
	case functionKind:
		page = x.function().help()
	default:
		name := c.want("name", "a function or a string", x.kind == stringKind).text()
		if page = c.in.helpOn(strings.TrimSpace(name)); page == "" {
			c.fail("nothing matches %.40q%s", name, suggest(name, c.in.library.spellings()))
		}
	}
	c.in.print(c.at.site, page)
	return nothing()
}

// helpOn describes the function with that name, or else lists those that the words lead to.
func (in *Interpreter) helpOn(words string) string {
	if x := in.globals[words]; x != nil && x.kind == functionKind {
		return x.function().help()
	}
	if b := in.library.find(words); b != nil {
		return b.helpPage()
	}
	var page strings.Builder
	for _, b := range in.library.search(words) {
		page.WriteString(wrapped(fmt.Sprintf("%-12s ", b.name), b.help))
	}
	return page.String()
}

func (fn *function) help() string {
	if fn.builtin != nil {
		return fn.builtin.helpPage()
	}
	return fmt.Sprintf("fn %s(%s)\n", fn.code.name, strings.Join(fn.code.parameterNames(), ", "))
}

// search gives the rows whose spellings, group and help line hold all of the words.
func (l *library) search(words string) []*builtin {
	var found []*builtin
	for i := range l.rows {
		b := &l.rows[i]
		about := fold(strings.Join(append(b.spellings(), b.group, b.help), " "))
		if !slices.ContainsFunc(strings.Fields(fold(words)), func(word string) bool { return !strings.Contains(about, word) }) {
			found = append(found, b)
		}
	}
	return found
}

// byGroup gathers the rows under their headings, in order of first appearance.
func (l *library) byGroup() [][]*builtin {
	var all [][]*builtin
	for i := range l.rows {
		b := &l.rows[i]
		at := slices.IndexFunc(all, func(group []*builtin) bool { return group[0].group == b.group })
		if at < 0 {
			at, all = len(all), append(all, nil)
		}
		all[at] = append(all[at], b)
	}
	return all
}

func (l *library) overview() string {
	var page strings.Builder
	for _, group := range l.byGroup() {
		var names []string
		for _, b := range group {
			names = append(names, b.name)
		}
		page.WriteString(wrapped(fmt.Sprintf("%-19s", group[0].group), strings.Join(names, " ")))
	}
	return page.String() + "\nhelp(rem) describes a function, and help(\"remainder\") searches.\n"
}

// usage is the call as a user writes it. A parameter that has "=" is given by name or has a default.
func (b *builtin) usage() string {
	var shown []string
	byName := false
	for field := range strings.SplitSeq(b.params, ", ") {
		name, optional := strings.CutSuffix(field, "?")
		switch {
		case field == "*":
		case optional && byName:
			shown = append(shown, "["+name+"=]")
		case optional:
			shown = append(shown, "["+name+"]")
		default:
			shown = append(shown, strings.Replace(field, " = ", "=", 1))
		}
		byName = byName || field == "*" || strings.HasSuffix(field, "...")
	}
	return b.name + "(" + strings.Join(shown, ", ") + ")"
}

// methodUsage gives the method forms, one a line.
func (b *builtin) methodUsage() []string {
	switch b.method {
	case notMethod:
		return nil
	case elementwise:
		forms := methodForms(b)
		for i, meaning := range []string{"in place", "from sources", "in place, on n elements from i", "from sources, on n elements"} {
			forms[i] += ": " + meaning
		}
		return forms
	}
	s := b.signature()
	arguments := s.parameterNames()[1:s.positional]
	if s.variadic {
		arguments = append(arguments, "...")
	}
	form := func(more ...string) string {
		return fmt.Sprintf("v.%s(%s)", b.name, strings.Join(slices.Concat(arguments, more), ", "))
	}
	switch b.method {
	case inPlace:
		return []string{form() + ": in place"}
	case reduces:
		return []string{form(), form("i", "n") + ": of n elements from i"}
	}
	return []string{form()}
}

func (b *builtin) helpPage() string {
	page := b.usage() + "\n" + wrapped("  ", b.help)
	entry := func(label string, lines ...string) {
		for _, line := range lines {
			page += fmt.Sprintf("  %-10s%s\n", label, line)
			label = ""
		}
	}
	if b.aliases != "" {
		entry("also", strings.Join(b.spellings()[1:], ", "))
	}
	entry("methods", b.methodUsage()...)
	if b.op != nil && b.op.ULP > 0 {
		entry("accuracy", fmt.Sprintf("within %d ULP for real values", b.op.ULP))
	}
	entry("example", b.example)
	return page
}

// wrapped breaks text between words, and lines it up after a label.
func wrapped(label, text string) string {
	var lines strings.Builder
	line := label
	for i, word := range strings.Fields(text) {
		switch {
		case i == 0:
		case len(line)+len(word) >= helpWidth:
			lines.WriteString(line + "\n")
			line = strings.Repeat(" ", len(label))
		default:
			line += " "
		}
		line += word
	}
	return lines.String() + line + "\n"
}
