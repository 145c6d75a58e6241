package format

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/clrepl/clrepl/lang"
)

func formatted(t testing.TB, text string) string {
	t.Helper()
	result, err := Source(&lang.Source{Name: "t", Text: text})
	if err != nil {
		t.Fatalf("%v\nin\n%s", err, text)
	}
	return result
}

func expect(t *testing.T, name, text, want string) {
	t.Helper()
	for _, from := range []string{text, want} {
		if got := formatted(t, from); got != want {
			t.Errorf("%s: from\n%q\ngot\n%q\nwant\n%q", name, from, got, want)
		}
	}
}

// Each section of the file is a text, a line with "=>", and the text as it must be formatted.
func TestStyle(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/style.txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, file := range archive.Files {
		text, want, _ := strings.Cut(strings.ReplaceAll(string(file.Data), "\r\n", "\n"), "=>\n")
		expect(t, file.Name, text, want)
	}
}

func TestSpaceThatCannotBeSeen(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"empty", "", ""},
		{"only space", " \n\t\n\n", ""},
		{"no last line end", "x", "x\n"},
		{"only a comment", "  # a ", "# a\n"},
		{"tabs and trailing space", "if a {\t\n\tb\t=\u00a01 # c\t\n}  ", "if a {\n  b = 1 # c\n}\n"},
		{"the first line has CRLF", "a=1 # c\r\n\r\n\r\nb=2\n", "a = 1 # c\r\n\r\nb = 2\r\n"},
		{"the first line has LF", "a=1\nb=2\r\n", "a = 1\nb = 2\n"},
		{"CR alone", "a=1 # c\r\rb=2\r", "a = 1 # c\n\nb = 2\n"},
		{"a string's own line ends", "\r\ns=\"\"\"a \n\n\n\tb\r\"\"\"\r\n", "s = \"\"\"a \n\n\n\tb\r\"\"\"\r\n"},
		{"byte-order mark", "\uFEFF\n x=1", "\uFEFFx = 1\n"},
		{"bytes that are not UTF-8", "s='\xff' #\xfe", "s = '\xff' #\xfe\n"},
	} {
		expect(t, c.name, c.text, c.want)
	}
}

func TestSyntaxErrorHasItsPosition(t *testing.T) {
	_, err := Source(&lang.Source{Name: "t", Text: "x=1\ny = [1 -1]"})
	if fault := (*lang.Error)(nil); !errors.As(err, &fault) || fault.Position.String() != "t:2:8" {
		t.Errorf("got %v", err)
	}
}

func TestSafetyNetSeesAnyChange(t *testing.T) {
	statements, _ := lang.Parse(&lang.Source{Text: "f(1.0, 'a', v[:2], true)\n"})
	for text, want := range map[string]bool{
		" f( 1.0,'a',v[ :2 ],true ) # c": true,
		"f(1.0, 'a', v[:2], true);":      false,
		"f(1, 'a', v[:2], true)":         false,
		"f(1.0, 'a ', v[:2], true)":      false,
		"f(1.0, a, v[:2], true)":         false,
		"f(1.0, 'a', v[2:], true)":       false,
		"f(1.0, 'a', v[:2], false)":      false,
		"f(1.0, 'a', v[:2], true)\n1":    false,
		"f(":                             false,
	} {
		if means(text, statements) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestResultTooLargeToParseIsRefused(t *testing.T) {
	const depth = 400
	text := strings.Repeat("if a {\n", depth) + strings.Repeat("#\n", lang.MaxSourceSize/depth) + strings.Repeat("}\n", depth)
	if _, err := Source(&lang.Source{Name: "t", Text: text}); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("got %v", err)
	}
}

// readFiles gives the text of each file that matches a pattern, from the project's root.
func readFiles(t testing.TB, patterns ...string) (sources []*lang.Source) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob("../../" + pattern)
		if len(paths) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			sources = append(sources, &lang.Source{Name: strings.TrimPrefix(filepath.ToSlash(path), "../../"), Text: string(data)})
		}
	}
	return sources
}

func TestStdAndExamplesAreFormatted(t *testing.T) {
	for _, file := range readFiles(t, "std/*.clv", "examples/*.clv", "examples/*/*.clv") {
		if formatted(t, file.Text) != file.Text {
			t.Errorf("%s is not formatted; run: go run ./cmd/clrepl --format %[1]s", file.Name)
		}
	}
}
