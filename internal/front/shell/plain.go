package shell

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

// newLineReader gives the editor where the terminal can show one.
func (s *shell) newLineReader(opened <-chan struct{}, ready func() error) (lineReader, error) {
	if isTerminal(os.Stdin) && drawsEscapes(os.Stdout) {
		return newEditor(s.Colours, s.Complete, opened, ready)
	}
	plain := &plainReader{input: bufio.NewReaderSize(os.Stdin, inputBuffer), prompts: io.Discard}
	if isTerminal(os.Stdin) {
		plain.prompts = os.Stderr
	}
	return plain, ready()
}

// plainReader reads a pipe, a file or a terminal without editing, and keeps no history.
type plainReader struct {
	input   *bufio.Reader
	prompts io.Writer
}

func (p *plainReader) readLine(prompt string) (string, error) {
	fmt.Fprint(p.prompts, prompt)
	line, err := p.input.ReadString('\n')
	if line == "" {
		return "", err
	}
	return strings.TrimRight(line, "\r\n"), nil
}

func (p *plainReader) upcoming() string { return buffered(p.input) }
func (p *plainReader) remember(string)  {}
func (p *plainReader) interrupted()     { fmt.Fprintln(p.prompts) }

// inputBuffer holds all that a terminal or a pipe delivers at once.
const inputBuffer = 64 << 10

// lookAhead is far enough to find the next statement behind its comments.
const lookAhead = 4 << 10

// buffered gives the start of what can be read without waiting.
func buffered(input *bufio.Reader) string {
	data, _ := input.Peek(min(input.Buffered(), lookAhead))
	return string(data)
}
