// Package api guards the exported Go names, which every later release must keep.
package api

import (
	"bytes"
	"flag"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const module = "github.com/clrepl/clrepl/"

// Each folder of testdata has the export data of one release. To add that of the working tree:
//
//	go test ./internal/api -args record NAME
func TestReleasedNamesStillCompile(t *testing.T) {
	current, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes},
		module+"eval", module+"gpu", module+"kernels", module+"lang")
	if err != nil || packages.PrintErrors(current) > 0 {
		t.Fatalf("the packages do not load: %v", err)
	}
	for _, pkg := range current {
		if flag.Arg(0) == "record" {
			record(t, pkg, filepath.Join("testdata", flag.Arg(1), pkg.Name+".export"))
		}
		releases, _ := filepath.Glob(filepath.Join("testdata", "*", pkg.Name+".export"))
		var additions []apidiff.Change
		for _, path := range releases {
			additions = nil // only those since the last release are news
			for _, change := range apidiff.Changes(read(t, path, pkg.PkgPath), pkg.Types).Changes {
				if change.Compatible {
					additions = append(additions, change)
				} else {
					t.Errorf("%s: %s, which breaks programs written against %s", pkg.Name, change.Message, filepath.Dir(path))
				}
			}
		}
		if len(releases) == 0 {
			t.Errorf("%s has no export data", pkg.Name)
		}
		for _, change := range additions {
			t.Errorf("%s: %s; hide it, or promise it by recording new export data", pkg.Name, change.Message)
		}
	}
}

func read(t *testing.T, path, pkgPath string) *types.Package {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, pkgPath)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

func record(t *testing.T, pkg *packages.Package, path string) {
	var data bytes.Buffer
	err := gcexportdata.Write(&data, nil, pkg.Types) // with no file set it holds no paths
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		err = os.WriteFile(path, data.Bytes(), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}
