package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/rssd-dev/rssd"
)

// A growthCase is a workload whose size can be chosen.
type growthCase struct {
	title   string
	unit    string // a format for the size
	size    int    // the smaller of the two
	measure func(srv *server, size int) ([]finding, error)
}

// A finding is the cost of one job. That of an idle daemon has no times.
type finding struct {
	job string
	sample
	idle *idleCost
}

func (b *bench) growth() error {
	cases, err := choose(b.cases, map[string]growthCase{
		"many": {"Many feeds of 100 short entries", "%d feeds", 1000, b.manyFeeds},
		"long": {"One feed with a long archive", "%d entries", 7000, b.longArchive},
		"huge": {"32 huge feeds at once", "%d KiB each", 3 << 10, b.hugeFeeds},
	})
	if err != nil {
		return err
	}
	srv := newServer(0)
	defer srv.close()
	for _, c := range cases {
		size := b.scaled(c.size)
		small, err := c.measure(srv, size)
		if err != nil {
			return err
		}
		large, err := c.measure(srv, 10*size)
		if err != nil {
			return err
		}
		printHead(c.title, "Job", fmt.Sprintf(c.unit, size), fmt.Sprintf(c.unit, 10*size), "Growth")
		for i := range small {
			printGrowth(small[i], large[i])
		}
	}
	return nil
}

func printGrowth(small, large finding) {
	if s, l := small.idle, large.idle; s != nil {
		printRow(small.job+": share of a core", fmt.Sprintf("%.2f%%", s.share), fmt.Sprintf("%.2f%%", l.share), "")
		printRow(small.job+": memory at the end", memory(s.residentKiB), memory(l.residentKiB), ratio(l.residentKiB, s.residentKiB))
		printRow(small.job+": peak memory", memory(s.peakKiB), memory(l.peakKiB), ratio(l.peakKiB, s.peakKiB))
		return
	}
	both := func(f finding) string { return duration(f.wall) + ", " + memory(f.peakKiB) }
	printRow(small.job, both(small), both(large), ratio(large.wall, small.wall)+", "+ratio(large.peakKiB, small.peakKiB))
}

func (b *bench) manyFeeds(srv *server, feeds int) ([]finding, error) {
	const posts = 100
	sources := shortSources(feeds)
	root, err := b.newTree(srv, sources, posts)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	srv.publish(newEdition(sources, posts-feedLength, posts))
	began := time.Now()
	cold, err := b.measurePoll(b.rssdPoller(), root, feeds*posts)
	if err != nil {
		return nil, err
	}
	polls := cold
	for event := range rssd.NewReader(os.DirFS(root)).Events(rssd.Event{}) {
		if event.Kind == rssd.FeedPollSucceeded {
			polls.wall = event.Time.Sub(began)
		}
	}

	start, err1 := b.repeat(func() (sample, error) { return b.measure(root, b.rssd, "once", "--due") })
	pass, err2 := b.repeat(func() (sample, error) { return b.measure(root, b.rssd, "once") })
	idle, err3 := b.watchDaemon(root) // now, while no feed is due
	if got, want := srv.notModified.Load(), int64(b.runs*feeds); got != want {
		return nil, errors.Join(err1, err2, err3, fmt.Errorf("%d answers were 304, but the idle passes alone should get %d", got, want))
	}
	return []finding{
		{job: "A pass without `var/`, to its last poll (one run)", sample: polls},
		{job: "The same, until it has made the catalog", sample: cold},
		{job: "A start (`rssd once --due`, none due)", sample: start},
		{job: "An idle pass (`rssd once`, all 304)", sample: pass},
		{job: "The daemon, idle for " + b.idle.String(), idle: &idle},
	}, errors.Join(err1, err2, err3)
}

func (b *bench) longArchive(srv *server, posts int) ([]finding, error) {
	sources := []source{{0, rssSummaries}}
	root, err := b.newTree(srv, sources, posts)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	gainOne := func() (sample, error) {
		posts++
		srv.publish(newEdition(sources, max(0, posts-feedLength), posts))
		return b.measurePoll(b.rssdPoller(), root, posts)
	}
	if _, err := gainOne(); err != nil { // fills var/
		return nil, err
	}
	s, err := b.repeat(gainOne)
	return []finding{{job: "A poll that adds one", sample: s}}, err
}

// hugeFeeds serves one document as every feed, to spare the server's memory.
// Ids depend on a feed's name, so each is still stored in full.
func (b *bench) hugeFeeds(srv *server, kib int) ([]finding, error) {
	sources := mixedSources(32)
	posts := 0
	for size := 0; size < kib<<10; posts++ {
		size += len(sources[0].item(posts))
	}
	huge, all := newResponse(sources[0].document(0, posts)), edition{}
	for _, s := range sources {
		all["/"+s.name()] = huge
	}
	srv.publish(all)
	root, err := b.install(b.rssdPoller(), srv, sources)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	s, err := b.measurePoll(b.rssdPoller(), root, len(sources)*posts)
	return []finding{{job: "First poll (one run)", sample: s}}, err
}
