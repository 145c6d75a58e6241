package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// The transcripts in the manual are tests. A fenced block marked clrepl holds inputs, each after
// its prompt, and what they show, errors included. In that, "…" stands for any text within a line,
// and alone on a line for any lines. The blocks of one file share a sitting, in an empty folder.
func TestTranscripts(t *testing.T) {
	readme, _ := filepath.Glob("../../../README.md")
	docs, _ := filepath.Glob("../../../docs/*.md")
	own, _ := filepath.Glob("testdata/*.md")
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		gputest.SkipInSample(t, dev.Info())
		total := 0
		for _, path := range append(append(readme, docs...), own...) {
			text, err := os.ReadFile(path)
			must(t, err)
			exchanges := exchangesIn(string(text))
			total += len(exchanges)
			if len(exchanges) > 0 {
				t.Run(filepath.Base(path), func(t *testing.T) { replay(t, dev, path, exchanges) })
			}
		}
		if len(docs) == 0 || total == 0 {
			t.Error("found no transcripts")
		}
	})
}

type exchange struct {
	line         int
	input, shown string
}

func exchangesIn(markdown string) []*exchange {
	var exchanges []*exchange
	var last *exchange
	inside := false
	for i, line := range strings.Split(strings.ReplaceAll(markdown, "\r", ""), "\n") {
		input, starts := strings.CutPrefix(line, FirstPrompt)
		more, continues := strings.CutPrefix(line, MorePrompt)
		switch {
		case strings.HasPrefix(line, "```"):
			inside, last = line == "```clrepl", nil
		case !inside:
		case starts:
			last = &exchange{line: i + 1, input: input}
			exchanges = append(exchanges, last)
		case last == nil: // a banner
		case continues && last.shown == "":
			last.input += "\n" + more
		default:
			last.shown += line + "\n"
		}
	}
	return exchanges
}

func replay(t *testing.T, dev *graph.Device, path string, exchanges []*exchange) {
	s, output := newSession(t, dev)
	for _, e := range exchanges {
		output.Reset()
		s.Report(s.Execute(t.Context(), e.input))
		if !scripttest.Matches(e.shown, scripttest.WithoutProgress(output.String())) {
			t.Errorf("%s:%d: %s\nshowed\n%swant\n%s", path, e.line, e.input, output, e.shown)
		}
	}
}

// newSession makes a session without a terminal, in an empty folder. It opens the device afresh, since
// it may move to another, and its totals must not depend on other tests.
func newSession(t *testing.T, like *graph.Device) (*Session, *strings.Builder) {
	t.Chdir(t.TempDir())
	dev, err := gpu.Open(gpu.Options{Device: scripttest.Choice(like)})
	must(t, err)
	output := &strings.Builder{}
	s := &Session{Wrap: func(line string) string { return line }}
	must(t, s.Start(dev, eval.Options{Stdout: output, Stderr: output}))
	t.Cleanup(func() {
		s.in.Close()
		if s.dev.Stats().LiveBuffers != 0 {
			t.Errorf("%d buffers are still live", s.dev.Stats().LiveBuffers)
		}
		s.dev.Close()
	})
	return s, output
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
