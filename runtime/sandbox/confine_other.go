//go:build !linux

package sandbox

import "errors"

const supported = false

func executable() (string, error) { return "", errors.ErrUnsupported }

func confine(int) error { return errUncapped }
