package marklog

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"
)

// An installation is the one writer of a file in the folder. A state file
// remembers it, in two lines. Losing that costs only one more file in the
// folder, so it is never synced to disk.
type installation struct {
	path    string // of its file
	carried string // the stamp of the released file whose marks it has copied
}

const extension = ".marks"

// stateFile has another name on another host, and in a copy of the state folder.
// So two machines do not write to one file when a home folder is cloned or shared.
func stateFile(paths Paths) string {
	host, _ := os.Hostname()
	owner := fmt.Sprintln(host, inode(paths.State), paths.Folder)
	return filepath.Join(paths.State, fmt.Sprintf("marks-%016x", xxhash.Sum64String(owner)))
}

// findInstallation returns the zero installation if its file is gone. To start
// that again would let a sync tool put a short file in the place of a full one.
func findInstallation(paths Paths) installation {
	state, _ := os.ReadFile(stateFile(paths))
	name, carried, _ := strings.Cut(string(state), "\n")
	path := filepath.Join(paths.Folder, name)
	if _, err := os.Stat(path); err != nil || !strings.HasSuffix(name, extension) {
		return installation{}
	}
	return installation{path, strings.TrimSpace(carried)}
}

// withInstallation calls write while no other process of the installation does,
// and remembers the installation as write leaves it.
func withInstallation(paths Paths, write func(*installation) error) error {
	if paths.State == "" {
		return errors.New("neither $XDG_STATE_HOME nor $HOME is set")
	}
	for _, folder := range []string{paths.State, paths.Folder} {
		if err := makeFolder(folder); err != nil {
			return err
		}
	}
	state := flock.New(stateFile(paths))
	if err := state.Lock(); err != nil {
		return err
	}
	defer state.Close()

	found := findInstallation(paths)
	in := found
	if in.path == "" {
		in.path = filepath.Join(paths.Folder, strings.ToLower(rand.Text()[:16])+extension)
	}
	err := write(&in)
	if err != nil || in == found {
		return err
	}
	return os.WriteFile(state.Path(), []byte(filepath.Base(in.path)+"\n"+in.carried+"\n"), 0o600)
}
