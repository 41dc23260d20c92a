package rssd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/internal/home"
)

// DefaultMarksDir returns the folder that the program rss uses: $RSS_MARKS, else the
// setting marks in the file $RSS_CONFIG or in $XDG_CONFIG_HOME/rssd/rss.toml, else
// $XDG_DATA_HOME/rss/marks.d. A settings file that cannot be read is an error.
func DefaultMarksDir() (string, error) {
	if dir := os.Getenv("RSS_MARKS"); dir != "" {
		return home.Abs(dir)
	}
	files, err := home.Settings("")
	if err != nil {
		return "", err
	}
	for _, file := range slices.Backward(files) {
		for name, value := range file.Values {
			if !strings.EqualFold(name, "marks") || value == "" {
				continue
			}
			dir := strings.TrimSpace(fmt.Sprint(value))
			if !filepath.IsAbs(dir) && !strings.HasPrefix(dir, "~/") {
				return "", fmt.Errorf("%s: marks cannot be %q: want the path of a folder, from / or ~/", file.Path, dir)
			}
			return home.Abs(dir)
		}
	}
	return home.Data("rss/marks.d")
}
