package plot

import (
	"cmp"
	"fmt"
	"image/color"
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

func isLine(s Series) bool { return s.Style == Line && s.Scale == nil }

// colourSource gives the series whose colour one has. A band without its own goes with a line: the one
// before it, unless that already has a band and another line follows.
func (f *Figure) colourSource(series int) int {
	if s := f.Series[series]; s.Style != Band || s.Colour.A != 0 {
		return series
	}
	before, linesBefore, bands := -1, 0, 0
	for i, s := range f.Series[:series] {
		if isLine(s) {
			before, linesBefore = i, linesBefore+1
		} else if s.Style == Band {
			bands++
		}
	}
	switch after := slices.IndexFunc(f.Series[series:], isLine); {
	case after >= 0 && bands >= linesBefore:
		return series + after
	case before >= 0:
		return before
	}
	return series
}

// takesTurn reports whether a series gets the next colour of the cycle.
func (f *Figure) takesTurn(series int) bool {
	s := f.Series[series]
	isInked := s.Style == Rules || s.Style == Notes || s.Style == Arrows
	return s.Scale == nil && s.Colour.A == 0 && !isInked && (s.Style != Band || !slices.ContainsFunc(f.Series, isLine))
}

// colours gives that of each series, still opaque.
func (f *Figure) colours() []color.NRGBA {
	colours, turn := make([]color.NRGBA, len(f.Series)), 0
	for i, s := range f.Series {
		colours[i] = cmp.Or(s.Colour, rgb(inkColour))
		if s.Scale != nil {
			colours[i] = s.Scale.Map.shade(0.5)
		} else if f.takesTurn(i) {
			colours[i], turn = seriesColour(turn), turn+1
		}
	}
	for i := range colours {
		colours[i] = colours[f.colourSource(i)]
	}
	return colours
}

// faded makes a colour transparent by a fraction.
func faded(c color.NRGBA, transparency float64) color.NRGBA {
	c.A = uint8(math.Round(float64(c.A) * (1 - transparency)))
	return c
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// ParseColour takes a name of CSS, a letter of MATLAB, a place in the cycle such as C1, or #rrggbb.
func ParseColour(text string) (color.NRGBA, error) {
	letters := map[string]string{"b": "blue", "g": "green", "r": "red", "c": "cyan", "m": "magenta", "y": "gold", "k": "black", "w": "white", "grey": "gray"}
	name := strings.TrimPrefix(strings.ToLower(text), "tab:")
	name = cmp.Or(letters[name], name)
	if len(name) == 2 && name[0] == 'c' && '0' <= name[1] && name[1] <= '9' {
		return seriesColour(int(name[1] - '0')), nil
	}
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
