// Package cl is the OpenCL 1.2 calls that clrepl makes, through a loader that is opened at run
// time, so that the binary needs no cgo and starts without a driver. It knows no operation by name.
package cl

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"

	"github.com/clrepl/clrepl/internal/sys/dynamic"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Why there is nothing to run on.
var (
	ErrNoLoader   = errors.New("no OpenCL loader")
	ErrNoPlatform = errors.New("no OpenCL platform")
)

// ErrLocalMemory is a failed build that a smaller group may mend.
var ErrLocalMemory = fmt.Errorf("%w that fits in local memory", ir.ErrBuildFailed)

type function struct {
	name    string
	address uintptr
}

// API is the loader's entry points.
type API struct {
	getPlatformIDs, getPlatformInfo, getDeviceIDs, getDeviceInfo                function
	createContext, releaseContext, createCommandQueue, releaseCommandQueue      function
	createBuffer, releaseMemObject, enqueueMigrateMemObjects, enqueueCopyBuffer function
	enqueueReadBuffer, enqueueWriteBuffer, enqueueNDRangeKernel, finish         function
	createProgramWithSource, createProgramWithBinary, buildProgram              function
	getProgramInfo, getProgramBuildInfo, releaseProgram                         function
	createKernel, setKernelArg, getKernelWorkGroupInfo, releaseKernel           function
	getKernelInfo, getKernelArgInfo, enqueueFillBuffer                          function
}

// Load opens the system's OpenCL loader.
func Load() (*API, error) {
	loaders := map[string]string{"windows": "OpenCL.dll", "darwin": "/System/Library/Frameworks/OpenCL.framework/OpenCL"}
	lookup, err := dynamic.Open(cmp.Or(loaders[runtime.GOOS], "libOpenCL.so.1"), false)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrNoLoader, err)
	}
	api := &API{}
	for name, f := range map[string]*function{
		"clGetPlatformIDs": &api.getPlatformIDs, "clGetPlatformInfo": &api.getPlatformInfo,
		"clGetDeviceIDs": &api.getDeviceIDs, "clGetDeviceInfo": &api.getDeviceInfo,
		"clCreateContext": &api.createContext, "clReleaseContext": &api.releaseContext,
		"clCreateCommandQueue": &api.createCommandQueue, "clReleaseCommandQueue": &api.releaseCommandQueue,
		"clCreateBuffer": &api.createBuffer, "clReleaseMemObject": &api.releaseMemObject,
		"clEnqueueMigrateMemObjects": &api.enqueueMigrateMemObjects,
		"clEnqueueCopyBuffer":        &api.enqueueCopyBuffer, "clEnqueueFillBuffer": &api.enqueueFillBuffer,
		"clEnqueueReadBuffer": &api.enqueueReadBuffer, "clEnqueueWriteBuffer": &api.enqueueWriteBuffer,
		"clEnqueueNDRangeKernel": &api.enqueueNDRangeKernel, "clFinish": &api.finish,
		"clCreateProgramWithSource": &api.createProgramWithSource, "clCreateProgramWithBinary": &api.createProgramWithBinary,
		"clBuildProgram": &api.buildProgram, "clGetProgramInfo": &api.getProgramInfo,
		"clGetProgramBuildInfo": &api.getProgramBuildInfo, "clReleaseProgram": &api.releaseProgram,
		"clGetKernelInfo": &api.getKernelInfo, "clGetKernelArgInfo": &api.getKernelArgInfo,
		"clCreateKernel": &api.createKernel, "clSetKernelArg": &api.setKernelArg,
		"clGetKernelWorkGroupInfo": &api.getKernelWorkGroupInfo, "clReleaseKernel": &api.releaseKernel,
	} {
		f.address, err = lookup(name)
		if err != nil {
			return nil, fmt.Errorf("%w of version 1.2 or later (%w)", ErrNoLoader, err)
		}
		f.name = name
	}
	return api, nil
}

// call is for a function that returns a status.
//
//go:uintptrescapes
func (f function) call(args ...uintptr) error {
	status, _, _ := purego.SyscallN(f.address, args...)
	return f.check(int32(status))
}

func (f function) check(status int32) error {
	if status == 0 {
		return nil
	}
	return &Error{Call: f.name, Status: status}
}

// Error is a call that failed.
type Error struct {
	Call   string
	Status int32
}

const (
	deviceNotFound      = -1
	deviceNotAvailable  = -2
	allocationFailure   = -4
	outOfResources      = -5
	outOfHostMemory     = -6
	executionFailed     = -14
	invalidContext      = -34
	invalidCommandQueue = -36
	invalidBufferSize   = -61
	platformNotFound    = -1001
	nvidiaFault         = -9999
)

func (e *Error) Error() string {
	name, ok := map[int32]string{
		deviceNotFound: "CL_DEVICE_NOT_FOUND", deviceNotAvailable: "CL_DEVICE_NOT_AVAILABLE", -3: "CL_COMPILER_NOT_AVAILABLE",
		allocationFailure: "CL_MEM_OBJECT_ALLOCATION_FAILURE", outOfResources: "CL_OUT_OF_RESOURCES",
		outOfHostMemory: "CL_OUT_OF_HOST_MEMORY", -11: "CL_BUILD_PROGRAM_FAILURE",
		executionFailed: "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", -30: "CL_INVALID_VALUE",
		invalidContext: "CL_INVALID_CONTEXT", invalidCommandQueue: "CL_INVALID_COMMAND_QUEUE", -38: "CL_INVALID_MEM_OBJECT",
		-42: "CL_INVALID_BINARY", -46: "CL_INVALID_KERNEL_NAME", -48: "CL_INVALID_KERNEL",
		-49: "CL_INVALID_ARG_INDEX", -51: "CL_INVALID_ARG_SIZE",
		-52: "CL_INVALID_KERNEL_ARGS", -54: "CL_INVALID_WORK_GROUP_SIZE", invalidBufferSize: "CL_INVALID_BUFFER_SIZE",
	}[e.Status]
	if !ok {
		name = "status"
	}
	text := fmt.Sprintf("%s: %s (%d)", e.Call, name, e.Status)
	if cause := e.Unwrap(); cause != nil {
		return cause.Error() + ": " + text
	}
	return text
}

// Unwrap gives the cause, where it is one that callers tell apart.
func (e *Error) Unwrap() error {
	// Whatever the status: Apple's driver gives CL_DEVICE_NOT_AVAILABLE from the one, and CL_INVALID_KERNEL from the other.
	if e.Call == "clBuildProgram" || e.Call == "clCreateKernel" {
		return ir.ErrBuildFailed
	}
	switch e.Status {
	case allocationFailure, outOfHostMemory, invalidBufferSize:
		return ir.ErrOutOfMemory
	case deviceNotAvailable, executionFailed, invalidContext, invalidCommandQueue, nvidiaFault:
		return ir.ErrDeviceLost
	case outOfResources:
		// This is also how drivers report, at the next wait, that a kernel brought the device down.
		if e.Call == "clFinish" || e.Call == "clEnqueueReadBuffer" {
			return ir.ErrDeviceLost
		}
		return ir.ErrOutOfMemory
	}
	return nil
}
