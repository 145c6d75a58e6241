package plot

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"image/color"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
)

// pdfCanvas writes one page, with the font embedded so that its text can be searched.
type pdfCanvas struct {
	face          *typeface
	width, height float64
	content       bytes.Buffer
	objects       []string // numbered from 1
	pictures      string   // their entries in the page's resources
	glyphs        map[sfnt.GlyphIndex]rune
}

func newPDF(face *typeface, width, height float64) canvas {
	c := &pdfCanvas{face: face, width: width, height: height, glyphs: map[sfnt.GlyphIndex]rune{}}
	fmt.Fprintf(&c.content, "1 0 0 -1 0 %g cm 1 J 1 j\n", height) // y goes down; round ends and joins
	return c
}

// add makes an object and gives a reference to it.
func (c *pdfCanvas) add(object string) string {
	c.objects = append(c.objects, object)
	return fmt.Sprintf("%d 0 R", len(c.objects))
}

func (c *pdfCanvas) addStream(entries string, data []byte) string {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write(data) // a Buffer cannot fail
	packer.Close()
	return c.add(fmt.Sprintf("<< %s /Filter /FlateDecode /Length %d >>\nstream\n%s\nendstream", entries, packed.Len(), &packed))
}

func pdfColour(c color.NRGBA) string {
	return fmt.Sprintf("%.3f %.3f %.3f", float64(c.R)/255, float64(c.G)/255, float64(c.B)/255)
}

func (c *pdfCanvas) fill(b box, colour color.NRGBA) {
	fmt.Fprintf(&c.content, "%s rg %.2f %.2f %.2f %.2f re f\n", pdfColour(colour), b.left, b.top, b.width(), b.height())
}

func (c *pdfCanvas) stroke(paths [][]point, width float64, colour color.NRGBA) {
	fmt.Fprintf(&c.content, "%s RG %g w\n", pdfColour(colour), width)
	for _, path := range paths {
		fmt.Fprintf(&c.content, "%.2f %.2f m\n", path[0].x, path[0].y)
		for _, p := range path[min(1, len(path)-1):] {
			fmt.Fprintf(&c.content, "%.2f %.2f l\n", p.x, p.y)
		}
		c.content.WriteString("S\n")
	}
}

func (c *pdfCanvas) text(l label) {
	start, direction := c.face.start(l), "1 0 0 -1"
	if l.upright {
		direction = "0 -1 -1 0"
	}
	fmt.Fprintf(&c.content, "%s rg BT /F %g Tf %s %.2f %.2f Tm <", pdfColour(rgb(inkColour)), l.size, direction, start.x, start.y)
	for _, r := range l.text {
		index, _ := c.face.glyph(r)
		c.glyphs[index] = r
		fmt.Fprintf(&c.content, "%04x", index)
	}
	c.content.WriteString("> Tj ET\n")
}

func (c *pdfCanvas) picture(b box, m *image.NRGBA) {
	var colours, opacity []byte
	for pixel := range slices.Chunk(m.Pix, 4) {
		colours, opacity = append(colours, pixel[:3]...), append(opacity, pixel[3])
	}
	entries := fmt.Sprintf("/Subtype /Image /Width %d /Height %d /BitsPerComponent 8", m.Rect.Dx(), m.Rect.Dy())
	mask := c.addStream(entries+" /ColorSpace /DeviceGray", opacity)
	name := fmt.Sprintf("/P%d", len(c.objects))
	c.pictures += name + " " + c.addStream(entries+" /ColorSpace /DeviceRGB /SMask "+mask, colours) + " "
	fmt.Fprintf(&c.content, "q %.2f 0 0 %.2f %.2f %.2f cm %s Do Q\n", b.width(), -b.height(), b.left, b.bottom, name)
}

// addFont embeds the typeface, with the width and the character of each glyph in use.
func (c *pdfCanvas) addFont() string {
	var widths, characters strings.Builder
	for _, index := range slices.Sorted(maps.Keys(c.glyphs)) {
		_, advance := c.face.glyph(c.glyphs[index])
		fmt.Fprintf(&widths, "%d [%g] ", index, advance)
		if index != 0 {
			fmt.Fprintf(&characters, "1 beginbfchar <%04x> <%04x> endbfchar\n", index, c.glyphs[index])
		}
	}
	toUnicode := c.addStream("", []byte("/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"+
		"/CMapName /Characters def /CMapType 2 def 1 begincodespacerange <0000> <ffff> endcodespacerange\n"+
		characters.String()+"endcmap CMapName currentdict /CMap defineresource pop end end"))
	file := c.addStream(fmt.Sprintf("/Length1 %d", len(goregular.TTF)), goregular.TTF)
	descriptor := c.add("<< /Type /FontDescriptor /FontName /GoRegular /Flags 32 /FontBBox [-220 -270 1100 1120] " +
		"/ItalicAngle 0 /Ascent 945 /Descent -211 /CapHeight 723 /StemV 80 /FontFile2 " + file + " >>")
	glyphs := c.add("<< /Type /Font /Subtype /CIDFontType2 /BaseFont /GoRegular /CIDToGIDMap /Identity " +
		"/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> " +
		"/FontDescriptor " + descriptor + " /W [" + widths.String() + "] >>")
	return c.add("<< /Type /Font /Subtype /Type0 /BaseFont /GoRegular /Encoding /Identity-H " +
		"/DescendantFonts [" + glyphs + "] /ToUnicode " + toUnicode + " >>")
}

func (c *pdfCanvas) encode(w io.Writer) error {
	font, content := c.addFont(), c.addStream("", c.content.Bytes())
	parent := len(c.objects) + 2 // the object after the page
	page := c.add(fmt.Sprintf("<< /Type /Page /Parent %d 0 R /MediaBox [0 0 %g %g] /Contents %s "+
		"/Resources << /Font << /F %s >> /XObject << %s>> >> >>", parent, c.width, c.height, content, font, c.pictures))
	pages := c.add("<< /Type /Pages /Count 1 /Kids [" + page + "] >>")
	catalog := c.add("<< /Type /Catalog /Pages " + pages + " >>")

	var file, offsets bytes.Buffer
	file.WriteString("%PDF-1.4\n%\xff\xff\xff\xff\n") // the second line marks it as binary
	for i, object := range c.objects {
		fmt.Fprintf(&offsets, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(&file, "xref\n0 %[1]d\n0000000000 65535 f \n%[2]strailer\n<< /Size %[1]d /Root %[3]s >>\nstartxref\n%[4]d\n%%%%EOF\n",
		len(c.objects)+1, &offsets, catalog, file.Len())
	_, err := file.WriteTo(w)
	return err
}
