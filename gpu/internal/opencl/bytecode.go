package opencl

import (
	"github.com/clrepl/clrepl/internal/emit"
	"github.com/clrepl/clrepl/internal/ir"
)

// bytecode is the engine's prebuilt kernels, which spare a new program the compiler's pause.
type bytecode struct {
	mode   BytecodeMode
	builds map[emit.BytecodeVariant]*build
	words  *ir.Buffer
}

func variants(t ir.Type) []emit.BytecodeVariant {
	return []emit.BytecodeVariant{{Type: t}, {Type: t, Sums: true}}
}

// startBytecode loads, in the background, the kernels that an earlier run left on disk.
func (e *Engine) startBytecode(mode BytecodeMode) {
	// A driver for processors compiles at the first launch, so building ahead hides nothing.
	if mode == BytecodeAuto && !e.target.GPU {
		mode = BytecodeOff
	}
	e.bytecode = bytecode{mode: mode, builds: map[emit.BytecodeVariant]*build{}}
	if mode != BytecodeAuto {
		return
	}
	for _, variant := range append(variants(ir.F32), variants(ir.F64)...) {
		if source := e.generator.Bytecode(variant); e.builder.cache.has(source) {
			e.bytecode.builds[variant] = e.builder.start(source)
		}
	}
}

// prepareBytecode begins the builds that are missing for a type.
func (e *Engine) prepareBytecode(t ir.Type) {
	for _, variant := range variants(t) {
		if e.bytecode.builds[variant] == nil {
			e.bytecode.builds[variant] = e.builder.start(e.generator.Bytecode(variant))
			e.bytecode.builds[variant].hurry() // so that even a short script leaves it on disk
		}
	}
}

// tryBytecode sets k.shared if bytecode gives the first answer sooner than the program's own kernel.
func (k *fusedKernel) tryBytecode(source string, stop <-chan struct{}) error {
	e := k.engine
	if e.bytecode.mode == BytecodeOff {
		return nil
	}
	if k.encoded = e.generator.Encode(k.program); k.encoded == nil {
		return nil
	}
	variant, only := k.encoded.Variant, e.bytecode.mode == BytecodeOnly
	if only && e.bytecode.builds[variant] == nil {
		e.bytecode.builds[variant] = e.builder.start(e.generator.Bytecode(variant))
	}
	shared := e.bytecode.builds[variant]
	if !only && (shared == nil || !shared.ready() || shared.err != nil || e.builder.cache.has(source)) {
		return nil
	}
	var err error
	if e.bytecode.words == nil {
		if e.bytecode.words, err = e.Alloc(emit.BytecodeWords * 8); err != nil {
			return err
		}
	}
	if k.shared, err = shared.kernel(emit.KernelName, stop); err == nil && !only {
		k.build = e.builder.start(source)
	}
	return err
}

func (k *fusedKernel) setBytecodeWords() error {
	copy(k.encoded.Words, k.arguments.Words)
	return k.engine.Write(k.engine.bytecode.words, 0, ir.Bytes(k.encoded.Words))
}

func (k *fusedKernel) setBytecodeBuffers(l *ir.Launch) error {
	for i, view := range k.encoded.Views {
		if err := k.shared.SetWord(i+1, uint64(l.Views[view].Buffer.Handle)); err != nil {
			return err
		}
	}
	return k.shared.SetWord(0, uint64(k.engine.bytecode.words.Handle))
}

// Interpreted reports whether a kernel's next launch goes through the bytecode kernel.
func Interpreted(kernel ir.Kernel) bool {
	k, ok := kernel.(*fusedKernel)
	return ok && k.own == nil
}
