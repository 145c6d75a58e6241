package market

import (
	"errors"
	"fmt"
	"math/cmplx"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// eachEntry reads the lines after the sizes. It also visits the mirror image of each entry, if the matrix has a symmetry.
func (r *reader) eachEntry(visit func(i, j int64, value []byte)) error {
	t, places := r.elementType(), 0
	if r.isSparse {
		places = 2
	}
	words := places + map[string]int{"real": 1, "double": 1, "integer": 1, "complex": 2}[r.field]
	var element ir.Scalar
	var hasLower, hasUpper bool
	i, j := r.firstRow(0)-1, int64(0)
	for done := range r.listed {
		if !r.next(false) {
			return fmt.Errorf("the file is truncated: it ends after %d of its %d entries", done, r.listed)
		}
		if len(r.words) != words {
			return fmt.Errorf("want %d numbers for an entry, found %s", words, data.Quote(r.lines.Text()))
		}
		var err error
		i, j, err = r.placeAfter(i, j)
		if err != nil {
			return err
		}
		element, err = r.element(t, r.words[places:])
		if err != nil {
			return err
		}
		visit(i, j, element.Bytes(t))
		if r.symmetry == "general" {
			continue
		}
		hasLower, hasUpper = hasLower || i > j, hasUpper || i < j
		switch image := r.mirrored(t, element); {
		case hasLower && hasUpper:
			return fmt.Errorf("a %s matrix lists one triangle, and this has entries in both", r.symmetry)
		case i != j:
			element = image
			visit(j, i, element.Bytes(t))
		case r.symmetry != "symmetric" && image.Value(t) != element.Value(t):
			return fmt.Errorf("a %s matrix cannot have this on its diagonal", r.symmetry)
		}
	}
	if r.next(false) {
		return fmt.Errorf("there are more entries than the %d that the sizes give", r.listed)
	}
	return nil
}

// placeAfter gives the place of this line's entry, counted from 0, given that of the line before.
func (r *reader) placeAfter(i, j int64) (row, column int64, err error) {
	switch {
	case r.isSparse:
		row, err = index(r.words[0], "row", r.rows)
		if err == nil {
			column, err = index(r.words[1], "column", r.columns)
		}
		return row, column, err
	case i+1 < r.rows:
		return i + 1, j, nil
	}
	return r.firstRow(j + 1), j + 1, nil
}

func index(word []byte, name string, size int64) (int64, error) {
	i, err := strconv.ParseInt(string(word), 10, 64)
	if err != nil || i < 1 || i > size {
		return 0, fmt.Errorf("want a %s from 1 to %d, found %s", name, size, data.Quote(string(word)))
	}
	return i - 1, nil
}

func (r *reader) element(t ir.Type, words [][]byte) (ir.Scalar, error) {
	if t == ir.I64 {
		whole, err := strconv.ParseInt(string(words[0]), 10, 64)
		if err != nil {
			return ir.Scalar{}, fmt.Errorf("want an integer below 2^63, found %s", data.Quote(string(words[0])))
		}
		return ir.Scalar{uint64(whole)}, nil
	}
	parts := [2]float64{1, 0} // a pattern has ones
	for k, word := range words {
		x, err := strconv.ParseFloat(string(word), 64)
		if errors.Is(err, strconv.ErrSyntax) { // Fortran writes 1.5D+02
			x, err = strconv.ParseFloat(strings.Replace(strings.ToLower(string(word)), "d", "e", 1), 64)
		}
		if err != nil {
			return ir.Scalar{}, fmt.Errorf("want a number that fits in f64, found %s", data.Quote(string(word)))
		}
		parts[k] = x
	}
	return ir.NewScalar(t, complex(parts[0], parts[1])), nil
}

func (h *header) mirrored(t ir.Type, x ir.Scalar) ir.Scalar {
	switch {
	case h.symmetry == "hermitian" && t.IsComplex():
		return ir.NewScalar(t, cmplx.Conj(x.Value(t)))
	case h.symmetry != "skew-symmetric":
		return x
	case t == ir.I64:
		return ir.Scalar{-x[0]}
	}
	return ir.NewScalar(t, -x.Value(t))
}
