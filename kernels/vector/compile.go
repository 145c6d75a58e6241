package vector

import "github.com/clrepl/clrepl/kernels/machine"

// Compile makes a routine, whose first so many words of the frame are the caller's.
func Compile(target machine.Target, words int, write func(b *Builder)) *machine.Routine {
	b := NewBuilder(target.VectorBytes(), words)
	write(b)
	return target.Compile(b.Finish())
}
