package cpu

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/simd"
)

// step runs a statement. It gives nil to go on, and else the statement whose end is next: the root, for an exit.
type step func(*thread) *nest.Stmt

func sequence(steps []step) step {
	return func(t *thread) *nest.Stmt {
		for _, run := range steps {
			if target := run(t); target != nil {
				return target
			}
		}
		return nil
	}
}

func compileStatement(n *nest.Nest, s *nest.Stmt) step {
	if s.Kind == nest.Loop && s.Order == nest.AnyOrder && (n.TimeLoop != nil || !nest.Has(s.Body, nest.Loop)) && canRunInBlocks(n, s) {
		return compileBlocks(n, s)
	}
	return compileScalar(n, s, func(inner *nest.Stmt) step { return compileStatement(n, inner) })
}

// compileScalar leaves the statements inside to inner.
func compileScalar(n *nest.Nest, s *nest.Stmt, inner func(*nest.Stmt) step) step {
	block := func(statements []*nest.Stmt) step {
		var steps []step
		for _, each := range statements {
			steps = append(steps, inner(each))
		}
		return sequence(steps)
	}
	body, otherwise := block(s.Body), block(s.Else)
	switch s.Kind {
	case nest.Guard:
		holds := s.Args[0]
		return func(t *thread) *nest.Stmt {
			if t.frame[holds][0] != 0 {
				return nil
			}
			t.exit = s.Exit
			return n.Root
		}
	case nest.If:
		return func(t *thread) *nest.Stmt {
			if t.frame[s.Args[0]][0] != 0 {
				return body(t)
			}
			return otherwise(t)
		}
	case nest.Scope:
		run := func(t *thread) *nest.Stmt { return beyond(s, body(t)) }
		if n.Recursion == nil || s != n.Recursion.Body {
			return run
		}
		return func(t *thread) *nest.Stmt {
			t.function = run
			return run(t)
		}
	case nest.Recurse:
		return compileRecurse(n, s)
	case nest.Break:
		return func(*thread) *nest.Stmt { return s.Target }
	case nest.Loop:
		return compileLoop(n, s, body)
	}
	return compileEffect(n, s)
}

// beyond gives the target of a Break that goes further out than s, and nil if it ends at s.
func beyond(s, target *nest.Stmt) *nest.Stmt {
	if target == s {
		return nil
	}
	return target
}

func compileLoop(n *nest.Nest, s *nest.Stmt, body step) step {
	weight, pauses := 8*s.Weight(), s.OfScript() && s != n.TimeLoop
	return func(t *thread) *nest.Stmt {
		for i, end := t.frame.Int(s.Args[0]), t.frame.Int(s.Args[1]); i < end; i++ {
			t.fuel -= weight
			if t.fuel < 0 && pauses && t.interrupted() {
				t.exit = s.Exit
				return n.Root
			}
			t.frame[s.Dst][0] = uint64(i)
			if target := body(t); target != nil {
				return beyond(s, target)
			}
		}
		return nil
	}
}

// compileEffect takes a statement that always goes on to the next.
func compileEffect(n *nest.Nest, s *nest.Stmt) step {
	dst, typ := s.Dst, n.Type(s.Dst)
	switch s.Kind {
	case nest.Copy:
		from := s.Args[0]
		return func(t *thread) *nest.Stmt { t.frame[dst] = t.frame[from]; return nil }
	case nest.Below:
		return onInts(dst, s.Args, func(x, y int64) int64 { return truth(uint64(x) < uint64(y)) })
	case nest.Call:
		return func(t *thread) *nest.Stmt { t.frame.SetInt(dst, truth(t.call(s.Exit, t.frame))); return nil }
	case nest.Worker:
		return func(t *thread) *nest.Stmt { t.frame.SetInt(dst, t.number); return nil }
	case nest.Uniform:
		return func(t *thread) *nest.Stmt {
			uniform(typ, t.frame[dst].Bytes(typ), t.frame, s, t.frame.Int(s.Args[2]))
			return nil
		}
	case nest.Load:
		size := int64(typ.Size())
		return func(t *thread) *nest.Stmt {
			copy(t.frame[dst].Bytes(typ), t.buffers[s.Buffer][t.frame.Int(s.Args[0])*size:][:size])
			return nil
		}
	case nest.Store:
		typ = n.Type(s.Args[1])
		size := int64(typ.Size())
		return func(t *thread) *nest.Stmt {
			copy(t.buffers[s.Buffer][t.frame.Int(s.Args[0])*size:][:size], t.frame[s.Args[1]].Bytes(typ))
			return nil
		}
	}
	args := s.Args
	if s.Kind == nest.Combine {
		args = []nest.Reg{dst, s.Args[0]}
	}
	if common := compileCommon(n, s, args); common != nil {
		return common
	}
	function := n.Function(s)
	return func(t *thread) *nest.Stmt {
		var operands [3][]byte
		for i, arg := range args {
			operands[i] = t.frame[arg].Bytes(n.Type(arg))
		}
		function(t.frame[dst].Bytes(typ), operands[0], operands[1], operands[2])
		return nil
	}
}

