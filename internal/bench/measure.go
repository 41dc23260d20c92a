package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A sample is what one run of a command cost.
type sample struct {
	wall, cpu time.Duration
	peakKiB   int64
}

// median returns the median of each figure by itself.
func median(samples []sample) sample {
	return sample{
		wall:    medianOf(samples, func(s sample) time.Duration { return s.wall }),
		cpu:     medianOf(samples, func(s sample) time.Duration { return s.cpu }),
		peakKiB: medianOf(samples, func(s sample) int64 { return s.peakKiB }),
	}
}

func medianOf[S any, T ~int64](samples []S, figure func(S) T) T {
	var all []T
	for _, s := range samples {
		all = append(all, figure(s))
	}
	slices.Sort(all)
	return (all[(len(all)-1)/2] + all[len(all)/2]) / 2
}

// repeat returns the median of all runs of a measurement.
func (b *bench) repeat(measure func() (sample, error)) (sample, error) {
	samples := make([]sample, b.runs)
	for i := range samples {
		s, err := measure()
		if err != nil {
			return sample{}, err
		}
		samples[i] = s
	}
	return median(samples), nil
}

// newHome returns an empty folder: a program's home, and the root of rssd.
func (b *bench) newHome() (string, error) { return os.MkdirTemp(b.scratch, "home-") }

// command prepares a command that sees none of the user's settings or proxies.
func (b *bench) command(home string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, argv[0], argv[1:]...)
	cmd.Dir = home
	cmd.Env = []string{"HOME=" + home, "RSSD_ROOT=" + home, "PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "TERM=xterm-256color"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return cmd
}

// output runs a command, and returns the lines that it printed.
func (b *bench) output(home string, argv ...string) ([]string, error) {
	return linesOf(b.command(home, argv...))
}

func linesOf(cmd *exec.Cmd) ([]string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.1000s%.1000s", cmd, err, out, &stderr)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }), nil
}

// measure runs a command once the disk has nothing left to write.
func (b *bench) measure(home string, argv ...string) (sample, error) {
	cmd := b.metered(home, argv...)
	syscall.Sync()
	start := time.Now()
	if _, err := linesOf(cmd); err != nil {
		return sample{}, err
	}
	return b.readMeter(cmd, time.Since(start))
}

// metered prepares a command to run under GNU time. On Linux a child's peak
// memory starts at its parent's, so the parent must be small, as this one is not.
func (b *bench) metered(home string, argv ...string) *exec.Cmd {
	return b.command(home, append([]string{"time", "-f", "%M", "-o", b.meterFile()}, argv...)...)
}

func (b *bench) meterFile() string { return filepath.Join(b.scratch, "meter") }

// readMeter returns the cost of a metered command that has ended.
func (b *bench) readMeter(cmd *exec.Cmd, wall time.Duration) (sample, error) {
	s := sample{wall: wall, cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	text, err := os.ReadFile(b.meterFile())
	if err == nil {
		_, err = fmt.Sscan(string(text), &s.peakKiB)
	}
	return s, err
}

// An idleCost is what a daemon costs that has nothing to poll.
type idleCost struct {
	share                float64 // of one core, in percent
	residentKiB, peakKiB int64
}

// watchDaemon starts a daemon, lets it settle, and watches it through /proc.
func (b *bench) watchDaemon(root string) (idle idleCost, err error) {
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
