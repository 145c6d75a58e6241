package lower

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/nest"
)

// TestLower checks the cases in testdata. Each is a title after "=== ", a script, a line "---", and what the script's last
// statement is lowered to. See readScript for the scripts. To write the results anew, and then read them:
//
//	go test ./eval/internal/lower -args update
func TestLower(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) { checkFile(t, file) })
	}
}

func checkFile(t *testing.T, file string) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	update := flag.Arg(0) == "update"
	cases := strings.Split("\n"+strings.ReplaceAll(string(data), "\r\n", "\n"), "\n=== ")[1:]
	for i, text := range cases {
		title, rest, _ := strings.Cut(text, "\n")
		source, want, _ := strings.Cut(rest, "---\n")
		t.Run(title, func(t *testing.T) {
			got := lowered(readScript(t, source))
			if got != want && !update {
				t.Errorf("%s\n%sgot:\n%swant:\n%s", file, source, got, want)
			}
			cases[i] = title + "\n" + source + "---\n" + got
		})
	}
	if !update {
		return
	}
	if err := os.WriteFile(file, []byte("=== "+strings.Join(cases, "\n=== ")), 0o644); err != nil {
		t.Fatal(err)
	}
}

// lowered gives the refusal, or the nest and then what the program says of its loops, exits and races.
func lowered(s *script) string {
	p, refusal := Lower(s.world, &s.loop, &s.entry, s.style)
	if refusal != nil {
		return describe(refusal) + "\n"
	}
	nameInputs(p)
	var text strings.Builder
	text.WriteString(p.Nest.String())
	for _, note := range p.Notes {
		if note.Dependence != "" {
			fmt.Fprintf(&text, "the loop at %s is serial: %s\n", note.At, note.Dependence)
		}
	}
	for number, exit := range p.Exits {
		if !isTaken(p.Nest, number) {
			continue
		}
		fmt.Fprintf(&text, "exit %d: from line %d", number, s.line(exit.Statement))
		switch {
		case p.Abandons(number):
			text.WriteString(", abandons the run")
		case !s.loop.IsKernel():
			fmt.Fprintf(&text, ", resumes at line %d", s.line(exit.Path[len(exit.Path)-1]))
		}
		if exit.Planned != nil {
			text.WriteString(", " + describe(exit.Planned))
		}
		text.WriteString("\n")
	}
	if p.CanElide && s.style != Eliding {
		text.WriteString("copies could be elided\n")
	}
	binding := p.Bind(&s.entry)
	switch failed, ok := binding.Start(); {
	case !ok:
		fmt.Fprintf(&text, "with these values, a guard of line %d fails before the loop starts\n", s.line(failed.Statement))
	case len(p.unproved) > 0:
		fmt.Fprintf(&text, "unproved dependences: %d; may race with these values: %t\n", len(p.unproved), binding.MayRace())
	}
	return text.String()
}

func describe(r *Refusal) string {
	if r.Lasting {
		return fmt.Sprintf("refused for good at %s: %s", r.At, r.Why)
	}
	return fmt.Sprintf("refused at %s: %s", r.At, r.Why)
}

// isTaken reports whether a guard leads to an exit.
func isTaken(n *nest.Nest, exit int) bool {
	for s := range nest.All(n.Root) {
		if s.Kind == nest.Guard && s.Exit == exit {
			return true
		}
	}
	for _, r := range n.Requires {
		if r.Exit == exit && exit != 0 {
			return true
		}
	}
	return false
}

// nameInputs says in the nest what Bind puts in each input.
func nameInputs(p *Program) {
	name := func(r nest.Reg, text string) {
		if register := &p.Nest.Registers[r]; register.Role == nest.Input {
			register.Name = text
		}
	}
	name(p.From, "from")
	name(p.To, "to")
	name(p.start, "start")
	name(p.step, "step")
	name(p.iterations, "iterations")
	name(p.seed, "seed")
	name(p.firstStream, "stream")
	for _, b := range p.Nest.Buffers {
		name(b.Capacity, "capacity")
	}
	for _, r := range p.references {
		if r.array == nil {
			continue
		}
		buffer := &p.Nest.Buffers[r.array.buffer.Index]
		if r == p.source {
			buffer.Name = "source"
		}
		array := buffer.Name
		name(r.array.offset, array+".offset")
		for axis, size := range r.array.dims {
			name(size, fmt.Sprint(array, ".dim", axis))
		}
	}
}
