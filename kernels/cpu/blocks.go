package cpu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/simd"
)

// blockSize iterations of each live value fit the first-level cache, and make a call's cost small.
const blockSize = 512

// blockBytes holds a block of the widest type, staggered so that blocks do not share cache sets.
const blockBytes = blockSize*16 + 192

// blockLoop runs a loop over an array a block of iterations at a time, one operation after another. An affine register
// needs no block: its first word has its value in the block's first iteration, and its second word has its stride.
type blockLoop struct {
	*nest.Nest
	variation
	loop  *nest.Stmt
	place map[nest.Reg]int // the block of each register that has one
	count int
	free  []int
	last  map[nest.Reg]*nest.Stmt // the reader after which a block is free
	// invariants lists the values from outside the loop that must be broadcast into blocks.
	invariants []nest.Reg
	inside     map[nest.Reg]bool
}

// length is the number of iterations in the block under way.
func (t *thread) length() int { return len(t.current[0]) }

func (t *thread) block(place int, typ ir.Type) []byte {
	t.current[place] = t.blocks[place*blockBytes:][:t.length()*typ.Size()]
	return t.current[place]
}

// canRunInBlocks reports whether the loop's guards, branches and inner loops are the same in every iteration,
// and the positions of its stores are affine.
func canRunInBlocks(n *nest.Nest, loop *nest.Stmt) bool {
	v := variationOf(n, loop)
	for s := range nest.All(loop.Body...) {
		varies := slices.ContainsFunc(s.Args, func(r nest.Reg) bool { return v.varies[r] })
		if varies && (s.Kind == nest.Below || s.Kind >= nest.Guard || (s.Kind == nest.Store && !v.affine[s.Args[0]])) {
			return false
		}
	}
	return true
}

func compileBlocks(n *nest.Nest, loop *nest.Stmt) step {
	b := &blockLoop{
		Nest: n, variation: variationOf(n, loop), loop: loop, count: 1,
		place: map[nest.Reg]int{}, last: map[nest.Reg]*nest.Stmt{}, inside: map[nest.Reg]bool{loop.Dst: true},
	}
	b.findLastReaders(loop.Body)
	var steps []step
	for _, s := range loop.Body {
		steps = append(steps, b.compile(s))
	}
	body, weight := sequence(steps), loop.Weight()
	return func(t *thread) *nest.Stmt {
		from, to := t.frame.Int(loop.Args[0]), t.frame.Int(loop.Args[1])
		if len(t.current) < b.count {
			t.current, t.blocks = make([][]byte, b.count), ir.HostBuffer(int64(b.count*blockBytes)).Host
		}
		t.fuel -= max(to-from, 0) * weight
		t.current[0] = t.blocks[:min(max(to-from, 0), blockSize)]
		for _, r := range b.invariants {
			simd.Fill(t.block(b.place[r], n.Type(r)), t.frame[r].Bytes(n.Type(r)))
		}
		for ; from < to; from += blockSize {
			t.current[0], t.frame[loop.Dst] = t.blocks[:min(to-from, blockSize)], ir.Scalar{uint64(from), 1}
			if target := body(t); target != nil {
				return beyond(loop, target)
			}
		}
		return nil
	}
}

// findLastReaders finds where each value dies. One that is read inside a nested statement never does, as that may run again.
func (b *blockLoop) findLastReaders(block []*nest.Stmt) {
	own := map[nest.Reg]bool{}
	for _, s := range block {
		b.inside[s.Dst], own[s.Dst] = true, b.Registers[s.Dst].Role == nest.Value
		for _, arg := range s.Args {
			if own[arg] {
				b.last[arg] = s
			}
		}
		b.findLastReaders(s.Body)
		b.findLastReaders(s.Else)
		for inner := range nest.All(slices.Concat(s.Body, s.Else)...) {
			for _, arg := range inner.Args {
				if own[arg] {
					own[arg] = false
					delete(b.last, arg)
				}
			}
		}
	}
}

// take allocates a block. A lasting one is never freed, and so must be one that no other value uses.
func (b *blockLoop) take(lasting bool) int {
	if last := len(b.free) - 1; last >= 0 && !lasting {
		place := b.free[last]
		b.free = b.free[:last]
		return place
	}
	b.count++
	return b.count - 1
}

func (b *blockLoop) result(r nest.Reg) int {
	if b.place[r] == 0 {
		b.place[r] = b.take(b.last[r] == nil)
	}
	return b.place[r]
}

// operand gives a register's values in the block under way. If it fills a temporary block for that, it adds it to borrowed.
func (b *blockLoop) operand(r nest.Reg, borrowed *[]int) func(*thread) []byte {
	typ := b.Type(r)
	if b.inside[r] && (b.affine[r] || !b.varies[r]) {
		place, affine := b.take(false), b.affine[r]
		*borrowed = append(*borrowed, place)
		return func(t *thread) []byte {
			values := t.block(place, typ)
			if affine {
				simd.Iota(ir.Elements[int64](values), t.frame.Int(r), int64(t.frame[r][1]))
			} else {
				simd.Fill(values, t.frame[r].Bytes(typ))
			}
			return values
		}
	}
	if !b.inside[r] && b.place[r] == 0 {
		b.invariants = append(b.invariants, r)
	}
	place, size := b.result(r), typ.Size()
	return func(t *thread) []byte { return t.current[place][:t.length()*size] }
}

