package plot

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"
)

// cycle is colours that differ in lightness as well as hue, and their names.
func cycle() (colours []uint32, names []string) {
	return []uint32{0x1f6fc4, 0xe8710a, 0x1a9850, 0xd62f4b, 0x8856c9, 0x12a5b8, 0x96653a, 0x707780},
		strings.Fields("blue orange green red purple cyan brown gray")
}

func seriesColour(i int) color.NRGBA {
	colours, _ := cycle()
	return rgb(colours[i%len(colours)])
}

func (f *Figure) colour(series int) color.NRGBA {
	return cmp.Or(f.Series[series].Colour, seriesColour(f.turn(series)))
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// ParseColour takes a name of CSS, a letter of MATLAB, or #rrggbb.
func ParseColour(text string) (color.NRGBA, error) {
	letters := map[string]string{"b": "blue", "g": "green", "r": "red", "c": "cyan", "m": "magenta", "y": "gold", "k": "black", "w": "white", "grey": "gray"}
	name := cmp.Or(letters[strings.ToLower(text)], strings.ToLower(text))
	colours, names := cycle()
	if i := slices.Index(names, name); i >= 0 {
		return rgb(colours[i]), nil
	}
	if c, known := colornames.Map[name]; known {
		return color.NRGBA(c), nil
	}
	if hex, err := strconv.ParseUint(strings.TrimPrefix(name, "#"), 16, 24); err == nil && len(name) == len("#rrggbb") && name[0] == '#' {
		return rgb(uint32(hex)), nil
	}
	return color.NRGBA{}, fmt.Errorf(`%.40q is no colour; write a name such as "red" or "steelblue", or "#rrggbb"`, text)
}

// ParseDashes gives Look.Dashes. The round ends of a line add a width to each dash.
func ParseDashes(text string) ([]float64, error) {
	switch text {
	case "solid", "-":
		return nil, nil
	case "dashed", "--":
		return []float64{3.5, 3}, nil
	case "dotted", ":":
		return []float64{0.1, 2.4}, nil
	case "dashdot", "-.":
		return []float64{4, 2.6, 0.1, 2.6}, nil
	}
	return nil, fmt.Errorf(`dash must be "solid", "dashed", "dotted" or "dashdot", not %.40q`, text)
}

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

// gradient goes from 0 to 1, to the right or upward.
func (s *Scale) gradient(columns, rows int) *Image {
	m := &Image{Grid: Grid{Columns: columns, Rows: rows, Cells: make([]float64, columns*rows)}, Scale: *s}
	for i := range m.Cells {
		m.Cells[i] = float64(i) / float64(len(m.Cells)-1)
	}
	m.Grid = m.flipped()
	return m
}

// flipped has the rows in the other order.
func (g Grid) flipped() Grid {
	rows := slices.Collect(slices.Chunk(g.Cells, g.Columns))
	slices.Reverse(rows)
	g.Cells = slices.Concat(rows...)
	return g
}
