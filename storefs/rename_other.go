//go:build !linux && !darwin

package storefs

import "errors"

func renameExclusive(_, _ string) error { return errors.ErrUnsupported }
