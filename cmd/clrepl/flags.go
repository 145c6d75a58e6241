package main

import (
	"errors"
	"io"
	"math"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/clrepl/clrepl/eval"
)

const usage = `clrepl: a shell and scripting language for vectors that live on the GPU

  clrepl                the prompt; without a terminal, runs stdin as a script
  clrepl FILE.clv a b   runs a script, with any further words in the list args
  clrepl -e CODE        runs CODE, as in clrepl -e 'mean(tanh(randn(1e6))^2)'
  clrepl --lint FILE    reports faults and runs nothing; --format tidies files

  -i                    goes to the prompt afterwards
  -D name=EXPR          sets a variable, overriding the script's own value
  --device D            auto (a GPU with f64, else host), gpu, opencl, host, or
                        a number or name from --devices; also CLREPL_DEVICE
  --devices, --version  print those; --self-test checks the chosen device
  --dtype f32|f64       the default float type (f64 where the device has it)
  --loops off|always    compiles no loop, or all that can be (default auto)
  --check               looks for races even in an unchecked parallel for
  --digits N, --seed N  significant digits shown (6); repeatable random numbers
  --memory 4GiB         bounds the memory that arrays take
  --echo, --step        shows each statement first; --step waits for Enter too
  --profile             lists the lines by time, after the run
  --trap-nan            stops at the operation that first makes a NaN
  --lsp                 serves an editor; --install-kernel sets up Jupyter

Exit status: 0, 1 script error, 2 wrong usage or no device, 130 interrupted.
`

// config is what the command line asks for.
type config struct {
	options                 eval.Options
	script                  string // a path, or "-" for stdin
	code                    string
	hasCode                 bool
	defines                 []string
	interactive, step       bool
	profile                 bool
	devices, version, help  bool
	installKernel, selfTest bool
	lint, format, lsp       bool
	files                   []string // the words that are not flags
	settings                []string // the other flags, for a kernel to start with
	connectionFile          string
	speaker                 string // starts an error, where there are several ranks
}

func parseFlags(args []string) (*config, error) {
	c := &config{}
	flags := pflag.NewFlagSet("clrepl", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	code := flags.StringArrayP("eval", "e", nil, "")
	flags.BoolVarP(&c.interactive, "interactive", "i", false, "")
	flags.StringArrayVarP(&c.defines, "define", "D", nil, "")
	flags.StringVar(&c.options.Device, "device", os.Getenv("CLREPL_DEVICE"), "")
	flags.BoolVar(&c.devices, "devices", false, "")
	flags.StringVar(&c.options.DType, "dtype", "", "")
	flags.StringVar(&c.options.Loops, "loops", "", "")
	flags.BoolVar(&c.lint, "lint", false, "")
	flags.BoolVar(&c.options.Check, "check", false, "")
	flags.IntVar(&c.options.Digits, "digits", 0, "")
	seed := flags.Uint64("seed", 0, "")
	flags.Func("memory", "", c.setMemory)
	flags.BoolVar(&c.options.Echo, "echo", false, "")
	flags.BoolVar(&c.step, "step", false, "")
	flags.BoolVar(&c.profile, "profile", false, "")
	flags.BoolVar(&c.options.TrapNaN, "trap-nan", false, "")
	flags.BoolVar(&c.installKernel, "install-kernel", false, "")
	flags.StringVar(&c.connectionFile, "kernel", "", "")
	flags.BoolVar(&c.selfTest, "self-test", false, "")
	flags.BoolVar(&c.format, "format", false, "")
	flags.BoolVar(&c.lsp, "lsp", false, "")
	flags.Bool("stdio", false, "") // some editors add it to --lsp
	flags.BoolVar(&c.version, "version", false, "")
	flags.BoolVarP(&c.help, "help", "h", false, "")
	err := flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		if flag.Name != "install-kernel" {
			c.settings = append(c.settings, "--"+flag.Name+"="+value)
		}
		return flags.Set(flag.Name, value)
	})
	if err != nil {
		return nil, err
	}
	c.script, c.code, c.hasCode = flags.Arg(0), strings.Join(*code, "\n"), len(*code) > 0
	c.files = flags.Args()
	c.options.Args = flags.Args()[min(flags.NArg(), 1):]
	if flags.Changed("seed") {
		c.options.Seed = seed
	}
	switch {
	case c.installKernel && (flags.NArg() > 0 || c.hasCode || len(c.defines) > 0 || c.interactive || c.step || flags.Changed("kernel")):
		return nil, errors.New("a kernel takes options such as --device, and no script, -e, -D, -i, --step or --kernel")
	case c.format && flags.NFlag() > 1 && !c.help:
		return nil, errors.New("--format takes files, and no other option")
	case c.lsp && (flags.NArg() > 0 || c.hasCode || c.interactive):
		return nil, errors.New("--lsp gets its files from the editor, and takes no script, -e or -i")
	case flags.Changed("stdio") && !c.lsp:
		return nil, errors.New("--stdio goes with --lsp")
	case flags.NArg() > 0 && c.hasCode:
		return nil, errors.New("give a script or -e, not both")
	case flags.Changed("digits") && c.options.Digits == 0:
		return nil, errors.New("digits go from 1 to 17, found 0")
	}
	return c, nil
}

func (c *config) setMemory(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64 {
		return errors.New("wanted a size such as 500MB or 4GiB")
	}
	c.options.Memory = int64(size)
	return nil
}
