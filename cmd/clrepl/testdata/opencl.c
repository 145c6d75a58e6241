// An OpenCL loader that passes each call on to the real one, at the path LOADER, and presents its devices as GPUs with faults:
//   FAULT_NO_F64=1          they have no f64
//   FAULT_FROM_BUILD=N      builds go wrong from the Nth on, counting from 0, in one of these ways:
//   FAULT_BUILD_STATUS=S    clBuildProgram fails with S
//   FAULT_KERNEL_STATUS=S   clCreateKernel fails with S
//   FAULT_LOCAL_MEMORY=B    the kernel needs B bytes of local memory
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICE_TYPE = 0x1000, EXTENSIONS = 0x1030, KERNEL_LOCAL_MEMORY = 0x11B2, GPU = 1 << 2 };

typedef intptr_t word;
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i
#define REAL(name) ((word (*)(PARAMETERS))dlsym(dlopen(LOADER, RTLD_NOW), #name))(a, b, c, d, e, f, g, h, i)
#define PASS(name) word name(PARAMETERS) { return REAL(name); }

PASS(clGetPlatformIDs) PASS(clGetPlatformInfo) PASS(clGetDeviceIDs) PASS(clCreateContext) PASS(clReleaseContext)
PASS(clCreateCommandQueue) PASS(clReleaseCommandQueue) PASS(clCreateBuffer) PASS(clReleaseMemObject)
PASS(clEnqueueMigrateMemObjects) PASS(clEnqueueCopyBuffer) PASS(clEnqueueFillBuffer) PASS(clEnqueueReadBuffer)
PASS(clEnqueueWriteBuffer) PASS(clEnqueueNDRangeKernel) PASS(clFinish) PASS(clCreateProgramWithSource)
PASS(clCreateProgramWithBinary) PASS(clGetProgramInfo) PASS(clGetProgramBuildInfo) PASS(clReleaseProgram)
PASS(clGetKernelInfo) PASS(clGetKernelArgInfo) PASS(clSetKernelArg) PASS(clReleaseKernel)

static _Atomic long builds;

static long setting(const char *name) { return getenv(name) ? atol(getenv(name)) : 0; }

static long fault(const char *name) { return builds > setting("FAULT_FROM_BUILD") ? setting(name) : 0; }

word clGetDeviceInfo(PARAMETERS) {
    word status = REAL(clGetDeviceInfo);
    if (d && b == DEVICE_TYPE) *(uint64_t *)d = GPU;
    if (d && b == EXTENSIONS && setting("FAULT_NO_F64")) memset((char *)d, ' ', c);
    return status;
}

word clBuildProgram(PARAMETERS) {
    builds++;
    return fault("FAULT_BUILD_STATUS") ?: REAL(clBuildProgram);
}

word clCreateKernel(PARAMETERS) {
    *(int32_t *)c = fault("FAULT_KERNEL_STATUS");
    return *(int32_t *)c ? 0 : REAL(clCreateKernel);
}

word clGetKernelWorkGroupInfo(PARAMETERS) {
    word status = REAL(clGetKernelWorkGroupInfo);
    if (e && c == KERNEL_LOCAL_MEMORY && fault("FAULT_LOCAL_MEMORY")) *(uint64_t *)e = fault("FAULT_LOCAL_MEMORY");
    return status;
}
