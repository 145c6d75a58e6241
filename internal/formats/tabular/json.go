package tabular

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// LooksLikeJSON reports whether a file's first bytes can start an array or an object. A title in brackets cannot.
func LooksLikeJSON(start []byte) bool {
	start = bytes.TrimSpace(bytes.TrimPrefix(start, []byte("\ufeff")))
	if len(start) == 0 || start[0] != '[' && start[0] != '{' {
		return false
	}
	for decoder := json.NewDecoder(bytes.NewReader(start)); ; {
		var whole json.RawMessage
		if err := decoder.Decode(&whole); err != nil || whole[0] != start[0] {
			return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		}
	}
}

// jsonReader turns arrays of numbers into arrays, and records into columns, without building a tree.
type jsonReader struct {
	ctx      context.Context
	decoder  *json.Decoder
	contents *data.Contents
	limit    data.Limit
	cells    int
}

// ReadJSON reads an array of numbers, of strings or of flat records, an object of those, or a record on each line.
func ReadJSON(ctx context.Context, text []byte, limit data.Limit) (*data.Contents, error) {
	text = withoutPythonNumbers(bytes.TrimPrefix(text, []byte("\ufeff")))
	r := &jsonReader{ctx: ctx, decoder: json.NewDecoder(bytes.NewReader(text)), contents: &data.Contents{}, limit: limit}
	column, err := r.document(text)
	if err != nil {
		offset := r.decoder.InputOffset()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			offset, err = int64(len(text)), errors.New("the JSON is truncated")
		}
		rest := bytes.TrimLeft(text[offset:], " \t\r\n")
		if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) && len(rest) > 0 {
			offset = int64(len(text) - len(rest))
		}
		return nil, fmt.Errorf("line %d, column %d: %w", bytes.Count(text[:offset], []byte("\n"))+1, offset-int64(bytes.LastIndexByte(text[:offset], '\n')), err)
	}
	r.contents.Column = column
	return r.contents, nil
}

// infinity stands for Python's Infinity, and has its length.
const infinity = "1e999999"

// withoutPythonNumbers rewrites NaN and Infinity, which Python writes though JSON has neither.
func withoutPythonNumbers(text []byte) []byte {
	if !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return text
	}
	replacements := map[string][]byte{"NaN": []byte("null"), "Infinity": []byte(infinity)}
	return regexp.MustCompile(`"(\\.|[^"\\])*"|NaN|Infinity`).ReplaceAllFunc(text, func(found []byte) []byte {
		if found[0] == '"' {
			return found
		}
		return replacements[string(found)]
	})
}

func (r *jsonReader) document(text []byte) (data.Column, error) {
	r.decoder.UseNumber()
	firstLine, rest, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	token, err := r.token()
	switch {
	case err != nil:
		return data.Column{}, err
	case len(rest) > 0 && json.Valid(firstLine): // the lines stand for an array's items
		return r.items("", token)
	}
	column, err := r.value("", token, 0)
	if _, end := r.decoder.Token(); err == nil && !errors.Is(end, io.EOF) {
		err = errors.New("there is more after the end of the JSON")
	}
	return column, err
}

func (r *jsonReader) token() (json.Token, error) {
	r.cells++
	if r.cells%(1<<12) == 0 {
		if err := cmp.Or(r.ctx.Err(), r.limit.Check(float64(r.cells*ir.F32.Size()))); err != nil {
			return nil, err
		}
	}
	return r.decoder.Token()
}

// deepestObject bounds the recursion.
const deepestObject = 32

// value reads the value that starts with a token.
func (r *jsonReader) value(name string, token json.Token, depth int) (column data.Column, err error) {
	switch token {
	case json.Delim('['):
		token, err = r.token()
		if err == nil && token == json.Delim(']') {
			return newGatherer().column(name, r.contents, 0), nil
		}
		if err == nil {
			column, err = r.items(name, token)
		}
		if err == nil {
			_, err = r.token()
		}
		return column, err
	case json.Delim('{'):
		if depth > deepestObject {
			return column, errors.New("the objects are nested too deeply")
		}
		column = data.Column{Name: name, Kind: data.Table}
		err = r.eachField(func(name string, token json.Token) error {
			part, err := r.value(name, token, depth+1)
			column.Parts = append(column.Parts, part)
			return err
		})
		return column, err
	}
	var single jsonColumn
	err = single.add(token)
	return single.finish(name, r.contents), err
}

// eachField reads the rest of an object. It visits each name with the first token of its value.
func (r *jsonReader) eachField(visit func(name string, token json.Token) error) error {
	for {
		key, err := r.token()
		name, isName := key.(string)
		if err != nil || !isName {
			return err
		}
		token, err := r.token()
		if err == nil {
			err = visit(name, token)
		}
		if err != nil {
			return err
		}
	}
}

// eachItem visits the first token of each item, from one that has been read. It leaves the closing bracket.
func (r *jsonReader) eachItem(token json.Token, visit func(json.Token) error) (count int, err error) {
	for err == nil {
		count++
		err = visit(token)
		if err != nil || !r.decoder.More() {
			break
		}
		token, err = r.token()
	}
	return count, err
}

