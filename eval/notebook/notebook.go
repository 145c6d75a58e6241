// Package notebook is how a program shows tables and pictures where its standard output can take more than text.
package notebook

import "io"

// Writer is a standard output that can show more than text.
type Writer interface {
	io.Writer
	Show(Output) error
}

// Output is one thing to show, in each form that it has.
type Output struct {
	Text, HTML string
	PNG        []byte // still or animated
	Width      int    // at which to show the PNG; 0 is its own
	IsResult   bool   // it is the value of a statement
}
