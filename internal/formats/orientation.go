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
	if code < 2 || code > 8 {
		return picture
	}
	return turned{Image: picture, transposed: code >= 5, fromRight: code == 2 || code == 3 || code >= 7, fromBottom: code == 3 || code == 4 || code == 6 || code == 7}
}

// turned is a stored picture, read from one of its corners by rows or, if transposed, by columns.
type turned struct {
	image.Image
	transposed, fromRight, fromBottom bool
}

func (t turned) Bounds() image.Rectangle {
	stored := t.Image.Bounds()
	if t.transposed {
		return image.Rect(0, 0, stored.Dy(), stored.Dx())
	}
	return stored
}

func (t turned) At(x, y int) color.Color {
	stored := t.Image.Bounds()
	if t.transposed {
		x, y = y, x
	}
	if t.fromRight {
		x = stored.Dx() - 1 - x
	}
	if t.fromBottom {
		y = stored.Dy() - 1 - y
	}
	return t.Image.At(x, y)
}
