package canvas

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"github.com/clrepl/clrepl/internal/plot/typeset"
)

type svgCanvas struct {
	face          *typeset.Face
	width, height float64
	body          bytes.Buffer
	err           error
}

// NewSVG gives a canvas whose text stays text.
func NewSVG(face *typeset.Face, width, height float64) Canvas {
	return &svgCanvas{face: face, width: width, height: height}
}

func (c *svgCanvas) Lacks(typeset.Line) bool { return false }

// svgPaint gives the attributes for the colour of a "fill" or a "stroke".
func svgPaint(part string, c color.NRGBA) string {
	switch c.A {
	case 0:
		return part + `="none"`
	case math.MaxUint8:
		return fmt.Sprintf("%s=%q", part, hexColour(c))
	}
	return fmt.Sprintf(`%[1]s=%[2]q %[1]s-opacity="%.3[3]g"`, part, hexColour(c), float64(c.A)/math.MaxUint8)
}

func hexColour(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func (b Box) attributes() string {
	return fmt.Sprintf(`x="%.2f" y="%.2f" width="%.2f" height="%.2f"`, b.Left, b.Top, b.Width(), b.Height())
}

func (c *svgCanvas) Fill(b Box, colour color.NRGBA) {
	fmt.Fprintf(&c.body, "<rect %s %s/>\n", b.attributes(), svgPaint("fill", colour))
}

func (c *svgCanvas) Stroke(paths [][]Point, width float64, colour color.NRGBA) {
	if len(paths) == 0 {
		return
	}
	fmt.Fprintf(&c.body, `<path fill="none" %s stroke-width="%.3g" d="`, svgPaint("stroke", colour), width)
	for _, path := range paths {
		c.trace(path)
	}
	c.body.WriteString("\"/>\n")
}

func (c *svgCanvas) trace(path []Point) {
	c.body.WriteByte('M')
	for _, p := range path {
		fmt.Fprintf(&c.body, "%.2f,%.2f ", p.X, p.Y)
	}
	if len(path) == 1 {
		c.body.WriteString("h0.01") // some viewers skip a line of no length
	}
}

func (c *svgCanvas) Dots(centres []Point, size float64, colour color.NRGBA) {
	c.circles(centres, size, svgPaint("fill", colour))
}

func (c *svgCanvas) Rings(centres []Point, size, width float64, colour color.NRGBA) {
	c.circles(centres, size, fmt.Sprintf(`fill="none" %s stroke-width="%.3g"`, svgPaint("stroke", colour), width))
}

func (c *svgCanvas) circles(centres []Point, size float64, attributes string) {
	fmt.Fprintf(&c.body, "<g %s>", attributes)
	for _, p := range centres {
		fmt.Fprintf(&c.body, `<circle cx="%.2f" cy="%.2f" r="%.3g"/>`, p.X, p.Y, size/2)
	}
	c.body.WriteString("</g>\n")
}

func (c *svgCanvas) Polygons(shapes [][]Point, with Paint) {
	attributes := svgPaint("fill", with.Fill)
	if with.Edge.A != 0 {
		attributes += fmt.Sprintf(` %s stroke-width="%.3g"`, svgPaint("stroke", with.Edge), with.Width)
	}
	if len(shapes) != 1 {
		fmt.Fprintf(&c.body, "<g %s>\n", attributes)
		defer c.body.WriteString("</g>\n")
		attributes = ""
	}
	for _, corners := range shapes {
		fmt.Fprintf(&c.body, `<path %s d="`, attributes)
		c.trace(corners)
		c.body.WriteString("z\"/>\n")
	}
}

// Text lets each run follow the one before, so that they stay together in a viewer that has another font.
func (c *svgCanvas) Text(l Label) {
	spans, width := c.face.Place(l.Line)
	runs := l.Line.Runs
	isPlain := len(runs) == 1 && runs[0] == typeset.Run{Text: runs[0].Text, Size: 1}
	if !isPlain { // not every viewer can anchor text that has several parts
		l.At = l.At.Plus(Point{1, 0}.Turned(-l.Angle), -l.Anchor*width*l.Size)
	}
	c.body.WriteString("<text")
	if l.Angle != 0 {
		fmt.Fprintf(&c.body, ` transform="rotate(%.4g %.2f %.2f)"`, -l.Angle, l.At.X, l.At.Y)
	}
	c.body.WriteString(" " + svgPaint("fill", l.Colour))
	if isPlain {
		anchor := [...]string{"start", "middle", "end"}[int(2*l.Anchor)]
		fmt.Fprintf(&c.body, " x=\"%.2f\" y=\"%.2f\" font-size=\"%.3g\" text-anchor=%q>%s</text>\n", l.At.X, l.At.Y, l.Size, anchor, html.EscapeString(runs[0].Text))
		return
	}
	fmt.Fprintf(&c.body, ` x="%.2f" y="%.2f">`, l.At.X, l.At.Y)
	var pen, rise float64
	for i, run := range l.Line.Runs {
		fmt.Fprintf(&c.body, `<tspan font-size="%.3g" dx="%.2f" dy="%.2f"`, run.Size*l.Size, (spans[i].Start-pen)*l.Size, (rise-run.Rise)*l.Size)
		if run.Italic {
			c.body.WriteString(` font-style="oblique"`)
		}
		fmt.Fprintf(&c.body, ">%s</tspan>", html.EscapeString(run.Text))
		pen, rise = spans[i].End, run.Rise
	}
	c.body.WriteString("</text>\n")
}

func (c *svgCanvas) Picture(b Box, m *image.NRGBA) {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, m); err != nil {
		c.err = err
	}
	const sharp = `preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated"`
	fmt.Fprintf(&c.body, "<image %s %s xlink:href=\"data:image/png;base64,%s\"/>\n",
		b.attributes(), sharp, base64.StdEncoding.EncodeToString(encoded.Bytes()))
}

func (c *svgCanvas) Encode(w io.Writer) error {
	if c.err != nil {
		return c.err
	}
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
 width="%.6[1]gpt" height="%.6[2]gpt" viewBox="0 0 %.6[1]g %.6[2]g" xml:space="preserve"
 font-family="DejaVu Sans, Verdana, Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">
%[3]s</svg>
`, c.width, c.height, &c.body)
	return err
}
