package canvas

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/plot/typeset"
	"golang.org/x/image/font/sfnt"
)

// pdfCanvas writes one page, with the font embedded so that its text can be searched.
type pdfCanvas struct {
	face          *typeset.Face
	width, height float64
	content       bytes.Buffer
	objects       []string // numbered from 1
	pictures      string   // their entries in the page's resources
	glyphs        map[sfnt.GlyphIndex]rune
	opacity       [2]uint8 // of fills and of strokes, as last set
	opacities     map[[2]uint8]bool
}

// NewPDF gives a canvas of one page.
func NewPDF(face *typeset.Face, width, height float64) Canvas {
	c := &pdfCanvas{
		face: face, width: width, height: height, glyphs: map[sfnt.GlyphIndex]rune{},
		opacity: [2]uint8{math.MaxUint8, math.MaxUint8}, opacities: map[[2]uint8]bool{},
	}
	fmt.Fprintf(&c.content, "1 0 0 -1 0 %.3f cm 1 J 1 j\n", height) // y goes down; round ends and joins
	return c
}

func (c *pdfCanvas) Lacks(line typeset.Line) bool { return c.face.Lacks(line) }

// add makes an object and gives a reference to it.
func (c *pdfCanvas) add(object string) string {
	c.objects = append(c.objects, object)
	return fmt.Sprintf("%d 0 R", len(c.objects))
}

func (c *pdfCanvas) addStream(entries string, data []byte) string {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write(data) // a Buffer cannot fail
	packer.Close()
	return c.add(fmt.Sprintf("<< %s /Filter /FlateDecode /Length %d >>\nstream\n%s\nendstream", entries, packed.Len(), &packed))
}

func pdfColour(c color.NRGBA) string {
	return fmt.Sprintf("%.3f %.3f %.3f", float64(c.R)/255, float64(c.G)/255, float64(c.B)/255)
}

// setOpacity writes nothing in a figure that is opaque, as some printers ask.
func (c *pdfCanvas) setOpacity(fills, strokes uint8) {
	if wanted := [2]uint8{fills, strokes}; wanted != c.opacity {
		c.opacity, c.opacities[wanted] = wanted, true
		fmt.Fprintf(&c.content, "/A%x gs ", wanted)
	}
}

func (c *pdfCanvas) setFill(colour color.NRGBA) {
	c.setOpacity(colour.A, c.opacity[1])
	fmt.Fprintf(&c.content, "%s rg ", pdfColour(colour))
}

func (c *pdfCanvas) setStroke(width float64, colour color.NRGBA) {
	c.setOpacity(c.opacity[0], colour.A)
	fmt.Fprintf(&c.content, "%s RG %.3f w\n", pdfColour(colour), width)
}

func (c *pdfCanvas) trace(path []Point) {
	fmt.Fprintf(&c.content, "%.2f %.2f m\n", path[0].X, path[0].Y)
	for _, p := range path[min(1, len(path)-1):] {
		fmt.Fprintf(&c.content, "%.2f %.2f l\n", p.X, p.Y)
	}
}

func (c *pdfCanvas) Fill(b Box, colour color.NRGBA) {
	c.setFill(colour)
	fmt.Fprintf(&c.content, "%.2f %.2f %.2f %.2f re f\n", b.Left, b.Top, b.Width(), b.Height())
}

func (c *pdfCanvas) Stroke(paths [][]Point, width float64, colour color.NRGBA) {
	if len(paths) == 0 {
		return
	}
	c.setStroke(width, colour)
	for _, path := range paths {
		c.trace(path)
	}
	c.content.WriteString("S\n")
}

func (c *pdfCanvas) Dots(centres []Point, size float64, colour color.NRGBA) {
	c.setStroke(size, colour)
	for _, centre := range centres {
		c.trace([]Point{centre})
		c.content.WriteString("S\n")
	}
}

// Rings draws each as four Bézier curves, which are the same text for all and so compress well.
func (c *pdfCanvas) Rings(centres []Point, size, width float64, colour color.NRGBA) {
	const handle = 0.5523 // of the radius, for a quarter of a circle
	radius := size / 2
	ring := fmt.Sprintf("%.2f 0 m", radius)
	for quarter := range 4 {
		for _, p := range []Point{{radius, handle * radius}, {handle * radius, radius}, {0, radius}} {
			p = p.Turned(90 * float64(quarter))
			ring += fmt.Sprintf(" %.2f %.2f", p.X, p.Y)
		}
		ring += " c"
	}
	c.setStroke(width, colour)
	for _, centre := range centres {
		fmt.Fprintf(&c.content, "q 1 0 0 1 %.2f %.2f cm %s s Q\n", centre.X, centre.Y, ring)
	}
}

