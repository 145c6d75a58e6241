package tiff

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"golang.org/x/image/tiff/lzw"
)

// The compressions that are read. Deflate has two codes.
const uncompressed, lzwCoded, deflated, oldDeflated, packBits = 1, 5, 8, 32946, 32773

const noPredictor, horizontalPredictor, floatPredictor = 1, 2, 3

func (p Page) checkCoding() error {
	names := map[int]string{2: "CCITT", 3: "CCITT", 4: "CCITT", 6: "JPEG", 7: "JPEG", 33003: "JPEG 2000", 33005: "JPEG 2000", 34712: "JPEG 2000",
		34887: "LERC", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP", 50002: "JPEG XL"}
	switch {
	case p.greatestRatio() == 0:
		return unread("is compressed with %s", cmp.Or(names[p.compression], fmt.Sprint("method ", p.compression)))
	case p.predictor > floatPredictor, p.predictor > noPredictor && p.Bits%8 != 0:
		return unread("has predictor %d for samples of %d bits", p.predictor, p.Bits)
	}
	return nil
}

// greatestRatio is the most bytes that one compressed byte can give. It is 0 for a compression that is not read.
func (p Page) greatestRatio() float64 {
	switch p.compression {
	case uncompressed:
		return 1
	case packBits:
		return 128 / 2
	case deflated, oldDeflated:
		return 258 * 8 / 2 // the longest match, in two bits
	case lzwCoded:
		return 4096
	}
	return 0
}

// Decode gives the samples, little-endian and each in whole bytes, pixel by pixel and row by row.
func (p Page) Decode() ([]byte, error) {
	samples := make([]byte, p.Height*p.Width*p.Samples*p.SampleSize())
	across, down := p.segmentGrid()
	for i := range across * down * p.planes {
		if err := p.decodeSegment(samples, i); err != nil {
			return nil, cmp.Or(p.file.ctx.Err(), damaged("strip or tile %d of a page cannot be unpacked: %w", i, err))
		}
	}
	return samples, nil
}

func (p Page) decodeSegment(samples []byte, i int) error {
	stream, err := p.unpacked(i)
	if err != nil {
		return err
	}
	part, row := p.segment(i), make([]byte, p.rowBytes())
	size, pixelSize := p.SampleSize(), p.Samples*p.SampleSize()
	for y := part.top; y < part.top+part.rows; y++ {
		if _, err := io.ReadFull(stream, row); err != nil || p.file.ctx.Err() != nil {
			return cmp.Or(err, p.file.ctx.Err())
		}
		from, to := p.rowSamples(row), samples[(y*p.Width+part.left)*pixelSize:][:part.columns*pixelSize]
		if p.planes == 1 {
			copy(to, from)
			continue
		}
		for x := range part.columns {
			copy(to[x*pixelSize+part.plane*size:][:size], from[x*size:])
		}
	}
	if p.compression == deflated || p.compression == oldDeflated { // the checksum is at the end
		_, err = io.Copy(io.Discard, stream)
	}
	return err
}

func (p Page) unpacked(i int) (io.Reader, error) {
	var stored io.Reader = io.NewSectionReader(p.file.bytes, int64(p.offsets[i]), int64(p.byteCounts[i]))
	if p.hasReversedBits {
		stored = reversedBits{stored}
	}
	const mostBuffered = 64 << 10
	buffered := bufio.NewReaderSize(stored, int(min(p.byteCounts[i], mostBuffered)))
	switch p.compression {
	case lzwCoded:
		return lzw.NewReader(buffered, lzw.MSB, 8), nil
	case deflated, oldDeflated:
		return zlib.NewReader(buffered)
	case packBits:
		return &packBitsReader{packed: buffered}, nil
	}
	return buffered, nil
}

// rowSamples undoes the packing, the byte order and the predictor of a row, which it may overwrite.
func (p Page) rowSamples(row []byte) []byte {
	size, inPixel := p.SampleSize(), p.Samples/p.planes
	switch {
	case p.Bits%8 != 0:
		return widened(row, p.Bits, size)
	case p.predictor == floatPredictor:
		addUp(row, 1, inPixel)
		return interleaved(row, size)
	case p.file.order == binary.BigEndian:
		for sample := range slices.Chunk(row, size) {
			slices.Reverse(sample)
		}
	}
	if p.predictor == horizontalPredictor {
		addUp(row, size, inPixel)
	}
	return row
}

// addUp turns differences from the pixel on the left back into little-endian numbers of a size.
func addUp(row []byte, size, inPixel int) {
	for start := size * inPixel; start < len(row); start += size {
		sum := 0
		for i := start; i < start+size; i++ {
			sum = sum>>8 + int(row[i]) + int(row[i-size*inPixel])
			row[i] = byte(sum)
		}
	}
}

// interleaved joins the bytes of floats, of which a row has first all the highest and last all the lowest.
func interleaved(row []byte, size int) []byte {
	floats, count := make([]byte, len(row)), len(row)/size
	for i, b := range row {
		floats[i%count*size+size-1-i/count] = b
	}
	return floats
}

// widened gives each sample whole bytes. They are packed from the highest bit down.
func widened(row []byte, sampleBits, size int) (samples []byte) {
	waiting, waitingBits := uint(0), 0
	for _, b := range row {
		waiting, waitingBits = waiting<<8|uint(b), waitingBits+8
		for ; waitingBits >= sampleBits; waitingBits -= sampleBits {
			sample := waiting >> (waitingBits - sampleBits) & (1<<sampleBits - 1)
			samples = append(samples, []byte{byte(sample), byte(sample >> 8)}[:size]...)
		}
	}
	return samples
}

type reversedBits struct{ io.Reader }

func (r reversedBits) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		p[i] = bits.Reverse8(b)
	}
	return n, err
}

// packBitsReader unpacks runs. Each starts with a signed byte n: n + 1 bytes follow, or one that stands 1 - n times.
type packBitsReader struct {
	packed *bufio.Reader
	run    []byte
}

func (r *packBitsReader) Read(p []byte) (int, error) {
	const noRun = -128
	for len(r.run) == 0 {
		header, err := r.packed.ReadByte()
		switch n := int(int8(header)); {
		case err != nil, n == noRun:
		case n >= 0:
			r.run = make([]byte, n+1)
			_, err = io.ReadFull(r.packed, r.run)
		default:
			var repeated byte
			repeated, err = r.packed.ReadByte()
			r.run = bytes.Repeat([]byte{repeated}, 1-n)
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, r.run)
	r.run = r.run[n:]
	return n, nil
}
