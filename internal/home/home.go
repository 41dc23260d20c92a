// Package home finds the user's own files, for the library and the programs alike.
package home

import (
	"os"
	"path/filepath"
	"strings"
)

// Expand does what no shell has done for --root=~/feeds, or for a variable
// that is set in quotes or in a unit file.
func Expand(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, path[1:]), nil
}

// Abs is like [Expand], and makes the path absolute.
func Abs(path string) (string, error) {
	path, err := Expand(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// Data returns the path of name in $XDG_DATA_HOME, else in ~/.local/share.
func Data(name string) (string, error) { return xdg("XDG_DATA_HOME", "~/.local/share", name) }

// State returns the path of name in $XDG_STATE_HOME, else in ~/.local/state.
func State(name string) (string, error) { return xdg("XDG_STATE_HOME", "~/.local/state", name) }

func xdg(variable, fallback, name string) (string, error) {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) { // XDG says to ignore a relative one
		base = fallback
	}
	return Abs(filepath.Join(base, name))
}
