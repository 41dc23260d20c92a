package followup

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/fetch"
)

const m, h = time.Minute, time.Hour

var start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

var (
	missing = Need{Revision: 1, Stored: start, FirstSeen: start, Missing: true}
	watched = Need{Revision: 1, Stored: start, FirstSeen: start, Watch: 10 * h}
	retries = []time.Duration{10 * m, 20 * m, 40 * m, 80 * m, 160 * m, 320 * m, 640 * m, 1280 * m, 2560 * m, 2560*m + 24*h}
)

func TestWhenRequestsAreMade(t *testing.T) {
	for name, test := range map[string]struct {
		need    Need
		before  func(Ledger[string])
		outcome Outcome // of each request
		want    []time.Duration
	}{
		"nothing is needed":         {need: Need{Revision: 1, Stored: start}},
		"missing, and then settled": {need: missing, outcome: Settled, want: []time.Duration{0}},
		"missing, and failing":      {need: missing, outcome: Failed, want: append([]time.Duration{0}, retries...)},
		"watched":                   {need: watched, outcome: Settled, want: []time.Duration{h, 2 * h, 4 * h, 8 * h}},
		"watched, and failing":      {need: watched, outcome: Failed, want: []time.Duration{h, 2 * h, 4 * h, 8 * h}},
		"owed, and failing":         {before: func(l Ledger[string]) { l.Owe("a", start) }, outcome: Failed, want: retries},
		"owed while held": {
			before:  func(l Ledger[string]) { l.Hold("a", start); l.Owe("a", start) },
			outcome: Settled, want: []time.Duration{h},
		},
		"missing in a later revision": {
			need:    Need{Revision: 2, Stored: start, Missing: true},
			before:  func(l Ledger[string]) { l.Note("a", watched, Attempt{Outcome: Settled}, start) },
			outcome: Settled, want: []time.Duration{10 * m},
		},
		"postponed, which is no failure": {
			need:    missing,
			before:  func(l Ledger[string]) { l.Note("a", missing, Attempt{Outcome: Postponed}, start) },
			outcome: Settled, want: []time.Duration{0},
		},
	} {
		l, never := Ledger[string]{}, start.Add(1000*h)
		if test.before != nil {
			test.before(l)
		}
		l.Note("a", test.need, Attempt{}, start)
		var got []time.Duration
		for now := l.Before(never); len(got) < 20 && l.Due(now, false)["a"]; now = l.Before(never) {
			got = append(got, now.Sub(start))
			l.Note("a", test.need, Attempt{Outcome: test.outcome}, now)
		}
		if diff := cmp.Diff(test.want, got); diff != "" || len(l) > 0 {
			t.Errorf("%s: %d records are left; %s", name, len(l), diff)
		}
	}
}

func TestWhatALedgerRemembers(t *testing.T) {
	l, tag := Ledger[string]{}, fetch.Validators{ETag: "1"}
	l.Note("a", watched, Attempt{Outcome: Settled, Validators: tag, Memo: "First"}, start)
	l.Note("a", watched, Attempt{Outcome: Failed, Memo: "Second"}, start)
	if r := l["a"]; r.Validators != tag || r.Memo != "First" {
		t.Errorf("after a failure: %+v", r)
	}
	if l.Discard("a"); l["a"].ETag != "" {
		t.Error("the validators of a discarded answer are kept")
	}
	if l.Due(start, false)["a"] || !l.Due(start, true)["a"] {
		t.Error("before its time, a request is to be made only when all are")
	}
	l.Hold("a", start.Add(10*h))
	if due := l.Due(start.Add(10*h), true); len(due) > 0 || l["a"] != (Record{Held: start.Add(11 * h)}) {
		t.Errorf("after the watch, only the hold should last: %v, %+v", due, l)
	}
}

func TestHowARequestEnds(t *testing.T) {
	status := func(code int) error { return &entry.Failure{Kind: entry.FailureHTTP(code)} }
	for i, test := range []struct {
		err        error
		want, next Outcome // next is that of a sound request to the same host
	}{
		{nil, Settled, Settled},
		{errors.New("no article"), Settled, Settled},
		{status(403), Settled, Settled},
		{status(404), Settled, Settled},
		{&entry.Failure{Kind: entry.FailureTooLarge}, Settled, Settled},
		{&entry.Failure{Kind: entry.FailureRedirect}, Settled, Settled},
		{status(408), Failed, Settled},
		{status(429), Failed, Settled},
		{status(503), Failed, Settled},
		{&fetch.Pause{}, Failed, Settled},
		{&entry.Failure{Kind: entry.FailureNetwork}, Failed, Settled},
		{&entry.Failure{Kind: entry.FailureStorage}, Failed, Settled},
		{&entry.Failure{Kind: entry.FailureConfig}, Failed, Settled},
		{&entry.Failure{Kind: entry.FailureTimeout, Err: context.DeadlineExceeded}, Failed, Failed},
		{&entry.Failure{Kind: entry.FailureHTTP(429), Err: &fetch.Skip{}}, Failed, Failed},
	} {
		r := NewRound(time.Now(), h)
		got, err := r.Try(t.Context(), "https://a.example/1", func() error { return test.err })
		next, _ := r.Try(t.Context(), "https://a.example/2", func() error { return nil })
		other, _ := r.Try(t.Context(), "https://b.example/", func() error { return nil })
		if got != test.want || err != test.err || next != test.next || other != Settled {
			t.Errorf("case %d: got %d and %v, then %d, and %d from another host", i, got, err, next, other)
		}
	}
}

func TestARoundEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRound(time.Now(), m)
		for i, want := range []Outcome{Settled, Settled, Settled, Settled, Postponed} {
			if got, _ := r.Try(t.Context(), "", func() error { time.Sleep(m + 1); return nil }); got != want {
				t.Errorf("slow request %d: got %d, want %d", i+1, got, want)
			}
		}
		ctx, stop := context.WithCancel(t.Context())
		if got, err := NewRound(time.Now(), m).Try(ctx, "", func() error { stop(); return ctx.Err() }); got != Postponed || err != nil {
			t.Errorf("when stopped: got %d, %v", got, err)
		}
	})
}
