package lsp

import (
	"net/url"
	"path/filepath"
	"strings"
)

// pathOf gives the file that a URI names. It is "" for a document that is not a file, such as untitled:1.
func pathOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || u.Path == "" {
		return ""
	}
	path := u.Path
	switch {
	case u.Host != "" && u.Host != "localhost": // a share on Windows
		path = "//" + u.Host + path
	case filepath.VolumeName(path[1:]) != "": // only on Windows, as in /c:/work
		path = path[1:]
	}
	return filepath.Clean(filepath.FromSlash(path))
}

// uriOf is the inverse of pathOf.
func uriOf(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if share, isShare := strings.CutPrefix(u.Path, "//"); isShare {
		u.Host, _, _ = strings.Cut(share, "/")
		u.Path = share[len(u.Host):]
	}
	return u.String()
}
