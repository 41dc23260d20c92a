package login

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/rssd-dev/rssd/internal/home"
)

// Secret returns this installation's secret, from $XDG_STATE_HOME/rss/login-secret.
// It makes one if that file is missing or cut short. If it cannot keep it, it
// returns it with the error: it is good until the process ends.
func Secret() (string, error) {
	fresh := rand.Text()
	path, err := home.State("rss/login-secret")
	if err != nil {
		return fresh, err
	}
	if kept, _ := os.ReadFile(path); len(kept) >= len(fresh) {
		return string(kept), nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fresh, err
	}
	return fresh, os.WriteFile(path, []byte(fresh), 0o600)
}
