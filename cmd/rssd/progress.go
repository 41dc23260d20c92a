package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

// A statusLine is drawn again and again in one place. With no terminal, it shows nothing.
type statusLine struct {
	terminal io.Writer
	width    int
}

func (j job) statusLine(quiet bool) statusLine {
	width, ok := cli.Terminal(j.env.Stderr)
	if !ok || quiet || os.Getenv("TERM") == "dumb" {
		return statusLine{}
	}
	return statusLine{j.env.Stderr, width}
}

// show puts the parts that are not empty in place of the line. With none, it erases it.
func (l statusLine) show(parts ...string) {
	if l.terminal != nil {
		fmt.Fprintf(l.terminal, "\r%.*s\x1b[K", l.width-1, commaList(parts...))
	}
}

// A progress counts the feeds of a pass.
type progress struct {
	statusLine
	total                int // 0 if it is not known
	done, added, failing int
}

func (j job) startProgress(of pass) *progress {
	p := &progress{statusLine: j.statusLine(of.quiet || of.named)}
	if p.terminal != nil && !of.due {
		valid, invalid, _ := rssd.Subscriptions(j.root)
		if len(of.tags) > 0 {
			valid, invalid = slices.DeleteFunc(valid, func(sub rssd.Subscription) bool { return !slices.ContainsFunc(of.tags, sub.HasTag) }), nil
		}
		p.total = len(valid) + len(invalid)
	}
	p.draw()
	return p
}

func (p *progress) advance(r rssd.Result) {
	p.done, p.added = p.done+1, p.added+r.New
	if r.Err != nil {
		p.failing++
	}
	p.draw()
}

func (p *progress) draw() {
	count := fmt.Sprintf("Polling: %d done", p.done)
	if p.total > 0 {
		count = fmt.Sprintf("Polling: %d of %d", p.done, p.total)
	}
	p.show(count, ifAny(p.added, "new"), ifAny(p.failing, "failed"))
}

// every calls do now and at intervals, until stop has returned.
func every(interval time.Duration, do func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for {
			do()
			select {
			case <-time.After(interval):
			case <-stopped:
				return
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}
