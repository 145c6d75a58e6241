//go:build !linux

package pages

import "math"

func addressSpace() uint64 { return math.MaxUint64 }
