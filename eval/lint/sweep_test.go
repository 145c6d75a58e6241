package lint_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval/lint"
	"github.com/clrepl/clrepl/internal/scripttest"
	"github.com/clrepl/clrepl/lang"
)

// These tests lint the project's own programs.

func readAll(t testing.TB, patterns ...string) (sources []*lang.Source) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join("..", "..", pattern))
		if len(paths) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			sources = append(sources, &lang.Source{Name: path, Text: string(text), Folder: filepath.Dir(path)})
		}
	}
	return sources
}

func TestTheExamplesAndTheLibraryHaveNoFault(t *testing.T) {
	for _, finding := range lint.New().CheckAll(readAll(t, "examples/*.clv", "examples/*/*.clv", "std/*.clv")) {
		t.Error(finding)
	}
}

func TestTheScriptTests(t *testing.T) {
	inReach := regexp.MustCompile(`is not defined|has no value yet|has no parameter|takes \d+ arguments?, not|\) needs \w+$|given twice|no method|not a method`)
	linter, correct, faulty, found := lint.New(), 0, 0, 0
	for _, file := range readAll(t, "eval/testdata/*.clv") {
		for _, c := range scripttest.Split(file.Text) {
			findings := linter.Check(&lang.Source{Name: file.Name, Text: c.Program})
			isFound := slices.ContainsFunc(findings, func(finding *lang.Error) bool {
				return !slices.ContainsFunc(c.Errors, func(part string) bool { return !strings.Contains(finding.Error(), part) })
			})
			switch {
			case c.Errors == nil && findings != nil:
				t.Errorf("a correct case is faulted: %v", findings[0])
			case c.Errors == nil:
				correct++
			case slices.ContainsFunc(c.Errors, inReach.MatchString):
				faulty++
				if isFound {
					found++
				}
			}
		}
	}
	// A few such errors depend on values.
	if correct < 600 || found < faulty*4/5 {
		t.Errorf("%d correct cases pass, and %d of %d faults are found in a run's words", correct, found, faulty)
	}
}

// A page is taken as one script, as its blocks share their variables.
func TestTheManualsTranscripts(t *testing.T) {
	for _, page := range readAll(t, "docs/*.md", "README.md") {
		var program strings.Builder
		for line := range strings.Lines(page.Text) {
			if code := line[min(4, len(line)):]; (strings.HasPrefix(line, ">>> ") || strings.HasPrefix(line, "... ")) && !strings.HasPrefix(code, ":") {
				program.WriteString(code)
			} else {
				program.WriteString("\n")
			}
		}
		for _, finding := range lint.New().Check(&lang.Source{Name: page.Name, Text: program.String()}) {
			if !strings.Contains(page.Text, finding.Message) { // some show an error
				t.Error(finding)
			}
		}
	}
}
