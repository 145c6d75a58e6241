package product

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/machine"
)

func numberTypes() []ir.Type { return []ir.Type{ir.I64, ir.F32, ir.F64, ir.C64, ir.C128} }

func shapedAs(target machine.Target) *Routines {
	r := New(target)
	r.target = machine.Portable
	return r
}

// eachTarget runs those of this processor, and interprets the tiles of the others.
func eachTarget(t *testing.T, test func(t *testing.T, r *Routines, random *rand.Rand)) {
	for target := machine.Portable; target <= machine.NEON; target++ {
		r := shapedAs(target)
		if slices.Contains(machine.Available(), target) {
			r = New(target)
		}
		t.Run(target.String(), func(t *testing.T) { test(t, r, rand.New(rand.NewPCG(1, uint64(target)))) })
	}
}

// runAll does the tasks of each job backwards, and checks that they keep to their room.
func runAll(t *testing.T, jobs ...Job) {
	var frame machine.Frame
	for _, job := range jobs {
		room := bytes.Repeat([]byte{0xFF}, job.Room()+1024)
		for task := job.Tasks - 1; task >= 0; task-- {
			job.Do(&frame, room[:job.Room()], nil, task)
		}
		if bytes.Count(room[job.Room():], []byte{0xFF}) != 1024 {
			t.Fatal("a task wrote past its room")
		}
	}
}

func element(t ir.Type, b *ir.Buffer, i int64) complex128 {
	switch t {
	case ir.I64:
		return complex(float64(ir.Elements[int64](b.Host)[i]), 0)
	case ir.F32:
		return complex(float64(ir.Elements[float32](b.Host)[i]), 0)
	case ir.F64:
		return complex(ir.Elements[float64](b.Host)[i], 0)
	case ir.C64:
		return complex128(ir.Elements[complex64](b.Host)[i])
	}
	return ir.Elements[complex128](b.Host)[i]
}

// filled has small whole numbers over a divisor. If that is 1, every sum is exact.
func filled(random *rand.Rand, t ir.Type, count int64, divisor float64) *ir.Buffer {
	b := ir.HostBuffer(count * int64(t.Size()))
	for i := range count * partsOf(t) {
		x := float64(random.IntN(9)-4) / divisor
		switch t.Real() {
		case ir.I64:
			ir.Elements[int64](b.Host)[i] = int64(x)
		case ir.F32:
			ir.Elements[float32](b.Host)[i] = float32(x)
		default:
			ir.Elements[float64](b.Host)[i] = x
		}
	}
	return b
}

// inside is matrices within larger ones.
func inside(random *rand.Rand, t ir.Type, batch, rows, columns int64) ir.Matrices {
	margin := []int64{0, 0, 1, 70}[random.IntN(4)]
	wide := columns + 2*margin
	return ir.DenseMatrices(filled(random, t, batch*(rows+2)*wide, 1), t, batch, rows+2, wide).Block(1, rows+1, margin, margin+columns)
}

func randomOperand(random *rand.Rand, t ir.Type, batch, rows, columns int64) ir.Matrices {
	m := inside(random, t, batch, rows, columns)
	if random.IntN(2) == 0 {
		m = inside(random, t, batch, columns, rows).Transposed()
	}
	switch random.IntN(8) {
	case 0:
		m = m.Turned()
	case 1:
		m = m.UpsideDown()
	case 2:
		m.Step = 0
	}
	m.Conjugated = t.IsComplex() && random.IntN(3) == 0
	return m
}

