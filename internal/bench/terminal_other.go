//go:build !linux

package main

import (
	"errors"
	"os"
)

func openTerminal(columns, rows uint16) (screen, tty *os.File, err error) {
	return nil, nil, errors.New("the TUI is measured on Linux only")
}
