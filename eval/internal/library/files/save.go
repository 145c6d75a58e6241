package files

import (
	"io"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library/pictures"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/formats"
	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/kernels/ir"
)

func saveFile(c *builtin.Call) value.Value {
	path, all := c.Text("path"), &value.Table{}
	if len(c.Rest) == 1 && c.Rest[0].Kind == value.PictureKind {
		pictures.SavePicture(c, path, c.Rest[0])
		return value.Nothing()
	}
	for _, x := range c.Rest {
		if x.Kind != value.TableKind {
			all.Add("", x)
			continue
		}
		for i, column := range x.Table().Values {
			name := x.Table().Names[i]
			if column.Kind == value.UnreadableKind {
				c.Fail("the file would lack the column %q: %v", name, column.NotNumbers())
			}
			all.Add(name, column)
		}
	}
	for i, name := range c.Extra.Names {
		all.Add(name, c.Extra.Values[i])
	}
	if len(all.Values) == 0 {
		c.Fail(`there is nothing to save; write save("x.npy", v) or save("x.csv", a=u, b=v)`)
	}
	for _, x := range all.Values {
		if x.Kind == value.SparseKind && len(all.Values) > 1 {
			c.Fail("a sparse matrix is saved alone, as a .mtx file")
		}
		if x.Kind != value.SparseKind && !x.IsNumeric() && x.Kind != value.StringKind && (x.Kind != value.ListKind || !x.List().IsText()) {
			c.Fail("a file holds arrays, numbers and text, not %s", x.Describe())
		}
	}
	c.CheckFile(path)(WriteFile(c.Ctx, c.At.Site, path, all))
	return value.Nothing()
}

// WriteFile saves arrays, numbers, strings and lists of strings, or one sparse matrix. A name may be empty.
func WriteFile(ctx *builtin.Context, at fault.Site, path string, named *value.Table) error {
	if ctx.WritesNoFiles {
		return nil
	}
	options := formats.SaveOptions{Stdout: ctx.Stdout}
	if x := named.Values[0]; x.Kind == value.SparseKind {
		options.SparseShape, named = x.Sparse().Sizes(), value.TableOf([]string{"i", "j", "v"}, ctx.Builtin(at, "find", nil, x).Tuple())
	}
	_, isShown := builtin.TerminalFile(ctx.Stdout)
	outputs := make([]data.Output, len(named.Values))
	for i, x := range named.Values {
		output := fileOutput(ctx, at, x)
		output.Name = named.Names[i]
		if isShown && path == formats.Standard {
			output.Name, output.Words = plaintext.Lines(output.Name), slices.Clone(output.Words)
			for j, word := range output.Words {
				output.Words[j] = plaintext.Lines(word)
			}
		}
		outputs[i] = output
	}
	if path != formats.Standard { // the bar would mix with the rows
		options.Meter = ctx.Meter("save")
		defer options.Meter.Clear()
	}
	options.Note = func(text string) {
		options.Meter.Clear()
		ctx.Note(text)
	}
	return formats.Save(ctx.Program.RunContext(), path, outputs, options)
}

func fileOutput(ctx *builtin.Context, at fault.Site, x value.Value) data.Output {
	single := func(t ir.Type, element ir.Scalar, words ...string) data.Output {
		return data.Output{Type: t, Words: words, Write: func(w io.Writer) error {
			_, err := w.Write(element.Bytes(t))
			return err
		}}
	}
	switch x.Kind {
	case value.StringKind:
		return single(ir.I64, ir.Scalar{}, x.Text())
	case value.ListKind:
		coded, _ := value.AsCoded(ctx.Device, at, x)
		output := fileOutput(ctx, at, value.OfArray(coded.Codes))
		output.Words = coded.Words
		if output.Words == nil {
			output.Words = []string{}
		}
		return output
	case value.ArrayKind:
		return data.Output{Type: x.Array().Type(), Shape: x.Array().Sizes(), Write: x.Array().Download}
	}
	n := x.Operand().Number
	return single(n.Type, ir.NewScalar(n.Type, n.Value))
}
