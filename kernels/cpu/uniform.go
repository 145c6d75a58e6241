package cpu

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/vector"
)

// FirstUniforms draws single random numbers. The zero value is ready.
type FirstUniforms [ir.TypeCount]*machine.Routine

// Draw gives the first number of a stream.
func (u *FirstUniforms) Draw(f *machine.Frame, t ir.Type, seed, stream uint64) float64 {
	if u[t] == nil {
		u[t] = vector.Compile(machine.Host(), 2, func(b *vector.Builder) {
			s := maths.Stream{Type: vector.PartType(t), Seed: b.Argument(vector.Word, 0), Number: b.Argument(vector.Word, 1)}
			b.Frame(0).Store(s.At(b.Word(0)).To(vector.F64))
		})
	}
	copy(f.Words(2), []int64{int64(seed), int64(stream)})
	u[t].Run(f)
	return math.Float64frombits(uint64(f.Words(1)[0]))
}
