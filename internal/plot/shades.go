package plot

import (
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strings"
)

// ColourMap is evenly spaced colours from level 0 to level 1. Nil is viridis.
type ColourMap []uint32

// colourMaps has samples of Matplotlib's maps of these names.
func colourMaps() map[string]ColourMap {
	return map[string]ColourMap{
		"viridis":  viridis(),
		"gray":     {0x000000, 0xffffff},
		"magma":    {0x000004, 0x1d1147, 0x51127c, 0x832681, 0xb73779, 0xe75263, 0xfc8961, 0xfec488, 0xfcfdbf},
		"inferno":  {0x000004, 0x210c4a, 0x57106e, 0x8a226a, 0xbc3754, 0xe45a31, 0xf98e09, 0xf9cb35, 0xfcffa4},
		"plasma":   {0x0d0887, 0x4c02a1, 0x7e03a8, 0xaa2395, 0xcc4778, 0xe66c5c, 0xf89540, 0xfdc527, 0xf0f921},
		"coolwarm": {0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb9d0f9, 0xdddcdc, 0xf5c4ac, 0xf4987a, 0xdd5f4b, 0xb40426},
		"cividis":  {0x00224e, 0x1a386f, 0x434e6c, 0x61656f, 0x7d7c78, 0x9b9476, 0xbcae6c, 0xdec958, 0xfee838},
		"blues":    {0xf7fbff, 0xdeebf7, 0xc6dbef, 0x9dcae1, 0x6aaed6, 0x4191c6, 0x2070b4, 0x08509b, 0x08306b},
		"reds":     {0xfff5f0, 0xfee0d2, 0xfcbba1, 0xfc9272, 0xfb694a, 0xee3a2c, 0xca181d, 0xa30f15, 0x67000d},
		"rdbu":     {0x67001f, 0xb1182b, 0xd6604d, 0xf3a481, 0xfddbc7, 0xf6f7f7, 0xd1e5f0, 0x90c4dd, 0x4393c3, 0x2065ab, 0x053061},
	}
}

func viridis() ColourMap {
	return ColourMap{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}
}

// ParseColourMap reverses a map whose name ends in _r.
func ParseColourMap(text string) (ColourMap, error) {
	name, reversed := strings.CutSuffix(strings.Replace(strings.ToLower(text), "grey", "gray", 1), "_r")
	m, known := colourMaps()[name]
	if !known {
		return nil, fmt.Errorf("there is no colour map %.40q; there are %s, and each with _r for its reverse", text, strings.Join(slices.Sorted(maps.Keys(colourMaps())), ", "))
	}
	if reversed {
		slices.Reverse(m)
	}
	return m, nil
}

// shade is clear for NaN.
func (m ColourMap) shade(level float64) color.NRGBA {
	if math.IsNaN(level) {
		return color.NRGBA{}
	}
	if m == nil {
		m = viridis()
	}
	at := min(max(level, 0), 1) * float64(len(m)-1)
	i := min(int(at), len(m)-2)
	return blend(rgb(m[i]), rgb(m[i+1]), at-float64(i))
}

func blend(from, to color.NRGBA, fraction float64) color.NRGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(Interval{float64(a), float64(b)}.at(fraction))) }
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}
}

// colour is clear for a gap.
func (m *Image) colour(cell int) color.NRGBA {
	if m.Green == nil {
		return m.Map.shade(m.Cells[cell])
	}
	if math.IsNaN(m.Cells[cell] + m.Green[cell] + m.Blue[cell]) {
		return color.NRGBA{}
	}
	channel := func(levels []float64) uint8 { return uint8(math.Round(255 * min(max(levels[cell], 0), 1))) }
	return color.NRGBA{R: channel(m.Cells), G: channel(m.Green), B: channel(m.Blue), A: 255}
}

// level is a cell's lightness, if the image is in colour.
func (m *Image) level(cell int) float64 {
	if m.Green == nil {
		return m.Cells[cell]
	}
	return 0.3*m.Cells[cell] + 0.59*m.Green[cell] + 0.11*m.Blue[cell]
}

// gradient is one row that goes from 0 to 1.
func (s *Scale) gradient(columns int) *Image {
	m := &Image{Grid: Grid{Columns: columns, Rows: 1, Cells: make([]float64, columns)}, Scale: *s}
	for i := range m.Cells {
		m.Cells[i] = float64(i) / float64(columns-1)
	}
	return m
}
