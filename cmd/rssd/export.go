package main

import (
	"cmp"
	"os"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/feedlist"
)

func exportCommand() cli.Command {
	return cli.Command{
		Name:    "export",
		Summary: "Print the subscriptions as OPML",
		Details: `It holds each feed's URL, title and tags, and no password or header. To move
to another rssd, copy feeds.d instead: that keeps names, intervals and filters.`,
		Examples: []string{"rssd export > subscriptions.opml"},
		Setup:    cli.NoFlags(inRoot(job.export)),
	}
}

func (j job) export([]string) error {
	valid, invalid, err := rssd.Subscriptions(j.root)
	if err != nil {
		return err
	}
	// The store only adds titles and sites, so the list does not depend on it.
	stored, _ := j.reader().Feeds()
	polled := map[string]rssd.FeedInfo{}
	for _, info := range stored {
		polled[info.Name] = info
	}

	var feeds []feedlist.Feed
	for _, sub := range valid {
		info := polled[sub.Name]
		feeds = append(feeds, feedlist.Feed{URL: sub.PublicURL(), Title: cmp.Or(sub.Title, info.Title), Site: info.Link, Tags: sub.Tags})
		if sub.PublicURL() != sub.URL || len(sub.Headers) > 0 {
			j.Warnf("%s: note: its password or headers are left out", sub.Name)
		}
	}
	for _, fault := range invalid {
		j.Warnf("left out %s", cli.SafeLine(fault.Error()))
	}
	return cmp.Or(feedlist.WriteOPML(j.Stdout, feeds), failIf(len(invalid) > 0))
}

func (j job) reader() *rssd.Reader { return rssd.NewReader(os.DirFS(j.root)) }
