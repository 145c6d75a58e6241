package plot

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"io"
)

type svgCanvas struct {
	width, height float64
	body          bytes.Buffer
	err           error
}

func newSVG(_ *typeface, width, height float64) canvas {
	return &svgCanvas{width: width, height: height}
}

func hexColour(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func (b box) attributes() string {
	return fmt.Sprintf(`x="%.2f" y="%.2f" width="%.2f" height="%.2f"`, b.left, b.top, b.width(), b.height())
}

func (c *svgCanvas) fill(b box, colour color.NRGBA) {
	fmt.Fprintf(&c.body, "<rect %s fill=%q/>\n", b.attributes(), hexColour(colour))
}

func (c *svgCanvas) stroke(paths [][]point, width float64, colour color.NRGBA) {
	if len(paths) == 0 {
		return
	}
	fmt.Fprintf(&c.body, `<path fill="none" stroke=%q stroke-width="%g" d="`, hexColour(colour), width)
	for _, path := range paths {
		c.body.WriteByte('M')
		for _, p := range path {
			fmt.Fprintf(&c.body, "%.2f,%.2f ", p.x, p.y)
		}
		if len(path) == 1 {
			c.body.WriteString("h0.01") // some viewers skip a line of no length
		}
	}
	c.body.WriteString("\"/>\n")
}

func (c *svgCanvas) text(l label) {
	anchor, turn := [...]string{"start", "middle", "end"}[int(2*l.anchor)], ""
	if l.upright {
		turn = fmt.Sprintf(` transform="rotate(-90 %.2f %.2f)"`, l.at.x, l.at.y)
	}
	fmt.Fprintf(&c.body, "<text x=\"%.2f\" y=\"%.2f\" font-size=\"%g\" text-anchor=%q%s>%s</text>\n",
		l.at.x, l.at.y, l.size, anchor, turn, html.EscapeString(l.text))
}

func (c *svgCanvas) picture(b box, m *image.NRGBA) {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, m); err != nil {
		c.err = err
	}
	const sharp = `preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated"`
	fmt.Fprintf(&c.body, "<image %s %s xlink:href=\"data:image/png;base64,%s\"/>\n",
		b.attributes(), sharp, base64.StdEncoding.EncodeToString(encoded.Bytes()))
}

func (c *svgCanvas) encode(w io.Writer) error {
	if c.err != nil {
		return c.err
	}
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
 width="%[1]g" height="%[2]g" viewBox="0 0 %[1]g %[2]g" fill=%[3]q
 font-family="Go, Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">
%[4]s</svg>
`, c.width, c.height, hexColour(rgb(inkColour)), &c.body)
	return err
}
