package tiff

import (
	"cmp"
	"fmt"
	"slices"
)

// Colours says what the samples of a pixel mean.
type Colours int

// The photometric interpretations that are read.
const (
	WhiteIsZero Colours = iota
	BlackIsZero
	RGB
	Palette
)

// Alpha says whether the last sample is an opacity.
type Alpha int

// The kinds of extra sample.
const (
	NoAlpha Alpha = iota
	PremultipliedAlpha
	StraightAlpha
)

// Form is what pages share if they can be stacked.
type Form struct {
	Width, Height int  // as stored
	Orientation   int  // as in EXIF
	Samples       int  // in a pixel
	Kind          byte // of a sample: u, i or f
	Bits          int
	Colours       Colours
	Alpha         Alpha
}

// SampleSize is in bytes, once decoded.
func (f Form) SampleSize() int { return (f.Bits + 7) / 8 }

// Page is one picture, whose samples have yet to be read.
type Page struct {
	Form
	ColourMap []float64 // of a Palette: all the reds, then the greens, then the blues, from 0 to 1

	file                   *file
	compression, predictor int
	hasReversedBits        bool
	planes                 int // 1, or Samples if each is stored apart
	// The samples lie in segments, which are strips or tiles: a plane's from left to right and top to bottom, then the next plane's.
	segmentWidth, segmentHeight int
	offsets, byteCounts         []uint64
}

// unread is the error for a file that is sound.
func unread(format string, args ...any) error {
	return fmt.Errorf("this TIFF %s, which load does not read; convert it, as with magick x.tif -colorspace sRGB -compress zip y.tif", fmt.Sprintf(format, args...))
}

func (d *directory) page() (Page, error) {
	const separatePlanes, lowestBitFirst = 2, 2
	p := Page{file: d.file, compression: d.whole(compression, uncompressed), predictor: d.whole(predictor, noPredictor), planes: 1}
	p.Form = Form{
		Width: d.whole(imageWidth, 0), Height: d.whole(imageLength, 0), Orientation: d.whole(orientation, 1),
		Samples: d.whole(samplesPerPixel, 1), Bits: d.whole(bitsPerSample, 1),
		Kind:    map[int]byte{1: 'u', 2: 'i', 3: 'f', 4: 'u'}[d.whole(sampleFormat, 1)], // 4 leaves it open
		Colours: Colours(d.whole(photometricInterpretation, int(BlackIsZero))),
	}
	if extra := d.numbers(extraSamples); len(extra) == 1 && extra[0] <= uint64(StraightAlpha) && p.Samples == p.colourSamples()+1 {
		p.Alpha = Alpha(extra[0])
	}
	if p.Colours == Palette {
		p.ColourMap = paletteLevels(d.numbers(colorMap))
	}
	if d.whole(planarConfiguration, 1) == separatePlanes {
		p.planes = p.Samples
	}
	p.hasReversedBits = d.whole(fillOrder, 1) == lowestBitFirst
	if _, isTiled := d.fields[tileOffsets]; isTiled {
		p.segmentWidth, p.segmentHeight = d.whole(tileWidth, 0), d.whole(tileLength, 0)
		p.offsets, p.byteCounts = d.numbers(tileOffsets), d.numbers(tileByteCounts)
	} else {
		p.segmentWidth, p.segmentHeight = p.Width, min(d.whole(rowsPerStrip, p.Height), p.Height)
		p.offsets, p.byteCounts = d.numbers(stripOffsets), d.numbers(stripByteCounts)
	}
	if d.whole(imageDepth, 1) > 1 {
		return p, unread("holds a volume in one page")
	}
	if err := cmp.Or(d.err, p.checkCoding(), p.checkForm()); err != nil {
		return p, err
	}
	return p, p.checkSegments()
}

// paletteLevels knows that Pillow and others widen 8 bits with zeros, so that their white is 65280 and not 65535.
func paletteLevels(stored []uint64) (levels []float64) {
	white := float64(0xff00)
	if slices.ContainsFunc(stored, func(level uint64) bool { return level&0xff != 0 }) {
		white = 0xffff
	}
	for _, level := range stored {
		levels = append(levels, float64(level)/white)
	}
	return levels
}

func (f Form) colourSamples() int {
	if f.Colours == RGB {
		return 3
	}
	return 1
}

func (p Page) checkForm() error {
	const mostSamples = 1<<16 - 1
	isPacked := p.Kind == 'u' && p.Bits >= 1 && p.Bits < 16
	switch {
	case p.Colours > Palette:
		names := map[Colours]string{5: "CMYK", 6: "YCbCr", 8: "CIELAB", 9: "CIELAB", 32803: "a camera's raw", 34892: "a camera's raw"}
		return unread("has %s colours", cmp.Or(names[p.Colours], "unknown"))
	case p.Kind == 0:
		return unread("has complex or unknown samples")
	case !isPacked && !slices.Contains([]int{8, 16, 32, 64}, p.Bits), p.Kind == 'f' && p.Bits == 8:
		return unread("has samples of type %c%d", p.Kind, p.Bits)
	case p.Width == 0 || p.Height == 0 || p.Samples < p.colourSamples() || p.Samples > mostSamples:
		return damaged("a page claims %d by %d pixels of %d samples", p.Width, p.Height, p.Samples)
	case p.Colours == Palette && (p.Kind != 'u' || p.Bits > 16 || len(p.ColourMap) != 3<<p.Bits):
		return damaged("its palette has %d values for samples of %d bits", len(p.ColourMap), p.Bits)
	case p.Colours == Palette && p.Samples > 1 && p.Alpha == NoAlpha:
		return unread("has a palette and further channels")
	}
	return nil
}

// checkSegments makes sure that the file can hold what a page claims, before memory is taken for it.
func (p Page) checkSegments() error {
	if p.segmentWidth == 0 || p.segmentHeight == 0 {
		return damaged("its strips or tiles have no size")
	}
	across, down := p.segmentGrid()
	if wanted := float64(across) * float64(down) * float64(p.planes); float64(min(len(p.offsets), len(p.byteCounts))) < wanted {
		return damaged("it claims %d by %d pixels, which take %.0f strips or tiles, and lists %d", p.Width, p.Height, wanted, min(len(p.offsets), len(p.byteCounts)))
	}
	for i := range across * down * p.planes {
		if err := p.file.checkWithin(p.offsets[i], p.byteCounts[i]); err != nil {
			return err
		}
		if float64(p.segment(i).rows)*float64(p.rowBytes()) > float64(p.byteCounts[i])*p.greatestRatio() {
			return damaged("it claims %d by %d pixels, and a strip or tile of them has only %d bytes", p.Width, p.Height, p.byteCounts[i])
		}
	}
	return p.file.limit.Check(float64(p.rowBytes())) // a tile may be wider than its page
}

func (p Page) segmentGrid() (across, down int) {
	return (p.Width-1)/p.segmentWidth + 1, (p.Height-1)/p.segmentHeight + 1
}

// segment is the part of a page that a strip or a tile covers. A tile may reach past the edges.
type segment struct{ plane, left, top, columns, rows int }

func (p Page) segment(i int) segment {
	across, down := p.segmentGrid()
	left, top := i%across*p.segmentWidth, i/across%down*p.segmentHeight
	return segment{plane: i / (across * down), left: left, top: top, columns: min(p.segmentWidth, p.Width-left), rows: min(p.segmentHeight, p.Height-top)}
}

// rowBytes is the length of a row of a segment, which ends on a whole byte.
func (p Page) rowBytes() int { return (p.segmentWidth*(p.Samples/p.planes)*p.Bits + 7) / 8 }
