package files

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
)

const (
	npyMagic = "\x93NUMPY"
	// npyAlignment is the multiple of bytes at which the format wants the data to start.
	npyAlignment = 64
	// maxHeaderBytes is far above any real header, and keeps a damaged length from being allocated.
	maxHeaderBytes = 1 << 20
	// maxElements keeps a count of bytes, at the widest element, inside an int64.
	maxElements = math.MaxInt64 / 64
)

// npyHeader is the dictionary at the start of a .npy file.
type npyHeader struct {
	element storedType
	fortran bool
	shape   []int
	length  int64 // bytes before the data
}

// addNpy checks the .npy data in reader, which is size bytes long, and adds it as a column.
// The function again gives the same bytes from their start.
func (c *Contents) addNpy(ctx context.Context, name string, reader io.Reader, size int64, again func() (io.Reader, error)) error {
	header, err := readNpyHeader(reader)
	if err != nil {
		return err
	}
	element, count := header.element, elementCount(header.shape)
	if present := size - header.length; count > present/int64(element.size) {
		return fmt.Errorf("the file is truncated, shorter than its header says: shape %s needs %.0f bytes of data, found %d",
			pythonTuple(header.shape), float64(count)*float64(element.size), present)
	}
	column := Column{Name: name, Array: Array{Shape: header.shape}}
	if element.isString() {
		column.NotNumbers = fmt.Errorf("%s holds text, not numbers", strings.TrimSpace("the array "+name))
		column.Strings, err = element.readStrings(reader, count)
		c.Columns = append(c.Columns, column)
		return err
	}
	if element.canFail() {
		if err := checkElements(ctx, header, again); err != nil {
			return err
		}
	}
	if element.isExtended() {
		c.Notes = append(c.Notes, "long double values are rounded to "+element.loadsAs().String())
	}
	column.Type, column.Fortran = element.loadsAs(), header.fortran && len(header.shape) > 1
	column.Data = element.reader(reader, count)
	c.Columns = append(c.Columns, column)
	return nil
}

// checkElements converts the data once and keeps none, so that a bad value is found before the array is allocated.
func checkElements(ctx context.Context, header npyHeader, again func() (io.Reader, error)) error {
	reader, err := again()
	if err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, reader, header.length); err != nil {
		return err
	}
	converted := header.element.reader(reader, elementCount(header.shape))
	_, err = io.Copy(io.Discard, meteredReader{ctx: ctx, reader: converted})
	return err
}

func readNpyHeader(reader io.Reader) (npyHeader, error) {
	start := make([]byte, len(npyMagic)+2)
	if _, err := io.ReadFull(reader, start); err != nil || !strings.HasPrefix(string(start), npyMagic) {
		return npyHeader{}, errors.New(`not a .npy file: it does not start with "\x93NUMPY"`)
	}
	lengthBytes := 4
	switch version := start[len(npyMagic)]; version {
	case 1:
		lengthBytes = 2
	case 2, 3:
	default:
		return npyHeader{}, fmt.Errorf("found .npy format %d, want 1, 2 or 3", version)
	}
	var field [4]byte
	if _, err := io.ReadFull(reader, field[:lengthBytes]); err != nil {
		return npyHeader{}, errors.New("the file is truncated inside its header")
	}
	length := binary.LittleEndian.Uint32(field[:])
	if length > maxHeaderBytes {
		return npyHeader{}, fmt.Errorf("the header is damaged: it claims to be %d bytes long", length)
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(reader, text); err != nil {
		return npyHeader{}, errors.New("the file is truncated inside its header")
	}
	header, err := parseNpyHeader(string(text))
	header.length = int64(len(start) + lengthBytes + len(text))
	return header, err
}

// parseNpyHeader reads the like of {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }.
func parseNpyHeader(text string) (header npyHeader, err error) {
	entry := func(key, pattern string) []string {
		return regexp.MustCompile(`['"]` + key + `['"]\s*:\s*` + pattern).FindStringSubmatch(text)
	}
	if entry("descr", `\[`) != nil {
		return header, errors.New("found a record (structured) array, want numbers; save each field as its own array with numpy.savez")
	}
	descr := entry("descr", `['"]([^'"]*)['"]`)
	order := entry("fortran_order", `(True|False)`)
	shape := entry("shape", `\(([^)]*)\)`)
	if descr == nil || order == nil || shape == nil {
		return header, fmt.Errorf("the header is damaged: found %s, want descr, fortran_order and shape", quote(strings.TrimSpace(text)))
	}
	header.fortran = order[1] == "True"
	if header.element, err = parseStoredType(descr[1]); err != nil {
		return header, err
	}
	header.shape, err = parseShape(shape[1])
	return header, err
}

func parseShape(text string) ([]int, error) {
	var shape []int
	room := maxElements
	for _, field := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		size, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // Python 2 wrote 3L
		if err != nil || size < 0 || size > room {
			return nil, fmt.Errorf("the header is damaged: no array has the shape %s", quote(text))
		}
		room /= max(size, 1)
		shape = append(shape, size)
	}
	return shape, nil
}

func pythonTuple(shape []int) string {
	sizes := make([]string, len(shape))
	for i, size := range shape {
		sizes[i] = strconv.Itoa(size)
	}
	if len(shape) == 1 {
		return "(" + sizes[0] + ",)"
	}
	return "(" + strings.Join(sizes, ", ") + ")"
}

func writeNpy(writer io.Writer, output Output) error {
	if output.Write == nil {
		return writeNpyString(writer, output.Text)
	}
	descr := [ir.TypeCount]string{ir.Bool: "|b1", ir.I64: "<i8", ir.F32: "<f4", ir.F64: "<f8", ir.C64: "<c8", ir.C128: "<c16"}
	if err := writeNpyHeader(writer, descr[output.Type], output.Shape); err != nil {
		return err
	}
	return output.Write(writer)
}

func writeNpyString(writer io.Writer, text string) error {
	runes := []rune(text)
	if len(runes) == 0 {
		runes = []rune{0} // NumPy has no string type of width 0, and drops the padding
	}
	if err := writeNpyHeader(writer, "<U"+strconv.Itoa(len(runes)), nil); err != nil {
		return err
	}
	return binary.Write(writer, binary.LittleEndian, runes)
}

func writeNpyHeader(writer io.Writer, descr string, shape []int) error {
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", descr, pythonTuple(shape))
	start := []byte(npyMagic + "\x01\x00")
	used := len(start) + 2 + len(text)
	text += strings.Repeat(" ", npyAlignment-1-used%npyAlignment) + "\n"
	start = binary.LittleEndian.AppendUint16(start, uint16(len(text)))
	_, err := writer.Write(append(start, text...))
	return err
}
