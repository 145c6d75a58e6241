package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/ir"
)

// maxCopiedGenerator is the most nodes that a slice recomputes rather than stores. It covers
// range, linspace and randn.
const maxCopiedGenerator = 16

// remap copies the graph with every leaf's layout changed, which is how a slice or a reshape
// becomes index arithmetic. The change sees each layout broadcast to a's shape.
func (d *Device) remap(a *Array, change func(layout) layout) *Array {
	s := change(denseLayout(a.shape)).shape
	mark := d.Mark()
	for _, node := range d.walk.start(a) {
		if node.kind == ir.Constant && node.rank == 0 && node != a {
			node.visit.image = node
			continue
		}
		image := &Array{
			typ: node.typ, layout: layout{shape: s}, kind: node.kind, op: node.op, arity: node.arity,
			table: node.table, scalar: node.scalar, storage: node.storage,
		}
		for i, arg := range node.operands() {
			image.args[i] = arg.visit.image
		}
		if node.addressed() {
			image.layout = change(node.broadcastTo(a.shape))
		}
		node.visit.image = d.add(image)
	}
	return d.sweepExcept(mark, a.visit.image)
}

// addressed reports whether the node's layout says where its elements come from.
func (a *Array) addressed() bool {
	return a.kind == ir.Load || a.kind == ir.Index || a.kind == ir.Uniform
}

// viewOf changes an array's layout. A pending array is computed first, or a stencil would compute
// it once for each neighbour; but not a generator, nor one that is too large to store.
func (d *Device) viewOf(a *Array, change func(layout) layout) (*Array, error) {
	if a.arity > 0 && d.fits(a) {
		if nodes := d.walk.start(a); len(nodes) > maxCopiedGenerator || d.walk.readsBuffers() {
			if err := d.compute(a); err != nil {
				return nil, err
			}
		}
	}
	return d.remap(a, change), nil
}

// Slice applies ranges to the leading axes. At least one axis must remain; Element reads one element.
func (a *Array) Slice(ranges ...Range) (*Array, error) {
	if err := a.checkRanges(ranges); err != nil {
		return nil, err
	}
	return a.dev.viewOf(a, func(l layout) layout { return l.sliced(ranges) })
}

// Permute makes axes[i] the i-th axis, as a view. axes must name each axis once.
func (a *Array) Permute(axes ...int) (*Array, error) {
	return a.dev.viewOf(a, func(l layout) layout { return l.permuted(axes) })
}

// Reshape keeps the elements in row-major order.
func (a *Array) Reshape(sizes ...int) (*Array, error) {
	s, err := newShape(sizes)
	if err != nil {
		return nil, err
	}
	if s.size() != a.size() {
		return nil, fmt.Errorf("cannot reshape %d elements to %s, which has %d", a.size(), s, s.size())
	}
	return a.dev.reshape(a, s)
}

func (d *Device) reshape(a *Array, s shape) (*Array, error) {
	if s == a.shape {
		return a, nil
	}
	for _, node := range d.walk.start(a) {
		if _, ok := node.broadcastTo(a.shape).reshaped(s); node.addressed() && !ok {
			var err error
			if a, err = d.dense(a); err != nil {
				return nil, err
			}
			break
		}
	}
	return d.bounded(d.remap(a, func(l layout) layout {
		l, _ = l.reshaped(s)
		return l
	}))
}

// reshaped reports whether index arithmetic can give the layout another shape: either only axes
// of length 1 come and go, or the elements are evenly spaced.
func (l layout) reshaped(s shape) (layout, bool) {
	var dims, strides [ir.MaxRank]int64
	n := 0
	for i := range l.rank {
		if l.dims[i] != 1 {
			dims[n], strides[n] = l.dims[i], l.strides[i]
			n++
		}
	}
	result, matched := layout{shape: s, offset: l.offset}, 0
	for i := range s.rank {
		if matched < n && s.dims[i] == dims[matched] {
			result.strides[i] = strides[matched]
			matched++
		}
	}
	if matched == n {
		return result, true
	}
	result.strides = denseLayout(s).strides
	for i := range s.rank {
		result.strides[i] *= strides[n-1]
	}
	for i := 1; i < n; i++ {
		if strides[i-1] != strides[i]*dims[i] {
			return result, false
		}
	}
	return result, true
}
