package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// Legend is a place for one. "" is the first place in the frame that hides no data, or else above it.
type Legend string

// NoLegend shows none. The others are outside the frame.
const (
	NoLegend      Legend = "none"
	legendAbove   Legend = "above"
	legendOutside Legend = "outside"
	legendBest    Legend = "best"
)

// innerPlaces lists the places in the frame, in the order in which they are tried.
func innerPlaces() []Legend {
	return []Legend{"upper right", "upper left", "lower right", "lower left", "upper center", "lower center", "center right", "center left", "center"}
}

// ParseLegend takes Matplotlib's names of places, and "above", "outside" and "none".
func ParseLegend(text string) (Legend, error) {
	place := Legend(strings.NewReplacer("centre", "center", "top", "upper", "bottom", "lower").Replace(text))
	if place == "right" || place == "left" {
		place = "center " + place
	}
	if !slices.Contains(append(innerPlaces(), NoLegend, legendAbove, legendOutside, legendBest), place) {
		return "", fmt.Errorf(`legend must be a place such as "upper left", "lower center", "center right", "best", "above" or "outside", or false, not %.40q; labels= gives its text`, text)
	}
	return place, nil
}

// legend is entries in rows.
type legend struct {
	place   Legend
	entries []legendEntry
	widths  []float64 // of its columns
	size    point
	corner  point // its top left one, from that of the frame
}

type legendEntry struct {
	series int // or -1 for the count of those that are left out
	line   typeset.Line
}

func (p *page) sampleLength() float64 { return 1.8 * p.font }

// measureLegend gives a legend above the frame as many columns as fit, and any other one column.
func (p *page) measureLegend() {
	const mostColumns = 12
	l := &p.legend
	width, height, columns := p.cell.x/2, p.frame.height(), 1
	if l.place == legendAbove {
		width, height, columns = p.frame.width()+p.spare.x, p.cell.y/3, mostColumns
	} else if l.place != legendOutside {
		width = p.frame.width() - 2*p.gap()
	}
	l.entries, l.size = nil, point{}
	for i, s := range p.Series {
		if s.Label != "" && l.place != NoLegend {
			l.entries = append(l.entries, legendEntry{i, p.cut(typeset.Parse(s.Label), (width-p.sampleLength()-3*p.gap())/p.font)})
		}
	}
	if len(l.entries) == 0 {
		return
	}
	columns = min(columns, len(l.entries))
	for p.setLegendColumns(columns); columns > 1 && l.size.x > width; p.setLegendColumns(columns) {
		columns--
	}
	if most := columns * max(int((height-p.gap())/p.lineHeight()), 2); len(l.entries) > most && !p.seeksPlace() {
		l.entries = append(l.entries[:most-1], legendEntry{-1, typeset.Literal(fmt.Sprintf("%d more", len(l.entries)-most+1))})
		p.setLegendColumns(columns)
	}
}

func (p *page) setLegendColumns(columns int) {
	l := &p.legend
	l.widths = make([]float64, columns)
	for i, entry := range l.entries {
		l.widths[i%columns] = max(l.widths[i%columns], p.sampleLength()+3*p.gap()+p.face.Width(entry.line)*p.font)
	}
	l.size = point{0, math.Ceil(float64(len(l.entries))/float64(columns))*p.lineHeight() + p.gap()}
	for _, width := range l.widths {
		l.size.x += width
	}
}

func (p *page) seeksPlace() bool { return p.legend.place == "" || p.legend.place == legendBest }

// cornerAt gives the legend's corner for a place in the frame.
func (p *page) cornerAt(place Legend) point {
	along := func(start, end string, room float64) float64 {
		switch {
		case strings.Contains(string(place), start):
			return p.gap()
		case strings.Contains(string(place), end):
			return room - p.gap()
		}
		return room / 2
	}
	return point{along("left", "right", p.frame.width()-p.legend.size.x), along("upper", "lower", p.frame.height()-p.legend.size.y)}
}

// settleLegend finds its corner, and reports whether it had to move out of the frame.
func (p *page) settleLegend() (moved bool) {
	switch l := &p.legend; {
	case len(l.entries) == 0, l.place == legendOutside:
	case l.place == legendAbove:
		l.corner = point{min(0, (p.frame.width()-l.size.x)/2), -l.size.y}
	case !p.seeksPlace():
		l.corner = p.cornerAt(l.place)
	default:
		isFree := p.freeSpace()
		for _, place := range innerPlaces() {
			l.corner = p.cornerAt(place)
			if min(l.corner.x, l.corner.y) >= p.gap() && isFree(box{l.corner.x, l.corner.y, l.corner.x + l.size.x, l.corner.y + l.size.y}) {
				return false
			}
		}
		l.place = legendAbove
		return true
	}
	return false
}

// freeSpace draws the data alone and coarsely. The function that it gives reports whether a box in the frame holds none of it.
func (p *page) freeSpace() func(box) bool {
	const pixelsAlongSide = 300
	trial := *p
	trial.frame, trial.note = box{0, 0, p.frame.width(), p.frame.height()}, nil
	raster := newRaster(p.face, p.frame.width(), p.frame.height(), pixelsAlongSide/max(p.frame.width(), p.frame.height()))
	trial.canvas = raster
	trial.drawData()
	return func(b box) bool {
		area := raster.inPixels(b).Inset(-1)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				if raster.pixels.RGBAAt(x, y).A != 0 {
					return false
				}
			}
		}
		return p.legend.size.y <= p.frame.height()-2*p.gap()
	}
}

func (p *page) drawLegend() {
	l := p.legend
	if len(l.entries) == 0 {
		return
	}
	corner := point{p.frame.left, p.frame.top}.plus(l.corner, 1)
	if l.place == legendOutside {
		corner.x = min(corner.x, p.sheet.right-l.size.x)
	} else if l.place != legendAbove {
		around := box{corner.x, corner.y, corner.x + l.size.x, corner.y + l.size.y}
		p.polygons([][]point{around.corners()}, paint{fill: rgb(paperColour), edge: rgb(gridColour), width: p.thinWidth()})
	}
	at := corner.plus(point{p.gap(), (p.gap() + p.lineHeight()) / 2}, 1)
	for i, entry := range l.entries {
		if entry.series >= 0 {
			p.sample(entry.series, at)
		}
		p.show(label{line: entry.line, at: at.plus(point{p.sampleLength() + p.gap(), p.middle()}, 1), size: p.font})
		at.x += l.widths[i%len(l.widths)]
		if (i+1)%len(l.widths) == 0 {
			at = point{corner.x + p.gap(), at.y + p.lineHeight()}
		}
	}
}

// sample draws a little of a series, to the right of a point.
func (p *page) sample(series int, from point) {
	s, to := p.Series[series], from.plus(point{1, 0}, p.sampleLength())
	colour, middle := faded(p.colours[series], s.Transparency), []point{{(from.x + to.x) / 2, from.y}}
	patch := box{from.x, from.y - p.middle(), to.x, from.y + p.middle()}
	s.Size = min(s.Size, p.font)
	switch s.Style {
	case Line, Rules:
		width := min(p.widthOf(s), p.font)
		p.stroke(dashed([]point{from, to}, s.dashesAt(width)), width, colour)
		if s.Marker != NoMarker {
			p.markers(s.Look, middle, colour)
		}
	case Bars, Columns, Band, Boxes:
		p.polygons([][]point{patch.corners()}, p.paintOf(s, colour))
	case Arrows:
		p.arrow(from, to, p.widthOf(s), colour)
	default:
		p.markers(s.Look, middle, colour)
	}
}
