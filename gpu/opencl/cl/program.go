package cl

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Program is built source.
type Program struct {
	context *Context
	handle  uintptr
}

// BuildSource compiles OpenCL C. An error carries the build log.
func (c *Context) BuildSource(source, options string) (*Program, error) {
	text := append([]byte(source), 0)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	first := &text[0]
	pinner.Pin(first)
	var status int32
	handle, err := c.api.createProgramWithSource.create(&status, c.handle, 1, uintptr(unsafe.Pointer(&first)), 0, uintptr(unsafe.Pointer(&status)))
	if err != nil {
		return nil, err
	}
	return c.build(handle, options)
}

// BuildBinary loads what Binary gave.
func (c *Context) BuildBinary(binary []byte, options string) (*Program, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	first, size := &binary[0], uintptr(len(binary))
	pinner.Pin(first)
	var status int32
	handle, err := c.api.createProgramWithBinary.create(&status, c.handle, 1, uintptr(unsafe.Pointer(&c.device)),
		uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&first)), 0, uintptr(unsafe.Pointer(&status)))
	if err != nil {
		return nil, err
	}
	return c.build(handle, options)
}

func (c *Context) build(handle uintptr, options string) (*Program, error) {
	const buildLog = 0x1183
	p, text := &Program{c, handle}, append([]byte(options), 0)
	if err := c.api.buildProgram.call(handle, 1, uintptr(unsafe.Pointer(&c.device)), uintptr(unsafe.Pointer(&text[0])), 0, 0); err != nil {
		defer p.Release()
		return nil, fmt.Errorf("%w\n%s", err, c.api.getProgramBuildInfo.text(handle, c.device, buildLog))
	}
	return p, nil
}

// Binary is the driver's own form of the program, or nothing if it has none to give.
func (p *Program) Binary() []byte {
	const binarySizes, binaries = 0x1165, 0x1166
	info := p.context.api.getProgramInfo
	binary := make([]byte, info.number(p.handle, binarySizes))
	if len(binary) == 0 {
		return nil
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	first := &binary[0]
	pinner.Pin(first)
	if info.call(p.handle, binaries, unsafe.Sizeof(first), uintptr(unsafe.Pointer(&first)), 0) != nil {
		return nil
	}
	return binary
}

// Release frees the program once its kernels are released.
func (p *Program) Release() { p.context.api.releaseProgram.release(p.handle) }

// Kernel is an entry point of a program.
type Kernel struct {
	context *Context
	handle  uintptr
	// MaxGroup is the most work-items that a group of this kernel may have. It may be 1.
	MaxGroup int64
	// LocalMemory is the bytes that a group takes, besides any for its arguments.
	LocalMemory int64

	numbers map[int]int64 // what SetNumber has set

	// The driver reads these through pointers; as fields they cost no allocation.
	word          uint64
	global, local int64
}

// Kernel finds an entry point. Some drivers build one that needs more local memory than there is, and fail or go wrong only as it runs.
func (p *Program) Kernel(name string) (*Kernel, error) {
	const groupSize, localMemory = 0x11B0, 0x11B2
	c, text := p.context, append([]byte(name), 0)
	var status int32
	handle, err := c.api.createKernel.create(&status, p.handle, uintptr(unsafe.Pointer(&text[0])), uintptr(unsafe.Pointer(&status)))
	if err != nil {
		return nil, err
	}
	info := c.api.getKernelWorkGroupInfo
	k := &Kernel{
		context: c, handle: handle, numbers: map[int]int64{},
		MaxGroup: max(info.number(handle, c.device, groupSize), 1), LocalMemory: info.number(handle, c.device, localMemory),
	}
	if k.LocalMemory > c.localMemory {
		k.Release()
		return nil, fmt.Errorf("%w: it needs %d bytes, and the device has %d", ErrLocalMemory, k.LocalMemory, c.localMemory)
	}
	return k, nil
}

// Release frees the kernel.
func (k *Kernel) Release() { k.context.api.releaseKernel.release(k.handle) }

// SetBytes sets an argument that is passed by value.
func (k *Kernel) SetBytes(index int, value []byte) error {
	return k.context.api.setKernelArg.call(k.handle, uintptr(index), uintptr(len(value)), uintptr(unsafe.Pointer(&value[0])))
}

// SetWord sets a 64-bit argument: a long, or a buffer.
func (k *Kernel) SetWord(index int, value uint64) error {
	k.word = value
	return k.context.api.setKernelArg.call(k.handle, uintptr(index), unsafe.Sizeof(k.word), uintptr(unsafe.Pointer(&k.word)))
}

// SetNumber sets an argument that is always a long, unless it has that value already. A call of the driver costs far more than the look.
func (k *Kernel) SetNumber(index int, value int64) error {
	if old, known := k.numbers[index]; known && old == value {
		return nil
	}
	err := k.SetWord(index, uint64(value))
	if err == nil {
		k.numbers[index] = value
	}
	return err
}

// Enqueue queues groups of the local size.
func (k *Kernel) Enqueue(groups, local int64) error {
	const dimensions = 1
	k.global, k.local = groups*local, local
	return k.context.api.enqueueNDRangeKernel.call(k.context.queue, k.handle, dimensions, 0,
		uintptr(unsafe.Pointer(&k.global)), uintptr(unsafe.Pointer(&k.local)), 0, 0, 0)
}
