package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/pure"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file records compiled loops. A run of one is a single step with many operands and results, whose derivatives
// package pure computes.

// mostDirections numbers are carried forward in less time than a loop takes to go back.
const mostDirections = 2

// At gives an emitter whose errors are reported at a place.
func (t *Tracer) At(at fault.Site) Emitter { return Emitter{t, at} }

// IsNested reports whether the derivative that is being taken is itself differentiated.
func (t *Tracer) IsNested() bool { return len(t.tapes) > 1 }

// GoesForward reports whether RunCompiled takes derivatives by these inputs in forward mode.
func (t *Tracer) GoesForward(inputs []value.Value) bool {
	count := 0
	for _, x := range inputs {
		count += SpecOf(x).Size()
	}
	return count <= mostDirections && !t.IsNested() && !slices.ContainsFunc(inputs, isComplex)
}

// RunCompiled runs a program whose inputs are traced. If it finishes, the outputs of the result are traced too.
func (e Emitter) RunCompiled(program *pure.Program, start pure.Start, inputs []value.Value) (pure.Result, error) {
	if e.GoesForward(inputs) {
		return e.runForward(program, start, inputs)
	}
	result, call, err := program.Run(start)
	if call != nil && err == nil {
		result.Outputs = e.called(call, inputs, result.Outputs)
	}
	return result, err
}

// runForward has the loop compute its Jacobian, a column for each element of the inputs.
func (e Emitter) runForward(program *pure.Program, start pure.Start, inputs []value.Value) (pure.Result, error) {
	var directions [][]pure.Seed
	for i, x := range inputs {
		for element := range SpecOf(x).Size() {
			seeds := make([]pure.Seed, len(inputs))
			seeds[i] = pure.Seed{Value: e.basisVector(SpecOf(x), element).value, HasStructuralZeros: true}
			directions = append(directions, seeds)
		}
	}
	result, call, err := program.RunWithTangents(start, directions)
	if call == nil || err != nil {
		return result, err
	}
	tp, columns := e.tapes[0], result.Outputs
	result.Outputs, tp.mayOverflow = program.OutputsIn(result), true
	for k, output := range result.Outputs {
		var edges []edge
		direction := 0
		for _, x := range inputs {
			from, own := SpecOf(x), []value.Value{}
			for range from.Size() {
				own, direction = append(own, tp.save(columns[direction*len(result.Outputs)+k])), direction+1
			}
			if len(own) > 0 && own[0].Kind != value.UndefinedKind {
				edges = append(edges, tp.edgeTo(x, Selecting(func(p *Pass, g value.Value) value.Value { return p.timesColumns(g, own, from) }))...)
			}
		}
		if edges != nil {
			result.Outputs[k] = tp.record(e.at, output, edges)
		}
	}
	return result, nil
}

func (p *Pass) timesColumns(g value.Value, columns []value.Value, from Spec) (ct value.Value) {
	for element, column := range columns {
		term := p.Unbroadcast(p.Times(g, column), Spec{Type: ir.F64}).Settled()
		if from.Rank() > 0 {
			term = p.MulOrZero(p.basisVector(from, element).value, term)
		}
		if element > 0 {
			term = p.Op(ops.Add, ct, term)
		}
		ct = term
	}
	return ct
}

// called records a call on each tape that has one of its inputs.
func (e Emitter) called(call *pure.Call, inputs, results []value.Value) []value.Value {
	tp := e.innermost(inputs...)
	if tp == nil {
		return results
	}
	inner := tp.unwrapAll(inputs)
	results = e.called(call, inner, results)
	tp.saveCall(call, inner)
	return tp.recordTogether(e.at, results, func(p *Pass, cotangents []pure.Seed) {
		p.accumulateEach(inputs, p.pullThrough(call, inner, cotangents))
	})
}

func (tp *tape) saveCall(call *pure.Call, values []value.Value) {
	tp.mayOverflow = true
	for _, a := range call.Arrays() {
		tp.save(value.OfArray(a))
	}
	for _, x := range values {
		tp.save(x)
	}
}

// pullThrough gives the cotangents of a call's inputs. An outer tape records that as one step too. The step is linear in
// the cotangents, and its transpose is the call's tangent. By the inputs, its derivative is the pullback of that tangent.
func (e Emitter) pullThrough(call *pure.Call, inputs []value.Value, cotangents []pure.Seed) []value.Value {
	given := valuesOf(cotangents)
	tp := e.innermost(slices.Concat(inputs, given)...)
	if tp == nil {
		results, err := call.Pullback(plainSeeds(cotangents))
		e.at.Check(err)
		for i, x := range results {
			if x.Kind == value.ArrayKind {
				results[i] = e.Reshape(x, SpecOf(inputs[i]).Sizes...)
			}
		}
		return results
	}
	innerInputs, inner := tp.unwrapAll(inputs), slices.Clone(cotangents)
	for i := range inner {
		inner[i].Value = tp.unwrap(inner[i].Value)
	}
	results := make([]value.Value, len(inputs))
	if tp.onlyTransposed {
		for i, x := range inputs {
			results[i] = e.zerosLike(x)
		}
	} else {
		results = e.pullThrough(call, innerInputs, inner)
	}
	tp.saveCall(call, slices.Concat(innerInputs, valuesOf(inner)))
	return tp.recordTogether(e.at, results, func(p *Pass, tangents []pure.Seed) {
		pushed, tangent, err := call.Pushforward(plainSeeds(tangents))
		p.at.Check(err)
		both := slices.Concat(innerInputs, valuesOf(tangents))
		for i, x := range inputs { // the tangent has an input for each, which a third derivative looks at
			if both[len(inputs)+i].Kind == value.UndefinedKind {
				both[len(inputs)+i] = p.zerosLike(x)
			}
		}
		p.accumulateEach(given, p.called(tangent, both, pushed))
		if slices.ContainsFunc(inputs, p.tape.has) {
			p.accumulateEach(inputs, p.pullThrough(tangent, both, inner))
		}
	})
}

func (e Emitter) zerosLike(x value.Value) value.Value {
	if spec := SpecOf(x); spec.Rank() > 0 || !isComplex(x) {
		return e.Zeros(spec)
	}
	return value.Complex(0)
}

func valuesOf(seeds []pure.Seed) []value.Value {
	values := make([]value.Value, len(seeds))
	for i, s := range seeds {
		values[i] = s.Value
	}
	return values
}

func plainSeeds(seeds []pure.Seed) []pure.Seed {
	seeds = slices.Clone(seeds)
	for i := range seeds {
		seeds[i].Value = seeds[i].Plain()
	}
	return seeds
}

// accumulateEach passes over the values that are not on the tape. A loop may have left out any element of the others.
func (p *Pass) accumulateEach(values, cotangents []value.Value) {
	for i, x := range values {
		if p.tape.has(x) {
			p.HasStructuralZeros, p.saturated = true, false
			p.accumulate(x.Traced().Entry, cotangents[i])
		}
	}
}

// View gives the elements of a vector that a layout picks.
func (e Emitter) View(vector value.Value, layout graph.Layout) value.Value {
	if !layout.Contiguous() {
		return e.Builtin("_gather", vector, value.OfArray(e.ctx.Device.Positions(layout)))
	}
	if size := int(layout.Size()); size != SpecOf(vector).Size() {
		vector = e.Narrow(vector, 0, min(int(layout.Offset), SpecOf(vector).Size()-size), size)
	}
	sizes := make([]int, layout.Rank)
	for axis := range sizes {
		sizes[axis] = int(layout.Dims[axis])
	}
	return e.Reshape(vector, sizes...)
}
