package jupyter

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Install registers this binary as the user's kernel "clrepl", to be started with these flags. It gives the folder.
func Install(flags []string) (folder string, err error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	data, err := dataFolder()
	if err != nil {
		return "", err
	}
	folder = filepath.Join(data, "kernels", "clrepl")
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return "", err
	}
	return folder, os.WriteFile(filepath.Join(folder, "kernel.json"), encoded(object{
		"argv":         encoded(slices.Concat([]string{binary}, flags, []string{"--kernel", "{connection_file}"})),
		"display_name": encoded("clrepl"), "language": encoded("clrepl"),
		"interrupt_mode": encoded("message"), // Windows has no signal for it
	}), 0o600)
}

// dataFolder is where Jupyter looks for what belongs to the user.
func dataFolder() (string, error) {
	if folder := os.Getenv("JUPYTER_DATA_DIR"); folder != "" {
		return folder, nil
	}
	home, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "windows":
		return filepath.Join(cmp.Or(os.Getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming")), "jupyter"), err
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), err
}
