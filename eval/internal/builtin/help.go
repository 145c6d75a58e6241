package builtin

import (
	"cmp"
	_ "embed" // for the topics
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// helpWidth fits the narrowest usual terminal.
const helpWidth = 80

// In the topics, "# " starts one with its names.
//
//go:embed topics.txt
var topics string

// HelpOn describes the function or the topic of that name, or gives "".
func (ctx *Context) HelpOn(name string) string {
	if x := ctx.Program.Global(name); x.Kind == value.FunctionKind {
		return ctx.Library.HelpOnFunction(x.Function())
	}
	return ctx.Library.HelpOn(name)
}

// HelpOn describes the built-in or the topic of that name, or gives "".
func (l *Library) HelpOn(name string) string {
	var pages []string
	if b := l.Find(name); b != nil {
		pages = append(pages, b.helpPage())
	}
	for names, text := range eachTopic {
		if slices.Contains(names, strings.ToLower(name)) {
			pages = append(pages, text)
		}
	}
	return strings.Join(pages, "\n")
}

func eachTopic(yield func(names []string, text string) bool) {
	for _, topic := range strings.Split("\n"+strings.ReplaceAll(topics, "\r", ""), "\n# ")[1:] {
		if names, text, _ := strings.Cut(topic, "\n"); !yield(strings.Fields(names), strings.TrimSpace(text)+"\n") {
			return
		}
	}
}

func (l *Library) ListMatches(words string) string {
	var page strings.Builder
	for _, b := range l.search(words) {
		page.WriteString(wrapped(fmt.Sprintf("%-12s ", b.Name), b.Help))
	}
	return page.String()
}

// HelpOnFunction shows, of a script's function, the comment on the lines just above it.
func (l *Library) HelpOnFunction(fn *value.Function) string {
	if fn.IsBuiltin() {
		return l.Named(fn.Name).helpPage()
	}
	comment := ""
	if code := fn.Root().Code; code != nil {
		comment = lang.CommentAbove(code.Source.Text[:code.Scope.Node.Offset])
	}
	return fn.String() + "\n" + comment
}

// CodeOn gives the text of the function of that name, with that of the private ones which it calls; or "" if there is none.
func (ctx *Context) CodeOn(name string) string {
	b := ctx.Library.Find(name)
	switch x := ctx.Program.Global(name); {
	case x.Kind == value.FunctionKind && x.Function().Root().Code != nil:
		return strings.TrimSpace(x.Function().Root().Code.Scope.Top.Text) + "\n"
	case x.Kind == value.FunctionKind:
		b = ctx.Library.Named(x.Function().Root().Name)
	case x.Kind != value.UndefinedKind:
		return ""
	case strings.HasPrefix(name, "_"):
		b = ctx.Library.Named(name)
	}
	if b == nil {
		return ""
	}
	b = cmp.Or(b.Extension, b)
	if b.Written == nil {
		return b.Usage() + " is written in Go.\n"
	}
	var texts []string
	for shown := []*Builtin{b}; len(texts) < len(shown); {
		next := shown[len(texts)].Written
		texts = append(texts, next.Comment+next.Definition+"\n")
		for _, called := range regexp.MustCompile(`\b_\w+`).FindAllString(next.Comment+next.Definition, -1) {
			if helper := ctx.Library.Named(called); helper != nil && helper.Written != nil && !slices.Contains(shown, helper) {
				shown = append(shown, helper)
			}
		}
	}
	return strings.Join(texts, "\n")
}

// search gives the rows whose spellings, group and help line hold all of the words.
func (l *Library) search(words string) []*Builtin {
	var found []*Builtin
	for i := range l.Rows {
		b := &l.Rows[i]
		about := fault.Fold(strings.Join(append(b.Spellings(), b.Group, b.Help), " "))
		if !slices.ContainsFunc(strings.Fields(fault.Fold(words)), func(word string) bool { return !strings.Contains(about, word) }) {
			found = append(found, b)
		}
	}
	return found
}

// groupOrder is that of the reference. A group that is not listed comes after the elementwise ones, which come first.
const groupOrder = `Types Special functions Reductions Statistics Distributions Tests Grouping Making Random Structure Lists, tables Text, dates
	Algorithms Signals Filters Sparse matrices Equations Gradients, fitting Kernels Clusters Files Pictures Control`

// ByGroup gathers the rows under their headings.
func (l *Library) ByGroup() [][]*Builtin {
	var all [][]*Builtin
	for i := range l.Rows {
		b := &l.Rows[i]
		at := slices.IndexFunc(all, func(group []*Builtin) bool { return group[0].Group == b.Group })
		if at < 0 {
			at, all = len(all), append(all, nil)
		}
		all[at] = append(all[at], b)
	}
	slices.SortStableFunc(all, func(a, b []*Builtin) int {
		return strings.Index(groupOrder, a[0].Group) - strings.Index(groupOrder, b[0].Group)
	})
	return all
}

func (l *Library) Overview() string {
	var page strings.Builder
	for _, group := range l.ByGroup() {
		var names []string
		for _, b := range group {
			names = append(names, b.Name)
		}
		page.WriteString(wrapped(fmt.Sprintf("%-19s", group[0].Group), strings.Join(names, " ")))
	}
	var subjects []string
	for names := range eachTopic {
		subjects = append(subjects, names[0])
	}
	page.WriteString(wrapped(fmt.Sprintf("%-19s", "Topics"), strings.Join(subjects, " ")))
	return page.String() + "\nhelp(rem) describes a function, and help(\"remainder\") searches.\n"
}

// Usage is the call as a user writes it. A parameter that has "=" is given by name or has a default.
func (b *Builtin) Usage() string {
	if b.Extension != nil {
		return b.Extension.Usage()
	}
	var shown []string
	byName := false
	for field := range strings.SplitSeq(b.Params, ", ") {
		name, optional := strings.CutSuffix(strings.Replace(field, " = None", "?", 1), "?")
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
	return b.Name + "(" + strings.Join(shown, ", ") + ")"
}

// methodUsage gives the method forms, one a line.
func (b *Builtin) methodUsage() []string {
	switch b.Method {
	case NotMethod:
		return nil
	case Elementwise:
		forms := MethodForms(b)
		for i, meaning := range []string{"in place", "from sources", "in place, on n elements from i", "from sources, on n elements"} {
			forms[i] += ": " + meaning
		}
		return forms
	}
	s := b.Signature()
	arguments := s.ParameterNames()[1:s.Positional]
	if s.Variadic {
		arguments = append(arguments, "...")
	}
	form := func(more ...string) string {
		return fmt.Sprintf("v.%s(%s)", b.Name, strings.Join(slices.Concat(arguments, more), ", "))
	}
	switch b.Method {
	case InPlace:
		return []string{form() + ": in place"}
	case Reduces:
		return []string{form(), form("i", "n") + ": of n elements from i"}
	}
	return []string{form()}
}

func (b *Builtin) helpPage() string {
	page := wrapped("", b.Usage()) + wrapped("  ", b.Help)
	entry := func(label string, lines ...string) {
		for _, line := range lines {
			page += wrapped(fmt.Sprintf("  %-10s", label), line)
			label = ""
		}
	}
	if b.Aliases != "" {
		entry("also", strings.Join(b.Spellings()[1:], ", "))
	}
	entry("methods", b.methodUsage()...)
	if b.Op != nil && b.Op.ULP > 0 {
		entry("accuracy", fmt.Sprintf("within %d ULP for real values", b.Op.ULP))
	}
	return page + fmt.Sprintf("  %-10s%s\n", "example", b.Example) // on one line, so that it can be pasted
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

// MethodForms spells out the four forms of an elementwise function, for array operands.
func MethodForms(b *Builtin) []string {
	operands := b.Signature().ParameterNames()
	var forms []string
	for _, ranged := range []bool{false, true} {
		for _, listed := range [][]string{operands[1:], operands} {
			arguments := append([]string{}, listed...)
			if ranged {
				for _, operand := range listed {
					if operand != "s" { // by convention a number
						arguments = append(arguments, operand+"i")
					}
				}
				arguments = append(arguments, "i", "n")
			}
			forms = append(forms, fmt.Sprintf("v.%s(%s)", b.Name, strings.Join(arguments, ", ")))
		}
	}
	return forms
}
