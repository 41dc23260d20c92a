package settings

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

// A Config is the settings together with where they came from.
type Config struct {
	Settings
	Sources  map[string]string // by name: a file, a flag, "$BROWSER" or "default"
	Warnings []error           // about what was passed over
}

const (
	fileName    = "rss.toml"
	maxFileSize = 64 << 10
)

// Load takes each setting from the first file that has it: $RSS_CONFIG, the
// root's rss.toml, then the user's.
func Load(root string) (*Config, error) {
	c := &Config{Settings: Default(), Sources: map[string]string{}}
	for _, name := range Names() {
		c.Sources[name] = "default"
	}
	if browser := firstInstalled(os.Getenv("BROWSER")); browser != "" {
		c.Browser, c.Sources["browser"] = browser, "$BROWSER"
	}

	var userFile string
	if dir, err := cli.ConfigHome(); err == nil {
		userFile = filepath.Join(dir, "rssd", fileName)
	}
	rootFile, chosenFile := filepath.Join(root, fileName), os.Getenv("RSS_CONFIG")
	for _, path := range slices.Compact([]string{userFile, rootFile, chosenFile}) {
		if path == "" {
			continue
		}
		values, err := readFile(path)
		if path != chosenFile && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
			continue
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("$RSS_CONFIG names %s, which does not exist", path)
		} else if err != nil {
			return nil, err
		}
		if err := c.apply(values, path, path == userFile || path == chosenFile); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return c, nil
}

func readFile(path string) (map[string]any, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileSize+1))
	if err != nil {
		return nil, err
	} else if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: a settings file has %d KiB at most", path, maxFileSize>>10)
	}

	var values map[string]any
	// What a web page or a word processor leaves in pasted lines.
	typed := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00A0", " ", "“", `"`, "”", `"`)
	err = toml.Unmarshal([]byte(typed.Replace(string(text))), &values)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		cause := strings.TrimPrefix(err.Error(), "toml: ")
		return nil, fmt.Errorf(`%s:%d: %s (lines look like width = 80 or sort = "oldest")`, path, line, cause)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return values, nil
}

// apply takes the values of one file. Only the user's own may name a program.
func (c *Config) apply(values map[string]any, path string, own bool) error {
	seen := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name := Canonical(key)
		if _, err := c.Get(key); err != nil {
			if _, isTable := values[key].(map[string]any); isTable {
				err = fmt.Errorf("[%s] is ignored: settings stand at the top, in no table", key)
			}
			c.Warnings = append(c.Warnings, fmt.Errorf("%s: %w", path, err))
			continue
		}
		if name == "browser" && values[key] == "" {
			continue // left blank, as in a template
		}
		if name == "browser" && !own {
			c.Warnings = append(c.Warnings, fmt.Errorf("%s: browser is ignored, since a root may be someone else's", path))
			continue
		}
		if seen[name] {
			return fmt.Errorf("%s is set twice", name)
		}
		switch values[key].(type) {
		case string, int64, float64:
		default:
			return fmt.Errorf("%s cannot be %v: want a number, or text in quotes", key, values[key])
		}
		if err := c.Set(key, fmt.Sprint(values[key])); err != nil {
			return err
		}
		seen[name], c.Sources[name] = true, path
	}
	return nil
}
