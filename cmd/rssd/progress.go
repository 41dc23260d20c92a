package main

import (
	"fmt"
	"io"
	"os"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

// A progress is one line on a terminal that counts the feeds of a pass.
type progress struct {
	terminal             io.Writer
	width                int
	total                int // 0 if it is not known
	done, added, failing int
}

// startProgress shows the line, unless nobody is there to see it.
func (j job) startProgress(due, quiet bool) *progress {
	width, ok := cli.Terminal(j.Stderr)
	if !ok || quiet || os.Getenv("TERM") == "dumb" {
		return &progress{terminal: io.Discard, width: 1}
	}
	p := &progress{terminal: j.Stderr, width: width}
	if !due {
		valid, invalid, _ := rssd.Subscriptions(j.root)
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
	fmt.Fprintf(p.terminal, "\r%.*s\x1b[K", p.width-1, list(count, some(p.added, "new"), some(p.failing, "failed")))
}

func (p *progress) clear() { fmt.Fprint(p.terminal, "\r\x1b[K") }
