package formats

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/formats/tabular"
)

func packed[T uint16 | int16 | int32 | uint32 | float32 | float64](order binary.ByteOrder, numbers ...T) string {
	encoded, _ := binary.Append(nil, order, numbers)
	return string(encoded)
}

func little[T uint16 | int16 | int32 | uint32 | float32 | float64](numbers ...T) string {
	return packed(binary.LittleEndian, numbers...)
}

func wavFile(encoding, channels, bits uint16, samples string) string {
	format := little(encoding, channels) + little[uint32](8000, 0) + little(channels*bits/8, bits)
	return "RIFF\xff\xff\x00\x00WAVEJUNK\x01\x00\x00\x00..fmt " + little[uint32](16) + format + "data" + little(uint32(len(samples))) + samples
}

func wavFiles() []loadCase {
	const rate = " rate=[8000]()"
	stereo := wavFile(wavPCM, 2, 16, little[int16](16384, -32768, 0, 8192))
	extensible := "RIFF....WAVEfmt " + little[uint32](40) + little[uint16](wavExtensible, 1) + little[uint32](8000, 0) + little[uint16](8, 64, 22, 64) +
		little[uint32](0, wavFloat, 0, 0, 0) + "data" + little[uint32](8) + little(0.1)
	bigEndian := "RIFX....WAVEfmt " + packed[uint32](binary.BigEndian, 16, 0x00010001, 8000, 0, 0x00030018) + "data\x00\x00\x00\x03\xc0\x00\x00"
	return []loadCase{
		{stereo, "samples=[0.5 -1 0 0.25](2, 2)" + rate},
		{wavFile(wavPCM, 1, 8, "\x00\x80\xc0"), "samples=[-1 0 0.5]" + rate},
		{wavFile(wavPCM, 1, 24, "\x00\x00\x40\x00\x00\xe0"), "samples=[0.5 -0.25]" + rate},
		{wavFile(wavFloat, 1, 32, little[float32](1.5)), "samples=[1.5]f32" + rate},
		{extensible, "samples=[0.1]" + rate},
		{bigEndian, "samples=[-0.5]" + rate},
		{strings.Replace(stereo, "data\x08\x00\x00\x00", "data\xff\xff\xff\xff", 1), "samples=[0.5 -1 0 0.25](2, 2)" + rate},
		{strings.Replace(stereo, "data\x08\x00\x00\x00", "data\x00\xf0\xff\x7f", 1), "samples=[0.5 -1 0 0.25](2, 2)" + rate},
		{strings.Replace(stereo, "data\x08\x00\x00\x00", "data\x00\x00\x00\x80", 1) + "\x01", "samples=[0.5 -1 0 0.25](2, 2)" + rate},
		{strings.Replace(stereo, "data\x08\x00\x00\x00", "data\x00\x00\x00\x00", 1), "samples=[0.5 -1 0 0.25](2, 2)" + rate},
		{"RIFF" + little[uint32](54) + wavFile(wavPCM, 1, 16, "")[8:] + "LIST\x00\x00\x00\x00", "samples=[]" + rate},
		{stereo[:len(stereo)-4], "error: truncated: its header says 8 bytes"},
		{stereo[:30], "error: ends before its samples"},
		{wavFile(7, 1, 8, "ab"), "error: compressed (format 7)"},
		{wavFile(wavPCM, 0, 16, "ab"), "error: claims 0 channels"},
	}
}

func matElement(kind uint32, body string) string {
	return little(kind, uint32(len(body))) + body + strings.Repeat("\x00", -len(body)&7)
}

func matVariable(name string, flags uint32, sizes []int32, parts ...string) string {
	return matElement(miMatrix, matElement(6, little(flags, 0))+matElement(5, little(sizes...))+matElement(1, name)+strings.Join(parts, ""))
}

func matFile(variables ...string) string {
	return fmt.Sprintf("%-124s\x00\x01IM", "MATLAB 5.0 MAT-file") + strings.Join(variables, "")
}

func matPacked(variable string) string {
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	_, _ = writer.Write([]byte(variable))
	writer.Close()
	return little(miCompressed, uint32(packed.Len())) + packed.String()
}

