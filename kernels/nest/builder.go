package nest

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Builder writes a nest. As it goes it folds constants, reuses common subexpressions, and hoists each value to the
// outermost block that has its operands.
type Builder struct {
	// Tag is the caller's number for the part of the script that new statements come from.
	Tag   int
	Nest  *Nest
	table *ops.Table
	facts []fact
	open  []*block // the prologue, then each block around the next statement

	constants [ir.TypeCount]map[ir.Scalar]Reg
	values    map[valueKey]Reg
	guarded   map[Reg]*block
	epoch     int // counts the points at which memory may have changed; a load is reused only within one
	folding   Frame
	spare     []Reg // the numbers of an earlier nest's values; see Extend
}

type block struct {
	body   []*Stmt
	depth  int
	closed bool
	loop   *Stmt // whose body this is
}

// fact is what is known of a register.
type fact struct {
	block         *block
	form          *Form // of an I64 that is a sum of others
	bounds        []bound
	dataDependent bool // it may depend on what memory holds
}

type valueKey struct {
	kind          Kind
	typ           ir.Type
	op            *ops.Op
	args          [3]Reg
	buffer, epoch int
}

// NewBuilder starts an empty nest.
func NewBuilder(table *ops.Table) *Builder {
	b := &Builder{
		Nest: &Nest{}, table: table, open: []*block{{}},
		values: map[valueKey]Reg{}, guarded: map[Reg]*block{},
	}
	b.register(Register{Role: Constant}, b.open[0])
	b.Nest.Limit = b.Input(ir.I64, "limit")
	return b
}

func (b *Builder) register(r Register, in *block) Reg {
	r.Depth = in.depth
	if last := len(b.spare) - 1; last >= 0 && r.Role == Value {
		number := b.spare[last]
		b.spare, b.Nest.Registers[number], b.facts[number] = b.spare[:last], r, fact{block: in}
		return number
	}
	b.Nest.Registers, b.facts, b.folding = append(b.Nest.Registers, r), append(b.facts, fact{block: in}), append(b.folding, r.Value)
	return Reg(len(b.facts) - 1)
}

func (b *Builder) current() *block { return b.open[len(b.open)-1] }

func (b *Builder) emit(s *Stmt) {
	s.Tag = b.Tag
	b.current().body = append(b.current().body, s)
}

// Type is the type of a register.
func (b *Builder) Type(r Reg) ir.Type { return b.Nest.Type(r) }

// Depth is that of the block that defines a register.
func (b *Builder) Depth(r Reg) int { return b.facts[r].block.depth }

// Visible reports whether the next statement may use a register.
func (b *Builder) Visible(r Reg) bool { return !b.facts[r].block.closed }

// Place is a block of the nest. What is computed or checked there holds until the block ends.
type Place struct{ block *block }

// Here is the block of the next statement.
func (b *Builder) Here() Place { return Place{b.current()} }

// Open reports whether the next statement is inside the block.
func (p Place) Open() bool { return p.block != nil && !p.block.closed }

// ReturnTo abandons the blocks that have been begun inside a place and not ended.
func (b *Builder) ReturnTo(p Place) {
	for _, inner := range b.open[p.block.depth+1:] {
		inner.closed = true
	}
	b.open = b.open[:p.block.depth+1]
}

// Foreseeable reports whether a value follows from the inputs and the loops' counters alone.
func (b *Builder) Foreseeable(r Reg) bool { return !b.facts[r].dataDependent }

// Scalar gives a constant.
func (b *Builder) Scalar(t ir.Type, x ir.Scalar) Reg {
	r := b.constants[t][x]
	if r != 0 {
		return r
	}
	r = b.register(Register{Type: t, Role: Constant, Value: x}, b.open[0])
	b.noteConstant(r)
	return r
}

func (b *Builder) noteConstant(r Reg) {
	register := b.Nest.Registers[r]
	if b.constants[register.Type] == nil {
		b.constants[register.Type] = map[ir.Scalar]Reg{}
	}
	b.constants[register.Type][register.Value] = r
}

// Int, Real and Bool give constants.
func (b *Builder) Int(x int64) Reg { return b.Scalar(ir.I64, ir.Scalar{uint64(x)}) }

