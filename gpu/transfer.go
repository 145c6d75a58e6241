package gpu

import (
	"bytes"
	"fmt"
	"io"

	"github.com/clrepl/clrepl/internal/ir"
)

// transferPiece is large enough for a bus to reach its speed, and small enough to hear Ctrl-C.
const transferPiece = 16 << 20

// Upload makes an array from its elements' bytes, which it reads in pieces.
func (d *Device) Upload(t ir.Type, sizes []int, r io.Reader) (*Array, error) {
	s, err := d.checkNew(t, sizes)
	if err != nil {
		return nil, err
	}
	a, err := d.empty(t, s)
	if err != nil {
		return nil, err
	}
	return a, d.inPieces(a, func(at int64, piece []byte, direct bool) error {
		if _, err := io.ReadFull(r, piece); err != nil {
			return err
		}
		if d.stats.BytesUp += int64(len(piece)); direct {
			return nil
		}
		return d.engine.Write(a.storage.buffer, at, piece)
	})
}

// Download computes the array and writes its elements' bytes in row-major order, in pieces.
func (a *Array) Download(w io.Writer) error {
	d := a.dev
	defer d.Sweep(d.Mark())
	err := d.compute(a)
	if err == nil && a.size() > 0 && !a.contiguous() {
		a, err = d.copied(a)
	}
	if err != nil {
		return err
	}
	return d.inPieces(a, func(at int64, piece []byte, direct bool) error {
		if d.stats.BytesDown += int64(len(piece)); !direct {
			if err := d.engine.Read(a.storage.buffer, at, piece); err != nil {
				return err
			}
		}
		_, err := w.Write(piece)
		return err
	})
}

// inPieces visits the bytes of a stored, contiguous array. A direct piece is the array's own memory.
func (d *Device) inPieces(a *Array, visit func(at int64, piece []byte, direct bool) error) error {
	var staging []byte
	start := a.offset * int64(a.typ.Size())
	for at, end := start, start+a.bytes(); at < end; at += transferPiece {
		if ir.Stopped(d.stop) {
			return ir.ErrInterrupted
		}
		size, memory := min(transferPiece, end-at), a.storage.buffer.Host
		var err error
		if memory != nil {
			err = visit(at, memory[at:at+size], true)
		} else {
			if staging == nil {
				staging = make([]byte, size)
			}
			err = visit(at, staging[:size], false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Peek gives the bytes of a slice, and computes no more of a pending array than that.
func (a *Array) Peek(ranges ...Range) ([]byte, error) {
	if err := a.checkRanges(ranges); err != nil {
		return nil, err
	}
	defer a.dev.Sweep(a.dev.Mark())
	part := a.dev.remap(a, func(l layout) layout { return l.sliced(ranges) })
	data := bytes.NewBuffer(make([]byte, 0, part.bytes()))
	err := part.Download(data)
	return data.Bytes(), err
}

// position is the place in the layout of the element with the row-major number index.
func (l *layout) position(index int64) int64 {
	at := l.offset
	for i := l.rank - 1; i > 0; i-- {
		at += index % l.dims[i] * l.strides[i]
		index /= l.dims[i]
	}
	return at + index*l.strides[0]
}

func (a *Array) checkIndex(index int) error {
	if index < 0 || int64(index) >= a.size() {
		return fmt.Errorf("index %d is outside length %d", index, a.size())
	}
	return nil
}

// Element reads the element with the given row-major number.
func (a *Array) Element(index int) (Number, error) {
	if err := a.checkIndex(index); err != nil {
		return Number{}, err
	}
	d := a.dev
	if a.kind != ir.Load {
		defer d.Sweep(d.Mark())
		var err error
		// A loop may read them all, so one launch for the array is better than one for each.
		if a.bytes() > transferPiece || !d.fits(a) {
			at := int64(index)
			a, err = d.viewOf(a, func(l layout) layout { return layout{offset: l.position(at)} })
			index = 0
		}
		if err == nil {
			err = d.compute(a)
		}
		if err != nil {
			return Number{}, err
		}
	}
	element := &d.numbers[0]
	*element = ir.Scalar{}
	d.stats.BytesDown += int64(a.typ.Size())
	if err := d.engine.Read(a.storage.buffer, a.position(int64(index))*int64(a.typ.Size()), element.Bytes(a.typ)); err != nil {
		return Number{}, err
	}
	return numberOf(a.typ, *element)
}
