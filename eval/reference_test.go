package eval

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/kernels/ops"
)

// longestResult keeps pictures and pages of text out of the reference's tables.
const longestResult = 90

const referenceHead = `# Functions

<!-- Generated from the tables of built-ins. To rewrite it: go test ./eval -run TestReference -args update -->

%s

At the prompt, ~help(name)~ shows one entry. A name matches in any letter case, with or without underscores. In a parameter list,
~[x]~ may be left out, and so may ~[x=]~, which is given by name. Each result below comes from running its example.

**Methods.** An *elementwise* function fuses with its neighbours and has the four method forms of [the language](language.md#methods).
*In place* means that ~v.f(...)~ stores ~f(v, ...)~ in ~v~, *reads* that it only gives it, and *ranged* that ~v.f(..., i, n)~ also does so
for ~n~ elements from ~i~.

**Error bounds.** The ULP column bounds the error for real values, in units in the last place of f32 or f64; 0 means exact or correctly
rounded, and *steps* that the function is computed as its meaning says, with each step's own bound. [Accuracy](accuracy.md) has the bounds
for complex values and the exceptions.
`

func groupNotes() map[string]string {
	return map[string]string{
		"Reductions": `A reduction covers all elements, or one ~axis~, which may count from the end. ~skipnan=true~ leaves out NaN; otherwise NaN
is passed on. Of an empty array, ~sum~ is 0, ~prod~ is 1 and ~mean~ is ~nan~, and the extremes are errors.

All but ~median~ and ~quantile~, which sort, fuse with their argument and need no room for it ([~prod~](accuracy.md#products) rarely does). Terms are added in a fixed order, so one device gives the
same bits on every run. ~var~ and ~std~ subtract the mean before squaring. ~mean~, ~std~, ~rms~ and ~norm~ rescale where a sum would overflow or a
square underflow.`,
		"Structure": `On a matrix, a function that has an ~axis~ needs it.`,
	}
}

// The page holds the result of every row's example, so this also tests those.
func TestReferenceIsCurrent(t *testing.T) {
	path, err := filepath.Abs("../docs/functions.md")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	page := referencePage(t)
	if slices.Contains(flag.Args(), "update") {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	onDisk, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	have := strings.Split(strings.ReplaceAll(string(onDisk), "\r\n", "\n"), "\n")
	want := strings.Split(page, "\n")
	for i, line := range want {
		if i >= len(have) || have[i] != line || (i == len(want)-1 && len(have) > len(want)) {
			t.Fatalf("docs/functions.md:%d should be\n%s\nIf that is right, run: go test ./eval -run TestReference -args update", i+1, line)
		}
	}
}

func referencePage(t *testing.T) string {
	in, _ := newHost(t, Options{})
	var links []string
	var body strings.Builder
	for _, group := range in.context.Library.ByGroup() {
		heading := group[0].Group
		links = append(links, fmt.Sprintf("[%s](#%s)", heading, strings.ToLower(strings.NewReplacer(", ", "-", " ", "-").Replace(heading))))
		fmt.Fprintf(&body, "\n## %s\n\n", heading)
		if note := groupNotes()[heading]; note != "" {
			body.WriteString(withBackticks(note) + "\n\n")
		}
		lastColumn := "Method"
		if group[len(group)-1].Op != nil {
			body.WriteString("These are elementwise.\n\n")
			lastColumn = "ULP"
		}
		fmt.Fprintf(&body, "| Function | Meaning | Example | Result | %s |\n|---|---|---|---|---|\n", lastColumn)
		for _, b := range group {
			body.WriteString(referenceRow(t, b))
		}
	}
	return fmt.Sprintf(withBackticks(referenceHead), strings.Join(links, " · ")) + body.String()
}

func withBackticks(text string) string { return strings.ReplaceAll(text, "~", "`") }

func referenceRow(t *testing.T, b *builtin.Builtin) string {
	code := func(text string) string { return "`" + strings.ReplaceAll(text, "|", `\|`) + "`" }
	name := code(b.Usage())
	for _, alias := range b.Spellings()[1:] {
		name += ", " + code(alias)
	}
	in, output := newHost(t, Options{})
	mustRun(t, in, b.Example)
	result := strings.NewReplacer("\n ", " ", "\n", " ⏎ ").Replace(strings.TrimSpace(output.String()))
	if result != "" && len(result) <= longestResult {
		result = code(result)
	} else {
		result = ""
	}
	last := map[builtin.MethodKind]string{builtin.Reads: "reads", builtin.Reduces: "ranged", builtin.InPlace: "in place"}[b.Method]
	switch {
	case b.Op != nil && b.Op.Code() == ops.Inv:
		last = "in place"
	case b.Op != nil && b.Op.Formula != nil && b.Op.ULP == 0:
		last = "steps"
	case b.Op != nil:
		last = fmt.Sprint(b.Op.ULP)
	}
	meaning := strings.NewReplacer("*", `\*`, "|", `\|`, "<", `\<`).Replace(b.Help)
	return fmt.Sprintf("| %s | %s | %s | %s | %s |\n", name, meaning, code(b.Example), result, last)
}
