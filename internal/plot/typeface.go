package plot

import (
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// em is the size at which glyphs are measured. It is the one that PDF uses.
const em = 1000

// typeface is Go Regular, which covers the Latin, Greek and Cyrillic alphabets.
type typeface struct {
	font   *sfnt.Font
	buffer sfnt.Buffer
}

func newTypeface() (*typeface, error) {
	parsed, err := sfnt.Parse(goregular.TTF)
	return &typeface{font: parsed}, err
}

// glyph gives a character's number and advance. One that the font lacks is glyph 0, a box.
func (t *typeface) glyph(r rune) (sfnt.GlyphIndex, float64) {
	index, _ := t.font.GlyphIndex(&t.buffer, r)
	advance, _ := t.font.GlyphAdvance(&t.buffer, index, fixed.I(em), font.HintingNone)
	return index, float64(advance.Round())
}

func (t *typeface) width(text string, size float64) (width float64) {
	for _, r := range text {
		_, advance := t.glyph(r)
		width += advance * size / em
	}
	return width
}

// start is where the label's baseline begins.
func (t *typeface) start(l label) point {
	before := l.anchor * t.width(l.text, l.size)
	if l.upright {
		return point{l.at.x, l.at.y + before}
	}
	return point{l.at.x - before, l.at.y}
}
