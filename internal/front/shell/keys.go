package shell

import (
	"bufio"
	"strings"
	"unicode"

	"github.com/chzyer/readline"
)

// Readline edits one line of printable text, so what else an entry may hold has a stand-in from
// Unicode's private area.
const (
	newlineMark = '\uE000'
	tabMark     = '\uE001'
	deleteKey   = '\uE002' // readline takes the real one for Ctrl-D
)

const (
	pasteOn, pasteOff = "\x1b[?2004h", "\x1b[?2004l" // has the terminal bracket what is pasted
	pasteEnd          = "\x1b[201~"
	// longestEditedPaste bounds what goes into the line, which readline draws anew for each character.
	longestEditedPaste = 1000
)

func marked(text string) string {
	return strings.NewReplacer("\n", string(newlineMark), "\t", string(tabMark)).Replace(text)
}

func unmarked(line string) string {
	return strings.NewReplacer(string(newlineMark), "\n", string(tabMark), "\t").Replace(line)
}

// keyboard stands between the terminal and readline. It passes on one key at a time, and only
// those that readline handles well.
type keyboard struct {
	input   *bufio.Reader
	suspend func()
	queued  string // for readline
	pasted  string // whole lines, which bypass it
	tail    string // what follows those lines, and goes into the next one
}

func (k *keyboard) Close() error { return nil }

func (k *keyboard) Read(p []byte) (n int, err error) {
	if k.queued == "" {
		k.queued, k.tail = k.tail, ""
	}
	for k.queued == "" && err == nil {
		k.queued, err = k.nextKey()
	}
	n = copy(p, k.queued)
	k.queued = k.queued[n:]
	return n, err
}

// nextKey gives what readline is to see of a key, which may be nothing.
func (k *keyboard) nextKey() (string, error) {
	key, _, err := k.input.ReadRune()
	if err != nil {
		return "", err
	}
	switch key {
	case readline.CharEsc:
		return k.escape()
	case readline.CharCtrlZ:
		k.suspend()
		return "", nil
	case '\r':
		if strings.HasPrefix(buffered(k.input), "\n") {
			return "", nil
		}
	case '\t':
		// A terminal that does not bracket a paste still sends it in a burst.
		if strings.IndexAny(buffered(k.input), "\r\n") > 0 {
			return string(tabMark), nil
		}
	}
	// Of the rest, readline ends the input at Ctrl-Space, can crash at Ctrl-T, and inserts the others.
	const handled = "\x01\x02\x03\x04\x05\x06\a\b\t\n\v\f\r\x0e\x10\x12\x13\x15\x17\x19\x7f"
	if unicode.IsControl(key) && !strings.ContainsRune(handled, key) {
		return "", nil
	}
	return string(key), nil
}

func (k *keyboard) escape() (string, error) {
	key, _, err := k.input.ReadRune()
	switch {
	case err != nil:
		return "", err
	case strings.ContainsRune("bfd\x7f", key): // with Alt, these work on words
		return "\x1b" + string(key), nil
	case key == '\r':
		return string(newlineMark), nil
	case key != '[' && key != 'O':
		return "", k.input.UnreadRune()
	}
	var sequence []byte
	for len(sequence) == 0 || (' ' <= sequence[len(sequence)-1] && sequence[len(sequence)-1] < '@') {
		next, err := k.input.ReadByte()
		if err != nil {
			return "", err
		}
		sequence = append(sequence, next)
	}
	if string(sequence) == "200~" {
		return k.paste()
	}
	return sequenceKey(string(sequence)), nil
}

func sequenceKey(sequence string) string {
	switch sequence {
	case "A", "B", "C", "D", "H", "F":
		return "\x1b[" + sequence
	case "1~", "7~":
		return string(rune(readline.CharLineStart))
	case "4~", "8~":
		return string(rune(readline.CharLineEnd))
	case "3~":
		return string(deleteKey)
	case "1;5C", "1;3C": // Ctrl or Alt with an arrow
		return "\x1bf"
	case "1;5D", "1;3D":
		return "\x1bb"
	}
	return ""
}

// paste reads to the closing bracket. Text within a line is typed in. Whole lines are set aside,
// and Enter is pressed so that the editor picks them up.
func (k *keyboard) paste() (string, error) {
	var all strings.Builder
	for !strings.HasSuffix(all.String(), pasteEnd) {
		piece, err := k.input.ReadString('~')
		if err != nil {
			return "", err
		}
		all.WriteString(piece)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", pasteEnd, "").Replace(all.String())
	text = withoutControls(text)
	lastLine := strings.LastIndexByte(text, '\n') + 1
	if len(text)-lastLine > longestEditedPaste {
		lastLine = len(text)
	}
	if lastLine == 0 {
		return marked(text), nil
	}
	k.pasted, k.tail = text[:lastLine], marked(text[lastLine:])
	return "\r", nil
}

// forget drops what was typed ahead.
func (k *keyboard) forget() {
	_, _ = k.input.Discard(k.input.Buffered())
	k.queued, k.pasted, k.tail = "", "", ""
}
