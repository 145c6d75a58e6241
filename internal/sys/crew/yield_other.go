//go:build !linux

package crew

// yield does nothing here, so a helper gives up its core only once it has been displaced.
func yield() {}
