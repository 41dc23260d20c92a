package home

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"github.com/rssd-dev/rssd/internal/transcode"
)

const maxSettingsSize = 64 << 10

// A SettingsFile is one rss.toml.
type SettingsFile struct {
	Path   string
	Own    bool           // it is the user's, and not that of a root, which may be someone else's
	Values map[string]any // by their names as typed
}

// Settings reads the files that there are, each of which outvotes those before it: the
// one in $XDG_CONFIG_HOME or ~/.config, that of a root unless it is "", and $RSS_CONFIG.
func Settings(root string) (files []SettingsFile, _ error) {
	user, _ := xdg("XDG_CONFIG_HOME", "~/.config", "rssd/rss.toml") // on macOS too
	ofRoot, chosen := "", os.Getenv("RSS_CONFIG")
	if root != "" {
		ofRoot = filepath.Join(root, "rss.toml")
	}
	for _, path := range slices.Compact([]string{user, ofRoot, chosen}) {
		if path == "" {
			continue
		}
		switch values, err := readSettings(path); {
		case path != chosen && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)):
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("$RSS_CONFIG names %s, which does not exist", path)
		case err != nil:
			return nil, err
		default:
			files = append(files, SettingsFile{path, path == user || path == chosen, values})
		}
	}
	return files, nil
}

func readSettings(path string) (map[string]any, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxSettingsSize+1))
	if err != nil {
		return nil, err
	} else if len(text) > maxSettingsSize {
		return nil, fmt.Errorf("%s: a settings file has %d KiB at most", path, maxSettingsSize>>10)
	}

	var values map[string]any
	// What a web page or a word processor leaves in pasted lines.
	typed := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00A0", " ", "“", `"`, "”", `"`)
	err = toml.Unmarshal([]byte(typed.Replace(transcode.Text(text, ""))), &values)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		cause := strings.TrimPrefix(err.Error(), "toml: ")
		return nil, fmt.Errorf(`%s:%d: %s (lines look like width = 80, sort = "oldest" or, under [keys], "^R" = "refresh")`, path, line, cause)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return values, nil
}
