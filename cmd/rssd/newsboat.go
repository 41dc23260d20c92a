package main

import (
	"context"
	"fmt"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/newsboat"
)

// importCache stores the articles of newsboat's cache.db.
func (j job) importCache(file string) error {
	if err := rssd.Init(j.root); err != nil { // for the copy
		return err
	}
	var cache *newsboat.Cache
	defer func() {
		if cache != nil {
			cache.Close()
		}
	}()
	return j.moveIn(file, nil, func(ctx context.Context) (feeds []moving.Feed, err error) {
		cache, err = newsboat.Open(ctx, file, j.path("var"))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, feed := range cache.Feeds {
			f := moving.Feed{Unlisted: true, OnlyIfSubscribed: true}
			f.URL, f.Title = feed.URL, feed.Title
			f.Articles = cache.Articles(ctx, feed)
			feeds = append(feeds, f)
		}
		return feeds, nil
	})
}