func matFiles() []loadCase {
	doubles := func(x ...float64) string { return matElement(9, little(x...)) }
	integers := func(x ...int32) string { return matElement(5, little(x...)) }
	one, matrix := matVariable("", mxDouble, []int32{1, 1}, doubles(7)), matVariable("m", mxDouble, []int32{2, 2}, matElement(2, "\x01\x02\x03\x04"))
	whole := matFile(matPacked(matrix))
	return []loadCase{
		{whole, "m=[1 2 3 4](2, 2) fortran"},
		{matFile(matVariable("row", mxSingle, []int32{1, 2}, doubles(1, 2)), matVariable("column", 10, []int32{2, 1}, integers(-1, 2))), "row=[1 2]f32 column=[-1 2]i64"},
		{matFile(matVariable("z", mxDouble|matComplex, []int32{1, 2}, integers(1, 2), doubles(0.5, -1))), "z=[1+0.5i 2-1i]c128"},
		{matFile(matVariable("b", 9|matLogical, []int32{1, 2}, "\x02\x00\x02\x00\x01\x00\x00\x00")), "b=[1 0]bool"},
		{matFile(matVariable("s", mxChar, []int32{1, 2}, matElement(miUTF8, "né")), matVariable("l", mxChar, []int32{2, 2}, matElement(miUint16, little[uint16]('a', 'c', 'b', ' ')))), `s=["né"]() l=["ab" "c"]`},
		{matFile(matVariable("p", mxStruct, []int32{1, 1}, integers(2), matElement(1, "x\x00y\x00"), one, one), matVariable("c", mxCell, []int32{1, 1}, one)), "p={x=[7]() y=[7]()} c={[7]()}"},
		{matFile(matVariable("s", mxSparse, []int32{2, 2}, integers(1), integers(0, 0, 1), doubles(5))), "s={sparse(2, 2) [1]i64 [1]i64 [5]}"},
		{matFile(matVariable("f", 16, []int32{1, 1}), matrix), `m=[1 2 3 4](2, 2) fortran | "f" is left out, as it is an object, a function or text in several dimensions`},
		{matFile(matVariable("s", mxSparse, []int32{2, 2}, integers(9), integers(0, 0, 1), doubles(5))), "error: impossible positions"},
		{matFile(matVariable("m", mxDouble, []int32{2, 1e9}, doubles(1))), "error: variable m: the MAT file is damaged"},
		{matFile(matPacked(little(miMatrix, uint32(len(matrix)-4)) + matrix[8:])), "m=[1 2 3 4](2, 2) fortran"},
		{whole[:len(whole)-3], "error: damaged or truncated"},
		{whole[:len(whole)-1] + "?", "error: cannot be unpacked"},
	}
}

func jsonFiles() []loadCase {
	return []loadCase{
		{"\ufeff [1, 2.5e1, null]", "[1 25 nan]"},
		{"[[1, 2],\n [3, 4]]", "[1 2 3 4](2, 2)"},
		{`{"s": "NaN", "x": [` + strings.Repeat(" ", startBytes) + "NaN, -Infinity]}", `s=["NaN"]() x=[nan -inf]`},
		{"[[[1], [2]]]", "[1 2](1, 2, 1)"},
		{"[]", "[]"},
		{"[9007199254740993]", "[9007199254740993]i64"},
		{`["a", null]`, `["a" ""]`},
		{`[{"k": "a", "x": 1, "ok": true}, {"ok": false, "y": 2}]`, `k=["a" ""] x=[1 nan] ok=[1 0]bool y=[nan 2]`},
		{"{\"x\": 1}\n{\"x\": 2}\n", "x=[1 2]"},
		{`{"rate": 2, "name": "n", "data": {"x": [1, 2]}}`, `rate=[2]() name=["n"]() data={x=[1 2]}`},
		{"[[1, 2],\n [3]]", "error: line 2, column 5: found an array of length 1 among those of length 2"},
		{"[[1], 2]", "error: differ in depth"},
		{"[1, [2]]", "error: differ in depth"},
		{`[{"x": {"y": 1}}]`, "error: records must be flat"},
		{`[{"x": 1}, {"x": "n/a"}]`, `error: "x": found both text and numbers`},
		{"[1, 2", "error: line 1, column 6: the JSON is truncated"},
		{"[Data]\nx\n1\n", "x=[1] | left out line 1 above the table"},
	}
}

