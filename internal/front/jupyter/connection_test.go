package jupyter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The rest of the kernel is tested with Jupyter's own client, by testdata/test_kernel.py.
func TestAConnectionFileLeavesNothingToChance(t *testing.T) {
	const ports = `"shell_port": 1, "control_port": 2, "iopub_port": 3, "stdin_port": 4, "hb_port": 5`
	for text, want := range map[string]string{
		`{"transport": "tcp", ` + ports + `}`:                                                         "an ip and five ports",
		`{"transport": "tcp", "ip": "127.0.0.1", "shell_port": 1}`:                                    "an ip and five ports",
		`{"transport": "udp", "ip": "127.0.0.1", ` + ports + `}`:                                      "tcp or ipc",
		`{"transport": "tcp", "ip": "127.0.0.1", "key": "k", "signature_scheme": "x", ` + ports + `}`: "hmac-sha256",
		`{"transport`: "kernel.json",
	} {
		path := filepath.Join(t.TempDir(), "kernel.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readConnection(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
