package rssd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"github.com/rssd-dev/rssd/internal/transcode"
)

// DefaultMarksDir returns the folder that the program rss uses: $RSS_MARKS, else the
// setting marks in the file $RSS_CONFIG or in $XDG_CONFIG_HOME/rssd/rss.toml, else
// $XDG_DATA_HOME/rss/marks.d. A settings file that cannot be read is an error.
func DefaultMarksDir() (string, error) {
	if dir := os.Getenv("RSS_MARKS"); dir != "" {
		return fullPath(dir)
	}
	chosenFile := os.Getenv("RSS_CONFIG")
	userFile, _ := xdgPath("XDG_CONFIG_HOME", "~/.config", "rssd/rss.toml")
	for _, path := range []string{chosenFile, userFile} {
		dir, err := marksSetting(path)
		if path == "" || path != chosenFile && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
			continue
		}
		if dir != "" || err != nil {
			return dir, err
		}
	}
	return xdgPath("XDG_DATA_HOME", "~/.local/share", "rss/marks.d")
}

// marksSetting returns the folder that a settings file names, or "".
func marksSetting(path string) (string, error) {
	values, err := ReadSettings(path)
	for name, value := range values {
		if !strings.EqualFold(name, "marks") || value == "" {
			continue
		}
		dir := strings.TrimSpace(fmt.Sprint(value))
		if !filepath.IsAbs(dir) && !strings.HasPrefix(dir, "~/") {
			return "", fmt.Errorf("%s: marks cannot be %q: want the path of a folder, from / or ~/", path, dir)
		}
		return fullPath(dir)
	}
	return "", err
}

const maxSettingsSize = 64 << 10

// ReadSettings returns the values in a file such as rss.toml, by their names as typed.
func ReadSettings(path string) (map[string]any, error) {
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

func xdgPath(variable, fallback, name string) (string, error) {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) { // XDG says to ignore a relative one
		base = fallback
	}
	return fullPath(filepath.Join(base, name))
}

// fullPath makes a path absolute. It may start with ~ for the home folder.
func fullPath(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return filepath.Abs(path)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(home, path[1:]))
}
