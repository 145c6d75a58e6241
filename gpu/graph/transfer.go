package graph

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

// transferPiece is large enough for a bus to reach its speed, and small enough to hear Ctrl-C.
const transferPiece = 16 << 20

// smallestHalf is the size below which cutting a download in two is no way out of a lack of memory.
const smallestHalf = 1 << 12

// upload is the engine's Write, counted.
func (dev *Device) upload(to *ir.Buffer, offset int64, data []byte) error {
	dev.count(&dev.stats.BytesUp, data)
	if dev.profile != nil {
		return dev.profile.Upload(int64(len(data)), func() error { return dev.engine.Write(to, offset, data) })
	}
	return dev.engine.Write(to, offset, data)
}

// download is the engine's Read, counted.
func (dev *Device) download(from *ir.Buffer, offset int64, data []byte) error {
	dev.count(&dev.stats.BytesDown, data)
	if dev.profile != nil {
		return dev.profile.Download(int64(len(data)), func() error { return dev.engine.Read(from, offset, data) })
	}
	return dev.engine.Read(from, offset, data)
}

func (dev *Device) count(total *int64, transferred []byte) {
	*total += int64(len(transferred))
	if dev.profile != nil {
		dev.profile.Current().Bytes += int64(len(transferred))
	}
}

// Upload makes an array from its elements' bytes, which it reads in pieces.
func (dev *Device) Upload(t ir.Type, sizes []int, r io.Reader) (*Array, error) {
	a, err := dev.NewBytes(t, sizes)
	if err != nil {
		return nil, err
	}
	return a.Array, dev.inPieces(a.Array, func(at int64, piece []byte, direct bool) error {
		if _, err := io.ReadFull(r, piece); err != nil {
			return err
		}
		if direct {
			dev.count(&dev.stats.BytesUp, piece)
			return nil
		}
		return dev.upload(a.storage.buffer, at, piece)
	})
}

// Download computes the array and writes its elements' bytes in row-major order, in pieces.
func (a *Array) Download(w io.Writer) error {
	dev := a.device
	defer dev.ReleaseSince(dev.Checkpoint())
	if !a.Stored() && a.bytes() > max(dev.pool.room(), smallestHalf) && dev.CanStore(a) {
		return a.downloadHalves(w)
	}
	stored, err := dev.BytesOf(a)
	if err != nil {
		return err
	}
	return dev.inPieces(stored.Array, func(at int64, piece []byte, direct bool) error {
		if direct {
			dev.count(&dev.stats.BytesDown, piece)
		} else if err := dev.download(stored.storage.buffer, at, piece); err != nil {
			return err
		}
		_, err := w.Write(piece)
		return err
	})
}

// downloadHalves downloads a pending array for which there is no room just now, without storing it.
func (a *Array) downloadHalves(w io.Writer) error {
	axis := slices.IndexFunc(a.layout.Dims[:], func(length int64) bool { return length > 1 })
	length := a.layout.Dims[axis]
	for _, part := range [2][2]int64{{0, length / 2}, {length / 2, length - length/2}} {
		checkpoint := a.device.Checkpoint()
		if err := a.device.Remap(a, func(l Layout) Layout { return l.Narrowed(axis, part[0], part[1]) }).Download(w); err != nil {
			return err
		}
		a.device.ReleaseSince(checkpoint)
	}
	return nil
}

// inPieces visits the bytes of a stored, contiguous array. A direct piece is the array's own memory.
func (dev *Device) inPieces(a *Array, visit func(at int64, piece []byte, direct bool) error) error {
	var staging []byte
	start := a.layout.Offset * int64(a.typ.Size())
	for at, end := start, start+a.bytes(); at < end; at += transferPiece {
		if ir.Stopped(dev.stop) {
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
	if err := a.layout.CheckRanges(ranges); err != nil {
		return nil, err
	}
	defer a.device.ReleaseSince(a.device.Checkpoint())
	part := a.device.Remap(a, func(l Layout) Layout { return l.Sliced(ranges) })
	data := bytes.NewBuffer(make([]byte, 0, part.bytes()))
	err := part.Download(data)
	return data.Bytes(), err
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
	dev := a.device
	if a.kind != ir.Load {
		defer dev.ReleaseSince(dev.Checkpoint())
		var err error
		// A loop may read them all, so one launch for the array is better than one for each.
		if a.bytes() > transferPiece || !dev.Fits(a) {
			at := int64(index)
			a, err = dev.ViewOf(a, func(l Layout) Layout { return Layout{Offset: l.position(at)} })
			index = 0
		}
		if err == nil {
			err = dev.Compute(a)
		}
		if err != nil {
			return Number{}, err
		}
	}
	element := &dev.element
	*element = ir.Scalar{}
	if err := dev.download(a.storage.buffer, a.layout.position(int64(index))*int64(a.typ.Size()), element.Bytes(a.typ)); err != nil {
		return Number{}, err
	}
	return numberOf(a.typ, *element)
}

// CopyElement gives an element of a stored array, by its row-major number, as an array of rank 0. Nothing is waited for.
func (a *Array) CopyElement(index int) (*Array, error) {
	element, err := a.device.Empty(a.typ, Shape{})
	if err != nil {
		return nil, err
	}
	size := int64(a.typ.Size())
	return element, a.device.engine.Copy(element.storage.buffer, 0, a.storage.buffer, a.layout.position(int64(index))*size, size)
}

// Bytes is those of a stored, contiguous array, for a caller that moves them in its own order. Only a new array may be written.
type Bytes struct{ *Array }

// BytesOf computes an array, and copies it if its elements are not side by side.
func (dev *Device) BytesOf(a *Array) (Bytes, error) {
	err := dev.Compute(a)
	if err == nil && a.size() > 0 && !a.layout.Contiguous() {
		a, err = dev.Copy(a)
	}
	return Bytes{a}, err
}

// NewBytes makes an array whose elements are all still to be written.
func (dev *Device) NewBytes(t ir.Type, sizes []int) (Bytes, error) {
	s, err := dev.CheckNew(t, sizes)
	if err != nil {
		return Bytes{}, err
	}
	a, err := dev.Empty(t, s)
	return Bytes{a}, err
}

// Len counts them.
func (b Bytes) Len() int64 { return b.bytes() }

// ReadAt implements io.ReaderAt, for a range that is inside the array.
func (b Bytes) ReadAt(data []byte, at int64) (int, error) {
	return len(data), b.device.download(b.storage.buffer, b.layout.Offset*int64(b.typ.Size())+at, data)
}

// WriteAt implements io.WriterAt.
func (b Bytes) WriteAt(data []byte, at int64) (int, error) {
	return len(data), b.device.upload(b.storage.buffer, at, data)
}

// Adopt copies an array from another device, bit for bit; a pending one is computed there first.
// It passes through the host in pieces.
func (dev *Device) Adopt(a *Array) (*Array, error) {
	if err := dev.CheckType(a.typ); err != nil {
		return nil, err
	}
	result, err := dev.Empty(a.typ, a.layout.Shape)
	if err != nil {
		return nil, err
	}
	return result, a.Download(&bufferWriter{array: result})
}

// bufferWriter fills a new, dense array.
type bufferWriter struct {
	array *Array
	at    int64
}

func (w *bufferWriter) Write(piece []byte) (int, error) {
	if err := w.array.device.upload(w.array.storage.buffer, w.at, piece); err != nil {
		return 0, err
	}
	w.at += int64(len(piece))
	return len(piece), nil
}
