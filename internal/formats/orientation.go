package formats

import (
	"image"
	"image/color"
	"io"

	"github.com/bep/imagemeta"
)

// upright turns a picture as its EXIF orientation says, since a camera stores the rows as its sensor lay.
func upright(picture image.Image, file io.ReadSeeker, kind string) image.Image {
	format, hasEXIF := map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG}[kind]
	if !hasEXIF {
		return picture
	}
	var code uint16
	// A viewer shows a picture with faulty EXIF data as it is stored, and so does load.
	_, _ = imagemeta.Decode(imagemeta.Options{R: file, ImageFormat: format, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			code, _ = tag.Value.(uint16)
			return imagemeta.ErrStopWalking
		},
	})
	if t := turnOf(int(code)); t != (turn{}) {
		return turned{picture, t}
	}
	return picture
}

// turn is how to read a stored picture: from one of its corners, by rows or, if transposed, by columns.
type turn struct{ transposed, fromRight, fromBottom bool }

// turnOf reads the orientation of EXIF and TIFF. A code that is none leaves the picture as it is.
func turnOf(code int) turn {
	if code > 8 {
		return turn{}
	}
	return turn{transposed: code >= 5, fromRight: code == 2 || code == 3 || code >= 7, fromBottom: code == 3 || code == 4 || code == 6 || code == 7}
}

// size gives the upright sides, for the stored ones.
func (t turn) size(width, height int) (int, int) {
	if t.transposed {
		return height, width
	}
	return width, height
}

// stored finds an upright pixel in a picture of that stored size.
func (t turn) stored(x, y, width, height int) (int, int) {
	x, y = t.size(x, y)
	if t.fromRight {
		x = width - 1 - x
	}
	if t.fromBottom {
		y = height - 1 - y
	}
	return x, y
}

// pixels turns rows of pixels of any size.
func (t turn) pixels(stored []byte, width, height int) []byte {
	if t == (turn{}) {
		return stored
	}
	upright, size := make([]byte, 0, len(stored)), len(stored)/(width*height)
	across, down := t.size(width, height)
	for i := range across * down {
		x, y := t.stored(i%across, i/across, width, height)
		upright = append(upright, stored[(y*width+x)*size:][:size]...)
	}
	return upright
}

type turned struct {
	image.Image
	turn
}

func (t turned) Bounds() image.Rectangle {
	width, height := t.size(t.Image.Bounds().Dx(), t.Image.Bounds().Dy())
	return image.Rect(0, 0, width, height)
}

func (t turned) At(x, y int) color.Color {
	return t.Image.At(t.stored(x, y, t.Image.Bounds().Dx(), t.Image.Bounds().Dy()))
}
