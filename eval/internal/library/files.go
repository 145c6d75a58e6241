package library

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/formats"
	"github.com/clrepl/clrepl/internal/plaintext"
)

func fileBuiltins() []Builtin {
	return inGroup("Files", []Builtin{{
		Name: "load", params: "path, *, sep?, decimal?, header?, skip?, rows?, missing?, where?, text?, encoding?, sheet?, dtype?, offset?", run: loadFile,
		Help:    `reads an array or a table from a CSV, NumPy, .xlsx, JSON, MAT, Octave, WAV, PNG, JPEG, BMP or raw binary file; "-" is standard input`,
		Example: `save("t.csv", x=[1, 2, 3], y=[4, 5, 6]); load("t.csv", where="x > 1").y`,
	}, {
		Name: "save", params: "path, arrays..., name=...", run: saveFile,
		Help:    `writes a picture, or arrays or a table to a .npy, .npz, .csv, .tsv, .txt, .wav, .png or .bin file; "-" is standard output`,
		Example: `save("-", x=[1, 2], y=[0.5, 0.25])`,
	}, {
		Name: "glob", params: "pattern", run: glob,
		Help: "the paths that match a pattern with *, ? and [a-z], as a sorted list", Example: `save("a1.npy", [1]); glob("a?.npy")`,
	}})
}

// glob leaves out hidden files unless they are asked for, as a shell does.
func glob(c *Call) value.Value {
	pattern := c.text("pattern")
	if strings.Contains(pattern, "**") {
		c.fail("** does not search folders inside folders; write a * for each level, as in */*/*.csv")
	}
	paths, err := filepath.Glob(pattern)
	c.check(err)
	isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	paths = slices.DeleteFunc(paths, func(path string) bool { return isHidden(path) && !isHidden(pattern) })
	for i, path := range paths {
		paths[i] = filepath.ToSlash(path)
	}
	return value.OfList(value.NewFileList(paths))
}

// terminalFile gives the descriptor of the terminal behind w, if there is one.
func terminalFile(w io.Writer) (fd int, ok bool) {
	file, ok := w.(interface{ Fd() uintptr })
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// checkFile is check for errors about the file at a path.
func (c *Call) checkFile(path string) func(error) {
	return func(err error) {
		c.ctx.NoteEscapedPath(c.at.Site, path, err)
		c.check(err)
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

// meter gives a progress bar, or nil if there is no terminal to draw it on.
func (ctx *Context) meter(label string) *formats.Meter {
	if _, ok := terminalFile(ctx.Stderr); ok {
		return formats.NewMeter(ctx.Stderr, label)
	}
	return nil
}
