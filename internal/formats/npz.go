package formats

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/clrepl/clrepl/internal/formats/data"
)

// maxDeflateRatio is the most that deflate can shrink data. An entry that claims more is damaged.
const maxDeflateRatio = 1032

func readNpz(s source, archive *zip.Reader) (*data.Contents, error) {
	contents := &data.Contents{Column: data.Column{Kind: data.Table}}
	for _, entry := range archive.File {
		name, isArray := strings.CutSuffix(entry.Name, ".npy")
		if !isArray {
			return nil, fmt.Errorf("found %s in a zip archive, want only .npy arrays; unpack it, or save a spreadsheet as .xlsx or CSV", data.Quote(entry.Name))
		}
		column, err := readEntry(s, entry, contents)
		if err != nil {
			return nil, fmt.Errorf("array %s: %w", data.Quote(name), err)
		}
		column.Name = name
		contents.Parts = append(contents.Parts, column)
	}
	return contents, nil
}

func readEntry(s source, entry *zip.File, contents *data.Contents) (data.Column, error) {
	most := min(entry.CompressedSize64, uint64(s.size))
	if entry.Method != zip.Store {
		most *= maxDeflateRatio
	}
	if entry.UncompressedSize64 > most {
		return data.Column{}, errors.New("the archive is truncated: its directory lists more than it holds")
	}
	size := int64(entry.UncompressedSize64)
	reader, err := entry.Open()
	if err != nil {
		return data.Column{}, err
	}
	header, err := readNpyHeader(reader, size)
	if err != nil {
		return data.Column{}, err
	}
	return header.column(s, contents, func() (io.Reader, error) {
		reader, err := entry.Open()
		if err == nil {
			_, err = io.CopyN(io.Discard, reader, header.offset)
		}
		return &entryReader{reader: reader, left: size - header.offset}, err
	})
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

func writeNpz(writer io.Writer, outputs []data.Output) error {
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