func xlsxFile(properties string, sheets ...string) string {
	entries := map[string]string{
		"xl/strings.xml": `<sst><si><t>kind</t></si><si><r><t>blue, </t></r><r><t>"tit"</t></r><rPh><t>hint</t></rPh></si></sst>`,
		"xl/styles.xml":  `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.0&quot; days&quot;"/></numFmts><cellXfs><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
	}
	list, links := "", `<Relationship Id="s" Type="x/sharedStrings" Target="strings.xml"/><Relationship Id="t" Type="x/styles" Target="/xl/styles.xml"/>`
	for i, rows := range sheets {
		list += fmt.Sprintf(`<sheet name="S%d" xmlns:r="r" r:id="r%[1]d"/>`, i)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="x/worksheet" Target="%[1]d.xml"/>`, i)
		entries[fmt.Sprintf("xl/%d.xml", i)] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
	}
	entries[tabular.WorkbookEntry] = "<workbook>" + properties + "<sheets>" + list + "</sheets></workbook>"
	entries["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = entry.Write([]byte(entries[name]))
	}
	archive.Close()
	return file.String()
}

const birdSheet = `<row r="2"><c r="B2" t="s"><v>0</v></c><c t="inlineStr"><is><t>seen</t></is></c><c t="str"><v>mass</v></c></row>` +
	`<row><c r="B3" t="s"><v>1</v></c><c r="C3" s="1"><v>45352.5</v></c><c r="D3"><v>1.234</v></c></row>` +
	`<row r="4"><c r="B4" t="s"><v>0</v></c><c r="D4" t="e"><v>#N/A</v></c><c r="E4" s="1"/></row>`

func xlsxFiles() []loadCase {
	const birds = `kind=["blue, \"tit\"" "kind"] seen=["2024-03-01 12:00:00" ""] mass=[1.234 nan]`
	return []loadCase{
		{xlsxFile("", birdSheet), birds},
		{xlsxFile(`<workbookPr date1904="1"/>`, birdSheet, ""), strings.Replace(birds, "2024-03-01", "2028-03-02", 1) + ` | read the sheet "S0"; sheet= chooses among "S0", "S1"`},
		{xlsxFile("", birdSheet[:len(birdSheet)-9]), "error: the spreadsheet is damaged"},
		{xlsxFile("", `<row><c r="A1" t="s"><v>-1</v></c></row>`), `error: damaged at the cell "A1"`},
		{xlsxFile("", birdSheet)[:900], "error: a truncated one"},
	}
}

func pngFile(picture image.Image) string {
	var file strings.Builder
	_ = png.Encode(&file, picture)
	return file.String()
}

func pictures() []loadCase {
	two := image.Rect(0, 0, 2, 1)
	grey := pngFile(&image.Gray{Pix: []byte{0, 51}, Stride: 2, Rect: two})
	flat := image.NewGray(image.Rect(0, 0, 1, 2))
	var photo strings.Builder
	_ = jpeg.Encode(&photo, flat, nil)
	return []loadCase{
		{grey, "[0 0.2](1, 2)"},
		{pngFile(&image.NRGBA{Pix: []byte{255, 0, 51, 255, 0, 0, 0, 255}, Stride: 8, Rect: two}), "[1 0 0.2 0 0 0](1, 2, 3)"},
		{pngFile(&image.NRGBA{Pix: []byte{255, 0, 51, 0, 51, 0, 0, 51}, Stride: 8, Rect: two}), "[1 0 0.2 0 0.2 0 0 0.2](1, 2, 4)"},
		{pngFile(&image.Paletted{Pix: []byte{1, 0}, Stride: 2, Rect: two, Palette: color.Palette{color.Black, color.White}}), "[1 1 1 0 0 0](1, 2, 3)"},
		{photo.String(), "[0 0](2, 1)"},
		{grey[:len(grey)-20], "error: the picture is damaged"},
	}
}

func refusedFiles() []loadCase {
	return []loadCase{
		{"\x89HDF\r\n\x1a\n", "error: HDF5"},
		{fmt.Sprintf("%-512s\x89HDF\r\n", "MATLAB 7.3 MAT-file"), `error: MAT 7.3 file, which is HDF5, which load does not read; in MATLAB, save it again with the option "-v7"`},
		{"PAR1\x15\x04", "error: Parquet"},
		{"P2\n# a comment\n2 1\n255\n0 9\n", "error: PGM"},
		{"P5 2 1 255 ab", "error: PGM"},
		{"P2\n3\n4\n", "P2=[3 4]"},
		{"\x00\x01\x00\x02", "error: for raw numbers give dtype="},
	}
}

func otherFormats() []loadCase {
	return slices.Concat(wavFiles(), matFiles(), jsonFiles(), xlsxFiles(), pictures(), bitmaps(), tiffFiles(), octaveFiles(), refusedFiles())
}

