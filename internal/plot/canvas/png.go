package canvas

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/typeset"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// Raster is a canvas of pixels, which it encodes as a PNG.
type Raster struct {
	face    *typeset.Face
	Pixels  *image.RGBA
	scale   float64 // pixels to a point
	outline vector.Rasterizer
}

// NewRaster starts transparent.
func NewRaster(face *typeset.Face, width, height, scale float64) *Raster {
	c := &Raster{face: face, scale: scale}
	c.Pixels = image.NewRGBA(c.InPixels(Box{0, 0, width, height}))
	return c
}

// Lacks reports whether the font does.
func (c *Raster) Lacks(line typeset.Line) bool { return c.face.Lacks(line) }

// InPixels rounds a box to whole ones.
func (c *Raster) InPixels(b Box) image.Rectangle {
	round := func(x float64) int { return int(math.Round(x * c.scale)) }
	return image.Rect(round(b.Left), round(b.Top), round(b.Right), round(b.Bottom))
}

// Fill keeps to whole pixels, so its edges are sharp.
func (c *Raster) Fill(b Box, colour color.NRGBA) {
	draw.Draw(c.Pixels, c.InPixels(b), image.NewUniform(colour), image.Point{}, draw.Over)
}

// around gives the pixels of the canvas that are within a distance of some points.
func (c *Raster) around(points []Point, distance float64) image.Rectangle {
	if len(points) == 0 {
		return image.Rectangle{}
	}
	return c.InPixels(BoxAround(points).Grown(distance)).Inset(-1).Intersect(c.Pixels.Rect)
}

// Dots are strokes of no length.
func (c *Raster) Dots(centres []Point, size float64, colour color.NRGBA) {
	for _, centre := range centres {
		c.Stroke([][]Point{{centre}}, size, colour)
	}
}

// Rings are strokes around a polygon of many sides.
func (c *Raster) Rings(centres []Point, size, width float64, colour color.NRGBA) {
	const sides = 32
	ring := make([]Point, sides+1)
	for _, centre := range centres {
		for i := range ring {
			ring[i] = centre.Plus(Point{1, 0}.Turned(360*float64(i)/sides), size/2)
		}
		c.Stroke([][]Point{ring}, width, colour)
	}
}

// Polygons smooths their edges.
func (c *Raster) Polygons(shapes [][]Point, with Paint) {
	for _, corners := range shapes {
		c.shade(c.around(corners, 0), with.Fill, func(pixel func(Point) (x, y float32)) {
			c.outline.MoveTo(pixel(corners[0]))
			for _, corner := range corners[1:] {
				c.outline.LineTo(pixel(corner))
			}
			c.outline.ClosePath()
		})
		if with.Edge.A != 0 {
			c.Stroke([][]Point{Closed(corners)}, with.Width, with.Edge)
		}
	}
}

// shade fills what trace draws on c.outline, within an area.
func (c *Raster) shade(area image.Rectangle, colour color.NRGBA, trace func(pixel func(Point) (x, y float32))) {
	if area.Empty() || colour.A == 0 {
		return
	}
	c.outline.Reset(area.Dx(), area.Dy())
	trace(func(p Point) (x, y float32) {
		return float32(p.X*c.scale - float64(area.Min.X)), float32(p.Y*c.scale - float64(area.Min.Y))
	})
	c.outline.Draw(c.Pixels, area, image.NewUniform(colour), image.Point{})
}

// Stroke covers each pixel by its distance from the nearest segment. Filling outlines would add up
// the thousands of segments that overlap in a noisy line, and their rounding errors with them.
func (c *Raster) Stroke(paths [][]Point, width float64, colour color.NRGBA) {
	area := c.around(slices.Concat(paths...), width)
	if area.Empty() {
		return
	}
	mask := image.NewAlpha(area)
	// Pixel centres become whole numbers.
	scaled := func(p Point) Point { return Point{p.X*c.scale - 0.5, p.Y*c.scale - 0.5} }
	for _, path := range paths {
		for i, p := range path {
			cover(mask, scaled(path[max(i-1, 0)]), scaled(p), width*c.scale/2+0.5)
		}
	}
	draw.DrawMask(c.Pixels, mask.Rect, image.NewUniform(colour), image.Point{}, mask, mask.Rect.Min, draw.Over)
}