func checkProduct(t *testing.T, r *Routines, p ir.MatrixProduct, cores int) {
	typ := p.Dst.Type
	want := make([]complex128, p.Dst.Buffer.Size/int64(typ.Size()))
	for i := range want {
		want[i] = element(typ, p.Dst.Buffer, int64(i))
	}
	at := func(m *ir.Matrices, matrix, row, column int64) complex128 {
		x := element(typ, m.Buffer, m.Position(matrix, row, column))
		if m.Conjugated {
			return complex(real(x), -imag(x))
		}
		return x
	}
	runAll(t, r.Multiply(p, cores)...)
	for i := range p.Dst.Batch * p.Dst.Rows * p.Dst.Columns {
		product, row, column := i/p.Dst.Columns/p.Dst.Rows, i/p.Dst.Columns%p.Dst.Rows, i%p.Dst.Columns
		matrix, start, position := product/p.Parts(), product%p.Parts()*p.Run, p.Dst.Position(product, row, column)
		var sum complex128
		for term := start; term < min(start+p.Run, p.Left.Columns); term++ {
			sum += at(&p.Left, matrix, row, term) * at(&p.Right, matrix, term, column)
		}
		switch {
		case p.Lower && column > row:
			want[position] = element(typ, p.Dst.Buffer, position)
		case p.Subtracts:
			want[position] -= sum
		default:
			want[position] = sum
		}
	}
	for i, x := range want {
		if got := element(typ, p.Dst.Buffer, int64(i)); got != x {
			t.Fatalf("element %d is %v, want %v, on %d cores in %+v", i, got, x, cores, p)
		}
	}
}

func TestProductsOfAnyLayout(t *testing.T) {
	eachTarget(t, func(t *testing.T, r *Routines, random *rand.Rand) {
		cases, mostWork := 1000, int64(1<<20)
		if r.target == machine.Portable {
			cases, mostWork = 200, 1<<17
		}
		side := func() int64 { return 1 + random.Int64N([]int64{1, 4, 20, 80, 700}[random.IntN(5)]) }
		for cases > 0 {
			batch, rows, terms, columns := 1+random.Int64N(2)*random.Int64N(9), side(), side(), side()
			if batch*rows*terms*columns > mostWork {
				continue
			}
			cases--
			typ := numberTypes()[random.IntN(5)]
			p := ir.MatrixProduct{
				Left: randomOperand(random, typ, batch, rows, terms), Right: randomOperand(random, typ, batch, terms, columns),
				Run: ir.CeilDiv(terms, 1+random.Int64N(2)*random.Int64N(3)), Subtracts: random.IntN(3) == 0, Lower: random.IntN(4) == 0,
			}
			p.Dst = inside(random, typ, batch*p.Parts(), rows, columns)
			if random.IntN(4) == 0 {
				p.Dst = p.Dst.UpsideDown()
			}
			checkProduct(t, r, p, 1+random.IntN(16))
		}
	})
}

func TestProductsWithTheOwnTranspose(t *testing.T) {
	eachTarget(t, func(t *testing.T, r *Routines, random *rand.Rand) {
		for _, typ := range numberTypes() {
			rows := 40 + random.Int64N(260)
			run := ir.CeilDiv(symmetricFrom, rows*rows)
			p := ir.MatrixProduct{Left: randomOperand(random, typ, 1, rows, run+1), Run: run, Dst: inside(random, typ, 2, rows, rows)}
			p.Right = p.Left.Transposed()
			if len(r.Multiply(p, 1)) != 2 {
				t.Errorf("all of a symmetric product of %s is computed", typ)
			}
			checkProduct(t, r, p, 1+random.IntN(16))
		}
	})
}

func denseProduct(random *rand.Rand, typ ir.Type, rows, terms, columns int64) ir.MatrixProduct {
	dense := func(rows, columns int64) ir.Matrices {
		return ir.DenseMatrices(filled(random, typ, rows*columns, 7), typ, 1, rows, columns)
	}
	return ir.MatrixProduct{Dst: dense(rows, columns), Left: dense(rows, terms), Right: dense(terms, columns), Run: terms}
}

func TestCoresShareAProductAndLeaveItsBits(t *testing.T) {
	r, random := New(machine.Host()), rand.New(rand.NewPCG(2, 0))
	for _, size := range [][3]int64{{200, 300, 200}, {1, 100, 18000}, {3000, 300, 1}, {40000, 8, 8}} {
		for _, typ := range []ir.Type{ir.F32, ir.C128} {
			p := denseProduct(random, typ, size[0], size[1], size[2])
			runAll(t, r.Multiply(p, 1)...)
			want, jobs := slices.Clone(p.Dst.Buffer.Host), r.Multiply(p, 16)
			clear(p.Dst.Buffer.Host)
			runAll(t, jobs...)
			if jobs[0].Tasks < 12 || !bytes.Equal(p.Dst.Buffer.Host, want) {
				t.Errorf("%v in %s has %d tasks for 16 cores, or other bits than on one", size, typ, jobs[0].Tasks)
			}
		}
	}
}