func (b *blockLoop) compile(s *nest.Stmt) step {
	switch {
	case s.Kind <= nest.Worker && !b.varies[s.Dst], s.Kind >= nest.Guard:
		return compileScalar(b.Nest, s, b.compile)
	case b.affine[s.Dst]:
		return b.compileAffine(s)
	}
	var borrowed []int
	run := b.compileVarying(s, &borrowed)
	b.free = append(b.free, borrowed...)
	for _, arg := range s.Args {
		if b.last[arg] == s && b.place[arg] != 0 {
			b.free = append(b.free, b.place[arg])
			delete(b.last, arg)
		}
	}
	return func(t *thread) *nest.Stmt { run(t); return nil }
}

// stride gives the stride of a register that is affine or does not vary.
func (b *blockLoop) stride(r nest.Reg) func(*thread) int64 {
	if b.affine[r] {
		return func(t *thread) int64 { return int64(t.frame[r][1]) }
	}
	return func(*thread) int64 { return 0 }
}

func (b *blockLoop) compileAffine(s *nest.Stmt) step {
	f, xStep, yStep := commonOnInts(s.Op.Code()), b.stride(s.Args[0]), b.stride(s.Args[1])
	return func(t *thread) *nest.Stmt {
		x, y := t.frame.Int(s.Args[0]), t.frame.Int(s.Args[1])
		t.frame[s.Dst] = ir.Scalar{uint64(f(x, y)), uint64(f(x+xStep(t), y+yStep(t)) - f(x, y))}
		return nil
	}
}

func (b *blockLoop) compileVarying(s *nest.Stmt, borrowed *[]int) func(*thread) {
	typ := b.Type(s.Dst)
	switch s.Kind {
	case nest.Load:
		return b.compileLoad(s, borrowed)
	case nest.Store:
		values, stride, size := b.operand(s.Args[1], borrowed), b.stride(s.Args[0]), b.Type(s.Args[1]).Size()
		return func(t *thread) {
			simd.CopyStrided(size, t.length(), simd.Run{Memory: t.buffers[s.Buffer], At: t.frame.Int(s.Args[0]), Stride: stride(t)}, simd.Run{Memory: values(t), Stride: 1})
		}
	case nest.Combine:
		values, place, function, size := b.operand(s.Args[0], borrowed), b.take(false), b.Function(s), typ.Size()
		*borrowed = append(*borrowed, place)
		return func(t *thread) {
			left, tree, total := values(t), t.block(place, typ), t.frame[s.Dst].Bytes(typ)
			for n := t.length(); n > 1; n /= 2 {
				half := n / 2 * size
				if n%2 == 1 {
					function(total, total, left[2*half:][:size], nil)
				}
				function(tree[:half], left[:half], left[half:2*half], nil)
				left = tree
			}
			function(total, total, left[:size], nil)
		}
	case nest.Uniform:
		positions, place, size := b.operand(s.Args[2], borrowed), b.result(s.Dst), typ.Size()
		return func(t *thread) {
			values := t.block(place, typ)
			if b.unitStride[s.Args[2]] {
				uniform(typ, values, t.frame, s, t.frame.Int(s.Args[2]))
				return
			}
			for i, at := range ir.Elements[int64](positions(t)) {
				uniform(typ, values[i*size:][:size], t.frame, s, at)
			}
		}
	}
	var operands []func(*thread) []byte
	for _, arg := range s.Args {
		operands = append(operands, b.operand(arg, borrowed))
	}
	place, function := b.result(s.Dst), ops.Converter(typ, typ)
	if s.Kind != nest.Copy {
		function = b.Function(s)
	}
	return func(t *thread) {
		var args [3][]byte
		for i, values := range operands {
			args[i] = values(t)
		}
		function(t.block(place, typ), args[0], args[1], args[2])
	}
}

func (b *blockLoop) compileLoad(s *nest.Stmt, borrowed *[]int) func(*thread) {
	typ, position := b.Type(s.Dst), s.Args[0]
	size := typ.Size()
	if !b.affine[position] {
		positions, place := b.operand(position, borrowed), b.result(s.Dst)
		return func(t *thread) {
			simd.Gather(size, t.block(place, typ), t.buffers[s.Buffer], 0, ir.Elements[int64](positions(t)))
		}
	}
	place := b.result(s.Dst)
	return func(t *thread) {
		from := simd.Run{Memory: t.buffers[s.Buffer], At: t.frame.Int(position), Stride: int64(t.frame[position][1])}
		if from.Stride == 1 { // the stores come after every use
			t.current[place] = from.Memory[from.At*int64(size):][:t.length()*size]
		} else {
			simd.CopyStrided(size, t.length(), simd.Run{Memory: t.block(place, typ), Stride: 1}, from)
		}
	}
}
