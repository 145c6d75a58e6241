// Package files reads and writes NumPy files (.npy, .npz) and columns of text (CSV, TSV).
// Load gives Contents, whose arrays are streams of bytes; Save takes Outputs, which write such streams.
// It knows nothing of devices.
package files

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
)

// Standard is the path that stands for standard input or output.
const Standard = "-"

// Array is an array that has yet to be read.
type Array struct {
	Type    ir.Type
	Shape   []int     // empty for a single number
	Fortran bool      // the first index varies fastest
	Data    io.Reader // little-endian elements of Type; it can be read once
}

// Bytes is the length of the array's data.
func (a Array) Bytes() int64 { return elementCount(a.Shape) * int64(a.Type.Size()) }

func elementCount(shape []int) int64 {
	count := int64(1)
	for _, size := range shape {
		count *= int64(size)
	}
	return count
}

// Column is a named array, or text.
type Column struct {
	Name string
	Array
	NotNumbers error    // set for text: why it is no array, and where. Of Array, only Shape is then set
	Strings    []string // the elements of a NumPy string array
}

// Contents is what a file holds: a table of columns, or one nameless array.
type Contents struct {
	Columns []Column
	IsTable bool
	IsText  bool     // the numbers were written as digits, so the file does not fix their precision
	Notes   []string // what the user should know, though it is no error
	file    *os.File
}

// Close releases the file, after which the arrays cannot be read.
func (c *Contents) Close() {
	if c.file != nil {
		c.file.Close()
	}
}

// Options settles what Load would otherwise find out. All but the first two are for text.
type Options struct {
	Stdin          io.Reader
	Meter          *Meter // counts the bytes of text as they are parsed; may be nil
	Separator      string
	Decimal        string
	Encoding       string
	Header         *bool
	Skip           *int
	MissingMarks   []string
	MissingNumbers []float64
	Where          string
}

func (o Options) needsText() bool {
	return o.Separator+o.Decimal+o.Encoding+o.Where != "" || o.Header != nil || o.Skip != nil ||
		len(o.MissingMarks)+len(o.MissingNumbers) > 0
}

// Load opens a file, which is known by its first bytes. Text is parsed at once; a NumPy file is only checked.
func Load(ctx context.Context, path string, options Options) (*Contents, error) {
	if path == Standard {
		stdin, stop := interruptible(ctx, options.Stdin)
		defer stop()
		contents, err := loadStream(ctx, stdin, options)
		return named("stdin", contents, err)
	}
	file, err := os.Open(path)
	if err != nil {
		return named(path, nil, err)
	}
	contents, err := loadFile(ctx, file, options)
	if err != nil {
		file.Close()
		return named(path, nil, err)
	}
	contents.file = file
	return named(path, contents, nil)
}

// named puts the file's name before everything that will be said about it.
func named(name string, contents *Contents, err error) (*Contents, error) {
	if err != nil {
		return nil, fileError(name, err)
	}
	for i, column := range contents.Columns {
		if column.NotNumbers != nil {
			contents.Columns[i].NotNumbers = fileError(name, column.NotNumbers)
		}
	}
	for i, note := range contents.Notes {
		contents.Notes[i] = name + ": " + note
	}
	return contents, nil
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

type format int

const (
	textFormat format = iota
	npyFormat
	npzFormat
	gzipFormat
)

func formatOfName(path string) format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return npyFormat
	case ".npz":
		return npzFormat
	}
	return textFormat
}

func formatOfBytes(start []byte) format {
	switch text := string(start); {
	case strings.HasPrefix(text, npyMagic):
		return npyFormat
	case strings.HasPrefix(text, "PK\x03\x04"), strings.HasPrefix(text, "PK\x05\x06"):
		return npzFormat
	case strings.HasPrefix(text, "\x1f\x8b"):
		return gzipFormat
	}
	return textFormat
}

func loadFile(ctx context.Context, file *os.File, options Options) (*Contents, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		stream, stop := interruptible(ctx, file)
		defer stop()
		return loadStream(ctx, stream, options)
	}
	start := make([]byte, len(npyMagic))
	n, _ := file.ReadAt(start, 0) // a failure comes again when the file is read
	kind := formatOfBytes(start[:n])
	if kind == textFormat {
		kind = formatOfName(file.Name())
	}
	if kind == npyFormat || kind == npzFormat {
		return loadNumPy(ctx, kind, file, info.Size(), options)
	}
	options.Meter.Expect(info.Size())
	return loadStream(ctx, file, options)
}

func loadStream(ctx context.Context, stream io.Reader, options Options) (*Contents, error) {
	reader := bufio.NewReaderSize(options.Meter.Reader(ctx, stream), textBufferBytes)
	start, _ := reader.Peek(len(npyMagic)) // a failure comes again when the stream is read
	if formatOfBytes(start) == gzipFormat {
		unpacked, err := gzip.NewReader(reader)
		if err != nil {
			return nil, err
		}
		reader = bufio.NewReaderSize(unpacked, textBufferBytes)
		start, _ = reader.Peek(len(npyMagic))
	}
	kind := formatOfBytes(start)
	if kind != npyFormat && kind != npzFormat {
		return readText(reader, options)
	}
	// Only a stream's end tells its length, which must be known to check the header.
	var whole strings.Builder
	if _, err := io.Copy(&whole, reader); err != nil {
		return nil, err
	}
	return loadNumPy(ctx, kind, strings.NewReader(whole.String()), int64(whole.Len()), options)
}

// randomAccess is a file, or a stream that was read into memory.
type randomAccess interface {
	io.Reader
	io.ReaderAt
}

func loadNumPy(ctx context.Context, kind format, file randomAccess, size int64, options Options) (*Contents, error) {
	if options.needsText() {
		return nil, errors.New("this is a NumPy file, and sep, decimal, encoding, header, skip, missing and where are for text")
	}
	if kind == npzFormat {
		return readNpz(ctx, file, size)
	}
	contents := &Contents{}
	again := func() (io.Reader, error) { return io.NewSectionReader(file, 0, size), nil }
	if err := contents.addNpy(ctx, "", file, size, again); err != nil {
		return nil, err
	}
	return contents, nil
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
