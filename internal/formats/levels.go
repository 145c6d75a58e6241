package formats

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has what sounds and pictures share when they are saved.

// withSettings tells the one array from the named numbers that go with it, which replace their defaults.
func withSettings(outputs []data.Output, settings map[string]float64) (array data.Output, _ map[string]float64, err error) {
	for _, output := range outputs {
		_, isSetting := settings[output.Name]
		switch {
		case output.Words != nil || output.Type.IsComplex():
			return array, nil, errors.New("this format holds only real numbers")
		case isSetting && len(output.Shape) == 0:
			err = cmp.Or(err, eachLevel(output, math.Inf(-1), math.Inf(1), nil, func(x float64) { settings[output.Name] = x }))
		case array.Write != nil || len(output.Shape) == 0:
			return array, nil, fmt.Errorf("this format takes one array, and a number for %s=", strings.Join(slices.Sorted(maps.Keys(settings)), "= or "))
		default:
			array = output
		}
	}
	if array.Write == nil {
		return array, nil, errors.New("there is no array to save")
	}
	return array, settings, err
}

// eachLevel visits the elements, clipped to a range, and notes how many were outside it.
func eachLevel(output data.Output, least, most float64, note func(string), visit func(float64)) error {
	position, clipped := 0, 0
	var levels []float64
	err := output.Write(data.InElements(output.Type.Size(), func(elements []byte) error {
		count := len(elements) / output.Type.Size()
		levels = slices.Grow(levels[:0], count)[:count]
		ops.ConvertAll(output.Type, ir.F64, ir.Bytes(levels), elements)
		for _, x := range levels {
			if math.IsNaN(x) {
				return fmt.Errorf("element %d is nan, which this format cannot hold", position)
			}
			position++
			if x < least || x > most {
				clipped++
			}
			visit(min(max(x, least), most))
		}
		return nil
	}))
	if err == nil && clipped > 0 {
		note(fmt.Sprintf("%d of %d values lie outside %g to %g, and are clipped", clipped, position, least, most))
	}
	return err
}
