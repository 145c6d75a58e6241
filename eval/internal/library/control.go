package library

import (
	"cmp"
	"strings"
	"time"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
)

func controlBuiltins() []builtin.Builtin {
	return builtin.InGroup("Control", []builtin.Builtin{{
		Name: "print", IsFlat: true, Params: `values..., sep = " ", end?`, Run: printValues,
		Help: "shows values with sep between them, and then ends the line, or writes end instead", Example: `print("total", sum([1, 2]))`,
	}, {
		Name: "format", IsFlat: true, Params: "layout, values...", Run: printf,
		Help: "a string made as C's printf would", Example: `format("%d of %.2f", 3, pi)`,
	}, {
		Name: "assert", IsFlat: true, Params: `cond, message = ""`, Run: assert,
		Help: "stops with an error unless cond is true, everywhere if it is an array; of a comparison it shows both sides", Example: `assert(1 < 2, "order")`,
	}, {
		Name: "error", IsFlat: true, Params: "message", Run: raise,
		Help: "stops with an error that says so", Example: `if false { error("no files") }`,
	}, {
		Name: "_note", IsFlat: true, Params: "message", Run: noteAtCaller,
	}, {
		Name: "digits", Params: "n", Run: setDigits,
		Help: "sets how many significant digits are shown; 17 gives the shortest exact text", Example: "digits(3); pi",
	}, {
		Name: "clock", Run: clock,
		Help: "seconds since the start, after a sync()", Example: "start = clock(); clock() >= start",
	}, {
		Name: "sync", SeesVariables: true, IsFlat: true, Params: "arrays...", Run: syncArrays,
		Help: "computes and stores the arrays, or all variables, and waits", Example: "x = range(4) * 2; sync(x)",
	}, {
		Name: "stats", Run: stats,
		Help: "a table of the device's running totals and memory in use", Example: "names(stats())",
	}, {
		Name: "help", SeesVariables: true, Params: "name?", Run: help,
		Help: "describes a function or a topic, searches for words, or with nothing lists all functions", Example: `help("cube root")`,
	}, {
		Name: "include", SeesVariables: true, Params: "path", Run: include,
		Help: "runs a script here; the path starts from the including file's folder", Example: `if false { include("lib.clv") }`,
	}, {
		Name: "import", Params: "path", Run: func(c *builtin.Call) value.Value { return c.Ctx.Program.Import(c.At.Site, c.Text("path")) },
		Help: "runs a script once, with variables of its own, and gives a table of them; the path starts from the importing file's folder", Example: `if false { lib = import("lib.clv") }`,
	}, {
		Name: "exit", Params: "code = 0", Run: exit,
		Help: "ends the program with that exit status", Example: "if false { exit(3) }",
	}, {
		Name: "explain", Params: "x", Quotes: true,
		Help:    "shows the syntax tree, fused graph, bytes moved and OpenCL source of an expression, without computing it",
		Example: "x = range(1000); explain(sum(x * x + 1))",
	}})
}

func printValues(c *builtin.Call) value.Value {
	end := "\n"
	if c.Has("end") {
		end = c.Text("end")
	}
	c.Ctx.Print(c.At.Site, c.Ctx.ScreenPrinter(c.At.Site, c.Rest...).ShowAll(c.Rest, c.Text("sep"))+end)
	return value.Nothing()
}

func raise(c *builtin.Call) value.Value {
	c.At.Fail("%s", c.Ctx.Printer(c.At.Site).Show(c.Arg("message")))
	return value.Nothing()
}

func setDigits(c *builtin.Call) value.Value {
	n := c.Whole("n")
	c.Want("n", "from 1 to 17", 1 <= n && n <= value.ExactDigits)
	c.Ctx.Digits = n
	return value.Nothing()
}

func clock(c *builtin.Call) value.Value {
	syncArrays(c)
	return value.Number(time.Since(c.Ctx.Started).Seconds())
}

func syncArrays(c *builtin.Call) value.Value {
	values := c.Rest
	if len(values) == 0 {
		values = c.Ctx.Program.LiveValues()
	}
	var arrays []*graph.Array
	for _, x := range values {
		x.EachArray(func(a *graph.Array) { arrays = append(arrays, a) })
	}
	c.Check(c.Ctx.Device.Sync(arrays...))
	return value.Nothing()
}

func stats(c *builtin.Call) value.Value {
	totals := c.Ctx.Device.Stats()
	t := &value.Table{}
	t.Add("launches", value.Number(float64(totals.Launches)))
	t.Add("compiles", value.Number(float64(totals.Compiles)))
	t.Add("bytes_up", value.Number(float64(totals.BytesUp)))
	t.Add("bytes_down", value.Number(float64(totals.BytesDown)))
	t.Add("live_bytes", value.Number(float64(totals.LiveBytes)))
	t.Add("peak_bytes", value.Number(float64(totals.PeakBytes)))
	return value.OfTable(t)
}

func include(c *builtin.Call) value.Value {
	c.Ctx.Program.Include(c.At.Site, c.Text("path"))
	return value.Nothing()
}

func exit(c *builtin.Call) value.Value {
	code := c.Whole("code")
	c.Want("code", "from 0 to 255", 0 <= code && code <= 255)
	panic(fault.Exit{Code: code})
}

func help(c *builtin.Call) value.Value {
	var page string
	switch x := c.Arg("name"); x.Kind {
	case value.UndefinedKind:
		page = c.Ctx.Library.Overview()
	case value.FunctionKind:
		page = c.Ctx.Library.HelpOnFunction(x.Function())
	default:
		name := c.Want("name", "a function or a string", x.Kind == value.StringKind).Text()
		page = cmp.Or(c.Ctx.HelpOn(strings.TrimSpace(name)), c.Ctx.Library.ListMatches(name))
		if page == "" {
			c.Fail("nothing matches %.40q%s", name, cmp.Or(fault.CallHint(name), fault.SuggestBuiltin(name, c.Ctx.Library.Spellings())))
		}
	}
	c.Ctx.Print(c.At.Site, page)
	return value.Nothing()
}

// noteAtCaller writes a note for a function of std, under its name and at the place of its call.
func noteAtCaller(c *builtin.Call) value.Value {
	at, name := c.Ctx.Program.Outside(c.At.Site)
	c.Ctx.NoteAt(at, "%s %s", name, c.Text("message"))
	return value.Nothing()
}
