package eval_test

import (
	"testing"

	"github.com/clrepl/clrepl/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "testdata/*.clv") }