func (b *Builder) Real(x float64) Reg { return b.Scalar(ir.F64, ir.Scalar{math.Float64bits(x)}) }

func (b *Builder) Bool(x bool) Reg {
	if x {
		return b.Scalar(ir.Bool, ir.Scalar{1})
	}
	return b.Scalar(ir.Bool, ir.Scalar{})
}

// Constant gives the value of a register, if that is one.
func (b *Builder) Constant(r Reg) (x ir.Scalar, is bool) {
	return b.Nest.Registers[r].Value, b.Nest.Registers[r].Role == Constant
}

// Input is a register for the caller to set.
func (b *Builder) Input(t ir.Type, name string) Reg {
	return b.register(Register{Type: t, Role: Input, Name: name}, b.open[0])
}

// Variable starts as 0.
func (b *Builder) Variable(t ir.Type, name string) Reg {
	return b.register(Register{Type: t, Role: Variable, Name: name}, b.open[0])
}

// Label gives a value the name of the first variable that holds it.
func (b *Builder) Label(r Reg, name string) {
	if register := &b.Nest.Registers[r]; register.Role == Value {
		register.Name = cmp.Or(register.Name, name)
	}
}

// AtMost tells an Estimate how large a value that depends on memory can be.
func (b *Builder) AtMost(r, most Reg) { b.Nest.Registers[r].Most = most }

// Initialize gives a variable a value from the prologue.
func (b *Builder) Initialize(variable, x Reg) {
	b.open[0].body = append(b.open[0].body, &Stmt{Kind: Copy, Dst: variable, Args: []Reg{x}})
}

// Set writes a variable.
func (b *Builder) Set(variable, x Reg) { b.emit(&Stmt{Kind: Copy, Dst: variable, Args: []Reg{x}}) }

// Get gives the value that a variable has now.
func (b *Builder) Get(variable Reg) Reg {
	r := b.register(Register{Type: b.Type(variable), Name: b.Nest.Registers[variable].Name}, b.current())
	b.facts[r].dataDependent = true
	b.emit(&Stmt{Kind: Copy, Dst: r, Args: []Reg{variable}})
	return r
}

// value gives the result of a statement that has no effect: a constant, an earlier result, or a new statement that is
// hoisted no further out than the given block.
func (b *Builder) value(key valueKey, arity int, outermost *block) Reg {
	if r := b.values[key]; r != 0 && b.Visible(r) {
		return r
	}
	s := &Stmt{Kind: key.kind, Op: key.op, Buffer: key.buffer, Args: slices.Clone(key.args[:arity]), Tag: b.Tag}
	constant, data := key.kind <= Below, key.kind == Load
	for _, arg := range s.Args {
		if in := b.facts[arg].block; in.depth > outermost.depth {
			outermost = in
		}
		constant, data = constant && b.Nest.Registers[arg].Role == Constant, data || b.facts[arg].dataDependent
	}
	// A slow operation is not hoisted out of a branch, where it might not have run, unless that takes it out of a loop too.
	for key.op != nil && key.op.ULP > 0 && !constant && outermost != b.current() && b.open[outermost.depth+1].loop == nil {
		outermost = b.open[outermost.depth+1]
	}
	s.Dst = b.register(Register{Type: key.typ}, outermost)
	b.facts[s.Dst].dataDependent = data
	if constant {
		b.Nest.Evaluate(s, b.folding)
		x := b.folding[s.Dst]
		if int(s.Dst) == len(b.facts)-1 { // or each run would pay for its place in the frame
			b.Nest.Registers, b.facts, b.folding = b.Nest.Registers[:s.Dst], b.facts[:s.Dst], b.folding[:s.Dst]
		}
		return b.Scalar(key.typ, x)
	}
	outermost.body, b.values[key] = append(outermost.body, s), s.Dst
	return s.Dst
}

// Op applies a row of the table to operands of the types that it works in.
func (b *Builder) Op(code ops.Code, args ...Reg) Reg { return b.Apply(b.table.Row(code), args...) }

