package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func editCommand() cli.Command {
	return cli.Command{
		Name:    "edit",
		Args:    "<feed>",
		Summary: "Change a subscription, by flags or in your editor",
		Details: `Flags change only what they name, and keep the file's comments. With no flag, it
opens a copy of the file in $VISUAL or $EDITOR, and saves that if it is valid.
A bad value changes nothing.`,
		Examples: []string{
			"rssd edit go-blog --title Go --interval 1d",
			"rssd edit go-blog --tag work --untag tech",
			"rssd edit news --fulltext=false # whatever defaults.xml says",
			"rssd edit news # for filters, headers and the rest",
		},
		Values: subscriptionValues,
		Setup: func(flags *pflag.FlagSet) cli.Action {
			changes := changeFlags(flags)
			return inRoot(func(j job, args []string) error {
				return j.changeEach(args, func(feed string) (bool, error) {
					if len(*changes) == 0 {
						return j.editByHand(feed)
					}
					return j.edit(feed, *changes)
				})
			})
		},
	}
}

// A change is what one flag does to a subscription.
type change func(*rssd.Subscription)

// changeFlags declares the flags of edit, which add to the list in their order.
func changeFlags(flags *pflag.FlagSet) *[]change {
	var changes []change
	add := func(c change, err error) error {
		changes = append(changes, c)
		return err
	}
	flags.Func("title", "the `title` that lists show; '' for the feed's own", func(title string) error {
		return add(func(s *rssd.Subscription) { s.Title = title }, nil)
	})
	flags.Func("url", "the feed's new `address`; it keeps its entries", func(typed string) error {
		// It is checked later: the message for a bad flag would repeat a password.
		return add(func(s *rssd.Subscription) { s.MoveTo(pathAsURL(typed)) }, nil)
	})
	flags.Func("tag", "give it these `tags`, such as a,b (repeatable)", func(text string) error {
		tags, err := parseTags(text)
		return add(func(s *rssd.Subscription) { s.Tags = append(s.Tags, tags...) }, err)
	})
	flags.Func("untag", "take these `tags` away (repeatable)", func(text string) error {
		tags, err := parseTags(text)
		unwanted := rssd.Subscription{Tags: append(tags, text)} // an imported tag may hold a comma
		return add(func(s *rssd.Subscription) { s.Tags = slices.DeleteFunc(s.Tags, unwanted.HasTag) }, err)
	})
	pollingFlags(flags, func(c change) { changes = append(changes, c) })
	return &changes
}

// pollingFlags declares the flags that say when a feed is polled and what is fetched, which add has too.
func pollingFlags(flags *pflag.FlagSet, apply func(change)) {
	const intervalUsage = "the `interval` between polls, such as 30m or 1d; auto, for the feed's own pace; or default (15m; for a page, 1h)"
	flags.Func("interval", intervalUsage, func(text string) (err error) {
		var interval time.Duration
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "default":
		case "auto":
			interval = rssd.AutoInterval
		default:
			interval, err = rssd.ParseInterval(text)
		}
		apply(func(s *rssd.Subscription) { s.Interval = interval })
		return err
	})
	onOrOff := func(name, usage string, set func(s *rssd.Subscription, on bool)) {
		flags.BoolFunc(name, usage+", or with =false do not", func(text string) error {
			on, err := strconv.ParseBool(text)
			if err != nil {
				return errors.New("neither true nor false")
			}
			apply(func(s *rssd.Subscription) { set(s, on) })
			return nil
		})
	}
	onOrOff("fulltext", "take each entry's body from its web page", func(s *rssd.Subscription, on bool) { s.FullText, s.NoFullText = on, !on })
	onOrOff("keep-images", "keep copies of new entries' pictures", func(s *rssd.Subscription, on bool) { s.KeepImages, s.NoKeepImages = on, !on })
	flags.Func("keep-episodes", "keep the newest `n` episodes and all that follow; 0 for none", func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 {
			return errors.New("not a whole number from 0 up")
		}
		apply(func(s *rssd.Subscription) { s.KeepEpisodes, s.NoKeepEpisodes = n, n == 0 })
		return nil
	})
	flags.Func("page", "`how` to follow a web page: list (of posts), whole (as one entry) or none", func(text string) error {
		switch mode := rssd.PageMode(strings.ToLower(strings.TrimSpace(text))); mode {
		case rssd.PageList, rssd.PageWhole:
			apply(func(s *rssd.Subscription) { s.Page = mode })
		case "none", "":
			apply(func(s *rssd.Subscription) { s.Page, s.Select = "", "" })
		default:
			return errors.New("it must be list, whole or none")
		}
		return nil
	})
	flags.Func("select", "a CSS `selector` for a page's items or content; '' to have them found", func(css string) error {
		apply(func(s *rssd.Subscription) { s.Select = css })
		return nil
	})
}

