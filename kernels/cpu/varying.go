package cpu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// variation is how the iterations of a loop differ.
type variation struct {
	*nest.Nest
	varies map[nest.Reg]bool
	// step is known for the integers that go up or down by one from each iteration to the next.
	step map[nest.Reg]int
	// diverges marks the branches and the loops that iterations pass through differently, and the scopes that they leave at different places.
	diverges map[*nest.Stmt]bool
	// masked marks the statements inside those.
	masked map[*nest.Stmt]bool
}

func variationOf(n *nest.Nest, loop *nest.Stmt) variation {
	v := variation{n, map[nest.Reg]bool{loop.Dst: true}, map[nest.Reg]int{loop.Dst: 1}, map[*nest.Stmt]bool{}, map[*nest.Stmt]bool{}}
	for known := 0; known < len(v.varies)+len(v.diverges); {
		known = len(v.varies) + len(v.diverges)
		v.scan(loop.Body, false)
	}
	return v
}

func (v *variation) scan(block []*nest.Stmt, masked bool) {
	for _, s := range block {
		varies := slices.ContainsFunc(s.Args, func(r nest.Reg) bool { return v.varies[r] })
		switch {
		case s.Kind <= nest.Worker || s.Kind == nest.Combine:
			if varies || (masked && v.Registers[s.Dst].Role == nest.Variable) {
				v.varies[s.Dst] = true
				v.noteStep(s)
			}
		case s.Kind == nest.Break && masked:
			v.diverges[s.Target] = true
		case (s.Kind == nest.If || s.Kind == nest.Loop) && varies:
			v.diverges[s] = true
		case s.Kind == nest.Loop && masked && nest.Has(s.Body, nest.Break): // it must end once every lane has left for a scope around it
			v.diverges[s] = true
		}
		if masked {
			v.masked[s] = true
		}
		v.scan(s.Body, masked || v.diverges[s])
		v.scan(s.Else, masked || v.diverges[s])
	}
}

func (v *variation) noteStep(s *nest.Stmt) {
	if s.Kind != nest.Apply || (s.Op.Code() != ops.Add && s.Op.Code() != ops.Sub) {
		return
	}
	switch x, y := s.Args[0], s.Args[1]; {
	case !v.varies[y]:
		v.step[s.Dst] = v.step[x]
	case v.varies[x]:
		v.step[s.Dst] = 0
	case s.Op.Code() == ops.Add:
		v.step[s.Dst] = v.step[y]
	default:
		v.step[s.Dst] = -v.step[y]
	}
}

// work counts what differs between iterations, and what is inside a further loop several times.
func (v *variation) work(w *work, block []*nest.Stmt, times int) {
	// innerTrips is a guess.
	const innerTrips, mostTimes = 4, 16
	for _, s := range block {
		for range times {
			switch {
			case s.Kind == nest.Store || (s.Kind == nest.Load && v.varies[s.Dst]):
				w.access(v.Buffers[s.Buffer].Type, v.step[s.Args[0]] != 0 && !v.masked[s])
			case !v.varies[s.Dst] || v.step[s.Dst] != 0:
			case s.Kind == nest.Uniform:
				w.random(v.Type(s.Dst))
			case s.Kind == nest.Convert:
				w.operations++
				w.note(v.Type(s.Dst))
			case s.Op != nil && !v.isPosition(s):
				w.apply(s.Op, v.WorkingType(s))
			}
		}
		if s.Kind == nest.Loop {
			v.work(w, s.Body, min(times*innerTrips, mostTimes))
			continue
		}
		v.work(w, s.Body, times)
		v.work(w, s.Else, times)
	}
}

// isPosition reports whether a statement is likely to work out an address, which takes no lanes.
func (v *variation) isPosition(s *nest.Stmt) bool {
	code := s.Op.Code()
	return s.Kind == nest.Apply && !v.Type(s.Dst).IsFloat() && !v.Type(s.Dst).IsComplex() && (code == ops.Add || code == ops.Sub || code == ops.Mul)
}
