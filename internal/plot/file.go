package plot

import (
	"errors"
	"image"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"strings"
)

// A page is measured in points, from its top left corner.
const (
	pageWidth, pageHeight   = 800, 500
	panelWidth, panelHeight = 500, 370
	pixelsPerPoint          = 2
	densityCell             = 2 // the side of the square that stands for a lone point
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

// File draws sheets in one format.
type File struct {
	newCanvas func(face *typeface, width, height float64) canvas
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
	return File{}, errors.New("the name must end in .png, .svg or .pdf, which sets the format, or in .gif")
}

// Size gives the sheet's, in whole points.
func (s *Sheet) Size() (width, height float64) {
	switch {
	case s.Width > 0:
		return math.Round(s.Width), math.Round(s.Height)
	case len(s.Figures) == 1:
		return pageWidth, pageHeight
	}
	return max(panelWidth*float64(s.Columns), pageWidth), panelHeight*float64(s.rows()) + room(s.Title, titleSize)
}

// Resolution is that of each figure in a file. It is the same for every format, so that they show the same picture.
func (s *Sheet) Resolution() Resolution {
	width, height := s.Size()
	across, down := max(int(width)/s.Columns, densityCell), max(int(height)/s.rows(), densityCell)
	return Resolution{Line: across, Density: Size{across / densityCell, down / densityCell}, Image: Size{across * pixelsPerPoint, down * pixelsPerPoint}}
}

// Draw writes the file's contents.
func (file File) Draw(w io.Writer, s *Sheet) error {
	c, err := file.drawn(s)
	if err != nil {
		return err
	}
	return c.encode(w)
}

func (file File) drawn(s *Sheet) (canvas, error) {
	face, err := newTypeface()
	if err != nil {
		return nil, err
	}
	width, height := s.Size()
	blank := page{canvas: file.newCanvas(face, width, height), face: face}
	blank.fill(box{0, 0, width, height}, rgb(paperColour))
	blank.write(label{text: s.Title, at: point{width / 2, pageMargin + titleSize}, size: titleSize + 2, anchor: 0.5}, width-2*pageMargin)
	top := room(s.Title, titleSize)
	across, down := width/float64(s.Columns), (height-top)/float64(s.rows())
	for i, f := range s.Figures {
		p, left, above := blank, float64(i%s.Columns)*across, top+float64(i/s.Columns)*down
		p.view, p.area = f.view(dataMargin), box{left, above, left + across, above + down}
		p.draw()
	}
	return blank.canvas, nil
}
