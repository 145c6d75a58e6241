package data

import (
	"io"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// convertedElements is how many elements are converted at a time: few enough to stay in the cache.
const convertedElements = 1 << 14

// As is the array, converted to another type as it is read.
func (a Array) As(t ir.Type) Array {
	if t != a.Type {
		from := a.Type
		a.Data = Convert(a.Data, Count(a.Shape), a.Type.Size(), t.Size(), func(out, in []byte) error {
			ops.ConvertAll(from, t, out, in)
			return nil
		})
		a.Type = t
	}
	return a
}

// Convert changes count elements of a stream, a piece at a time.
func Convert(source io.Reader, count int64, inSize, outSize int, convert func(out, in []byte) error) io.Reader {
	return &converter{source: source, left: count, inSize: inSize, outSize: outSize, convert: convert}
}

type converter struct {
	source          io.Reader
	convert         func(out, in []byte) error
	inSize, outSize int
	left            int64
	in, out         []byte
	ready           []byte
}

func (c *converter) Read(p []byte) (int, error) {
	if len(c.ready) == 0 {
		if c.left == 0 {
			return 0, io.EOF
		}
		count := int(min(c.left, convertedElements))
		if c.in == nil {
			c.in, c.out = make([]byte, count*c.inSize), make([]byte, count*c.outSize)
		}
		in, out := c.in[:count*c.inSize], c.out[:count*c.outSize]
		if _, err := io.ReadFull(c.source, in); err != nil {
			return 0, err
		}
		if err := c.convert(out, in); err != nil {
			return 0, err
		}
		c.left -= int64(count)
		c.ready = out
	}
	n := copy(p, c.ready)
	c.ready = c.ready[n:]
	return n, nil
}

// InElements gives a writer that passes on only whole elements of a size, however it is written to.
func InElements(size int, take func(elements []byte) error) io.Writer {
	return &elementWriter{size: size, take: take}
}

type elementWriter struct {
	size    int
	take    func([]byte) error
	waiting []byte
}

func (w *elementWriter) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, convertedElements*w.size) {
		w.waiting = append(w.waiting, piece...)
		whole := len(w.waiting) / w.size * w.size
		if err := w.take(w.waiting[:whole]); err != nil {
			return 0, err
		}
		w.waiting = w.waiting[:copy(w.waiting, w.waiting[whole:])]
	}
	return len(p), nil
}
