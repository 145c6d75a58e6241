package opencl

import (
	"math/bits"
	"strings"

	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// A pass of the radix sort orders by one byte.
	digitBits, digitValues = 8, 256
	// A group of one work-item takes a longer span than a tile. spansPerUnit is enough groups that the last to finish
	// leave the device idle only briefly, and few enough that their counts are small beside the elements.
	spansPerUnit = 64
	// A span is long enough to be worth its counts, and short enough to count in 32 bits and to hear Ctrl-C.
	shortestSpan, longestSpan = 1 << 12, 1 << 20
	// fewSpans counts of one digit are a single tile of a scan.
	fewSpans = 1024

	// What a kernel moves, as in the source.
	movesElements, movesPositions = 1, 2
)

// Sort implements ir.Ordering.
func (e *Engine) Sort(w ir.Workspace, s ir.Sort) error {
	nvidia := strings.HasPrefix(e.device.cl.Platform, "NVIDIA")
	p, err := e.buildTiled(w, tiledKey{name: "sort", typ: s.Type}, func(group int64) clgen.Tiled { return clgen.TiledSort(s.Type, nvidia, group) })
	if err != nil {
		return err
	}
	if s.Length > p.Run {
		return e.radixSort(w, p, s)
	}
	moves, widthBits := int64(movesElements), int64(bits.Len64(uint64(s.Length-1)))
	if s.Positions {
		moves = movesPositions
	}
	return p.launch("sort_short", ir.CeilDiv(s.Rows, p.Run>>widthBits), p.Group, p.Run*networkWork,
		bufferArgument(s.Dst), bufferArgument(s.Dst), bufferArgument(s.Src), moves, s.Rows, s.Length, widthBits)
}

// radixBuffers gives the two pairs of buffers that elements and positions go between. The first
// of each is written by the last pass. One that no pass uses is just Dst again.
func radixBuffers(w ir.Workspace, s ir.Sort) (elements, positions [2]*ir.Buffer, err error) {
	elements, positions = [2]*ir.Buffer{s.Dst, s.Dst}, [2]*ir.Buffer{s.Dst, s.Dst}
	borrow := func(buffer **ir.Buffer, t ir.Type) {
		if err == nil && s.Type.Size() > 1 {
			*buffer, err = w.Scratch(s.Rows * s.Length * int64(t.Size()))
		}
	}
	borrow(&elements[1], s.Type)
	if s.Positions {
		borrow(&elements[0], s.Type)
		borrow(&positions[1], ir.I64)
	}
	return elements, positions, err
}

func (e *Engine) radixSort(w ir.Workspace, p *tiledProgram, s ir.Sort) error {
	span := p.Tile
	if p.Group == 1 {
		span = min(max(s.Rows*s.Length/(max(e.device.cl.Units, 1)*spansPerUnit), shortestSpan), longestSpan)
	}
	spans := ir.CeilDiv(s.Length, span)
	counts, err := w.Scratch(s.Rows * digitValues * spans * int64(ir.I64.Size()))
	if err != nil {
		return err
	}
	elements, positions, err := radixBuffers(w, s)
	if err != nil {
		return err
	}

	// A short sort is bound by its launches, and a scan of each digit's counts alone takes one where that of all takes three.
	// The digits' totals then pass through a tile, which must have room for them.
	apart := p.Tile*int64(s.Type.Size()) >= 4*digitValues && p.Group > 1 && s.Rows*spans <= fewSpans
	scan := ir.Scan{Dst: counts, Src: counts, Type: ir.I64, Outer: s.Rows, Length: digitValues * spans, Inner: 1}
	if apart {
		scan.Outer, scan.Length = s.Rows*digitValues, spans
	}

	src, passes, groupWork := s.Src, s.Type.Size(), min(span, s.Length)*radixWork
	for pass := range passes {
		args := []int64{bufferArgument(counts), bufferArgument(src), int64(pass * digitBits), s.Length, span, spans}
		if err := p.launch("count_digits", s.Rows*spans, p.Group, groupWork, args...); err != nil {
			return err
		}
		if err := e.Scan(w, scan); err != nil {
			return err
		}
		moves, to := int64(movesElements), (passes-1-pass)%2
		if s.Positions && pass == passes-1 {
			moves = movesPositions
		} else if s.Positions {
			moves |= movesPositions
		}
		args = append(args, moves, bufferArgument(elements[to]), bufferArgument(positions[to]), bufferArgument(positions[1-to]), flag(apart))
		if err := p.launch("move_by_digit", s.Rows*spans, p.Group, groupWork, args...); err != nil {
			return err
		}
		src = elements[to]
	}
	return nil
}
