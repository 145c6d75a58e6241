//go:build !unix

package shell

// suspendProcess does nothing, as there is no job control.
func suspendProcess() {}
