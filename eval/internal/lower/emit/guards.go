package emit

import "github.com/clrepl/clrepl/kernels/nest"

// Guards knows the statement under way, and so where a guard stands and where it leads.
type Guards interface {
	// HasFailed reports whether a guard of the statement has failed in an earlier run.
	HasFailed() bool
	// PlaceGuard writes a guard. The message is nil unless a kernel has one for it.
	PlaceGuard(holds nest.Reg, why *Message)
	// GuardRoom guards that an array fits its scratch buffer, which can be larger the next time.
	GuardRoom(size, capacity nest.Reg)
	// HoistBoundsGuard reports whether it has guarded 0 <= i < limit for all the iterations of a loop at once.
	HoistBoundsGuard(i, limit nest.Reg) bool
}

// Message is the error of a guard that fails in a kernel. The format has a %s for each value.
type Message struct {
	Format string
	Values []nest.Reg
	IsNaN  bool // it is the NaN trap's
}

// Conservative reports whether the statement under way must not speculate, because one of its guards has failed before.
func (e *Builder) Conservative() bool { return e.guards.HasFailed() }

// OnFailure words the next guard, with a %s for each value.
func (e *Builder) OnFailure(format string, values ...nest.Reg) {
	if e.InKernel {
		if e.Inside != nil {
			format = e.Inside.Name + ": " + format
		}
		e.message = &Message{Format: format, Values: values}
	}
}

// Guard deoptimises unless something holds.
func (e *Builder) Guard(holds nest.Reg) {
	why := e.message
	e.message = nil
	e.guards.PlaceGuard(holds, why)
}