func (j job) edit(feed string, changes []change) (changed bool, _ error) {
	var before rssd.Subscription
	after, err := rssd.ChangeSubscription(j.root, feed, func(sub *rssd.Subscription) {
		before = *sub
		before.Tags = slices.Clone(sub.Tags)
		for _, change := range changes {
			change(sub)
		}
	})
	if err != nil {
		return false, err
	}
	if len(after.Headers) < len(before.Headers) {
		j.env.Warnf("%s: note: its headers were for the former host, and are removed", feed)
	}
	return j.reportEdit(after, !reflect.DeepEqual(after, before)), nil
}

func (j job) reportEdit(sub rssd.Subscription, changed bool) bool {
	j.noteDoubts("feeds.d/"+sub.File, sub)
	if changed {
		j.env.Printf("Changed %s\n", j.path("feeds.d", sub.File))
	} else {
		j.env.Printf("Nothing changed.\n")
	}
	return changed
}

// editByHand has the user edit a copy, so that a daemon never sees work in progress.
// If that work cannot be used, the copy is kept.
func (j job) editByHand(feed string) (changed bool, err error) {
	dir, err := os.MkdirTemp("", "rssd-edit-") // for its owner alone: the file may hold a password
	if err != nil {
		return false, err
	}
	draft := filepath.Join(dir, feed+".xml")
	var original []byte
	opened := false
	rewrite := func(content []byte) ([]byte, error) {
		if !opened {
			original, opened = content, true
			if err := os.WriteFile(draft, content, 0o600); err != nil {
				return nil, err
			}
		} else if !bytes.Equal(content, original) {
			return nil, errors.New("its file was saved by someone else meanwhile")
		}
		if err := runEditor(draft); err != nil {
			return nil, err
		}
		return os.ReadFile(draft)
	}
	sub, err := rssd.RewriteSubscription(j.root, feed, rewrite)
	for j.wantsToMend(err) {
		sub, err = rssd.RewriteSubscription(j.root, feed, rewrite)
	}

	edited, readErr := os.ReadFile(draft)
	changed = readErr == nil && !bytes.Equal(edited, original)
	if err != nil && changed {
		return false, fmt.Errorf("%w; your version is in %s", err, draft)
	}
	os.RemoveAll(dir)
	if err != nil {
		return false, err
	}
	return j.reportEdit(sub, changed), nil
}

// wantsToMend asks the user, if err is a fault in what they typed and they are there.
func (j job) wantsToMend(err error) bool {
	_, invalid := errors.AsType[*rssd.SubscriptionError](err)
	_, duplicate := errors.AsType[*rssd.DuplicateError](err)
	_, beyondMending := errors.AsType[*rssd.FileError](err)
	if !invalid && !duplicate || beyondMending || !term.IsTerminal(int(os.Stdin.Fd())) {
		return false
	}
	j.env.Warnf("%s", cli.SafeLine(err.Error()))
	fmt.Fprint(j.env.Stderr, "Edit it again? [Y/n] ")
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	return err == nil && !strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "n")
}

// runEditor leaves the variable to a shell, as git does, since it may hold flags.
func runEditor(file string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	cmd := exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", file)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr

	interrupts := make(chan os.Signal, 1) // Ctrl-C is the editor's
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor %s failed: %w", editor, err)
	}
	return nil
}