func (c *pdfCanvas) Polygons(shapes [][]Point, with Paint) {
	operator := "b\n" // close, fill and stroke
	if with.Fill.A != 0 {
		c.setFill(with.Fill)
	} else {
		operator = "s\n"
	}
	if with.Edge.A != 0 {
		c.setStroke(with.Width, with.Edge)
	} else if with.Fill.A != 0 {
		operator = "f\n"
	} else {
		return
	}
	for _, corners := range shapes {
		c.trace(corners)
		c.content.WriteString(operator)
	}
}

func (c *pdfCanvas) Text(l Label) {
	c.setFill(l.Colour)
	c.content.WriteString("BT\n")
	for _, run := range l.placed(c.face) {
		size := run.across.Length()
		fmt.Fprintf(&c.content, "/F %.2f Tf %.4f %.4f %.4f %.4f %.2f %.2f Tm <",
			size, run.across.X/size, run.across.Y/size, run.up.X/size, run.up.Y/size, run.start.X, run.start.Y)
		for _, r := range run.text {
			index, _ := c.face.Glyph(r)
			c.glyphs[index] = r
			fmt.Fprintf(&c.content, "%04x", index)
		}
		c.content.WriteString("> Tj\n")
	}
	c.content.WriteString("ET\n")
}

func (c *pdfCanvas) Picture(b Box, m *image.NRGBA) {
	var colours, opacity []byte
	for pixel := range slices.Chunk(m.Pix, 4) {
		colours, opacity = append(colours, pixel[:3]...), append(opacity, pixel[3])
	}
	entries := fmt.Sprintf("/Subtype /Image /Width %d /Height %d /BitsPerComponent 8", m.Rect.Dx(), m.Rect.Dy())
	if !m.Opaque() {
		entries += " /SMask " + c.addStream(entries+" /ColorSpace /DeviceGray", opacity)
	}
	name := fmt.Sprintf("/P%d", len(c.objects))
	c.pictures += name + " " + c.addStream(entries+" /ColorSpace /DeviceRGB", colours) + " "
	c.setOpacity(math.MaxUint8, c.opacity[1])
	fmt.Fprintf(&c.content, "q %.2f 0 0 %.2f %.2f %.2f cm %s Do Q\n", b.Width(), -b.Height(), b.Left, b.Bottom, name)
}

// graphicsStates gives the page's entry for each opacity in use.
func (c *pdfCanvas) graphicsStates() string {
	var entries []string
	for pair := range c.opacities {
		entries = append(entries, fmt.Sprintf("/A%x << /ca %.3f /CA %.3f >> ", pair, float64(pair[0])/math.MaxUint8, float64(pair[1])/math.MaxUint8))
	}
	slices.Sort(entries)
	return strings.Join(entries, "")
}

func (c *pdfCanvas) Encode(w io.Writer) error {
	font, content := c.addFont(), c.addStream("", c.content.Bytes())
	parent := len(c.objects) + 2 // the object after the page
	page := c.add(fmt.Sprintf("<< /Type /Page /Parent %d 0 R /MediaBox [0 0 %.6g %.6g] /Contents %s "+
		"/Resources << /Font << /F %s >> /XObject << %s>> /ExtGState << %s>> >> >>",
		parent, c.width, c.height, content, font, c.pictures, c.graphicsStates()))
	pages := c.add("<< /Type /Pages /Count 1 /Kids [" + page + "] >>")
	catalog := c.add("<< /Type /Catalog /Pages " + pages + " >>")

	var file, offsets bytes.Buffer
	file.WriteString("%PDF-1.4\n%\xff\xff\xff\xff\n") // the second line marks it as binary
	for i, object := range c.objects {
		fmt.Fprintf(&offsets, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(&file, "xref\n0 %[1]d\n0000000000 65535 f \n%[2]strailer\n<< /Size %[1]d /Root %[3]s >>\nstartxref\n%[4]d\n%%%%EOF\n",
		len(c.objects)+1, &offsets, catalog, file.Len())
	_, err := file.WriteTo(w)
	return err
}
