package data

import (
	"bytes"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Words gathers strings as codes and a dictionary. The zero value is empty.
type Words struct {
	codeOf map[string]int64
	codes  []int64
	bytes  int64
}

// Add copies the word if it is new.
func (w *Words) Add(word []byte) {
	code, known := w.codeOf[string(word)]
	if !known {
		if w.codeOf == nil {
			w.codeOf = map[string]int64{}
		}
		code = int64(len(w.codeOf))
		w.codeOf[string(word)] = code
		w.bytes += int64(len(word))
	}
	w.codes = append(w.codes, code)
}

// Bytes is the length of the different words.
func (w *Words) Bytes() int64 { return w.bytes }

// Column sorts the dictionary, so that the codes compare as the words do. No word may be added afterwards.
func (w *Words) Column(name string, shape ...int) Column {
	sorted := slices.Sorted(maps.Keys(w.codeOf))
	place := make([]int64, len(sorted))
	for i, word := range sorted {
		place[w.codeOf[word]] = int64(i)
	}
	for i, code := range w.codes {
		w.codes[i] = place[code]
	}
	return Column{Name: name, Kind: Text, Words: sorted, Array: Array{Type: ir.I64, Shape: shape, Data: bytes.NewReader(ir.Bytes(w.codes))}}
}

// Number makes a column that is a single number.
func Number(name string, x float64) Column {
	return Column{Name: name, Array: Array{Type: ir.F64, Data: bytes.NewReader(ir.Bytes([]float64{x}))}}
}
