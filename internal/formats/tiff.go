package formats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/formats/tiff"
	"github.com/clrepl/clrepl/kernels/ir"
)

// readTIFF gives one page as readPicture does, pages that are alike along a first axis, and others as a list.
func readTIFF(s source) (*data.Contents, error) {
	stack, err := tiff.Read(s.ctx, s.file, s.size, s.Limit)
	if err != nil {
		return nil, err
	}
	pages, needed := stack.Pages, 0.0
	for i, page := range pages {
		if stack.ImageJ != nil && page.Colours == tiff.Palette { // there it only tints what was measured
			pages[i].Colours = tiff.BlackIsZero
		}
		needed += float64(page.Width) * float64(page.Height) * float64(tiffChannels(pages[i].Form)*max(page.SampleSize(), ir.F32.Size()))
	}
	if err := s.Limit.Check(needed); err != nil {
		return nil, fmt.Errorf("the TIFF claims %d by %d pixels on its first page of %d: %w", pages[0].Width, pages[0].Height, len(pages), err)
	}
	contents := &data.Contents{Column: tiffArray(pages)}
	switch c, z, t := stack.Count("channels"), stack.Count("slices"), stack.Count("frames"); {
	case slices.ContainsFunc(pages, func(page tiff.Page) bool { return page.Form != pages[0].Form }):
		contents.Column = data.Column{Kind: data.List}
		for i := range pages {
			contents.Parts = append(contents.Parts, tiffArray(pages[i:i+1]))
		}
		contents.Notef("its %d pages differ in size or type, so they are a list", len(pages))
	case c*z*t == len(pages) && max(c, z, t) < len(pages):
		contents.Notef("the first axis runs over frames, slices and channels, of which there are %d by %d by %d", t, z, c)
	}
	if _, isCalibrated := stack.ImageJ["cf"]; isCalibrated {
		contents.Notef("ImageJ's calibration of the values is not applied")
	}
	if first := pages[0]; first.Colours == tiff.WhiteIsZero && hasLevels(first.Form) && first.Bits > 1 {
		contents.Notef("it stores white as 0; that is loaded as 1, as in any picture, so 1 - x has the stored order")
	}
	return contents, nil
}

// hasLevels reports whether the samples are of a type that PNG has too, and so are scaled as there. Others have no natural range.
func hasLevels(form tiff.Form) bool { return form.Kind == 'u' && form.Bits <= 16 }

// tiffChannels counts those that are loaded. As with PNG, a palette gives colours, and so does grey with an opacity.
func tiffChannels(form tiff.Form) int {
	switch {
	case hasLevels(form) && form.Alpha != tiff.NoAlpha:
		return 4
	case form.Colours == tiff.Palette:
		return 3
	}
	return form.Samples
}

// tiffArray is for pages of one form. Each is decoded when its turn comes, so a stack takes the host's memory for only one.
func tiffArray(pages []tiff.Page) data.Column {
	form := pages[0].Form
	width, height := turnOf(form.Orientation).size(form.Width, form.Height)
	shape := []int{height, width}
	if channels := tiffChannels(form); channels > 1 {
		shape = append(shape, channels)
	}
	if len(pages) > 1 {
		shape = append([]int{len(pages)}, shape...)
	}
	array := data.Array{Type: ir.F64, Shape: shape, Data: &pageReader{pages: pages, page: bytes.NewReader(nil)}}
	if !hasLevels(form) {
		array.Type = storedTypeOf(form).loadsAs()
	}
	return data.Column{Array: array, AnyPrecision: hasLevels(form)}
}

func storedTypeOf(form tiff.Form) storedType {
	return storedType{kind: form.Kind, size: form.SampleSize()}
}

type pageReader struct {
	page  io.Reader
	pages []tiff.Page // that follow
}

func (r *pageReader) Read(p []byte) (int, error) {
	n, err := r.page.Read(p)
	if !errors.Is(err, io.EOF) || len(r.pages) == 0 {
		return n, err
	}
	page := r.pages[0]
	samples, err := page.Decode()
	if err != nil {
		return 0, err
	}
	pixels, pixelSize := int64(page.Width*page.Height), page.Samples*page.SampleSize()
	upright := bytes.NewReader(turnOf(page.Orientation).pixels(samples, page.Width, page.Height))
	r.page, r.pages = storedTypeOf(page.Form).reader(upright, pixels*int64(page.Samples)), r.pages[1:]
	if hasLevels(page.Form) {
		r.page = data.Convert(upright, pixels, pixelSize, tiffChannels(page.Form)*ir.F64.Size(), func(out, in []byte) error {
			tiffLevels(&page, ir.Elements[float64](out), in)
			return nil
		})
	}
	return r.Read(p)
}

// tiffLevels turns the samples of some pixels into levels from 0 to 1.
func tiffLevels(page *tiff.Page, levels []float64, samples []byte) {
	greatest, size := 1<<page.Bits-1, page.SampleSize()
	sample := func(i int) int {
		if size == 1 {
			return int(samples[i])
		}
		return int(binary.LittleEndian.Uint16(samples[2*i:]))
	}
	for pixel := range slices.Chunk(levels, tiffChannels(page.Form)) {
		colours, full := pixel, greatest
		if page.Alpha != tiff.NoAlpha {
			colours, pixel[3] = pixel[:3], float64(sample(page.Samples-1))/float64(greatest)
		}
		if page.Alpha == tiff.PremultipliedAlpha {
			full = max(sample(page.Samples-1), 1)
		}
		for c := range colours {
			stored := sample(0)
			if len(pixel) == page.Samples {
				stored = sample(c)
			}
			switch page.Colours {
			case tiff.Palette:
				colours[c] = page.ColourMap[c<<page.Bits+stored]
			case tiff.WhiteIsZero:
				colours[c] = float64(full-min(stored, full)) / float64(full)
			default:
				colours[c] = float64(min(stored, full)) / float64(full)
			}
		}
		samples = samples[page.Samples*size:]
	}
}
