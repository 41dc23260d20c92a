package main

import (
	"context"
	"errors"
	"slices"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func pauseCommand() cli.Command {
	return cli.Command{
		Name:     "pause",
		Args:     "<feed>...",
		Summary:  "Stop polling feeds for now",
		Details:  "They stay subscribed to, with their entries, until rssd resume.",
		Examples: []string{"rssd pause news sport"},
		Values:   subscriptionValues,
		Setup:    cli.NoFlags(inRoot(func(j job, feeds []string) error { return j.setPaused(feeds, true) })),
	}
}

func resumeCommand() cli.Command {
	return cli.Command{
		Name:     "resume",
		Args:     "<feed>...",
		Summary:  "Poll paused feeds again",
		Examples: []string{"rssd resume news sport"},
		Values:   subscriptionValues,
		Setup:    cli.NoFlags(inRoot(func(j job, feeds []string) error { return j.setPaused(feeds, false) })),
	}
}

func (j job) setPaused(feeds []string, paused bool) error {
	return j.changeEach(feeds, func(feed string) (changed bool, _ error) {
		_, err := rssd.ChangeSubscription(j.root, feed, func(sub *rssd.Subscription) {
			changed = sub.Paused != paused
			sub.Paused = paused
		})
		switch {
		case err != nil:
			return false, err
		case paused && changed:
			j.env.Printf("Paused %s.\n", feed)
		case paused:
			j.env.Printf("%s is paused already.\n", feed)
		case changed:
			j.env.Printf("Resumed %s.\n", feed)
		default:
			j.env.Printf("%s is not paused.\n", feed)
		}
		return changed, nil
	})
}

func removeCommand() cli.Command {
	return cli.Command{
		Name:     "remove",
		Args:     "<feed>...",
		Summary:  "Unsubscribe from feeds, and keep their entries",
		Details:  "It deletes each feed's file from feeds.d. Only rssd prune deletes the entries.",
		Examples: []string{"rssd remove old-blog"},
		Values:   subscriptionValues,
		Setup:    cli.NoFlags(inRoot(job.remove)),
	}
}

func (j job) remove(feeds []string) error {
	valid, _, _ := rssd.Subscriptions(j.root) // it only adds the URL, for whoever has slipped
	return j.changeEach(feeds, func(feed string) (bool, error) {
		if err := rssd.Unsubscribe(j.root, feed); err != nil {
			return false, err
		}
		what := feed
		if i := slices.IndexFunc(valid, func(sub rssd.Subscription) bool { return sub.Name == feed }); i >= 0 {
			what += " (" + cli.SafeLine(valid[i].PublicURL()) + ")"
		}
		j.env.Printf("Unsubscribed from %s. Its entries are kept.\n", what)
		return true, nil
	})
}

// changeEach calls change for each feed, unless one of the names is unknown. Then it
// brings the store in line, so that rss shows the changes with no daemon too.
func (j job) changeEach(typed []string, change func(feed string) (changed bool, _ error)) error {
	feeds, err := j.subscribed(typed)
	if err != nil {
		return err
	}
	var done []string
	var failed bool
	for _, feed := range feeds {
		changed, err := change(feed)
		if err != nil {
			failed = true
			j.env.Warnf("%s is unchanged: %s", feed, cli.SafeLine(err.Error()))
		} else if changed {
			done = append(done, feed)
		}
	}
	if err := j.noteInStore(done); err != nil {
		j.env.Warnf("note: rss shows the change only after the next poll: %v", err)
	}
	return failIf(failed)
}

func (j job) noteInStore(feeds []string) error {
	if len(feeds) == 0 {
		return nil
	}
	store, err := rssd.Open(j.root)
	if errors.Is(err, rssd.ErrLocked) {
		return nil // the writer will see to it
	} else if err != nil {
		return err
	}
	defer store.Close()
	return store.NoteSubscriptions(context.Background(), feeds...)
}

// subscriptionValues completes feeds and tags from feeds.d, which also has the
// feeds that were never polled, and lacks the retired ones.
func subscriptionValues(env *cli.Env, param string) (found []string) {
	if param == "interval" {
		return []string{"auto", "default"}
	}
	root, err := env.Root()
	if err != nil {
		return nil
	}
	valid, _, _ := rssd.Subscriptions(root)
	for _, sub := range valid {
		switch param {
		case "feed":
			found = append(found, sub.Name)
		case "tags":
			found = append(found, sub.Tags...)
		}
	}
	// A tag may be a stranger's, from a list, and hold anything that a shell expands.
	found = slices.DeleteFunc(found, func(word string) bool { return cli.ShellQuote(word) != word })
	return slices.Compact(slices.Sorted(slices.Values(found)))
}
