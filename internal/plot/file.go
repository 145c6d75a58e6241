package plot

import (
	"errors"
	"image"
	"image/color"
	"io"
	"path/filepath"
	"strings"
)

// A page is measured in points, from its top left corner.
const (
	pageWidth, pageHeight = 800, 500
	pixelsPerPoint        = 2
	densityCell           = 2 // the side of the square that stands for a lone point
)

// box is a rectangle on the page.
type box struct{ left, top, right, bottom float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }

// label is a line of text, with its baseline through at.
type label struct {
	text    string
	at      point
	size    float64
	anchor  float64 // the fraction of the text that comes before at: 0, 0.5 or 1
	upright bool    // it reads from the bottom up
}

// canvas is what a file format must be able to draw.
type canvas interface {
	fill(b box, c color.NRGBA)
	// stroke draws lines with round ends, so a path of one point is a dot.
	stroke(paths [][]point, width float64, c color.NRGBA)
	text(l label)
	// picture stretches m over b with sharp edges between its pixels.
	picture(b box, m *image.NRGBA)
	encode(w io.Writer) error
}

// File draws figures in one format.
type File struct {
	newCanvas func(*typeface) canvas
}

// FileFor gives the format that the path's extension names.
func FileFor(path string) (File, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		return File{newPNG}, nil
	case ".svg":
		return File{newSVG}, nil
	case ".pdf":
		return File{newPDF}, nil
	}
	return File{}, errors.New("the name must end in .png, .svg or .pdf, which sets the format")
}

// Resolution is the same for every format, so that they show the same picture.
func (File) Resolution() Resolution {
	pixels := Size{pageWidth * pixelsPerPoint, pageHeight * pixelsPerPoint}
	return Resolution{Line: pageWidth, Density: Size{pageWidth / densityCell, pageHeight / densityCell}, Image: pixels}
}

// Draw writes the file's contents.
func (file File) Draw(w io.Writer, f *Figure) error {
	face, err := newTypeface()
	if err != nil {
		return err
	}
	p := page{canvas: file.newCanvas(face), face: face, figure: f}
	p.draw()
	return p.encode(w)
}
