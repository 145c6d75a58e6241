package shell

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/chzyer/readline"
	"github.com/clrepl/clrepl/internal/front/session"
)

// editor reads lines from a terminal through readline.
//
// Readline calls the keyboard from one goroutine and the hooks below from another, but only
// while readLine waits for it.
type editor struct {
	line     *readline.Instance
	keys     *keyboard
	history  *history
	colours  session.Palette
	complete completer
	ready    func() error

	prompt  string
	above   string // the finished lines of the entry
	written bool   // the line is not empty
	key     rune   // the latest, as it was before filter
}

// newEditor calls ready once opened is closed, with the prompt out of the way.
func newEditor(colours session.Palette, complete completer, opened <-chan struct{}, ready func() error) (*editor, error) {
	e := &editor{colours: colours, complete: complete, history: loadHistory(historyPath())}
	e.ready = sync.OnceValue(func() error {
		e.line.Clean()
		err := ready()
		if err == nil {
			e.line.Refresh()
		}
		return err
	})
	input := &watchedInput{reader: os.Stdin, event: opened, handle: e.ready}
	e.keys = &keyboard{input: bufio.NewReaderSize(input, inputBuffer), suspend: e.suspend}
	config := &readline.Config{
		Stdin: e.keys, Stdout: os.Stdout, Stderr: os.Stderr, FuncGetWidth: screenWidth, FuncFilterInputRune: e.filter,
		AutoComplete: e, Listener: e, Painter: e,
		HistoryLimit: mostHistory + 1, DisableAutoSaveHistory: true, HistorySearchFold: true,
		UniqueEditLine: true, // readLine draws the finished line, with what was pasted after it
	}
	sendKeysAsEscapes(config)
	var err error
	e.line, err = readline.NewEx(config)
	if err == nil {
		e.offerHistory()
	}
	return e, err
}

func (e *editor) readLine(prompt string) (string, error) {
	e.prompt = prompt
	if prompt != session.MorePrompt {
		e.above = ""
	}
	e.line.SetPrompt(e.colours.Prompt(prompt))
	e.setPasteMode(pasteOn)
	line, err := e.line.Readline()
	e.setPasteMode(pasteOff)
	switch {
	case errors.Is(err, readline.ErrInterrupt) && e.key == readline.CharDelete:
		fmt.Fprintln(e.line.Terminal)
		return "", io.EOF
	case errors.Is(err, readline.ErrInterrupt):
		fmt.Fprintln(e.line.Terminal, "^C")
		return "", errAbandoned
	case err != nil:
		fmt.Fprintln(e.line.Terminal)
		return "", err
	}
	// A paste that ends in the middle of a line leaves the line open for editing.
	text := unmarked(line) + e.keys.pasted
	e.keys.pasted = ""
	text, ended := strings.CutSuffix(text, "\n")
	e.echo(text)
	e.above += text + "\n"
	if ended && e.keys.tail != "" {
		rest, err := e.readLine(session.MorePrompt)
		return text + "\n" + rest, err
	}
	return text, nil
}

// echo leaves finished lines on the screen, each after its prompt.
func (e *editor) echo(text string) {
	text = strings.ReplaceAll(e.colours.Code(text), "\n", "\n"+e.colours.Prompt(session.MorePrompt))
	fmt.Fprintln(e.line.Terminal, e.colours.Prompt(e.prompt)+strings.ReplaceAll(text, "\t", indentation))
}

func (e *editor) setPasteMode(code string) { fmt.Fprint(e.line.Terminal, code) }

func (e *editor) upcoming() string { return buffered(e.keys.input) }

func (e *editor) interrupted() {
	e.keys.forget()
	fmt.Fprintln(e.line.Terminal) // past the terminal's ^C
}

func (e *editor) remember(entry string) {
	e.history.add(entry)
	e.offerHistory()
}

// offerHistory gives readline the entries afresh. Added one by one, an entry that began as a
// recalled line would be stored as only that line.
func (e *editor) offerHistory() {
	e.line.ResetHistory()
	if len(e.history.entries) == 0 {
		_ = e.line.SaveHistory("") // leaving a search of no entries crashes
	}
	for _, entry := range e.history.entries {
		_ = e.line.SaveHistory(marked(entry)) // it has no file, so it cannot fail
	}
}

func (e *editor) suspend() {
	e.line.Clean()
	e.setPasteMode(pasteOff)
	_ = e.line.Terminal.ExitRawMode()
	suspendProcess()
	_ = e.line.Terminal.EnterRawMode()
	e.setPasteMode(pasteOn)
	e.line.Refresh()
}

// filter turns Delete into a key that does nothing, and leaves the work to OnChange. It has Ctrl-D
// end an empty line as Ctrl-C does, since after its own end of input readline erases what is shown next.
func (e *editor) filter(key rune) (rune, bool) {
	e.key = key
	switch {
	case key == deleteKey:
		return readline.CharBell, true
	case key == readline.CharDelete && !e.written:
		return readline.CharInterrupt, true
	case key == readline.CharCtrlL: // readline only moves the cursor to the top
		fmt.Fprint(e.line.Terminal, "\x1b[2J")
	}
	return key, true
}

// OnChange is called after each key.
func (e *editor) OnChange(line []rune, cursor int, key rune) ([]rune, int, bool) {
	if key == 0 { // not a key, but the start of a line
		return nil, 0, false
	}
	deletes := e.key == deleteKey && cursor < len(line)
	if deletes {
		line = slices.Delete(line, cursor, cursor+1)
	}
	e.written = len(line) > 0
	return line, cursor, deletes
}

// Paint colours the line, and shows the stand-ins, each in one column.
func (e *editor) Paint(line []rune, _ int) []rune {
	painted := strings.NewReplacer("\n", "↵", "\t", " ").Replace(e.colours.Code(unmarked(string(line))))
	// After a full row the cursor must be pushed to the next. Readline does that everywhere but on Windows.
	if runtime.GOOS == "windows" && columns(e.prompt+painted)%screenWidth() == 0 {
		painted += " \b"
	}
	return []rune(painted)
}

// Do answers Tab with the text to insert. It lists the choices itself, since readline's menu
// crashes on one that is wider than the screen.
func (e *editor) Do(line []rune, cursor int) ([][]rune, int) {
	before := unmarked(string(line[:cursor]))
	if strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]) == "" {
		return [][]rune{[]rune(indentation)}, 0
	}
	if e.ready() != nil {
		return nil, 0
	}
	typed, choices := e.complete(e.above + before)
	if more := strings.TrimPrefix(commonPrefix(choices), typed); more != "" {
		return [][]rune{[]rune(more)}, 0
	}
	if len(choices) > 1 {
		fmt.Fprint(e.line.Stdout(), inColumns(choices, screenWidth()))
	}
	return nil, 0
}

const indentation = "  "

// watchedInput handles an event that comes while a read is waiting, and fails if the handler does.
type watchedInput struct {
	reader io.Reader
	event  <-chan struct{} // nil once it is handled
	handle func() error
}

func (w *watchedInput) Read(p []byte) (int, error) {
	if w.event == nil {
		return w.reader.Read(p)
	}
	var n int
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		n, err = w.reader.Read(p)
	}()
	select {
	case <-done:
	case <-w.event:
		w.event = nil
		if err := w.handle(); err != nil {
			return 0, err
		}
		<-done
	}
	return n, err
}
