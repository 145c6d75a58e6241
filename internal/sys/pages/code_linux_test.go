package pages

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"testing"

	"golang.org/x/sys/unix"
)

func checkCode(t *testing.T, write func([]byte) (Code, error)) {
	t.Helper()
	text := bytes.Repeat([]byte("code"), 5000)
	code, err := write(text)
	if err != nil {
		t.Fatal(err)
	}
	defer code.Free()
	mappings, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	rights := regexp.MustCompile(fmt.Sprintf(`(?m)^%s-\S+ \S+`, fmt.Sprintf("%p", code)[len("0x"):])).Find(mappings)
	if !bytes.Equal(code, text) || !bytes.HasSuffix(rights, []byte(" r-xp")) {
		t.Errorf("the mapping is %q, and has the text: %v", rights, bytes.Equal(code, text))
	}
}

func TestCodeIsExecutableAndNotWritable(t *testing.T) {
	checkCode(t, NewCode)
	checkCode(t, codeFromFile)
	// This lasts as long as the process. Linux before 6.3 lacks it.
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Log("the system cannot be hardened:", err)
	}
	checkCode(t, NewCode)
}
