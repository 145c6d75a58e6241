package opencl

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

const (
	// largestGroup is what one group that runs a whole nest can use, on any GPU.
	largestGroup = 1024
	// firstFuel is for a group that has not been timed. It is about 10 ms of a fast GPU.
	firstFuel = 10_000_000
	// mostPiece keeps the number of an iteration in a piece within an int.
	mostPiece = 1 << 30
	// firstBuffer is the place of that argument; see clgen.NestKernel.
	firstBuffer = 5
)

// Machine implements nest.Device.
func (e *Engine) Machine() nest.Machine {
	m := nest.Machine{Kernels: true, GPU: e.target.GPU, Doubles: e.device.Info.Doubles, Atomics: e.device.cl.LongAtomics, Units: max(e.device.cl.Units, 1), Lanes: int64(e.target.Group)}
	if e.device.cl.GPU && e.target.Group == gpuGroup {
		m.Lanes = floorPowerOfTwo(min(e.device.cl.MaxGroup, largestGroup))
	}
	// From this generation on, NVIDIA's memory model says what a fence shows to other groups. One fits on each compute unit.
	if e.device.cl.IsNVIDIA() && e.device.cl.ComputeCapability >= 7 {
		m.Resident = m.Units
	}
	if e.persistent > 0 {
		m.Resident, m.AlwaysPersistent = e.persistent, true
	}
	return m
}

var errStalled = errors.New("the device stopped running a part of a compiled loop; --loops off does without those")

type nestKernel struct {
	clgen.NestKernel
	engine *Engine
	nest   *nest.Nest
	kernel *cl.Kernel
	fuel   int64 // for each launch that can pause
}

// BuildNest implements nest.Device.
func (e *Engine) BuildNest(n *nest.Nest, p *nest.Plan, stop <-chan struct{}) (nest.Kernel, error) {
	k := &nestKernel{NestKernel: e.generator.Nest(n, p), engine: e, nest: n, fuel: max(int64(firstFuel*e.launchTime/launchTime), 1)}
	e.promotions.nestSyncs = e.promotions.syncs + 1
	var err error
	k.kernel, err = e.builder.start(k.Source).kernel(clgen.KernelName, stop)
	if errors.Is(err, cl.ErrLocalMemory) && p.Lanes >= 4 { // the next try has a quarter of them
		return nil, nest.ErrGroupTooLarge
	}
	if err != nil {
		return nil, err
	}
	// NVIDIA's driver fits a kernel to the size that it requires, and still reports the same limit for every kernel.
	if k.kernel.MaxGroup < p.Lanes && e.device.cl.ComputeCapability == 0 {
		return nil, nest.ErrGroupTooLarge
	}
	return k, nil
}

// Run implements nest.Kernel.
func (k *nestKernel) Run(w ir.Workspace, r *nest.Run) (exit int, err error) {
	records, err := k.setArguments(w, r)
	if err != nil {
		return 0, err
	}
	if r.Plan.Route == nest.Grid {
		return k.runGrid(r, records)
	}
	board, err := k.setBoard(w, r.Plan)
	if err != nil {
		return 0, err
	}
	for resume := int64(0); ; {
		started := time.Now()
		if board != nil {
			if err := k.engine.context.Clear(board.Handle, clgen.BoardCounters); err != nil {
				return 0, err
			}
		}
		words, err := k.launch(r.Plan, r.Plan.Groups, records, 0, k.fuel, resume)
		if err != nil {
			return 0, err
		}
		if words[clgen.RecordExit] == clgen.Stalled {
			return 0, errStalled
		}
		resume = words[clgen.RecordResume]
		if resume == 0 || ir.Stopped(r.Stop) {
			k.take(r.Frame, words, k.nest.Results...)
			return int(words[clgen.RecordExit]), nil
		}
		k.fuel = max(min(k.engine.paced(k.fuel, time.Since(started)), clgen.GroupFuel), 1)
	}
}

func (k *nestKernel) setArguments(w ir.Workspace, r *nest.Run) (records *ir.Buffer, err error) {
	var values []int64
	for _, input := range k.Inputs {
		values = append(values, int64(r.Frame[input][0]))
		if k.nest.Type(input) == ir.C128 {
			values = append(values, int64(r.Frame[input][1]))
		}
	}
	records, err = w.Scratch(8 * int64(k.Words) * r.Plan.Groups)
	if err != nil {
		return nil, err
	}
	errs := []error{k.setInputs(w, ir.Bytes(append(values, 0))), k.kernel.SetWord(1, uint64(records.Handle))} // they cannot be empty
	if k.OneRecord {
		errs = append(errs, k.engine.context.Clear(records.Handle, 8*int64(k.Words)))
	}
	index := firstBuffer
	for i, buffer := range r.Buffers {
		if k.nest.Buffers[i].Used { // an empty array has no buffer, and any will do for it
			errs, index = append(errs, k.kernel.SetWord(index, uint64(cmp.Or(buffer, records).Handle))), index+1
		}
	}
	return records, cmp.Or(errs...)
}

