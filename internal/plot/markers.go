package plot

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/plot/canvas"
)

// Marker is the shape at each point. Dots that have none are circles.
type Marker int

// NoMarker leaves a line bare.
const (
	NoMarker Marker = iota
	circle
)

type markerShape struct {
	names     string  // ours, and then Matplotlib's
	character rune    // in a terminal
	corners   []point // for a size of 1; a circle has none
}

// markerShapes has the row of each Marker. They cover about the same area.
func markerShapes() []markerShape {
	return []markerShape{
		{"none", '●', nil},
		{"circle o . dot", '●', nil},
		{"square s", '■', star(4, 45, 0.64)},
		{"triangle ^", '▲', star(3, 0, 0.72)},
		{"triangle_down v", '▼', star(3, 180, 0.72)},
		{"triangle_left <", '◀', star(3, 270, 0.72)},
		{"triangle_right >", '▶', star(3, 90, 0.72)},
		{"diamond D d", '◆', star(4, 0, 0.66)},
		{"pentagon p", '⬟', star(5, 0, 0.58)},
		{"hexagon h H", '⬢', star(6, 0, 0.56)},
		{"star *", '★', star(10, 0, 0.8, 0.34)},
		{"plus + P", '+', cross(0)},
		{"cross x X", '×', cross(45)},
	}
}

// star has corners at equal angles, from one that is turned clockwise from the top. They take the radii in turn.
func star(count int, degrees float64, radii ...float64) (corners []point) {
	for i := range count {
		corners = append(corners, pt(0, -radii[i%len(radii)]).Turned(degrees+360*float64(i)/float64(count)))
	}
	return corners
}

func cross(degrees float64) (corners []point) {
	const arm, halfWidth = 0.65, 0.11
	for quarter := range 4 {
		for _, corner := range []point{pt(-halfWidth, -arm), pt(halfWidth, -arm), pt(halfWidth, -halfWidth)} {
			corners = append(corners, corner.Turned(degrees+90*float64(quarter)))
		}
	}
	return corners
}

// ParseMarker takes a name, or Matplotlib's character.
func ParseMarker(text string) (Marker, error) {
	var known []string
	for i, shape := range markerShapes() {
		names := strings.Fields(shape.names)
		if slices.Contains(names, cmp.Or(text, "none")) {
			return Marker(i), nil
		}
		known = append(known, names[0])
	}
	return NoMarker, fmt.Errorf("there is no marker %.40q; there are %s", text, strings.Join(known, ", "))
}

func (p *page) markers(look Look, centres []point, colour color.NRGBA) {
	size := cmp.Or(look.Size, p.markerSize())
	if len(centres) == 0 {
		return
	}
	if look.Marker <= circle && look.Hollow {
		p.Rings(centres, size, p.thinWidth(), colour)
		return
	}
	if look.Marker <= circle {
		p.Dots(centres, size, colour)
		return
	}
	if p.shapes == nil {
		p.shapes = markerShapes()
	}
	shapes := make([][]point, len(centres))
	for i, centre := range centres {
		for _, corner := range p.shapes[look.Marker].corners {
			shapes[i] = append(shapes[i], centre.Plus(corner, size))
		}
	}
	with := canvas.Paint{Fill: colour}
	if look.Hollow {
		with = canvas.Paint{Edge: colour, Width: p.thinWidth()}
	}
	p.Polygons(shapes, with)
}
