package catalog_test

import (
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval/lint"
)

func TestEachSignatureIsThatOfHelp(t *testing.T) {
	c := lint.New().Builtins()
	for _, name := range c.Names() {
		s := c.Find(name).Function
		if page := strings.Join(strings.Fields(c.Help(name)), " "); !strings.HasPrefix(page, s.String()) {
			t.Errorf("%s is not how its help starts: %s", s, page)
		}
		for _, keyword := range s.Keywords() {
			if s.Parameters[s.ByName(keyword)].Name != keyword {
				t.Errorf("%s does not find its keyword %s", s, keyword)
			}
		}
	}
}
