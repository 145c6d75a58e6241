package gpu

// Adopt copies an array from another device, bit for bit; a pending one is computed there first.
// It passes through the host in pieces.
func (d *Device) Adopt(a *Array) (*Array, error) {
	if err := d.checkType(a.typ); err != nil {
		return nil, err
	}
	result, err := d.empty(a.typ, a.shape)
	if err != nil {
		return nil, err
	}
	return result, a.Download(&bufferWriter{array: result})
}

// AdoptSeed makes random numbers go on where they stand on another device.
func (d *Device) AdoptSeed(from *Device) { d.seed, d.streams = from.seed, from.streams }

// bufferWriter fills a new, dense array.
type bufferWriter struct {
	array *Array
	at    int64
}

func (w *bufferWriter) Write(piece []byte) (int, error) {
	d := w.array.dev
	if err := d.engine.Write(w.array.storage.buffer, w.at, piece); err != nil {
		return 0, err
	}
	w.at += int64(len(piece))
	d.stats.BytesUp += int64(len(piece))
	return len(piece), nil
}
