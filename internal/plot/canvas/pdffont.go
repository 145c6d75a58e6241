package canvas

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// addFont embeds the glyphs in use, with the width and the character of each.
func (c *pdfCanvas) addFont() string {
	var widths, characters strings.Builder
	used := slices.Sorted(maps.Keys(c.glyphs))
	for _, index := range used {
		_, advance := c.face.Glyph(c.glyphs[index])
		fmt.Fprintf(&widths, "%d [%g] ", index, advance)
		if index != 0 {
			units := strings.Trim(fmt.Sprintf("%04x", utf16.AppendRune(nil, c.glyphs[index])), "[]")
			fmt.Fprintf(&characters, "1 beginbfchar <%04x> <%s> endbfchar\n", index, units)
		}
	}
	toUnicode := c.addStream("", []byte("/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"+
		"/CMapName /Characters def /CMapType 2 def 1 begincodespacerange <0000> <ffff> endcodespacerange\n"+
		characters.String()+"endcmap CMapName currentdict /CMap defineresource pop end end"))
	font := typeset.Subset(used)
	name, file := subsetTag(font)+"+DejaVuSans", c.addStream(fmt.Sprintf("/Length1 %d", len(font)), font)
	descriptor := c.add("<< /Type /FontDescriptor /FontName /" + name + " /Flags 4 /FontBBox [-1021 -463 1794 1233] " +
		"/ItalicAngle 0 /Ascent 928 /Descent -236 /CapHeight 729 /StemV 80 /FontFile2 " + file + " >>")
	glyphs := c.add("<< /Type /Font /Subtype /CIDFontType2 /BaseFont /" + name + " /CIDToGIDMap /Identity " +
		"/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> " +
		"/FontDescriptor " + descriptor + " /W [" + widths.String() + "] >>")
	return c.add("<< /Type /Font /Subtype /Type0 /BaseFont /" + name + " /Encoding /Identity-H " +
		"/DescendantFonts [" + glyphs + "] /ToUnicode " + toUnicode + " >>")
}

// subsetTag is six capitals that tell this subset from those of other figures in one paper.
func subsetTag(font []byte) string {
	tag, hash := make([]byte, 6), crc32.ChecksumIEEE(font)
	for i := range tag {
		tag[i], hash = byte('A'+hash%26), hash/26
	}
	return string(tag)
}
