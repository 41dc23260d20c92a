package settings

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A Browser is a program with its arguments, or empty for the system's own. An
// address takes the place of %s, or else becomes the last argument.
type Browser string

// Command returns what opens an address. No shell is involved.
func (b Browser) Command(address string) (*exec.Cmd, error) {
	// A tree may be anyone's, and an opener would also run a file or take a flag.
	scheme, _, _ := strings.Cut(address, ":")
	if !slices.Contains([]string{"http", "https", "mailto"}, strings.ToLower(scheme)) {
		return nil, fmt.Errorf("will not open %q: it is no web or mail address", address)
	}
	words := b.words()
	if i := slices.IndexFunc(words[1:], func(word string) bool { return strings.Contains(word, "%s") }); i >= 0 {
		words[i+1] = strings.Replace(words[i+1], "%s", address, 1)
	} else {
		words = append(words, address)
	}
	cmd := exec.Command(words[0], words[1:]...)
	if errors.Is(cmd.Err, exec.ErrNotFound) {
		return nil, fmt.Errorf("cannot find %s: name a browser in $BROWSER or in the setting browser", words[0])
	}
	return cmd, cmd.Err
}

// InTerminal reports whether the browser is one that takes over the terminal.
func (b Browser) InTerminal() bool {
	known := []string{"browsh", "carbonyl", "cha", "elinks", "links", "links2", "lynx", "w3m", "www-browser"}
	return slices.Contains(known, filepath.Base(b.words()[0]))
}

// words returns the program and its arguments. Quotes hold a word together.
func (b Browser) words() (words []string) {
	line := string(b)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(line, "~/") {
		line = home + line[1:]
	}
	if _, err := exec.LookPath(line); err == nil {
		return []string{line} // its path may have spaces
	}
	for _, m := range regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`).FindAllStringSubmatch(line, -1) {
		words = append(words, m[1]+m[2]+m[3])
	}
	switch {
	case len(words) > 0:
		return words
	case runtime.GOOS == "darwin":
		return []string{"open"}
	}
	return []string{"xdg-open"}
}

// firstInstalled picks from $BROWSER, which may list several between colons.
func firstInstalled(list string) Browser {
	if choices := filepath.SplitList(list); len(choices) > 1 {
		for _, choice := range choices {
			if _, err := exec.LookPath(Browser(choice).words()[0]); err == nil {
				return Browser(choice)
			}
		}
	}
	return Browser(list)
}
