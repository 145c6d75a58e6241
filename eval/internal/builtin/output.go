package builtin

import (
	"errors"
	"io"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/eval/notebook"
	"github.com/clrepl/clrepl/internal/formats"
	"github.com/clrepl/clrepl/internal/plaintext"
)

// This file has what built-ins share to write to a terminal, a notebook or a file.

func (ctx *Context) ShowRows(at fault.Site, t *value.Table, most int, isResult bool) {
	output := notebook.Output{Text: ctx.Printer(at).Rows(t, most), IsResult: isResult}
	if _, rich := ctx.Stdout.(notebook.Writer); rich {
		output.HTML = ctx.Printer(at).HTML(t, most)
	}
	ctx.Display(at, output)
}

func (ctx *Context) Display(at fault.Site, output notebook.Output) {
	if writer, rich := ctx.Stdout.(notebook.Writer); rich {
		at.Check(writer.Show(output))
	} else {
		ctx.Print(at, output.Text+"\n")
	}
}

// TerminalFile gives the descriptor of the terminal behind w, if there is one.
func TerminalFile(w io.Writer) (fd int, ok bool) {
	file, ok := w.(interface{ Fd() uintptr })
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// CheckFile is Check for errors about the file at a path.
func (c *Call) CheckFile(path string) func(error) {
	return func(err error) {
		c.Ctx.NoteEscapedPath(c.At.Site, path, err)
		c.Check(err)
	}
}

// NoteEscapedPath explains a failure to open a path such as "data\raw.csv", whose \r is a carriage return.
func (ctx *Context) NoteEscapedPath(at fault.Site, path string, err error) {
	first := strings.IndexFunc(path, unicode.IsControl)
	if refusal := syscall.Errno(0); first >= 0 && errors.As(err, &refusal) {
		code, _ := utf8.DecodeRuneInString(path[first:])
		ctx.NoteAt(at, "the path holds the control code %s, since a backslash in a string starts an escape; write / or \\\\ between folders",
			plaintext.Line(string(code)))
	}
}

// Meter gives a progress bar, or nil if there is no terminal to draw it on.
func (ctx *Context) Meter(label string) *formats.Meter {
	if _, ok := TerminalFile(ctx.Stderr); ok {
		return formats.NewMeter(ctx.Stderr, label)
	}
	return nil
}
