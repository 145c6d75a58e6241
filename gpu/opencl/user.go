package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/ir"
)

type userKernel struct {
	engine     *Engine
	kernel     *cl.Kernel
	parameters []ir.UserParameter
}

// BuildUserKernels implements ir.Compiler.
func (e *Engine) BuildUserKernels(source string, stop <-chan struct{}) (map[string]ir.UserKernel, error) {
	if kernels, known := e.userKernels[source]; known {
		return kernels, nil
	}
	if strings.ContainsRune(source, 0) {
		return nil, errors.New("the source has a zero byte in it")
	}
	b := e.builder.startUser(source)
	if err := b.wait(stop); err != nil {
		return nil, firstError(err)
	}
	kernels := map[string]ir.UserKernel{}
	for _, name := range b.program.KernelNames() {
		kernel, err := b.kernel(name, stop)
		if err != nil {
			return nil, err
		}
		kernels[name] = &userKernel{e, kernel, kernel.Parameters()}
	}
	e.userKernels[source] = kernels
	return kernels, nil
}

// firstError reads a build log. Compilers put the word "error" before the position, or after it.
func firstError(err error) error {
	match := regexp.MustCompile(`(?m)^(?:error: \S*?:(\d+):(\d+)(?: <.*?>)?: |\S*?:(\d+):(\d+): (?:fatal )?error: )(.*)$`).FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	line, _ := strconv.Atoi(match[1] + match[3])
	column, _ := strconv.Atoi(match[2] + match[4])
	return &ir.SourceError{Line: line, Column: column, Message: match[5]}
}

func (k *userKernel) Parameters() []ir.UserParameter { return k.parameters }

func (k *userKernel) Run(l ir.UserLaunch) error {
	device, local := k.engine.device.cl, k.kernel.LocalMemory
	var errs []error
	for i, arg := range l.Arguments {
		local += arg.Local
		switch {
		case arg.Buffer != nil:
			errs = append(errs, k.kernel.SetWord(i, uint64(arg.Buffer.Handle)))
		case arg.Bytes != nil:
			errs = append(errs, k.kernel.SetBytes(i, arg.Bytes))
		case local > device.LocalMemory:
			return fmt.Errorf("it asks for %d bytes of local memory, and the device has %d", local, device.LocalMemory)
		default:
			errs = append(errs, k.kernel.SetLocal(i, arg.Local))
		}
	}
	if items := ir.Product(l.Group); items > device.MaxGroup {
		return fmt.Errorf("a group has %d work-items, and the device takes at most %d", items, device.MaxGroup)
	}
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	// Nothing is known of its work, so only a few are queued at a time.
	const queued = 16
	if err := k.engine.admit(k.engine.throttle.budget/queued, nil); err != nil {
		return err
	}
	k.engine.passes++
	return k.kernel.EnqueueGrid(l.Size, l.Group)
}
