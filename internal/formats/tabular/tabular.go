// Package tabular reads and writes tables whose numbers are written in digits: CSV and its kin, .xlsx and JSON.
// It sees streams and archives, never a path or a device.
package tabular

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/plaintext"
)

// Options settles what Read would otherwise find out.
type Options struct {
	Separator      string
	Decimal        string
	Encoding       string
	Header         *bool
	Skip, Rows     *int
	MissingMarks   []string
	MissingNumbers []float64
	Where          string
	Text           []string // the columns to keep as text
	Limit          data.Limit
	isSheet        bool
}

func (o Options) skipped() int {
	if o.Skip == nil {
		return 0
	}
	return *o.Skip
}

// Read parses columns of text.
func Read(source *bufio.Reader, options Options) (*data.Contents, error) {
	if options.Encoding != "" && !plaintext.IsEncoding(options.Encoding) {
		return nil, fmt.Errorf(`unknown encoding %s; try "utf-8", "windows-1252" or "utf-16le"`, data.Quote(options.Encoding))
	}
	decoded := plaintext.Decode(source, options.Encoding)

	head, err := io.ReadAll(io.LimitReader(decoded, sampleBytes))
	if err != nil {
		return nil, err
	}
	complete := len(head) < sampleBytes
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	found, err := findLayout(head, complete, options)
	if err != nil {
		return nil, err
	}
	text := io.MultiReader(bytes.NewReader(head), decoded)
	return newReader(text, found, options).read()
}
