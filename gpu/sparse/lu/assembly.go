package lu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// A pivot is at least this fraction of the largest entry of its row. A row that has none is delayed until the parent.
	pivotThreshold = 0.01
	// Once a front has been left more than mostDelayed rows, it may take any pivot. Otherwise the delays could end in a dense matrix.
	mostDelayed = 256
)

// supernode is the part of the factors that one front gave.
type supernode[T Element] struct {
	// Both begin with those of the pivots.
	rows, columns []int32
	pivots        int
	// upper has the pivots' rows whole, with the multipliers to the left of the diagonal. lower has the multipliers of the other rows.
	upper, lower []T
}

// assembler goes through the tree. What is left of each front waits on a stack until its parent adds it in.
type assembler[T Element] struct {
	Means
	matrix, transpose *Matrix[T]
	limitsDelays      bool
	forced            bool // some front has had to take any pivot

	supernodes []supernode[T]
	bytes      int64
	waiting    []supernode[T] // whose contribution blocks are on the stack
	stack      []T
	front      front[T]
	// rowAt and columnAt give places in the front, where inFront has its number. A variable is done once it has been in a node's pivots.
	rowAt, columnAt, inFront []int32
	done                     []bool
	border, places           []int32
}

func factorTree[T Element](m, transpose *Matrix[T], t *tree, means Means, limitsDelays bool) (_ []supernode[T], forced bool, _ error) {
	n := int(m.order())
	a := &assembler[T]{
		Means: means, matrix: m, transpose: transpose, limitsDelays: limitsDelays, supernodes: make([]supernode[T], 0, len(t.nodes)), front: front[T]{Means: means},
		rowAt: make([]int32, n), columnAt: make([]int32, n), inFront: slices.Repeat([]int32{none}, n), done: make([]bool, n),
	}
	variables := t.variables
	for number, node := range t.nodes {
		if err := a.factorNode(int32(number), variables[:node.pivots], int(node.children)); err != nil {
			return nil, a.forced, err
		}
		variables = variables[node.pivots:]
	}
	if root := a.waiting[0]; root.pivots < len(root.rows) {
		return nil, a.forced, &SingularError{Rank: n - len(root.rows) + root.pivots, Order: n}
	}
	return a.supernodes, a.forced, nil
}

func (a *assembler[T]) factorNode(number int32, own []int32, childCount int) error {
	f, children := &a.front, a.waiting[len(a.waiting)-childCount:]
	a.findBorder(number, own, children)
	a.layOut(own, children)
	size := len(f.rows)
	if err := a.checkRoom(a.bytes + int64(typeOf[T]().Size())*int64(len(a.stack)+2*size*size)); err != nil {
		return err
	}
	f.values = slices.Grow(f.values[:0], size*size)[:size*size]
	clear(f.values)
	a.addEntries(own)
	for _, child := range slices.Backward(children) {
		a.addContribution(child)
	}
	threshold := pivotThreshold
	if a.limitsDelays && f.summed-len(own) > mostDelayed+len(a.border) {
		threshold, a.forced = 0, true
	}
	if err := f.factor(threshold); err != nil {
		return err
	}
	a.waiting = append(a.waiting[:len(a.waiting)-childCount], a.keep())
	if ir.Stopped(a.Stop()) {
		return ir.ErrInterrupted
	}
	return nil
}

// findBorder lists the later variables that the node's own, or its children, are coupled to.
func (a *assembler[T]) findBorder(number int32, own []int32, children []supernode[T]) {
	a.border = a.border[:0]
	for _, i := range own {
		a.inFront[i] = number
	}
	add := func(variables []int32) {
		for _, i := range variables {
			if a.inFront[i] != number && !a.done[i] {
				a.inFront[i], a.border = number, append(a.border, i)
			}
		}
	}
	for _, child := range children {
		add(child.columns[child.pivots:])
	}
	for _, i := range own {
		inRow, _ := a.matrix.row(i)
		inColumn, _ := a.transpose.row(i)
		add(inRow)
		add(inColumn)
	}
}

// layOut names the front's rows and columns: the node's own, those that its children delayed, and the border.
func (a *assembler[T]) layOut(own []int32, children []supernode[T]) {
	f := &a.front
	f.rows, f.columns = append(f.rows[:0], own...), append(f.columns[:0], own...)
	for _, child := range children {
		for k := child.pivots; k < len(child.rows) && a.done[child.rows[k]]; k++ {
			f.rows, f.columns = append(f.rows, child.rows[k]), append(f.columns, child.columns[k])
		}
	}
	f.summed = len(f.rows)
	f.rows, f.columns = append(f.rows, a.border...), append(f.columns, a.border...)
	for k := range f.rows {
		a.rowAt[f.rows[k]], a.columnAt[f.columns[k]] = int32(k), int32(k)
	}
}

// addEntries takes each entry of the matrix at the first of its row and its column.
func (a *assembler[T]) addEntries(own []int32) {
	f := &a.front
	for k, i := range own {
		columns, values := a.matrix.row(i)
		for e, j := range columns {
			if !a.done[j] {
				f.row(k)[a.columnAt[j]] = values[e]
			}
		}
		a.done[i] = true
		rows, values := a.transpose.row(i)
		for e, j := range rows {
			if !a.done[j] {
				f.row(int(a.rowAt[j]))[k] = values[e]
			}
		}
	}
}

// addContribution takes the block from the top of the stack.
func (a *assembler[T]) addContribution(child supernode[T]) {
	a.places = a.places[:0]
	for _, j := range child.columns[child.pivots:] {
		a.places = append(a.places, a.columnAt[j])
	}
	places, size := a.places, len(a.places)
	bottom := len(a.stack) - size*size
	for k, i := range child.rows[child.pivots:] {
		row, block := a.front.row(int(a.rowAt[i])), a.stack[bottom+k*size:][:size]
		for e, place := range places {
			row[place] += block[e]
		}
	}
	a.stack = a.stack[:bottom]
}

// keep copies the front's part of the factors, and puts the rest on the stack.
func (a *assembler[T]) keep() supernode[T] {
	f := &a.front
	size, pivots := len(f.rows), f.pivots
	names, values := slices.Concat(f.rows, f.columns), make([]T, 0, pivots*(2*size-pivots))
	values = append(values, f.values[:pivots*size]...)
	for k := pivots; k < size; k++ {
		values, a.stack = append(values, f.row(k)[:pivots]...), append(a.stack, f.row(k)[pivots:]...)
	}
	s := supernode[T]{rows: names[:size], columns: names[size:], pivots: pivots, upper: values[:pivots*size], lower: values[pivots*size:]}
	if pivots > 0 {
		a.supernodes, a.bytes = append(a.supernodes, s), a.bytes+int64(len(values))*int64(typeOf[T]().Size())
	}
	return s
}
