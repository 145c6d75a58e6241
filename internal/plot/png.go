package plot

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

// pngCanvas is a canvas of pixels, which it encodes as a PNG.
type pngCanvas struct {
	face    *typeset.Face
	pixels  *image.RGBA
	scale   float64 // pixels to a point
	outline vector.Rasterizer
}

// newRaster starts transparent.
func newRaster(face *typeset.Face, width, height, scale float64) *pngCanvas {
	c := &pngCanvas{face: face, scale: scale}
	c.pixels = image.NewRGBA(c.inPixels(box{0, 0, width, height}))
	return c
}

// Lacks reports whether the font does.
func (c *pngCanvas) Lacks(line typeset.Line) bool { return c.face.Lacks(line) }

// inPixels rounds a box to whole ones.
func (c *pngCanvas) inPixels(b box) image.Rectangle {
	round := func(x float64) int { return int(math.Round(x * c.scale)) }
	return image.Rect(round(b.left), round(b.top), round(b.right), round(b.bottom))
}

// fill keeps to whole pixels, so its edges are sharp.
func (c *pngCanvas) fill(b box, colour color.NRGBA) {
	draw.Draw(c.pixels, c.inPixels(b), image.NewUniform(colour), image.Point{}, draw.Over)
}

// around gives the pixels of the canvas that are within a distance of some points.
func (c *pngCanvas) around(points []point, distance float64) image.Rectangle {
	if len(points) == 0 {
		return image.Rectangle{}
	}
	return c.inPixels(boxAround(points).grown(distance)).Inset(-1).Intersect(c.pixels.Rect)
}

// dots are strokes of no length.
func (c *pngCanvas) dots(centres []point, size float64, colour color.NRGBA) {
	for _, centre := range centres {
		c.stroke([][]point{{centre}}, size, colour)
	}
}

// polygons smooths their edges.
func (c *pngCanvas) polygons(shapes [][]point, with paint) {
	for _, corners := range shapes {
		c.shade(c.around(corners, 0), with.fill, func(pixel func(point) (x, y float32)) {
			c.outline.MoveTo(pixel(corners[0]))
			for _, corner := range corners[1:] {
				c.outline.LineTo(pixel(corner))
			}
			c.outline.ClosePath()
		})
		if with.edge.A != 0 {
			c.stroke([][]point{closed(corners)}, with.width, with.edge)
		}
	}
}

// shade fills what trace draws on c.outline, within an area.
func (c *pngCanvas) shade(area image.Rectangle, colour color.NRGBA, trace func(pixel func(point) (x, y float32))) {
	if area.Empty() || colour.A == 0 {
		return
	}
	c.outline.Reset(area.Dx(), area.Dy())
	trace(func(p point) (x, y float32) {
		return float32(p.x*c.scale - float64(area.Min.X)), float32(p.y*c.scale - float64(area.Min.Y))
	})
	c.outline.Draw(c.pixels, area, image.NewUniform(colour), image.Point{})
}

// stroke covers each pixel by its distance from the nearest segment. Filling outlines would add up
// the thousands of segments that overlap in a noisy line, and their rounding errors with them.
func (c *pngCanvas) stroke(paths [][]point, width float64, colour color.NRGBA) {
	area := c.around(slices.Concat(paths...), width)
	if area.Empty() {
		return
	}
	mask := image.NewAlpha(area)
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

// text fills the outlines of the glyphs, without hinting.
func (c *pngCanvas) text(l label) {
	for _, run := range l.placed(c.face) {
		c.shade(c.around([]point{run.start, run.end}, 2*l.size), l.colour, func(pixel func(point) (x, y float32)) {
			origin := run.start
			place := func(p fixed.Point26_6) (x, y float32) {
				return pixel(origin.plus(run.across, float64(p.X)/64/typeset.Em).plus(run.up, -float64(p.Y)/64/typeset.Em))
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
				origin = origin.plus(run.across, advance/typeset.Em)
			}
		})
	}
}

// picture gives each pixel the mean colour of those of m that it covers, gaps aside.
func (c *pngCanvas) picture(b box, m *image.NRGBA) {
	area := c.inPixels(b)
	row := image.NewNRGBA(image.Rect(0, 0, area.Dx(), 1))
	for y := range area.Dy() {
		top, bottom := covered(y, area.Dy(), m.Rect.Dy())
		for x := range area.Dx() {
			left, right := covered(x, area.Dx(), m.Rect.Dx())
			row.SetNRGBA(x, 0, meanColour(m, image.Rect(left, top, right, bottom)))
		}
		draw.Draw(c.pixels, row.Rect.Add(area.Min).Add(image.Pt(0, y)), row, image.Point{}, draw.Over)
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

// encode adds the chunk that gives the pixels to a metre, which package png does not write.
func (c *pngCanvas) encode(w io.Writer) error {
	const headerEnd, inMetres, metresPerInch = 33, 1, 0.0254
	var file bytes.Buffer
	if err := png.Encode(&file, c.pixels); err != nil {
		return err
	}
	perMetre := int(math.Round(c.scale * PointsPerInch / metresPerInch))
	start := appendChunk(slices.Clone(file.Next(headerEnd)), "pHYs", append(bigEndian(perMetre, perMetre), inMetres))
	_, err := io.Copy(w, io.MultiReader(bytes.NewReader(start), &file))
	return err
}

// bigEndian writes each number in four bytes, as a PNG has them.
func bigEndian(numbers ...int) (encoded []byte) {
	for _, n := range numbers {
		encoded = binary.BigEndian.AppendUint32(encoded, uint32(n))
	}
	return encoded
}

// appendChunk adds a chunk's length, its kind, its contents, and the checksum of those two.
func appendChunk(file []byte, kind string, contents []byte) []byte {
	body := slices.Concat([]byte(kind), contents)
	file = append(append(file, bigEndian(len(contents))...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(body))
}
