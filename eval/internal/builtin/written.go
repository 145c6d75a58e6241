package builtin

import (
	"iter"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/std"
)

// Written is a built-in that is a function of std.
type Written struct {
	*std.Function
	// IsPlain is set for a helper whose arguments need no check.
	IsPlain bool
	// MayGiveFirst is set if it gives only its first result, unless an assignment takes them all.
	MayGiveFirst bool
	// TrustsIndices is set if its indices are in range, and its whole numbers small, whatever its arrays hold.
	TrustsIndices bool

	// Each is made on first use.
	function     *value.Function
	requirements []Requirement
	derivatives  []string
}

// HasStepwiseLoops reports whether compiling its loops would gain nothing. It may be nil.
func (w *Written) HasStepwiseLoops() bool { return w != nil && w.Tag("loops") != "" }

func writtenRow(f *std.Function) *Builtin {
	b := &Builtin{Name: f.Name, Params: f.Parameters(), Group: f.Group, Written: &Written{Function: f}}
	if b.IsPrivate() {
		b.Written.IsPlain, b.Written.TrustsIndices = f.Tag("takes") == "", f.Tag("indices") != ""
		return b
	}
	b.Aliases, b.Help, b.Example = f.Tag("also"), f.Help(), f.Tag("example")
	b.Written.MayGiveFirst = f.Tag("results") != ""
	switch f.Tag("method") {
	case "reads":
		b.Method = Reads
	case "in place":
		b.Method = InPlace
	case "ranged":
		b.Method, b.Masks, b.OnNumbers = Reduces, true, true
	}
	return b
}

// FunctionOf parses and compiles a function of std, the first time.
func (l *Library) FunctionOf(b *Builtin) *value.Function {
	if w := b.Written; w.function == nil {
		source := l.SourceOf(b)
		statements, err := lang.Parse(source)
		fault.Site{}.Check(err)
		w.function = l.Compile(source, statements[0]).DefinedIn(nil)
	}
	return b.Written.function
}

// SourceOf gives the text of a function of std, for compiling.
func (l *Library) SourceOf(b *Builtin) *lang.Source {
	source := &lang.Source{Name: "std", Text: b.Written.Definition}
	l.sources = append(l.sources, source)
	return source
}

// IsInStd reports whether a place lies in a function of std.
func (l *Library) IsInStd(at fault.Site) bool { return slices.Contains(l.sources, at.Source) }

// Requirement is an entry of the tag "takes", such as "k whole". A call checks those before the function runs.
type Requirement struct {
	Parameter int
	Name      string
	Kind      Kind
}

// Kind is what an argument must be.
type Kind string

// The kinds. For those up to Keys, a list of numbers stands for a vector.
const (
	Array    Kind = "array"
	Vector   Kind = "vector"
	Matrices Kind = "matrices" // a matrix, or a batch of them
	Numeric  Kind = "numeric"  // a number or an array
	Elements Kind = "elements" // the same, but the function gets a number as a vector of one
	Values   Kind = "values"   // anything
	Reals    Kind = "reals"    // a real number or array, on whose elements the function works one by one
	Each     Kind = "each"     // the same, but the function is written for plain numbers, and is mapped over an array
	Keys     Kind = "keys"     // numeric, a list of strings, or a table of such columns

	Scalar     Kind = "number"
	Real       Kind = "real"
	Whole      Kind = "whole"
	Count      Kind = "count"    // whole, and 0 or more
	Positive   Kind = "positive" // whole, and 1 or more
	Flag       Kind = "flag"
	Text       Kind = "text"
	Type       Kind = "type"       // the function gets its name
	Sizes      Kind = "sizes"      // a length or a shape, which the function gets as a list
	Population Kind = "population" // a count, an array or a list
)

// TakesVector reports whether a list of numbers stands for a vector.
func (k Kind) TakesVector() bool {
	return slices.Contains([]Kind{Array, Vector, Matrices, Numeric, Elements, Values, Reals, Each, Keys}, k)
}

// IsDiscrete reports whether there is no derivative by such an argument.
func (k Kind) IsDiscrete() bool { return k == Whole || k == Count || k == Positive || k == Sizes }