// cover marks the pixels within reach of a segment, fading out over the last one.
func cover(mask *image.Alpha, from, to Point, reach float64) {
	dx, dy := to.X-from.X, to.Y-from.Y
	squaredLength := max(dx*dx+dy*dy, math.SmallestNonzeroFloat32)
	along := func(t float64) float64 { return min(max(t, 0), 1) }
	for y := math.Ceil(min(from.Y, to.Y) - reach); y <= max(from.Y, to.Y)+reach; y++ {
		left, right := from.X, to.X
		if dy != 0 { // only this part of the segment is near the row
			left, right = from.X+dx*along((y-reach-from.Y)/dy), from.X+dx*along((y+reach-from.Y)/dy)
		}
		for x := math.Ceil(min(left, right) - reach); x <= max(left, right)+reach; x++ {
			old := mask.AlphaAt(int(x), int(y)).A
			if old == math.MaxUint8 {
				continue
			}
			t := along(((x-from.X)*dx + (y-from.Y)*dy) / squaredLength)
			coverage := along(reach - math.Hypot(x-from.X-t*dx, y-from.Y-t*dy))
			mask.SetAlpha(int(x), int(y), color.Alpha{A: max(old, uint8(coverage*math.MaxUint8))})
		}
	}
}

// Text fills the outlines of the glyphs, without hinting.
func (c *Raster) Text(l Label) {
	for _, run := range l.placed(c.face) {
		c.shade(c.around([]Point{run.start, run.end}, 2*l.Size), l.Colour, func(pixel func(Point) (x, y float32)) {
			origin := run.start
			place := func(p fixed.Point26_6) (x, y float32) {
				return pixel(origin.Plus(run.across, float64(p.X)/64/typeset.Em).Plus(run.up, -float64(p.Y)/64/typeset.Em))
			}
			for _, r := range run.text {
				index, advance := c.face.Glyph(r)
				for _, s := range c.face.Outline(index) {
					x, y := place(s.Args[0])
					switch s.Op {
					case sfnt.SegmentOpMoveTo:
						c.outline.MoveTo(x, y)
					case sfnt.SegmentOpLineTo:
						c.outline.LineTo(x, y)
					default: // TrueType has no cubic curves
						endX, endY := place(s.Args[1])
						c.outline.QuadTo(x, y, endX, endY)
					}
				}
				origin = origin.Plus(run.across, advance/typeset.Em)
			}
		})
	}
}

// Picture gives each pixel the mean colour of those of m that it covers, gaps aside.
func (c *Raster) Picture(b Box, m *image.NRGBA) {
	area := c.InPixels(b)
	row := image.NewNRGBA(image.Rect(0, 0, area.Dx(), 1))
	for y := range area.Dy() {
		top, bottom := Covered(y, area.Dy(), m.Rect.Dy())
		for x := range area.Dx() {
			left, right := Covered(x, area.Dx(), m.Rect.Dx())
			row.SetNRGBA(x, 0, meanColour(m, image.Rect(left, top, right, bottom)))
		}
		draw.Draw(c.Pixels, row.Rect.Add(area.Min).Add(image.Pt(0, y)), row, image.Point{}, draw.Over)
	}
}

func meanColour(m *image.NRGBA, part image.Rectangle) color.NRGBA {
	var r, g, b, a, count int
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			if c := m.NRGBAAt(x, y); c.A != 0 {
				r, g, b, a, count = r+int(c.R), g+int(c.G), b+int(c.B), a+int(c.A), count+1
			}
		}
	}
	count = max(count, 1)
	return color.NRGBA{R: uint8(r / count), G: uint8(g / count), B: uint8(b / count), A: uint8(a / count)}
}

// Encode adds the chunk that gives the pixels to a metre, which package png does not write.
func (c *Raster) Encode(w io.Writer) error {
	const headerEnd, inMetres, metresPerInch = 33, 1, 0.0254
	var file bytes.Buffer
	if err := png.Encode(&file, c.Pixels); err != nil {
		return err
	}
	perMetre := int(math.Round(c.scale * PointsPerInch / metresPerInch))
	start := AppendChunk(slices.Clone(file.Next(headerEnd)), "pHYs", append(BigEndian(perMetre, perMetre), inMetres))
	_, err := io.Copy(w, io.MultiReader(bytes.NewReader(start), &file))
	return err
}

// BigEndian writes each number in four bytes, as a PNG has them.
func BigEndian(numbers ...int) (encoded []byte) {
	for _, n := range numbers {
		encoded = binary.BigEndian.AppendUint32(encoded, uint32(n))
	}
	return encoded
}

// AppendChunk adds a chunk's length, its kind, its contents, and the checksum of those two.
func AppendChunk(file []byte, kind string, contents []byte) []byte {
	body := slices.Concat([]byte(kind), contents)
	file = append(append(file, BigEndian(len(contents))...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(body))
}
