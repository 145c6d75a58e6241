package derive

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Adjoint takes a function's cotangents back through some of its iterations. It starts from the variables and the
// buffers that the function has before those, and changes them.
type Adjoint struct {
	// Items is nil unless the function's root is parallel. Each of its iterations goes forward and back by itself.
	Items *nest.Nest
	// Rest runs after that, or else does all the work. It has all the registers and buffers of both.
	Rest *nest.Nest

	// Seeds has the cotangent of each output, and Results that of each input, as variables and buffers. All cotangents
	// must start as Zero, and are passed on from the run of some iterations to that of the ones before.
	Seeds, Results []Slot
	Twins          map[int]int // the buffer of the function for each buffer of cotangents
	Tapes          []Tape
	// IsFirst is an Input, which is true if the iterations are the function's first.
	IsFirst nest.Reg
	// Measures is an Input, or 0. If there is one, the Items must run with it true, and again from the start with it false.
	Measures nest.Reg

	// Batch is an Input, or 0. If there is one, an iteration of the root of Items does so many items.
	Batch nest.Reg

	items                      nest.Reg // the iterations of that root
	pooledLength, poolCapacity nest.Reg
	capacities                 []nest.Reg
	multiples                  []multiple
	sums                       []int
}

// IsSum reports whether a buffer must start as +0, even in a careful adjoint.
func (a *Adjoint) IsSum(buffer int) bool { return slices.Contains(a.sums, buffer) }

// multiple is an Input that follows from the length of a buffer.
type multiple struct {
	input  nest.Reg
	buffer int
	times  int64
}

// Adjoints makes those of one function, and keeps them.
type Adjoints struct {
	function     *Function
	machine      nest.Machine
	isCareful    bool
	mayHaveItems bool
	outlines     map[bool]*outline // by whether they have items
	made         map[string]*Adjoint
}

// Adjoints is for a machine. See chainRule for what a careful one is.
func (f *Function) Adjoints(machine nest.Machine, isCareful bool) *Adjoints {
	return &Adjoints{f, machine, isCareful, f.canHaveItems(), map[bool]*outline{}, map[string]*Adjoint{}}
}

// Run is the sizes for which an adjoint is wanted.
type Run struct {
	Frame       nest.Frame // of the function
	Lengths     []int64    // of its buffers
	MostBatched int64      // items that a core has room for the tapes of
	InOrder     bool       // its parallel root may write an element twice
}

// A batch of largestBatch fills the widest vectors twice or more. It is smaller if the cores would have under leastBatches to share.
const largestBatch, leastBatches = 256, 32

// For gives an adjoint, and the values of those of its own inputs that hold for all iterations of the run.
// It gives nil for a nest with a TimeLoop that would need a tape.
func (a *Adjoints) For(run Run) (*Adjoint, map[nest.Reg]int64) {
	for hasItems := !run.InOrder && a.mayHaveItems; ; hasItems = false {
		if a.outlines[hasItems] == nil {
			a.outlines[hasItems] = newOutline(newNormal(a.function, hasItems, a.isCareful))
		}
		o, inputs := a.outlines[hasItems], map[nest.Reg]int64{}
		for buffer, length := range o.lengths {
			inputs[length] = run.Lengths[buffer]
		}
		frame := o.Nest.FrameFrom(run.Frame)
		for r, x := range inputs {
			frame.SetInt(r, x)
		}
		o.Nest.RunPrologue(frame)
		arranged, isPossible := o.arrange(frame, run.Lengths, a.machine.GPU)
		if time := o.Nest.TimeLoop; a.function.Nest.TimeLoop != nil && (!hasItems || !isPossible || (time != nil && contains(time, o.active.touches))) {
			return nil, nil
		}
		if !isPossible {
			continue
		}
		key := arranged.key(o)
		if a.made[key] == nil {
			a.made[key] = a.write(o, arranged, o.Nest.Estimate(frame, 1))
		}
		adjoint := a.made[key]
		count := frame.Int(o.main().Args[1])
		if adjoint.Batch != 0 {
			inputs[adjoint.Batch] = min(int64(1)<<bits.Len64(uint64(count/leastBatches/2)), largestBatch, run.MostBatched)
			count = ir.CeilDiv(count, inputs[adjoint.Batch])
		}
		inputs[adjoint.items] = count
		inputs[adjoint.pooledLength], inputs[adjoint.poolCapacity] = arranged.pooledLength, arranged.pooledLength*int64(len(arranged.pooled))
		for i, s := range arranged.stages {
			inputs[adjoint.capacities[i]] = s.elements
		}
		for _, m := range adjoint.multiples {
			inputs[m.input] = m.times * run.Lengths[m.buffer]
		}
		return adjoint, inputs
	}
}

