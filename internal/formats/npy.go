package formats

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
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

func readNpy(s source) (*data.Contents, error) {
	header, err := readNpyHeader(s.from(0), s.size)
	if err != nil {
		return nil, err
	}
	return header.read(s)
}

// readNpyHeader checks it against the size of the whole file.
func readNpyHeader(reader io.Reader, size int64) (storedArray, error) {
	start := make([]byte, len(npyMagic)+2)
	if _, err := io.ReadFull(reader, start); err != nil || !strings.HasPrefix(string(start), npyMagic) {
		return storedArray{}, errors.New(`not a .npy file, or a truncated one: it does not start with "\x93NUMPY"`)
	}
	lengthBytes := 4
	switch version := start[len(npyMagic)]; version {
	case 1:
		lengthBytes = 2
	case 2, 3:
	default:
		return storedArray{}, fmt.Errorf("found .npy format %d, want 1, 2 or 3", version)
	}
	var field [4]byte
	if _, err := io.ReadFull(reader, field[:lengthBytes]); err != nil {
		return storedArray{}, errors.New("the file is truncated inside its header")
	}
	length := binary.LittleEndian.Uint32(field[:])
	if length > maxHeaderBytes {
		return storedArray{}, fmt.Errorf("the header is damaged: it claims to be %d bytes long", length)
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(reader, text); err != nil {
		return storedArray{}, errors.New("the file is truncated inside its header")
	}
	header, err := parseNpyHeader(string(text))
	if err != nil {
		return header, err
	}
	header.offset = int64(len(start) + lengthBytes + len(text))
	if count, present := data.Count(header.shape), size-header.offset; count > present/int64(header.element.size) {
		err = fmt.Errorf("the file is truncated, shorter than its header says: shape %s needs %.0f bytes of data, found %d",
			pythonTuple(header.shape), float64(count)*float64(header.element.size), present)
	}
	return header, err
}

// parseNpyHeader reads the like of {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }.
func parseNpyHeader(text string) (header storedArray, err error) {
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
		return header, fmt.Errorf("the header is damaged: found %s, want descr, fortran_order and shape", data.Quote(strings.TrimSpace(text)))
	}
	header.fortran = order[1] == "True"
	header.element, err = parseStoredType(descr[1])
	if err != nil {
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
			return nil, fmt.Errorf("the header is damaged: no array has the shape %s", data.Quote(text))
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

func writeNpy(writer io.Writer, output data.Output) error {
	if output.Words != nil {
		return writeNpyText(writer, output)
	}
	descr := [ir.TypeCount]string{ir.Bool: "|b1", ir.I64: "<i8", ir.F32: "<f4", ir.F64: "<f8", ir.C64: "<c8", ir.C128: "<c16"}
	if err := writeNpyHeader(writer, descr[output.Type], output.Shape); err != nil {
		return err
	}
	return output.Write(writer)
}

// writeNpyText pads each string to the longest. NumPy has no width 0, and drops the padding.
func writeNpyText(writer io.Writer, output data.Output) error {
	width := 1
	for _, word := range output.Words {
		width = max(width, utf8.RuneCountInString(word))
	}
	if err := writeNpyHeader(writer, "<U"+strconv.Itoa(width), output.Shape); err != nil {
		return err
	}
	out, padded := bufio.NewWriter(writer), make([]byte, 4*width)
	err := output.Write(data.InElements(ir.I64.Size(), func(codes []byte) (err error) {
		for _, code := range ir.Elements[int64](codes) {
			length, _ := binary.Encode(padded, binary.LittleEndian, []rune(output.Words[code])) // there is room
			clear(padded[length:])
			_, err = out.Write(padded)
		}
		return err
	}))
	return cmp.Or(err, out.Flush())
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
