package library

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/files"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/plaintext"
)

func fileBuiltins() []Builtin {
	return inGroup("Files", []Builtin{{
		Name: "load", params: "path, *, sep?, decimal?, header?, skip?, missing?, where?, encoding?", run: loadFile,
		Help:    `reads an array or a table from a .npy, .npz, CSV or TSV file; "-" is standard input`,
		Example: `save("t.csv", x=[1, 2, 3], y=[4, 5, 6]); load("t.csv", where="x > 1").y`,
	}, {
		Name: "save", params: "path, arrays..., name=...", run: saveFile,
		Help:    `writes arrays or a table to a .npy, .npz, .csv, .tsv or .txt file; "-" is standard output`,
		Example: `save("-", x=[1, 2], y=[0.5, 0.25])`,
	}})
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
func (ctx *Context) meter(label string) *files.Meter {
	if _, ok := terminalFile(ctx.Stderr); ok {
		return files.NewMeter(ctx.Stderr, label)
	}
	return nil
}

func loadFile(c *Call) value.Value {
	path, options := c.text("path"), loadOptions(c)
	loaded, isTable := c.ctx.ReadFile(c.checkFile(path), path, options)
	if isTable {
		return value.OfTable(loaded)
	}
	return loaded.Values[0]
}

func loadOptions(c *Call) files.Options {
	optionalText := func(name string) string {
		if !c.has(name) {
			return ""
		}
		return c.want(name, "a string that is not empty", c.text(name) != "").Text()
	}
	options := files.Options{
		Separator: optionalText("sep"), Decimal: optionalText("decimal"),
		Encoding: optionalText("encoding"), Where: optionalText("where"),
	}
	if c.has("header") {
		options.Header = new(c.flag("header"))
	}
	if c.has("skip") {
		options.Skip = new(c.whole("skip"))
		c.want("skip", "a count of lines", *options.Skip >= 0)
	}
	switch missing := c.arg("missing"); missing.Kind {
	case value.StringKind:
		options.MissingMarks = []string{missing.Text()}
	case value.ListKind:
		options.MissingMarks = c.strings("missing")
	case value.NumberKind:
		options.MissingNumbers = []float64{missing.Re}
	case value.ArrayKind:
		for item := range value.Items(c.at.Site, missing) {
			c.want("missing", "a vector of real numbers", item.Kind == value.NumberKind)
			options.MissingNumbers = append(options.MissingNumbers, item.Re)
		}
	default:
		c.want("missing", "a string, a number, or several of either", !c.has("missing"))
	}
	return options
}

// ReadFile puts a file's arrays on the device. A file that is no table gives one nameless value.
func (ctx *Context) ReadFile(check func(error), path string, options files.Options) (loaded *value.Table, isTable bool) {
	meter := ctx.meter("load")
	defer meter.Clear()
	options.Stdin, options.Meter = ctx.Stdin, meter
	contents, err := files.Load(ctx.Program.RunContext(), path, options)
	check(err)
	defer contents.Close()

	notes := slices.Concat(contents.Notes, ctx.fitPrecision(path, contents))
	var total int64
	for _, column := range contents.Columns {
		if column.Data != nil {
			total += column.Bytes()
		}
	}
	meter.Expect(total)
	loaded = &value.Table{}
	for _, column := range contents.Columns {
		x, err := ctx.columnValue(column, meter)
		if err != nil {
			check(fmt.Errorf("%s: %w", path, err))
		}
		if column.Type == ir.I64 && x.Kind == value.NumberKind && max(x.Re, -x.Re) >= value.WholeBound {
			notes = append(notes, path+": a single integer loads as a number, which is rounded beyond 2^53")
		}
		if x.Kind == value.TextColumnKind && !contents.IsTable {
			check(column.NotNumbers)
		}
		loaded.Add(column.Name, x)
	}
	meter.Clear()
	for _, text := range notes {
		ctx.Note(text)
	}
	return loaded, contents.IsTable
}

// fitPrecision rounds doubles that the device cannot hold, and digits where the default float is f32.
// It gives the note that the first case needs.
func (ctx *Context) fitPrecision(path string, contents *files.Contents) (notes []string) {
	info := ctx.Device.Info()
	if info.Doubles && (!contents.IsText || ctx.Device.DefaultFloat() == ir.F64) {
		return nil
	}
	for i := range contents.Columns {
		if array := &contents.Columns[i].Array; array.Type.IsDouble() && len(array.Shape) > 0 {
			*array = array.Single()
			if !info.Doubles {
				notes = []string{fmt.Sprintf("%s has no f64, so %s is rounded to f32", info.Name, path)}
			}
		}
	}
	return notes
}

func (ctx *Context) columnValue(column files.Column, meter *files.Meter) (value.Value, error) {
	rank := len(column.Shape)
	switch {
	case column.Strings != nil && rank == 0:
		return value.FileText(column.Strings[0]), nil
	case column.Strings != nil && rank == 1:
		return value.OfList(value.NewFileList(column.Strings)), nil
	case column.NotNumbers != nil:
		return value.TextColumn(column.Shape[0], column.NotNumbers), nil
	case rank > ir.MaxRank:
		return value.Value{}, fmt.Errorf("found an array of %d dimensions, and the most is %d; reshape it in NumPy", rank, ir.MaxRank)
	case rank == 0:
		var element ir.Scalar
		_, err := io.ReadFull(column.Data, element.Bytes(column.Type))
		return scalarValue(column.Type, element), err
	}
	data := meter.Reader(ctx.Program.RunContext(), column.Data)
	if !column.Fortran {
		a, err := ctx.Device.Upload(column.Type, column.Shape, data)
		return value.OfArray(a), err
	}
	// Fortran order is the row-major order of the array with its axes reversed.
	sizes, axes := make([]int, rank), make([]int, rank)
	for i := range rank {
		sizes[i], axes[i] = column.Shape[rank-1-i], rank-1-i
	}
	a, err := ctx.Device.Upload(column.Type, sizes, data)
	if err == nil {
		a, err = a.Permute(axes...)
	}
	return value.OfArray(a), err
}

func scalarValue(t ir.Type, element ir.Scalar) value.Value {
	z := element.Value(t)
	switch {
	case t == ir.Bool:
		return value.Bool(z != 0)
	case t.IsComplex():
		return value.Complex(z)
	}
	return value.Number(real(z))
}

func saveFile(c *Call) value.Value {
	path, all := c.text("path"), &value.Table{}
	for _, x := range c.rest {
		if x.Kind != value.TableKind {
			all.Add("", x)
			continue
		}
		for i, column := range x.Table().Values {
			if name := x.Table().Names[i]; isText(column) {
				c.ctx.Note(fmt.Sprintf("%s: the text column %q is left out", path, name))
			} else {
				all.Add(name, column)
			}
		}
	}
	for i, name := range c.extra.Names {
		all.Add(name, c.extra.Values[i])
	}
	if len(all.Values) == 0 {
		c.fail(`there is nothing to save; write save("x.npy", v) or save("x.csv", a=u, b=v)`)
	}
	for _, x := range all.Values {
		if !x.IsNumeric() && x.Kind != value.StringKind {
			c.fail("a file holds arrays and numbers, not %s", x.Describe())
		}
	}
	c.checkFile(path)(c.ctx.WriteFile(path, all))
	return value.Nothing()
}

func isText(column value.Value) bool {
	if column.Kind != value.ListKind {
		return column.Kind == value.TextColumnKind
	}
	_, ok := column.List().Strings()
	return ok
}

// WriteFile saves arrays, numbers and strings. A name may be empty.
func (ctx *Context) WriteFile(path string, named *value.Table) error {
	outputs := make([]files.Output, len(named.Values))
	for i, x := range named.Values {
		name := named.Names[i]
		if _, shown := terminalFile(ctx.Stdout); shown && path == files.Standard {
			name = plaintext.Lines(name)
		}
		outputs[i] = fileOutput(name, x)
	}
	options := files.SaveOptions{Stdout: ctx.Stdout}
	if path != files.Standard { // the bar would mix with the rows
		options.Meter = ctx.meter("save")
		defer options.Meter.Clear()
	}
	return files.Save(ctx.Program.RunContext(), path, outputs, options)
}

func fileOutput(name string, x value.Value) files.Output {
	switch x.Kind {
	case value.StringKind:
		return files.Output{Name: name, Text: x.Text()}
	case value.ArrayKind:
		return files.Output{Name: name, Type: x.Array().Type(), Shape: x.Array().Shape(), Write: x.Array().Download}
	}
	n := x.Operand().Number
	element := ir.NewScalar(n.Type, n.Value)
	return files.Output{Name: name, Type: n.Type, Write: func(w io.Writer) error {
		_, err := w.Write(element.Bytes(n.Type))
		return err
	}}
}
