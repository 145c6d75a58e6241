// Package octave reads the text that Octave's save writes by default. A variable is some lines "# key: value", which give
// its name, type and sizes, and then its values or the variables inside it.
package octave

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/internal/formats/data"
)

// deepest bounds the cells and structures inside one another.
const deepest = 32

// IsStart reports whether a file starts with Octave's own line or, below any comments, with a variable's name and one of its types.
func IsStart(start string) bool {
	const pattern = `\A\x{feff}?(# Created by Octave.*(\s*\z|\n#)|(#.*\n)*# name: \w+\r?\n# type: [\w ]*(scalar|matrix|string|bool|range|cell|struct)\b)`
	return strings.Contains(start, "# ") && regexp.MustCompile(pattern).MatchString(start)
}

// reader gives zero values after a failure.
type reader struct {
	ctx   context.Context
	text  string
	rest  string
	limit data.Limit
	held  float64 // bytes, so far
	err   error
}

// Read gives a table of the variables, in which a function is Unreadable.
func Read(ctx context.Context, text []byte, limit data.Limit) (*data.Contents, error) {
	whole := string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	r := &reader{ctx: ctx, text: whole, rest: whole, limit: limit}
	start := strings.Index(whole, "# name: ")
	r.expect(start >= 0 && strings.HasSuffix(whole, "\n"), "it ends too soon")
	r.rest = whole[max(start, 0):]
	contents := &data.Contents{Column: data.Column{Kind: data.Table}}
	for r.err == nil && strings.TrimSpace(r.rest) != "" {
		contents.Parts = append(contents.Parts, r.variable(0))
	}
	return contents, r.err
}

func (r *reader) expect(holds bool, problem string) bool {
	if !holds && r.err == nil {
		line := strings.Count(r.text[:len(r.text)-len(r.rest)], "\n") + 1
		r.err = fmt.Errorf("line %d: the Octave file is damaged or truncated: %s", line, problem)
	}
	return r.err == nil
}

// reserve counts memory before it is allocated.
func (r *reader) reserve(bytes float64) bool {
	r.held += bytes
	r.err = cmp.Or(r.err, r.ctx.Err(), r.limit.Check(r.held))
	return r.err == nil
}

func (r *reader) line() (line string) {
	line, r.rest, _ = strings.Cut(strings.TrimLeft(r.rest, " \n"), "\n")
	return line
}

func (r *reader) hasKey(key string) bool {
	return strings.HasPrefix(strings.TrimLeft(r.rest, " \n"), "# "+key+":")
}

func (r *reader) value(key string) string {
	if !r.expect(r.hasKey(key), `want "# `+key+`:"`) {
		return ""
	}
	_, value, _ := strings.Cut(r.line(), ":")
	return strings.TrimSpace(value)
}

func (r *reader) size(digits string) int {
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		r.expect(false, "want a size, found "+data.Quote(digits))
		return 0
	}
	return int(n)
}

func (r *reader) count(key string) int { return r.size(r.value(key)) }

// shape reads the sizes. With "ndims" the values follow column by column, and else row by row.
func (r *reader) shape() (shape []int, byColumns bool) {
	if !r.hasKey("ndims") {
		return []int{r.count("rows"), r.count("columns")}, false
	}
	rank, count := r.count("ndims"), 1.0
	for digits := range strings.FieldsSeq(r.line()) {
		size := r.size(digits)
		shape, count = append(shape, size), count*float64(max(size, 1))
	}
	if !r.expect(rank >= 2 && len(shape) == rank && count < 1<<53, "a variable has impossible sizes") {
		return []int{0, 0}, true
	}
	return shape, true
}

func (r *reader) variable(depth int) (column data.Column) {
	name, kind := r.value("name"), strings.TrimPrefix(r.value("type"), "global ")
	if !r.expect(depth < deepest, "a variable is nested too deeply") || !r.reserve(float64(unsafe.Sizeof(column))) {
		return column
	}
	switch kind {
	case "string", "sq_string", "null_string", "null_sq_string":
		column = r.strings()
	case "cell":
		shape, _ := r.shape()
		column = data.Column{Kind: data.List, Parts: r.variables(data.Count(shape), depth)}
	case "scalar struct", "struct":
		column = r.structure(kind == "struct", depth)
	case "function handle":
		r.skipFunction(depth)
		column.Kind = data.Unreadable
	default:
		column = r.array(name, kind)
	}
	column.Name = name
	return column
}

func (r *reader) variables(count int64, depth int) (parts []data.Column) {
	for ; count > 0 && r.err == nil; count-- {
		parts = append(parts, r.variable(depth+1))
	}
	return parts
}

// strings gives a string, or for several rows a list of them, without the spaces that pad them.
func (r *reader) strings() data.Column {
	var words data.Words
	rows := r.count("elements")
	for row := 0; row < rows && r.err == nil; row++ {
		length := r.count("length")
		if !r.expect(length <= len(r.rest), "a string is cut short") {
			break
		}
		word := r.rest[:length]
		r.rest = r.rest[length:]
		if rows > 1 {
			word = strings.TrimRight(word, " ")
		}
		words.Add([]byte(word))
	}
	if rows > 1 {
		return words.Column("", rows)
	}
	if rows == 0 {
		words.Add(nil)
	}
	return words.Column("")
}

// structure gives a table. In an array of structures each field is a cell, and the result is a list of tables.
func (r *reader) structure(isArray bool, depth int) data.Column {
	if r.hasKey("ndims") {
		r.shape()
	}
	fields := r.variables(int64(r.count("length")), depth)
	if !isArray || len(fields) == 0 {
		return data.Column{Kind: data.Table, Parts: fields}
	}
	tables := make([]data.Column, len(fields[0].Parts))
	for _, field := range fields {
		if !r.expect(field.Kind == data.List && len(field.Parts) == len(tables), "the fields of a structure differ in length") {
			break
		}
		for i, item := range field.Parts {
			item.Name = field.Name
			tables[i].Kind, tables[i].Parts = data.Table, append(tables[i].Parts, item)
		}
	}
	if len(tables) == 1 {
		return tables[0]
	}
	return data.Column{Kind: data.List, Parts: tables}
}

// skipFunction passes over a function's text, and the variables that it has captured.
func (r *reader) skipFunction(depth int) {
	for r.rest != "" && !r.hasKey("name") && !r.hasKey("length") {
		r.line()
	}
	if r.hasKey("length") {
		r.variables(int64(r.count("length")), depth)
	}
}
