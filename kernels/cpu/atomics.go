package cpu

import (
	"bytes"

	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

// Each range of a parallel root but the first combines into copies of its own, which are combined in their order afterwards.
// That is faster than atomic operations, and gives the same bits on any number of cores.

func (t *thread) privatizeAtomics(task int64) (copies [][]byte) {
	words := t.words()
	words[t.word(workerWord)] = task
	for i, buffer := range t.nest.Buffers {
		copies = append(copies, nil)
		if buffer.Atomic == nil || t.run.Buffers[i] == nil {
			continue
		}
		memory := t.run.Buffers[i].Host
		if task > 0 {
			memory = bytes.Repeat(t.run.Frame[buffer.Atomic.Args[2]].Bytes(buffer.Type), len(memory)/buffer.Type.Size())
			copies[i] = memory
		}
		words[t.word(bufferWords+i)] = machine.Address(&t.frame, memory)
	}
	return copies
}

func (p *Program) mergeAtomics(r *run, copies [][]byte) {
	// piece keeps a call short.
	const piece = 1 << 20
	f := &p.threads[0].combining
	for i, own := range copies {
		for at := 0; at < len(own); at += piece {
			size := int64(min(piece, len(own)-at) / p.nest.Buffers[i].Type.Size())
			copy(f.Words(3), []int64{machine.Address(f, r.Buffers[i].Host[at:]), machine.Address(f, own[at:]), size})
			p.merger(i).Run(f)
		}
	}
}

// merger takes the addresses of the totals and of the copy, and their length.
func (p *Program) merger(buffer int) *machine.Routine {
	if p.mergers[buffer] == nil {
		t, op := p.nest.Buffers[buffer].Type, p.nest.Buffers[buffer].Atomic.Op
		p.mergers[buffer] = vector.Compile(p.target, 3, func(b *vector.Builder) {
			totals, own, counter := b.Argument(vector.Word, 0).Address(), b.Argument(vector.Word, 1).Address(), b.Var(b.Word(0))
			for _, lanes := range widths(fewLanes) {
				b.Advance(counter, b.Argument(vector.Word, 2), lanes, func(i vector.Value) {
					at := totals.At(i, t.Size())
					at.StoreElements(t, lanes, op.Write(t, at.LoadElements(t, lanes), own.At(i, t.Size()).LoadElements(t, lanes)))
				})
			}
		})
	}
	return p.mergers[buffer]
}
