package formats

import (
	"bytes"
	"compress/lzw"
	"compress/zlib"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"
)

// The tags, which the tests spell out apart from the reader.
const (
	tagSubfile, tagWidth, tagHeight, tagBits, tagCompression, tagColours, tagFillOrder = 254, 256, 257, 258, 259, 262, 266
	tagDescription, tagStrips, tagOrientation, tagSamples, tagRows, tagStripBytes      = 270, 273, 274, 277, 278, 279
	tagPlanar, tagPredictor, tagPalette, tagTileWidth, tagTileHeight, tagTiles         = 284, 317, 320, 322, 323, 324
	tagExtra, tagFormat, tagPlanes                                                     = 338, 339, 33629
)

type tiffFields map[uint16][]uint32

type tiffPage struct {
	fields      tiffFields // besides those of a grey page of 2 by 1 bytes
	segments    []string
	description string
}

// tiffIn lays out each page as its directory and then its data. Offsets and counts have wordSize bytes.
func tiffIn(order binary.ByteOrder, wordSize int, pages ...tiffPage) string {
	const ascii, long, directoryRoom = 2, 4, 400
	word := func(n int) string {
		if wordSize == 8 {
			encoded, _ := binary.Append(nil, order, uint64(n))
			return string(encoded)
		}
		return packed(order, uint32(n))
	}
	file := map[binary.ByteOrder]string{binary.BigEndian: "MM", binary.LittleEndian: "II"}[order]
	file += map[int]string{4: packed[uint16](order, 42), 8: packed[uint16](order, 43, 8, 0)}[wordSize] + word(2*wordSize)
	for number, page := range pages {
		fields, start, body := tiffFields{tagWidth: {2}, tagHeight: {1}, tagBits: {8}, tagDescription: nil}, len(file)+directoryRoom, ""
		offsets, counts := uint16(tagStrips), uint16(tagStripBytes)
		if page.fields[tagTileWidth] != nil {
			offsets, counts = tagTiles, tagTiles+1
		}
		for _, segment := range page.segments {
			fields[offsets], fields[counts] = append(fields[offsets], uint32(start+len(body))), append(fields[counts], uint32(len(segment)))
			body += segment
		}
		maps.Copy(fields, page.fields)
		directory := map[int]string{4: packed(order, uint16(len(fields))), 8: word(len(fields))}[wordSize]
		for _, tag := range slices.Sorted(maps.Keys(fields)) {
			kind, count, values := uint16(long), len(fields[tag]), packed(order, fields[tag]...)
			if tag == tagDescription {
				kind, count, values = ascii, len(page.description), page.description
			}
			if len(values) > wordSize {
				values, body = word(start+len(body)), body+values
			}
			directory += packed(order, tag, kind) + word(count) + values + strings.Repeat("\x00", wordSize-len(values))
		}
		if number < len(pages)-1 {
			directory += word(start + len(body))
		}
		file += directory + strings.Repeat("\x00", directoryRoom-len(directory)) + body
	}
	return file
}

func tiffOf(fields tiffFields, segments ...string) string {
	return tiffIn(binary.LittleEndian, 4, tiffPage{fields: fields, segments: segments})
}

func tiffSamples() (cases []loadCase) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		for _, wordSize := range []int{4, 8} {
			add := func(bits, format, predictor uint32, samples, want string) {
				fields := tiffFields{tagBits: {bits}, tagFormat: {format}, tagPredictor: {predictor}}
				cases = append(cases, loadCase{tiffIn(order, wordSize, tiffPage{fields: fields, segments: []string{samples}}), want})
			}
			add(1, 1, 1, "\x40", "[0 1](1, 2)")
			add(12, 1, 1, "\x33\x3f\xff", "[0.2 1](1, 2)")
			add(16, 1, 1, packed[uint16](order, 1, 65535), "[1.5259021896696422e-05 1](1, 2)")
			add(16, 1, 2, packed[uint16](order, 65535, 13108), "[1 0.2](1, 2)")
			add(16, 2, 1, packed[int16](order, -300, 7), "[-300 7](1, 2)i64")
			add(32, 1, 2, packed[uint32](order, 4e9, 255), "[4000000000 4000000255](1, 2)i64")
			add(32, 3, 1, packed[float32](order, -1.5, 1e30), "[-1.5 1e+30](1, 2)f32")
			add(32, 3, 3, "\x3f\x01\x40\x80\x00\x00\x00\x00", "[1 2](1, 2)f32")
			add(64, 3, 1, packed(order, 0.1, 2), "[0.1 2](1, 2)")
		}
	}
	return cases
}