func TestOtherFormats(t *testing.T) { checkCases(t, Options{}, otherFormats()...) }

func TestACutFileIsNeverTakenForText(t *testing.T) {
	for _, file := range []string{matFiles()[0].file, wavFiles()[0].file, pictures()[0].file, bitmaps()[2].file, xlsxFiles()[0].file, npyVector("|u1", 2, "ab"), gzipped("x\n1\n")} {
		for length := 1; length < len(file); length++ {
			isWhole := strings.HasPrefix(file, "MATLAB") && length == matHeaderBytes // it has no variables
			if got := describe(file[:length], keywords{}); !strings.Contains(got, "truncated") && !isWhole {
				t.Errorf("%.40q, cut to %d bytes, gave %s", file, length, got)
			}
		}
	}
}

func TestASheetIsChosenByNameOrNumber(t *testing.T) {
	file := xlsxFile("", birdSheet, "<row><c><v>5</v></c></row>")
	checkCases(t, Options{Sheet: &tabular.Sheet{Name: "S1"}}, loadCase{file, "[5]"}, loadCase{"1\n", "error: this is text, which takes no sheet="})
	checkCases(t, Options{Sheet: &tabular.Sheet{Number: 1}}, loadCase{file, "[5]"})
	checkCases(t, Options{Sheet: &tabular.Sheet{Name: "S7"}}, loadCase{file, `error: one of "S0", "S1"`})
}

func TestRawNumbers(t *testing.T) {
	for name, want := range map[string]string{
		"u8": "[255 254 0 1 0 2]i64", "i8": "[-1 -2 0 1 0 2]i64", "i16": "[-257 256 512]i64", "i16be": "[-2 1 2]i64", ">u2": "[65534 1 2]i64", "uint16": "[65279 256 512]i64",
		"i24be": "[-512 65538]i64", "f32": "error: 6 bytes are no whole number of 4-byte elements", "i12": "error: dtype must be",
	} {
		checkCases(t, Options{Raw: name}, loadCase{"\xff\xfe\x00\x01\x00\x02", want})
	}
	checkCases(t, Options{Raw: "f32be", Offset: 2}, loadCase{"\x1f\x8b\x3f\xc0\x00\x00", "[1.5]f32"}, loadCase{"a", "error: offset 2 is beyond"})
}

func TestSomeRowsOfAnArray(t *testing.T) {
	const elements = "\x01\x02\x03\x04\x05\x06\x07\x08"
	checkCases(t, Options{Options: keywords{Skip: new(1), Rows: new(2)}}, []loadCase{
		{npyFile(1, "'|u1'", "False", "(4, 2)", elements), "[3 4 5 6](2, 2)i64"},
		{npyFile(1, "'|u1'", "True", "(4, 2)", elements), "[2 3 6 7](2, 2)i64 fortran"},
		{npyVector("|u1", 2, elements), "[2]i64"},
		{npyVector("|u1", 1, elements), "[]i64"},
	}...)
}

func TestWhatUnpacksBeyondTheLimitIsRefused(t *testing.T) {
	const want, many = "error: the memory limit", 1 << 20
	checkCases(t, Options{Options: keywords{Limit: many / 2}}, []loadCase{
		{gzipped(strings.Repeat("0\n", many)), want},
		{gzipped(strings.Repeat("0", 4*many)), want},
		{gzipped(npyVector("|u1", many, strings.Repeat("\x00", many))), want},
		{gzipped("[" + strings.Repeat("0,", many) + "0]"), want},
		{zipFile(zip.Deflate, "a.npy", npyVector("|S1", many, strings.Repeat("a", many))), want},
		{pngFile(image.NewGray(image.Rect(0, 0, 1024, 1024))), want},
		{matFile(matPacked(matVariable("m", mxDouble, []int32{many, 1}, matElement(2, strings.Repeat("\x00", many))))), want},
		{matFile(matVariable("s", mxSparse, []int32{2e9, 1}, matElement(5, ""), matElement(5, little[int32](0, 0)), matElement(9, ""))), want},
		{xlsxFile("", `<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>`), want},
	}...)
}

func FuzzFormats(f *testing.F) {
	for _, c := range otherFormats() {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file string) { checkContents(t, file, keywords{}) })
}

// FuzzSheet gets past the archive's checksums, which stop FuzzFormats.
func FuzzSheet(f *testing.F) {
	f.Add(birdSheet)
	f.Fuzz(func(t *testing.T, rows string) { checkContents(t, xlsxFile("", rows), keywords{}) })
}
