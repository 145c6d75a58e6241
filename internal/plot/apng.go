package plot

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"math"
	"slices"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// AnimatedPNG writes a PNG that loops, one frame at a time. A reader that knows only still PNGs shows the first frame.
// Package png compresses each frame, and its data moves into the chunks that the third edition of the standard adds.
type AnimatedPNG struct {
	To     io.Writer
	FPS    float64 // from 0.1 to 65
	Frames int     // the header states how many will come

	added    int
	sequence uint32 // the number of the next fcTL or fdAT chunk
	previous *image.RGBA
}

// Add draws a frame, at one pixel to the point. All get the size of the first.
func (a *AnimatedPNG) Add(s *Sheet) error {
	var size image.Point
	if a.previous != nil {
		size = a.previous.Rect.Size()
	}
	pixels, err := drawFrame(s, size)
	if err != nil {
		return err
	}
	return a.addPixels(pixels)
}

// addPixels takes opaque frames, so that package png gives each the colour type of the first.
func (a *AnimatedPNG) addPixels(pixels *image.RGBA) error {
	isFirst, part := a.previous == nil, pixels.Rect
	if !isFirst {
		part = changedPart(a.previous, pixels)
	}
	var still bytes.Buffer
	if err := png.Encode(&still, pixels.SubImage(part)); err != nil {
		return err
	}
	header, compressed := chunkContents(still.Bytes(), "IHDR"), chunkContents(still.Bytes(), "IDAT")
	var frame []byte
	if isFirst {
		const playForever = 0
		frame = appendChunk([]byte(pngSignature), "IHDR", header)
		frame = appendChunk(frame, "acTL", bigEndian(a.Frames, playForever))
		frame = appendChunk(frame, "fcTL", a.numbered(a.frameControl(part)))
		frame = appendChunk(frame, "IDAT", compressed)
	} else {
		frame = appendChunk(frame, "fcTL", a.numbered(a.frameControl(part)))
		frame = appendChunk(frame, "fdAT", a.numbered(compressed))
	}
	a.added, a.previous = a.added+1, pixels
	_, err := a.To.Write(frame)
	return err
}

// End writes the last chunk.
func (a *AnimatedPNG) End() error {
	if a.added != a.Frames {
		return fmt.Errorf("the animation has %d frames, and its header says %d", a.added, a.Frames)
	}
	_, err := a.To.Write(appendChunk(nil, "IEND", nil))
	return err
}

// frameControl says which part a frame covers, and for how long it shows.
func (a *AnimatedPNG) frameControl(part image.Rectangle) []byte {
	const (
		delayNumerator = 1000 // the delay is a fraction of two 16-bit numbers, in seconds
		disposeNone    = 0    // the frame stays under the next
		blendSource    = 0    // it replaces what it covers
	)
	control := bigEndian(part.Dx(), part.Dy(), part.Min.X, part.Min.Y)
	control = binary.BigEndian.AppendUint16(control, delayNumerator)
	control = binary.BigEndian.AppendUint16(control, uint16(math.Round(delayNumerator*a.FPS)))
	return append(control, disposeNone, blendSource)
}

func (a *AnimatedPNG) numbered(contents []byte) []byte {
	a.sequence++
	return append(binary.BigEndian.AppendUint32(nil, a.sequence-1), contents...)
}

// changedPart bounds the pixels that differ. If none does it is one pixel, since a frame cannot be empty.
func changedPart(before, after *image.RGBA) (part image.Rectangle) {
	for y := range after.Rect.Dy() {
		left, right := 0, after.Rect.Dx()
		for left < right && before.RGBAAt(left, y) == after.RGBAAt(left, y) {
			left++
		}
		for left < right && before.RGBAAt(right-1, y) == after.RGBAAt(right-1, y) {
			right--
		}
		part = part.Union(image.Rect(left, y, right, y+1))
	}
	if part.Empty() {
		return image.Rect(0, 0, 1, 1)
	}
	return part
}

func bigEndian(numbers ...int) (encoded []byte) {
	for _, n := range numbers {
		encoded = binary.BigEndian.AppendUint32(encoded, uint32(n))
	}
	return encoded
}

// appendChunk adds a chunk's length, its kind, its contents, and the checksum of those two.
func appendChunk(file []byte, kind string, contents []byte) []byte {
	body := slices.Concat([]byte(kind), contents)
	file = append(append(file, bigEndian(len(contents))...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(body))
}

// chunkContents joins those of all the chunks of one kind, in a file that package png wrote.
func chunkContents(file []byte, kind string) (contents []byte) {
	const lengthSize, kindSize, checksumSize = 4, 4, 4
	for rest := file[len(pngSignature):]; len(rest) > 0; {
		body := rest[lengthSize:][:kindSize+binary.BigEndian.Uint32(rest)]
		if string(body[:kindSize]) == kind {
			contents = append(contents, body[kindSize:]...)
		}
		rest = rest[lengthSize+len(body)+checksumSize:]
	}
	return contents
}
