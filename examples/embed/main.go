// Embed runs the engine inside a program of its own. It subscribes to the feeds
// that it is given, and prints what they publish until it is interrupted.
//
//	embed ./news https://go.dev/blog/feed.atom
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/rssd-dev/rssd"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: embed ROOT [URL...]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, os.Stdout, os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, root string, urls []string) error {
	if err := rssd.Init(root); err != nil {
		return err
	}
	for _, url := range urls {
		_, err := rssd.Subscribe(root, rssd.Subscription{URL: url})
		if _, known := errors.AsType[*rssd.DuplicateError](err); err != nil && !known {
			return err
		}
	}

	store, err := rssd.Open(root)
	if err != nil {
		return err
	}
	defer store.Close()

	engine := rssd.NewEngine(store, &rssd.Options{
		// Polls wait for this function. For slow work, see the recipe "follow".
		OnEvent: func(ev rssd.Event) {
			switch ev.Kind {
			case rssd.EntryNew:
				fmt.Fprintf(out, "%s: new: %s\n", ev.Feed, ev.Data.Title)
			case rssd.EntryRevised:
				if !ev.Data.Minor { // a moved link or a vote count is no edit
					fmt.Fprintf(out, "%s: edited: %s\n", ev.Feed, ev.Data.Title)
				}
			case rssd.FeedPollFailed:
				fmt.Fprintf(out, "%s: failed: %s\n", ev.Feed, ev.Data.Error)
			case rssd.SubscriptionInvalid:
				fmt.Fprintf(out, "%s: invalid: %s\n", ev.Data.File, ev.Data.Error)
			}
		},
	})
	return engine.Run(ctx)
}