// Requirements lists those of a function of std.
func (b *Builtin) Requirements() []Requirement {
	if w := b.Written; w.requirements == nil {
		w.requirements = []Requirement{}
		for name, kind := range pairs(w.Tag("takes")) {
			w.requirements = append(w.requirements, Requirement{b.Signature().Index(name), name, Kind(kind)})
		}
	}
	return b.Written.requirements
}

// TakesOnly reports whether it is a function of std whose parameters are all of one kind.
func (b *Builtin) TakesOnly(kind Kind) bool {
	return b.Written != nil && len(b.Requirements()) > 0 && len(b.Requirements()) == len(b.Signature().Parameters) &&
		!slices.ContainsFunc(b.Requirements(), func(r Requirement) bool { return r.Kind != kind })
}

// Derivatives names, for each parameter, the function that is the derivative by it. It is empty unless the function has its own.
func (b *Builtin) Derivatives() []string {
	if w := b.Written; w.derivatives == nil {
		w.derivatives = []string{}
		for name, rule := range pairs(w.Tag("derivative")) {
			w.derivatives = slices.Grow(w.derivatives, len(b.Signature().Parameters))[:len(b.Signature().Parameters)]
			w.derivatives[b.Signature().Index(name)] = rule
		}
	}
	return b.Written.derivatives
}

// pairs yields the entries of a tag, each of two words.
func pairs(tag string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for entry := range strings.SplitSeq(tag, ", ") {
			if first, second, found := strings.Cut(entry, " "); found && !yield(first, second) {
				return
			}
		}
	}
}

// Meet checks an argument, and gives it the form that its kind promises.
func (c *Call) Meet(r Requirement) {
	name := r.Name
	switch r.Kind {
	case Array:
		c.Array(name)
	case Vector:
		c.Vector(name)
	case Matrices:
		c.Matrices(name)
	case Numeric, Elements:
		c.Numeric(name)
	case Reals, Each:
		c.Want(name, "real", !value.TypeOf(c.Numeric(name)).IsComplex())
	case Values:
	case Keys:
		if !c.IsText(name) && c.Arg(name).Kind != value.TableKind {
			c.Numeric(name)
		}
	case Scalar:
		c.Scalar(name)
	case Real:
		c.Set(name, value.Number(c.Real(name)))
	case Whole:
		c.Whole(name)
	case Count:
		c.Count(name)
	case Positive:
		c.Want(name, "1 or more", c.Whole(name) >= 1)
	case Flag:
		c.Flag(name)
	case Text:
		c.Text(name)
	case Type:
		c.Set(name, c.Ctx.TypeName(c.Dtype(ir.F64)))
	case Sizes:
		sizes := c.Sizes(c.Arg(name))
		_, err := graph.NewShape(sizes)
		c.Check(err)
		c.Set(name, ListOfNumbers(sizes))
	case Population:
		if kind := c.Arg(name).Kind; kind != value.ArrayKind && kind != value.ListKind {
			c.Want(name, "a count, an array or a list", kind == value.NumberKind)
			c.Count(name)
		}
	default:
		panic("std names a kind of argument that does not exist: " + r.Kind)
	}
}

// NamedError is a failure inside a function of std, as a failure of the built-in that the script called.
type NamedError struct {
	Name  string
	Cause error
	// library knows the names of the steps, which mean nothing to the user.
	library *Library
	table   *ops.Table
}

// Rename gives such an error.
func (ctx *Context) Rename(cause error, name string) error {
	return &NamedError{name, cause, ctx.Library, ctx.Device.Table()}
}

func (e *NamedError) Unwrap() error { return e.Cause }

func (e *NamedError) Error() string {
	text := e.Cause.Error()
	if strings.Contains(text, " through "+e.Name+";") { // a missing derivative names it already
		return text
	}
	for {
		step, rest, found := strings.Cut(text, ": ")
		if !found || (e.library.Named(step) == nil && e.table.Op(step) == nil) {
			return e.Name + ": " + text
		}
		text = rest
	}
}
