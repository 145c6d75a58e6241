package shell

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/kballard/go-shellquote"

	"github.com/clrepl/clrepl/eval/lint"
)

// editorCommand gives the user's editor, with any options that it is set to have.
func editorCommand() ([]string, error) {
	usual := "vi"
	if runtime.GOOS == "windows" {
		usual = "notepad"
	}
	setting := cmp.Or(os.Getenv("EDITOR"), os.Getenv("VISUAL"), usual)
	if _, err := exec.LookPath(setting); err == nil { // a path may have spaces and backslashes
		return []string{setting}, nil
	}
	words, err := shellquote.Split(setting)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("EDITOR is not a command: %q", setting)
	}
	return words, nil
}

// inExternalEditor gives a text as the user has saved it.
func inExternalEditor(text string) (string, error) {
	words, err := editorCommand()
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "clrepl-*.clv")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	editor := exec.Command(words[0], append(words[1:], file.Name())...)
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
	failure := editor.Run()
	edited, err := lint.Read(file.Name())
	if err == nil && failure != nil && edited.Text != text {
		return "", fmt.Errorf("the editor %s failed (%w), so nothing was run; what it saved is in %s", words[0], failure, file.Name())
	}
	_ = os.Remove(file.Name()) // the editor may have removed it
	if failure != nil {
		return "", fmt.Errorf("the editor %s failed (%w), so nothing was run; EDITOR names the one to use", words[0], failure)
	}
	if err != nil {
		return "", err
	}
	return edited.Text, nil
}
