package formats

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/formats/market"
	"github.com/clrepl/clrepl/internal/formats/tabular"
)

// reserveFrom is the size from which disk space is claimed ahead. Below it a save is quick anyway.
const reserveFrom = 16 << 20

// SaveOptions is what Save needs besides the arrays.
type SaveOptions struct {
	Stdout io.Writer
	Meter  *Meter       // counts the arrays' bytes; may be nil
	Note   func(string) // is told what the user should know
	// SparseShape is set if the outputs are the rows, the columns and the values of the entries of a sparse matrix.
	SparseShape []int
}

// Save writes the format that the path's extension names. The file is replaced wholly or not at all.
func Save(ctx context.Context, path string, outputs []data.Output, options SaveOptions) error {
	outputs, size := metered(ctx, outputs, options.Meter)
	hasText := slices.ContainsFunc(outputs, func(output data.Output) bool { return output.Words != nil && len(output.Shape) > 0 })
	if !slices.Contains([]string{".npy", ".npz", ".bin"}, extensionOf(path)) || size < reserveFrom || hasText {
		size = 0
	}
	write, err := chooseWriter(ctx, path, outputs, options.SparseShape, func(text string) { options.Note(path + ": " + text) })
	switch {
	case err != nil:
	case path == Standard:
		return write(options.Stdout)
	default:
		err = replaceFile(ctx, path, size, write)
	}
	if err != nil {
		return fileError(path, err)
	}
	return nil
}

func metered(ctx context.Context, outputs []data.Output, meter *Meter) (wrapped []data.Output, total int64) {
	wrapped = make([]data.Output, len(outputs))
	for i, output := range outputs {
		wrapped[i] = output
		total += data.Count(output.Shape) * int64(output.Type.Size())
		wrapped[i].Write = func(w io.Writer) error { return output.Write(meteredWriter{ctx, meter, w}) }
	}
	meter.Expect(total)
	return wrapped, total
}

func chooseWriter(ctx context.Context, path string, outputs []data.Output, sparseShape []int, note func(string)) (func(io.Writer) error, error) {
	seen := map[string]bool{}
	for _, output := range outputs {
		if output.Name != "" && seen[output.Name] {
			return nil, fmt.Errorf("the name %s is given twice", data.Quote(output.Name))
		}
		seen[output.Name] = true
	}
	var separator byte
	switch extension := extensionOf(path); {
	case sparseShape != nil && (extension == ".mtx" || path == Standard):
		return func(w io.Writer) error {
			return market.WriteSparse(meteredWriter{ctx: ctx, writer: w}, sparseShape, outputs[0], outputs[1], outputs[2])
		}, nil
	case sparseShape != nil:
		return nil, errors.New("a sparse matrix is saved as a .mtx file; i, j, v = find(a) gives its entries for any other")
	case extension == ".mtx":
		if len(outputs) != 1 || outputs[0].Words != nil || len(outputs[0].Shape) == 0 || len(outputs[0].Shape) > 2 {
			return nil, errors.New("a .mtx file holds one matrix or vector of numbers")
		}
		return func(w io.Writer) error { return market.WriteDense(meteredWriter{ctx: ctx, writer: w}, outputs[0]) }, nil
	case extension == ".npy":
		if len(outputs) != 1 {
			return nil, fmt.Errorf("a .npy file holds one array, found %d; an .npz file holds several", len(outputs))
		}
		return func(w io.Writer) error { return writeNpy(w, outputs[0]) }, nil
	case extension == ".npz":
		return func(w io.Writer) error { return writeNpz(w, outputs) }, nil
	case extension == ".bin":
		if len(outputs) != 1 || outputs[0].Words != nil {
			return nil, errors.New("a .bin file holds one array of numbers; an .npz file holds several, and text")
		}
		return outputs[0].Write, nil
	case extension == ".wav":
		return wavWriter(outputs, note)
	case extension == ".png":
		return pngWriter(outputs, note)
	case extension == ".tif" || extension == ".tiff":
		return tiffWriter(outputs, note)
	case extension == ".csv" || path == Standard:
		separator = ','
	case extension == ".tsv":
		separator = '\t'
	case extension == ".txt":
		separator = ' '
	default:
		return nil, errors.New("the name must end in .npy, .npz, .csv, .tsv, .txt, .mtx, .wav, .png, .tif or .bin, which sets the format")
	}
	return func(w io.Writer) error { return tabular.Write(meteredWriter{ctx: ctx, writer: w}, outputs, separator) }, tabular.CheckOutputs(outputs)
}
