package plot

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/clrepl/clrepl/internal/plot/canvas"
	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// mostPixels take 512 MB to draw. They are enough for 18 by 24 cm at 1200 dpi.
const mostPixels = 1 << 27

// File draws sheets in one format.
type File struct{ extension string }

// FileFor gives the format that the path's extension names.
func FileFor(path string) (File, error) {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".png", ".svg", ".pdf":
		return File{extension}, nil
	}
	return File{}, errors.New("the name must end in .png, .svg or .pdf, which sets the format, or in .gif")
}

// Draw writes the file's contents.
func (file File) Draw(w io.Writer, s *Sheet) error {
	face, err := typeset.NewFace()
	if err != nil {
		return err
	}
	var c canvas.Canvas
	width, height := s.Size()
	switch file.extension {
	case ".svg":
		c = canvas.NewSVG(face, width, height)
	case ".pdf":
		c = canvas.NewPDF(face, width, height)
	default:
		scale := s.pixelsPerPoint()
		if width*scale*height*scale > mostPixels {
			return fmt.Errorf("%.0f by %.0f pixels are more than the limit of %d million; lower dpi or size", width*scale, height*scale, mostPixels/1_000_000)
		}
		c = canvas.NewRaster(face, width, height, scale)
	}
	s.drawOn(c, face)
	return c.Encode(w)
}
