//go:build !unix

package formats

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do on Windows, where a file inherits its access from its folder.
func keepOwner(*os.File, fs.FileInfo) (keptGroup bool) { return true }
