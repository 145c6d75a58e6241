package vector

import "github.com/clrepl/clrepl/kernels/lir"

// TransposePairs exchanges each odd lane of x with the even lane of y before it. The lanes have 8 bytes, so none leaves its
// block of 16, which makes this cheaper than Zip and Unzip.
func TransposePairs(x, y Value) (evens, odds Value) {
	return x.binary(lir.ZipLow, y), x.binary(lir.ZipHigh, y)
}