// canHaveItems is false if a derivative passes from the root to a variable, or from before it into one.
func (f *Function) canHaveItems() bool {
	active := f.active()
	return f.Nest.Root.Parallel() && !slices.ContainsFunc(f.Outputs, func(out Slot) bool { return !out.IsBuffer && active.Has(out) }) &&
		!slices.ContainsFunc(f.Nest.Prologue, func(s *nest.Stmt) bool { return isSet(f.Nest, s) && active.touches(s) })
}

func (a *Adjoints) write(o *outline, arranged arrangement, estimate *nest.Estimate) *Adjoint {
	unmoved := arranged
	unmoved.moves, unmoved.pooled = nil, nil
	chosen, uses := o.chooseSaving(estimate, func(restored map[int]bool) []use {
		w := a.newSweeps(o, unmoved, saving{restored: restored})
		w.isRehearsal = true
		w.write()
		return w.uses
	})
	if slices.ContainsFunc(arranged.pooled, func(buffer int) bool { return chosen.restored[buffer] }) { // a move loses what it overwrites
		arranged = unmoved
	}
	w := a.newSweeps(o, arranged, chosen)
	for _, u := range uses {
		w.usesBy[u.by] = append(w.usesBy[u.by], u.value)
	}
	w.write()
	return w.result
}

func (a *Adjoints) newSweeps(o *outline, arranged arrangement, chosen saving) *sweeps {
	w := &sweeps{outline: o, arrangement: arranged, saving: chosen, result: &Adjoint{Twins: map[int]int{}, IsFirst: o.isFirst}}
	w.chain = chainRule{f: &o.Function, active: o.active, isCareful: a.isCareful}
	w.usesBy, w.variables, w.buffers = map[*nest.Stmt][]nest.Reg{}, map[nest.Reg]nest.Reg{}, map[int]int{}
	w.scattering = scattering{map[*stage]nest.Reg{}, map[*nest.Stmt]int{}, map[sharedCotangent]int{}, map[int]fixedPoint{}}
	w.begin(o.Nest)
	w.result.items, w.result.pooledLength, w.result.poolCapacity = w.Input(ir.I64, "items"), w.Input(ir.I64, "length"), w.Input(ir.I64, "room")
	if len(arranged.atomic) > 0 && a.machine.Kernels && a.machine.Doubles && a.machine.Atomics {
		w.result.Measures = w.Input(ir.Bool, "measures")
	}
	if !a.machine.Kernels && w.canBatch() {
		w.result.Batch = w.Input(ir.I64, "batch")
	}
	for _, s := range arranged.stages {
		w.capacities[s] = w.Input(ir.I64, "room")
		w.result.capacities = append(w.result.capacities, w.capacities[s])
	}
	w.declareCotangents(a.function)
	return w
}

// begin starts a nest, which has the registers and the buffers of an earlier one.
func (w *sweeps) begin(earlier *nest.Nest) {
	w.copier = newCopier(w.outline.Nest, earlier, w.Table)
	w.each, w.dropsGrafts, w.chain.b, w.worker = w.forward, true, w.Builder, w.Int(0)
	w.values, w.cotangents, w.gathering = map[nest.Reg]nest.Reg{}, map[nest.Reg]nest.Reg{}, map[nest.Reg]nest.Reg{}
	w.block(w.source.Prologue)
}

func (w *sweeps) declareCotangents(f *Function) {
	for i, buffer := range w.source.Buffers {
		w.Builder.Nest.Buffers[i].Kept = false
		if w.active.buffers[i] {
			// Scratch memory that the function does not keep has no value from one iteration to the next, so it ends as zeros.
			isKept := buffer.Capacity == 0 || (f.Nest.Buffers[i].Kept && buffer.Shared)
			w.buffers[i] = w.Buffer(nest.Buffer{Type: buffer.Type, Name: "d" + buffer.Name, Capacity: buffer.Capacity, Shared: buffer.Shared, Zeroed: true, Kept: isKept})
			w.result.Twins[w.buffers[i]] = i
		}
	}
	for r, register := range w.source.Registers {
		if w.active.registers[r] && register.Role != nest.Value {
			w.variables[nest.Reg(r)] = w.Variable(register.Type, "d"+register.Name)
		}
	}
	twin := func(s Slot) Slot {
		if s.IsBuffer && w.active.Has(s) {
			return InBuffer(w.buffers[s.Buffer])
		}
		return Slot{Reg: w.variables[s.Reg]}
	}
	for _, out := range f.Outputs {
		w.result.Seeds = append(w.result.Seeds, twin(out))
	}
	for _, in := range f.Inputs {
		w.result.Results = append(w.result.Results, twin(in))
	}
	for _, r := range slices.Sorted(maps.Keys(w.variables)) {
		if w.source.Registers[r].Role == nest.Input || slices.Contains(f.Nest.Results, r) {
			w.carried = append(w.carried, w.variables[r])
		}
	}
}

