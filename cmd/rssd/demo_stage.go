package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/fixtures"
	"github.com/rssd-dev/rssd/entry"
)

// A stage is a root's sample feeds, with a server that lasts for one command.
type stage struct {
	job
	server *fixtures.Server
	feeds  []string // the subscriptions to the samples: no other is polled
	edited string   // the one whose publisher makes edits
}

func (j job) openStage() (*stage, error) {
	s := &stage{job: j}
	var port uint16
	subs, _, _ := rssd.Subscriptions(j.root) // a folder that is no root has no fixtures either
	for _, sub := range subs {
		file, on := fixtures.Served(sub)
		if file != "" {
			s.feeds = append(s.feeds, sub.Name)
		}
		if file == fixtures.Edited {
			s.edited, port = sub.Name, on
		}
	}
	dir := j.path(fixtures.Dir)
	if s.edited == "" || !isDir(dir) {
		return nil, fmt.Errorf("%s has no fixtures to edit: give --root one made by rssd demo or rssd init --fixture-mode", j.root)
	}

	// A daemon will look on the subscription's port. If that is taken, most
	// likely by serve-fixtures, any other will do for our own polls.
	var err error
	if s.server, err = fixtures.Serve(os.DirFS(dir), port); err != nil {
		s.server, err = fixtures.Serve(os.DirFS(dir), 0)
	}
	return s, err
}

func (s *stage) close() { s.server.Close() }

// poll fails if one of the feeds does.
func (s *stage) poll(ctx context.Context, feeds ...string) ([]rssd.Result, error) {
	results, err := s.pollNamed(ctx, rssd.Options{Transport: s.server.Transport()}, feeds...)
	return results, cmp.Or(err, (&report{job: s.job, quiet: true}).print(results))
}

// revise edits a post, polls it, and returns the revision that landed. If none
// did, the edit is taken back.
func (s *stage) revise(ctx context.Context) (entry.Entry, error) {
	before, err := s.reader().Resolve(s.edited)
	if err != nil {
		return before, err
	}
	file := s.path(fixtures.Dir, fixtures.Edited)
	original, err := os.ReadFile(file)
	if err != nil {
		return before, err
	}
	edited, err := fixtures.Edit(original)
	if err != nil {
		return before, fmt.Errorf("%s: %w", file, err)
	}
	if err := fixtures.Save(file, edited); err != nil {
		return before, err
	}

	// The tree is asked, not the result: a daemon's own poll may come first.
	_, pollErr := s.poll(ctx, s.edited)
	after, err := s.reader().Resolve(s.edited)
	if err == nil && after.Revision > before.Revision {
		return after, nil
	}
	unseen := fmt.Errorf("the poll did not see the edit: restart the fixture server with --dir %s", shellQuote(s.path(fixtures.Dir)))
	return before, cmp.Or(fixtures.Save(file, original), pollErr, err, unseen)
}