// Apply is Op for any row that has no formula.
func (b *Builder) Apply(op *ops.Op, args ...Reg) Reg {
	t := b.Type(args[len(args)-1])
	if r := b.simplified(op.Code(), t, args); r != 0 {
		return r
	}
	r := b.plain(op, args...)
	if b.Type(r) == ir.I64 {
		b.boundResult(r, op.Code(), args)
	}
	return r
}

func (b *Builder) plain(op *ops.Op, args ...Reg) Reg {
	key := valueKey{kind: Apply, op: op, typ: op.ResultType(b.Type(args[len(args)-1]))}
	copy(key.args[:], args)
	return b.value(key, len(args), b.open[0])
}

// simplified gives an existing or cheaper register with the operation's value, or 0 if it knows none.
func (b *Builder) simplified(code ops.Code, t ir.Type, args []Reg) Reg {
	first, constant := b.Constant(args[0])
	switch {
	case code == ops.Where && args[1] == args[2]:
		return args[1]
	case (code == ops.Conj || code == ops.Real) && t.IsFloat():
		return args[0]
	case code == ops.Where && constant:
		return args[2-first[0]]
	case code == ops.And || code == ops.Or:
		for i, arg := range args {
			if x, is := b.Constant(arg); is && (x[0] == 1) == (code == ops.And) {
				return args[1-i]
			} else if is {
				return arg
			}
		}
	case t == ir.I64:
		return b.simplifiedInts(code, args)
	}
	return 0
}

// Convert gives a value in another type.
func (b *Builder) Convert(x Reg, t ir.Type) Reg {
	if b.Type(x) == t {
		return x
	}
	r := b.value(valueKey{kind: Convert, typ: t, args: [3]Reg{x}}, 1, b.open[0])
	if b.Type(x) == ir.Bool && t == ir.I64 {
		b.Assume(r, 0, 1)
	}
	return r
}

// Uniform draws a random number.
func (b *Builder) Uniform(t ir.Type, seed, stream, position Reg) Reg {
	return b.value(valueKey{kind: Uniform, typ: t, args: [3]Reg{seed, stream, position}}, 3, b.current())
}

// Worker tells apart the iterations that run side by side.
func (b *Builder) Worker() Reg {
	in := b.current()
	for _, outer := range b.open {
		if outer.loop != nil && outer.loop.OfScript() {
			in = outer
		}
	}
	return b.value(valueKey{kind: Worker, typ: ir.I64, buffer: in.depth}, 0, in)
}

// Buffer adds one.
func (b *Builder) Buffer(buffer Buffer) int {
	b.Nest.Buffers = append(b.Nest.Buffers, buffer)
	return len(b.Nest.Buffers) - 1
}

func (b *Builder) loadKey(buffer int, position Reg) valueKey {
	return valueKey{kind: Load, typ: b.Nest.Buffers[buffer].Type, buffer: buffer, epoch: b.epoch, args: [3]Reg{position}}
}

// Load reads an element.
func (b *Builder) Load(buffer int, position Reg) Reg {
	return b.value(b.loadKey(buffer, position), 1, b.current())
}

// LoadInvariant is a Load that is hoisted as far as its position allows. The buffer must not change, and the position must
// be in range without a guard.
func (b *Builder) LoadInvariant(buffer int, position Reg) Reg {
	return b.value(b.loadKey(buffer, position), 1, b.open[1])
}

// Store writes an element.
func (b *Builder) Store(buffer int, position, x Reg) {
	b.epoch++
	b.StoreNoAlias(buffer, position, x)
}

// StoreNoAlias is a Store after which earlier loads are still reused. The caller must know that it aliases none of them.
func (b *Builder) StoreNoAlias(buffer int, position, x Reg) {
	b.Nest.Buffers[buffer].Written = true
	b.emit(&Stmt{Kind: Store, Buffer: buffer, Args: []Reg{position, x}})
	b.values[b.loadKey(buffer, position)] = x
}

// Combine gathers a value into a variable.
func (b *Builder) Combine(code ops.Code, variable, x, identity Reg) {
	b.emit(&Stmt{Kind: Combine, Op: b.table.Row(code), Dst: variable, Args: []Reg{x, identity}})
}

