package eval

import (
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/clrepl/clrepl/internal/files"
	"github.com/clrepl/clrepl/internal/ir"
)

func fileBuiltins() []builtin {
	return inGroup("Files", []builtin{{
		name: "load", params: "path, *, sep?, decimal?, header?, skip?, missing?, where?, encoding?", run: loadFile,
		help:    `reads an array or a table from a .npy, .npz, CSV or TSV file; "-" is standard input`,
		example: `save("t.csv", x=[1, 2, 3], y=[4, 5, 6]); load("t.csv", where="x > 1").y`,
	}, {
		name: "save", params: "path, arrays..., name=...", run: saveFile,
		help:    `writes arrays or a table to a .npy, .npz, .csv, .tsv or .txt file; "-" is standard output`,
		example: `save("-", x=[1, 2], y=[0.5, 0.25])`,
	}})
}

// meter gives a progress bar, or nil if there is no terminal to draw it on.
func (in *Interpreter) meter(label string) *files.Meter {
	if file, ok := in.options.Stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return files.NewMeter(file, label)
	}
	return nil
}

func (in *Interpreter) note(text string) { fmt.Fprintln(in.options.Stderr, "clrepl:", text) }

func loadFile(c *call) value {
	path, options := c.text("path"), loadOptions(c)
	loaded, isTable := c.in.readFile(c.check, path, options)
	if isTable {
		return tableValue(loaded)
	}
	return loaded.values[0]
}

func loadOptions(c *call) files.Options {
	optionalText := func(name string) string {
		if !c.has(name) {
			return ""
		}
		return c.want(name, "a string that is not empty", c.text(name) != "").text()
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
	switch missing := c.arg("missing"); missing.kind {
	case stringKind:
		options.MissingMarks = []string{missing.text()}
	case listKind:
		options.MissingMarks = missing.list()
	case numberKind:
		options.MissingNumbers = []float64{missing.re}
	case arrayKind:
		for item := range c.in.items(c.at.site, missing) {
			c.want("missing", "a vector of real numbers", item.kind == numberKind)
			options.MissingNumbers = append(options.MissingNumbers, item.re)
		}
	default:
		c.want("missing", "a string, a number, or several of either", !c.has("missing"))
	}
	return options
}

// readFile puts a file's arrays on the device. A file that is no table gives one nameless value.
func (in *Interpreter) readFile(check func(error), path string, options files.Options) (loaded *table, isTable bool) {
	meter := in.meter("load")
	defer meter.Clear()
	options.Stdin, options.Meter = in.options.Stdin, meter
	contents, err := files.Load(in.ctx, path, options)
	check(err)
	defer contents.Close()

	notes := slices.Concat(contents.Notes, in.fitPrecision(path, contents))
	var total int64
	for _, column := range contents.Columns {
		if column.Data != nil {
			total += column.Bytes()
		}
	}
	meter.Expect(total)
	loaded = &table{}
	for _, column := range contents.Columns {
		x, err := in.columnValue(column, meter)
		if err != nil {
			check(fmt.Errorf("%s: %w", path, err))
		}
		if column.Type == ir.I64 && x.kind == numberKind && max(x.re, -x.re) >= wholeBound {
			notes = append(notes, path+": a single integer loads as a number, which is rounded beyond 2^53")
		}
		if x.kind == textColumnKind && !contents.IsTable {
			check(column.NotNumbers)
		}
		loaded.add(column.Name, x)
	}
	meter.Clear()
	for _, text := range notes {
		in.note(text)
	}
	return loaded, contents.IsTable
}

// fitPrecision rounds doubles that the device cannot hold, and digits where the default float is f32.
// It gives the note that the first case needs.
func (in *Interpreter) fitPrecision(path string, contents *files.Contents) (notes []string) {
	info := in.dev.Info()
	if info.Doubles && (!contents.IsText || in.dev.DefaultFloat() == ir.F64) {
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

func (in *Interpreter) columnValue(column files.Column, meter *files.Meter) (value, error) {
	rank := len(column.Shape)
	switch {
	case column.Strings != nil && rank == 0:
		return text(column.Strings[0]), nil
	case column.Strings != nil && rank == 1:
		return listValue(column.Strings), nil
	case column.NotNumbers != nil:
		return textColumn(column.Shape[0], column.NotNumbers), nil
	case rank > ir.MaxRank:
		return value{}, fmt.Errorf("found an array of %d dimensions, and the most is %d; reshape it in NumPy", rank, ir.MaxRank)
	case rank == 0:
		var element ir.Scalar
		_, err := io.ReadFull(column.Data, element.Bytes(column.Type))
		return scalarValue(column.Type, element), err
	}
	data := meter.Reader(in.ctx, column.Data)
	if !column.Fortran {
		a, err := in.dev.Upload(column.Type, column.Shape, data)
		return arrayValue(a), err
	}
	// Fortran order is the row-major order of the array with its axes reversed.
	sizes, axes := make([]int, rank), make([]int, rank)
	for i := range rank {
		sizes[i], axes[i] = column.Shape[rank-1-i], rank-1-i
	}
	a, err := in.dev.Upload(column.Type, sizes, data)
	if err == nil {
		a, err = a.Permute(axes...)
	}
	return arrayValue(a), err
}

func scalarValue(t ir.Type, element ir.Scalar) value {
	z := element.Value(t)
	switch {
	case t == ir.Bool:
		return boolean(z != 0)
	case t.IsComplex():
		return complexNumber(z)
	}
	return number(real(z))
}

func saveFile(c *call) value {
	path, all := c.text("path"), &table{}
	for _, x := range c.rest {
		if x.kind != tableKind {
			all.add("", x)
			continue
		}
		for i, column := range x.table().values {
			if name := x.table().names[i]; column.kind == textColumnKind || column.kind == listKind {
				c.in.note(fmt.Sprintf("%s: the text column %q is left out", path, name))
			} else {
				all.add(name, column)
			}
		}
	}
	all.names, all.values = append(all.names, c.extra.names...), append(all.values, c.extra.values...)
	if len(all.values) == 0 {
		c.fail(`there is nothing to save; write save("x.npy", v) or save("x.csv", a=u, b=v)`)
	}
	for _, x := range all.values {
		if !x.isNumeric() && x.kind != stringKind {
			c.fail("a file holds arrays and numbers, not %s", x.describe())
		}
	}
	c.check(c.in.writeFile(path, all))
	return nothing()
}

// writeFile saves arrays, numbers and strings. A name may be empty.
func (in *Interpreter) writeFile(path string, named *table) error {
	outputs := make([]files.Output, len(named.values))
	for i, x := range named.values {
		outputs[i] = fileOutput(named.names[i], x)
	}
	options := files.SaveOptions{Stdout: in.options.Stdout}
	if path != files.Standard { // the bar would mix with the rows
		options.Meter = in.meter("save")
		defer options.Meter.Clear()
	}
	return files.Save(in.ctx, path, outputs, options)
}

func fileOutput(name string, x value) files.Output {
	switch x.kind {
	case stringKind:
		return files.Output{Name: name, Text: x.text()}
	case arrayKind:
		return files.Output{Name: name, Type: x.array().Type(), Shape: x.array().Shape(), Write: x.array().Download}
	}
	n := x.operand().Number
	element := ir.NewScalar(n.Type, n.Value)
	return files.Output{Name: name, Type: n.Type, Write: func(w io.Writer) error {
		_, err := w.Write(element.Bytes(n.Type))
		return err
	}}
}
