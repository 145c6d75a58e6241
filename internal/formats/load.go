// Package formats reads and writes the formats of other programs. Load gives Contents, whose arrays are streams of bytes;
// Save takes Outputs, which write such streams. It knows nothing of devices.
package formats

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/formats/tabular"
)

// Standard is the path that stands for standard input or output.
const Standard = "-"

// Options settles what Load would otherwise find out.
type Options struct {
	tabular.Options
	Sheet  *tabular.Sheet
	Raw    string // the element type of a file of bare numbers
	Offset int64  // of those
	Stdin  io.Reader
	Meter  *Meter // counts the bytes of text as they are parsed; may be nil
}

// refuseOthers fails if a keyword is given that is not among those for that kind of file.
func (o Options) refuseOthers(kind, keywords string) error {
	given := map[string]bool{
		"sep": o.Separator != "", "decimal": o.Decimal != "", "encoding": o.Encoding != "", "header": o.Header != nil, "skip": o.Skip != nil,
		"rows": o.Rows != nil, "missing": len(o.MissingMarks)+len(o.MissingNumbers) > 0, "where": o.Where != "", "text": len(o.Text) > 0,
		"sheet": o.Sheet != nil, "dtype": o.Raw != "", "offset": o.Offset != 0,
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given[name] && !slices.Contains(strings.Fields(keywords), name) {
			return fmt.Errorf("this is %s, which takes no %s=", kind, name)
		}
	}
	return nil
}

// Loaded is a file that is open.
type Loaded struct {
	*data.Contents
	file *os.File
}

// Close releases the file, after which the arrays cannot be read.
func (l Loaded) Close() {
	if l.file != nil {
		l.file.Close()
	}
}

// Load opens a file, which is known by its first bytes. Arrays that are stored as they are used are only checked, and read later.
func Load(ctx context.Context, path string, options Options) (loaded Loaded, err error) {
	if path == Standard {
		path = "stdin"
		loaded.Contents, err = loadPipe(ctx, options.Stdin, path, options)
	} else {
		loaded.file, err = os.Open(path)
		if err == nil {
			loaded.Contents, err = loadFile(ctx, loaded.file, options)
		}
	}
	if err != nil {
		loaded.Close()
		if errors.Is(err, io.ErrUnexpectedEOF) && !strings.Contains(err.Error(), "truncated") {
			err = fmt.Errorf("the file is truncated: %w", err)
		}
		return Loaded{}, fileError(path, cmp.Or(ctx.Err(), err)) // to a reader, an interrupt can look like a file that is cut short
	}
	// The file's name goes before everything that will be said about it.
	loaded.Each(func(column *data.Column) {
		if column.NotNumbers != nil {
			column.NotNumbers = fileError(path, column.NotNumbers)
		}
	})
	for i, note := range loaded.Notes {
		loaded.Notes[i] = path + ": " + note
	}
	return loaded, nil
}

func fileError(name string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err
	}
	if linkError := (*os.LinkError)(nil); errors.As(err, &linkError) {
		err = linkError.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// source is a file, or a stream that was read into memory.
type source struct {
	ctx  context.Context
	file interface {
		io.ReadSeeker
		io.ReaderAt
	}
	size int64
	Options
}

func (s source) from(offset int64) io.Reader {
	return meteredReader{ctx: s.ctx, reader: io.NewSectionReader(s.file, offset, s.size-offset)}
}

func (s source) whole() ([]byte, error) {
	if err := s.Limit.Check(float64(s.size)); err != nil {
		return nil, err
	}
	all := make([]byte, s.size)
	_, err := io.ReadFull(s.from(0), all)
	return all, err
}

func loadFile(ctx context.Context, file *os.File, options Options) (*data.Contents, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return loadPipe(ctx, file, file.Name(), options)
	}
	start := make([]byte, startBytes)
	n, _ := file.ReadAt(start, 0) // a failure comes again when the file is read
	if kind := formatOf(file.Name(), start[:n], options); kind.read != nil && !isGzip(file.Name(), start[:n], options) {
		return kind.load(source{ctx, file, info.Size(), options})
	}
	options.Meter.Expect(info.Size())
	return loadStream(ctx, file, file.Name(), options)
}

func loadPipe(ctx context.Context, pipe io.Reader, name string, options Options) (*data.Contents, error) {
	stream, stop := interruptible(ctx, pipe)
	defer stop()
	return loadStream(ctx, stream, name, options)
}

const gzipSignature = "\x1f\x8b"

// isGzip goes by the name for raw numbers, which may start with any bytes.
func isGzip(name string, start []byte, options Options) bool {
	return bytes.HasPrefix(start, []byte(gzipSignature)) && (options.Raw == "" || extensionOf(name) == ".gz")
}

func loadStream(ctx context.Context, stream io.Reader, name string, options Options) (*data.Contents, error) {
	reader := bufio.NewReaderSize(options.Meter.Reader(ctx, stream), tabular.BufferBytes)
	start, _ := reader.Peek(startBytes) // a failure comes again when the stream is read
	if isGzip(name, start, options) {
		unpacked, err := gzip.NewReader(reader)
		if err != nil {
			return nil, fmt.Errorf("the gzip data is damaged or truncated: %w", err)
		}
		reader, name = bufio.NewReaderSize(meteredReader{ctx: ctx, reader: unpacked}, tabular.BufferBytes), strings.TrimSuffix(name, ".gz")
		start, _ = reader.Peek(startBytes)
	}
	kind := formatOf(name, start, options)
	if kind.read == nil {
		if err := options.refuseOthers(kind.name, kind.keywords); err != nil {
			return nil, err
		}
		return tabular.Read(reader, options.Options)
	}
	// Only a stream's end tells its length, which must be known to check a header.
	whole, err := readUpTo(reader, options.Limit)
	if err != nil {
		return nil, err
	}
	return kind.load(source{ctx, bytes.NewReader(whole), int64(len(whole)), options})
}

func readUpTo(reader io.Reader, limit data.Limit) ([]byte, error) {
	if limit > 0 {
		reader = io.LimitReader(reader, int64(limit)+1)
	}
	whole, err := io.ReadAll(reader)
	return whole, cmp.Or(err, limit.Check(float64(len(whole))))
}

// interruptible makes a read that waits on a pipe or a terminal return when ctx ends.
func interruptible(ctx context.Context, stream io.Reader) (reader io.Reader, stop func()) {
	out, in := io.Pipe()
	go func() {
		_, err := io.Copy(in, stream)
		in.CloseWithError(err)
	}()
	forget := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	return out, func() {
		forget()
		out.Close()
	}
}
