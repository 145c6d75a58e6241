package files

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/clrepl/clrepl/internal/files/data"
	"github.com/clrepl/clrepl/internal/files/tabular"
)

// reserveFrom is the size from which disk space is claimed ahead. Below it a save is quick anyway.
const reserveFrom = 16 << 20

// SaveOptions is where Save sends what does not go to a file.
type SaveOptions struct {
	Stdout io.Writer
	Meter  *Meter       // counts the arrays' bytes; may be nil
	Note   func(string) // is told what the user should know
}

// Save writes the format that the path's extension names. The file is replaced wholly or not at all.
func Save(ctx context.Context, path string, outputs []data.Output, options SaveOptions) error {
	outputs, size := metered(ctx, outputs, options.Meter)
	hasText := slices.ContainsFunc(outputs, func(output data.Output) bool { return output.Words != nil && len(output.Shape) > 0 })
	if !slices.Contains([]string{".npy", ".npz", ".bin"}, extensionOf(path)) || size < reserveFrom || hasText {
		size = 0
	}
	write, err := chooseWriter(ctx, path, outputs, func(text string) { options.Note(path + ": " + text) })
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

func chooseWriter(ctx context.Context, path string, outputs []data.Output, note func(string)) (func(io.Writer) error, error) {
	seen := map[string]bool{}
	for _, output := range outputs {
		if output.Name != "" && seen[output.Name] {
			return nil, fmt.Errorf("the name %s is given twice", data.Quote(output.Name))
		}
		seen[output.Name] = true
	}
	var separator byte
	switch extension := extensionOf(path); {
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
	case extension == ".csv" || path == Standard:
		separator = ','
	case extension == ".tsv":
		separator = '\t'
	case extension == ".txt":
		separator = ' '
	default:
		return nil, errors.New("the name must end in .npy, .npz, .csv, .tsv, .txt, .wav, .png or .bin, which sets the format")
	}
	return func(w io.Writer) error { return tabular.Write(meteredWriter{ctx: ctx, writer: w}, outputs, separator) }, tabular.CheckOutputs(outputs)
}

// replaceFile writes beside the path and then renames, so that a failure leaves the old file whole.
// The file will have at least size bytes.
func replaceFile(ctx context.Context, path string, size int64, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	exists := err == nil
	if exists {
		// A rename would pass over a file's write protection, and would replace a named pipe.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if !old.Mode().IsRegular() {
			return writeAndClose(file, write)
		}
		file.Close()
	}
	mode := os.FileMode(0o666) // less the umask; os.CreateTemp would make every new file private
	if exists {
		mode = old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(path), ".clrepl-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	// The process may be about to end, and not wait for a write that is stuck.
	defer context.AfterFunc(ctx, func() { os.Remove(temporary) })()
	if exists {
		_ = file.Chmod(mode) // undoes the umask; some file systems have no modes
	}
	if size > 0 {
		reserve(file, size)
	}
	if err := writeAndClose(file, write); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return cmp.Or(ctx.Err(), err) // an interrupt since the check above removes the temporary file
	}
	return nil
}

func writeAndClose(file *os.File, write func(io.Writer) error) error {
	defer file.Close() // if write fails or panics: Windows cannot remove a file that is open
	if err := write(file); err != nil {
		return err
	}
	return file.Close()
}