func tiffLayouts() []loadCase {
	var deflated, coded bytes.Buffer
	deflater, coder := zlib.NewWriter(&deflated), lzw.NewWriter(&coded, lzw.MSB, 8) // TIFF's LZW differs only once its codes widen
	_, _ = deflater.Write([]byte("\x00\x33"))
	_, _ = coder.Write([]byte("\x00\x33"))
	deflater.Close()
	coder.Close()
	const two = "[0 0.2](1, 2)"
	return []loadCase{
		{tiffOf(tiffFields{tagCompression: {8}}, deflated.String()), two},
		{tiffOf(tiffFields{tagCompression: {8}}, deflated.String()[:deflated.Len()-1]+"?"), "error: checksum"},
		{tiffOf(tiffFields{tagCompression: {5}}, coded.String()), two},
		{tiffOf(tiffFields{tagCompression: {32773}, tagWidth: {5}}, "\xfe\xff\x80\x01\x00\x33"), "[1 1 1 0 0.2](1, 5)"},
		{tiffOf(tiffFields{tagCompression: {32773}}, "\x00\x33"), "error: cannot be unpacked"},
		{tiffOf(tiffFields{tagFillOrder: {2}}, "\x00\xcc"), two},
		{tiffOf(tiffFields{tagWidth: {1}, tagHeight: {3}, tagRows: {2}}, "\x00\x33", "\xff"), "[0 0.2 1](3, 1)"},
		{tiffOf(tiffFields{tagWidth: {3}, tagTileWidth: {2}, tagTileHeight: {2}}, "\x00\x33..", "\xff..."), "[0 0.2 1](1, 3)"},
		{tiffOf(tiffFields{tagHeight: {2}, tagOrientation: {6}}, "\x00\x33\x66\xff"), "[0.4 0 1 0.2](2, 2)"},
		{tiffOf(tiffFields{tagOrientation: {8}}, "\x00\x33"), "[0.2 0](2, 1)"},
		{tiffOf(tiffFields{tagSamples: {3}, tagColours: {2}, tagPlanar: {2}}, "\x00\x33", "\x66\x99", "\xcc\xff"), "[0 0.4 0.8 0.2 0.6 1](1, 2, 3)"},
		{tiffOf(tiffFields{tagSamples: {2}, tagPredictor: {2}}, "\x00\x33\x33\x33"), "[0 0.2 0.2 0.4](1, 2, 2)"},
		{tiffOf(tiffFields{tagWidth: {1}, tagSamples: {2}, tagExtra: {2}}, "\x33\x66"), "[0.2 0.2 0.2 0.4](1, 1, 4)"},
		{tiffOf(tiffFields{tagWidth: {1}, tagSamples: {4}, tagColours: {2}, tagExtra: {1}}, "\x00\x33\x66\x66"), "[0 0.5 1 0.4](1, 1, 4)"},
		{tiffOf(tiffFields{tagBits: {1}, tagColours: {3}, tagPalette: {65535, 0, 0, 13107, 0, 0}}, "\x40"), "[1 0 0 0 0.2 0](1, 2, 3)"},
		{tiffOf(tiffFields{tagBits: {1}, tagColours: {3}, tagPalette: {0xff00, 0, 0, 0x3300, 0, 0}}, "\x40"), "[1 0 0 0 0.2 0](1, 2, 3)"},
		{tiffOf(tiffFields{tagColours: {0}}, "\x00\x33"), "[1 0.8](1, 2) | it stores white as 0; that is loaded as 1, as in any picture, so 1 - x has the stored order"},
	}
}