// setBoard gives persistent groups the buffer in which they meet. Other plans have none.
func (k *nestKernel) setBoard(w ir.Workspace, p *nest.Plan) (*ir.Buffer, error) {
	if p.Route != nest.Persistent {
		return nil, nil
	}
	board, err := w.Scratch(k.BoardBytes(p.Groups))
	if err != nil {
		return nil, err
	}
	index := firstBuffer
	for _, buffer := range k.nest.Buffers {
		if buffer.Used {
			index++
		}
	}
	return board, k.kernel.SetWord(index, uint64(board.Handle))
}

func (k *nestKernel) setInputs(w ir.Workspace, data []byte) error {
	if k.ByValue {
		return k.kernel.SetBytes(0, data)
	}
	inputs, err := w.Scratch(int64(len(data)))
	if err != nil {
		return err
	}
	return cmp.Or(k.engine.Write(inputs, 0, data), k.kernel.SetWord(0, uint64(inputs.Handle)))
}

// launch waits for the groups, and gives their records.
func (k *nestKernel) launch(p *nest.Plan, groups int64, records *ir.Buffer, first, end, resume int64) ([]int64, error) {
	k.engine.passes++
	if err := cmp.Or(k.kernel.SetNumber(2, first), k.kernel.SetNumber(3, end), k.kernel.SetNumber(4, resume)); err != nil {
		return nil, err
	}
	if err := k.kernel.Enqueue(groups, p.Lanes); err != nil {
		return nil, err
	}
	if k.OneRecord || p.Route == nest.Persistent {
		groups = 1
	}
	words := make([]int64, groups*int64(k.Words))
	return words, k.engine.Read(records, 0, ir.Bytes(words))
}

// take copies variables from a record.
func (k *nestKernel) take(f nest.Frame, record []int64, variables ...nest.Reg) {
	for _, r := range variables {
		if i, found := slices.BinarySearch(k.Variables, r); found {
			f[r] = ir.Scalar{}
			copy(f[r].Bytes(k.nest.Type(r)), ir.Bytes(record[clgen.RecordVariables+clgen.VariableWords*i:]))
		}
	}
}

func (k *nestKernel) runGrid(r *nest.Run, records *ir.Buffer) (exit int, err error) {
	root, spread := k.nest.Root, r.Plan.Spreads[k.nest.Root]
	first, end := r.Frame.Int(root.Args[0]), r.Frame.Int(root.Args[1])
	for _, loop := range spread.Loops[1:] {
		length := max(r.Frame.Int(loop.Args[1]), 1)
		first, end = first*length, end*length
	}
	each := r.Plan.Lanes
	if spread.Groups {
		each = 1
	}
	workers := each * r.Plan.Groups
	// The plan cannot foresee how long a loop inside will run, so the first piece is small if there is one.
	piece := int64(float64(end-first) * min(1, float64(k.engine.launchTime/mostGrowth)/r.Plan.Time))
	for s := range nest.All(root.Body...) {
		if s.Kind == nest.Loop && s.OfScript() && s != k.nest.TimeLoop && !slices.Contains(spread.Loops, s) && !k.nest.IsForeseen(s) {
			piece = workers
		}
	}
	for first < end {
		if r.Plan.MayAbandon && ir.Stopped(r.Stop) {
			return nest.Abandoned, nil
		}
		piece = min(max(piece, workers), mostPiece)
		started := time.Now()
		groups := ir.CeilDiv(min(piece, end-first), each)
		if !r.Plan.OneEach {
			groups = min(groups, r.Plan.Groups)
		}
		words, err := k.launch(r.Plan, groups, records, first, min(first+piece, end), 0)
		if err != nil {
			return 0, err
		}
		if !k.merge(r.Frame, words) {
			return nest.Abandoned, nil
		}
		first += piece
		piece = k.engine.paced(piece, time.Since(started))
	}
	return nest.Finished, nil
}

// merge takes each live-out from the group that assigned it last, and reports whether all groups have finished.
func (k *nestKernel) merge(f nest.Frame, words []int64) bool {
	if k.nest.TimeLoop != nil && words[clgen.RecordExit] == nest.Finished {
		k.take(f, words, k.nest.Results...)
		return true
	}
	liveOuts := k.nest.Root.LiveOuts
	latest := make([]int64, len(liveOuts))
	for record := range slices.Chunk(words, k.Words) {
		if record[clgen.RecordExit] != nest.Finished {
			return false
		}
		for i, liveOut := range liveOuts {
			place, _ := slices.BinarySearch(k.Variables, liveOut.Flag)
			if stamp := record[clgen.RecordVariables+clgen.VariableWords*place+2]; stamp > latest[i] {
				latest[i] = stamp
				k.take(f, record, liveOut.Flag)
				k.take(f, record, liveOut.Vars...)
			}
		}
	}
	return true
}
