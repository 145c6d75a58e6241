//go:build unix && !linux

package pages

import "errors"

func codeFromFile([]byte) (Code, error) { return nil, errors.ErrUnsupported }
