// Package selftest checks a user's own device, and writes a report that can be pasted into a bug.
package selftest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/front/session"
)

// checks starts with the data. Each later paragraph sets r, under a comment that has its name and the checksum of r.
//
//go:embed checks.clv
var checks string

// Patience is for all the checks. A driver's compiler takes nearly all of it, so those that matter most come first.
const Patience = 50 * time.Second

// tolerance is of the largest element, and is some hundred roundings of an f32.
const tolerance = 2e-5

// Run reports on the device that the options name, and says whether no check has failed. It starts none once the context is done.
func Run(ctx context.Context, w io.Writer, options gpu.Options, version string) (passed bool) {
	fmt.Fprintf(w, "clrepl %s, %s, %s/%s, %d cores\n\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	session.ListDevices(w)
	dev, err := gpu.Open(options)
	if err != nil {
		fmt.Fprintln(w, "\nFAILED:", err)
		return false
	}
	defer dev.Close()
	dev.SetFallback(nil) // a failed build is a finding
	info := dev.Info()
	fmt.Fprintln(w, "\nTesting", info.Name)
	for _, refusal := range dev.Refusals() {
		fmt.Fprintln(w, refusal)
	}
	if info.Platform != "" {
		fmt.Fprintf(w, "driver %s; largest array %d MiB; flushes subnormals: %t\n", info.Driver, info.MaxBuffer>>20, info.FlushesSubnormals)
	}
	paragraphs := strings.Split(strings.ReplaceAll(checks, "\r", ""), "\n\n")
	ran, failed := 0, 0
	for _, source := range paragraphs[1:] {
		heading, _, _ := strings.Cut(source, "\n")
		name, checksum, _ := strings.Cut(strings.TrimPrefix(heading, "# "), ": ")
		fmt.Fprintf(w, "  %-18s ", name) // first, so that a driver which crashes leaves the name behind
		if strings.Contains(source, "f64") && !info.Doubles {
			fmt.Fprintln(w, "not run: the device has no f64")
			continue
		}
		started := time.Now()
		switch err := check(ctx, dev, paragraphs[0]+"\n"+source, checksum); {
		case err == nil:
			ran++
			fmt.Fprintf(w, "ok  %.1f s\n", time.Since(started).Seconds())
		case ctx.Err() != nil:
			fmt.Fprintln(w, "not run: out of time")
		default:
			ran, failed = ran+1, failed+1
			fmt.Fprintln(w, "FAILED:", err)
		}
	}
	fmt.Fprintf(w, "%d of %d checks ran, and %d failed.\n", ran, len(paragraphs)-1, failed)
	return ran > 0 && failed == 0
}

// check compares the host engine with the checksum, and then the device with the host engine.
func check(ctx context.Context, dev *graph.Device, source, checksum string) error {
	want, hostErr := result(ctx, eval.Options{Device: "host"}, source)
	got, err := result(ctx, eval.Options{OpenDevice: dev}, source)
	known, numberErr := strconv.ParseFloat(checksum, 64)
	err = errors.Join(hostErr, err, numberErr)
	if err != nil {
		return err
	}
	return compare(got, want, known)
}

func compare(got, want []float32, checksum float64) error {
	total, size := 0.0, 0.0
	for i, x := range want {
		total, size = total+float64(x)*float64(i%7+1), size+math.Abs(float64(x))
	}
	if !(math.Abs(total-checksum) <= tolerance*size) {
		return fmt.Errorf("the host engine gives the checksum %.9g, not %.9g", total, checksum)
	}
	if len(got) != len(want) {
		return fmt.Errorf("it gives %d elements, not %d", len(got), len(want))
	}
	allowed := tolerance * max(slices.Max(want), -slices.Min(want))
	for i := range want {
		if !(max(got[i]-want[i], want[i]-got[i]) <= allowed) {
			return fmt.Errorf("element %d is %g, not %g", i, got[i], want[i])
		}
	}
	return nil
}

func result(ctx context.Context, options eval.Options, source string) ([]float32, error) {
	options.DType, options.Loops = "f32", "always"
	in, err := eval.New(options)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if err := in.Run(ctx, "check", source+"\nr = f32(r)"); err != nil {
		return nil, err
	}
	values, _, err := eval.Get[float32](in, "r")
	return values, err
}
