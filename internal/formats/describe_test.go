package formats

import (
	"context"
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/formats/tabular"
	"github.com/clrepl/clrepl/kernels/ir"
)

type keywords = tabular.Options

// describe loads a file and prints all that comes back, or the error.
func describe(file string, options keywords) string {
	return describeWith(file, Options{Options: options})
}

func describeWith(file string, options Options) string {
	options.Stdin = strings.NewReader(file)
	loaded, err := Load(context.Background(), Standard, options)
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(append([]string{describeColumn(loaded.Column)}, loaded.Notes...), " ")
}

func describeColumn(column data.Column) string {
	var parts []string
	switch column.Kind {
	case data.Unreadable:
		return "unreadable"
	case data.Table, data.List, data.Sparse:
		if column.Kind == data.Sparse {
			parts = append(parts, "sparse"+pythonTuple(column.Shape))
		}
		for _, part := range column.Parts {
			text := describeColumn(part)
			if part.Kind >= data.Table {
				text = "{" + text + "}"
			}
			if column.Kind == data.Table {
				text = part.Name + "=" + text
			}
			parts = append(parts, text)
		}
		return strings.Join(parts, " ")
	}
	elements := make([]byte, column.Bytes())
	if _, err := io.ReadFull(column.Data, elements); err != nil {
		return "error: " + err.Error()
	}
	for element := range slices.Chunk(elements, column.Type.Size()) {
		if column.Kind == data.Text {
			parts = append(parts, strconv.Quote(column.Words[binary.LittleEndian.Uint64(element)]))
		} else {
			parts = append(parts, string(tabular.AppendElement(nil, column.Type, element)))
		}
	}
	text := "[" + strings.Join(parts, " ") + "]"
	if len(column.Shape) != 1 {
		text += pythonTuple(column.Shape)
	}
	if column.Type != ir.F64 && column.Kind != data.Text {
		text += column.Type.String()
	}
	if column.Fortran {
		text += " fortran"
	}
	return text
}

// checkContents demands that what loads has as many elements as its shape says.
func checkContents(t *testing.T, file string, options keywords) {
	options.Limit = 1 << 26
	loaded, err := Load(t.Context(), Standard, Options{Options: options, Stdin: strings.NewReader(file)})
	if err != nil {
		return
	}
	loaded.Each(func(column *data.Column) {
		if column.Kind > data.Text {
			return
		}
		n, err := io.Copy(io.Discard, column.Data)
		if err == nil && (n < column.Bytes() || (column.AnyPrecision || column.Kind == data.Text) && n != column.Bytes()) {
			t.Errorf("column %q of shape %v gave %d bytes", column.Name, column.Shape, n)
		}
	})
}

// loadCase is a file, and all that describe gives for it, or "error: " and a part of the message.
type loadCase struct{ file, want string }

func checkCases(t *testing.T, options Options, cases ...loadCase) {
	t.Helper()
	for _, c := range cases {
		got := strings.ReplaceAll(describeWith(c.file, options), "stdin: ", "| ")
		if part, fails := strings.CutPrefix(c.want, "error: "); got != c.want && (!fails || !strings.Contains(got, "error: ") || !strings.Contains(got, part)) {
			t.Errorf("%.200q:\n got %s\nwant %s", c.file, got, c.want)
		}
	}
}
