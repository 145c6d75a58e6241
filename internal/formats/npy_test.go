package formats

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

func npyFile(version byte, descr, fortran, shape, data string) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape)
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))
	if version == 1 {
		length = length[:2]
	}
	return npyMagic + string([]byte{version, 0}) + string(length) + header + data
}

func npyVector(descr string, length int, data string) string {
	return npyFile(1, "'"+descr+"'", "False", fmt.Sprintf("(%d,)", length), data)
}

func zipFile(method uint16, name, data string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
	_, _ = entry.Write([]byte(data))
	archive.Close()
	return packed.String()
}

type npyCase struct{ data, want string }

func goodNumPyFiles() []npyCase {
	const padding = "\x00\x00\x00\x00\x00\x00"
	return []npyCase{
		{npyVector("|b1", 3, "\x00\x01\x07"), "[0 1 1]bool"},
		{npyVector("|i1", 2, "\xff\x7f"), "[-1 127]i64"},
		{npyVector("|u1", 1, "\xff"), "[255]i64"},
		{npyVector("<i2", 1, "\xfe\xff"), "[-2]i64"},
		{npyVector(">i2", 1, "\xff\xfe"), "[-2]i64"},
		{npyVector(">u2", 1, "\xff\xfe"), "[65534]i64"},
		{npyVector(">i4", 1, "\x80\x00\x00\x00"), "[-2147483648]i64"},
		{npyVector("<u4", 1, "\xff\xff\xff\xff"), "[4294967295]i64"},
		{npyVector(">i8", 1, "\xff\xff\xff\xff\xff\xff\xff\xfd"), "[-3]i64"},
		{npyVector(">u8", 1, "\x7f\xff\xff\xff\xff\xff\xff\xff"), "[9223372036854775807]i64"},
		{npyVector("<f2", 3, "\x00\x3e\x01\x00\x00\xfc"), "[1.5 5.9604645e-08 -inf]f32"},
		{npyVector(">f4", 1, "\x3f\xc0\x00\x00"), "[1.5]f32"},
		{npyVector(">f8", 1, "\x3f\xf8"+padding), "[1.5]"},
		{npyVector(">c8", 1, "\x3f\xc0\x00\x00\xc0\x00\x00\x00"), "[1.5-2i]c64"},
		{npyVector(">c16", 1, "\x3f\xf8"+padding+"\xc0\x00"+padding), "[1.5-2i]c128"},
		{npyVector("<f16", 1, padding+"\x00\xc0\xff\xbf"+padding), "[-1.5] stdin: long double values are rounded to f64"},
		{npyVector("<f8", 0, ""), "[]"},
		{npyVector("|S2", 2, "a\x00bc"), `["a" "bc"]`},
		{npyVector(">U1", 1, "\x00\x00\x00\xe9"), `["é"]`},
		{npyFile(2, "'|u1'", "False", "()", "\x05"), "[5]()i64"},
		{npyFile(3, "'|u1'", "True", "(1L, 2L)", "\x05\x06"), "[5 6](1, 2)i64 fortran"},
		{zipFile(zip.Deflate, "a.npy", npyVector("<u8", 1, "\x05\x00"+padding)), "a=[5]i64"},
	}
}

func badNumPyFiles() []npyCase {
	return []npyCase{
		{npyVector("|O", 1, "pickle"), "object array"},
		{npyFile(1, "[('a', '<f8')]", "False", "(1,)", "12345678"), "record (structured) array"},
		{npyVector("<M8[s]", 1, "12345678"), "dates or durations"},
		{npyVector("<u8", 1, "\x00\x00\x00\x00\x00\x00\x00\x80"), "9223372036854775808 does not fit in i64"},
		{npyVector("<f16", 1, strings.Repeat("\x00", 14)+"\xff\x3f"), "not in x86's format"},
		{npyVector("<f8", 1e12, "1234"), "needs 8000000000000 bytes of data, found 4"},
		{npyFile(1, "'<f8'", "False", "(4294967296, 4294967296)", ""), "no array has the shape"},
		{npyVector("<f8", -1, ""), "no array has the shape"},
		{npyVector("<f8", 1, "")[:20], "truncated inside its header"},
		{npyFile(4, "'<f8'", "False", "()", ""), "format 4"},
		{zipFile(zip.Deflate, "a.npy", npyVector("<f8", 9, "")), `array "a": the file is truncated`},
		{zipFile(zip.Store, "content.xml", ""), "save a spreadsheet as .xlsx or CSV"},
		{strings.Replace(zipFile(zip.Store, "a.npy", npyVector("<f8", 1, "12345678")), "1234", "4321", 1), "checksum"},
	}
}

func TestNumPyFiles(t *testing.T) {
	for _, c := range goodNumPyFiles() {
		if got := describe(c.data, keywords{}); got != c.want {
			t.Errorf("%q: got %s, want %s", c.data, got, c.want)
		}
	}
	for _, c := range badNumPyFiles() {
		if got := describe(c.data, keywords{}); !strings.Contains(got, "error: ") || !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want an error with %s", c.data, got, c.want)
		}
	}
}

func TestConversionCrossesPieces(t *testing.T) {
	const pairs = 1<<14 + 1
	got := describe(npyVector(">i2", 2*pairs+1, strings.Repeat("\x00\x01\x00\x02", pairs)+"\x00\x03"), keywords{})
	if got != "["+strings.Repeat("1 2 ", pairs)+"3]i64" {
		t.Errorf("got %.100s", got)
	}
}

func TestNativeDataIsTheFileItself(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.npy")
	if err := os.WriteFile(path, []byte(npyVector("<f4", 1, "\x00\x00\xc0\x3f")), 0o600); err != nil {
		t.Fatal(err)
	}
	contents, err := Load(t.Context(), path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer contents.Close()
	column := contents.Column
	if _, isFile := column.Data.(*os.File); !isFile || describeColumn(column) != "[1.5]f32" {
		t.Errorf("got a %T, want the file, at its data", column.Data)
	}
}

func FuzzNumPy(f *testing.F) {
	for _, c := range append(goodNumPyFiles(), badNumPyFiles()...) {
		f.Add(c.data)
	}
	f.Fuzz(func(t *testing.T, data string) { checkContents(t, data, keywords{}) })
}

func TestSingleRoundsDoubles(t *testing.T) {
	elements := bytes.NewReader(ir.Bytes([]complex128{complex(0.1, 1e300), 16777217}))
	got := describeColumn(data.Column{Array: data.Array{Type: ir.C128, Shape: []int{2}, Data: elements}.As(ir.C64)})
	if want := "[0.1+infi 16777216+0i]c64"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
