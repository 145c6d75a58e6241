package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/plot/canvas"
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
	width, height, columns := p.cell.X/2, p.frame.Height(), 1
	if l.place == legendAbove {
		width, height, columns = p.frame.Width()+p.spare.X, p.cell.Y/3, mostColumns
	} else if l.place != legendOutside {
		width = p.frame.Width() - 2*p.gap()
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
	for p.setLegendColumns(columns); columns > 1 && l.size.X > width; p.setLegendColumns(columns) {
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
	l.size = pt(0, math.Ceil(float64(len(l.entries))/float64(columns))*p.lineHeight()+p.gap())
	for _, width := range l.widths {
		l.size.X += width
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
	return pt(along("left", "right", p.frame.Width()-p.legend.size.X), along("upper", "lower", p.frame.Height()-p.legend.size.Y))
}

// settleLegend finds its corner, and reports whether it had to move out of the frame.
func (p *page) settleLegend() (moved bool) {
	switch l := &p.legend; {
	case len(l.entries) == 0, l.place == legendOutside:
	case l.place == legendAbove:
		l.corner = pt(min(0, (p.frame.Width()-l.size.X)/2), -l.size.Y)
	case !p.seeksPlace():
		l.corner = p.cornerAt(l.place)
	default:
		isFree := p.freeSpace()
		for _, place := range innerPlaces() {
			l.corner = p.cornerAt(place)
			if min(l.corner.X, l.corner.Y) >= p.gap() && isFree(rect(l.corner.X, l.corner.Y, l.corner.X+l.size.X, l.corner.Y+l.size.Y)) {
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
	trial.frame, trial.note = rect(0, 0, p.frame.Width(), p.frame.Height()), nil
	raster := canvas.NewRaster(p.face, p.frame.Width(), p.frame.Height(), pixelsAlongSide/max(p.frame.Width(), p.frame.Height()))
	trial.Canvas = raster
	trial.drawData()
	return func(b box) bool {
		area := raster.InPixels(b).Inset(-1)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				if raster.Pixels.RGBAAt(x, y).A != 0 {
					return false
				}
			}
		}
		return p.legend.size.Y <= p.frame.Height()-2*p.gap()
	}
}

func (p *page) drawLegend() {
	l := p.legend
	if len(l.entries) == 0 {
		return
	}
	corner := pt(p.frame.Left, p.frame.Top).Plus(l.corner, 1)
	if l.place == legendOutside {
		corner.X = min(corner.X, p.sheet.Right-l.size.X)
	} else if l.place != legendAbove {
		around := rect(corner.X, corner.Y, corner.X+l.size.X, corner.Y+l.size.Y)
		p.Polygons([][]point{around.Corners()}, canvas.Paint{Fill: rgb(paperColour), Edge: rgb(gridColour), Width: p.thinWidth()})
	}
	at := corner.Plus(pt(p.gap(), (p.gap()+p.lineHeight())/2), 1)
	for i, entry := range l.entries {
		if entry.series >= 0 {
			p.sample(entry.series, at)
		}
		p.show(canvas.Label{Line: entry.line, At: at.Plus(pt(p.sampleLength()+p.gap(), p.middle()), 1), Size: p.font})
		at.X += l.widths[i%len(l.widths)]
		if (i+1)%len(l.widths) == 0 {
			at = pt(corner.X+p.gap(), at.Y+p.lineHeight())
		}
	}
}

// sample draws a little of a series, to the right of a point.
func (p *page) sample(series int, from point) {
	s, to := p.Series[series], from.Plus(pt(1, 0), p.sampleLength())
	colour, middle := faded(p.colours[series], s.Transparency), []point{pt((from.X+to.X)/2, from.Y)}
	patch := rect(from.X, from.Y-p.middle(), to.X, from.Y+p.middle())
	s.Size = min(s.Size, p.font)
	switch s.Style {
	case Line, Rules:
		width := min(p.widthOf(s), p.font)
		p.Stroke(dashed([]point{from, to}, s.dashesAt(width)), width, colour)
		if s.Marker != NoMarker {
			p.markers(s.Look, middle, colour)
		}
	case Bars, Columns, Band, Boxes:
		p.Polygons([][]point{patch.Corners()}, p.paintOf(s, colour))
	case Arrows:
		p.arrow(from, to, p.widthOf(s), colour)
	default:
		p.markers(s.Look, middle, colour)
	}
}
