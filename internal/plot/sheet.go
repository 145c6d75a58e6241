package plot

import (
	"cmp"
	"math"

	"github.com/clrepl/clrepl/internal/plot/canvas"
)

// PointsPerInch relates a page to print.
const PointsPerInch = canvas.PointsPerInch

// The sizes of a sheet that has none chosen, in points.
const (
	pageWidth, pageHeight   = 800, 500
	panelWidth, panelHeight = 500, 370
	titleHeight             = 30
)

// Sheet is figures in rows.
type Sheet struct {
	Title   string
	Figures []*Figure
	Columns int
	Paper
	// ShareX and ShareY give all figures the same ends of that axis.
	ShareX, ShareY bool
	Lettered       bool // the figures are marked (a), (b), ...
	// Note, if set, is told of text that could not be shown as it was written.
	Note func(string)

	isFrame bool // of an animation
}

// Paper is what has been chosen for a file. Each 0 leaves that to the sheet.
type Paper struct {
	Width, Height, FontSize float64 // in points
	DPI                     float64
	// ForPrint says that the size was given in a unit of length. Then the text is smaller, and the pixels finer.
	ForPrint bool
}

func (s *Sheet) rows() int { return (len(s.Figures) + s.Columns - 1) / s.Columns }

// Size gives the sheet's, in points.
func (s *Sheet) Size() (width, height float64) {
	width, height = pageWidth, pageHeight
	if len(s.Figures) > 1 {
		width, height = max(panelWidth*float64(s.Columns), pageWidth), panelHeight*float64(s.rows())
	}
	if len(s.Figures) > 1 && s.Title != "" {
		height += titleHeight
	}
	if s.Width == 0 {
		return width, height
	}
	return s.Width, cmp.Or(s.Height, s.Width*height/width)
}

// cell is the size of each figure's share.
func (s *Sheet) cell() point {
	width, height := s.Size()
	return pt(width/float64(s.Columns), height/float64(s.rows()))
}

func (s *Sheet) pixelsPerPoint() float64 {
	const screenDPI, printDPI = 144, 300
	if s.ForPrint {
		return cmp.Or(s.DPI, printDPI) / canvas.PointsPerInch
	}
	return cmp.Or(s.DPI, screenDPI) / canvas.PointsPerInch
}

// fontSize is by default what journals ask for in print, and larger for a screen unless the figures are small.
func (s *Sheet) fontSize() float64 {
	const least, inPrint, onScreen = 6, 8, 13
	cell := s.cell()
	if s.ForPrint {
		return cmp.Or(s.FontSize, math.Round(max(min(cell.X/50, cell.Y/35), inPrint)))
	}
	return cmp.Or(s.FontSize, math.Round(min(max(min(cell.X/20, cell.Y/13), least), onScreen)))
}

// Resolution is that of each figure in a file. It is the same for every format, so that they show the same picture.
func (s *Sheet) Resolution() Resolution {
	const mostPixels = 8000 // along a side, which bounds what is read back
	cell := s.cell()
	count := func(each float64) Size {
		return Size{int(min(max(cell.X/each, 1), mostPixels)), int(min(max(cell.Y/each, 1), mostPixels))}
	}
	pixel := 1 / s.pixelsPerPoint()
	return Resolution{Line: count(min(2*pixel, 1)).Columns, Density: count(metrics{s.fontSize()}.speck()), Image: count(pixel)}
}

// views fits each figure's axes, and widens those that are shared.
func (s *Sheet) views(margin float64) []view {
	views := make([]view, len(s.Figures))
	var xs, ys []*axis
	for i, f := range s.Figures {
		views[i] = f.view(margin)
		if s.ShareX && !f.blank() {
			xs = append(xs, &views[i].x)
		}
		if s.ShareY && !f.blank() {
			ys = append(ys, &views[i].y)
		}
	}
	for _, shared := range [][]*axis{xs, ys} {
		for _, a := range shared {
			for _, other := range shared {
				if a.log == other.log {
					a.Interval, a.whole = a.Union(other.Interval), a.whole && other.whole
				}
			}
		}
	}
	return views
}

// letter gives a figure's mark, which after (z) is (aa), or "".
func (s *Sheet) letter(figure int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyz"
	if !s.Lettered {
		return ""
	}
	letters := string(alphabet[figure%len(alphabet)])
	if figure >= len(alphabet) {
		letters = string(alphabet[figure/len(alphabet)-1]) + letters
	}
	return "(" + letters + ")"
}

// metrics gives the sizes of all that is not data, in points. They follow the font, so a figure keeps its look in a narrow column.
type metrics struct{ font float64 }

func (m metrics) titleSize() float64  { return 1.2 * m.font }
func (m metrics) gap() float64        { return m.font / 2 }
func (m metrics) tickLength() float64 { return m.font / 3 }
func (m metrics) markerSize() float64 { return 0.45 * m.font }

// lineWidth is for data, and thinWidth for the rest. Journals refuse lines below half a point.
func (m metrics) lineWidth() float64 { return max(m.font/8, 0.75) }
func (m metrics) thinWidth() float64 { return max(m.font/14, 0.5) }

// speck is the side of the square that stands for a lone point in a crowd.
func (m metrics) speck() float64 { return m.font / 6.5 }

// middle is how far below the middle of a line of text its baseline lies.
func (m metrics) middle() float64 { return 0.36 * m.font }

// lineHeight is what a line of text takes across its direction, with the space to the next.
func (m metrics) lineHeight() float64 { return 1.4 * m.font }
