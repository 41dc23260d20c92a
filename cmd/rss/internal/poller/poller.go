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
	"slices"
	"strings"
	"syscall"

	"github.com/rssd-dev/rssd"
)

// Start has a feed polled, or all if that is "". It returns the process, and a function that waits for
// its summary. A run that gives one is a success: it counts the feeds that failed, and those say why.
func Start(root, feed string, attr *syscall.SysProcAttr) (_ *os.Process, wait func() (summary string, _ error), _ error) {
	program, err := exec.LookPath("rssd")
	if self, selfErr := os.Executable(); err != nil && selfErr == nil {
		program, err = exec.LookPath(filepath.Join(filepath.Dir(self), "rssd"))
	}
	if err != nil {
		return nil, nil, errors.New("cannot refresh: rssd is neither in $PATH nor beside rss")
	}
	cmd := exec.Command(program, "poll", "--all", "--root", root)
	if feed != "" {
		cmd = exec.Command(program, "poll", "--root", root, "--", feed)
	}
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &stdout, &stderr, attr
	if err := cmd.Start(); err != nil {
		return nil, nil, fmt.Errorf("cannot refresh: %w", err)
	}
	return cmd.Process, func() (string, error) {
		err := cmd.Wait()
		summary := lastLine(stdout.String())
		if err != nil && summary == "" {
			return "", fmt.Errorf("cannot refresh: %s", cmp.Or(lastLine(stderr.String()), err.Error()))
		}
		return cmp.Or(summary, "Refreshed"), nil
	}, nil
}

// EndsPoll reports whether an event tells how a feed's poll went, and so a step of a run's progress.
func EndsPoll(e rssd.Event) bool {
	return slices.Contains([]rssd.EventKind{rssd.FeedPollSucceeded, rssd.FeedUnchanged, rssd.FeedThrottled, rssd.FeedPollFailed}, e.Kind)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}
