package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"
)

// firstFrame runs the TUI on a terminal, and times it until a word shows.
func (b *bench) firstFrame(root, word string) (sample, error) {
	screen, tty, err := openTerminal(200, 50)
	if err != nil {
		return sample{}, err
	}
	defer screen.Close()
	cmd := b.metered(root, b.rss, "tui")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr.Setctty = true
	start := time.Now()
	err = cmd.Start()
	tty.Close()
	if err != nil {
		return sample{}, err
	}

	screen.SetDeadline(start.Add(time.Minute))
	if err := await(screen, word); err != nil {
		cmd.Cancel()
		return sample{}, errors.Join(err, cmd.Wait())
	}
	wall := time.Since(start)
	io.WriteString(screen, "q")
	go io.Copy(io.Discard, screen)
	if err := cmd.Wait(); err != nil {
		return sample{}, fmt.Errorf("rss tui: %w", err)
	}
	return b.readMeter(cmd, wall)
}

// await reads a program's output until it has said something.
func await(r io.Reader, text string) error {
	var seen []byte
	for chunk := make([]byte, 64<<10); !bytes.Contains(seen, []byte(text)); {
		n, err := r.Read(chunk)
		if err != nil {
			return fmt.Errorf("waiting for %q after %.1000q: %w", text, seen, err)
		}
		seen = append(seen, chunk[:n]...)
	}
	return nil
}
