package lsp

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

// This file is the base protocol: each message is a header, an empty line, and as many bytes as the header says.

const (
	// maxMessageSize has room for the largest source, with an escape for every character.
	maxMessageSize = 2*lang.MaxSourceSize + 1<<20
	// maxHeaderLine is how much is kept, from its end, of a line of the header.
	maxHeaderLine = 1024

	lengthField = "content-length:"
)

// frameReader cuts a stream into messages.
type frameReader struct {
	*bufio.Reader
	// isLost is set from a faulty header to the next Content-Length. What lies between is passed over.
	isLost bool
}

// next gives the content of a message. After a *responseError it can be called again.
// Its error is io.EOF only if the input ends between messages.
func (r *frameReader) next() ([]byte, error) {
	length, err := r.header()
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(r, length)) // memory is taken only for bytes that really come
	if err == nil && int64(len(content)) < length {
		return nil, failure(parseError, "the input ends after %d of a message's %d bytes", len(content), length)
	}
	return content, err
}

func (r *frameReader) header() (int64, error) {
	length, started := int64(-1), false
	for {
		line, err := r.line()
		started = started || line != ""
		// The field need not start its line, where the rest of a message with a wrong length may stand.
		field := strings.LastIndex(line, lengthField)
		switch {
		case errors.Is(err, io.EOF) && !r.isLost && started:
			return 0, r.lose("the input ends inside a header")
		case err != nil:
			return 0, err
		case field >= 0:
			written := strings.TrimSpace(line[field+len(lengthField):])
			length, err = strconv.ParseInt(written, 10, 64)
			if err != nil || length < 0 || length > maxMessageSize {
				return 0, r.lose("Content-Length must be a number from 0 to %d, found %.40q", maxMessageSize, written)
			}
			r.isLost = false
		case r.isLost, !started: // a line end after a message, which its length leaves out, does no harm
		case line == "" && length >= 0:
			return length, nil
		case line == "":
			return 0, r.lose("the header has no Content-Length")
		case !strings.Contains(line, ":"):
			return 0, r.lose("wanted a header such as Content-Length: 100, found %.40q", line)
		}
	}
}

func (r *frameReader) lose(format string, args ...any) error {
	r.isLost = true
	return failure(parseError, format, args...)
}

// line gives the next one in lower case, with no space at its ends.
func (r *frameReader) line() (string, error) {
	var kept []byte
	for {
		part, err := r.ReadSlice('\n')
		kept = append(kept, part...)
		kept = kept[max(len(kept)-maxHeaderLine, 0):]
		if !errors.Is(err, bufio.ErrBufferFull) {
			return strings.ToLower(strings.TrimSpace(string(kept))), err
		}
	}
}

func writeFrame(w io.Writer, content []byte) error {
	_, err := fmt.Fprintf(w, "Content-Length: %d\r\n\r\n%s", len(content), content)
	return err
}