func tiffStacks() []loadCase {
	stack := func(pages ...tiffPage) string { return tiffIn(binary.LittleEndian, 4, pages...) }
	page := tiffPage{segments: []string{"\x00\x33"}}
	described := func(description string) tiffPage { return tiffPage{segments: page.segments, description: description} }
	unlisted := func(description string, fields tiffFields) string {
		fields[tagStripBytes] = []uint32{2}
		return stack(tiffPage{fields, []string{"\x00\x33\x66\xff"}, description})
	}
	const both = "[0 0.2 0.4 1](2, 1, 2)"
	return []loadCase{
		{stack(page, tiffPage{segments: []string{"\x66\xff"}}), both},
		{stack(tiffPage{fields: tiffFields{tagSubfile: {1}, tagCompression: {7}}}, page), "[0 0.2](1, 2)"},
		{stack(page, tiffPage{fields: tiffFields{tagWidth: {1}}, segments: []string{"\xff"}}), "[0 0.2](1, 2) [1](1, 1) | its 2 pages differ in size or type, so they are a list"},
		{stack(described("ImageJ=1.54\nimages=4\nchannels=2\nframes=2\n"), page, page, page),
			"[0 0.2 0 0.2 0 0.2 0 0.2](4, 1, 2) | the first axis runs over frames, slices and channels, of which there are 2 by 1 by 2"},
		{stack(described("ImageJ=1.54\ncf=0\nc0=-32768\n")), "[0 0.2](1, 2) | ImageJ's calibration of the values is not applied"},
		{stack(tiffPage{tiffFields{tagColours: {3}, tagPalette: make([]uint32, 768)}, page.segments, "ImageJ=1.54"}), "[0 0.2](1, 2)"},
		{unlisted("ImageJ=1.54\nimages=2\n", tiffFields{}), both},
		{unlisted(`{"shape": [2, 1, 2], "truncated": true}`, tiffFields{}), both},
		{unlisted("", tiffFields{tagPlanes: {0, 0}}), both},
		{unlisted("ImageJ=1.54\nimages=900\n", tiffFields{}), "error: truncated"},
		{stack(described("ImageJ=1.54\nimages=3\n"), page), "error: has 3 pages, and it lists 2"},
	}
}

func refusedTIFFs() []loadCase {
	return []loadCase{
		{tiffOf(tiffFields{tagCompression: {7}}, ".."), "error: is compressed with JPEG"},
		{tiffOf(tiffFields{tagColours: {5}}, ".."), "error: has CMYK colours"},
		{tiffOf(tiffFields{tagBits: {24}}, "......"), "error: samples of type u24"},
		{tiffOf(tiffFields{tagSamples: {2}, tagBits: {8, 16}}, "......"), "error: channels of different types"},
		{tiffOf(tiffFields{tagSubfile: {1}}, ".."), "error: only a thumbnail"},
		{tiffOf(tiffFields{tagWidth: {0}}, ".."), "error: claims 0 by 1 pixels"},
		{tiffOf(tiffFields{tagRows: {0}}, ".."), "error: have no size"},
		{tiffOf(tiffFields{tagColours: {3}}, ".."), "error: its palette has 0 values"},
		{tiffOf(tiffFields{tagHeight: {4e9}, tagRows: {1}}, ".."), "error: take 4000000000 strips or tiles, and lists 1"},
		{tiffOf(tiffFields{tagWidth: {4e9}, tagHeight: {4e9}, tagCompression: {8}}, ".."), "error: has only 2 bytes"},
		{tiffOf(nil, "..")[:409], "error: truncated"},
		{"II*\x00" + little[uint32](8) + little[uint16](1, tagSubfile, 4) + little[uint32](1, 1, 8), "error: form a loop"},
	}
}

func tiffFiles() []loadCase {
	return slices.Concat(tiffSamples(), tiffLayouts(), tiffStacks(), refusedTIFFs())
}

func TestATIFFPastTheLimitIsRefusedBeforeItIsUnpacked(t *testing.T) {
	file := tiffOf(tiffFields{tagWidth: {1000}, tagHeight: {1000}, tagCompression: {8}}, strings.Repeat(".", 1000))
	checkCases(t, Options{Options: keywords{Limit: 1 << 20}}, loadCase{file, "error: claims 1000 by 1000 pixels"})
}

func TestNoPartOfATIFFStackLoads(t *testing.T) {
	file := tiffStacks()[0].file
	for end := 1; end < len(file); end++ {
		checkCases(t, Options{}, loadCase{file[:end], "error: truncated"})
	}
}
