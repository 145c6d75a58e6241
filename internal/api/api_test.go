// Package api keeps the list of exported Go names, each of which later versions must keep.
package api

import (
	"cmp"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestExportedNamesAreTheListedOnes(t *testing.T) {
	var names []string
	for _, pkg := range []string{"eval", "gpu", "kernels", "lang"} {
		paths, _ := filepath.Glob(filepath.Join("..", "..", pkg, "*.go"))
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, name := range exported(file) {
				names = append(names, pkg+"."+name)
			}
		}
	}
	slices.Sort(names)
	data, err := os.ReadFile("exported.txt")
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, name := range listed {
		if !slices.Contains(names, name) {
			t.Errorf("%s is gone or has changed, which breaks programs that use it", name)
		}
	}
	if flag.Arg(0) == "update" && !t.Failed() {
		if err := os.WriteFile("exported.txt", []byte(strings.Join(names, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, name := range names {
		if !slices.Contains(listed, name) {
			t.Errorf("%s is new: hide it, or promise it with go test ./internal/api -args update", name)
		}
	}
}

func exported(file *ast.File) (names []string) {
	add := func(owner string, name *ast.Ident, detail string) {
		if name.IsExported() && (owner == "" || ast.IsExported(owner)) {
			names = append(names, strings.TrimPrefix(owner+"."+name.Name, ".")+detail)
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			var owner string
			if n.Recv != nil {
				owner = strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*")
			}
			add(owner, n.Name, signature(n.Type))
			return false
		case *ast.ValueSpec:
			for _, name := range n.Names {
				add("", name, "")
			}
		case *ast.TypeSpec:
			add("", n.Name, "")
			if s, ok := n.Type.(*ast.StructType); ok {
				for _, field := range s.Fields.List {
					for _, name := range field.Names {
						add(n.Name.Name, name, " "+types.ExprString(field.Type))
					}
				}
			}
		}
		return true
	})
	return names
}

// signature leaves out the names of parameters and results, which callers cannot see.
func signature(f *ast.FuncType) string {
	typesOf := func(fields *ast.FieldList) string {
		var list []string
		for _, field := range cmp.Or(fields, &ast.FieldList{}).List {
			list = append(list, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
		}
		return "(" + strings.Join(list, ", ") + ")"
	}
	return strings.TrimSuffix(typesOf(f.Params)+" "+typesOf(f.Results), " ()")
}
