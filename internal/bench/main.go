// Bench measures rssd and rss against their peers on generated feeds, checks
// that all did the same work, and prints Markdown tables. Run it in a checkout:
//
//	go run ./internal/bench [flags] [poll] [read] [serve] [growth] [media] [moving]
//
// It needs Linux, GNU time, newsboat, sqlite3, sfeed, curl and ripgrep.
//
// Besides the manual's tables, it measures how the costs grow with ten times the feeds or entries.
//
// Where the CPU time goes:
//
//   - A first poll: Parsing and mapping HTML (a third), system calls (a quarter), parsing the feeds
//     and the catalog's sketches (7% each)
//   - A poll with nothing new: Connections and requests (a third). The rest is a few small files of
//     each feed, none of which takes more than an eighth
//   - One new entry in each feed: System calls (a third), reading the heads of the listed entries (a
//     sixth), and splitting the feeds
//   - rss feeds: Reading three documents of each feed (two fifths), and the marks (a quarter)
//   - A search for a common word: Reading each entry that matches, and cutting its snippet
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

// A bench is one run of the benchmark.
type bench struct {
	runs      int
	scale     float64
	latencies []time.Duration
	programs  []string
	archives  []string
	keep      string
	cases     []string
	idle      time.Duration
	serve     bool
	rssd, rss string // the binaries
	earlier   string // another rssd

	ctx     context.Context
	scratch string
}

func main() {
	log.SetFlags(0)
	var b bench
	pflag.IntVar(&b.runs, "runs", 5, "take the median of so many runs")
	pflag.Float64Var(&b.scale, "scale", 1, "multiply the size of every workload by this")
	pflag.DurationSliceVar(&b.latencies, "latency", []time.Duration{0, 100 * time.Millisecond}, "poll: how long the server waits before each answer")
	pflag.StringSliceVar(&b.programs, "programs", []string{"rssd", "newsboat", "sfeed"}, "poll: which to run; there are also sfeed-etag and earlier")
	pflag.StringVar(&b.earlier, "earlier", "", "poll: the absolute `path` of another rssd, for --programs earlier")
	pflag.StringSliceVar(&b.archives, "archives", []string{"large", "vast"}, "read: 100,000 entries of all kinds, a million short ones")
	pflag.StringVar(&b.keep, "keep", "", "read: keep the archives in this `folder`, and use those that are there")
	pflag.StringSliceVar(&b.cases, "cases", []string{"many", "long", "huge"}, "growth: many feeds, one long archive, huge feeds")
	pflag.DurationVar(&b.idle, "idle", 5*time.Minute, "growth: how long to watch the idle daemon, which rescans every 5 minutes")
	pflag.BoolVar(&b.serve, "serve", false, "poll, read: measure nothing, but prepare a root to profile in, until interrupted")
	pflag.StringVar(&b.rssd, "rssd", "", "the rssd binary (default: build it)")
	pflag.StringVar(&b.rss, "rss", "", "the rss binary (default: build it)")
	pflag.Usage = func() {
		log.Print("usage: go run ./internal/bench [flags] [poll] [read] [serve] [growth] [media] [moving]\n\n",
			pflag.CommandLine.FlagUsages(), "\nScratch data goes under $TMPDIR, which should be on a real disk.")
	}
	pflag.Parse()
	if err := b.main(pflag.Args()); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) main(names []string) (err error) {
	if len(names) == 0 {
		names = []string{"poll", "read", "serve", "growth", "media", "moving"}
	}
	parts, err := choose(names, map[string]func() error{"poll": b.poll, "read": b.read, "serve": b.sync, "growth": b.growth, "media": b.media, "moving": b.moving})
	if err != nil {
		return err
	}
	if b.runs < 1 || b.scale <= 0 || b.idle <= 0 {
		return errors.New("--runs, --scale and --idle must be above zero")
	}
	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	defer stop()
	b.scratch, err = os.MkdirTemp("", "rssd-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if err := errors.Join(b.build(&b.rssd, "rssd"), b.build(&b.rss, "rss")); err != nil {
		return err
	}

	fmt.Printf("%s/%s, %d cores, %s. Figures are medians; runs: %d.\nCPU time is that of a command and all its children.\n"+
		"Peak memory is the largest resident size of any one of those processes, by GNU time: not their sum.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.runs)
	for _, part := range parts {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

// build builds a command, unless a flag gave its binary.
func (b *bench) build(binary *string, name string) (err error) {
	if *binary != "" {
		*binary, err = filepath.Abs(*binary)
		return err
	}
	*binary = filepath.Join(b.scratch, name)
	cmd := exec.CommandContext(b.ctx, "go", "build", "-o", *binary, "github.com/rssd-dev/rssd/cmd/"+name)
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// scaled returns a size of the full workload at this run's scale.
func (b *bench) scaled(n int) int { return max(1, int(float64(n)*b.scale)) }

// choose looks up names that the user gave.
func choose[T any](names []string, known map[string]T) (chosen []T, err error) {
	for _, name := range names {
		v, ok := known[name]
		if !ok {
			return nil, fmt.Errorf("unknown name %q; see --help", name)
		}
		chosen = append(chosen, v)
	}
	return chosen, nil
}

// printHead starts a Markdown table, whose columns after the first hold figures.
func printHead(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	printRow(columns...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(columns)-1))
}

func printRow(cells ...string) {
	fmt.Print("|")
	for _, cell := range cells {
		fmt.Print(" ", strings.ReplaceAll(cell, "|", `\|`), " |")
	}
	fmt.Println()
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func memory(kib int64) string { return fmt.Sprintf("%.0f MiB", float64(kib)/1024) }

func ratio[T ~int64](a, b T) string { return fmt.Sprintf("%.1f×", float64(a)/float64(b)) }
