package autodiff

import (
	"io"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/pure"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file bounds the memory of a loop that is recorded step by step. Once it has saved too much, its iterations are
// recorded in segments. At the end of each, all that it has put on the tape is replaced by one step. That keeps only the
// variables from before the segment, and records it again when the backward pass gets there.

// A loop may save savedShare of the device's memory, and at most mostSaved bytes, before it has a checkpoint.
const savedShare, mostSaved = 8, 256 << 20

// Loop is what a checkpoint needs to know of one.
type Loop struct {
	Frame  *value.Frame
	Usage  *resolve.Usage
	Source value.Value // that it goes over, if any
	// Repeat runs some of the iterations in another frame, whose slots it keeps until it has called then.
	Repeat func(f *value.Frame, source value.Value, from, to int, then func())
}

// Checkpoints watches one run of a loop. A nil one does nothing.
type Checkpoints struct {
	Emitter
	Loop
	tape *tape

	share, allowed int64 // bytes for a segment: at least, and now
	start          mark
	before         value.Value // a function that sees the variables at the start, or undefined in the first segment
	kept           int64       // bytes that the checkpoints so far take
}

// mark is the state between two iterations.
type mark struct {
	next, entries, saved, effects int
	tapeBytes, bytes              int64
	seed, streams                 uint64
}

// Checkpoints gives nil unless one derivative is being taken. Under two, the outer tape would keep all that the inner drops.
func (e Emitter) Checkpoints(loop Loop, next int) *Checkpoints {
	if len(e.tapes) != 1 {
		return nil
	}
	c := &Checkpoints{Emitter: e, Loop: loop, tape: e.tapes[0], share: min(e.ctx.Device.Budget()/savedShare, mostSaved)}
	c.allowed, c.start = c.share, c.mark(next)
	return c
}

// Close must come when the loop ends. Its last segment stays as it has been recorded.
func (c *Checkpoints) Close() {
	if c != nil {
		c.before.Release()
	}
}

func (c *Checkpoints) mark(next int) mark {
	seed, streams := c.ctx.Device.RandomState()
	return mark{next, len(c.tape.entries), len(c.tape.saved), c.effects, c.tape.bytes, c.tape.bytes + c.ctx.Device.Stats().LiveBytes, seed, streams}
}

// Reach comes before an iteration. It says how many may run before it must come again.
func (c *Checkpoints) Reach(next int) (iterations int) {
	if c == nil {
		return math.MaxInt
	}
	now := c.mark(next)
	done, used := int64(next-c.start.next), now.bytes-c.start.bytes
	if used < c.allowed || done == 0 {
		fitting := float64(done) * float64(c.allowed-used) / float64(max(used, 1))
		return int(max(min(float64(done), fitting), 1))
	}
	defer c.ctx.Device.ReleaseSince(c.ctx.Device.Checkpoint())
	if c.before.Kind != value.UndefinedKind && now.effects == c.start.effects && c.collapse(next) {
		// The segments and the checkpoints take least together if they are of one size.
		c.kept += max(c.mark(next).bytes-c.start.bytes, 0)
		c.allowed = max(c.share, min(c.kept, c.ctx.Device.Room()/2))
	}
	value.Store(&c.before, value.Snapshot((&value.Code{Scope: c.Usage.AsFunction()}).DefinedIn(c.Frame), value.Value.Settled))
	c.start = c.mark(next)
	return 1
}

// eachWritten replaces the numbers and the arrays in the variables that the loop writes. It tells where each lies.
func (c *Checkpoints) eachWritten(f *value.Frame, change func(place leaf, x value.Value) value.Value) {
	for name := range c.Usage.Writes.All() {
		if slot, isLocal := f.Code.Scope.Locals.Index(name); isLocal && f.Slots[slot].HoldsTraced() {
			place := leaf{slot, -1}
			value.Store(&f.Slots[slot], mapLeaves(f.Slots[slot], func(x value.Value) value.Value { place.number++; return change(place, x) }))
		}
	}
}

// leaf is a number or an array in a variable, counted through its lists and tables.
type leaf struct{ slot, number int }

func mapLeaves(x value.Value, change func(value.Value) value.Value) value.Value {
	if (x.Kind == value.ListKind && !x.List().IsText()) || x.Kind == value.TableKind || x.Kind == value.SparseKind {
		return x.MapParts(func(_ string, part value.Value) value.Value { return mapLeaves(part, change) })
	}
	return change(x)
}

// collapse reports false if a value of the segment may lie where it cannot be replaced, which is in a function.
func (c *Checkpoints) collapse(end int) bool {
	tp, start, before := c.tape, c.start, c.before
	for name := range c.Usage.Writes.All() {
		if slot, isLocal := c.Frame.Code.Scope.Locals.Index(name); isLocal && c.Frame.Slots[slot].HoldsFunction() && !c.seesOnlyThisFrame(c.Frame.Slots[slot]) {
			return false
		}
	}
	var places []leaf
	var results []value.Value
	c.eachWritten(c.Frame, func(place leaf, x value.Value) value.Value {
		if x.Kind == value.TracedKind && x.Traced().Entry >= start.entries {
			places, results = append(places, place), append(results, x.Traced().Inner)
		}
		return x
	})
	clear(tp.entries[start.entries:])
	tp.entries, tp.bytes = tp.entries[:start.entries], start.tapeBytes
	tp.releaseFrom(start.saved)
	tp.save(before)
	tp.save(c.Source)
	results = tp.recordTogether(c.at, results, func(p *Pass, cotangents []pure.Seed) { c.pullBack(p, before, start, end, places, cotangents) })
	next := 0
	c.eachWritten(c.Frame, func(place leaf, x value.Value) value.Value {
		if next < len(places) && places[next] == place {
			x, next = results[next], next+1
		}
		return x
	})
	return true
}

func (c *Checkpoints) seesOnlyThisFrame(x value.Value) bool {
	return x.Kind == value.FunctionKind && (x.Function().Root().Parent == nil || x.Function().Root().Parent == c.Frame)
}

// pullBack records a segment again, on a tape of its own, and goes back through that.
func (c *Checkpoints) pullBack(p *Pass, before value.Value, start mark, end int, places []leaf, cotangents []pure.Seed) {
	dev, again := c.ctx.Device, &tape{}
	defer again.releaseFrom(0)
	var inputs []value.Value
	var seeds []seed
	renewed := map[int]value.Value{} // by entry
	renew := func(x value.Value) value.Value {
		if !x.HoldsTraced() {
			return x
		}
		return mapLeaves(x, func(x value.Value) value.Value {
			if x.Kind != value.TracedKind {
				return x
			}
			if _, known := renewed[x.Traced().Entry]; !known {
				inputs, renewed[x.Traced().Entry] = append(inputs, x), again.record(c.at, x.Traced().Inner, nil)
			}
			return renewed[x.Traced().Entry]
		})
	}
	c.silently(start, func() {
		c.recording(again, func() {
			f := value.Hold(dev, value.Snapshot(before.Function(), renew)).Function().Parent
			c.Repeat(f, renew(c.Source), start.next, end, func() {
				wanted := map[leaf]pure.Seed{}
				for i, place := range places {
					wanted[place] = cotangents[i]
				}
				c.eachWritten(f, func(place leaf, x value.Value) value.Value {
					seeds = append(seeds, seed{x, cotangent{value: wanted[place].Value, hasStructuralZeros: wanted[place].HasStructuralZeros}})
					return x
				})
			})
		})
	})
	if len(inputs) > 0 {
		p.accumulateEach(inputs, c.backward(c.at, again, len(inputs), seeds, true))
	}
	p.tape.mayOverflow = p.tape.mayOverflow || again.mayOverflow
}

// silently repeats work with the random numbers that it had, and without its output.
func (c *Checkpoints) silently(start mark, work func()) {
	ctx, dev := c.ctx, c.ctx.Device
	seed, streams := dev.RandomState()
	stdout, stderr := ctx.Stdout, ctx.Stderr
	defer func() {
		ctx.Stdout, ctx.Stderr = stdout, stderr
		dev.Seed(seed)
		dev.SetStreams(streams)
	}()
	ctx.Stdout, ctx.Stderr = io.Discard, io.Discard
	dev.Seed(start.seed)
	dev.SetStreams(start.streams)
	work()
}

// hasEffect reports whether a second call of a built-in might change something, or give something else. Printing can be silenced.
func hasEffect(b *builtin.Builtin) bool {
	return b.Primitive == 0 && b.Written == nil &&
		(slices.Contains([]string{"Files", "Pictures", "Clusters", "Random"}, b.Group) || b.SeesVariables || slices.Contains([]string{"clock", "digits", "stats"}, b.Name))
}
