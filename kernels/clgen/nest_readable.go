package clgen

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/kernels/nest"
)

// Readable gives a nest's kernel for a person to read, without the functions that it calls. Registers and buffers have
// the script's names, constants are written out, and a value that is used once stands where it is used.
// The real source has no text from a script, so that the same kernel serves under any names.
func (g *Generator) Readable(n *nest.Nest, p *nest.Plan) string {
	source := g.nest(n, p, true).Source
	source = source[strings.LastIndex(source, "#define LANES_IN_GROUP"):]
	taken, names := map[string]bool{}, map[string]string{}
	for _, word := range regexp.MustCompile(`\w+`).FindAllString(source, -1) {
		taken[word] = true
	}
	return regexp.MustCompile(`\b[rb]\d+\b`).ReplaceAllStringFunc(source, func(word string) string {
		if names[word] != "" {
			return names[word]
		}
		number, _ := strconv.Atoi(word[1:])
		var name string
		if word[0] == 'r' {
			name = n.Registers[number].Name
		} else {
			name = n.Buffers[number].Name
		}
		name = strings.ReplaceAll(name, " ", "_")
		switch {
		case name == "" || unicode.IsDigit(rune(name[0])) || strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }):
			name = word
		case taken[name]:
			name = fmt.Sprint(name, "_", number)
		}
		taken[name], names[word] = true, name
		return name
	})
}

// findInlined picks the values that Readable does not give a line of their own.
func (w *nestWriter) findInlined() {
	uses := map[nest.Reg]int{}
	for s := range nest.All(w.Root) {
		for _, arg := range s.Args {
			uses[arg]++
		}
	}
	for s := range nest.All(w.Root) {
		if s.Kind <= nest.Below && uses[s.Dst] == 1 && w.Registers[s.Dst].Name == "" && w.plan.Route == nest.Grid {
			w.inlined[s.Dst] = s
		}
	}
}

// readableOperand gives "" for one that is written as in the real source.
func (w *nestWriter) readableOperand(r nest.Reg) string {
	switch register := &w.Registers[r]; {
	case w.inlined == nil:
	case w.inlined[r] != nil:
		text := w.computed(w.inlined[r])
		if before, _, _ := strings.Cut(text, "("); before != "" && !strings.Contains(before, " ") { // a call
			return text
		}
		return "(" + text + ")"
	case register.Role == nest.Constant && register.Type.IsFloat():
		text := fmt.Sprint(real(register.Value.Value(register.Type)))
		if !strings.ContainsAny(text, ".eIN") {
			text += ".0"
		}
		return text
	case register.Role == nest.Input && register.Name != "":
		return fmt.Sprint("r", r)
	}
	return ""
}
