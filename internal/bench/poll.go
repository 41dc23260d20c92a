package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/storefs"
)

// feedLength is the number of posts that a feed lists.
const feedLength = 25

// A round is one poll of all feeds.
type round struct {
	name    string
	edition edition
	entries int // in the store afterwards
}

// A score is how one program did in one round.
type score struct {
	samples     []sample
	notModified int64
	copies      []sample // of the root that the round has left, by cp and sync
}

func (b *bench) poll() error {
	pollers, err := choose(b.programs, b.pollers())
	if err != nil {
		return err
	}
	sources := mixedSources(b.scaled(500))
	if b.serve {
		return b.serveRoot(sources)
	}
	first := newEdition(sources, 0, feedLength)
	rounds := []round{
		{"First poll", first, len(sources) * feedLength},
		{"Nothing new", first, len(sources) * feedLength},
		// newsboat 2.21 keeps no ETag from a first poll, so only this round shows its steady state.
		{"Nothing new, again", first, len(sources) * feedLength},
		{"One new entry in each feed", newEdition(sources, 1, feedLength+1), len(sources) * (feedLength + 1)},
	}
	for _, latency := range b.latencies {
		scores, err := b.race(pollers, sources, rounds, latency)
		if err != nil {
			return err
		}
		b.printScores(fmt.Sprintf("Polling %d feeds of %d entries, %s of latency", len(sources), feedLength, duration(latency)), rounds, scores)
	}
	return nil
}

// race returns the scores by round and program. The programs take turns, so
// that a change in the machine's load meets them all. Their homes stay until
// the end, so that none is slowed by the deletion of another's.
func (b *bench) race(pollers []poller, sources []source, rounds []round, latency time.Duration) ([][]score, error) {
	srv := newServer(latency)
	defer srv.close()
	scores := make([][]score, len(rounds))
	for r := range scores {
		scores[r] = make([]score, len(pollers))
	}
	for range b.runs {
		for p, poller := range pollers {
			home, err := b.install(poller, srv, sources)
			if err != nil {
				return nil, err
			}
			for r, round := range rounds {
				srv.publish(round.edition)
				s, err := b.measurePoll(poller, home, round.entries)
				if err != nil {
					return nil, err
				}
				log.Printf("%s: %s: %s", b.programs[p], round.name, duration(s.wall))
				score := &scores[r][p]
				score.samples, score.notModified = append(score.samples, s), srv.notModified.Load()
				if r == 0 && b.programs[p] == "rssd" {
					if s, err = b.measure(home, "sh", "-c", `cp -a "$HOME" "$HOME.copy" && sync`); err != nil {
						return nil, err
					}
					score.copies = append(score.copies, s)
				}
			}
		}
	}
	return scores, nil
}

func (b *bench) printScores(title string, rounds []round, scores [][]score) {
	printHead(title, "Round", "Program", "Time", "Speed against the faster peer", "CPU time", "Peak memory", "Answers of 304")
	for r, round := range rounds {
		var peers []time.Duration
		for p, name := range b.programs {
			if name != "rssd" && name != "earlier" {
				peers = append(peers, median(scores[r][p].samples).wall)
			}
		}
		label := round.name
		for p, name := range b.programs {
			s, speed := median(scores[r][p].samples), ""
			if name == "rssd" && peers != nil {
				speed = ratio(slices.Min(peers), s.wall)
			}
			printRow(label, name, duration(s.wall), speed, duration(s.cpu), memory(s.peakKiB), fmt.Sprint(scores[r][p].notModified))
			label = ""
		}
	}
	if p := slices.Index(b.programs, "rssd"); p >= 0 {
		fmt.Printf("\nThe disk alone takes %s to copy and sync the result of the first poll.\n", duration(median(scores[0][p].copies).wall))
	}
}

