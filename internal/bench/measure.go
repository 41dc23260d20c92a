package main

import (
	"bytes"
	"fmt"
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

func medianOf[T ~int64](samples []sample, figure func(sample) T) T {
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
		var err error
		if samples[i], err = measure(); err != nil {
			return sample{}, err
		}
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
