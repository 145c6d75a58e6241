package eval_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func TestSaveThenLoadKeepsEveryBit(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		t.Chdir(t.TempDir())
		in, err := eval.New(eval.Options{OpenDevice: dev})
		if err != nil {
			t.Fatal(err)
		}
		defer in.Close()
		checks := []func(*rapid.T, *eval.Interpreter){keepsBits[bool], keepsBits[int64], keepsBits[float32], keepsBits[complex64]}
		if dev.Info().Doubles {
			checks = append(checks, keepsBits[float64], keepsBits[complex128])
		}
		rapid.Check(t, func(t *rapid.T) {
			for _, check := range checks {
				check(t, in)
			}
		})
	})
}

func memoryOf[T eval.Element](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(*new(T))))
}

// keepsBits draws bytes, not numbers, so that subnormals and the payloads of NaNs are among them.
func keepsBits[T eval.Element](t *rapid.T, in *eval.Interpreter) {
	shape, count := rapid.SliceOfN(rapid.IntRange(0, 3), 1, 4).Draw(t, "shape"), 1
	for _, size := range shape {
		count *= size
	}
	data := make([]T, count)
	memory, anyByte := memoryOf(data), rapid.Byte()
	if len(memory) == count {
		anyByte = rapid.ByteMax(1)
	}
	copy(memory, rapid.SliceOfN(anyByte, len(memory), len(memory)).Draw(t, "bytes"))
	program := rapid.SampledFrom([]string{`save("x.npy", x); y = load("x.npy")`, `save("x.npz", a=x); y = load("x.npz").a`}).Draw(t, "program")
	if err := eval.Set(in, "x", data, shape...); err != nil {
		t.Fatal(err)
	}
	if err := in.Run(t.Context(), "test", program); err != nil {
		t.Fatal(err)
	}
	got, gotShape, err := eval.Get[T](in, "y")
	if err != nil || !slices.Equal(gotShape, shape) || !bytes.Equal(memoryOf(got), memory) {
		t.Fatalf("got %v of shape %v (%v), want %v of shape %v", got, gotShape, err, data, shape)
	}
}

func TestLoadingFilesOfOtherPrograms(t *testing.T) {
	const header = "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }\n"
	fortran := fmt.Sprintf("\x93NUMPY\x01\x00%c\x00%s\x01\x04\x02\x05\x03\x06", len(header), header)
	const birds = "kind;mass\nwren;9,5\ntit;11\n"
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		t.Chdir(t.TempDir())
		for _, c := range []struct{ file, program, stdout, stderr string }{
			{fortran, `m = load("data"); m.scale(2, 1, 2); save("-", m)`, "1,4,6\n4,5,6\n", ""},
			{birds, `t = load("-"); print(len(t), t[1:].mass, len(t[1:]))`, "2 [11] 1\n", ""},
			{birds, `save("-", load("data", where="kind == 'wren'"))`, "kind,mass\nwren,9.5\n", ""},
			{"a,b\n1,2\n3,?\n5,6\n", `t = load("data"); print(t[1:].a); save("-", t)`, "[3, 5]\n", `would lack the column "b": data: line 3, column 2 (b): "?" is not a number`},
			{`{"parts": [{"x": 1}, {"x": 2}], "rate": 4}`, `t = load("data"); t.parts.x * t.rate`, "[4, 8]\n", ""},
			{"", `save("x.wav", [3, 0], rate=1); load("x.wav").samples[1]`, "0\n", "x.wav: 1 of 2 values lie outside -1 to 1, and are clipped"},
			{birds, `t = load("data"); sum(t.kind)`, "", `data: line 2, column 1 (kind): "wren" is not a number`},
			{birds + "Total;20,5\n", `len(load("data"))`, "2\n", "left out line 4 below the table"},
		} {
			if err := os.WriteFile("data", []byte(c.file), 0o600); err != nil {
				t.Fatal(err)
			}
			var stdout, stderr strings.Builder
			in, err := eval.New(eval.Options{OpenDevice: dev, Stdin: strings.NewReader(c.file), Stdout: &stdout, Stderr: &stderr})
			if err != nil {
				t.Fatal(err)
			}
			if err := in.Run(t.Context(), "test", c.program); err != nil {
				stderr.WriteString(err.Error())
			}
			in.Close()
			if stdout.String() != c.stdout || !strings.Contains(stderr.String(), c.stderr) {
				t.Errorf("%s: got %q and %q, want %q and %q", c.program, &stdout, &stderr, c.stdout, c.stderr)
			}
		}
	})
}

func TestScriptsAsEditorsSaveThem(t *testing.T) {
	for _, file := range []string{"# a\rprint('é')\r$", "\ufeff# a\r\nprint('é')\r\n$", "# a\nprint('\xe9')\n$", "\xff\xfe" + strings.Join(strings.Split("#\nprint('\xe9')\n$", ""), "\x00") + "\x00"} {
		output, _ := noted(t, eval.Options{}, func(in *eval.Interpreter) {
			writeFile(t, "faulty.clv", file)
			writeFile(t, "sound.clv", strings.Replace(file, "$", " ", 1))
			if err := in.RunFile(t.Context(), "faulty.clv"); !strings.HasPrefix(fmt.Sprint(err), "faulty.clv:3:1: ") {
				t.Errorf("%q: got %v, want an error on line 3", file, err)
			}
			if err := in.Run(t.Context(), "test", `include("sound.clv")`); err != nil {
				t.Errorf("%q: %v", file, err)
			}
		})
		if output != "é\n" {
			t.Errorf("%q printed %q", file, output)
		}
	}
}
