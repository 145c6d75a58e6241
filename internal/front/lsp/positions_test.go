package lsp

import (
	"path/filepath"
	"runtime"
	"testing"
)

func TestPositions(t *testing.T) {
	l := linesOf("\uFEFFa😀é\r\n\rb\n")
	for p, offset := range map[position]int{{0, 0}: 0, {0, 1}: 3, {0, 2}: 4, {0, 4}: 8, {0, 5}: 10, {1, 0}: 12, {2, 0}: 13, {2, 1}: 14, {3, 0}: 15} {
		if l.offset(p) != offset || l.position(offset) != p {
			t.Errorf("%v is at %d, and %d at %v", p, l.offset(p), offset, l.position(offset))
		}
	}
	for p, offset := range map[position]int{{0, 3}: 4, {0, 6}: 10, {1, 9}: 12, {9, 0}: 15} { // inside a character, or past an end
		if l.offset(p) != offset {
			t.Errorf("%v is at %d, want %d", p, l.offset(p), offset)
		}
	}
	if got := l.position(11); got != (position{0, 5}) {
		t.Errorf("the middle of a line's end is at %v", got)
	}
}

func TestURIs(t *testing.T) {
	paths := map[string]string{"untitled:Untitled-1": "", "file://": "", "file:///%zz": "", "file:///a%20b/%C3%A9%23.clv": "/a b/é#.clv", "file://localhost/a": "/a"}
	if runtime.GOOS == "windows" {
		paths["file:///c%3A/a.clv"], paths["file://server/share/a.clv"] = "c:/a.clv", "//server/share/a.clv"
	}
	for uri, want := range paths {
		if got := filepath.ToSlash(pathOf(uri)); got != want {
			t.Errorf("%s: got %q, want %q", uri, got, want)
		}
	}
	if path := filepath.Join(t.TempDir(), "100% é #1.clv"); pathOf(uriOf(path)) != path {
		t.Errorf("%s becomes %s, and then %s", path, uriOf(path), pathOf(uriOf(path)))
	}
}
