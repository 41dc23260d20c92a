package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"slices"
	"time"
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
				scores[r][p] = score{append(scores[r][p].samples, s), srv.notModified.Load()}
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
			if name != "rssd" {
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
