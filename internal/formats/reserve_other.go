//go:build !linux

package formats

import "os"

func reserve(*os.File, int64) {}
