package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// An idling is what a daemon costs that has nothing to poll.
type idling struct {
	share                float64 // of one core, in percent
	residentKiB, peakKiB int64
}

// watchDaemon starts a daemon, lets it settle, and watches it through /proc.
func (b *bench) watchDaemon(root string) (idle idling, err error) {
	cmd := b.command(root, b.rssd, "daemon")
	log, err := cmd.StderrPipe()
	if err != nil {
		return idle, err
	}
	if err := cmd.Start(); err != nil {
		return idle, err
	}
	defer func() { err = errors.Join(err, cmd.Cancel(), cmd.Wait()) }()
	if err := await(log, "is watching"); err != nil {
		return idle, err
	}
	go io.Copy(io.Discard, log)

	proc := fmt.Sprint("/proc/", cmd.Process.Pid)
	b.sleep(b.idle / 10)
	before, err1 := cpuTime(proc)
	b.sleep(b.idle)
	after, err2 := cpuTime(proc)
	idle.share = 100 * (after - before).Seconds() / b.idle.Seconds()
	return idle, errors.Join(err1, err2,
		scanAfter(proc+"/status", "VmRSS:", &idle.residentKiB),
		scanAfter(proc+"/status", "VmHWM:", &idle.peakKiB))
}

func (b *bench) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
	}
}

// cpuTime adds up fields 14 and 15 of a process's stat file; see proc(5).
func cpuTime(proc string) (time.Duration, error) {
	const tick = 10 * time.Millisecond
	var state string
	var other, user, system int64
	err := scanAfter(proc+"/stat", ") ", &state, &other, &other, &other, &other, &other, &other, &other, &other, &other, &other, &user, &system)
	return time.Duration(user+system) * tick, err
}

// scanAfter reads the values that follow a mark in a file.
func scanAfter(file, mark string, values ...any) error {
	text, err := os.ReadFile(file)
	if err == nil {
		_, rest, _ := strings.Cut(string(text), mark)
		_, err = fmt.Sscan(rest, values...)
	}
	return err
}
