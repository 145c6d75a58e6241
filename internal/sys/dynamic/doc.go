// Package dynamic opens C libraries at run time, so that the binary needs no cgo and starts without them.
package dynamic
