// These tests hold the source to the layout that docs/architecture.md describes.
package clrepl_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module              = "github.com/clrepl/clrepl/"
	mostSourceFiles     = 30
	mostInternalEntries = 10
)

// mayImport gives, for each folder, the other folders that it may import. The list runs from the top down.
// Within a folder, Go itself refuses a cycle.
func mayImport() []layer {
	return []layer{
		{"cmd", "internal/front eval lang gpu internal/formats internal/mpi internal/plaintext"},
		{"examples", "eval"},
		{"internal/scripttest", "eval gpu"},
		{"internal/front", "eval lang gpu internal/plaintext"},
		{"eval", "std lang gpu kernels internal/formats internal/plot internal/mpi internal/sys internal/plaintext"},
		{"std", ""},
		{"lang", ""},
		{"internal/plot", "internal/plaintext"},
		{"internal/formats", "kernels internal/plaintext"},
		{"internal/mpi", "kernels internal/sys"},
		{"gpu", "kernels internal/sys internal/plaintext"},
		{"kernels", "internal/sys"},
		{"internal/sys", ""},
		{"internal/plaintext", ""},
	}
}

type layer struct{ folder, imports string }

// layerOf gives the place in the list of a file or a package.
func layerOf(t *testing.T, name string) int {
	i := slices.IndexFunc(mayImport(), func(l layer) bool { return strings.HasPrefix(name+"/", l.folder+"/") })
	if i < 0 {
		t.Fatalf("%s lies in no folder that the layout knows", name)
	}
	return i
}

// sourceFiles lists the files with one of the extensions, for every platform. It leaves out what Go's tools do, and build/.
func sourceFiles(t *testing.T, extensions ...string) (names []string) {
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (name == "build" || entry.Name() == "testdata" || strings.ContainsAny(entry.Name()[:1], "._")):
			return fs.SkipDir
		case slices.Contains(extensions, path.Ext(name)):
			names = append(names, name)
		}
		return nil
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("found no source: %v", err)
	}
	return names
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

func parse(t *testing.T, positions *token.FileSet, name string) *ast.File {
	file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestImportsRunOneWay(t *testing.T) {
	layers := mayImport()
	for _, name := range slices.DeleteFunc(sourceFiles(t, ".go"), isTest) {
		from := layerOf(t, name)
		for _, spec := range parse(t, token.NewFileSet(), name).Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imported, ours := strings.CutPrefix(imported, module)
			if !ours {
				continue
			}
			to := layerOf(t, imported)
			if to < from || (to > from && !slices.Contains(strings.Fields(layers[from].imports), layers[to].folder)) {
				t.Errorf("%s imports %s, which %s may not see", name, imported, layers[from].folder)
			}
		}
	}
}

func TestFoldersStaySmall(t *testing.T) {
	counts := map[string]int{}
	for _, name := range slices.DeleteFunc(sourceFiles(t, ".go", ".s", ".cl"), isTest) {
		counts[path.Dir(name)]++
	}
	for folder, count := range counts {
		if count > mostSourceFiles {
			t.Errorf("%s has %d source files; split it, so that no part has over %d", folder, count, mostSourceFiles)
		}
	}
	if entries, err := os.ReadDir("internal"); err != nil || len(entries) > mostInternalEntries {
		t.Errorf("internal has %d entries, and may have %d (%v)", len(entries), mostInternalEntries, err)
	}
}

func TestAHeaderOnlyDeclaresWhatItTests(t *testing.T) {
	for _, name := range sourceFiles(t, ".go") {
		positions := token.NewFileSet()
		for n := range ast.Preorder(parse(t, positions, name)) {
			var header ast.Stmt
			var tested ast.Node
			switch s := n.(type) {
			case *ast.IfStmt:
				header, tested = s.Init, s.Cond
			case *ast.SwitchStmt:
				header, tested = s.Init, s.Body
				if s.Tag != nil {
					tested = s.Tag
				}
			}
			if header != nil && !declaresFor(header, tested) {
				t.Errorf("%s: write this as a statement of its own", positions.Position(header.Pos()))
			}
		}
	}
}

// declaresFor reports whether a statement declares a name that a condition uses.
func declaresFor(s ast.Stmt, condition ast.Node) bool {
	declaration, assigns := s.(*ast.AssignStmt)
	if !assigns || declaration.Tok != token.DEFINE {
		return false
	}
	for n := range ast.Preorder(condition) {
		used, isName := n.(*ast.Ident)
		if isName && slices.ContainsFunc(declaration.Lhs, func(declared ast.Expr) bool { return declared.(*ast.Ident).Name == used.Name }) {
			return true
		}
	}
	return false
}
