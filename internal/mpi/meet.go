package mpi

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"
)

// Nobody is a rank to which nothing is sent, and from which nothing comes.
const Nobody = -1

// finished is the call of a rank whose script has ended.
const finished = "finished"

// Call is what a rank is about to do. Before any data moves, all ranks show each other their calls. So each can tell
// that they disagree, or that all are waiting and none can go on, where MPI would hang or give garbage.
type Call struct {
	Name string
	Form string // what the ranks must agree on, as in "an array (3x4 f64)"
	Site fmt.Stringer
	Note Note
}

// Note is what may differ between ranks, and is small enough to go with the call.
type Note struct {
	Size   int64
	Number complex128
}

// header is a call as the other ranks see it.
type header struct {
	name, form uint64
	to, from   int // of an exchange, as far as it is still to do
	note       Note
}

func (c *Call) header(to, from int) header {
	return header{digest(c.Name), digest(c.Form), to, from, c.Note}
}

// fromEach gives the item of every rank. It must hold no pointer.
func fromEach[T comparable](w *World, stop <-chan struct{}, item T) ([]T, error) {
	items := slices.Repeat([]T{item}, w.Size()+1)
	if w.others == 0 {
		return items[:1], nil
	}
	size := int(unsafe.Sizeof(item))
	data := unsafe.Slice((*byte)(unsafe.Pointer(&items[0])), size*len(items))
	return items[1:], w.lib.allgather(stop, data[:size], data[size:])
}

// Meet waits until every rank makes this call, and gives their notes.
func (w *World) Meet(stop <-chan struct{}, call Call) (notes []Note, err error) {
	for {
		headers, pairs, err := w.round(stop, &call, call.header(Nobody, Nobody))
		if err != nil {
			return nil, err
		}
		if !pairs {
			for _, h := range headers {
				notes = append(notes, h.note)
			}
			return notes, nil
		}
	}
}

// sendsTo reports whether a rank's data can go now.
func sendsTo(headers []header, rank int) bool {
	return headers[rank].to != Nobody && headers[headers[rank].to].from == rank
}

// round shows all ranks this one's header. Either some pairs can exchange while the rest wait, or all make the same call, or it fails on all.
func (w *World) round(stop <-chan struct{}, call *Call, own header) (headers []header, pairs bool, err error) {
	headers, err = fromEach(w, stop, own)
	if err != nil {
		return nil, false, err
	}
	for rank, h := range headers {
		if sendsTo(headers, rank) {
			pairs = true
			if h.form != headers[h.to].form {
				return nil, false, w.disagreement(stop, call, headers, rank, h.to)
			}
		}
	}
	if pairs {
		return headers, true, nil
	}
	for rank, h := range headers {
		switch {
		case h.to != Nobody:
			return nil, false, w.disagreement(stop, call, headers, rank, h.to)
		case h.from != Nobody:
			return nil, false, w.disagreement(stop, call, headers, rank, h.from)
		case h.name != headers[0].name || h.form != headers[0].form:
			return nil, false, w.disagreement(stop, call, headers, 0, rank)
		}
	}
	return headers, false, nil
}

// disagreement says what two ranks are doing.
func (w *World) disagreement(stop <-chan struct{}, call *Call, headers []header, first, second int) error {
	text := fmt.Sprintf("rank %d has finished", w.rank)
	if call.Name != finished {
		text = fmt.Sprintf("rank %d, at %s, calls %s with %s", w.rank, call.Site, call.Name, call.Form)
	}
	if to := headers[w.rank].to; to != Nobody {
		text += fmt.Sprint(", to rank ", to)
	}
	if from := headers[w.rank].from; from != Nobody {
		text += fmt.Sprint(", from rank ", from)
	}
	var own [1024]byte
	copy(own[:], text)
	texts, err := fromEach(w, stop, own)
	if err != nil {
		return err
	}
	var sides [][]byte
	for _, rank := range slices.Compact([]int{min(first, second), max(first, second)}) {
		sides = append(sides, bytes.TrimRight(texts[rank][:], "\x00"))
	}
	return fmt.Errorf("the ranks disagree: %s", bytes.Join(sides, []byte("; ")))
}