// serveRoot serves the feeds, at the first of the latencies, for a profiler's polls.
func (b *bench) serveRoot(sources []source) error {
	srv := newServer(b.latencies[0])
	defer srv.close()
	root, err := b.install(b.rssdPoller(), srv, sources)
	if err != nil {
		return err
	}
	srv.publish(newEdition(sources, 0, feedLength))
	go func() {
		for first, input := 1, bufio.NewScanner(os.Stdin); input.Scan(); first++ {
			srv.publish(newEdition(sources, first, first+feedLength))
			log.Print("Each feed has a new entry.")
		}
	}()
	log.Print("Press Enter for a new entry in each feed.")
	return b.offer(root)
}

// offer prints a root, and keeps it until the user interrupts.
func (b *bench) offer(root string) error {
	fmt.Println("export RSSD_ROOT=" + root)
	<-b.ctx.Done()
	return nil
}

// A poller is a program that polls feeds into a store of its own.
type poller struct {
	settings func(*server, []source) files
	poll     []string
	list     string // a shell command that prints a line for each stored entry
}

// files are texts by their path in a home.
type files map[string]string

func (f files) write(home string) error {
	for path, text := range f {
		path = filepath.Join(home, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) rssdPoller() poller {
	return poller{rssdSettings, []string{b.rssd, "once"}, "find store -name '*.r[0-9]*.xml'"}
}

func (b *bench) pollers() map[string]poller {
	// By default sfeed sends no validators. Its README suggests a fetch like this one.
	const fetchWithETags = `fetch() {
	etag="$HOME/.sfeed/etag-$1"
	curl -L --max-redirs 0 -f -s -m 15 --etag-compare "$etag" --etag-save "$etag" "$2" 2>/dev/null
}
`
	return map[string]poller{
		"rssd":       b.rssdPoller(),
		"earlier":    {rssdSettings, []string{b.earlier, "once"}, b.rssdPoller().list},
		"newsboat":   {newsboatSettings, []string{"newsboat", "-x", "reload"}, "sqlite3 .newsboat/cache.db 'select guid from rss_item'"},
		"sfeed":      sfeedPoller(""),
		"sfeed-etag": sfeedPoller(fetchWithETags),
	}
}

func rssdSettings(srv *server, sources []source) files {
	f := files{}
	for _, s := range sources {
		f[storefs.SubscriptionsDir+"/"+s.name()+".xml"] = "<subscription><url>" + srv.url(s) + "</url></subscription>\n"
	}
	return f
}

func newsboatSettings(srv *server, sources []source) files {
	var urls strings.Builder
	for _, s := range sources {
		fmt.Fprintln(&urls, srv.url(s))
	}
	return files{".newsboat/urls": urls.String(), ".newsboat/config": "reload-threads 16\n"}
}

func sfeedPoller(overrides string) poller {
	settings := func(srv *server, sources []source) files {
		var feeds strings.Builder
		for _, s := range sources {
			fmt.Fprintf(&feeds, "\tfeed %s %s\n", s.name(), srv.url(s))
		}
		return files{".sfeed/sfeedrc": "maxjobs=16\n" + overrides + "feeds() {\n" + feeds.String() + "}\n"}
	}
	return poller{settings, []string{"sfeed_update"}, "cut -f 6 .sfeed/feeds/*"}
}

// install returns a new home in which a poller is subscribed to the sources.
func (b *bench) install(p poller, srv *server, sources []source) (string, error) {
	home, err := b.newHome()
	if err != nil {
		return "", err
	}
	return home, p.settings(srv, sources).write(home)
}

// measurePoll measures one poll, after which the store must hold so many entries.
func (b *bench) measurePoll(p poller, home string, entries int) (sample, error) {
	s, err := b.measure(home, p.poll...)
	if err != nil {
		return s, err
	}
	stored, err := b.output(home, "sh", "-c", p.list)
	if err == nil && len(stored) != entries {
		err = fmt.Errorf("%s has stored %d entries, not %d", p.poll[0], len(stored), entries)
	}
	return s, err
}
