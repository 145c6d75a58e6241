package files

import (
	"context"
	"io"
)

// Write replaces a file of any format, wholly or not at all.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	if err := replaceFile(ctx, path, 0, write); err != nil {
		return fileError(path, err)
	}
	return nil
}
