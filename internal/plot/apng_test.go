package plot

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"testing"
)

func TestAnAnimatedPNGStoresWhatChanges(t *testing.T) {
	var file bytes.Buffer
	film := AnimatedPNG{To: &file, FPS: 12.5, Frames: 3}
	for _, inked := range []image.Rectangle{{}, image.Rect(2, 1, 5, 3), image.Rect(2, 1, 5, 3)} {
		if film.End() == nil {
			t.Error("it ended before its last frame")
		}
		pixels := image.NewRGBA(image.Rect(0, 0, 8, 4))
		draw.Draw(pixels, pixels.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(pixels, inked, image.Black, image.Point{}, draw.Src)
		if err := film.addPixels(pixels); err != nil {
			t.Fatal(err)
		}
	}
	if err := film.End(); err != nil {
		t.Fatal(err)
	}
	const timing = "\x03\xe8\x30\xd4\x00\x00" // 1000/12500 s, and the frame stays
	want := string(bigEndian(0, 8, 4, 0, 0)) + timing + string(bigEndian(1, 3, 2, 2, 1)) + timing + string(bigEndian(3, 1, 1, 0, 0)) + timing
	if got := chunkContents(file.Bytes(), "fcTL"); string(got) != want {
		t.Errorf("the frames' controls are %x", got)
	}
	if got := chunkContents(file.Bytes(), "acTL"); !bytes.Equal(got, bigEndian(3, 0)) {
		t.Errorf("the animation's control is %x", got)
	}
	still, err := png.Decode(&file) // which checks each checksum
	if err != nil || color.GrayModel.Convert(still.At(2, 1)) != (color.Gray{Y: 255}) {
		t.Errorf("a reader of still PNGs does not get the first frame: %v", err)
	}
}
