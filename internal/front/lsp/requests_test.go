package lsp

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnswers(t *testing.T) {
	const text = "# Is <b>*so*</b> ```\x1b\r\nfn größe(𝑥, by = 2) = 𝑥\r\nprint('😀', größe(1, b"
	for _, test := range []struct {
		capabilities, method string
		character            uint
		want                 string
	}{
		{fullCapabilities, "hover", 12, `{"contents":{"kind":"markdown","value":"~~~~text\nfn größe(𝑥, by = 2)\n  Is \u003cb\u003e*so*\u003c/b\u003e ~~~\\x1b\n~~~~"},` +
			`"range":{"start":{"line":2,"character":12},"end":{"line":2,"character":17}}}`},
		{"{}", "hover", 12, `{"contents":{"kind":"plaintext","value":"fn größe(`},
		{"{}", "hover", 8, "null"},
		{"{}", "definition", 17, `{"uri":"untitled:1","range":{"start":{"line":1,"character":3},"end":{"line":1,"character":8}}}`},
		{"{}", "definition", 0, "null"},
		{fullCapabilities, "signatureHelp", 22, `"parameters":[{"label":[6,8]},{"label":[10,16]}]}],"activeSignature":0,"activeParameter":1}`},
		{"{}", "signatureHelp", 18, `"parameters":[{"label":"𝑥"},{"label":"by = 2"}]}],"activeSignature":0,"activeParameter":0}`},
		{"{}", "signatureHelp", 0, "null"},
		{"{}", "completion", 22, `{"label":"by=","kind":10,"sortText":"1by=",` +
			`"textEdit":{"range":{"start":{"line":2,"character":21},"end":{"line":2,"character":22}},"newText":"by="}}`},
		{"{}", "completion", 9, `{"isIncomplete":false,"items":[]}`},
		{"{}", "formatting", 0, "[]"},
	} {
		c := initialized(test.capabilities)
		c.open("untitled:1", text)
		asked := c.ask(test.method, "untitled:1", 2, test.character)
		if got := string(c.run(t).responses[asked].Result); !strings.Contains(got, strings.ReplaceAll(test.want, "~", "`")) {
			t.Errorf("%s at %d: got %s, want %s", test.method, test.character, got, test.want)
		}
	}
}

func TestDefinitionInAFileThatIsNotOpen(t *testing.T) {
	folder := folderWith(t, map[string]string{"my lib.clv": "\uFEFFs = '😀'; k = 2"})
	c := initialized("{}")
	c.open(folder+"/main.clv", "lib = import('my lib.clv')\nlib.k")
	asked := c.ask("definition", folder+"/main.clv", 1, 4)
	if got := decoded[location](t, c.run(t).responses[asked].Result); got.URI != folder+"/my%20lib.clv" || got.Range.String() != "0:10-0:11" {
		t.Errorf("got %v", got)
	}
}

func TestFormatting(t *testing.T) {
	c := initialized("{}")
	c.open("untitled:1", "x=1\ns='😀'")
	c.open("untitled:2", "x = 1\n")
	changed, kept := c.ask("formatting", "untitled:1", 0, 0), c.ask("formatting", "untitled:2", 0, 0)
	got := c.run(t).responses
	if edits := decoded[[]textEdit](t, got[changed].Result); len(edits) != 1 || edits[0].Range.String() != "0:0-1:6" || !strings.HasPrefix(edits[0].NewText, "x = 1\ns = ") {
		t.Errorf("got %v", edits)
	}
	if string(got[kept].Result) != "[]" {
		t.Errorf("a text in the style gets %s", got[kept].Result)
	}
}

// mutilated cuts pieces out of a program, puts in others that open or close something, and may stop short.
func mutilated(text string, random *rand.Rand) string {
	pieces := strings.Fields(`( ) [ ] { } " ' """ f"{ \ # // . ... , = * fn fn( for in catch import( include(" 😀 é 1.` + " \uFEFF \x00")
	pieces = append(pieces, "\r", "\n", "")
	for range random.IntN(12) {
		at := random.IntN(len(text) + 1)
		text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(8), len(text)):]
	}
	return strings.ToValidUTF8(text[:min(random.IntN(2*len(text)+1), len(text))], "")
}

func TestHalfTypedProgramsGetAnswers(t *testing.T) {
	examples, _ := filepath.Glob("../../../examples/*.clv")
	library, _ := filepath.Glob("../../../std/*.clv")
	paths, random := append(examples, library...), rand.New(rand.NewPCG(1, 2))
	c := initialized(fullCapabilities)
	for range 150 {
		path := paths[random.IntN(len(paths))]
		whole, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text, uri := linesOf(mutilated(string(whole[:min(len(whole), 3000)]), random)), uriOf(path)
		c.open(uri, text.text)
		c.ask("formatting", uri, 0, 0)
		for _, offset := range []int{len(text.text), random.IntN(len(text.text) + 1), random.IntN(len(text.text) + 1), random.IntN(len(text.text) + 1)} {
			for _, method := range []string{"completion", "hover", "signatureHelp", "definition"} {
				c.ask(method, uri, text.position(offset).Line, text.position(offset).Character)
			}
		}
		c.close(uri)
	}
	got := c.run(t)
	if len(got.responses) != c.requests || got.log != nil {
		t.Errorf("%d requests got %d responses, and the log has %q", c.requests, len(got.responses), got.log)
	}
	for _, m := range got.responses {
		if m.Error != nil {
			t.Errorf("request %s: %v", m.ID, m.Error)
		}
	}
}
