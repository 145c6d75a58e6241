package plot

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"io"
	"math"
	"slices"
)

// Film writes a GIF that loops, one frame at a time. Package gif can only write all frames at once, which would take memory for each.
type Film struct {
	To  io.Writer
	FPS float64

	frames int
	size   image.Point
}

// drawFrame draws at one pixel to the point. A size that is not zero replaces the sheet's own.
func drawFrame(s *Sheet, size image.Point) (*image.RGBA, error) {
	if size != (image.Point{}) {
		sized := *s
		sized.Width, sized.Height, s = float64(size.X), float64(size.Y), &sized
	}
	var raster *pngCanvas
	if _, err := (File{func(face *typeface, width, height float64) canvas {
		raster = newRaster(face, width, height, 1)
		return raster
	}}).drawn(s); err != nil {
		return nil, err
	}
	return raster.pixels, nil
}

// Add draws a frame. All get the size of the first.
func (f *Film) Add(s *Sheet) error {
	pixels, err := drawFrame(s, f.size)
	if err != nil {
		return err
	}
	f.size = pixels.Rect.Size()
	// Delays are in hundredths of a second, so they take turns to round up and down.
	due := func(frames int) int { return int(math.Round(100 * float64(frames) / f.FPS)) }
	var single bytes.Buffer
	if err := gif.EncodeAll(&single, &gif.GIF{
		Image: []*image.Paletted{quantized(pixels)}, Delay: []int{due(f.frames+1) - due(f.frames)},
		Config: image.Config{Width: f.size.X, Height: f.size.Y}, // with no colour model, the palette goes with the frame
	}); err != nil {
		return err
	}
	const headerSize, loopForever = 13, "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	frame := single.Bytes()[headerSize : single.Len()-1]
	f.frames++
	if f.frames == 1 {
		frame = slices.Concat(single.Bytes()[:headerSize], []byte(loopForever), frame)
	}
	_, err = f.To.Write(frame)
	return err
}

// End writes the trailer.
func (f *Film) End() error {
	_, err := f.To.Write([]byte{';'})
	return err
}

// quantized sorts colours into boxes, and takes the means of the fullest. It widens the boxes until few are left out.
func quantized(m *image.RGBA) *image.Paletted {
	const colours = 256
	type box struct{ count, r, g, b, number int }
	for bits := 6; ; bits-- {
		boxes, drop := make([]box, 1<<(3*bits)), 8-bits
		number := func(pixel []byte) int {
			return int(pixel[0])>>drop<<(2*bits) | int(pixel[1])>>drop<<bits | int(pixel[2])>>drop
		}
		for pixel := range slices.Chunk(m.Pix, 4) {
			n := number(pixel)
			b := boxes[n]
			boxes[n] = box{b.count + 1, b.r + int(pixel[0]), b.g + int(pixel[1]), b.b + int(pixel[2]), n}
		}
		used := slices.DeleteFunc(boxes, func(b box) bool { return b.count == 0 })
		if len(used) > 2*colours {
			continue
		}
		slices.SortStableFunc(used, func(a, b box) int { return b.count - a.count })
		result, index := image.NewPaletted(m.Rect, nil), make([]uint8, 1<<(3*bits))
		for i, b := range used {
			mean := func(sum int) uint8 { return uint8((sum + b.count/2) / b.count) }
			c := color.RGBA{R: mean(b.r), G: mean(b.g), B: mean(b.b), A: 255}
			if i < colours {
				result.Palette = append(result.Palette, c)
			}
			index[b.number] = uint8(result.Palette.Index(c))
		}
		for i := range result.Pix {
			result.Pix[i] = index[number(m.Pix[4*i:])]
		}
		return result
	}
}
