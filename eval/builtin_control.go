package eval

import (
	"time"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

func controlBuiltins() []builtin {
	return inGroup("Control", []builtin{{
		name: "print", params: "values...", run: printValues,
		help: "shows values on one line, with spaces between", example: `print("total", sum([1, 2]))`,
	}, {
		name: "format", params: "layout, values...", run: printf,
		help: "a string made as C's printf would", example: `format("%d of %.2f", 3, pi)`,
	}, {
		name: "assert", params: `cond, message = ""`, run: assert,
		help: "stops with an error unless cond is true, everywhere if it is an array", example: `assert(1 < 2, "order")`,
	}, {
		name: "allclose", params: "a, b, rtol = 1e-5, atol = 1e-8", run: allclose,
		help: "whether abs(a - b) <= atol + rtol*abs(b) everywhere; nan is close to nothing", example: "allclose([1, 2], [1, 2.000001])",
	}, {
		name: "digits", params: "n", run: setDigits,
		help: "sets how many significant digits are shown; 17 gives the shortest exact text", example: "digits(3); pi",
	}, {
		name: "clock", run: clock,
		help: "seconds since the start, after a sync()", example: "start = clock(); clock() >= start",
	}, {
		name: "sync", params: "arrays...", run: syncArrays,
		help: "computes and stores the arrays, or all variables, and waits", example: "x = range(4) * 2; sync(x)",
	}, {
		name: "stats", run: stats,
		help: "a table of the device's running totals and memory in use", example: "names(stats())",
	}, {
		name: "help", params: "name?", run: help,
		help: "describes a function, searches for words, or with nothing lists all functions", example: `help("cube root")`,
	}, {
		name: "include", params: "path", run: include,
		help: "runs a script here; the path starts from the including file's folder", example: `if false { include("lib.clv") }`,
	}, {
		name: "exit", params: "code = 0", run: exit,
		help: "ends the program with that exit status", example: "if false { exit(3) }",
	}})
}

func printValues(c *call) value {
	c.in.print(c.at.site, c.in.showAll(c.at.site, c.rest, " ")+"\n")
	return nothing()
}

// everywhere reports whether a bool, or every element of a bool array, is true.
func (c *call) everywhere(x value) bool {
	if x.kind == arrayKind {
		return x.array().Size() == 0 || c.result(x.array().Min(gpu.Reduction{Axis: gpu.AllAxes})).re != 0
	}
	return x.re != 0
}

func assert(c *call) value {
	cond, message := c.arg("cond"), c.text("message")
	c.want("cond", "a bool or an array of bools", cond.isNumeric() && typeOf(cond) == ir.Bool)
	switch {
	case c.everywhere(cond):
	case message == "":
		c.at.fail("assertion failed")
	default:
		c.at.fail("assertion failed: %s", message)
	}
	return nothing()
}

func allclose(c *call) value {
	a, b := c.numeric("a"), c.numeric("b")
	// Dividing by 1 makes a float, as a difference of i64 values can wrap.
	distance := c.apply(ops.Abs, c.apply(ops.Sub, c.apply(ops.Div, a, number(1)), b))
	allowed := c.apply(ops.Add, c.apply(ops.Mul, c.apply(ops.Abs, b), number(c.real("rtol"))), number(c.real("atol")))
	near := c.apply(ops.And, c.apply(ops.LessEqual, distance, allowed), c.apply(ops.IsFinite, b))
	return boolean(c.everywhere(c.apply(ops.Or, near, c.apply(ops.Equal, a, b))))
}

func setDigits(c *call) value {
	n := c.whole("n")
	c.want("n", "from 1 to 17", 1 <= n && n <= exactDigits)
	c.in.digits = n
	return nothing()
}

func clock(c *call) value {
	syncArrays(c)
	return number(time.Since(c.in.started).Seconds())
}

func syncArrays(c *call) value {
	values := c.rest
	if len(values) == 0 {
		values = c.in.liveValues()
	}
	var arrays []*gpu.Array
	for _, x := range values {
		x.eachArray(func(a *gpu.Array) { arrays = append(arrays, a) })
	}
	c.check(c.in.dev.Sync(arrays...))
	return nothing()
}

// liveValues gives the variables of the program and of the calls under way. It leaves out ans,
// since showing a huge array is no request to store it.
func (in *Interpreter) liveValues() []value {
	var values []value
	for _, name := range in.variableNames() {
		if name != "ans" {
			values = append(values, *in.globals[name])
		}
	}
	for _, f := range in.calls {
		values = append(values, f.slots...)
	}
	return values
}

func stats(c *call) value {
	totals := c.in.dev.Stats()
	t := &table{}
	t.add("launches", number(float64(totals.Launches)))
	t.add("compiles", number(float64(totals.Compiles)))
	t.add("bytes_up", number(float64(totals.BytesUp)))
	t.add("bytes_down", number(float64(totals.BytesDown)))
	t.add("live_bytes", number(float64(totals.LiveBytes)))
	t.add("peak_bytes", number(float64(totals.PeakBytes)))
	return tableValue(t)
}

func exit(c *call) value {
	code := c.whole("code")
	c.want("code", "from 0 to 255", 0 <= code && code <= 255)
	panic(&ExitError{Code: code})
}
