package mpi

import (
	"io"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

// piece is the most bytes that one call of MPI moves. So its 32-bit counts suffice, and no whole array is copied to the host.
const piece = 8 << 20

// Flow is where a rank's bytes come from, and where those that arrive go.
type Flow struct {
	Stop   <-chan struct{}
	Source io.ReaderAt
	Result io.WriterAt
}

func (f Flow) read(data []byte, at int64) (err error) {
	if len(data) > 0 {
		_, err = f.Source.ReadAt(data, at)
	}
	return err
}

func (f Flow) write(data []byte, at int64) (err error) {
	if len(data) > 0 {
		_, err = f.Result.WriteAt(data, at)
	}
	return err
}

func (w *World) buffers(size int64) (out, in []byte) {
	for i := range w.staging {
		w.staging[i] = slices.Grow(w.staging[i][:0], int(size))[:size]
	}
	return w.staging[0], w.staging[1]
}

// Reduce combines the sources of all ranks, after they have met. Each folds a share, in the order of the ranks. So all get
// the same bits, whatever the MPI and its timing.
func (w *World) Reduce(f Flow, size int64, fold func(into, next []byte)) error {
	const widestElement = 16
	ranks := int64(w.Size())
	for at := int64(0); at < size; at += piece {
		length := min(piece, size-at)
		share := ir.CeilDiv(length, ranks*widestElement) * widestElement
		out, in := w.buffers(share * ranks)
		if err := f.read(out[:length], at); err != nil {
			return err
		}
		if err := w.lib.alltoall(f.Stop, out, in, int(share)); err != nil {
			return err
		}
		for next := range slices.Chunk(in[share:], int(share)) {
			fold(in[:share], next)
		}
		if err := w.lib.allgather(f.Stop, in[:share], out); err != nil {
			return err
		}
		if err := f.write(out[:length], at); err != nil {
			return err
		}
	}
	return nil
}

// Gather joins the sources of all ranks, whose sizes are given, after they have met.
func (w *World) Gather(f Flow, sizes []int64) error {
	longest := slices.Max(sizes)
	share := min(ir.CeilDiv(piece, int64(w.Size())), longest)
	out, in := w.buffers(share * int64(w.Size()))
	for at := int64(0); at < longest; at += share {
		length := func(rank int) int64 { return min(max(sizes[rank]-at, 0), share) }
		if err := f.read(out[:length(w.rank)], at); err != nil {
			return err
		}
		if err := w.lib.allgather(f.Stop, out[:share], in); err != nil {
			return err
		}
		start := at
		for rank, size := range sizes {
			if err := f.write(in[int64(rank)*share:][:length(rank)], start); err != nil {
				return err
			}
			start += size
		}
	}
	return nil
}

// Broadcast gives the root's source to the other ranks, after they have met.
func (w *World) Broadcast(f Flow, size int64, root int) (err error) {
	for at := int64(0); at < size && err == nil; at += piece {
		data, _ := w.buffers(min(piece, size-at))
		if w.rank == root {
			err = f.read(data, at)
		}
		if err == nil {
			err = w.lib.bcast(f.Stop, data, root)
		}
		if err == nil && w.rank != root {
			err = f.write(data, at)
		}
	}
	return err
}

// Exchange sends so many bytes to one rank, and takes as many, with its note, from another. Only those ranks need to make the call.
func (w *World) Exchange(f Flow, call Call, size int64, to, from int) (arrived Note, err error) {
	for to != Nobody || from != Nobody {
		headers, _, err := w.round(f.Stop, &call, call.header(to, from))
		if err != nil {
			return arrived, err
		}
		toNow, fromNow := Nobody, Nobody
		if sendsTo(headers, w.rank) {
			toNow, to = to, Nobody
		}
		if from != Nobody && headers[from].to == w.rank {
			arrived, fromNow, from = headers[from].note, from, Nobody
		}
		if err := w.swap(f, size, toNow, fromNow); err != nil {
			return arrived, err
		}
	}
	return arrived, nil
}

func (w *World) swap(f Flow, size int64, to, from int) (err error) {
	for at := int64(0); at < size && err == nil; at += piece {
		out, in := w.buffers(min(piece, size-at))
		if to != Nobody {
			err = f.read(out, at)
		}
		if err == nil {
			err = w.lib.sendrecv(f.Stop, out, to, in, from)
		}
		if err == nil && from != Nobody {
			err = f.write(in, at)
		}
	}
	return err
}
