package lir

// interval is the instructions over which a register holds its value, both ends included. An unused one has no weight.
type interval struct {
	first, last int32
	weight      float32 // its uses, those in loops counting more
}

// loop is the instructions from a LoopBegin to its LoopEnd.
type loop struct {
	begin, end int32
	outer      *loop
	innermost  bool
}

const (
	// loopWeight is the iterations that a loop is taken to have, and coldWeight how often a cold instruction runs.
	loopWeight, coldWeight = 8, 1.0 / 512
	// heaviest keeps weights finite in any depth of loops.
	heaviest = 1 << 60
)

func (f *Function) liveness() (intervals []interval, loops []*loop) {
	intervals = make([]interval, len(f.Registers), len(f.Registers)+spareRegisters)
	around := make([]*loop, len(f.Registers)) // the innermost at each register's last use
	var current *loop
	frequency := 1.0
	for at := range f.Code {
		in := &f.Code[at]
		if in.Op == LoopBegin {
			if current != nil && !in.Cold {
				current.innermost = false
			}
			current, frequency = &loop{begin: int32(at), outer: current, innermost: !in.Cold}, frequency*loopWeight
			loops = append(loops, current)
		}
		weight := float32(min(frequency, heaviest))
		if in.Cold {
			weight *= coldWeight
		}
		if in.Op == Move && f.Registers[in.Dst].Role == Shared { // many are only kept for Go, and a store costs no more than a copy
			weight *= coldWeight
		}
		for _, r := range [...]Reg{in.Dst, in.Args[0], in.Args[1], in.Args[2], in.Args[3]} {
			life := &intervals[r]
			if life.weight == 0 {
				life.first = int32(at)
			}
			life.last, life.weight, around[r] = int32(at), life.weight+weight, current
		}
		if in.Op == LoopEnd {
			current.end = int32(at)
			current, frequency = current.outer, frequency/loopWeight
		}
	}
	intervals[0] = interval{}
	for r := range intervals {
		life, role := &intervals[r], f.Registers[r].Role
		if role >= Constant {
			life.first = 0
		}
		if role == Shared {
			life.last, around[r] = int32(len(f.Code)-1), nil
		}
		for l := around[r]; l != nil && life.first < l.begin; l = l.outer {
			life.last = l.end
		}
	}
	return intervals, loops
}
