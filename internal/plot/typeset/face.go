package typeset

import (
	"codeberg.org/go-fonts/dejavu/dejavusans"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

const (
	// Em is the size at which glyphs are measured. It is the one that PDF uses.
	Em = 1000
	// Slant is how far italics lean for each unit of their height: 11 degrees, as in the font's own oblique.
	Slant = 0.194
)

// Face is DejaVu Sans, which has the Latin, Greek and Cyrillic alphabets and the signs of mathematics.
type Face struct {
	font   *sfnt.Font
	buffer sfnt.Buffer
}

// NewFace reads the font, which is part of the program.
func NewFace() (*Face, error) {
	parsed, err := sfnt.Parse(dejavusans.TTF)
	return &Face{font: parsed}, err
}

// Glyph gives a character's number and advance. One that the font lacks is glyph 0, a box.
func (f *Face) Glyph(r rune) (sfnt.GlyphIndex, float64) {
	index, _ := f.font.GlyphIndex(&f.buffer, r)
	advance, _ := f.font.GlyphAdvance(&f.buffer, index, fixed.I(Em), font.HintingNone)
	return index, float64(advance.Round())
}

// Outline has y growing downward. It holds until the next call.
func (f *Face) Outline(index sfnt.GlyphIndex) sfnt.Segments {
	segments, _ := f.font.LoadGlyph(&f.buffer, index, fixed.I(Em), nil) // the font is ours, and whole
	return segments
}

// Span is where a run begins and ends along its line.
type Span struct{ Start, End float64 }

// Place lays out a line of size 1.
func (f *Face) Place(l Line) (spans []Span, width float64) {
	pen := 0.0
	for i, run := range l.Runs {
		if run.Over > 0 {
			pen = spans[i-run.Over].Start
		} else if i > 0 && run.Size > l.Runs[i-1].Size { // it follows the longer of two scripts
			pen = width
		}
		start := pen
		for _, r := range run.Text {
			_, advance := f.Glyph(r)
			pen += advance * run.Size / Em
		}
		spans, width = append(spans, Span{start, pen}), max(width, pen)
	}
	return spans, width
}

// Width is that of a line of size 1.
func (f *Face) Width(l Line) float64 {
	_, width := f.Place(l)
	return width
}

// Lacks reports whether some character would be drawn as a box.
func (f *Face) Lacks(l Line) bool {
	for _, run := range l.Runs {
		for _, r := range run.Text {
			if index, _ := f.Glyph(r); index == 0 {
				return true
			}
		}
	}
	return false
}
