package cl

import (
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/kernels/ir"
)

// This file has the calls that only a script's own kernels need.

// KernelNames lists the entry points.
func (p *Program) KernelNames() []string {
	const kernelCount, kernelNames = 0x1167, 0x1168
	if p.context.api.getProgramInfo.number(p.handle, kernelCount) == 0 { // NVIDIA's driver crashes if asked for no names
		return nil
	}
	return strings.FieldsFunc(p.context.api.getProgramInfo.text(p.handle, kernelNames), func(r rune) bool { return r == ';' })
}

// Parameters needs a program that was built from source with -cl-kernel-arg-info.
func (k *Kernel) Parameters() []ir.UserParameter {
	const (
		argumentCount                          = 0x1191
		addressSpace, typeName, qualifiers, id = 0x1196, 0x1198, 0x1199, 0x119A
		global, local, constant, isConst       = 0x119B, 0x119C, 0x119D, 1
	)
	info := k.context.api.getKernelArgInfo
	parameters := make([]ir.UserParameter, k.context.api.getKernelInfo.number(k.handle, argumentCount))
	for i := range parameters {
		p, index := &parameters[i], uintptr(i)
		p.Name = info.text(k.handle, index, id)
		p.Type = strings.Replace(strings.TrimRight(info.text(k.handle, index, typeName), "* "), "unsigned ", "u", 1)
		switch space := info.number(k.handle, index, addressSpace); {
		case space == local:
			p.Space = ir.LocalMemory
		case space == constant || (space == global && info.number(k.handle, index, qualifiers)&isConst != 0):
			p.Space = ir.ReadMemory
		case space == global:
			p.Space = ir.WrittenMemory
		}
	}
	return parameters
}

// SetLocal sets an argument that is local memory of so many bytes.
func (k *Kernel) SetLocal(index int, size int64) error {
	return k.context.api.setKernelArg.call(k.handle, uintptr(index), uintptr(size), 0)
}

// EnqueueGrid queues work-items in up to three dimensions. The driver chooses the group if that is nil.
func (k *Kernel) EnqueueGrid(size, group []int64) error {
	return k.context.api.enqueueNDRangeKernel.call(k.context.queue, k.handle, uintptr(len(size)), 0,
		uintptr(unsafe.Pointer(&size[0])), uintptr(unsafe.Pointer(unsafe.SliceData(group))), 0, 0, 0)
}
