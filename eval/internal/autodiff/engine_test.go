package autodiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// TextEngine stands in for a device. It computes nothing, and writes each launch as a line of text.
type TextEngine struct {
	ir.Engine // nil, so a method that is not written here panics
	Device    *graph.Device
	Lines     []string

	names       map[*ir.Buffer]string
	temporaries int
	// While Formula runs, a launch sets formula and adds no line.
	quiet   bool
	formula string
	naming  string // for the next buffer
}

func NewTextEngine() *TextEngine {
	e := &TextEngine{names: map[*ir.Buffer]string{}}
	e.Device = graph.New(e, ops.NewTable(), 0)
	return e
}

// Input makes a stored array whose buffer has a name. Make all inputs first, while the pool has no buffer to reuse.
func (e *TextEngine) Input(name string, t ir.Type, shape graph.Shape) (*graph.Array, error) {
	e.naming = name
	return e.Device.Empty(t, shape)
}

// Formula gives the expression that an array stands for. A lazy array stays lazy.
func (e *TextEngine) Formula(a *graph.Array) (string, error) {
	defer e.Device.ReleaseSince(e.Device.Checkpoint())
	e.quiet = true
	_, err := e.Device.Copy(a)
	e.quiet = false
	return e.formula, err
}

func (e *TextEngine) Printf(format string, args ...any) {
	e.Lines = append(e.Lines, fmt.Sprintf(format, args...))
}

func (*TextEngine) Info() ir.Info { return ir.Info{Doubles: true, Memory: 1 << 30, MaxBuffer: 1 << 30} }

func (*TextEngine) Free(*ir.Buffer)                   {}
func (*TextEngine) Parts(ir.Sink, int64, int64) int64 { return 1 }
func (*TextEngine) Passes() int64                     { return 0 }

func (e *TextEngine) Alloc(size int64) (*ir.Buffer, error) {
	b := &ir.Buffer{Size: size}
	e.names[b], e.naming = e.naming, ""
	return b, nil
}

// Read gives zeros.
func (e *TextEngine) Read(b *ir.Buffer, offset int64, data []byte) error {
	clear(data)
	e.Printf("  read %d bytes at byte %d of %s", len(data), offset, e.name(b))
	return nil
}

func (e *TextEngine) Write(b *ir.Buffer, offset int64, data []byte) error {
	e.Printf("  write %d bytes at byte %d of %s", len(data), offset, e.name(b))
	return nil
}

func (e *TextEngine) Copy(dst *ir.Buffer, _ int64, src *ir.Buffer, offset, size int64) error {
	e.Printf("  copy %d bytes at byte %d of %s to %s", size, offset, e.name(src), e.name(dst))
	return nil
}

func (e *TextEngine) Multiply(_ ir.Workspace, p ir.MatrixProduct) error {
	matrix := func(m ir.Matrices) string {
		if m.RowStride < m.ColumnStride {
			return "transpose(" + e.name(m.Buffer) + ")"
		}
		return e.name(m.Buffer)
	}
	e.Printf("  %s = matmul(%s, %s)  over [%d %d]", e.name(p.Dst.Buffer), matrix(p.Left), matrix(p.Right), p.Dst.Rows, p.Dst.Columns)
	return nil
}

func (e *TextEngine) Build(p *ir.Program, _ <-chan struct{}) (ir.Kernel, error) {
	return textKernel{e, p}, nil
}

// name numbers the temporaries in the order in which they are first mentioned.
func (e *TextEngine) name(b *ir.Buffer) string {
	if e.names[b] == "" {
		e.temporaries++
		e.names[b] = fmt.Sprint("t", e.temporaries)
	}
	return e.names[b]
}

type textKernel struct {
	*TextEngine
	program *ir.Program
}

func (k textKernel) Run(l *ir.Launch) error {
	p, texts := k.program, k.expressions(l)
	for _, out := range p.Outputs {
		text := texts[out.Value]
		if strings.HasPrefix(text, "(") {
			text = text[1 : len(text)-1]
		}
		if k.quiet {
			k.formula = text
			continue
		}
		target := k.name(l.Views[out.View].Buffer)
		switch p.Sink {
		case ir.ReduceInner:
			text = fmt.Sprintf("reduce(%s, %s, axis=%d:)", k.Device.Table().Ops()[p.Combine].Name, text, p.Kept)
		case ir.ReduceOuter:
			text = fmt.Sprintf("reduce(%s, %s, axis=0)", k.Device.Table().Ops()[p.Combine].Name, text)
		case ir.Scatter:
			target += "[" + texts[p.At] + "]"
		default:
			target += k.place(l, out.View)
		}
		if p.Framed {
			text += ", and the rest from " + k.name(l.Views[out.View-1].Buffer)
		}
		k.Printf("  %s = %s  over %v", target, text, l.Dims[:p.Rank])
	}
	return nil
}

// expressions gives a text for each instruction.
func (k textKernel) expressions(l *ir.Launch) []string {
	infix := map[ops.Code]string{
		ops.Add: "+", ops.Sub: "-", ops.Mul: "*", ops.Div: "/", ops.Pow: "^",
		ops.Less: "<", ops.Greater: ">", ops.Equal: "==", ops.NotEqual: "!=", ops.And: "&", ops.Or: "|",
	}
	var texts []string
	for _, in := range k.program.Instrs {
		var args []string
		for _, arg := range in.Operands() {
			args = append(args, texts[arg])
		}
		var text string
		switch op := k.Device.Table().Ops()[in.Op]; {
		case in.Kind == ir.Load:
			text = k.name(l.Views[in.View].Buffer) + k.place(l, in.View)
		case in.Kind == ir.Gather:
			text = k.name(l.Views[in.View].Buffer) + "[" + args[0] + "]"
		case in.Kind == ir.Index:
			text = "index" + k.place(l, in.View)
		case in.Kind == ir.Uniform:
			text = "random"
		case in.Kind == ir.Constant:
			text = fmt.Sprintf("%.4g", real(l.Scalars[in.Scalar].Value(in.Type)))
		case in.Kind == ir.Convert && in.Type == k.program.Instrs[in.Args[0]].Type:
			text = args[0]
		case in.Kind == ir.Convert:
			text = in.Type.String() + "(" + args[0] + ")"
		case infix[op.Code()] != "":
			text = "(" + args[0] + " " + infix[op.Code()] + " " + args[1] + ")"
		default:
			text = op.Name + "(" + strings.Join(args, ", ") + ")"
		}
		texts = append(texts, text)
	}
	return texts
}

// place gives a view's offset as @1 unless it is 0, and its strides as {0 1} unless they are dense.
func (k textKernel) place(l *ir.Launch, view uint16) (text string) {
	v, rank := l.Views[view], k.program.Rank
	if v.Offset != 0 {
		text = fmt.Sprint("@", v.Offset)
	}
	dense := graph.DenseLayout(graph.ShapeOf(l.Dims[:rank]...))
	if dense.Size() > 1 && !slices.Equal(v.Strides[:rank], dense.Strides[:rank]) {
		text += "{" + strings.Trim(fmt.Sprint(v.Strides[:rank]), "[]") + "}"
	}
	return text
}