func TestTilesFitTheRegisters(t *testing.T) {
	// The encoders for 32 registers keep some for themselves.
	for target, registers := range map[machine.Target]uint32{machine.AVX2: 1<<16 - 1, machine.AVX512: 1<<30 - 1, machine.NEON: 1<<29 - 1} {
		r := shapedAs(target)
		for _, typ := range numberTypes() {
			for rows := int64(1); rows <= tileRows; rows++ {
				tiling := r.outerTiling(variant{typ: typ}, rows, 1000)
				v, _ := r.spanning(tiling.variant, tiling.width)
				v.rows = uint8(tiling.height)
				f := v.write(r.vectorBytes).Finish()
				if f.Allocate(lir.Machine{Words: 1<<12 - 1, Vectors: registers, AddsInPlace: target == machine.NEON}).SpillsVectors {
					t.Errorf("%+v does not fit %s", v, target)
				}
			}
		}
	}
}

func TestConvolution(t *testing.T) {
	eachTarget(t, func(t *testing.T, r *Routines, random *rand.Rand) {
		for _, size := range [][2]int64{{1, 1}, {9000, 3}, {300, 31}, {5, 40}, {70, 64}, {1100, 1030}} {
			for _, typ := range numberTypes() {
				full := size[0] + size[1] - 1
				c := ir.Convolution{Length: size[0], Taps: size[1], First: random.Int64N(2) * random.Int64N(size[1])}
				c.Count = full - c.First - random.Int64N(2)*random.Int64N((full-c.First+3)/4)
				signal, filter, dst := filled(random, typ, c.Length, 1), filled(random, typ, c.Taps, 1), filled(random, typ, c.Count, 1)
				runAll(t, r.Convolve(typ, dst, signal, filter, c))
				for i := range c.Count {
					var want complex128
					for tap := max(c.First+i-c.Length+1, 0); tap < min(c.Taps, c.First+i+1); tap++ {
						want += element(typ, filter, tap) * element(typ, signal, c.First+i-tap)
					}
					if got := element(typ, dst, i); got != want {
						t.Fatalf("result %d of %+v in %s is %v, want %v", i, c, typ, got, want)
					}
				}
			}
		}
	})
}

func TestTransposition(t *testing.T) {
	eachTarget(t, func(t *testing.T, r *Routines, random *rand.Rand) {
		for _, shape := range [][3]int64{{1, 1, 1}, {5, 3, 2}, {2, 7, 9}, {300, 16, 17}, {2, 131, 270}, {1, 5, 9001}, {1, 9001, 5}} {
			for _, typ := range append(numberTypes(), ir.Bool) {
				batch, rows, columns, size := shape[0], shape[1], shape[2], int64(typ.Size())
				src, dst := ir.HostBuffer(batch*rows*columns*size), ir.HostBuffer(batch*rows*columns*size)
				for i := range src.Host {
					src.Host[i] = byte(random.Uint32())
				}
				runAll(t, r.Transpose(typ, dst, src, batch, rows, columns))
				for i := range batch * rows * columns {
					j := i/columns/rows*rows*columns + i%columns*rows + i/columns%rows
					if !bytes.Equal(dst.Host[j*size:][:size], src.Host[i*size:][:size]) {
						t.Fatalf("element %d of %v in %s is misplaced", i, shape, typ)
					}
				}
			}
		}
	})
}

func BenchmarkMultiply(b *testing.B) {
	r, random := New(machine.Host()), rand.New(rand.NewPCG(3, 0))
	for _, size := range [][3]int64{{60, 60, 60}, {300, 300, 300}, {1000, 1000, 1000}, {1, 500, 1e4}, {1e4, 500, 1}, {1e5, 8, 8}, {8, 1e5, 8}} {
		for _, typ := range []ir.Type{ir.F32, ir.F64, ir.C128} {
			b.Run(fmt.Sprint(size, typ), func(b *testing.B) {
				p := denseProduct(random, typ, size[0], size[1], size[2])
				job, frame := r.Multiply(p, 1)[0], &machine.Frame{}
				room := make([]byte, job.Room())
				for b.Loop() {
					for task := range job.Tasks {
						job.Do(frame, room, nil, task)
					}
				}
			})
		}
	}
}
