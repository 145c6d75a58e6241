package ir

import "fmt"

// UserKernel is a kernel that a script wrote in OpenCL C.
type UserKernel interface {
	Parameters() []UserParameter
	// Run queues it, and cannot be interrupted.
	Run(UserLaunch) error
}

// Space says how an argument is passed.
type Space uint8

// The spaces.
const (
	ByValue Space = iota
	ReadMemory
	WrittenMemory
	LocalMemory
)

// UserParameter has the name of its type in OpenCL C, without the star of a pointer.
type UserParameter struct {
	Name, Type string
	Space      Space
}

// UserArgument is a number's bytes, a buffer, or a size of local memory.
type UserArgument struct {
	Bytes  []byte
	Buffer *Buffer
	Local  int64
}

// UserLaunch has the work-items in one to three dimensions. Without a Group, the driver chooses.
type UserLaunch struct {
	Arguments   []UserArgument
	Size, Group []int64
}

// SourceError is a compiler's first error. Lines and columns count from 1.
type SourceError struct {
	Line, Column int
	Message      string
}

func (e *SourceError) Error() string {
	return fmt.Sprintf("at line %d of its source: %s", e.Line, e.Message)
}
