package graph

// Adopt copies an array from another device, bit for bit; a pending one is computed there first.
// It passes through the host in pieces.
func (g *Graph) Adopt(a *Node) (*Node, error) {
	if err := g.CheckType(a.typ); err != nil {
		return nil, err
	}
	result, err := g.Empty(a.typ, a.layout.Shape)
	if err != nil {
		return nil, err
	}
	return result, a.Download(&bufferWriter{array: result})
}

// bufferWriter fills a new, dense array.
type bufferWriter struct {
	array *Node
	at    int64
}

func (w *bufferWriter) Write(piece []byte) (int, error) {
	g := w.array.graph
	if err := g.engine.Write(w.array.storage.buffer, w.at, piece); err != nil {
		return 0, err
	}
	w.at += int64(len(piece))
	g.stats.BytesUp += int64(len(piece))
	return len(piece), nil
}
