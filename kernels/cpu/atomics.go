package cpu

import (
	"bytes"

	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/nest"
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

// wideAccumulate is an atomic Scope in a wide loop, where several lanes may have the same position.
func (l *lowering) wideAccumulate(s *nest.Stmt) {
	t, array, position := l.Buffers[s.Buffer].Type, l.buffers[s.Buffer], l.operand(s.Args[0])
	terms := l.element(s.Args[1]).Splat(l.lanes)
	combine := func(x, y vector.Element) vector.Element { return s.Op.Write(t, x, y) }
	update := func(at vector.Address, x vector.Element) {
		at.StoreElements(t, x.Lanes(), combine(at.LoadElements(t, x.Lanes()), x))
	}
	if l.wide.isMasked() {
		terms = l.element(s.Args[2]).Splat(l.lanes).Where(l.wide.active.Get(), terms)
	}
	switch {
	case position.isUniform(): // masked code runs only if some lane counts, so the position is in range
		update(array.At(position.Re, t.Size()), terms.Reduce(combine))
	case position.hasStride(1) && !l.wide.isMasked():
		update(array.At(position.Re, t.Size()), terms)
	default:
		if l.wide.isMasked() {
			position = plain(l.wide.active.Get().Keep(l.spread(position).Re))
		}
		addresses := l.addresses(t, array, position)
		for i, term := range terms.Each(t) {
			update(addresses[i], term)
		}
	}
}
