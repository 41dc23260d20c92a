package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/fixtures"
	"github.com/rssd-dev/rssd/entry"
)

func demoCommand() cli.Command {
	return cli.Command{
		Name:     "demo",
		Args:     "[root]",
		Summary:  "Take an offline tour, in ./demo",
		Details:  "It serves six sample feeds on 127.0.0.1, polls them, has publishers edit a post,\nmove one and withdraw one, and says what to try next. It is safe to repeat.",
		Examples: []string{"rssd demo", "rssd demo /tmp/tour"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			port := portFlag(flags)
			return inNamedRoot("demo", func(j job) error { return j.demo(*port) })
		},
	}
}

func (j job) demo(port uint16) error {
	ctx, stop := cli.UntilSignal()
	defer stop()
	if err := j.scaffoldFixtures(port); err != nil {
		return err
	}
	s, err := j.openSampleSite()
	if err != nil {
		return err
	}
	defer s.close()

	j.env.Printf("Polling the sample feeds into %s, with no network.\n\n", j.root)
	results, err := s.poll(ctx, s.feeds...)
	if err != nil {
		return err
	}
	for _, r := range results {
		j.env.Printf("  %s\n", describeResult(r))
	}
	j.env.Printf("\nNow a publisher quietly rewords a post, and rssd polls again.\n\n")
	e, err := s.revise(ctx)
	if err != nil {
		return err
	}
	j.showRevisions(e)
	moved, err := s.move(ctx)
	if err != nil {
		return err
	}
	if moved.Minor != "" { // unless the user has rewritten that post
		j.env.Printf("\nAnother post moves to a new address. That is kept too, but it is no edit.\n\n")
		j.env.Printf("  %s: “%s” has a minor revision (%s)\n", moved.Feed, moved.Title, moved.Minor)
	}
	if err := s.change(ctx, fixtures.Shortened, fixtures.Withdraw); err != nil {
		return err
	}
	for gone, err := range j.reader().Entries(rssd.Query{Withdrawn: true, Limit: 1}) {
		if err == nil {
			j.env.Printf("\nA third post vanishes from its feed, while older ones stay. rssd still has it.\n\n")
			j.env.Printf("  %s: “%s” is withdrawn\n", gone.Feed, gone.Title)
		}
	}

	ref := rssd.ShortID(e.ID)
	w := tabwriter.NewWriter(j.env.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, "\nTry next:\n\n")
	for _, step := range [][2]string{
		{j.command("rss diff " + ref), "what they changed"},
		{j.command("rss ls --edited"), "the edits; add --minor for both"},
		{j.command("rss ls --withdrawn"), "what they took down"},
		{j.command("rss ls"), "the newest entries"},
		{j.command("rss web"), "read them in your browser"},
		{j.command("rss tui"), "or in the terminal"},
		{"grep -rl Andromeda " + cli.ShellQuote(j.path("store")), "they are only files"},
		{j.command("rssd demo-mutate"), "another edit"},
	} {
		fmt.Fprintf(w, "  %s\t# %s\n", cli.Safe(step[0]), step[1])
	}
	if _, err := exec.LookPath("rss"); err != nil {
		fmt.Fprint(w, "\nrss is not on your PATH. In a checkout, go install ./cmd/... installs both programs.\n")
	}
	return w.Flush()
}

func demoMutateCommand() cli.Command {
	return cli.Command{
		Name:     "demo-mutate",
		Summary:  "Edit a post in a root's sample feeds, and poll it",
		Details:  "Exactly one revision lands, with or without a running daemon or serve-fixtures.",
		Examples: []string{"rssd demo-mutate --root demo"},
		Setup:    cli.NoFlags(inRoot(job.demoMutate)),
	}
}

func (j job) demoMutate([]string) error {
	ctx, stop := cli.UntilSignal()
	defer stop()
	s, err := j.openSampleSite()
	if err != nil {
		return err
	}
	defer s.close()
	// A feed that was never polled has no entry to revise.
	if _, err := s.poll(ctx, s.edited); err != nil {
		return err
	}
	e, err := s.revise(ctx)
	if err != nil {
		return err
	}
	j.showRevisions(e)
	j.env.Printf("\nSee what changed: %s\n", j.command("rss diff "+rssd.ShortID(e.ID)))
	return nil
}

func (j job) showRevisions(e entry.Entry) {
	j.env.Printf("  %s: “%s” is now at revision %d\n\n", e.Feed, e.Title, e.Revision)
	revisions, _ := j.reader().Revisions(&e) // a damaged one is left out
	for _, r := range revisions[max(len(revisions)-2, 0):] {
		j.env.Printf("  %s\n", j.path(r.Path))
	}
}