func (w *sweeps) write() {
	body := w.source.Root.Body
	var perItem map[nest.Reg]int
	if w.hasItems {
		body = body[:len(body)-1]
		perItem = w.writeItems(body)
		w.begin(w.result.Items)
	}
	w.Loop(nest.Serial, w.Int(0), w.Int(1), func(root *nest.Stmt) {
		root.Exit = Interrupted
		for _, r := range slices.Sorted(maps.Keys(w.variables)) {
			if !slices.Contains(w.carried, w.variables[r]) {
				w.Set(w.variables[r], w.chain.zero(w.source.Type(r)))
			}
		}
		if !w.hasItems {
			w.planTapes()
		}
		if len(w.pooled) > 0 {
			twins := make([]int, len(w.pooled))
			for i, buffer := range w.pooled {
				twins[i] = w.buffers[buffer]
			}
			w.valuePool, w.cotangentPool = w.newPool(w.pooled), w.newPool(twins)
			defer w.empty(w.cotangentPool)
		}
		w.block(body)
		if w.hasItems {
			w.addUpItems(perItem)
		}
		w.reverse(slices.Concat(w.source.Prologue, body))
		for _, r := range slices.Sorted(maps.Keys(w.cotangents)) {
			w.addTo(w.variables[r], w.cotangents[r])
		}
	})
	w.Nest.Results = w.carried
	w.result.Rest = w.finishSweeps()
}

// writeItems gives the buffers in which each iteration of its root leaves its cotangents of the values from before the loop.
func (w *sweeps) writeItems(before []*nest.Stmt) map[nest.Reg]int {
	perItem, main := map[nest.Reg]int{}, w.top
	item := func() {
		w.planTapes()
		w.block(main.Body)
		w.clearPrivate(main)
		w.reverse(main.Body)
	}
	count := w.reg(main.Args[1])
	if w.result.Batch != 0 {
		count = w.result.items
	}
	w.Loop(main.Order, w.Int(0), count, func(root *nest.Stmt) {
		root.Exit, w.renamed[main.Dst] = Interrupted, root.Dst
		if main.OfScript() {
			w.worker = w.Worker()
		}
		w.block(before)
		if w.result.Batch == 0 {
			item()
		} else {
			w.writeBatch(root.Dst, item)
		}
		for _, r := range slices.Sorted(maps.Keys(w.cotangents)) {
			perItem[r] = w.Buffer(nest.Buffer{Type: w.source.Type(r), Name: "each", Capacity: w.result.items, Shared: true, Kept: true})
			w.Store(perItem[r], root.Dst, w.cotangents[r])
		}
	})
	w.result.Items = w.finishSweeps()
	return perItem
}

// canBatch reports whether a processor could give each item a lane of a vector.
func (w *sweeps) canBatch() bool {
	return w.hasItems && w.top.OfScript() && !contains(w.top, func(s *nest.Stmt) bool { return s.Kind == nest.Worker || (s != w.top && s.Parallel()) })
}

// writeBatch has a loop over some neighbouring items, whose tapes are interleaved.
func (w *sweeps) writeBatch(number nest.Reg, item func()) {
	first := w.Op(ops.Mul, number, w.result.Batch)
	w.gather(w.top, func() {
		w.Loop(nest.AnyOrder, w.Int(0), w.Op(ops.Minimum, w.result.Batch, w.Op(ops.Sub, w.reg(w.top.Args[1]), first)), func(batch *nest.Stmt) {
			w.lane, w.renamed[w.top.Dst] = batch.Dst, w.Op(ops.Add, first, batch.Dst)
			item()
		})
	})
}

func (w *sweeps) addUpItems(perItem map[nest.Reg]int) {
	values, totals := slices.Sorted(maps.Keys(perItem)), map[nest.Reg]nest.Reg{}
	for _, r := range values {
		totals[r] = w.newTotal(w.source.Type(r))
	}
	w.Loop(nest.AnyOrder, w.Int(0), w.result.items, func(pass *nest.Stmt) {
		for _, r := range values {
			w.addTo(totals[r], w.Load(perItem[r], pass.Dst))
		}
	})
	for _, r := range values {
		w.add(r, w.Convert(w.Get(totals[r]), w.source.Type(r)))
	}
	w.current = w.top
	w.addStaged(w.top)
	for _, buffer := range slices.Sorted(maps.Keys(w.sums)) {
		w.addFixedPointSums(buffer)
	}
}

func (w *sweeps) finishSweeps() *nest.Nest {
	w.Nest.IsReplay = true
	n := w.finish()
	for _, t := range w.tapes {
		for _, loop := range slices.Concat(t.outer, t.inner) {
			t.Loops = append(t.Loops, w.copies[loop])
		}
		t.Buffers = slices.DeleteFunc(t.Buffers, func(i int) bool { return !n.Buffers[i].Used })
		if len(t.Buffers) > 0 || !t.IsExact { // its guards remain, even if nothing is left to save
			w.result.Tapes = append(w.result.Tapes, t.Tape)
		}
	}
	w.tapes = nil
	return n
}
