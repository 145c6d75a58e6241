package ranks

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/mpi"
	"github.com/clrepl/clrepl/kernels/ir"
)

// outline is a value without its elements and parts, for ranks that cannot know what is coming.
type outline struct {
	Kind   value.Kind
	Number [2]uint64 // as bits, since gob drops the sign of a zero
	Type   ir.Type
	Shape  []int    // of an array, or the length of a list that is not text
	Texts  []string // a table's names, or the strings
}

func outlineOf(c *builtin.Call, x value.Value) outline {
	o := outline{Kind: x.Kind, Number: [2]uint64{math.Float64bits(x.Re), math.Float64bits(x.Im)}}
	switch {
	case x.Kind == value.StringKind:
		o.Texts = []string{x.Text()}
	case x.IsText():
		o.Texts = x.List().Strings(c.At.Site)
	case x.Kind == value.ListKind:
		o.Shape = []int{x.List().Len()}
	case x.Kind == value.TableKind:
		o.Texts = x.Table().Names
	case x.Kind == value.ArrayKind:
		o.Type, o.Shape = x.Array().Type(), x.Array().Sizes()
	default:
		formOf(c, x)
	}
	return o
}

// received is where the outlines arrive.
type received []byte

func (r received) WriteAt(data []byte, at int64) (int, error) { return copy(r[at:], data), nil }

// outlines gives, in order, those of the ranks that have one to send.
func outlines(c *builtin.Call, form string, own *outline) (all []outline) {
	var encoded bytes.Buffer
	if own != nil {
		c.Check(gob.NewEncoder(&encoded).Encode(own))
	}
	var sizes []int64
	total := int64(0)
	for _, note := range meet(c, form, mpi.Note{Size: int64(encoded.Len())}) {
		sizes, total = append(sizes, note.Size), total+note.Size
	}
	if len(sizes) == 1 {
		return []outline{*own}
	}
	data := make(received, total)
	c.Check(ranks(c).Gather(flow(c, bytes.NewReader(encoded.Bytes()), data), sizes))
	for rest := bytes.NewReader(data); rest.Len() > 0; {
		all = append(all, outline{})
		c.Check(gob.NewDecoder(rest).Decode(&all[len(all)-1]))
	}
	return all
}

func gathered(c *builtin.Call, x value.Value) value.Value {
	switch {
	case x.Kind == value.StringKind || x.IsText():
		var texts []string
		for _, o := range outlines(c, "text", new(outlineOf(c, x))) {
			value.CheckListLength(c.At.Site, len(texts)+len(o.Texts))
			texts = append(texts, o.Texts...)
		}
		return value.OfList(value.NewFileList(texts))
	case !x.IsNumeric():
		meet(c, formOf(c, x), mpi.Note{})
		return byParts(c, x, func(part value.Value) value.Value { return gathered(c, part) })
	}
	a := c.AsArray(x)
	shape, form := a.Sizes(), "a vector of "+a.Type().String()
	if a.Rank() > 1 {
		form = fmt.Sprintf("an array of %s whose rows have the shape %v", a.Type(), shape[1:])
	}
	notes := meet(c, form, mpi.Note{Size: int64(shape[0])})
	if len(notes) == 1 {
		return value.OfArray(a)
	}
	var sizes []int64
	shape[0] = 0
	for _, note := range notes {
		sizes, shape[0] = append(sizes, note.Size*int64(ir.Product(shape[1:])*a.Type().Size())), shape[0]+int(note.Size)
	}
	result := newBytes(c, a.Type(), shape)
	c.Check(ranks(c).Gather(flow(c, bytesOf(c, value.OfArray(a)), result), sizes))
	return value.OfArray(result.Array)
}

func broadcast(c *builtin.Call) value.Value {
	root := c.Whole("root")
	c.Want("root", fmt.Sprint("a rank from 0 to ", ranks(c).Size()-1), root >= 0 && root < ranks(c).Size())
	if ranks(c).Rank() == root {
		return sendToAll(c, c.Arg("x"), root)
	}
	return takeFrom(c, root)
}

func rootForm(root int) string { return fmt.Sprint("root=", root) }

func sendToAll(c *builtin.Call, x value.Value, root int) value.Value {
	outlines(c, rootForm(root), new(outlineOf(c, x)))
	switch {
	case x.Kind == value.ArrayKind && ranks(c).Size() > 1:
		source := bytesOf(c, x)
		c.Check(ranks(c).Broadcast(flow(c, source, nil), source.Len(), root))
	case x.Kind == value.TableKind || (x.Kind == value.ListKind && !x.IsText()):
		byParts(c, x, func(part value.Value) value.Value { return sendToAll(c, part, root) })
	}
	return x
}

func takeFrom(c *builtin.Call, root int) value.Value {
	o := outlines(c, rootForm(root), nil)[0]
	switch {
	case o.Kind == value.StringKind:
		return value.FileText(o.Texts[0])
	case o.Kind == value.ArrayKind:
		result := newBytes(c, o.Type, o.Shape)
		c.Check(ranks(c).Broadcast(flow(c, nil, result), result.Len(), root))
		return value.OfArray(result.Array)
	case o.Kind == value.TableKind:
		result := &value.Table{}
		for _, name := range o.Texts {
			result.Add(name, takeFrom(c, root))
		}
		return value.OfTable(result)
	case o.Kind == value.ListKind && o.Shape == nil:
		return value.OfList(value.NewFileList(o.Texts))
	case o.Kind == value.ListKind:
		items := make([]value.Value, o.Shape[0])
		for i := range items {
			items[i] = takeFrom(c, root)
		}
		return value.OfList(value.NewList(items))
	}
	return value.Value{Kind: o.Kind, Re: math.Float64frombits(o.Number[0]), Im: math.Float64frombits(o.Number[1])}
}
