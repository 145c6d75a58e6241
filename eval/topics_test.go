package eval_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheExamplesInHelpTopicsRun(t *testing.T) {
	text, err := os.ReadFile("internal/builtin/topics.txt")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for topic := range strings.SplitSeq(string(text), "\n# ") {
		examples := regexp.MustCompile(`(?m)^    .*`).FindAllString(topic, -1)
		if len(examples) == 0 {
			t.Errorf("this topic has no example: %s", topic)
		}
		newBench(t, openHost(t, 0)).run(strings.Join(examples, "\n"))
	}
}
