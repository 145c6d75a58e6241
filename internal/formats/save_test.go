package formats

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// outputOf writes elements in pieces that split them, as an engine may.
func outputOf(name string, element ir.Type, elements []byte, shape ...int) data.Output {
	return data.Output{Name: name, Type: element, Shape: shape, Write: func(w io.Writer) error {
		for piece := range slices.Chunk(elements, 13) {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}}
}

func vectorOf(name string, values ...float64) data.Output {
	return outputOf(name, ir.F64, ir.Bytes(values), len(values))
}

func textOf(name string, words ...string) data.Output {
	codes := make([]int64, len(words))
	for i := range codes {
		codes[i] = int64(i)
	}
	output := outputOf(name, ir.I64, ir.Bytes(codes), len(words))
	output.Words = append([]string{}, words...)
	return output
}

func saved(t rapid.TB, path string, outputs ...data.Output) string {
	if err := Save(context.Background(), path, outputs, SaveOptions{Note: func(note string) { t.Fatal(note) }}); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSavedText(t *testing.T) {
	folder := t.TempDir()
	for _, c := range []struct {
		name    string
		outputs []data.Output
		want    string
	}{
		{"v.csv", []data.Output{vectorOf("", 0.1, 1e6, 1e-7, math.NaN(), math.Inf(-1))}, "0.1\n1000000\n1e-07\nnan\n-inf\n"},
		{"m.TSV", []data.Output{outputOf("", ir.F32, ir.Bytes([]float32{0.1, 2, 3, 4}), 2, 2)}, "0.1\t2\n3\t4\n"},
		{"t.txt", []data.Output{vectorOf("a b", 1, 2), outputOf("ok", ir.Bool, []byte{1, 0}, 2)}, "\"a b\" ok\n1 1\n2 0\n"},
		{"n.csv", []data.Output{vectorOf("=A1", 1), vectorOf("2020", 2), vectorOf(`"`, 3)}, "'=A1,'2020,\"\"\"\"\n1,2,3\n"},
	} {
		if got := saved(t, filepath.Join(folder, c.name), c.outputs...); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestNamesReadBack(t *testing.T) {
	for _, name := range []string{"=1+1", "@x", "-", "2020", "NA", "inf", "'=x", "'x", "a,b", "a b", "a;b", "#x", "a\nb", "é", "#DIV/0!", "$5", "(1)", "% fat", "[a]", "<x>", "Q1: age", "a=b", "//x"} {
		for _, file := range []string{"x.csv", "x.txt"} {
			data := saved(t, filepath.Join(t.TempDir(), file), vectorOf(name, 1, 2))
			if got := describe(data, keywords{}); got != name+"=[1 2]" {
				t.Errorf("%q came back as %s", data, got)
			}
		}
	}
}

func TestTextCellsReadBack(t *testing.T) {
	for _, word := range []string{"=1+1", "@x", "-", "02138", "1,5", "12%", "inf", "'=x", "'x", "a,b", "a b", `"`, "#x", "% x", "!x", "a=b", "a:", "END", "end_data", "a\nb", "é", "---", "＝1", "\n+2", "\u3000＠x", `="1"`, "2024-01-05"} {
		for _, name := range []string{"x.csv", "x.tsv", "x.txt"} {
			file := saved(t, filepath.Join(t.TempDir(), name), textOf("k", word, word, "", word), vectorOf("x", 1, 2, 3, 4))
			if got := describe(file, keywords{}); got != fmt.Sprintf(`k=[%q %[1]q "" %[1]q] x=[1 2 3 4]`, word) {
				t.Errorf("%q came back as %s", file, got)
			}
		}
	}
	if got, want := saved(t, filepath.Join(t.TempDir(), "x.csv"), textOf("", "=A1", "007", "2024-01-05", "NA")), "'=A1\n'007\n2024-01-05\nNA\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestArchiveHoldsText(t *testing.T) {
	file := saved(t, filepath.Join(t.TempDir(), "x.npz"), vectorOf("", 1), textOf("s", "π\n", "", "abc"), textOf("none"))
	if got, want := describe(file, keywords{}), `arr_0=[1] s=["π\n" "" "abc"] none=[]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTextReadsBackExactly(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64(), 9, 9).Draw(t, "values")
		name := rapid.SampledFrom([]string{"x.csv", "x.tsv", "x.txt"}).Draw(t, "name")
		shape := rapid.SampledFrom([][]int{{9}, {3, 3}}).Draw(t, "shape")
		output := outputOf("", ir.F64, ir.Bytes(values), shape...)
		want := describeColumn(data.Column{Array: data.Array{Type: ir.F64, Shape: shape, Data: bytes.NewReader(ir.Bytes(values))}})
		if got := describe(saved(t, filepath.Join(folder, name), output), keywords{}); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestFailedSaveLeavesTheOldFile(t *testing.T) {
	for _, name := range []string{"x.npy", "x.npz", "x.csv"} {
		folder := t.TempDir()
		path := filepath.Join(folder, name)
		old := saved(t, path, vectorOf("", 1, 2))
		ctx, interrupt := context.WithCancel(t.Context())
		output := data.Output{Type: ir.F64, Shape: []int{2}, Write: func(w io.Writer) error {
			_, _ = w.Write(make([]byte, 8))
			interrupt()
			_, err := w.Write(make([]byte, 8))
			return err
		}}
		err := Save(ctx, path, []data.Output{output}, SaveOptions{})
		now, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(folder)
		if !errors.Is(err, context.Canceled) || string(now) != old || len(entries) != 1 {
			t.Errorf("%s: got error %v, contents %q and files %v", name, err, now, entries)
		}
	}
}

// lateInterrupt is a context that ends just after it has been asked a number of times whether it has ended.
type lateInterrupt struct {
	context.Context
	interrupt func()
	checks    int
}

func (c *lateInterrupt) Err() error {
	err := c.Context.Err()
	c.checks--
	if c.checks == 0 {
		c.interrupt()
		synctest.Wait() // for whatever the interrupt sets off
	}
	return err
}

func TestAnInterruptedSaveDoesNotBlameTheFile(t *testing.T) {
	for _, name := range []string{"x.npy", "x.npz", "x.csv"} {
		synctest.Test(t, func(t *testing.T) {
			folder := t.TempDir()
			path := filepath.Join(folder, name)
			for checks := 1; ; checks++ {
				old := saved(t, path, vectorOf("", 1, 2))
				ctx, interrupt := context.WithCancel(t.Context())
				err := Save(&lateInterrupt{ctx, interrupt, checks}, path, []data.Output{vectorOf("", 3, 4)}, SaveOptions{})
				now, _ := os.ReadFile(path)
				entries, _ := os.ReadDir(folder)
				if err != nil && !errors.Is(err, context.Canceled) || (err != nil) != (string(now) == old) || len(entries) != 1 {
					t.Errorf("%s, after %d checks: got error %v, contents %q and files %v", name, checks, err, now, entries)
				}
				if ctx.Err() == nil {
					return
				}
			}
		})
	}
}

func TestAnInterruptedLoadDoesNotBlameTheFile(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, name := range []string{"x.npy", "x.npz", "x.csv"} {
		path := filepath.Join(t.TempDir(), name)
		saved(t, path, vectorOf("", 1, 2))
		loaded, err := Load(ctx, path, Options{})
		loaded.Close()
		if err != nil && !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v, want the interrupt", name, err)
		}
	}
}

func TestInterruptEndsAWaitOnStdin(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = writer.Write([]byte("1,2\n3"))
		interrupt()
	}()
	if _, err := Load(ctx, Standard, Options{Stdin: silent}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the interrupt", err)
	}
}

func TestMeterDrawsOnlyAfterItsDelay(t *testing.T) {
	var screen strings.Builder
	meter := NewMeter(&screen, "load")
	meter.Expect(8e6)
	meter.nextDraw = time.Now().Add(time.Hour)
	meter.add(1e6)
	meter.Clear()
	meter.nextDraw = time.Time{}
	meter.add(1e6)
	meter.Clear()
	const line = "load [======                  ]  25% of 8 MB"
	if want := "\r" + line + "\r" + strings.Repeat(" ", len(line)) + "\r"; screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}