func uniform(t ir.Type, dst []byte, f nest.Frame, s *nest.Stmt, first int64) {
	seed, stream := f[s.Args[0]][0], f[s.Args[1]][0]
	if t == ir.F32 {
		simd.Uniform(ir.Elements[float32](dst), seed, stream, uint64(first))
	} else {
		simd.Uniform(ir.Elements[float64](dst), seed, stream, uint64(first))
	}
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func onInts(dst nest.Reg, args []nest.Reg, f func(x, y int64) int64) step {
	x, y := args[0], args[len(args)-1]
	return func(t *thread) *nest.Stmt { t.frame[dst][0] = uint64(f(t.frame.Int(x), t.frame.Int(y))); return nil }
}

func onReals(dst nest.Reg, args []nest.Reg, f func(x, y float64) uint64) step {
	x, y := args[0], args[1]
	return func(t *thread) *nest.Stmt {
		t.frame[dst][0] = f(math.Float64frombits(t.frame[x][0]), math.Float64frombits(t.frame[y][0]))
		return nil
	}
}

// compileCommon spares the commonest operations the call of a routine that is made for whole blocks. It gives nil for any other.
func compileCommon(n *nest.Nest, s *nest.Stmt, args []nest.Reg) step {
	from := n.Type(args[len(args)-1])
	if s.Kind == nest.Convert {
		if from == ir.I64 && n.Type(s.Dst) == ir.F64 {
			return onInts(s.Dst, args, func(x, _ int64) int64 { return int64(math.Float64bits(float64(x))) })
		}
		return nil
	}
	if f := commonOnInts(s.Op.Code()); f != nil && from == ir.I64 {
		return onInts(s.Dst, args, f)
	}
	if f := commonOnReals(s.Op.Code()); f != nil && from == ir.F64 {
		return onReals(s.Dst, args, f)
	}
	return nil
}

func commonOnInts(code ops.Code) func(x, y int64) int64 {
	switch code {
	case ops.Add:
		return func(x, y int64) int64 { return x + y }
	case ops.Sub:
		return func(x, y int64) int64 { return x - y }
	case ops.Mul:
		return func(x, y int64) int64 { return x * y }
	case ops.Less:
		return func(x, y int64) int64 { return truth(x < y) }
	case ops.LessEqual:
		return func(x, y int64) int64 { return truth(x <= y) }
	case ops.Equal:
		return func(x, y int64) int64 { return truth(x == y) }
	}
	return nil
}

func commonOnReals(code ops.Code) func(x, y float64) uint64 {
	switch code {
	case ops.Add:
		return func(x, y float64) uint64 { return math.Float64bits(x + y) }
	case ops.Sub:
		return func(x, y float64) uint64 { return math.Float64bits(x - y) }
	case ops.Mul:
		return func(x, y float64) uint64 { return math.Float64bits(x * y) }
	case ops.Div:
		return func(x, y float64) uint64 { return math.Float64bits(x / y) }
	case ops.Less:
		return func(x, y float64) uint64 { return uint64(truth(x < y)) }
	case ops.Greater:
		return func(x, y float64) uint64 { return uint64(truth(x > y)) }
	}
	return nil
}
