package formats

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	"image/png"
	"io"
	"math"
	"slices"

	"golang.org/x/image/bmp"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// readPicture gives a matrix for grey, and else 3 channels, or 4 where there is transparency.
func readPicture(s source) (*data.Contents, error) {
	damaged := func(err error) error {
		return cmp.Or(s.ctx.Err(), fmt.Errorf("the picture is damaged, truncated or not PNG, JPEG or BMP: %w", err))
	}
	config, kind, err := image.DecodeConfig(s.from(0))
	if errors.Is(err, bmp.ErrUnsupported) {
		return nil, errors.New("this BMP is compressed, or has 16 bits or an unusual header, which load does not read; convert it to PNG, as with magick x.bmp x.png")
	}
	if err != nil {
		return nil, damaged(err)
	}
	channels, pixels := channelsOf(config.ColorModel), float64(config.Width)*float64(config.Height)
	if err := s.Limit.Check(pixels * float64(channels*ir.F32.Size())); err != nil {
		return nil, fmt.Errorf("the picture claims %d by %d pixels: %w", config.Width, config.Height, err)
	}
	// The decoders allocate first. No format can fit more pixels than this in a byte.
	if pixels > 8*maxDeflateRatio*float64(s.size) {
		return nil, damaged(fmt.Errorf("it claims %d by %d pixels in %d bytes", config.Width, config.Height, s.size))
	}
	picture, _, err := image.Decode(s.from(0))
	if err != nil {
		return nil, damaged(err)
	}
	channels = channelsOf(picture.ColorModel()) // a PNG may name a transparent colour after its header
	if kind == "bmp" {
		channels = bmpChannels(s, picture.ColorModel())
	}
	picture = upright(picture, io.NewSectionReader(s.file, 0, s.size), kind)
	shape := []int{picture.Bounds().Dy(), picture.Bounds().Dx(), channels}
	levels := &pixelReader{picture: picture, channels: channels}
	return &data.Contents{Column: data.Column{Array: data.Array{Type: ir.F64, Shape: shape[:min(channels+1, 3)], Data: levels}, AnyPrecision: true}}, nil
}

func channelsOf(model color.Model) int {
	if palette, ok := model.(color.Palette); ok {
		if slices.ContainsFunc(palette, func(c color.Color) bool { return straight(c).A < math.MaxUint16 }) {
			return 4
		}
		return 3
	}
	switch model {
	case color.GrayModel, color.Gray16Model:
		return 1
	case color.NRGBAModel, color.NRGBA64Model:
		return 4
	}
	return 3
}

// bmpChannels knows that BMP stores grey as a palette, and that a fourth byte is padding unless the header has a mask for opacity.
func bmpChannels(s source, model color.Model) int {
	isColoured := func(c color.Color) bool { level := straight(c); return level.R != level.G || level.G != level.B }
	if palette, ok := model.(color.Palette); ok && !slices.ContainsFunc(palette, isColoured) {
		return 1
	}
	var header struct {
		_           [14]byte
		Length      uint32
		_           [48]byte
		OpacityMask uint32
	}
	const shortHeader = 40
	err := binary.Read(s.from(0), binary.LittleEndian, &header)
	if err == nil && model == color.NRGBAModel && header.Length > shortHeader && header.OpacityMask != 0 {
		return 4
	}
	return 3
}

// straight gives a colour that is not multiplied by its opacity, without the rounding that a way through RGBA has.
func straight(c color.Color) color.NRGBA64 {
	const widen = 0x101
	switch c := c.(type) {
	case color.NRGBA:
		return color.NRGBA64{R: uint16(c.R) * widen, G: uint16(c.G) * widen, B: uint16(c.B) * widen, A: uint16(c.A) * widen}
	case color.YCbCr:
		r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
		return straight(color.NRGBA{R: r, G: g, B: b, A: math.MaxUint8})
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// pixelReader gives a picture's levels from 0 to 1, a row at a time.
type pixelReader struct {
	picture  image.Image
	channels int
	y        int
	row      []float64
	unread   []byte
}

func (r *pixelReader) Read(p []byte) (int, error) {
	bounds := r.picture.Bounds()
	if len(r.unread) == 0 {
		if r.y == bounds.Dy() {
			return 0, io.EOF
		}
		r.row = r.row[:0]
		for x := range bounds.Dx() {
			c := straight(r.picture.At(x, r.y))
			for _, level := range []uint16{c.R, c.G, c.B, c.A}[:r.channels] {
				r.row = append(r.row, float64(level)/math.MaxUint16)
			}
		}
		r.y, r.unread = r.y+1, ir.Bytes(r.row)
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// pictureChannels checks the shape of an array that is to be saved as a picture.
func pictureChannels(shape []int) (int, error) {
	channels := 1
	if len(shape) == 3 {
		channels = shape[2]
	}
	if len(shape) < 2 || len(shape) > 3 || !slices.Contains([]int{1, 3, 4}, channels) || data.Count(shape) == 0 {
		return 0, fmt.Errorf("a picture is a matrix, or rows by columns by 3 or 4 channels, found shape %v; plot and image draw other data", shape)
	}
	return channels, nil
}

func pngWriter(outputs []data.Output, note func(string)) (func(io.Writer) error, error) {
	levels, settings, err := withSettings(outputs, map[string]float64{"bits": 8})
	if err != nil {
		return nil, err
	}
	if settings["bits"] != 8 && settings["bits"] != 16 {
		return nil, errors.New("bits must be 8 or 16")
	}
	channels, err := pictureChannels(levels.Shape)
	if err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		size, bounds := int(settings["bits"])/8, image.Rect(0, 0, levels.Shape[1], levels.Shape[0])
		var pixels []byte
		err := eachLevel(levels, 0, 1, note, func(x float64) {
			if size == 1 {
				pixels = append(pixels, byte(math.Round(x*math.MaxUint8)))
			} else {
				pixels = binary.BigEndian.AppendUint16(pixels, uint16(math.Round(x*math.MaxUint16)))
			}
			if channels == 3 && len(pixels)%(4*size) == 3*size {
				pixels = append(pixels, "\xff\xff"[:size]...)
			}
		})
		if err != nil {
			return err
		}
		switch stride := len(pixels) / bounds.Dy(); {
		case channels == 1 && size == 1:
			return png.Encode(w, &image.Gray{Pix: pixels, Stride: stride, Rect: bounds})
		case channels == 1:
			return png.Encode(w, &image.Gray16{Pix: pixels, Stride: stride, Rect: bounds})
		case size == 1:
			return png.Encode(w, withChannels{&image.NRGBA{Pix: pixels, Stride: stride, Rect: bounds}, channels})
		default:
			return png.Encode(w, withChannels{&image.NRGBA64{Pix: pixels, Stride: stride, Rect: bounds}, channels})
		}
	}, nil
}

// withChannels keeps a fourth channel that is all 1, which the encoder would leave out.
type withChannels struct {
	image.Image
	channels int
}

func (w withChannels) Opaque() bool { return w.channels == 3 }
