package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/clrepl/clrepl/gpu"
)

func listDevices(w io.Writer) {
	devices, missing := gpu.Devices()
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, device := range devices {
		kind, floats := "CPU", "f32"
		if device.GPU {
			kind = "GPU"
		}
		if device.Doubles {
			floats += " f64"
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\n", i, device.Name, kind, humanize.IBytes(uint64(device.Memory)), floats, device.Platform)
	}
	table.Flush()
	if missing != nil {
		fmt.Fprintln(w, missing)
	}
}
