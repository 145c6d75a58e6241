package highlight

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/eval/lint"
	"github.com/clrepl/clrepl/lang"
)

func TestHighlight(t *testing.T) {
	for text, want := range map[string]string{
		`for i in range(1e3) { x2 = pi } # if`:          `<for> i <in> <range>(<1e3>) { x2 = <pi> } <# if>`,
		`print("a\"# b", 'open`:                         `<print>(<"a\"# b">, <'open>`,
		"k(\"\"\"a\nb":                                  "<k>(<\"\"\"a>\n<b>",
		"unchecked parallel for; unchecked":             "<unchecked parallel for>; unchecked",
		"parallel for; parallel = 0xF + .5i":            "<parallel> <for>; parallel = <0xF> + <.5i>",
		`try { f(2j, None) } catch why { try = catch }`: `<try> { <f>(<2j>, <None>) } <catch> why { try = catch }`,
		`f"{a}" + r'\' + elf"x" #"`:                     `<f"{a}"> + <r'\'> + elf<"x"> <#">`,
		":time v[:n] // 2; // note":                     "<:time> v[:n] // <2>; <// note>",
	} {
		if got := Highlight(text, func(_ Class, token string) string { return "<" + token + ">" }); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestKeywordsAreTheParsers(t *testing.T) {
	for _, word := range Keywords() {
		if _, err := lang.Parse(&lang.Source{Text: word + " = 1"}); (err == nil) != !slices.Contains(reserved(), word) {
			t.Errorf("%s = 1 gives %v", word, err)
		}
	}
}

func TestGrammarIsCurrent(t *testing.T) {
	const path = "../../editors/vscode/clrepl.tmLanguage.json"
	want, err := TextMate(lint.New().Builtins().Names())
	if err == nil && flag.Arg(0) == "update" {
		err = os.WriteFile(path, want, 0o600)
	}
	if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
		t.Errorf("the grammar is out of date (%v); run: go test ./lang/highlight -args update", err)
	}
}
