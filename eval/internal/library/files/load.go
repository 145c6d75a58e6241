package files

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pbnjay/memory"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/formats"
	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/formats/tabular"
	"github.com/clrepl/clrepl/kernels/ir"
)

func loadFile(c *builtin.Call) value.Value {
	path := c.Text("path")
	return ReadFile(c.Ctx, c.CheckFile(path), path, loadOptions(c))
}

func loadOptions(c *builtin.Call) formats.Options {
	optionalText := func(name string) string {
		if !c.Has(name) {
			return ""
		}
		return c.Want(name, "a string that is not empty", c.Text(name) != "").Text()
	}
	options := formats.Options{Options: tabular.Options{
		Separator: optionalText("sep"), Decimal: optionalText("decimal"),
		Encoding: optionalText("encoding"), Where: optionalText("where"),
	}}
	if c.Has("header") {
		options.Header = new(c.Flag("header"))
	}
	if c.Has("skip") {
		options.Skip = new(c.Whole("skip"))
		c.Want("skip", "a count of lines", *options.Skip >= 0)
	}
	if c.Has("rows") {
		options.Rows = new(c.Count("rows"))
	}
	if c.Has("text") {
		options.Text = c.StringOrStrings("text")
	}
	if c.Arg("sheet").Kind == value.StringKind {
		options.Sheet = &tabular.Sheet{Name: optionalText("sheet")}
	} else if c.Has("sheet") {
		options.Sheet = &tabular.Sheet{Number: c.Count("sheet")}
	}
	if x := c.Arg("dtype"); x.Kind == value.FunctionKind {
		options.Raw = x.Function().Name
	} else {
		options.Raw = optionalText("dtype")
	}
	if c.Has("offset") {
		options.Offset = int64(c.Count("offset"))
	}
	switch missing := c.Arg("missing"); missing.Kind {
	case value.StringKind, value.ListKind:
		options.MissingMarks = c.StringOrStrings("missing")
	case value.NumberKind:
		options.MissingNumbers = []float64{missing.Re}
	case value.ArrayKind:
		for item := range value.Items(c.At.Site, missing) {
			c.Want("missing", "a vector of real numbers", item.Kind == value.NumberKind)
			options.MissingNumbers = append(options.MissingNumbers, item.Re)
		}
	default:
		c.Want("missing", "a string, a number, or several of either", !c.Has("missing"))
	}
	return options
}

// ReadFile puts a file's arrays on the device.
func ReadFile(ctx *builtin.Context, check func(error), path string, options formats.Options) value.Value {
	meter := ctx.Meter("load")
	defer meter.Clear()
	options.Stdin, options.Meter, options.Limit = ctx.Stdin, meter, data.Limit(min(uint64(ctx.Device.Budget()), cmp.Or(memory.TotalMemory(), math.MaxInt64)))
	loaded, err := formats.Load(ctx.Program.RunContext(), path, options)
	check(err)
	defer loaded.Close()

	u := &uploader{Context: ctx, path: path, meter: meter, notes: loaded.Notes}
	var total int64
	loaded.Each(func(column *data.Column) {
		u.fitPrecision(column)
		if column.Data != nil {
			total += column.Bytes()
		}
	})
	meter.Expect(total)
	x, err := u.value(loaded.Column)
	if err != nil {
		check(fmt.Errorf("%s: %w", path, err))
	}
	if x.Kind == value.UnreadableKind {
		check(x.NotNumbers())
	}
	meter.Clear()
	for _, text := range u.notes {
		ctx.Note(text)
	}
	return x
}

// uploader turns what a file holds into values.
type uploader struct {
	*builtin.Context
	path  string
	meter *formats.Meter
	notes []string
}

func (u *uploader) notef(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(u.notes, text) {
		u.notes = append(u.notes, text)
	}
}

// fitPrecision rounds doubles that the device cannot hold, and those of no fixed precision where the default float is f32.
func (u *uploader) fitPrecision(column *data.Column) {
	info := u.Device.Info()
	if !column.Type.IsDouble() || len(column.Shape) == 0 || info.Doubles && (!column.AnyPrecision || u.Device.DefaultFloat() == ir.F64) {
		return
	}
	if column.Type.IsComplex() {
		column.Array = column.As(ir.C64)
	} else {
		column.Array = column.As(ir.F32)
	}
	if !info.Doubles {
		u.notef("%s has no f64, so %s is rounded to f32", info.Name, u.path)
	}
}

func (u *uploader) value(column data.Column) (value.Value, error) {
	switch column.Kind {
	case data.Unreadable:
		return value.Unreadable(column.Shape[0], column.NotNumbers), nil
	case data.Table, data.List, data.Sparse:
		table := &value.Table{}
		for _, part := range column.Parts {
			x, err := u.value(part)
			if err != nil {
				return x, err
			}
			table.Add(part.Name, x)
		}
		if column.Kind == data.List {
			return value.OfList(value.NewList(table.Values)), nil
		}
		if column.Kind == data.Sparse {
			return u.Builtin(fault.Site{}, "sparse", nil, append(table.Values, builtin.ListOfNumbers(column.Shape))...), nil
		}
		return value.OfTable(table), nil
	case data.Text:
		if len(column.Shape) == 0 {
			return value.FileText(column.Words[0]), nil
		}
		codes, err := u.array(column.Array)
		if err != nil {
			return codes, err
		}
		return value.Coded{Dictionary: &value.Dictionary{Words: column.Words, NotNumbers: column.NotNumbers}, Codes: codes.Array()}.List(), nil
	}
	return u.array(column.Array)
}

func (u *uploader) array(array data.Array) (value.Value, error) {
	rank := len(array.Shape)
	if rank > ir.MaxRank {
		return value.Value{}, fmt.Errorf("found an array of %d dimensions, and the most is %d; reshape it in the program that wrote it", rank, ir.MaxRank)
	}
	if rank == 0 {
		var element ir.Scalar
		_, err := io.ReadFull(array.Data, element.Bytes(array.Type))
		x := value.OfScalar(array.Type, element)
		if array.Type == ir.I64 && math.Abs(x.Re) >= value.WholeBound {
			u.notef("%s: a single integer loads as a number, which is rounded beyond 2^53", u.path)
		}
		return x, err
	}
	elements := u.meter.Reader(u.Program.RunContext(), array.Data)
	if !array.Fortran {
		a, err := u.Device.Upload(array.Type, array.Shape, elements)
		return value.OfArray(a), err
	}
	// Fortran order is the row-major order of the array with its axes reversed.
	sizes, axes := make([]int, rank), make([]int, rank)
	for i := range rank {
		sizes[i], axes[i] = array.Shape[rank-1-i], rank-1-i
	}
	a, err := u.Device.Upload(array.Type, sizes, elements)
	if err == nil {
		a, err = a.Permute(axes...)
	}
	return value.OfArray(a), err
}
