package files

import (
	"io"

	"github.com/clrepl/clrepl/internal/ir"
)

// convertedElements is how many elements are converted at a time: few enough to stay in the cache.
const convertedElements = 1 << 14

// Single is the array rounded to single precision as it is read. Other types stay as they are.
func (a Array) Single() Array {
	if !a.Type.IsDouble() {
		return a
	}
	parts := a.Bytes() / int64(ir.F64.Size())
	a.Data = &converter{source: a.Data, left: parts, inSize: ir.F64.Size(), outSize: ir.F32.Size(), convert: roundToSingle}
	if a.Type == ir.C128 {
		a.Type = ir.C64
	} else {
		a.Type = ir.F32
	}
	return a
}

func roundToSingle(out, in []byte) error {
	singles := ir.Elements[float32](out)
	for i, x := range ir.Elements[float64](in) {
		singles[i] = float32(x)
	}
	return nil
}

// converter changes the type of elements, a piece at a time.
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
