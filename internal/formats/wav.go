package formats

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// The codes for how a WAV file holds its samples.
const wavPCM, wavFloat, wavExtensible = 1, 3, 0xfffe

// wavFormat is the chunk "fmt ".
type wavFormat struct {
	Encoding, Channels   uint16
	Rate, BytesPerSecond uint32
	FrameBytes, Bits     uint16
}

// unknownLength stands in the header of an RF64 file, which gives the length in a chunk "ds64".
const unknownLength = math.MaxUint32

// isStandIn knows the lengths that a recorder writes if it cannot go back to its header, as on a pipe: none, or about the most that fits 31 or 32 bits.
func isStandIn(length int64) bool {
	const near = 1 << 20
	return length <= 0 || slices.ContainsFunc([]int64{math.MaxInt32, math.MaxUint32}, func(most int64) bool { return most-near <= length && length <= most+1 })
}

func readWAV(s source) (*data.Contents, error) {
	var start [12]byte
	if _, err := s.file.ReadAt(start[:], 0); err != nil || string(start[8:]) != "WAVE" {
		return nil, errors.New("not a WAV file, or a truncated one")
	}
	var order binary.ByteOrder = binary.LittleEndian
	if string(start[:4]) == "RIFX" {
		order = binary.BigEndian
	}
	var format wavFormat
	longLength := int64(-1)
	for at := int64(len(start)); ; {
		var chunk struct {
			Name   [4]byte
			Length uint32
		}
		err := binary.Read(s.from(at), order, &chunk)
		at += int64(binary.Size(chunk))
		length := int64(chunk.Length)
		switch string(chunk.Name[:]) {
		case "fmt ":
			const subformatAt = 24
			err = binary.Read(s.from(at), order, &format)
			if err == nil && format.Encoding == wavExtensible {
				var subformat uint32
				err = binary.Read(s.from(at+subformatAt), order, &subformat)
				format.Encoding = uint16(subformat)
			}
		case "ds64":
			err = binary.Read(s.from(at+8), order, &longLength)
		case "data":
			if length == unknownLength && longLength >= 0 {
				length = longLength
			}
			isFinished := int64(order.Uint32(start[4:]))+8 == s.size && length <= s.size-at
			if isStandIn(length) && !isFinished {
				length = s.size - at
				length -= length % int64(max(format.FrameBytes, 1)) // the recorder may have been stopped within a frame
			}
			return format.contents(s, at, length, order == binary.BigEndian)
		}
		if err != nil {
			return nil, cmp.Or(s.ctx.Err(), errors.New("the WAV file is truncated: it ends before its samples"))
		}
		at += int64(chunk.Length) + int64(chunk.Length%2)
	}
}

func (f wavFormat) contents(s source, at, length int64, bigEndian bool) (*data.Contents, error) {
	element := storedType{kind: 'i', size: int(f.FrameBytes / max(f.Channels, 1)), bigEndian: bigEndian}
	switch {
	case f.Channels > 0 && f.Encoding != wavPCM && f.Encoding != wavFloat:
		return nil, fmt.Errorf("the samples are compressed (format %d), want PCM or float; convert the file, as with ffmpeg -i x.wav y.wav", f.Encoding)
	case element.size == 0 || element.size > 8 || element.size*int(f.Channels) != int(f.FrameBytes) || int(f.Bits) > 8*element.size ||
		f.Encoding == wavFloat && element.size%4 != 0:
		return nil, fmt.Errorf("the WAV file is damaged: it claims %d channels of %d bits, in frames of %d bytes", f.Channels, f.Bits, f.FrameBytes)
	case length > s.size-at || length%int64(f.FrameBytes) != 0:
		return nil, fmt.Errorf("the WAV file is truncated: its header says %d bytes of samples in frames of %d, found %d", length, f.FrameBytes, s.size-at)
	case f.Encoding == wavFloat:
		element.kind = 'f'
	case element.size == 1:
		element.kind = 'u'
	}
	shape := []int{int(length / int64(f.FrameBytes)), int(f.Channels)}
	count := data.Count(shape)
	samples := data.Column{Name: "samples", Array: data.Array{Type: element.loadsAs(), Shape: shape[:min(f.Channels, 2)], Data: element.reader(s.from(at), count)}}
	if f.Encoding == wavPCM {
		half, middle := math.Ldexp(1, 8*element.size-1), 0.0
		if element.kind == 'u' {
			middle = 1
		}
		samples.Type, samples.AnyPrecision = ir.F64, true
		samples.Data = data.Convert(samples.Data, count, ir.I64.Size(), ir.F64.Size(), func(out, in []byte) error {
			scaled := ir.Elements[float64](out)
			for i, level := range ir.Elements[int64](in) {
				scaled[i] = float64(level)/half - middle
			}
			return nil
		})
	}
	return &data.Contents{Column: data.Column{Kind: data.Table, Parts: []data.Column{samples, data.Number("rate", float64(f.Rate))}}}, nil
}

// wavWriter writes 16 or 24 bits as PCM, and 32 as floats.
func wavWriter(outputs []data.Output, note func(string)) (func(io.Writer) error, error) {
	samples, settings, err := withSettings(outputs, map[string]float64{"rate": 0, "bits": 16})
	rate, bits, channels := settings["rate"], int(settings["bits"]), data.Count(samples.Shape[min(1, len(samples.Shape)):])
	frame := channels * int64(bits/8)
	switch {
	case err != nil:
		return nil, err
	case rate < 1 || rate != math.Trunc(rate) || rate*float64(frame) > math.MaxUint32:
		return nil, errors.New("a WAV file needs rate=, the whole number of samples in a second")
	case !slices.Contains([]float64{16, 24, 32}, settings["bits"]):
		return nil, errors.New("bits must be 16, 24 or 32")
	case len(samples.Shape) > 2 || channels < 1 || channels > 256:
		return nil, fmt.Errorf("the samples must be a vector, or a matrix with a column for each of up to 256 channels, found shape %v", samples.Shape)
	case frame*int64(samples.Shape[0]) > math.MaxUint32-64:
		return nil, errors.New("a WAV file holds at most 4 GiB")
	}
	format := wavFormat{wavPCM, uint16(channels), uint32(rate), uint32(rate) * uint32(frame), uint16(frame), uint16(bits)}
	if bits == 32 {
		format.Encoding = wavFloat
	}
	length := uint32(frame) * uint32(samples.Shape[0])
	header := struct {
		Riff       [4]byte
		Rest       uint32
		WaveFmt    [8]byte
		FormatSize uint32
		wavFormat
		Data   [4]byte
		Length uint32
	}{[4]byte([]byte("RIFF")), 36 + length + length%2, [8]byte([]byte("WAVEfmt ")), 16, format, [4]byte([]byte("data")), length}
	return func(w io.Writer) error {
		out, half := bufio.NewWriter(w), math.Ldexp(1, bits-1)
		_ = binary.Write(out, binary.LittleEndian, header) // Flush reports a failure
		bound := 1.0
		if format.Encoding == wavFloat {
			bound = math.MaxFloat32
		}
		err := eachLevel(samples, -bound, bound, note, func(x float64) {
			word := math.Float32bits(float32(x))
			if format.Encoding == wavPCM {
				word = uint32(int32(min(math.RoundToEven(x*half), half-1)))
			}
			_, _ = out.Write(binary.LittleEndian.AppendUint32(out.AvailableBuffer(), word)[:bits/8])
		})
		_, _ = out.Write(make([]byte, length%2))
		return cmp.Or(err, out.Flush())
	}, nil
}
