package cl

import (
	"errors"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/clrepl/clrepl/internal/sys/dynamic"
)

// Context is a device with one in-order queue.
type Context struct {
	api                   *API
	device, handle, queue uintptr
	localMemory           int64
	migrates              bool // the driver is known to place a buffer when asked to
}

// create is for a function that returns an object, and its status through a last argument.
//
//go:uintptrescapes
func (f function) create(status *int32, args ...uintptr) (uintptr, error) {
	object, _, _ := purego.SyscallN(f.address, args...)
	return object, f.check(*status)
}

// Open makes a context on the device.
func (d *Device) Open() (*Context, error) {
	defer dynamic.KeepSignalHandlers()()
	c := &Context{api: d.api, device: d.id, localMemory: d.LocalMemory, migrates: d.IsNVIDIA()}
	var status int32
	var err error
	c.handle, err = d.api.createContext.create(&status, 0, 1, uintptr(unsafe.Pointer(&c.device)), 0, 0, uintptr(unsafe.Pointer(&status)))
	if err != nil {
		return nil, err
	}
	c.queue, err = d.api.createCommandQueue.create(&status, c.handle, c.device, 0, uintptr(unsafe.Pointer(&status)))
	if err != nil {
		d.api.releaseContext.release(c.handle)
		return nil, err
	}
	return c, nil
}

// release drops the status, since nothing can be done about an object that will not go.
func (f function) release(object uintptr) { _ = f.call(object) }

// Close releases the queue and the context.
func (c *Context) Close() {
	c.api.releaseCommandQueue.release(c.queue)
	c.api.releaseContext.release(c.handle)
}

// Alloc makes a buffer and has the driver place it, which it would otherwise put off, and fail
// at some later call.
func (c *Context) Alloc(size int64) (uintptr, error) {
	const readWrite = 1
	var status int32
	buffer, err := c.api.createBuffer.create(&status, c.handle, readWrite, uintptr(size), 0, uintptr(unsafe.Pointer(&status)))
	if err != nil {
		return 0, err
	}
	if err := c.place(buffer, size); err != nil {
		c.Free(buffer)
		return 0, err
	}
	return buffer, nil
}

// Constant makes a buffer that kernels only read, with a copy of the data. Unlike Write, it does not wait for the queue.
func (c *Context) Constant(data []byte) (uintptr, error) {
	const readOnly, copyHostPointer = 1 << 2, 1 << 5
	var status int32
	return c.api.createBuffer.create(&status, c.handle, readOnly|copyHostPointer, uintptr(len(data)), uintptr(unsafe.Pointer(&data[0])), uintptr(unsafe.Pointer(&status)))
}

// place uses a large buffer once and waits for that, since some drivers, such as Intel's, ignore a request to migrate it.
func (c *Context) place(buffer uintptr, size int64) error {
	const contentUndefined, worthAWait, oneWord = 2, 1 << 20, 4
	if c.migrates || size < worthAWait {
		return c.api.enqueueMigrateMemObjects.call(c.queue, 1, uintptr(unsafe.Pointer(&buffer)), contentUndefined, 0, 0, 0)
	}
	if err := c.Finish(); err != nil { // a fault of earlier work must not pass for a lack of memory
		return err
	}
	if err := c.Clear(buffer, oneWord); err != nil {
		return err
	}
	err := c.Finish()
	if failed := (*Error)(nil); errors.As(err, &failed) && failed.Status == outOfResources {
		failed.Call = c.api.enqueueFillBuffer.name // of a wait, this status would mean that the device is lost
	}
	return err
}

// Free releases a buffer once the queued work is done with it.
func (c *Context) Free(buffer uintptr) { c.api.releaseMemObject.release(buffer) }

// Write blocks, because the driver must not keep a pointer to Go's memory.
func (c *Context) Write(buffer uintptr, offset int64, data []byte) error {
	return c.transfer(c.api.enqueueWriteBuffer, buffer, offset, data)
}

// Read blocks until the queued work is done and the data has arrived.
func (c *Context) Read(buffer uintptr, offset int64, data []byte) error {
	return c.transfer(c.api.enqueueReadBuffer, buffer, offset, data)
}

func (c *Context) transfer(f function, buffer uintptr, offset int64, data []byte) error {
	const blocking = 1
	return f.call(c.queue, buffer, blocking, uintptr(offset), uintptr(len(data)), uintptr(unsafe.Pointer(&data[0])), 0, 0, 0)
}

// Clear queues zeros for the start of a buffer. The size is a multiple of 4.
func (c *Context) Clear(buffer uintptr, size int64) error {
	var zero uint32
	return c.api.enqueueFillBuffer.call(c.queue, buffer, uintptr(unsafe.Pointer(&zero)), unsafe.Sizeof(zero), 0, uintptr(size), 0, 0, 0)
}

// Copy queues a copy from an offset in src to one in dst.
func (c *Context) Copy(dst uintptr, to int64, src uintptr, from, size int64) error {
	return c.api.enqueueCopyBuffer.call(c.queue, src, dst, uintptr(from), uintptr(to), uintptr(size), 0, 0, 0)
}

// Finish waits for the queued work.
func (c *Context) Finish() error { return c.api.finish.call(c.queue) }