// Accumulate combines a value into an element that other iterations may combine into at the same time.
func (b *Builder) Accumulate(code ops.Code, buffer int, position, x, identity Reg) {
	b.Scope(func(s *Stmt) {
		s.Op, s.Buffer, s.Args = b.table.Row(code), buffer, []Reg{position, x, identity}
		b.Store(buffer, position, b.Op(code, b.Load(buffer, position), x))
	})
}

// ExitUnless writes a guard, which leaves by the exit unless the condition holds. One that is known to hold is left out.
func (b *Builder) ExitUnless(holds Reg, exit int) {
	if in := b.guarded[holds]; holds != b.Bool(true) && (in == nil || in.closed) {
		b.guarded[holds] = b.current()
		b.emit(&Stmt{Kind: Guard, Args: []Reg{holds}, Exit: exit})
	}
}

// GuardBefore is ExitUnless before the loop under way, for a value from outside it.
func (b *Builder) GuardBefore(loop *Stmt, holds Reg, exit int) {
	in := b.open[b.Depth(loop.Dst)-1]
	in.body = append(in.body, &Stmt{Kind: Guard, Args: []Reg{holds}, Exit: exit})
}

// Require is ExitUnless for a value of depth 0, before anything runs.
func (b *Builder) Require(holds Reg, exit int) {
	if holds != b.Bool(true) && b.guarded[holds] != b.open[0] {
		b.guarded[holds], b.Nest.Requires = b.open[0], append(b.Nest.Requires, Requirement{holds, exit})
	}
}

// inside gathers the statements that fill writes. Those that are hoisted land before the statement that gets the block.
func (b *Builder) inside(loop *Stmt, fill func()) []*Stmt {
	in := &block{depth: len(b.open), loop: loop}
	b.open = append(b.open, in)
	b.epoch++
	fill()
	b.epoch++
	in.closed, b.open = true, b.open[:in.depth]
	return in.body
}

// If writes both branches.
func (b *Builder) If(holds Reg, then, otherwise func()) *Stmt {
	s := &Stmt{Kind: If, Args: []Reg{holds}, Body: b.inside(nil, then), Else: b.inside(nil, otherwise)}
	b.emit(s)
	return s
}

// Scope writes a block that a Break can leave.
func (b *Builder) Scope(fill func(scope *Stmt)) {
	s := &Stmt{Kind: Scope}
	s.Body = b.inside(nil, func() { fill(s) })
	b.emit(s)
}

// Recurse calls the nest's own function.
func (b *Builder) Recurse(args ...Reg) Reg {
	r := b.register(Register{Type: b.Type(b.Nest.Recursion.Result)}, b.current())
	b.facts[r].dataDependent = true
	b.emit(&Stmt{Kind: Recurse, Dst: r, Args: args})
	return r
}

// Call has the caller do some work, and gives whether the nest can go on.
func (b *Builder) Call(exit int) Reg {
	r := b.register(Register{Type: ir.Bool}, b.current())
	b.facts[r].dataDependent = true
	b.epoch++
	b.emit(&Stmt{Kind: Call, Dst: r, Exit: exit})
	return r
}

// Break goes to the end of a loop or a scope.
func (b *Builder) Break(target *Stmt) { b.emit(&Stmt{Kind: Break, Target: target}) }

// Loop counts up to a number. The first loop is the nest's Root, and starts from any number that is not negative.
// The others must start from 0, which the code generators assume.
func (b *Builder) Loop(order Order, from, to Reg, fill func(loop *Stmt)) *Stmt {
	s := &Stmt{Kind: Loop, Order: order, Args: []Reg{from, to}}
	s.Body = b.inside(s, func() {
		s.Dst = b.register(Register{Type: ir.I64}, b.current())
		_, most := b.Bounds(to)
		b.Assume(s.Dst, 0, max(most-1, 0))
		b.facts[s.Dst].dataDependent = b.facts[to].dataDependent
		fill(s)
	})
	if len(b.open) == 1 {
		b.Nest.Root = s
	} else {
		b.emit(s)
	}
	return s
}

// Finish drops what has no effect on the results, and gives the nest.
func (b *Builder) Finish() *Nest {
	n := b.Nest
	n.Prologue = b.open[0].body
	n.sweep()
	n.summarize()
	return n
}
