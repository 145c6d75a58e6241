package library

import (
	"time"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func controlBuiltins() []Builtin {
	return inGroup("Control", []Builtin{{
		Name: "print", params: "values...", run: printValues,
		Help: "shows values on one line, with spaces between", Example: `print("total", sum([1, 2]))`,
	}, {
		Name: "format", params: "layout, values...", run: printf,
		Help: "a string made as C's printf would", Example: `format("%d of %.2f", 3, pi)`,
	}, {
		Name: "assert", params: `cond, message = ""`, run: assert,
		Help: "stops with an error unless cond is true, everywhere if it is an array", Example: `assert(1 < 2, "order")`,
	}, {
		Name: "error", params: "message", run: raise,
		Help: "stops with an error that says so", Example: `if false { error("no files") }`,
	}, {
		Name: "allclose", params: "a, b, rtol = 1e-5, atol = 1e-8", run: allclose,
		Help: "whether abs(a - b) <= atol + rtol*abs(b) everywhere; nan is close to nothing", Example: "allclose([1, 2], [1, 2.000001])",
	}, {
		Name: "digits", params: "n", run: setDigits,
		Help: "sets how many significant digits are shown; 17 gives the shortest exact text", Example: "digits(3); pi",
	}, {
		Name: "clock", run: clock,
		Help: "seconds since the start, after a sync()", Example: "start = clock(); clock() >= start",
	}, {
		Name: "sync", params: "arrays...", run: syncArrays,
		Help: "computes and stores the arrays, or all variables, and waits", Example: "x = range(4) * 2; sync(x)",
	}, {
		Name: "stats", run: stats,
		Help: "a table of the device's running totals and memory in use", Example: "names(stats())",
	}, {
		Name: "help", params: "name?", run: help,
		Help: "describes a function or a topic, searches for words, or with nothing lists all functions", Example: `help("cube root")`,
	}, {
		Name: "include", params: "path", run: include,
		Help: "runs a script here; the path starts from the including file's folder", Example: `if false { include("lib.clv") }`,
	}, {
		Name: "exit", params: "code = 0", run: exit,
		Help: "ends the program with that exit status", Example: "if false { exit(3) }",
	}, {
		Name: "explain", params: "x", Quotes: true,
		Help:    "shows the syntax tree, fused graph, bytes moved and OpenCL source of an expression, without computing it",
		Example: "x = range(1000); explain(sum(x * x + 1))",
	}})
}

func printValues(c *Call) value.Value {
	c.ctx.Print(c.at.Site, c.ctx.Printer(c.at.Site).ShowAll(c.rest, " ")+"\n")
	return value.Nothing()
}

func assert(c *Call) value.Value {
	cond, message := c.arg("cond"), c.text("message")
	c.want("cond", "a bool or an array of bools", cond.IsNumeric() && value.TypeOf(cond) == ir.Bool)
	switch {
	case c.everywhere(cond):
	case message == "":
		c.at.Fail("assertion failed")
	default:
		c.at.Fail("assertion failed: %s", message)
	}
	return value.Nothing()
}

func raise(c *Call) value.Value {
	c.at.Fail("%s", c.ctx.Printer(c.at.Site).Show(c.arg("message")))
	return value.Nothing()
}

func allclose(c *Call) value.Value {
	a, b := c.numeric("a"), c.numeric("b")
	// Dividing by 1 makes a float, as a difference of i64 values can wrap.
	distance := c.apply(ops.Abs, c.apply(ops.Sub, c.apply(ops.Div, a, value.Number(1)), b))
	allowed := c.apply(ops.Add, c.apply(ops.Mul, c.apply(ops.Abs, b), value.Number(c.real("rtol"))), value.Number(c.real("atol")))
	near := c.apply(ops.And, c.apply(ops.LessEqual, distance, allowed), c.apply(ops.IsFinite, b))
	return value.Bool(c.everywhere(c.apply(ops.Or, near, c.apply(ops.Equal, a, b))))
}

func setDigits(c *Call) value.Value {
	n := c.whole("n")
	c.want("n", "from 1 to 17", 1 <= n && n <= value.ExactDigits)
	c.ctx.Digits = n
	return value.Nothing()
}

func clock(c *Call) value.Value {
	syncArrays(c)
	return value.Number(time.Since(c.ctx.Started).Seconds())
}

func syncArrays(c *Call) value.Value {
	values := c.rest
	if len(values) == 0 {
		values = c.ctx.Program.LiveValues()
	}
	var arrays []*graph.Array
	for _, x := range values {
		x.EachArray(func(a *graph.Array) { arrays = append(arrays, a) })
	}
	c.check(c.ctx.Device.Sync(arrays...))
	return value.Nothing()
}

func stats(c *Call) value.Value {
	totals := c.ctx.Device.Stats()
	t := &value.Table{}
	t.Add("launches", value.Number(float64(totals.Launches)))
	t.Add("compiles", value.Number(float64(totals.Compiles)))
	t.Add("bytes_up", value.Number(float64(totals.BytesUp)))
	t.Add("bytes_down", value.Number(float64(totals.BytesDown)))
	t.Add("live_bytes", value.Number(float64(totals.LiveBytes)))
	t.Add("peak_bytes", value.Number(float64(totals.PeakBytes)))
	return value.OfTable(t)
}

func include(c *Call) value.Value {
	c.ctx.Program.Include(c.at.Site, c.text("path"))
	return value.Nothing()
}

func exit(c *Call) value.Value {
	code := c.whole("code")
	c.want("code", "from 0 to 255", 0 <= code && code <= 255)
	panic(fault.Exit{Code: code})
}