func (r *jsonReader) items(name string, first json.Token) (data.Column, error) {
	if first == json.Delim('{') {
		return r.records(name, first)
	}
	var all jsonColumn
	var shape []int
	var nested func(first json.Token, axis int) error
	nested = func(first json.Token, axis int) error {
		if axis == ir.MaxRank {
			return fmt.Errorf("arrays are nested more than %d deep", ir.MaxRank)
		}
		isNew := len(shape) == axis && all.count == 0
		if isNew {
			shape, all.isMatrix = append(shape, 0), axis > 0
		}
		count, err := r.eachItem(first, func(token json.Token) error {
			if token != json.Delim('[') && len(shape) == axis+1 {
				return all.add(token)
			}
			inner, err := r.token()
			if token != json.Delim('[') || inner == json.Delim(']') || all.count > 0 && len(shape) == axis+1 {
				return errors.New("the arrays inside differ in depth, or are empty")
			}
			if err == nil {
				err = nested(inner, axis+1)
			}
			if err == nil {
				_, err = r.token()
			}
			return err
		})
		if err == nil && !isNew && count != shape[axis] {
			err = fmt.Errorf("found an array of length %d among those of length %d", count, shape[axis])
		}
		shape[axis] = count
		return err
	}
	err := nested(first, 0)
	if err == nil && all.words != nil && len(shape) > 1 {
		err = errors.New("found text in an array of arrays, which must hold numbers")
	}
	return all.finish(name, r.contents, shape...), err
}

// records gives a column for each name that some record has.
func (r *jsonReader) records(name string, first json.Token) (data.Column, error) {
	var names []string
	columns, rows := map[string]*jsonColumn{}, 0
	_, err := r.eachItem(first, func(token json.Token) error {
		if token != json.Delim('{') {
			return errors.New("found something else among the records")
		}
		defer func() { rows++ }()
		return r.eachField(func(name string, token json.Token) error {
			if columns[name] == nil {
				columns[name], names = &jsonColumn{}, append(names, name)
			}
			if columns[name].count > rows {
				return fmt.Errorf("%s is twice in one record", data.Quote(name))
			}
			if err := r.limit.Check(float64(rows) * float64(len(names)*ir.F32.Size())); err != nil {
				return err
			}
			columns[name].padTo(rows)
			if err := columns[name].add(token); err != nil {
				return fmt.Errorf("%s: %w", data.Quote(name), err)
			}
			return nil
		})
	})
	table := data.Column{Name: name, Kind: data.Table}
	for i := 0; i < len(names) && err == nil; i++ {
		columns[names[i]].padTo(rows)
		table.Parts = append(table.Parts, columns[names[i]].finish(names[i], r.contents, rows))
	}
	return table, err
}

// jsonColumn gathers numbers and bools, or strings. A null is NaN among numbers, and empty among strings.
type jsonColumn struct {
	numbers                *gatherer
	words                  *data.Words
	count, bools, numerals int
	isMatrix               bool // it cannot hold text
	hasIDs                 bool // the words are whole numbers that no type holds
}

func (c *jsonColumn) padTo(count int) {
	for c.count < count {
		_ = c.add(nil) // which fits any column
	}
}

func (c *jsonColumn) add(token json.Token) error {
	n := number{kind: missingCell, real: math.NaN()}
	switch token := token.(type) {
	case json.Delim:
		return errors.New("found an array or an object, want a number or a string; records must be flat, and arrays of one depth")
	case json.Number:
		format := numberFormat{decimal: '.'}
		n, c.numerals = format.read([]byte(strings.Replace(string(token), infinity, "inf", 1))), c.numerals+1
		if n.kind == textCell {
			return fmt.Errorf("the number %s is too large", data.Quote(string(token)))
		}
	case bool:
		n, c.bools = (number{kind: wholeCell}), c.bools+1
		if token {
			n.real, n.whole = 1, 1
		}
	case string:
		if c.words == nil {
			c.words = &data.Words{}
			for range c.count {
				c.words.Add(nil)
			}
		}
	}
	if c.numbers == nil {
		c.numbers = newGatherer()
	}
	if c.words == nil && c.bools == 0 && !c.isMatrix && c.numbers.wouldRound(n) {
		c.words, c.hasIDs = c.numbers.asWords(), true
	}
	c.count++
	if c.words == nil {
		c.numbers.add(n)
		return nil
	}
	if c.bools > 0 || c.numerals > 0 && !c.hasIDs {
		return errors.New("found both text and numbers; write null for a missing value")
	}
	text, _ := token.(string)
	if digits, isNumber := token.(json.Number); isNumber {
		text = digits.String()
	}
	c.words.Add([]byte(text))
	return nil
}

func (c *jsonColumn) finish(name string, contents *data.Contents, shape ...int) data.Column {
	if c.words != nil {
		return c.words.Column(name, shape...)
	}
	column := cmp.Or(c.numbers, newGatherer()).column(name, contents, shape...)
	if c.bools == c.count {
		column.Array = column.As(ir.Bool)
	}
	return column
}
