package lsp

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// folderWith gives the URI of a folder that has some files.
func folderWith(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return uriOf(folder)
}

// published gives a line for each set of diagnostics: the file's name, and the ranges.
func (tr transcript) published() (list []string) {
	for _, params := range tr.diagnostics {
		line := path.Base(params.URI)
		for _, d := range params.Diagnostics {
			line += " " + d.Range.String()
		}
		list = append(list, line)
	}
	return list
}

func TestADiagnosticCoversItsToken(t *testing.T) {
	for text, want := range map[string]string{
		"print(\"😀\", tnah(1))":   "0:12-0:16",
		"\uFEFFoops":              "0:1-0:5",
		"x = 1\ry = 2\r\nz = zèd": "2:4-2:7",
		"x = 1 +* 2\ny = )":       "0:7-0:8 1:4-1:5",
		"x = \"open\ny = 1":       "0:4-0:9",
		"x = 1.5abc":              "0:4-0:10",
		"print(f\"{oops}\")":      "0:9-0:13",
		"mean([1], axs=0)":        "0:0-0:4",
		"x = 1":                   "",
	} {
		c := initialized("{}")
		c.open("untitled:1", text)
		if got := c.run(t).published(); !slices.Equal(got, []string{strings.TrimSpace("untitled:1 " + want)}) {
			t.Errorf("%q: got %q, want %s", text, got, want)
		}
	}
}

func TestDiagnosticsFollowChanges(t *testing.T) {
	c := initialized("{}")
	c.open("untitled:1", "s = '😀'; x = 1\r\nprint(x)")
	c.change("untitled:1", `[
		{"range": {"start": {"line": 0, "character": 10}, "end": {"line": 0, "character": 11}}, "text": "\ny"},
		{"range": {"start": {"line": 2, "character": 7}, "end": {"line": 2, "character": 99}}, "text": "x)"}]`)
	c.change("untitled:1", `[{"text": "oops"}]`)
	c.close("untitled:1")
	got := c.run(t)
	if want := []string{"untitled:1", "untitled:1 2:6-2:8", "untitled:1 0:0-0:4", "untitled:1"}; !slices.Equal(got.published(), want) {
		t.Fatalf("got %q, want %q", got.published(), want)
	}
	if *got.diagnostics[1].Version != 2 || got.diagnostics[3].Diagnostics == nil {
		t.Errorf("the version is %d, and closing sent %#v", *got.diagnostics[1].Version, got.diagnostics[3].Diagnostics)
	}
}

func TestFindingsInOtherFilesStandAtThePath(t *testing.T) {
	folder := folderWith(t, map[string]string{"lib.clv": `include("deep.clv")`, "deep.clv": "\uFEFFs = '😀' + oops\nnosuch()"})
	c := initialized("{}")
	c.open(folder+"/main.clv", "x = 1\nlib = import(\"lib.clv\")")
	c.open(folder+"/d%65ep.clv", "mended = 1")
	c.close(folder + "/d%65ep.clv")
	got := c.run(t)
	if want := []string{"main.clv 1:13-1:22", "d%65ep.clv", "main.clv", "d%65ep.clv", "main.clv 1:13-1:22"}; !slices.Equal(got.published(), want) {
		t.Fatalf("got %q, want %q", got.published(), want)
	}
	d := got.diagnostics[0].Diagnostics[0]
	if !strings.HasPrefix(d.Message, "deep.clv:1:11: oops is not defined") || !strings.HasSuffix(d.Message, "(and 1 more)") {
		t.Errorf("it says %q", d.Message)
	}
	if place := d.Related[0].Location; place.URI != folder+"/deep.clv" || place.Range.String() != "0:11-0:15" {
		t.Errorf("it leads to %v", place)
	}
}

func TestAnImportOfWhatIsNoFileIsNotRead(t *testing.T) {
	c := initialized("{}")
	c.open("untitled:1", fmt.Sprintf("lib = import(%q)\nlib.x", os.DevNull))
	asked := c.ask("definition", "untitled:1", 0, 15)
	if got := c.run(t).responses[asked].Result; string(got) != "null" {
		t.Errorf("got %s", got)
	}
}
