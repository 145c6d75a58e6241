package jupyter

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/front/jupyter/zmtp"
)

// connection is the file in which Jupyter says where to listen.
type connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Key       string `json:"key"`
	Scheme    string `json:"signature_scheme"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	IOPub     int    `json:"iopub_port"`
	Stdin     int    `json:"stdin_port"`
	Heartbeat int    `json:"hb_port"`
}

func readConnection(path string) (c connection, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	err = json.Unmarshal(data, &c)
	switch {
	case err != nil:
	case c.Transport != "tcp" && c.Transport != "ipc":
		err = fmt.Errorf("the transport must be tcp or ipc, not %q", c.Transport)
	case c.IP == "" || min(c.Shell, c.Control, c.IOPub, c.Stdin, c.Heartbeat) <= 0: // Go would choose: any port, or all addresses
		err = errors.New("it must give an ip and five ports")
	case c.Key != "" && c.Scheme != "hmac-sha256":
		err = fmt.Errorf("the signature scheme must be hmac-sha256, not %q", c.Scheme)
	}
	if err != nil {
		return c, fmt.Errorf("the connection file %s: %w", path, err)
	}
	return c, nil
}

func (c connection) listen(port int, kind string, handle func(*zmtp.Peer, [][]byte)) (*zmtp.Socket, error) {
	if c.Transport == "ipc" {
		return zmtp.Listen("unix", fmt.Sprint(c.IP, "-", port), kind, handle)
	}
	return zmtp.Listen("tcp", net.JoinHostPort(strings.Replace(c.IP, "*", "0.0.0.0", 1), strconv.Itoa(port)), kind, handle)
}
