package tiff

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
)

// Stack is the pictures of a file, without its thumbnails and masks.
type Stack struct {
	Pages []Page
	// ImageJ has the settings that ImageJ writes into the description, such as channels and slices. It is nil in other files.
	ImageJ map[string]string
}

// Read checks every page, and decodes none.
func Read(ctx context.Context, bytes io.ReaderAt, size int64, limit data.Limit) (stack Stack, err error) {
	const thumbnailOrMask = 1 | 4
	f := &file{ctx: ctx, bytes: bytes, size: size, limit: limit}
	offset, err := f.readHeader()
	if err != nil {
		return stack, err
	}
	declared := 0
	for seen := map[uint64]bool{}; offset != 0; {
		if seen[offset] {
			return stack, damaged("its pages form a loop")
		}
		d, err := f.readDirectory(offset)
		if err != nil {
			return stack, err
		}
		seen[offset], offset = true, d.next
		if d.whole(newSubfileType, 0)&thumbnailOrMask != 0 {
			continue
		}
		page, err := d.page()
		if err != nil {
			return stack, err
		}
		if stack.Pages == nil {
			description := d.text(imageDescription)
			stack.ImageJ = imageJSettings(description)
			declared = max(stack.Count("images"), int(min(d.fields[metaMorphPlanes].count, uint64(size))), pagesInShape(description, page))
		}
		stack.Pages = append(stack.Pages, page)
	}
	if stack.Pages == nil {
		return stack, errors.New("this TIFF has no picture, or only a thumbnail, as a camera's raw file does")
	}
	if declared > len(stack.Pages) {
		err = stack.addUnlistedPages(declared)
	}
	return stack, err
}

// Count gives a number among ImageJ's settings, or 1.
func (s Stack) Count(setting string) int {
	count, _ := strconv.Atoi(s.ImageJ[setting]) // what is no number counts as missing
	return max(count, 1)
}

func imageJSettings(description string) map[string]string {
	if !strings.HasPrefix(description, "ImageJ=") {
		return nil
	}
	settings := map[string]string{}
	for line := range strings.FieldsSeq(description) {
		name, setting, _ := strings.Cut(line, "=")
		settings[name] = setting
	}
	return settings
}

// pagesInShape reads the description of Python's tifffile, if that says that only the first page is listed.
func pagesInShape(description string, first Page) int {
	var array struct {
		Shape     []float64
		Truncated bool
	}
	if json.Unmarshal([]byte(description), &array) != nil || !array.Truncated {
		return 0
	}
	samples := 1.0
	for _, length := range array.Shape {
		samples *= length
	}
	return int(min(samples/float64(first.Width)/float64(first.Height)/float64(first.Samples), float64(first.file.size)))
}

// addUnlistedPages is for the stacks of MetaMorph, and those of ImageJ past 4 GB. They list one page, and the others follow it.
func (s *Stack) addUnlistedPages(declared int) error {
	first := s.Pages[0]
	if len(s.Pages) > 1 || first.compression != uncompressed || first.segmentWidth != first.Width {
		return fmt.Errorf("the TIFF is truncated or damaged: its description has %d pages, and it lists %d", declared, len(s.Pages))
	}
	const pageMemory = 256 // bytes, besides its offsets
	if err := first.file.limit.Check(float64(declared) * float64(pageMemory+8*len(first.offsets))); err != nil {
		return err
	}
	for stride := uint64(first.rowBytes() * first.Height * first.planes); len(s.Pages) < declared; {
		page := first
		page.offsets = nil
		for _, offset := range first.offsets {
			page.offsets = append(page.offsets, offset+uint64(len(s.Pages))*stride)
		}
		if err := page.checkSegments(); err != nil {
			return err
		}
		s.Pages = append(s.Pages, page)
	}
	return nil
}
