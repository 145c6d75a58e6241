package formats

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/formats/tiff"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// tiffWriter stores levels as PNG does, or with bits=32 any floats.
func tiffWriter(outputs []data.Output, note func(string)) (func(io.Writer) error, error) {
	picture, settings, err := withSettings(outputs, map[string]float64{"bits": 16})
	if err != nil {
		return nil, err
	}
	channels, err := pictureChannels(picture.Shape)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]float64{8, 16, 32}, settings["bits"]) {
		return nil, errors.New("bits must be 8, 16, or 32 for floats")
	}
	form := tiff.Form{Width: picture.Shape[1], Height: picture.Shape[0], Samples: channels, Kind: 'u', Bits: int(settings["bits"]), Colours: tiff.BlackIsZero}
	if channels > 1 {
		form.Colours = tiff.RGB
	}
	if channels == 4 {
		form.Alpha = tiff.StraightAlpha
	}
	if !hasLevels(form) {
		form.Kind = 'f'
	}
	file, err := tiff.Header(form)
	return func(w io.Writer) (err error) {
		if hasLevels(form) {
			err = eachLevel(picture, 0, 1, note, func(x float64) {
				level := uint16(math.Round(x * float64(int(1)<<form.Bits-1)))
				file = append(file, []byte{byte(level), byte(level >> 8)}[:form.SampleSize()]...)
			})
		} else {
			err = picture.Write(data.InElements(picture.Type.Size(), func(elements []byte) error {
				floats := make([]byte, len(elements)/picture.Type.Size()*ir.F32.Size())
				ops.ConvertAll(picture.Type, ir.F32, floats, elements)
				file = append(file, floats...)
				return nil
			}))
		}
		if err == nil {
			_, err = w.Write(file)
		}
		return err
	}, err
}
