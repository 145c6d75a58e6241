package builtin

import (
	"cmp"
	"errors"
	"io"
	"slices"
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

// notebookColumns is how many columns a notebook shows unless more are asked for. It scrolls, so that is more than fit.
const notebookColumns = 50

// ScreenPrinter is Printer for values that go to standard output. If a table may be among them it asks a terminal
// for its width, each time, as that can change.
func (ctx *Context) ScreenPrinter(at fault.Site, values ...value.Value) value.Printer {
	const usualWidth = 80 // for a terminal that reports none
	printer := ctx.Printer(at)
	if !slices.ContainsFunc(values, func(x value.Value) bool { return x.Kind == value.TableKind || x.Kind == value.TupleKind }) {
		return printer
	}
	if fd, ok := TerminalFile(ctx.Stdout); ok {
		width, _, _ := term.GetSize(fd)
		printer.Width = cmp.Or(max(width, 0), usualWidth)
	}
	return printer
}

// ShowRows shows a table as aligned rows, and in a notebook as HTML too.
func (ctx *Context) ShowRows(at fault.Site, table value.Value, most value.Extent, isResult bool) {
	printer, output := ctx.ScreenPrinter(at, table), notebook.Output{IsResult: isResult}
	if _, rich := ctx.Stdout.(notebook.Writer); rich {
		most.Columns = cmp.Or(most.Columns, notebookColumns)
		output.HTML = printer.HTML(table.Table(), most)
	}
	output.Text = printer.Rows(table.Table(), most)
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
