package graph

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
	dev := w.array.device
	if err := dev.engine.Write(w.array.storage.buffer, w.at, piece); err != nil {
		return 0, err
	}
	w.at += int64(len(piece))
	dev.stats.BytesUp += int64(len(piece))
	return len(piece), nil
}
