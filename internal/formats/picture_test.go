package formats

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
)

func exifOf(order binary.ByteOrder, orientation uint16) string {
	mark := map[binary.ByteOrder]string{binary.BigEndian: "MM", binary.LittleEndian: "II"}[order]
	return mark + packed[uint16](order, 42) + packed[uint32](order, 8) + packed[uint16](order, 1, 0x112, 3) + packed[uint32](order, 1) + packed(order, orientation, 0, 0, 0)
}

func TestAPictureIsTurnedUpright(t *testing.T) {
	stored := pngFile(&image.Gray{Pix: []byte{0, 51, 102, 153, 204, 255}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)})
	const headerEnd = 33
	for orientation, want := range map[uint16]string{
		1: "[0 0.2 0.4 0.6 0.8 1](2, 3)", 2: "[0.4 0.2 0 1 0.8 0.6](2, 3)", 3: "[1 0.8 0.6 0.4 0.2 0](2, 3)", 4: "[0.6 0.8 1 0 0.2 0.4](2, 3)",
		5: "[0 0.6 0.2 0.8 0.4 1](3, 2)", 6: "[0.6 0 0.8 0.2 1 0.4](3, 2)", 7: "[1 0.4 0.8 0.2 0.6 0](3, 2)", 8: "[0.4 1 0.2 0.8 0 0.6](3, 2)",
		9: "[0 0.2 0.4 0.6 0.8 1](2, 3)",
	} {
		chunk := "eXIf" + exifOf(binary.LittleEndian, orientation)
		chunk = packed(binary.BigEndian, uint32(len(chunk)-4)) + chunk + packed(binary.BigEndian, crc32.ChecksumIEEE([]byte(chunk)))
		checkCases(t, Options{}, loadCase{stored[:headerEnd] + chunk + stored[headerEnd:], want})
	}
	var photo strings.Builder
	_ = jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 2, 1)), nil)
	segment := func(body string) string { return "\xff\xe1" + packed(binary.BigEndian, uint16(len(body)+2)) + body }
	exif, xmp := segment("Exif\x00\x00"+exifOf(binary.BigEndian, 6)), segment("http://ns.adobe.com/xap/1.0/\x00<x/>")
	for segments, want := range map[string]string{exif: "[0 0](2, 1)", xmp + exif: "[0 0](2, 1)", segment("Exif\x00\x00MM"): "[0 0](1, 2)"} {
		checkCases(t, Options{}, loadCase{photo.String()[:2] + segments + photo.String()[2:], want})
	}
}

func bitmaps() []loadCase {
	encoded := func(picture image.Image) string {
		var file strings.Builder
		_ = bmp.Encode(&file, picture)
		return file.String()
	}
	pixel := func(bits uint16, header, masks string) string {
		size := uint32(40 + len(masks))
		return "BM" + little(18+size, 0, 14+size, size, 1, 1) + little(1, bits) + header + little[uint32](0, 0, 0, 0, 0) + masks + "\x00\x33\xff\x33"
	}
	two := image.Rect(0, 0, 1, 2)
	return []loadCase{
		{encoded(&image.Gray{Pix: []byte{0, 51}, Stride: 1, Rect: two}), "[0 0.2](2, 1)"},
		{encoded(&image.Paletted{Pix: []byte{1, 0}, Stride: 1, Rect: two, Palette: color.Palette{color.Black, color.RGBA{255, 0, 0, 255}}}), "[1 0 0 0 0 0](2, 1, 3)"},
		{pixel(24, little[uint32](0), ""), "[1 0.2 0](1, 1, 3)"},
		{pixel(32, little[uint32](0), ""), "[1 0.2 0](1, 1, 3)"},
		{pixel(32, little[uint32](3), little[uint32](0xff0000, 0xff00, 0xff, 0xff000000)+strings.Repeat("\x00", 52)), "[1 0.2 0 0.2](1, 1, 4)"},
		{pixel(16, little[uint32](0), ""), "error: convert it to PNG"},
		{"BMI\n", "BMI=[]"},
	}
}