// A sampleSite serves a root's sample feeds for the length of one command.
type sampleSite struct {
	job    job
	server *fixtures.Server
	feeds  []string          // the subscriptions to the samples: no other is polled
	names  map[string]string // of those, by their files
	edited string            // the one whose publisher makes edits
}

func (j job) openSampleSite() (*sampleSite, error) {
	s := &sampleSite{job: j, names: map[string]string{}}
	var port uint16
	subs, _, _ := rssd.Subscriptions(j.root) // a folder that is no root has no fixtures either
	for _, sub := range subs {
		file, on := fixtures.Served(sub)
		if file != "" {
			s.feeds, s.names[file] = append(s.feeds, sub.Name), sub.Name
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
	s.server, err = fixtures.Serve(os.DirFS(dir), port)
	if err != nil {
		s.server, err = fixtures.Serve(os.DirFS(dir), 0)
	}
	return s, err
}

func (s *sampleSite) close() { s.server.Close() }

// poll fails if one of the feeds does.
func (s *sampleSite) poll(ctx context.Context, feeds ...string) ([]rssd.Result, error) {
	results, err := rssd.PollRoot(ctx, s.job.root, &rssd.Options{Transport: s.server.Transport()}, feeds...)
	return results, cmp.Or(err, (&report{env: s.job.env, quiet: true}).print(results))
}

// revise edits a post, polls it, and returns the revision that landed. If none
// did, the edit is taken back.
func (s *sampleSite) revise(ctx context.Context) (entry.Entry, error) {
	before, err := s.job.reader().Resolve(s.edited)
	if err != nil {
		return before, err
	}
	file := s.job.path(fixtures.Dir, fixtures.Edited)
	original, err := os.ReadFile(file)
	if err != nil {
		return before, err
	}
	edited, err := fixtures.Edit(original, before.Revision+1)
	if err != nil {
		return before, fmt.Errorf("%s: %w", file, err)
	}
	if err := fixtures.Save(file, edited); err != nil {
		return before, err
	}

	// The tree is asked, not the result: a daemon's own poll may come first.
	_, pollErr := s.poll(ctx, s.edited)
	after, err := s.job.reader().Resolve(s.edited)
	if err == nil && after.Revision > before.Revision {
		return after, nil
	}
	unseen := fmt.Errorf("the poll did not see the edit: restart the fixture server with --dir %s", cli.ShellQuote(s.job.path(fixtures.Dir)))
	return before, cmp.Or(fixtures.Save(file, original), pollErr, err, unseen)
}

// move gives the second post another address, polls it, and returns that post.
func (s *sampleSite) move(ctx context.Context) (entry.Entry, error) {
	if err := s.change(ctx, fixtures.Edited, fixtures.Move); err != nil {
		return entry.Entry{}, err
	}
	return s.job.reader().Resolve(s.edited + ":2")
}

// change rewrites one of the sample feeds and polls it, if it is subscribed to.
func (s *sampleSite) change(ctx context.Context, sample string, rewrite func([]byte) []byte) error {
	name, subscribed := s.names[sample]
	if !subscribed {
		return nil
	}
	file := s.job.path(fixtures.Dir, sample)
	feed, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := fixtures.Save(file, rewrite(feed)); err != nil {
		return err
	}
	_, err = s.poll(ctx, name)
	return err
}

func serveFixturesCommand() cli.Command {
	return cli.Command{
		Name:    "serve-fixtures",
		Summary: "Serve the sample feeds on 127.0.0.1",
		Details: "Without --dir it serves the built-in set: the root's copy of it, if rssd demo\nor rssd init --fixture-mode has made one, so that edits show.",
		Examples: []string{
			"rssd serve-fixtures",
			"rssd serve-fixtures --dir demo/fixtures --port 9000",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			dir := flags.String("dir", "", "serve the files in `dir`")
			port := portFlag(flags)
			return func(env *cli.Env, _ []string) error {
				if root, err := env.Root(); err == nil && *dir == "" {
					if own := (job{env, root}).path(fixtures.Dir); isDir(own) {
						*dir = own
					}
				}
				return serveFixtures(env, *dir, *port)
			}
		},
	}
}

func serveFixtures(env *cli.Env, dir string, port uint16) error {
	feeds, what := fixtures.BuiltIn(), "the built-in feeds"
	if dir != "" {
		folder, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer folder.Close()
		feeds, what = folder.FS(), dir
	}
	ctx, stop := cli.UntilSignal()
	defer stop()
	server, err := fixtures.Serve(feeds, port)
	if err != nil {
		return fmt.Errorf("%w; choose another with --port", err)
	}
	env.Printf("Serving %s at http://%s/ until you press Ctrl-C.\n", what, server.Address)
	<-ctx.Done()
	return server.Close()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
