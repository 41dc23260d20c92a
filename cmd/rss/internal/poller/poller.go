// Package poller has feeds polled by the program rssd, which asks the daemon if
// there is one. So rss itself writes nothing to the store.
package poller

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Command returns the run of rssd that polls a feed, or all if that is "".
func Command(root, feed string) (*exec.Cmd, error) {
	program, err := exec.LookPath("rssd")
	if self, selfErr := os.Executable(); err != nil && selfErr == nil {
		program, err = exec.LookPath(filepath.Join(filepath.Dir(self), "rssd"))
	}
	switch {
	case err != nil:
		return nil, errors.New("cannot refresh: rssd is neither in $PATH nor beside rss")
	case feed == "":
		return exec.Command(program, "poll", "--all", "--root", root), nil
	}
	return exec.Command(program, "poll", "--root", root, "--", feed), nil
}

// Start starts a [Command], and returns a function that waits for its summary. A run
// that gives one is a success: it counts the feeds that failed, and those say why.
func Start(cmd *exec.Cmd) (wait func() (summary string, _ error), _ error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot refresh: %w", err)
	}
	return func() (string, error) {
		err := cmd.Wait()
		summary := lastLine(stdout.String())
		if err != nil && summary == "" {
			return "", fmt.Errorf("cannot refresh: %s", cmp.Or(lastLine(stderr.String()), err.Error()))
		}
		return cmp.Or(summary, "Refreshed"), nil
	}, nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}
