package graph

import (
	"errors"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
)

// ErrMoved means that the arrays have moved to the fallback engine. The work has changed nothing, and must be planned again for that engine.
var ErrMoved = errors.New("the arrays have moved to another engine")

// Fallback is where work goes on if the device's driver cannot build a kernel.
// It starts an engine whose buffers are the host's memory, and bounds the bytes that arrays take there; 0 leaves the engine's own limit.
type Fallback func() (engine ir.Engine, memory int64)

// SetFallback sets it. With nil, a failed build is an error.
func (dev *Device) SetFallback(f Fallback) { dev.fallback = f }

// OnFallback has tell called with the reason, if the arrays move.
func (dev *Device) OnFallback(tell func(notice string)) { dev.tellFallback = tell }

// FallBack turns a failed build into ErrMoved, if there is a fallback. Any other error stays as it is.
// Each buffer keeps its identity, so whatever points to one stays right.
func (dev *Device) FallBack(cause error) error {
	if !errors.Is(cause, ir.ErrBuildFailed) || dev.fallback == nil {
		return cause
	}
	why, _, _ := strings.Cut(cause.Error(), "\n") // the build log follows
	to, memory := dev.fallback()
	budget := budgetOn(to.Info(), memory)
	copies, err := dev.copyBuffers(to, budget)
	if err != nil {
		return fmt.Errorf("%s, and the arrays cannot move to %s: %w", why, to.Info().Name, err)
	}
	for buffer, copied := range copies {
		dev.engine.Free(buffer)
		*buffer = *copied
	}
	if dev.tellFallback != nil {
		dev.tellFallback(fmt.Sprintf("on %s, %s, so the work goes on with %s", dev.info.Name, why, to.Info().Name))
	}
	dev.earlierPasses, dev.compileTime = dev.engine.Passes(), dev.CompileTime()
	dev.engine.Close()
	clear(dev.kernels)
	dev.engine, dev.info, dev.pool.budget = to, to.Info(), budget
	dev.fallback = nil
	return ErrMoved
}

// copyBuffers gives a copy of each buffer in use. If it fails, it leaves nothing on the other engine.
func (dev *Device) copyBuffers(to ir.Engine, budget int64) (copies map[*ir.Buffer]*ir.Buffer, err error) {
	dev.drainPool()
	if dev.pool.held > budget {
		return nil, fmt.Errorf("they take %s, and the limit is %s", byteCount(dev.pool.held), byteCount(budget))
	}
	copies = map[*ir.Buffer]*ir.Buffer{}
	for buffer := range dev.pool.buffers {
		var copied *ir.Buffer
		copied, err = to.Alloc(buffer.Size)
		if err != nil {
			break
		}
		copies[buffer] = copied
		err = dev.readWhole(buffer, copied.Host)
		if err != nil {
			break
		}
	}
	if err != nil {
		for _, copied := range copies {
			to.Free(copied)
		}
	}
	return copies, err
}

func (dev *Device) readWhole(buffer *ir.Buffer, into []byte) error {
	for at := int64(0); at < buffer.Size; at += transferPiece {
		if ir.Stopped(dev.stop) {
			return ir.ErrInterrupted
		}
		if err := dev.engine.Read(buffer, at, into[at:min(at+transferPiece, buffer.Size)]); err != nil {
			return err
		}
	}
	return nil
}
