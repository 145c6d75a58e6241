package assist

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval/lint"
	"github.com/clrepl/clrepl/lang"
)

func surroundings() Surroundings {
	files := map[string]string{
		"lib.clv":       "include(\"sub/more.clv\")\nzeta = 2\n# Doubles it.\nfn zoom(x, by = 2) { zebec = 1 }\ninner = import(\"sub/inner.clv\")",
		"sub/more.clv":  "include(\"../lib.clv\")\nzinc = 3",
		"sub/inner.clv": "zero = 0",
	}
	return Surroundings{Builtins: lint.New().Builtins(), Read: func(path string) (*lang.Source, error) {
		text, found := files[filepath.ToSlash(path)]
		if !found {
			return nil, fs.ErrNotExist
		}
		return &lang.Source{Name: filepath.ToSlash(path), Text: text, Folder: filepath.Dir(path)}, nil
	}}
}

// marked puts a cursor at the | of a text.
func (s Surroundings) marked(text string) *Cursor {
	before, after, _ := strings.Cut(text, "|")
	return s.At(NewOutline(&lang.Source{Name: "main", Text: before + after}), len(before))
}

// The prompt's tests have the cases in which nothing follows the cursor.
func TestCompletionInsideAFile(t *testing.T) {
	s := surroundings()
	for text, want := range map[string]string{
		"zebra = 1\nzeb|\nzebu = 2":                             "zebra",
		"fn f(zebra) = zeb|\nzebu = 2\nfn g(zebec) = 1":         "zebra zebu",
		"while true {\n  print(zeb|)\n  zebra = 1\n}":           "zebra",
		"[zeb| for zebra in v]":                                 "zebra",
		"[1 for zebra in v]; zeb|":                              "",
		"fn f(zebra) = 1 +\n  zeb|":                             "zebra",
		"fn f() = zeb|\nmean(x,\nfn zebra() = 1":                "zebra",
		"x = (1 + 2\nzebra = 1\nzeb|":                           "zebra",
		"fn f(zebu) {\n  mean(x,\n}\nzebra = 1\nzeb|":           "zebra",
		"x = \"open\nzebra = f\"{open(\nzeb|":                   "zebra",
		"zebra = 1\rzeb| # zebu = 1":                            "zebra",
		"\uFEFFzebra = 1; f\"{x:{zeb|}} and\"":                  "zebra",
		"zebra = 1; f\"{x:zeb|}\"":                              "",
		"zebra = 1 // a note\n// zeb|\n":                        "",
		"f\"{zebra=}\"; zeb|":                                   "",
		"x = 1.|":                                               "",
		"v.sum(ski|)":                                           "skipnan=",
		"sum(v, ski|=true)":                                     "skipnan",
		"sum(1 + skipn|)":                                       "",
		"f = fn(a, zebra = 1) = a\nf(zeb|)":                     "zebra=",
		"t = table(zebra=1); t.zebu = 2; t.|":                   "zebra zebu",
		"t = table(p=table(zebra=1), zebu=2); t.p.|":            "zebra",
		"lib = import(\"lib.clv\")\nlib.|":                      "inner zeta zinc zoom",
		"lib = import(\"lib.clv\")\nlib.inner.|":                "zero",
		"import(\"lib.clv\").zo|":                               "zoom",
		"lib = import(\"lib.clv\"); z = lib.zoom; z(1, by|)":    "by=",
		"lib = import(\"lib.clv\"); zin|":                       "",
		"include(\"lib.clv\"); zin|":                            "zinc",
		"lib = import(\"missing.clv\"); lib.zo|":                "",
		"fn f() = a.zo|\na = b; b = c.d; c = a; fn g() = a.b.c": "",
	} {
		var got []string
		_, choices := s.marked(text).Complete()
		for _, choice := range choices {
			got = append(got, choice.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %s", text, got, want)
		}
	}
}

func TestDefinition(t *testing.T) {
	s := surroundings()
	for text, want := range map[string]string{
		"x = 1\nx = 2\nprint(|x)\nx = 3":                "main:2:1",
		"x = 1\nx = x| + 1":                             "main:1:1",
		"x = 1\n|x = x + 1":                             "main:2:1",
		"x = 1\nfn f(x) = x|":                           "main:2:6",
		"fn f() = g|()\nfn g() = 1":                     "main:2:4",
		"fn f(a, by = 1) = a\nby = 2\nf(1, b|y=by)":     "main:1:9",
		"fn f(a, by = 1) = a\nby = 2\nf(1, by=b|y)":     "main:2:1",
		"for i, (j, k) in v { print(f\"{k|:3d}\") }":    "main:1:12",
		"i = 1; [i| for i in v]":                        "main:1:15",
		"try { 1 } catch why { print(why|) }":           "main:1:17",
		"t = table(a=1, b=2); t.b|":                     "main:1:16",
		"mean = mean(x); mean|(x)":                      "",
		"mean = mean(x); mean|":                         "main:1:1",
		"x = 1; \"x|\" # x":                             "",
		"x = 1; t.x|":                                   "",
		"lib = import(\"lib.clv\"); lib.zo|om(1)":       "lib.clv:4:4",
		"lib = import(\"lib.clv\"); lib.zoom(1, |by=2)": "lib.clv:4:12",
		"lib = import(\"lib.clv\"); lib.inner.zero|":    "sub/inner.clv:1:1",
		"include('lib.clv'); zinc|":                     "sub/more.clv:2:1",
		"lib = import(\"li|b.clv\")":                    "lib.clv:1:1",
		"lib = import(\"miss|ing.clv\")":                "",
	} {
		got := ""
		if place, found := s.marked(text).Definition(); found {
			got = lang.Position{Source: place.Source, Offset: place.Start}.String()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDescription(t *testing.T) {
	s := surroundings()
	for text, want := range map[string]string{
		"|linspace(0, 1)":  "linspace(",
		"v.Add|Scaled(x)":  "add_scaled(",
		"mean(x, ax|is=0)": "mean(",
		"\uFEFF# One.\r// Two.\rfn f(a, # why\r  b = [1,\r2]) = a\rf|": "fn f(a, b = [1, 2])\n  One.\n  Two.\n",
		"lib = import(\"lib.clv\"); z = lib.zoom; z|":                  "fn zoom(x, by = 2)\n  Doubles it.\n",
		"# A year.\r\nrate = 0.5\r\nrate|":                             "rate = 0.5\n  A year.\n",
		"v.mean|":                                                      "mean(",
		"t = table(a=1); t.mean|":                                      "",
		"mean(1 |+ 2)":                                                 "",
		"# mean|":                                                      "",
	} {
		if got, _ := s.marked(text).Describe(); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCall(t *testing.T) {
	const functions = "fn f(a, b = 2, *, c) = a\nfn g(a, rest..., by = None) = a\n"
	s := surroundings()
	for text, want := range map[string]string{
		"f(|":                    "f(a, b = 2, *, c): a",
		"f([1, 2], (3, |4))":     "f(a, b = 2, *, c): b",
		"f(g(1, 2), \",|\")":     "f(a, b = 2, *, c): b",
		"f(fn(x, y) = x, |)":     "f(a, b = 2, *, c): b",
		"f(1, c=|)":              "f(a, b = 2, *, c): c",
		"f(1, |c=3)":             "f(a, b = 2, *, c): c",
		"f(1, b=2,\n  |)":        "f(a, b = 2, *, c): c",
		"f(1, 2, |)":             "f(a, b = 2, *, c): none",
		"f(1, nosuch=|)":         "f(a, b = 2, *, c): none",
		"f(g(1, 2, 3, |":         "g(a, rest..., by = None): rest",
		"v.rem(|":                "v.rem(y): y",
		"v.rem(a, |":             "v.rem(x, y): y",
		"v.tanh(|":               "v.tanh(): none",
		"v.tanh(a|":              "v.tanh(x): x",
		"v.reshape(2, |":         "v.reshape(sizes...): sizes",
		"zeros(2, 3, dtype=|":    "zeros(sizes..., [dtype=]): dtype",
		"table(a=1, b=|":         "table(tables..., name=...): name",
		"f(1)|":                  "",
		"f(nosuch(|":             "",
		"fn h(a, |":              "",
		"fn h(mean) = mean(1, |": "",
	} {
		got := ""
		if call := s.marked(functions + text).Call(); call != nil {
			form, name := call.Forms[call.Form], "none"
			if call.Parameter >= 0 {
				name = form.Parameters[call.Parameter].Name
			}
			got = fmt.Sprintf("%s: %s", form, name)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
