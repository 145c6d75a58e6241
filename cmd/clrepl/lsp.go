package main

import (
	"fmt"
	"os"

	"github.com/clrepl/clrepl/internal/front/lsp"
)

// serveEditor gives the status that the protocol asks for: 0 only if the editor has first asked the server to shut down.
func serveEditor() int {
	if err := lsp.Serve(os.Stdin, os.Stdout, version()); err != nil {
		fmt.Fprintln(os.Stderr, "clrepl:", err)
		return scriptFailed
	}
	return 0
}
