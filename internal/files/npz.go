package files

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// maxDeflateRatio is the most that deflate can shrink data. An entry that claims more is damaged.
const maxDeflateRatio = 1032

func readNpz(ctx context.Context, file io.ReaderAt, size int64) (*Contents, error) {
	archive, err := zip.NewReader(file, size)
	if errors.Is(err, zip.ErrFormat) {
		return nil, errors.New("not an .npz file, or a truncated one")
	}
	if err != nil {
		return nil, err
	}
	contents := &Contents{IsTable: true}
	for _, entry := range archive.File {
		name, isArray := strings.CutSuffix(entry.Name, ".npy")
		if !isArray {
			return nil, fmt.Errorf("found %s in a zip archive, want only .npy arrays; unpack it, or save a spreadsheet as CSV", quote(entry.Name))
		}
		if err := contents.addEntry(ctx, name, entry, size); err != nil {
			return nil, fmt.Errorf("array %s: %w", quote(name), err)
		}
	}
	return contents, nil
}

func (c *Contents) addEntry(ctx context.Context, name string, entry *zip.File, archiveSize int64) error {
	most := min(entry.CompressedSize64, uint64(archiveSize))
	if entry.Method != zip.Store {
		most *= maxDeflateRatio
	}
	if entry.UncompressedSize64 > most {
		return errors.New("the archive is truncated: its directory lists more than it holds")
	}
	size := int64(entry.UncompressedSize64)
	open := func() (io.Reader, error) {
		reader, err := entry.Open()
		return &entryReader{reader: reader, left: size}, err
	}
	reader, err := open()
	if err != nil {
		return err
	}
	return c.addNpy(ctx, name, reader, size, open)
}

// entryReader holds an entry's last bytes back if its checksum is wrong. The zip package reports that
// only at the end of the stream, which a caller that reads an exact count never sees.
type entryReader struct {
	reader io.Reader
	left   int64
}

func (e *entryReader) Read(p []byte) (int, error) {
	if e.left == 0 {
		return 0, io.EOF
	}
	n, err := e.reader.Read(p)
	e.left -= int64(n)
	if e.left == 0 && err == nil {
		_, err = io.Copy(io.Discard, e.reader)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, fmt.Errorf("the archive is damaged: %w", err)
	}
	return n, err
}

func writeNpz(writer io.Writer, outputs []Output) error {
	archive := zip.NewWriter(writer)
	// A fixed date, the earliest that zip has, gives equal arrays equal files.
	date := time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)
	for i, output := range outputs {
		name := output.Name
		if name == "" {
			name = fmt.Sprintf("arr_%d", i) // as numpy.savez names it
		}
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store, Modified: date})
		if err != nil {
			return err
		}
		if err := writeNpy(entry, output); err != nil {
			return err
		}
	}
	return archive.Close()
}
