//go:build !linux

package files

import "os"

func reserve(*os.File, int64) {}
