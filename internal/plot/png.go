package plot

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

type pngCanvas struct {
	face   *typeface
	pixels *image.RGBA
	scale  float64 // pixels to a point
}

func newPNG(face *typeface, width, height float64) canvas {
	return newRaster(face, width, height, pixelsPerPoint)
}

func newRaster(face *typeface, width, height, scale float64) *pngCanvas {
	return &pngCanvas{face, image.NewRGBA(image.Rect(0, 0, int(width*scale), int(height*scale))), scale}
}

func (c *pngCanvas) inPixels(b box) image.Rectangle {
	round := func(x float64) int { return int(math.Round(x * c.scale)) }
	return image.Rect(round(b.left), round(b.top), round(b.right), round(b.bottom))
}

func (c *pngCanvas) fill(b box, colour color.NRGBA) {
	draw.Draw(c.pixels, c.inPixels(b), image.NewUniform(colour), image.Point{}, draw.Src)
}

// stroke covers each pixel by its distance from the nearest segment. Filling outlines would add up
// the thousands of segments that overlap in a noisy line, and their rounding errors with them.
func (c *pngCanvas) stroke(paths [][]point, width float64, colour color.NRGBA) {
	xs, ys := NoInterval(), NoInterval()
	for _, path := range paths {
		for _, p := range path {
			xs, ys = xs.Union(Interval{p.x, p.x}), ys.Union(Interval{p.y, p.y})
		}
	}
	if xs.Empty() {
		return
	}
	mask := image.NewAlpha(c.inPixels(box{xs.Lo - width, ys.Lo - width, xs.Hi + width, ys.Hi + width}))
	// Pixel centres become whole numbers.
	scaled := func(p point) point { return point{p.x*c.scale - 0.5, p.y*c.scale - 0.5} }
	for _, path := range paths {
		for i, p := range path {
			cover(mask, scaled(path[max(i-1, 0)]), scaled(p), width*c.scale/2+0.5)
		}
	}
	draw.DrawMask(c.pixels, mask.Rect, image.NewUniform(colour), image.Point{}, mask, mask.Rect.Min, draw.Over)
}

// cover marks the pixels within reach of a segment, fading out over the last one.
func cover(mask *image.Alpha, from, to point, reach float64) {
	dx, dy := to.x-from.x, to.y-from.y
	squaredLength := max(dx*dx+dy*dy, math.SmallestNonzeroFloat32)
	along := func(t float64) float64 { return min(max(t, 0), 1) }
	for y := math.Ceil(min(from.y, to.y) - reach); y <= max(from.y, to.y)+reach; y++ {
		left, right := from.x, to.x
		if dy != 0 { // only this part of the segment is near the row
			left, right = from.x+dx*along((y-reach-from.y)/dy), from.x+dx*along((y+reach-from.y)/dy)
		}
		for x := math.Ceil(min(left, right) - reach); x <= max(left, right)+reach; x++ {
			old := mask.AlphaAt(int(x), int(y)).A
			if old == math.MaxUint8 {
				continue
			}
			t := along(((x-from.x)*dx + (y-from.y)*dy) / squaredLength)
			coverage := along(reach - math.Hypot(x-from.x-t*dx, y-from.y-t*dy))
			mask.SetAlpha(int(x), int(y), color.Alpha{A: max(old, uint8(coverage*math.MaxUint8))})
		}
	}
}

func (c *pngCanvas) text(l label) {
	start, width := c.face.start(l), c.face.width(l.text, l.size)
	area := c.inPixels(box{start.x - l.size, start.y - 2*l.size, start.x + width + l.size, start.y + l.size})
	if l.upright {
		area = c.inPixels(box{start.x - 2*l.size, start.y - width - l.size, start.x + l.size, start.y + l.size})
	}
	outline, advanced := vector.NewRasterizer(area.Dx(), area.Dy()), 0.0
	place := func(p fixed.Point26_6) (float32, float32) {
		x, y := (advanced+float64(p.X)/64)*l.size/em, float64(p.Y)/64*l.size/em
		if l.upright {
			x, y = y, -x
		}
		return float32((start.x+x)*c.scale) - float32(area.Min.X), float32((start.y+y)*c.scale) - float32(area.Min.Y)
	}
	for _, r := range l.text {
		index, advance := c.face.glyph(r)
		segments, _ := c.face.font.LoadGlyph(&c.face.buffer, index, fixed.I(em), nil) // the font is ours, and whole
		for _, s := range segments {
			x, y := place(s.Args[0])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				outline.MoveTo(x, y)
			case sfnt.SegmentOpLineTo:
				outline.LineTo(x, y)
			default: // TrueType has no cubic curves
				endX, endY := place(s.Args[1])
				outline.QuadTo(x, y, endX, endY)
			}
		}
		advanced += advance
	}
	mask := image.NewAlpha(outline.Bounds())
	outline.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	draw.DrawMask(c.pixels, area, image.NewUniform(rgb(inkColour)), image.Point{}, mask, image.Point{}, draw.Over)
}

// picture gives each pixel the mean colour of those of m that it covers, gaps aside.
func (c *pngCanvas) picture(b box, m *image.NRGBA) {
	area := c.inPixels(b)
	for y := range area.Dy() {
		top, bottom := covered(y, area.Dy(), m.Rect.Dy())
		for x := range area.Dx() {
			left, right := covered(x, area.Dx(), m.Rect.Dx())
			if mean, found := meanColour(m, image.Rect(left, top, right, bottom)); found {
				c.pixels.SetRGBA(area.Min.X+x, area.Min.Y+y, mean)
			}
		}
	}
}

func meanColour(m *image.NRGBA, part image.Rectangle) (mean color.RGBA, found bool) {
	var r, g, b, count int
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			if c := m.NRGBAAt(x, y); c.A != 0 {
				r, g, b, count = r+int(c.R), g+int(c.G), b+int(c.B), count+1
			}
		}
	}
	if count == 0 {
		return mean, false
	}
	return color.RGBA{R: uint8(r / count), G: uint8(g / count), B: uint8(b / count), A: 255}, true
}

func (c *pngCanvas) encode(w io.Writer) error { return png.Encode(w, c.pixels) }
