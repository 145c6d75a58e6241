package simd

import (
	"unsafe"

	"github.com/clrepl/clrepl/kernels/ir"
)

// The routines in this file are sums of products. Their rounding depends on the processor, and on
// an element's position.

// TileRows is the height of the tile that MultiplyTile makes.
const TileRows = 6

// TileColumns is its width: two vectors.
func TileColumns[T Number]() int { return 64 / int(unsafe.Sizeof(T(0))) }

func isWhole[T Number]() bool { return T(1)/2 == 0 }

// MultiplyTile adds a matrix product to a tile of dst. right is dense, with rows of TileColumns
// elements; left has TileRows rows.
func MultiplyTile[T Number](dst, left, right []T, dstStride, leftStride int) {
	width := TileColumns[T]()
	depth := len(right) / width
	dst, left = dst[:(TileRows-1)*dstStride+width], left[:(TileRows-1)*leftStride+depth]
	switch {
	case !hasVectors() || isWhole[T]():
		for row := range TileRows {
			multiplyRow(dst[row*dstStride:][:width], left[row*leftStride:][:depth], right)
		}
	case isSingle[T]():
		multiplyTileF32(as[float32](right), as[float32](left), as[float32](dst), leftStride, dstStride)
	default:
		multiplyTileF64(as[float64](right), as[float64](left), as[float64](dst), leftStride, dstStride)
	}
}

func multiplyRow[T Number](dst, left, right []T) {
	for column := 0; column < len(dst); column += 4 {
		var s0, s1, s2, s3 T
		for term, a := range left {
			b := (*[4]T)(right[term*len(dst)+column:])
			s0, s1, s2, s3 = s0+a*b[0], s1+a*b[1], s2+a*b[2], s3+a*b[3]
		}
		sums := (*[4]T)(dst[column:])
		sums[0], sums[1], sums[2], sums[3] = sums[0]+s0, sums[1]+s1, sums[2]+s2, sums[3]+s3
	}
}

// ConvolveLeading sets dst[i] to the sum of taps[j] * x[i+len(taps)-1-j], for as many leading
// elements as fill its vectors, and says how many that is. There is at least one tap.
func ConvolveLeading[T Float](dst, x, taps []T) int {
	x = x[:len(dst)+len(taps)-1]
	switch {
	case !hasVectors():
		return 0
	case isSingle[T]():
		return convolveF32(as[float32](dst), as[float32](x), as[float32](taps))
	}
	return convolveF64(as[float64](dst), as[float64](x), as[float64](taps))
}

// AddScaled adds a times x to dst.
func AddScaled[T Float](dst, x []T, a T) {
	x = x[:len(dst)]
	done := 0
	switch {
	case !hasVectors():
	case isSingle[T]():
		done = addScaledF32(as[float32](dst), as[float32](x), float32(a))
	default:
		done = addScaledF64(as[float64](dst), as[float64](x), float64(a))
	}
	for i := done; i < len(dst); i++ {
		dst[i] += a * x[i]
	}
}

// Dot is the sum of x[i] * y[i].
func Dot[T Float](x, y []T) T {
	y = y[:len(x)]
	done, sum := 0, 0.0
	switch {
	case !hasVectors():
	case isSingle[T]():
		var single float32
		done, single = dotF32(as[float32](x), as[float32](y))
		sum = float64(single)
	default:
		done, sum = dotF64(as[float64](x), as[float64](y))
	}
	for i := done; i < len(x); i++ {
		sum += float64(x[i]) * float64(y[i])
	}
	return T(sum)
}

// ReflectColumn is the inner loop of a reduction to tridiagonal form, in one pass. It adds a*u + b*w to x, then c*x to p, and gives Dot(x, v).
func ReflectColumn[T Float](x, u, w, v, p []T, a, b, c T) T {
	u, w, v, p = u[:len(x)], w[:len(x)], v[:len(x)], p[:len(x)]
	done, sum := 0, 0.0
	switch {
	case !hasVectors():
	case isSingle[T]():
		var single float32
		done, single = reflectColumnF32(as[float32](x), as[float32](u), as[float32](w), as[float32](v), as[float32](p), float32(a), float32(b), float32(c))
		sum = float64(single)
	default:
		done, sum = reflectColumnF64(as[float64](x), as[float64](u), as[float64](w), as[float64](v), as[float64](p), float64(a), float64(b), float64(c))
	}
	for i := done; i < len(x); i++ {
		x[i] += a*u[i] + b*w[i]
		p[i] += c * x[i]
		sum += float64(x[i]) * float64(v[i])
	}
	return T(sum)
}

// PackPanels copies each TileColumns elements of a line to places that lie a stride apart.
func PackPanels[T Number](dst, line []T, stride int) {
	width := TileColumns[T]()
	done, at := 0, 0
	_ = dst[(len(line)-1)/width*stride+width-1]
	if hasVectors() {
		done = packPanels(ir.Bytes(line), ir.Bytes(dst), stride*int(unsafe.Sizeof(T(0)))) / int(unsafe.Sizeof(T(0)))
		at = done / width * stride
	}
	for ; done < len(line); done, at = done+width, at+stride {
		copy(dst[at:at+width], line[done:])
	}
}
