package rssd

import (
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestEventsEndWithTheNewest(t *testing.T) {
	w := newWorld(t)
	read := func(after Event, meanwhile func()) (all []Event) {
		for ev, err := range w.reader.Events(after) {
			w.must(err)
			all = append(all, ev)
			meanwhile()
		}
		return all
	}
	w.equal("with no log", read(Event{}, func() {}), []Event{})

	w.publish("blog", nth(1))
	w.poll()
	first := w.events("")
	w.equal("while more are logged", read(Event{}, func() { w.poll() }), first)
	all := w.events("")
	w.equal("resumed", read(first[len(first)-1], func() {}), all[len(first):])
	w.equal("after the last", read(all[len(all)-1], func() {}), []Event{})
	for range w.reader.Events(Event{}) {
		break // which must not panic
	}

	w.remove("var")
	w.poll()
	w.equal("in a log that started again", read(all[len(all)-1], func() {}), w.events(""))
}

func TestAnEventInSlog(t *testing.T) {
	at := time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC)
	for want, ev := range map[string]Event{
		`ev.seq=1 ev.ts=2025-01-02T03:04:05.000Z ev.event=daemon.started ev.mode=once`: {
			Seq: 1, Time: at, Kind: DaemonStarted, Data: EventData{Mode: "once"},
		},
		`ev.event=entry.new ev.feed=blog ev.title="Two\nlines" ev.revision=1`: {
			Kind: EntryNew, Feed: "blog", Data: EventData{Title: "Two\nlines", Revision: 1},
		},
		`ev.next=2025-01-02T03:04:05.000Z ev.forced=true ev.kind=timeout`: {
			Kind: FeedPollFailed, Data: EventData{Next: at, Forced: true, ErrorKind: "timeout"},
		},
	} {
		var line strings.Builder
		slog.New(slog.NewTextHandler(&line, nil)).Info("rssd", "ev", ev)
		if !strings.HasSuffix(line.String(), " "+want+"\n") {
			t.Errorf("got %s, want it to end in %s", &line, want)
		}
	}
}
